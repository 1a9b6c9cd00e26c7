"""Whole solves with shocks, against SU2."""

import json
from pathlib import Path

import numpy as np
import pytest

import pinn_apps
from geometry.backend import dde
from pinn_apps.cascade.formulations.transonic.problem import TransonicProblem
from pinn_apps.cascade.recipe import CascadeRecipe
from pinn_apps.cascade.validation.shocks import TOLERANCES, EulerReference
from pinn_apps.io import storage
from pinn_apps.training.session import session

STORED = Path(__file__).parents[3] / "data" / "transonic"
OPEN_ROW = EulerReference.read(STORED / "65-0610_a4_p70_s2_g0")


@pytest.fixture(scope="module")
def flow():
    return pinn_apps.solve_cascade(**OPEN_ROW.settings)


def assert_within_tolerances(reference, flow):
    errors = reference.errors(flow)
    assert all(abs(errors[name]) < most for name, most in TOLERANCES.items()), errors


def test_the_default_recipe_goes_over_to_shocks_and_agrees_with_su2(flow):
    assert flow.formulation == "transonic"
    assert_within_tolerances(OPEN_ROW, flow)
    assert flow.shock_lower is None
    assert flow.shock_loss == flow.loss > 0
    assert "shocks" in [label for _, label in flow.history.events]


@pytest.mark.slow
@pytest.mark.parametrize("by_inlet_mach", [False, True])
def test_a_compressor_is_set_by_either_end(by_inlet_mach):
    reference = EulerReference.read(STORED / "65-1210_a16_p86.2_s1_g33")
    inlet = {"p_out": None, "inlet_mach": reference.figures["inlet_mach"]} if by_inlet_mach else {}
    assert_within_tolerances(reference, pinn_apps.solve_cascade(**{**reference.settings, **inlet}))


def test_the_wake_holds_the_loss_and_the_flow_ahead_has_none(flow):
    y = np.linspace(-1, 1, 400, endpoint=False)
    for x, loss in (-0.5, 0), (1.5, OPEN_ROW.figures["total_pressure_loss"]):
        plane = flow.evaluate(np.c_[0 * y + x, y])
        total, flux = plane["p"] * (1 + 0.2 * plane["mach"] ** 2) ** 3.5, plane["rho"] * plane["u"]
        assert 1 - np.average(total, weights=flux) / 1e5 == pytest.approx(loss, rel=0.25, abs=1e-9)
        assert 2 * flux.mean() == pytest.approx(OPEN_ROW.figures["mass_flow"], rel=1e-3)


def test_a_saved_run_opens_whole_and_starts_a_neighbour(flow, tmp_path):
    flow.save(tmp_path)
    loaded, points = pinn_apps.load(tmp_path), [[0.5, 0.2], [0.9, 0.1], [1.5, 0]]
    assert storage.to_json(loaded.summary()) == storage.to_json(flow.summary())
    for name, column in flow.evaluate(points).items():
        np.testing.assert_array_equal(loaded.evaluate(points)[name], column)
    slower = pinn_apps.solve_cascade(flow.case, p_out=0.703, start=tmp_path)
    assert slower.steps < flow.steps
    assert slower.shock_loss < flow.shock_loss


def checks_after(flow, spoil):
    """Each check over its limit."""
    with session("float64", threads=1):
        problem = TransonicProblem(flow.case, CascadeRecipe.read("transonic"))
        problem.net.adopt(flow.weights)
        spoil(problem)
        verdict = problem.monitor().check()
    assert verdict.status != "ok"
    return {name: value / verdict.limits[name] for name, value in verdict.checks.items()}


@pytest.mark.parametrize(
    ("check", "spoil"),
    [
        ("jump_conditions", lambda problem: setattr(problem, "viscosity", 5e-4)),
        (
            "entropy_lag",
            lambda problem: setattr(problem.net, "layer", problem.net.layer.none(problem.net.grid)),
        ),
        ("expansion_shock", lambda problem: problem.net.constants.data[6:].mul_(0.97)),
        ("force_balance", lambda problem: problem.net.constants.data[5].add_(0.05)),
    ],
)
def test_each_check_finds_its_fault(flow, check, spoil):
    assert checks_after(flow, lambda _: None)[check] < 1 < checks_after(flow, spoil)[check]


def test_too_few_steps_leave_the_flow_transonic():
    brief = {"shocks": {"stages": [{"optimiser": "levenberg-marquardt", "steps": 21}]}}
    with pytest.raises(pinn_apps.UntrustedResult, match="shocks were not resolved") as raised:
        pinn_apps.solve_cascade(**OPEN_ROW.settings, recipe=brief)
    assert raised.value.result.status == "transonic"


def test_a_callback_that_stops_the_solve_stops_both_formulations():
    class Stop(dde.callbacks.Callback):
        def on_epoch_end(self):
            self.model.stop_training = self.model.train_state.step >= 3

    stopped = pinn_apps.solve_cascade(**OPEN_ROW.settings, callbacks=[Stop()], strict=False)
    assert (stopped.steps, stopped.formulation) == (3, "mapped")


def test_the_two_formulations_agree_just_below_the_speed_of_sound():
    settings = {"airfoil": "65-1010", "alpha": 5, "avdr": 1.05, "gamma": 1.3, "inlet_mach": 0.56}
    mapped, transonic = (pinn_apps.solve_cascade(**settings, recipe=name) for name in ("fast", "transonic"))
    assert mapped.formulation == "mapped"
    assert mapped.peak_mach > 0.85
    assert transonic.force_y == pytest.approx(mapped.force_y, rel=3e-3)
    assert transonic.exit_angle_deg == pytest.approx(mapped.exit_angle_deg, abs=0.03)
    assert (mapped.shock_loss, mapped.shock_upper) == (0, None)


def test_a_choked_row_gives_the_mass_flow_at_which_su2_chokes_and_a_slow_one_its_margin():
    reference = EulerReference.read(STORED / "0012_a2_p67_s2_g0")
    most, row = reference.figures["mass_flow"], {**reference.settings, "p_out": None}
    choked = pinn_apps.solve_cascade(**row, inlet_mach=0.85, strict=False)
    assert (choked.status, choked.choke_margin) == ("choked", 0)
    assert choked.mass_flow == pytest.approx(most, rel=5e-3)
    assert choked.peak_mach < 1.5
    slow = pinn_apps.solve_cascade(**row, inlet_mach=0.3)
    assert slow.mass_flow * (1 + slow.choke_margin) == pytest.approx(most, rel=5e-3)


def test_a_choked_row_has_its_shock_where_the_exit_pressure_puts_it():
    reference = EulerReference.read(STORED / "0012_a2_p67_s2_g0")
    flow = pinn_apps.solve_cascade(**reference.settings, recipe="transonic", strict=False)
    errors = reference.errors(flow)
    assert all(abs(errors[name]) < 3 * most for name, most in TOLERANCES.items()), errors
    assert flow.mass_flow == pytest.approx(reference.figures["mass_flow"], rel=2e-3)
    assert flow.choke_margin < 2e-3


@pytest.mark.slow
def test_a_choked_compressor_passes_its_checks():
    row = json.loads((STORED / "random" / "choked_3.json").read_text())
    flow = pinn_apps.solve_cascade(**row["settings"])
    assert flow.mass_flow == pytest.approx(row["su2"]["mass_flow"], rel=2e-3)
    assert flow.exit_angle_deg == pytest.approx(row["su2"]["exit_angle_deg"], abs=0.3)


@pytest.mark.slow
def test_a_turbine_with_a_shock_on_its_tail_agrees_with_su2():
    reference = EulerReference.read(STORED / "65-1810_a22_p55_s0.8_g-25")
    flow = pinn_apps.solve_cascade(**reference.settings)
    assert_within_tolerances(reference, flow)
    assert flow.mass_flow == pytest.approx(reference.figures["mass_flow"], rel=5e-3)


@pytest.mark.slow
def test_layers_settle_behind_a_supersonic_nose_and_keep_the_outer_pressure():
    blade = {"family": "dca", "inlet_metal_angle": 50, "exit_metal_angle": 20}
    flow = pinn_apps.solve_cascade(
        blade, solidity=1.3, avdr=1.1, reynolds=8e5, inlet_mach=0.7, inlet_angle=52, viscous=True
    )
    assert flow.formulation == "transonic"
    assert 1.1 < flow.peak_mach < 1.5
    assert np.median(abs(flow.wall_correction)) < 5e-3


def test_supersonic_inflow_is_refused_as_such():
    with pytest.raises(pinn_apps.InputError, match="supersonic inflow"):
        pinn_apps.solve_cascade("65-0610", inlet_mach=1.2)
