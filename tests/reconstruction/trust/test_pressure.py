"""The pressure's expected error follows its true one, and a refusal names the cause that fits."""

import numpy as np
import pytest
from scipy import linalg

import pinn_apps
from benchmarks import exact_flows, placement
from pinn_apps import Measurements
from pinn_apps.reconstruction.sensors.region import Region
from pinn_apps.reconstruction.trust.lattice import Lattice
from pinn_apps.reconstruction.trust.survey import Survey
from pinn_apps.reconstruction.validation.stored_flows import stored_flow

GRID = np.stack(np.meshgrid(*[np.linspace(0, 3, 22)] * 2), -1).reshape(-1, 2)


def measured(points, fields, noise=0.0):
    random = np.random.default_rng(0)
    velocity = {name: random.normal(fields[name], noise) for name in "uv"}
    return Measurements.from_arrays(**dict(zip("xyt", points.T, strict=False)), **velocity)


def vortices(times):
    points = exact_flows.at_times(GRID, np.array(times, float))
    return points, exact_flows.taylor_green(points, 0.01, (1, 0))


def true_error(flow, points, fields):
    return exact_flows.errors(flow.evaluate(points), fields)["error_p"]


def test_a_good_pressure_is_trusted_and_its_map_has_the_reported_size(vortex_flow):
    points = exact_flows.at_times(GRID, np.linspace(0, 2, 7))
    true = exact_flows.taylor_green(points, 0.1, (1, 0))
    pressures = np.array([vortex_flow.evaluate(points)["p"], true["p"]]).reshape(2, 7, -1)
    error = np.sqrt(np.diff(pressures, axis=0).var(2).mean() / pressures[1].var(1).mean())
    assert 1 / 3 < vortex_flow.pressure_error / error < 3
    size = np.sqrt(np.mean(vortex_flow.pressure_uncertainty(points) ** 2)) / true["p"].std()
    assert size == pytest.approx(vortex_flow.pressure_error, rel=0.4)
    assert (vortex_flow.pressure_doubt, vortex_flow.pressure_trusted_share) == (None, 1)


def test_sensors_that_miss_the_flow_as_it_enters_leave_the_pressure_in_doubt(short):
    points = exact_flows.at_times(GRID[GRID[:, 0] > 1.5][::7], np.linspace(0, 3, 20))
    half = measured(points, exact_flows.taylor_green(points, 0.01, (1, 0)))
    flow = pinn_apps.reconstruct(half, nu=0.01, box=(0, 3, 0, 3), recipe=short(800), strict=False)
    error = np.mean([true_error(flow, *vortices([time])) for time in np.linspace(0, 3, 7)])
    assert 0.7 < flow.pressure_error / error < 4
    assert not flow.pressure_trusted


@pytest.mark.slow
def test_sensors_that_tell_a_wakes_modes_apart_but_miss_its_inlet_are_not_ok():
    truth = stored_flow("cylinder")
    fields = placement.snapshots(truth)
    modes = np.linalg.svd(fields.reshape(len(fields), -1), full_matrices=False)[2][:24]
    sensors = truth.nodes[np.unique(linalg.qr(modes, pivoting=True, mode="r")[1][:24] // 2)]
    flow = pinn_apps.reconstruct(placement.readings(truth, sensors), nu=truth.nu, box=truth.box, strict=False)
    assert "too far from the sensors" in flow.doubt
    assert flow.pressure_error > truth.errors(flow.evaluate)["error_p"]


def test_a_burst_of_frames_gives_the_velocity_but_not_the_pressure(short):
    flow = pinn_apps.reconstruct(measured(*vortices(np.arange(5) / 100), 0.05), nu=0.01, recipe=short(700))
    assert "too short" in flow.pressure_doubt
    assert not flow.pressure_trusted
    assert flow.pressure_error > true_error(flow, *vortices([0.02])) / 3 > 0.02


def test_a_mean_without_its_stresses_gives_the_velocity_but_not_the_pressure(short):
    truth = stored_flow("cylinder")
    u, v, _ = np.tensordot(truth.coefficients[:604].mean(0), truth.modes[:, ::7], 1).T
    flow = pinn_apps.reconstruct(
        measured(truth.nodes[::7], {"u": u, "v": v}), nu=truth.nu, model="rans", recipe=short(800)
    )
    assert "Reynolds stresses were not measured" in flow.pressure_doubt
    assert flow.pressure_error > 0.55 / 3
    assert flow.pressure_includes_turbulence
    assert any("two thirds" in note for note in flow.notes)


def test_one_instant_is_found_early_and_keeps_its_velocity(short):
    fields = vortices([0])[1]
    flow = pinn_apps.reconstruct(
        measured(GRID, fields), nu=0.01, recipe=short(800, pace={"unsteady": [[200, 0.15]]})
    )
    assert "one instant" in flow.pressure_doubt
    assert (flow.quantities, flow.pressure_trusted, flow.pressure_error) == (("u", "v"), False, None)
    assert flow.steps < 400
    np.testing.assert_allclose(flow.evaluate(GRID)["u"], fields["u"], atol=0.05)


def test_a_plane_of_a_3d_flow_is_named_and_units_are_not_blamed(short):
    readings = measured(GRID - 1.51, exact_flows.burgers(GRID - 1.51, 0.04, 0.15))
    flow = pinn_apps.reconstruct(readings, nu=0.04, recipe=short(500), strict=False)
    assert "plane of a 3D flow" in flow.pressure_doubt
    assert "unit" not in flow.pressure_doubt


def test_a_patch_of_biased_readings_spoils_its_own_part_of_the_maps(short):
    points, fields = vortices(np.linspace(0, 3, 12))
    fields["u"] += 0.25 * (np.hypot(*(points[:, :2] - 0.7).T) < 0.4)
    flow = pinn_apps.reconstruct(measured(points, fields), nu=0.01, recipe=short(700), strict=False)
    for error_map in (flow.uncertainty, flow.pressure_uncertainty):
        near, far = error_map([[0.7, 0.7, 1.5], [2.3, 2.3, 1.5]])
        assert near > 2.5 * far


def test_noise_that_overlapping_windows_share_is_still_noise(short):
    points, fields = vortices(np.linspace(0, 3, 12))
    white = np.random.default_rng(0).normal(0, 0.06, (2, 12, 23, 23))
    shared = (white[..., 1:, 1:] + white[..., 1:, :-1] + white[..., :-1, 1:] + white[..., :-1, :-1]) / 2
    noisy = {name: fields[name] + noise.ravel() for name, noise in zip("uv", shared, strict=True)}
    flow = pinn_apps.reconstruct(measured(points, noisy), nu=0.01, recipe=short(800))
    assert flow.noise == pytest.approx(0.06, rel=0.1)
    error = np.mean([true_error(flow, *vortices([time])) for time in np.linspace(0, 3, 7)])
    assert 1 < flow.pressure_error / error < 4


def survey(fields):
    return Survey.of(
        measured(GRID, fields, 0.01), Region(np.zeros(2), np.full(2, 3), 2), np.ones(len(GRID), bool)
    )


def test_the_survey_tells_an_instant_a_steady_flow_and_a_reversed_axis_apart():
    drifting, still = vortices([0])[1], exact_flows.taylor_green(vortices([0])[0], 0)
    assert survey(drifting).unsteadiness > 0.3 > survey(still).unsteadiness
    assert (survey(still).divergence, survey(still).reversed_axis) == (0, False)
    assert survey(still | {"v": -still["v"]}).reversed_axis


@pytest.mark.parametrize("unit", [1, 0.4])
def test_the_survey_checks_the_unit_of_time_against_the_drift_of_vorticity(unit):
    points, fields = vortices(np.arange(5) / 10)
    readings, region = (
        measured(points * [1, 1, unit], fields, 0.01),
        Region(np.zeros(3), np.array([3, 3, 1]), 2),
    )
    assert Survey.of(readings, region, np.ones(len(points), bool)).pace == pytest.approx(1 / unit, rel=0.1)


def test_a_lattice_interpolates_and_integrates():
    lattice = Lattice.over(np.array([2, 0.5]))
    x, y = lattice.places.T
    assert lattice.at((x + 3 * y).reshape(lattice.shape), np.array([[0.3, -0.2]])) == pytest.approx(-0.3)
    wave = np.cos(np.pi * (x + 2))
    np.testing.assert_allclose(lattice.integrated(wave, np.ones(len(x), bool)), wave / np.pi, atol=1e-12)
