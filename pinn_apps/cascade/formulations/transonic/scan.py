"""A network's flow on its grid: its streamlines, and where it makes entropy."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import expit

from pinn_apps.cascade.formulations.transonic.grid import between, look_up
from pinn_apps.cascade.formulations.transonic.network import TransonicNetwork
from pinn_apps.physics import shocks

_LEAST_FALL = 0.2  # of the speed in a shock, over the angle by which it turns the flow
_SHOCK_REACH = 25  # columns; a compression counts as a shock if the flow is supersonic this near
_SHOCK_TRAVEL = 21  # columns, within which a shock moves in a round


class Scan:
    """Of the present weights. Every table has a row for each column of the grid."""

    def __init__(self, net: TransonicNetwork, viscosity: float) -> None:
        self.case, self.grid, self.viscosity, self.fastest = net.case, net.grid, viscosity, net.fastest
        self._shock_free = net.shock_free
        with torch.no_grad():
            outputs = net.jet(net.grid_points)[0].double().cpu().numpy()
        u, v, flux_x, flux_y, divergence, self._entropy = np.nan_to_num(outputs.T).reshape(
            -1, *self.grid.points.shape
        )
        self.velocity, self._flux = u + 1j * v, flux_x + 1j * flux_y
        self.speed = abs(self.velocity).clip(0.01, net.fastest)
        self.mach = self.case.gas.mach(self.speed)
        self.dilatation = divergence / self.speed
        self.expanding = np.diff(self.speed, axis=0) > 0  # from each column to the next

    def steepness(self, z: np.ndarray) -> np.ndarray:
        """At points x + iy: high where the flow is fast, and higher where it is compressed too."""
        return look_up(self._steepness, self.grid.places(z))

    def supersonic(self, z: np.ndarray) -> np.ndarray:
        """At points x + iy: 1 in supersonic flow and its shocks, and 0 clear of them."""
        return look_up(
            maximum_filter1d(((self.mach - 0.9) / 0.15).clip(0, 1), 3, axis=0), self.grid.places(z)
        )

    def entropy_nearby(self, z: np.ndarray) -> np.ndarray:
        """At points x + iy: what the flow gains in a shock that is a little ahead of them, or behind."""
        gains = _SHOCK_TRAVEL * uniform_filter1d(self.dissipation, _SHOCK_TRAVEL, axis=0)
        return look_up(gains, self.grid.places(z))

    @cached_property
    def dissipation(self) -> np.ndarray:
        """The entropy that the viscosity makes in shocks, from each column to the next."""
        rise = self._rise(shocks.viscous_share(self.viscosity, self.dilatation))
        return rise.clip(min=0) * ~self.expanding

    @property
    def slip(self) -> np.ndarray:
        """The circulation there, over the mass flow. Along an oblique shock the real velocity is the same
        on both sides, so the isentropic one is greater behind it."""
        gas, speed, change = self.case.gas, between(self.speed), np.diff(self.speed, axis=0)
        turning = np.angle(self.velocity[1:] * self.velocity[:-1].conj())
        slant = -speed * turning * change / (change**2 + (_LEAST_FALL * turning) ** 2 + 1e-12)
        slowed = gas.temperature(speed) * self.dissipation / (gas.gamma * speed)
        return slant * slowed / (gas.mass_flux(speed) * self.case.depth(self.grid.x[1:])[:, None])

    @cached_property
    def momentum_defect(self) -> np.ndarray:
        """The entropy that momentum asks for there: that of the viscosity, and that of any residual."""
        along = (self._flux * self.velocity.conj()).real / (abs(self.velocity) + 1e-9)
        isentropic = self.case.gas.mass_flux(self.speed) * self.case.depth(self.grid.x)[:, None]
        return self._rise(along / isentropic - 1)

    @property
    def mass_flow(self) -> float:
        return float(self._flow_below[-1, -1])

    @cached_property
    def stream(self) -> np.ndarray:
        """The share of the mass flow that passes between the blade, or its wake, and each point."""
        shares = np.maximum.accumulate((self._flow_below / self._flow_below[:, -1:]).clip(0, 1), 1)
        wake = self.grid.wake
        floor = _across(self._real_flux[wake - 1 :, 0], self.grid.points[wake - 1 :, 0])
        shares[wake:] += floor[1:, None] / self.mass_flow
        return np.nan_to_num(shares)

    def on_tubes(self, table: np.ndarray, period: Any = 0.0, shares: np.ndarray | None = None) -> np.ndarray:
        """A table on the tubes' edges, or at other `shares`. Its values rise by `period` over a pitch."""
        stream, shares = self.stream[: len(table)], self.grid.shares if shares is None else shares
        turns = np.floor(shares - stream[:, :1])
        turns[: self.grid.wake] = 0
        rows = 4.0 * np.arange(len(table))[:, None]  # laid end to end, for a single interpolation
        places = (shares - turns).clip(stream[:, :1], stream[:, -1:])
        return np.interp(places + rows, (stream + rows).ravel(), table.ravel()) + period * turns

    def carried(self, rises: np.ndarray) -> np.ndarray:
        """The sums of such rises from the inlet, along the edges of the stream tubes.

        Each edge takes the mean of the gas round it, or an oblique shock could slip between two.
        """
        below = cumulative_trapezoid(rises, self.stream[:-1], initial=0)
        bounds = np.r_[0, between(self.grid.shares), 1]
        gains = np.diff(self.on_tubes(below, below[:, -1:], bounds)) / np.diff(bounds)
        return np.r_[0 * rises[:1], gains.cumsum(0)]

    def mean(self, rises: np.ndarray) -> float:
        """Their mass-averaged sum at the outlet."""
        return float((between(rises.T).T * np.diff(self.stream[:-1])).sum())

    def _rise(self, share: np.ndarray) -> np.ndarray:
        """By Simpson's rule, since a thin shock spans few columns."""
        gas, middle = self.case.gas, between(self.speed)
        share = between(share) + 2 / 3 * self._hump
        return shocks.entropy_rise(gas, middle, np.diff(self.speed, axis=0), share) * self._near_supersonic

    @cached_property
    def _hump(self) -> np.ndarray:
        """The share half way between two columns, less their mean. The mass flux across a shock is the same
        all through it, while density times velocity has a hump."""
        gas, velocity = self.case.gas, self.speed * np.exp(1j * np.angle(self.velocity))
        normal, middle = np.exp(-1j * np.angle(np.diff(velocity, axis=0))), between(velocity)
        ends = (between(gas.density(self.speed) * velocity) * normal).real / gas.density(abs(middle))
        across = (middle * normal).real
        hump = (ends - across) * across / np.maximum(across**2, 0.25)
        return hump * (~self.expanding & (self.mach[:-1] > 0.9))

    @cached_property
    def _steepness(self) -> np.ndarray:
        fast = expit(14 * ((self.speed / self.case.gas.sonic_speed) ** 2 - 0.75))
        return maximum_filter1d(fast * (0.5 - self.dilatation.clip(max=0)), 5, axis=0) + 1e-3

    @cached_property
    def _near_supersonic(self) -> np.ndarray:
        z = self.grid.points[1:]
        clear = (1 - 2 * self._shock_free.at(z.real, z.imag, self.speed[1:])[0]).clip(min=0)
        return clear * ((maximum_filter1d(self.mach, _SHOCK_REACH, axis=0)[1:] - 0.97) / 0.06).clip(0, 1)

    @cached_property
    def _real_flux(self) -> np.ndarray:
        gas = self.case.gas
        return (
            self._flux * shocks.slowing(gas, self.speed, self._entropy) * shocks.thinning(gas, self._entropy)
        )

    @cached_property
    def _flow_below(self) -> np.ndarray:
        return _across(self._real_flux.T, self.grid.points.T).T + 1e-12


def _across(flux: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The flow from left to right across lines of points along the first axis, up to each point."""
    pieces = (between(flux).conj() * np.diff(points, axis=0)).imag
    return np.concatenate([0 * pieces[:1], pieces.cumsum(0)])
