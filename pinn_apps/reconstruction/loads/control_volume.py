"""The balance of momentum in the fluid round a body, in a form that has no pressure in it.

Momentum is weighted by a field with no divergence, which is a rigid motion at the body and nothing at the
volume's edge. The pressure then drops out, and the load follows from the velocity where it is measured.
By the divergence theorem, that load is the wall's integral less the weighted residual of momentum.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.spatial import KDTree

from geometry.wake.body import as_complex, as_pairs
from geometry.wake.conformal import DiscMap
from pinn_apps.reconstruction.fitting.equations import Equations
from pinn_apps.reconstruction.loads.wall import Wall

# In lengths of the body:
_REACH = 0.7  # of the volume from the wall, where nothing is in its way
_COARSEST, _AT_WALL, _FINEST = 1 / 14, 1 / 100, 1 / 800  # cells
_GRADING = 0.4  # the most that a cell measures, over its distance from the wall or from a sharp edge
_OUTLINE = 1000  # points that stand for a wall


class ControlVolume:
    """It moves with the body of `wall`, and gives way to the other `walls`, any mask, and the box's sides."""

    def __init__(
        self, wall: Wall, walls: Sequence[Wall], disc: DiscMap, low: np.ndarray, high: np.ndarray
    ) -> None:
        body, fractions = wall.body, np.arange(_OUTLINE) / _OUTLINE
        self.wall, self.low, self.high = wall, low[:2], high[:2]
        self.length, self.reach = body.length, _REACH * body.length
        self._own = KDTree(as_pairs(body.along(fractions)))
        self._others = [(o.body, KDTree(as_pairs(o.body.along(fractions)))) for o in walls if o is not wall]
        mask = wall.box.mask
        self._mask = mask and (KDTree(mask.nodes[:, :2]), float(mask.spacing[:2].max()))
        self.moves = any(each.body.motion for each in walls)
        self.places, self.areas = self._cells(KDTree(as_pairs(disc.poles)))
        self._step = 0.1 * np.sqrt(self.areas)
        self._stencil = self.places + np.array([[1], [-1], [1j], [-1j]]) * self._step
        self._distances = self._own.query(as_pairs(self._stencil))[0]

    def room(self, time: float) -> float:
        """The least clearance of the wall, in lengths of the body. It is negative outside the box."""
        return float(self._clearance(self.wall.middles, time).min()) / self.length

    @torch.no_grad()
    def unmet(self, equations: Equations, times: np.ndarray) -> np.ndarray:
        """The wall's integral less the volume's balance, as [time, load]."""
        net, found, weights = equations.net, [], None
        for time in times:
            if weights is None or self.moves:
                weights = self._weights(time)
            used = weights.any(0)
            points = self.wall.points(np.array([time]), self.places[used])[0]
            x, y = equations.residuals(net.fields(net.tensor(np.vstack(points))))[1:3]
            residual = torch.complex(x, y).cpu().numpy().reshape(len(points), -1).mean(0)
            turn = self.wall.body.turn(np.array(time))
            along, across, moment = (weights[:, used] @ np.conj(residual / turn)).real
            force = complex(along, across) * turn
            found.append([force.real, force.imag, moment])
        return np.array(found)

    def _weights(self, time: float) -> np.ndarray:
        """The field for each load, times the cells' areas: the curl of a stream function that fades out."""
        width = np.minimum(self.reach, self._distances + np.maximum(self._clearance(self._stencil, time), 0))
        share = np.minimum(self._distances / np.maximum(width, 1e-12), 1)
        arm = self._stencil - self.wall.body.centre
        east, west, north, south = (
            np.stack([arm.imag, -arm.real, -(abs(arm) ** 2) / 2], 1)
            * (1 - share**2 * (3 - 2 * share))[:, None]
        )
        return (north - south - 1j * (east - west)) / (2 * self._step) * self.areas

    def _clearance(self, places: np.ndarray, time: float) -> np.ndarray:
        moved = as_pairs(self.wall.body.moved(places.ravel(), np.array(time)))
        clear = np.minimum(moved - self.low, self.high - moved).min(1)
        for body, outline in self._others:
            points = np.column_stack([moved, np.full(len(moved), time)])
            apart = outline.query(body.unmoved(points), distance_upper_bound=self.reach)[0]
            clear = np.minimum(clear, np.where(body.contains(points), 0, apart))
        if self._mask:
            nodes, spacing = self._mask
            clear = np.minimum(clear, np.maximum(nodes.query(moved)[0] - spacing, 0))
        return clear.reshape(places.shape)

    def _cells(self, poles: KDTree) -> tuple[np.ndarray, np.ndarray]:
        """The centres and areas of squares that are halved towards the wall, and again towards its edges."""
        body, size = self.wall.body.at_rest, _COARSEST * self.length
        ends = zip(body.vertices.min(0) - self.reach, body.vertices.max(0) + self.reach + size, strict=True)
        cells = as_complex(np.stack(np.meshgrid(*(np.arange(*each, size) for each in ends)), -1)).ravel()
        places, areas = [], []
        while len(cells):
            points = as_pairs(cells)
            distance, solid = self._own.query(points)[0], body.contains(points)
            wanted = np.minimum(
                np.maximum(_GRADING * distance, _AT_WALL * self.length),
                np.maximum(_GRADING * poles.query(points)[0], _FINEST * self.length),
            )
            split = (size > wanted) & (~solid | (distance < size))
            places.append(cells[~split & ~solid & (distance < self.reach)])
            areas.append(np.full(len(places[-1]), size**2))
            cells = (cells[split, None] + size / 4 * np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])).ravel()
            size /= 2
        return np.concatenate(places), np.concatenate(areas)
