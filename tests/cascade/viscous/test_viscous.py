"""Whole viscous solves, and the estimates of inviscid ones."""

import csv
import json

import numpy as np
import pytest

import pinn_apps
from benchmarks.xfoil import isolated
from cases import cascade
from geometry.backend import dde

STATOR = {"solidity": 1.3, "stagger": 37, "inlet_angle": 50, "avdr": 1.1, "reynolds": 8e5}
SLOW = {"inlet_mach": 0.1, "viscous": True}


@pytest.fixture(scope="module")
def stator():
    return pinn_apps.solve_cascade("65-1208", inlet_mach=0.5, viscous=True, **STATOR)


@pytest.mark.parametrize(
    ("airfoil", "reynolds", "alpha", "xfoil"),
    [  # XFOIL 6.99, from benchmarks/xfoil.py: incidence, lift, drag, and transition above and below
        ("0012", 1e6, 2, (1.863, 0.1902, 0.00567, 0.4926, 0.8527)),
        ("2412", 3e6, 8, (7.259, 1.0342, 0.00929, 0.051, 1.0)),
        ("4412", 5e5, 4, (3.397, 0.8424, 0.00839, 0.5292, 1.0)),
    ],
)
def test_a_lone_airfoil_matches_xfoil(airfoil, reynolds, alpha, xfoil):
    found = isolated(airfoil, reynolds, alpha)
    assert found["alpha"] == pytest.approx(xfoil[0], abs=0.01)
    assert found["lift"] == pytest.approx(xfoil[1], abs=0.01)
    assert found["drag"] == pytest.approx(xfoil[2], rel=0.02)
    assert (found["upper"], found["lower"]) == pytest.approx(xfoil[3:], abs=0.01)


def test_layers_lower_the_turning_and_an_inviscid_run_estimates_their_loss(stator):
    inviscid = pinn_apps.solve_cascade("65-1208", inlet_mach=0.5, **STATOR)
    assert 1 < inviscid.turning_deg - stator.turning_deg < 4
    assert (inviscid.loss, inviscid.boundary_layer) == (pytest.approx(0, abs=1e-5), None)
    assert inviscid.loss_estimate == pytest.approx(stator.loss, rel=0.05)
    assert inviscid.transition_upper == pytest.approx(stator.transition_upper, abs=0.02)


def test_the_mixed_out_exit_carries_the_inlets_mass(stator):
    def flux(mach, angle):
        return mach * (1 + 0.2 * mach**2) ** -3 * np.cos(np.radians(angle))

    leaving = stator.total_pressure_ratio * flux(stator.exit_mach, stator.exit_angle_deg)
    assert leaving / flux(stator.inlet_mach, 50) == pytest.approx(1.1)
    assert stator.exit_pressure * (1 + 0.2 * stator.exit_mach**2) ** 3.5 == pytest.approx(
        1e5 * stator.total_pressure_ratio
    )


def test_the_networks_own_field_is_displaced(stator):
    """Its flow leaves as the layers', not as the inviscid flow, which turns two degrees more."""
    plane = stator.evaluate(np.c_[np.full(16, 1.6), np.arange(16) / 16 / 1.3])
    assert np.degrees(np.arctan2(plane["v"], plane["u"])).mean() == pytest.approx(
        stator.exit_angle_deg, abs=0.1
    )
    assert plane["mach"].mean() > 1.005 * stator.exit_mach


@pytest.mark.parametrize("key", ["p_out", "exit_mach"])
def test_the_exit_sets_the_same_point_from_another_start(stator, key):
    point = {"p_out": stator.exit_pressure / 1e5, "exit_mach": stator.exit_mach}[key]
    flow = pinn_apps.solve_cascade("65-1208", viscous=True, start=stator, seed=1, **STATOR, **{key: point})
    assert flow.inlet_mach == pytest.approx(0.5, abs=5e-4)
    assert flow.exit_angle_deg == pytest.approx(stator.exit_angle_deg, abs=0.03)
    assert flow.loss == pytest.approx(stator.loss, rel=0.01)


def test_a_mirror_image_swaps_the_sides():
    blade = {"family": "cda", "inlet_metal_angle": 45, "exit_metal_angle": 20}
    image = blade | {"inlet_metal_angle": -45, "exit_metal_angle": -20}
    one = pinn_apps.solve_cascade(blade, pitch=1, inlet_angle=44, trip_upper=0.2, **SLOW)
    other = pinn_apps.solve_cascade(image, pitch=1, inlet_angle=-44, trip_lower=0.2, **SLOW)
    assert other.loss == pytest.approx(one.loss, rel=2e-3)
    assert other.exit_angle_deg == pytest.approx(-one.exit_angle_deg, abs=0.01)
    assert other.transition_upper == pytest.approx(one.transition_lower, abs=2e-3)


def test_a_trip_or_turbulence_brings_transition_forward():
    free, stirred, tripped = (
        pinn_apps.solve_cascade("0010", pitch=1, reynolds=1e6, **SLOW, **given)
        for given in ({}, {"turbulence": 1}, {"trip_upper": 0.1, "trip_lower": 0.3})
    )
    assert stirred.transition_upper < free.transition_upper - 0.1
    assert (tripped.transition_upper, tripped.transition_lower) == pytest.approx((0.1, 0.3), abs=1e-3)
    assert free.loss < stirred.loss < tripped.loss


def test_a_bubble_grows_as_the_reynolds_number_falls():
    blade = {"family": "turbine", "inlet_metal_angle": 35, "exit_metal_angle": -60}
    flows = [
        pinn_apps.solve_cascade(blade, pitch=0.8, inlet_angle=35, exit_reynolds=reynolds, **SLOW)
        for reynolds in (4e5, 1.5e5)
    ]
    short, long = (flow.bubble_end_upper - flow.bubble_start_upper for flow in flows)
    assert 0 < short < long
    assert flows[0].energy_loss < flows[1].energy_loss


def test_a_blunt_tail_loses_more_than_a_round_one_and_that_more_than_a_sharp_one(blade):
    def loss(**tail):
        z = blade(**tail)
        row = {"pitch": 0.8, "stagger": 30, "alpha": 8, "trip_upper": 0.1, "trip_lower": 0.1}
        return pinn_apps.solve_cascade(np.c_[z.real, z.imag], **row, **SLOW).loss

    sharp, rounded, blunt = loss(), loss(tail=0.04, shape="round"), loss(tail=0.04)
    assert 1.03 * sharp < rounded < blunt
    assert blunt > 1.3 * sharp


def test_a_circular_nose_has_a_short_bubble_and_does_not_stall():
    blade = {"family": "dca", "inlet_metal_angle": 50, "exit_metal_angle": 20}
    flow = pinn_apps.solve_cascade(blade, solidity=1.3, inlet_angle=50, avdr=1.1, reynolds=8e5, **SLOW)
    assert not flow.separation
    assert 0 < flow.bubble_start_upper < flow.bubble_end_upper < 0.05


def test_the_edge_of_a_nose_bubble_says_whether_the_flow_is_supersonic():
    blade = {"family": "dca", "inlet_metal_angle": 50, "exit_metal_angle": 20}
    row = {"solidity": 1.3, "inlet_angle": 52, "avdr": 1.1, "reynolds": 8e5, "viscous": True}
    below, above = (
        pinn_apps.solve_cascade(blade, inlet_mach=mach, recipe={"shocks": False}, strict=False, **row)
        for mach in (0.45, 0.6)
    )
    assert (below.status, above.status) == ("ok", "transonic")
    assert below.peak_mach == pytest.approx(below.boundary_layer["edge_mach"].max())
    assert above.peak_mach >= above.boundary_layer["edge_mach"].max() - 1e-9 > 1.05


def test_stall_is_flagged_on_its_side_and_deep_stall_is_never_ok():
    row = {"solidity": 1, "inlet_angle": 60, "reynolds": 2.45e5, "strict": False, **SLOW}
    positive, negative, deep = (
        pinn_apps.solve_cascade("65-1210", stagger=60 - a, **row) for a in (23, 2, 35)
    )
    assert (positive.separation, positive.separation_lower) == (True, None)
    assert (negative.separation, negative.separation_upper) == (True, None)
    assert negative.separation_lower < 0.05
    assert deep.status in ("stalled", "unconverged")
    assert "stall" in deep.doubt


def test_layers_that_do_not_converge_give_no_loss_and_are_not_ok(tmp_path):
    recipe = {"coupling": {"iterations": 2, "estimate_iterations": 2}}
    with pytest.raises(pinn_apps.UntrustedResult, match="boundary layers did not converge") as raised:
        pinn_apps.solve_cascade("65-0610", recipe=recipe, **SLOW)
    raised.value.result.save(tmp_path)
    assert json.loads((tmp_path / "result.json").read_text())["loss"] is None
    inviscid = pinn_apps.solve_cascade("65-0610", recipe=recipe)
    assert inviscid.separation and np.isnan(inviscid.loss_estimate)


def test_passes_that_have_not_agreed_are_not_ok():
    flow = pinn_apps.solve_cascade("65-1210", recipe={"coupling": {"passes": 1}}, strict=False, **SLOW)
    assert flow.status == "unconverged"
    assert flow.checks["coupling_angle"] > 0.5


def test_a_users_callback_sees_every_step_and_can_end_the_whole_solve():
    class Stop(dde.callbacks.Callback):
        def on_epoch_end(self):
            steps.append(self.model.train_state.step)
            self.model.stop_training = len(steps) == 6

    steps = []
    flow = pinn_apps.solve_cascade("65-1210", callbacks=[Stop()], cold=True, strict=False, **SLOW)
    assert (steps, flow.steps) == ([1, 2, 3, 4, 5, 6], 6)


def test_the_papers_formulation_is_refused_by_name():
    with pytest.raises(pinn_apps.InputError, match="primitive formulation is inviscid"):
        pinn_apps.solve_cascade("65-0610", recipe="paper", viscous=True)


def test_a_saved_run_opens_the_same(stator, tmp_path):
    stator.save(tmp_path)
    opened, points = pinn_apps.load(tmp_path), [[0.5, 0.6], [1.4, 0.9]]
    np.testing.assert_allclose(opened.evaluate(points)["p"], stator.evaluate(points)["p"], rtol=1e-12)
    np.testing.assert_allclose(opened.surface()["cp"], stator.surface()["cp"], atol=1e-9)
    for name, column in stator.boundary_layer.items():
        np.testing.assert_array_equal(opened.boundary_layer[name], column)


def test_the_command_writes_the_layers_and_a_summary_that_suits_a_turbine(tmp_path, capsys):
    row = ["--airfoil", "4418", "--pitch", "0.7", "--stagger", "-50", "--alpha", "20", "--exit-mach", "0.2"]
    assert cascade.main([*row, "--viscous", "--exit-reynolds", "6e5", "--out", str(tmp_path), "--quiet"]) == 0
    printed = capsys.readouterr().out
    assert "Zweifel" in printed and "energy loss" in printed and "diffusion" not in printed
    assert "6e+05 out" in printed
    with (tmp_path / "boundary_layer.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert list(dict.fromkeys(row["side"] for row in rows)) == ["lower", "upper", "wake"]
    assert (tmp_path / "boundary_layer.png").stat().st_size > 10_000


def test_a_sweep_takes_viscous_as_a_setting(tmp_path):
    study = {"airfoil": "65-1210", "pitch": 1, "alpha": 8, "inlet_mach": 0.1, "viscous": [False, True]}
    inviscid, viscous = pinn_apps.sweep(study, tmp_path, workers=1).rows
    assert (inviscid["status"], viscous["status"]) == ("ok", "ok")
    assert viscous["loss"] == pytest.approx(inviscid["loss_estimate"], rel=0.01)


def test_a_wake_that_the_wall_forces_do_not_account_for_is_not_ok(monkeypatch):
    monkeypatch.setattr("pinn_apps.cascade.viscous.interaction.base_momentum_thickness", lambda *_: 0.02)
    with pytest.raises(pinn_apps.UntrustedResult, match="loss_balance"):
        pinn_apps.solve_cascade("65-0610", **SLOW)
