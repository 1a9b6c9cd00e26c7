"""A designed blade does what was asked, keeps what must be kept, and says so when it cannot."""

import json
import pickle

import numpy as np
import pytest

import pinn_apps
from cases.design import main
from geometry import read_section
from pinn_apps.cascade.design import sensitivity
from pinn_apps.cascade.design.shapes import Shape

ROW = {"pitch": 1, "stagger": 33, "inlet_angle": 47, "p_out": 0.93}
OPTIONS = ["--airfoil=65-1010", *(f"--{name.replace('_', '-')}={value}" for name, value in ROW.items())]
QUICK = ["--quiet", "--no-plots"]


def overspeed(flow):
    return flow.peak_mach / flow.inlet_mach - 1


def result_in(folder):
    return json.loads((folder / "result.json").read_text())


@pytest.fixture(scope="module")
def before():
    return pinn_apps.solve_cascade("65-1010", **ROW)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("design")
    assert main([*OPTIONS, "--turning=22", f"--out={folder}"]) == 0
    return folder


def test_the_blade_file_holds_its_turning_with_less_overspeed(folder, before):
    after, written = pinn_apps.solve_cascade(folder / "blade.dat", **ROW), result_in(folder)
    assert after.turning_deg == pytest.approx(22, abs=0.1)
    assert overspeed(after) < 0.85 * overspeed(before)
    assert not after.separation
    assert written["status"] == "ok"
    assert written["force_y"] == pytest.approx(after.force_y, rel=2e-3)
    assert written["peak_mach"] == pytest.approx(after.peak_mach, rel=3e-3)


def test_the_blade_file_is_unstaggered_no_slighter_and_smooth(folder):
    old, new = read_section("65-1010"), read_section(folder / "blade.dat")
    assert np.loadtxt(folder / "blade.dat", skiprows=1)[0] == pytest.approx([1, 0])
    for name in "thickness", "area", "nose_radius":
        assert new.describe()[name] >= old.describe()[name]
    t = np.linspace(0.3, 0.95, 200)
    assert new.curvature(t).min() > 0
    assert abs(new.curvature(np.r_[t, -t]) - old.curvature(np.r_[t, -t])).max() < 1


def test_the_folder_is_a_cascade_run_of_the_new_blade(folder):
    assert {"surface.csv", "surface.png", "design.png"} <= {path.name for path in folder.iterdir()}
    assert pinn_apps.load(folder).case.section.points == pytest.approx(
        read_section(folder / "blade.dat").points
    )


def test_gradients_agree_with_finite_differences_of_whole_solves():
    """At this Mach number, leaving the weights as they are would miss by a quarter."""
    shape, row = Shape.of(read_section("65-1010")), ROW | {"p_out": 0.88}
    flow = pinn_apps.solve_cascade(shape.section(), **row)
    steps = np.eye(len(shape.controls))[[1, 5, 10]]
    slopes = sensitivity.changes(flow, [shape.moved(1e-3 * step).section() for step in steps]) / 1e-3
    # Solves that stop on different draws of points would differ by more than their shapes do.
    alike = {"check_every": 100, "stages": [{"optimiser": "levenberg-marquardt", "steps": 12}]}
    for step, slope in zip(steps, slopes, strict=True):
        ahead, behind = (
            sensitivity.readings(
                pinn_apps.solve_cascade(
                    shape.moved(size * step).section(), start=flow, recipe=alike, **row
                ).net
            )
            for size in (0.75, -0.75)
        )
        difference = (ahead - behind) / 1.5
        assert slope[2] == pytest.approx(difference[2], abs=0.02)
        assert np.linalg.norm((slope - difference)[3:]) < 0.04 * np.linalg.norm(difference[3:])


def test_a_formulation_without_gradients_is_refused_by_name():
    recipe = {"extends": "paper", "points": 100, "stages": [{"optimiser": "adam", "steps": 1}]}
    flow = pinn_apps.solve_cascade("0012", recipe=recipe, strict=False)
    with pytest.raises(pinn_apps.InputError, match="formulation primitive"):
        sensitivity.changes(flow, [flow.case.section])


def test_a_design_reads_well_and_can_be_pickled():
    design = pinn_apps.design_blade("65-0610", turning=5, iterations=1, strict=False)
    copy = pickle.loads(pickle.dumps(design))
    assert repr(copy).startswith("<BladeDesign from 65-0610: ")
    assert max(len(repr(part)) for part in (copy, copy.before, copy.history)) < 250
    assert copy.summary() == design.summary()
    np.testing.assert_equal(copy.surface(), design.surface())


def test_the_loss_falls_over_several_incidences():
    design = pinn_apps.design_blade(
        "65-1010", turning=22, objective="loss", incidences=[3], iterations=2, **ROW
    )
    assert [flow.inlet_angle_deg for flow in design.after.flows] == [47, 50]
    old, new = (sum(flow.loss_estimate for flow in blade.flows) for blade in (design.before, design.after))
    assert new < 0.97 * old
    assert design.after.mean_loss < design.after.turbulent_loss
    assert new / old + design.after.turbulent_loss / design.before.turbulent_loss < 1.97
    assert design.turning_deg == pytest.approx(22, abs=0.1)


def test_a_staggered_file_with_a_round_tail_keeps_its_stagger_and_tail(blade, read, tmp_path):
    start = read(70 * blade(camber_deg=30, tail=0.015, shape="round") * np.exp(1j * np.radians(25)))
    pinn_apps.design_blade(start, turning=26, pitch=0.9, inlet_angle=40).save(tmp_path)
    flow = pinn_apps.solve_cascade(
        tmp_path / "blade.dat", stagger=start.stagger_deg, pitch=0.9, inlet_angle=40
    )
    assert flow.turning_deg == pytest.approx(26, abs=0.1)
    assert flow.trailing_edge.startswith("round")


@pytest.mark.slow
def test_an_unreachable_turning_is_reported_with_the_nearest_blade(tmp_path, capsys):
    assert main([*OPTIONS, *QUICK, "--turning=50", f"--out={tmp_path}"]) == 3
    assert "50 degrees is unreachable" in capsys.readouterr().err
    written = result_in(tmp_path)
    assert (written["status"], written["separation"]) == ("unreachable", False)
    assert 25 < written["turning_deg"] < 45


def test_a_design_cut_short_is_not_ok_and_resumes(tmp_path, capsys):
    out = f"--out={tmp_path}"
    assert main([*OPTIONS, *QUICK, "--turning=28", "--iterations=1", out]) == 3
    assert result_in(tmp_path)["status"] == "unconverged"
    assert main([*QUICK, "--resume", "--turning=20", out]) == 2
    assert "has turning 28.0, not 20.0" in capsys.readouterr().err
    assert main([*QUICK, "--resume", "--iterations=2", out]) == 0
    assert result_in(tmp_path)["turning_deg"] == pytest.approx(28, abs=0.1)


def test_an_interrupted_design_keeps_its_best_blade_unverified(before):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(pinn_apps.Interrupted) as caught:
        pinn_apps.design_blade("65-1010", turning=22, report=interrupt, **ROW)
    assert caught.value.result.status == "unconverged"
    assert caught.value.result.peak_mach < before.peak_mach


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--turning is missing"),
        (["--turning=nan"], "turning"),
        (["--turning=140"], "unreachable: the flow would leave at -93"),
        (["--turning=22", "--objective=drag"], "'peak-mach' or 'loss'"),
        (["--turning=22", "--incidences", "50"], "inlet angle"),
    ],
)
def test_a_bad_goal_is_refused(options, message, tmp_path, capsys):
    assert main([*OPTIONS, *options, f"--out={tmp_path / 'run'}"]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_the_starting_file_is_never_overwritten(folder, capsys):
    assert main([f"--airfoil={folder / 'blade.dat'}", "--turning=5", f"--out={folder}", "--overwrite"]) == 2
    assert "would replace that file" in capsys.readouterr().err


def test_check_lists_the_missing_turning(capsys):
    assert main([*OPTIONS, "--check", "--no-plots"]) == 0
    assert json.loads(capsys.readouterr().out)["missing"] == ["turning"]


@pytest.mark.slow
def test_the_finite_element_solver_confirms_the_design(folder):
    from data.cascade import potential

    old, new = (
        potential.solve(read_section(blade).contour, 14, 0.93, 1, 33)
        for blade in ("65-1010", folder / "blade.dat")
    )
    assert 47 - new.exit_angle_deg == pytest.approx(22, abs=0.1)
    assert overspeed(new) < 0.85 * overspeed(old)
