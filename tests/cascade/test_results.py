"""Settings and results as Python objects."""

import dataclasses
import pickle

import numpy as np
import pytest

import pinn_apps
from pinn_apps.cascade.settings import CascadeOptions, CascadeSettings
from pinn_apps.cascade.viscous import estimate


def test_every_figure_is_a_documented_attribute_of_the_class(compressor):
    for name, value in compressor.summary().items():
        assert getattr(pinn_apps.CascadeFlow, name).__doc__
        assert getattr(compressor, name) == value


def test_the_layers_are_solved_only_when_an_estimate_is_read_and_only_once(monkeypatch):
    calls, first_pass = [], estimate.first_pass
    monkeypatch.setattr(estimate, "first_pass", lambda *flow: calls.append(flow) or first_pass(*flow))
    flow = pinn_apps.solve_cascade("65-0610")
    assert (flow.status, flow.shock_upper, len(calls)) == ("ok", None, 0)
    assert flow.loss_estimate == flow.summary()["loss_estimate"] > 0
    assert len(calls) == 1


def test_the_keywords_that_editors_offer_are_the_settings():
    assert {"airfoil", *CascadeOptions.__annotations__} == set(CascadeSettings.model_fields)


def test_settings_can_be_given_whole_and_changed_by_keywords(case):
    whole = CascadeSettings(airfoil="65-0610", alpha=3, p_out=0.9)
    changed = type(case("0012")).given(whole, {"inlet_mach": 0.3})
    assert (changed.inlet_angle_deg, changed.settings.p_out, changed.settings.inlet_mach) == (3, None, 0.3)


def test_a_flow_is_frozen_and_survives_pickling(compressor):
    copy, points = pickle.loads(pickle.dumps(compressor)), [[0.4, 0.7]]
    assert copy.summary() == compressor.summary()
    np.testing.assert_array_equal(copy.evaluate(points)["p"], compressor.evaluate(points)["p"])
    assert "65-1210: ok" in repr(copy)
    with pytest.raises(dataclasses.FrozenInstanceError):
        copy.status = "choked"


def test_a_chord_sets_the_reynolds_number_from_the_gas(case):
    """At Mach 0.5, air at 0.3 bar and 300 K has 0.3084 kg/m3, 169.4 m/s and 1.778e-5 Pa s."""
    small = case("65-0610", chord=0.02, p_total=0.3, inlet_mach=0.5)
    assert small.reynolds_numbers(0.5, 0.4)["reynolds"] == pytest.approx(58770, rel=1e-3)
    thicker = case("65-0610", chord=0.02, p_total=0.3, inlet_mach=0.5, viscosity=2 * 1.846e-5)
    assert thicker.reynolds_numbers(0.5, 0.4)["reynolds"] == pytest.approx(58770 / 2, rel=1e-3)


@pytest.mark.parametrize(
    ("given", "name", "wanted"),
    [
        ({}, "reynolds", 5e5),
        ({"chord": 0.02, "reynolds": 1e6}, "reynolds", 1e6),
        ({"chord": 0.02, "exit_reynolds": 7e4}, "exit_reynolds", 7e4),
    ],
)
def test_a_reynolds_number_that_is_given_wins(case, given, name, wanted):
    assert case("65-0610", **given).reynolds_numbers(0.3, 0.6)[name] == wanted


def test_a_gamma_that_no_gas_has_is_refused(case):
    with pytest.raises(pinn_apps.InputError, match="gamma"):
        case("65-0610", gamma=1 + 1e-13)
