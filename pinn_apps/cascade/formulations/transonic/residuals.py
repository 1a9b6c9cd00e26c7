"""What both training and the checks measure of a transonic flow."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from geometry.passage.row import BladeRow
from pinn_apps.cascade.formulations.transonic.inputs import local_scale
from pinn_apps.cascade.formulations.transonic.network import TransonicNetwork
from pinn_apps.physics import shocks

_SONIC_FLOOR, _SHOCK_FREE_FLOOR = 0.01, 0.3  # under 1 - Mach^2
_WELL_SUPERSONIC = 1.3  # the square of the speed over the sonic one, at Mach 1.18
_STRONG = 0.1  # the viscous share of the mass flux inside a shock of Mach 1.6
_NOSE_REACH = 0.3  # chords
_NOSE_POWER = 0.9
_TAIL_LENGTH = 0.05  # chords


def flux_gap(
    net: TransonicNetwork, viscosity: float, x: Tensor, outputs: Sequence[Tensor], lost: Tensor | float = 0.0
) -> list[Tensor]:
    """The mass flux less density times velocity, along the flow and across it, over the larger end speed.

    Near the speed of sound the flux hardly changes with the speed, so the first counts for more there.
    It counts for less well beyond that speed, and inside a strong shock, which would be fitted too weak.
    `lost` is a share of the mass flux that the entropy layer does not yet allow for.
    """
    gas, (u, v, flux_x, flux_y, divergence, _) = net.case.gas, outputs
    squared = u * u + v * v
    speed = (squared + 1e-4 * net.speed**2).sqrt()
    density = gas.density(speed.clamp(max=net.fastest))
    viscous, fastness = shocks.viscous_share(viscosity, divergence / speed), squared / gas.sonic_speed**2
    share, beyond = viscous - lost, (fastness - _WELL_SUPERSONIC).clamp(min=0)
    slope = softplus(1 - fastness, 10) + _SONIC_FLOOR + beyond**2 + (viscous.clamp(max=0) / _STRONG) ** 2
    if net.shock_free:
        within, extra = net.shock_free.at(x[:, 0], x[:, 1], speed)
        density, share = density + extra / speed, (1 - within) * share
        slope = slope + _SHOCK_FREE_FLOOR * within
    carried, stiffness = density * net.case.depth(x[:, 0]) * squared * (1 + share), slope.rsqrt()
    scale = 1 / (net.speed * speed)
    return [(flux_x * u + flux_y * v - carried) * (stiffness * scale), (flux_y * u - flux_x * v) * scale]


def nose_weight(net: TransonicNetwork, z: np.ndarray) -> np.ndarray:
    """Points crowd round the nose, where an error covers little. Those round the tail set the lift."""
    row, mapping = net.case.row, net.incompressible.mapping
    scale = local_scale(mapping.ends(mapping(torch.as_tensor(z)))).cpu().numpy()
    return np.where(abs(row.wrap(z) - row.focus) < _NOSE_REACH, scale**_NOSE_POWER, 1)


def kutta_points(row: BladeRow, nearest: float, shocked: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Points from `nearest` chords to the tail, and vectors whose products with the velocities sum to zero.

    The speeds on the two sides are compared at pairs of distances, so that the regular loading cancels.
    A `shocked` tail has a shock between those sides. There the sum is the circulation that is lost to flow
    through the tail, by thin-airfoil theory.
    """
    if shocked:
        roots = np.linspace(nearest**0.5, _TAIL_LENGTH**0.5, 8)
        t = np.outer(np.sqrt(1 - roots**2), [1, -1])
        return row.wall(t).ravel(), (2j * row.tangent(t) * [1, -1] * (roots[1] - roots[0])).ravel()
    distances = np.outer(nearest * 1.6 ** np.arange(4), [1, 4, 1, 4])
    t = np.sqrt(1 - distances) * [1, 1, -1, -1]
    return row.wall(t).ravel(), (row.tangent(t) * [2, -1, 2, -1]).ravel() / len(t)
