"""Loads from short reconstructions of flows whose answer is known."""

import functools
import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import pinn_apps
from benchmarks import exact_flows, loads
from pinn_apps import InputError, Measurements
from pinn_apps.reconstruction.output.loads import draw_forces, draw_wall

SAVED = Path(__file__).parents[1] / "saved"
LENGTH, SPEED, DENSITY, NU = 0.02, 0.5, 1000, 0.3  # the last in the flow's own units
PRESSURE = DENSITY * SPEED**2


def shaken(folder, times):
    """The readings and settings of a cylinder that spins and is shaken, in metres, far from the origin."""
    places = np.stack(np.meshgrid(*[np.linspace(-2.4, 2.4, 17)] * 2), -1).reshape(-1, 2) + 1e-3
    points = exact_flows.at_times(places, times)
    points = points[np.hypot(points[:, 0], points[:, 1] - 0.3 * np.sin(points[:, 2])) > 1.1]
    fields, (x, y, t) = exact_flows.shaken_cylinder(points), LENGTH * points.T
    readings = Measurements.from_arrays(
        x=x + 1, y=y, t=t / SPEED, u=SPEED * fields["u"], v=SPEED * fields["v"], units="SI"
    )
    motion = {
        "t": times * LENGTH / SPEED,
        "x": 0,
        "y": 0.3 * LENGTH * np.sin(times),
        "angle": np.degrees(times / 4),
    }
    pd.DataFrame(motion).to_csv(folder / "motion.csv", index=False)
    body = {"body": (1, 0, LENGTH), "motion": folder / "motion.csv"}
    return readings, {"nu": NU * LENGTH * SPEED, "rho": DENSITY, **body}


def true_loads(table):
    lift = -0.3 * np.pi * np.sin(table["t"] * SPEED / LENGTH) * PRESSURE * LENGTH
    return {"force_x": 0 * lift, "force_y": lift, "moment": 2 * np.pi * NU * PRESSURE * LENGTH**2 + 0 * lift}


def couette(short, count=200, box=(-3, 3, -3, 3), **settings):
    places = np.random.default_rng(0).uniform(-3, 3, (count, 2))
    fields = exact_flows.rotating_round_cylinder(places)
    readings = Measurements.from_arrays(x=places[:, 0], y=places[:, 1], u=fields["u"], v=fields["v"])
    return pinn_apps.reconstruct(
        readings, nu=0.1, body=(0, 0, 1), box=box, recipe=short(60), strict=False, **settings
    )


@pytest.fixture(scope="module")
def flow(tmp_path_factory, short):
    readings, settings = shaken(tmp_path_factory.mktemp("motion"), np.linspace(0, 3, 16))
    return pinn_apps.reconstruct(readings, recipe=short(700, hidden=[40, 40]), **settings)


def test_the_loads_on_a_moving_body_are_right_and_within_their_errors(flow):
    table = flow.forces()
    np.testing.assert_allclose(table["t"], np.linspace(0, 3, 16) * LENGTH / SPEED)
    for name, true in true_loads(table).items():
        error = np.linalg.norm(table[name] - true)
        assert error < 0.1 * np.linalg.norm(true_loads(table)[name.replace("_x", "_y")])
        assert error < 2 * np.linalg.norm(table[f"{name}_error"])


def test_the_wall_moves_with_the_body_and_has_its_pressure_and_shear(flow):
    wall = flow.wall(1.5 * LENGTH / SPEED)
    height = wall["y"] / LENGTH - 0.3 * np.sin(1.5)
    np.testing.assert_allclose(np.hypot((wall["x"] - 1) / LENGTH, height), 1, atol=1e-3)
    np.testing.assert_allclose(
        (wall["p"] - wall["p"].mean()) / PRESSURE, 0.3 * np.sin(1.5) * height, atol=0.06
    )
    np.testing.assert_allclose(wall["shear"] / PRESSURE, NU, rtol=0.1)
    points = np.column_stack([wall[name] for name in "xyt"])
    np.testing.assert_allclose(wall["p"], flow.evaluate(points)["p"])


def test_the_files_and_a_reopened_run_hold_the_same_loads(flow, tmp_path):
    flow.save(tmp_path)
    reopened = pinn_apps.load(tmp_path)
    for name, first in (("forces", "t body force_x force_y moment"), ("wall", "t body x y p shear")):
        table = pd.read_csv(tmp_path / f"{name}.csv")
        assert " ".join(table.columns).startswith(first)
        pd.testing.assert_frame_equal(table, pd.DataFrame(getattr(reopened, name)()))
    draw_forces(reopened, tmp_path / "forces.png")
    draw_wall(reopened, tmp_path / "wall.png", reopened.middle_time)
    assert all((tmp_path / name).stat().st_size > 20_000 for name in ("forces.png", "wall.png"))


def test_loads_are_refused_outside_the_record_and_without_a_body(flow):
    with pytest.raises(InputError, match="the record has t from 0 to"):
        flow.forces([0, 5])
    bare = pinn_apps.load(SAVED / "format-1")
    with pytest.raises(InputError, match="without a body"):
        bare.wall()
    assert bare.forces_trusted is None


def test_readings_far_apart_get_no_trust(short):
    flow = couette(short, count=25)
    assert not flow.forces_trusted
    assert "of its length apart" in flow.forces_doubt


def test_a_body_partly_in_view_has_a_wall_and_no_force(short):
    flow = couette(short, box=(0, 3, -3, 3))
    assert "no whole force" in flow.forces_doubt
    assert (flow.forces_error, np.isnan(flow.forces()["force_x"]).tolist()) == (None, [True])
    wall = pd.DataFrame(flow.wall())
    assert wall.notna().all(axis=None)
    assert 0 < wall["x"].min() < 0.1


@pytest.mark.parametrize("name", ["body-format-2", "bodies"])
def test_a_saved_run_with_a_body_opens_with_the_same_values(name):
    flow, probes = pinn_apps.load(SAVED / name), pd.read_csv(SAVED / name / "probe.csv")
    found = pd.DataFrame(flow.evaluate(probes[["x", "y", "t"]].to_numpy()))
    np.testing.assert_allclose(found, probes[["u", "v", "p"]], atol=1e-4)
    if name == "bodies":
        expected = pd.read_csv(SAVED / name / "forces.csv")
        np.testing.assert_allclose(pd.DataFrame(flow.forces()), expected, atol=1e-4)
    else:
        with pytest.raises(InputError, match="reconstruct it again"):
            flow.forces()


@pytest.mark.slow
def test_windows_join_their_loads(tmp_path, short):
    readings, settings = shaken(tmp_path, np.linspace(0, 5, 26))
    flow = pinn_apps.reconstruct(
        readings, recipe=short(1200), window=3 * LENGTH / SPEED, workers=0, **settings
    )
    flow.save(tmp_path)
    table = pinn_apps.load(tmp_path).forces()
    assert len(flow.windows) > 1
    assert len(flow.wall()["p"]) == 200 * len(table["t"]) == 200 * 26
    true = true_loads(table)["force_y"]
    assert np.linalg.norm(table["force_y"] - true) < 0.1 * np.linalg.norm(true)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "targets"),
    [
        ("cylinder", {"drag": 0.01, "lift": 0.03, "wall_pressure": 0.015}),
        ("sensors", {"drag": 0.03, "lift": 0.08}),
        ("ellipse", {"drag": 0.02, "lift": 0.05}),
        ("heaving", {"drag": 0.02, "lift": 0.05}),
    ],
)
def test_the_loads_on_computed_flows_with_default_settings(name, targets):
    flow, errors = loads.run(name)
    assert flow.forces_trusted
    assert all(errors[key] < target for key, target in targets.items()), errors


def example(tmp_path, monkeypatch):
    """Runs the manual's script as it is printed, and gives the names that it set."""
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    page, names = (Path(__file__).parents[3] / "docs/examples/forces.md").read_text(encoding="utf-8"), {}
    exec(*re.findall(r"```python\n(.*?)```", page, re.S), names)
    plt.close("all")
    assert Path("forces.png").stat().st_size > 10_000
    return names


def test_the_manuals_example_runs_and_a_hasty_fit_gets_no_trust(tmp_path, monkeypatch, short):
    hasty = functools.partial(pinn_apps.reconstruct, recipe=short(100), strict=False)
    monkeypatch.setattr(pinn_apps, "reconstruct", hasty)
    names = example(tmp_path, monkeypatch)
    assert len(names["forces"]) == 61
    assert not names["wake"].forces_trusted


@pytest.mark.slow
def test_the_manuals_example_follows_the_computed_loads(tmp_path, monkeypatch):
    names = example(tmp_path, monkeypatch)
    found, true = names["forces"][["force_x", "force_y"]].to_numpy(), names["true"][:, :2]
    assert names["wake"].forces_trusted
    assert (np.linalg.norm(found - true, axis=0) < 0.05 * np.linalg.norm(true, axis=0)).all()
