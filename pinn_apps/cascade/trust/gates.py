"""Lines across the covered part of a passage, each of which must carry the inlet's mass flow."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from geometry.passage.row import to_xy
from pinn_apps.cascade.case import CascadeCase

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(10)
_ON_INLET = 4
_LONGEST = 0.7  # chords; a wider passage is too open for an error to build up along it
_SMOOTH_WALL = (0.25, 0.96)  # contour parameters; nearer the nose or the tail the quadrature fails


class Gates(NamedTuple):
    """Each gate has a column of points, some on the gate and some on the inlet plane."""

    points: np.ndarray  # (nodes, gates), x + iy
    normals: np.ndarray  # (nodes, gates, 2), with the quadrature's weights, and negative on the inlet plane
    blown: np.ndarray  # (gates,): the displacement's mass flow from the walls ahead of each, over the pitch

    @classmethod
    def across(cls, case: CascadeCase, count: int) -> Gates:
        """Up to `count`, each the shortest line from the upper side of one blade to the next blade."""
        row, t, upper = case.row, np.linspace(-1, 1, 201), np.linspace(*_SMOOTH_WALL, 60)
        opposite, starts = row.wall(t) + 1j * row.pitch, row.wall(upper)
        nearest = abs(opposite - starts[:, None]).argmin(1)
        spans = opposite[nearest] - starts
        lines = starts + spans * (_NODES[:, None] + 1) / 2
        sound = (abs(spans) < _LONGEST) & (-t[nearest] > _SMOOTH_WALL[0]) & (-t[nearest] < _SMOOTH_WALL[1])
        sound = np.flatnonzero(sound & ~row.in_blade(lines).any(0))
        chosen = (
            np.unique(sound[((np.arange(count) + 0.5) / count * len(sound)).astype(int)])
            if len(sound)
            else sound
        )

        inlet = np.repeat(row.plane(row.inlet_x, _ON_INLET)[:, None], len(chosen), 1)
        lines = lines[:, chosen]
        normals = -0.5j * spans[chosen] * _WEIGHTS[:, None] * case.depth(lines.real) / row.pitch
        blown = (case.mass_defect(upper[chosen]) - case.mass_defect(t[nearest[chosen]])) / row.pitch
        return cls(np.r_[lines, inlet], to_xy(np.r_[normals, np.full(inlet.shape, -1 / _ON_INLET)]), blown)

    def excess_flow(self, mass_flux: Tensor) -> Tensor:
        """Each gate's mass flow less the inlet's, over the pitch. `mass_flux` (N, 2) is at `points`."""
        flows = (mass_flux.reshape(self.normals.shape) * mass_flux.new_tensor(self.normals)).sum((0, 2))
        return flows - mass_flux.new_tensor(self.blown)
