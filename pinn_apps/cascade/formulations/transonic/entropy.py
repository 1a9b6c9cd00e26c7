"""The gas that has passed through a shock, as sources and vortices in an isentropic flow.

At the same pressure that gas is thinner and slower. It takes up more room, which acts on the flow round it
as sources do, and it turns more easily, which acts as vortices do. Both are held fixed for a round of
training. Their flows are continuous, so the network never has to hold the slip line behind the tail.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import gaussian_filter1d

from pinn_apps.cascade.formulations.transonic.grid import PassageGrid, between, look_up
from pinn_apps.errors import InputError
from pinn_apps.physics import shocks

if TYPE_CHECKING:
    from pinn_apps.cascade.formulations.transonic.scan import Scan

_SMOOTHING = 1.5  # columns; an oblique shock crosses the grid in steps
_TABLES = ("stream", "entropy", "edges", "sources", "vortices")


@dataclass(frozen=True, eq=False)
class EntropyLayer:
    """Tables with a row for each column of the grid. Stream tubes carry its `shares` of the mass flow."""

    grid: PassageGrid
    stream: np.ndarray  # at the grid's points: the share of the mass flow that passes below
    entropy: np.ndarray  # on the edges of the tubes
    edges: np.ndarray  # their heights above the grid's floor
    sources: np.ndarray  # in each tube, from one column to the next
    vortices: np.ndarray

    @classmethod
    def none(cls, grid: PassageGrid) -> EntropyLayer:
        shape, cells = grid.points.shape, np.zeros(np.subtract(grid.points.shape, 1))
        even = np.broadcast_to(grid.shares, shape)
        return cls._of(grid, even, np.zeros(shape), even * grid.row.pitch, cells, cells)

    @classmethod
    def behind_shocks(cls, scan: Scan) -> EntropyLayer:
        """The entropy that the viscosity makes in a flow, carried along that flow's streamlines."""
        grid, case, gas = scan.grid, scan.case, scan.case.gas
        entropy = scan.carried(scan.dissipation)
        heights = scan.on_tubes(grid.points.imag, period=case.pitch)
        velocity = between(scan.on_tubes(scan.velocity).T).T
        speed = abs(velocity).clip(max=scan.fastest)
        in_tubes = between(_smoothed(entropy).T).T
        slowing = shocks.slowing(gas, speed, in_tubes)
        flux = slowing * shocks.thinning(gas, in_tubes)  # over the isentropic one
        flows = scan.mass_flow * np.diff(grid.shares)
        sources = flows * np.diff(1 / flux, axis=0)
        density = gas.density(speed) * case.depth(grid.x)[:, None]
        turning = np.angle(velocity[1:] * velocity[:-1].conj())
        sheet = between(_smoothed(scan.carried(scan.slip)).T).T
        in_shocks = np.diff(sheet, axis=0) / between(flux)
        vortices = flows * (between((1 / flux - slowing) / density) * turning + in_shocks)
        return cls._of(grid, scan.stream, entropy, heights - grid.floor[:, None], sources, vortices)

    @classmethod
    def stored(cls, grid: PassageGrid, tables: Mapping[str, np.ndarray]) -> EntropyLayer:
        for name, table in cls.none(grid).tables().items():
            if np.shape(tables.get(name, ())) != table.shape:
                raise InputError(f"the stored weights are for another network: its {name} does not fit")
        return cls._of(grid, *(tables[name] for name in _TABLES))

    @classmethod
    def _of(cls, grid: PassageGrid, *tables: np.ndarray) -> EntropyLayer:
        return cls(grid, *(np.asarray(table, np.float32) for table in tables))

    def tables(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in _TABLES}

    @property
    def mean(self) -> float:
        """The mass-averaged entropy at the outlet."""
        return float(np.trapezoid(self.entropy[-1], self.grid.shares))

    def at(self, z: np.ndarray) -> np.ndarray:
        """What the layer adds to u, v and the two mass fluxes at points x + iy, and its entropy: (N, 5)."""
        if not self.entropy.any():
            return np.zeros((len(z), 5))
        grid, places = self.grid, self.grid.places(z)
        velocity, flux = (grid.induced_at(table, z) for table in self._induced)
        stream = look_up(self.stream, places)
        tube = grid.line(np.where(z.real > grid.tail_x, stream % 1, stream))
        entropy = look_up(self.entropy, np.array([places[0], tube]))
        return np.stack([velocity.real, velocity.imag, flux.real, flux.imag, entropy], 1)

    @cached_property
    def _induced(self) -> tuple[np.ndarray, np.ndarray]:
        return 1j * self.grid.induced(self.edges, self.vortices), self.grid.induced(self.edges, self.sources)


def _smoothed(table: np.ndarray) -> np.ndarray:
    return gaussian_filter1d(table, _SMOOTHING, axis=0, mode="nearest")
