"""A body's wall in panels, and what the flow does to them. All in scaled units; vectors are x + iy."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from geometry.wake.body import Body, as_pairs
from geometry.wake.box import WakeBox
from geometry.wake.conformal import DiscMap
from pinn_apps.reconstruction.fitting.equations import Equations

PANELS = 200
_FINE = 4000  # steps round the wall, among which the panels' ends are placed
_STATIONS = 4  # along the span of a 3D body
_BLOCK = 20  # times that are evaluated together


@dataclass(frozen=True, eq=False, repr=False)
class Wall:
    """Arrays are [time, station along the span, panel], and a load is (force_x, force_y, moment)."""

    body: Body
    box: WakeBox
    ends: np.ndarray  # of the panels, as fractions of the way round

    @classmethod
    def of(cls, body: Body, box: WakeBox, disc: DiscMap) -> Self:
        """Half the panels are spread evenly, and half crowd at noses and edges, as the map's angle does."""
        fractions = np.linspace(0, 1, _FINE + 1)
        stretch = disc.stretch(body.along((fractions[1:] + fractions[:-1]) / 2))
        way = np.append(0, (1 + stretch / stretch.mean()).cumsum())
        return cls(body, box, np.interp(np.linspace(0, way[-1], PANELS + 1), way, fractions))

    @property
    def middles(self) -> np.ndarray:
        """Before any motion."""
        return self.body.along((self.ends[1:] + self.ends[:-1]) / 2)

    @property
    def areas(self) -> np.ndarray:
        """Each panel's length times its normal into the fluid, before any motion. They add up to zero."""
        return -1j * np.diff(self.body.along(self.ends))

    def points(self, times: np.ndarray, places: np.ndarray | None = None) -> np.ndarray:
        """Those of the panels, or of other `places` that move with the body, with the coordinates last."""
        box, times = self.box, times[:, None, None]
        places = self.body.moved(self.middles if places is None else places, times)
        columns = [places.real, places.imag]
        if box.space == 3:
            columns.append(np.linspace(box.low[2], box.high[2], 2 * _STATIONS + 1)[1::2, None])
        return np.stack(np.broadcast_arrays(*columns, *([] if box.steady else [times])), -1)

    def stresses_in(self, equations: Equations, jet: Tensor, times: np.ndarray) -> list[Tensor]:
        """From the jet at `points`: pressure, the rest of the normal stress, and counter-clockwise shear."""
        normals = (self.areas / abs(self.areas) * self.body.turn(times)[:, None])[:, None]
        normals = np.broadcast_to(normals, self.points(times).shape[:-1])
        x, y = equations.net.tensor(as_pairs(normals.ravel())).T
        fields = equations.net.split(jet)
        xx, xy, yy = equations.plane_stress(fields)
        normal, shear = xx * x * x + 2 * xy * x * y + yy * y * y, (yy - xx) * x * y + xy * (x * x - y * y)
        return [fields[self.box.space].value, normal, shear]

    @torch.no_grad()
    def stresses(self, equations: Equations, times: np.ndarray) -> np.ndarray:
        """The same three, each as [time, panel], averaged along the span."""
        net, parts = equations.net, []
        for block in np.array_split(times, len(times) // _BLOCK + 1):
            points = self.points(block)
            jet = net.jet(net.encode(net.tensor(points.reshape(-1, points.shape[-1])), True))
            found = torch.stack(self.stresses_in(equations, jet, block)).cpu().numpy()
            parts.append(found.reshape(3, *points.shape[:-1]).mean(2, dtype=float))
        return np.concatenate(parts, 1)

    def loads(self, stresses: np.ndarray, times: np.ndarray) -> np.ndarray:
        """As [..., time, load], from `stresses` as [3, ..., time, panel]. Moments are on the centroid."""
        pressure, normal, shear = stresses
        forces = (normal - pressure + pressure.mean(-1, keepdims=True) + 1j * shear) * self.areas
        force = forces.sum(-1) * self.body.turn(times)
        moment = (forces * np.conj(self.middles - self.body.centre)).imag.sum(-1)
        return np.stack([force.real, force.imag, moment], -1)
