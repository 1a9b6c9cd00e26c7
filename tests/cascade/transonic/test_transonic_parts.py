"""What the transonic network and its grid hold by construction."""

import numpy as np
import pytest
import torch
from scipy.optimize import brentq

from geometry.passage.row import to_xy
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.formulations.transonic.entropy import EntropyLayer
from pinn_apps.cascade.formulations.transonic.figures import shock_foot
from pinn_apps.cascade.formulations.transonic.network import TransonicNetwork
from pinn_apps.cascade.formulations.transonic.scan import Scan
from pinn_apps.cascade.formulations.transonic.shock_free import ShockFreeZones
from pinn_apps.physics import shocks

POINTS = np.array([-0.3 + 0.1j, 0.4 + 0.6j, 0.9 + 0.7j, 1.3 + 0.2j])
STATOR = {"family": "dca", "inlet_metal_angle": 50, "exit_metal_angle": 20}


@pytest.fixture
def net(case):
    """With random weights, so that every kink is in use."""
    net = TransonicNetwork(case("65-1210", pitch=1, stagger=30, alpha=12, inlet_mach=0.7), [5, 5])
    net.layers[-1].data.normal_(0, 0.3)
    net.constants.data.normal_(0, 0.3)
    return net


def outputs(net, z):
    return net.evaluate(to_xy(z))[0].T


def test_any_weights_conserve_circulation_and_mass_and_are_periodic(net):
    step = 1e-6
    along_x, along_y = (
        (outputs(net, POINTS + d) - outputs(net, POINTS - d)) / (2 * step) for d in (step, 1j * step)
    )
    np.testing.assert_allclose(along_x[1], along_y[0], atol=1e-6)
    np.testing.assert_allclose(along_x[2], -along_y[3], atol=1e-6)
    scale = net.encode_points(POINTS).context.scale.numpy()
    np.testing.assert_allclose(outputs(net, POINTS)[4], scale * (along_x[0] + along_y[1]), atol=1e-6)
    np.testing.assert_allclose(outputs(net, POINTS + 3j), outputs(net, POINTS), atol=1e-9)


def test_no_weights_give_an_infinite_speed_at_the_tail(net):
    near, nearer = (
        abs(outputs(net, net.case.row.wall(np.array([t, -t])))[:2]).max() for t in (1 - 1e-6, 1 - 1e-8)
    )
    assert nearer < 2 * near  # it would be ten times as much


def test_the_plain_forward_pass_gives_the_same(net):
    np.testing.assert_allclose(
        net(torch.as_tensor(to_xy(POINTS))).detach().T, outputs(net, POINTS), atol=1e-12
    )


def test_a_source_in_one_cell_induces_the_flow_of_a_row_of_sources(net):
    grid, sources = net.grid, np.zeros_like(net.layer.sources)
    sources[100, 20] = 1
    where = grid.points[100:102, 20:22].mean()
    table = grid.induced(grid.points.imag - grid.floor[:, None], sources)
    exact = (1 + 1 / np.tanh(np.pi * (POINTS[1:] - where))).conj() / 2
    np.testing.assert_allclose(grid.induced_at(table, POINTS[1:]), exact, atol=0.01)


def test_a_shock_is_the_fall_in_the_largest_pocket_and_a_slight_pocket_has_none():
    along = np.linspace(0, 1, 1001)
    mach = np.interp(along, [0, 0.005, 0.01, 0.59, 0.61, 1], [0, 1.6, 0.9, 1.2, 0.8, 0.6])
    assert shock_foot(along, mach) == pytest.approx(0.6, abs=0.01)
    assert shock_foot(along, mach.clip(max=1.02)) is None


def test_a_smeared_weak_shock_stands_half_way_down_to_the_speed_of_sound():
    along = np.linspace(0, 1, 1001)
    assert shock_foot(along, 1.1 - 10 * (along - 0.5) ** 2) == pytest.approx(0.5 + 0.005**0.5, abs=1e-4)


def test_an_oblique_shock_keeps_its_tangential_velocity_and_its_normal_momentum(net):
    """At Mach 1.3 and 70 degrees to the flow, with the profile that the viscosity gives it."""
    gas, scan = net.case.gas, Scan(net, 1.0)
    along, ahead = gas.speed_at_mach(1.3) * np.array([np.cos(np.radians(70)), np.sin(np.radians(70))])

    def flux(across):
        return gas.density(np.hypot(along, across)) * across

    behind = brentq(lambda across: flux(across) - flux(ahead), 0.3, 0.95 * ahead)
    across = np.interp(np.arange(len(scan.speed)), [100, 103], [ahead, behind])[:, None] + 0 * scan.speed
    scan.velocity = across + 1j * along
    scan.speed = abs(scan.velocity)
    scan.mach, scan.expanding = gas.mach(scan.speed), np.zeros_like(scan.expanding)
    entropy = scan._rise(flux(ahead) / flux(across) - 1)
    before, after = gas.pressure(np.hypot(along, [ahead, behind]))
    surplus = after - before + gas.gamma * flux(ahead) * (behind - ahead)
    assert entropy.sum(0) == pytest.approx(2 * surplus / (before + after), rel=0.05)

    scan.dissipation, scan.stream = entropy, net.layer.stream.astype(float)
    circulation = EntropyLayer.behind_shocks(scan).vortices.sum() / scan.mass_flow * flux(ahead)
    gain = along * (1 / shocks.slowing(gas, scan.speed[-1], entropy.sum(0)) - 1)
    assert circulation == pytest.approx(gain.mean(), rel=0.1)


def test_a_kink_with_a_low_bias_is_not_silent_if_it_reaches_the_flow(case):
    net = TransonicNetwork(case("65-1210", inlet_mach=0.7), [5, 5])
    assert net.silent_kinks == [1]
    net.place_kink(1, np.r_[4, -4, 0, 0, 0, -6])
    assert net.silent_kinks == []


def test_the_lossless_flow_has_the_same_pressure_and_direction_and_no_loss(net):
    gas = net.case.gas
    speed = gas.speed_at_pressure(0.7)
    density, u, v, pressure = net.lossless(np.c_[[0.9 * gas.density(speed), 0.3, 0.4, 0.7]])[:, 0]
    assert (density, u, v, pressure) == pytest.approx((gas.density(speed), 0.6 * speed, 0.8 * speed, 0.7))


@pytest.mark.parametrize("gamma", [1.1, 1.4, 1.67])
def test_the_mass_flux_never_falls_with_speed_in_a_shock_free_zone(gamma):
    case = CascadeCase.given(STATOR, {"pitch": 0.8, "exit_mach": 1.02, "viscous": True, "gamma": gamma})
    zones, row, gas = ShockFreeZones(case, 1 + 0j), case.row, case.gas
    for z, fastest in (row.tail, 2), (row.focus + 0.8j, 2), (row.tail + 0.9, 1.05):
        speed = gas.speed_at_mach(np.linspace(0.1, fastest, 200))
        depth, extra = zones.at(np.array(z.real), np.array(z.imag), speed)
        assert depth == pytest.approx(1)
        assert (np.diff(gas.mass_flux(speed) + extra) > 0).all()


def test_shock_free_zones_leave_the_passage_slow_flow_and_sharp_inviscid_rows_alone(case):
    viscous = CascadeCase.given(STATOR, {"pitch": 0.8, "inlet_mach": 0.7, "viscous": True})
    zones, tail = ShockFreeZones(viscous, 1 + 0j), viscous.row.tail
    assert zones.at(POINTS.real, POINTS.imag + 0.2, np.full(4, 1.2))[1] == pytest.approx(0, abs=1e-9)
    assert (
        zones.at(np.array(tail.real), np.array(tail.imag), np.array(viscous.gas.speed_at_mach(0.9)))[1] == 0
    )
    assert not ShockFreeZones(case("65-1210", exit_mach=1.02), 1 + 0j)
