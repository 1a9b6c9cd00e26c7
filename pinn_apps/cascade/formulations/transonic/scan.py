"""A network's flow on its grid: its streamlines, and where it makes entropy."""

from functools import cached_property

import numpy as np
import torch
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import expit

from pinn_apps.cascade.formulations.transonic.grid import between, look_up
from pinn_apps.cascade.formulations.transonic.network import TransonicNetwork
from pinn_apps.physics import shocks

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

    def entropy_nearby(self, z: np.ndarray) -> np.ndarray:
        """At points x + iy: what the flow gains in a shock that is a little ahead of them, or behind."""
        gains = _SHOCK_TRAVEL * uniform_filter1d(self.dissipation, _SHOCK_TRAVEL, axis=0)
        return look_up(gains, self.grid.places(z))

    @cached_property
    def dissipation(self) -> np.ndarray:
        """The entropy that the viscosity makes in shocks, from each column to the next."""
        rise = self._rise(shocks.viscous_share(self.viscosity, self.dilatation))
        return rise.clip(min=0) * ~self.expanding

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

    def on_tubes(self, table: np.ndarray, period: float = 0.0) -> np.ndarray:
        """A table on the edges of the stream tubes. Its values rise by `period` over a pitch."""
        stream = self.stream[: len(table)]
        turns = np.floor(self.grid.shares - stream[:, :1])
        turns[: self.grid.wake] = 0
        return (
            np.array(list(map(np.interp, self.grid.shares - turns, stream, table, strict=True)))
            + period * turns
        )

    def carried(self, rises: np.ndarray) -> np.ndarray:
        """The sums of such rises from the inlet, along the edges of the stream tubes."""
        return np.r_[0 * rises[:1], self.on_tubes(rises).cumsum(0)]

    def mean(self, rises: np.ndarray) -> float:
        """Their mass-averaged sum at the outlet."""
        return float((between(rises.T).T * np.diff(self.stream[:-1])).sum())

    def _rise(self, share: np.ndarray) -> np.ndarray:
        """A thin shock spans few columns, between which the mass flux hardly changes. So Simpson's rule
        takes the share half way from the hump in density times speed."""
        gas, middle = self.case.gas, between(self.speed)
        hump = between(gas.mass_flux(self.speed)) / gas.mass_flux(middle) - 1
        share = between(share) + 2 / 3 * hump * (~self.expanding & (self.mach[:-1] > 0.9))
        return shocks.entropy_rise(gas, middle, np.diff(self.speed, axis=0), share) * self._near_supersonic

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
