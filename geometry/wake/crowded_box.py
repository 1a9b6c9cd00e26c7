"""A wake's box whose points crowd towards the walls in it."""

import numpy as np

from geometry.wake.body import as_pairs
from geometry.wake.box import WakeBox

_FAN = 1.2  # radians to either side of the normal, so that the fluid off a corner gets its share
_GOLDEN = (5**0.5 - 1) / 2


class CrowdedBox(WakeBox):
    """The `share` of its points lie off a wall, and thin out as 1 / (distance + `nearest` body lengths).

    Each doubling of the distance then holds as many, so a body keeps its points however large the box is.
    """

    def __init__(self, box: WakeBox, share: float, nearest: float) -> None:
        space, time = box.space, None if box.steady else (box.low[-1], box.high[-1])
        super().__init__(box.low[:space], box.high[:space], time, box.bodies, box.mask)
        self.share, self._reach = share, float((box.high - box.low)[:2].max()) / 2
        self._nearest = [nearest * min(body.length, self._reach) for body in box.bodies]
        walls = [wall if len(wall) else np.linspace(0, 1) for wall in box.walls]  # a body may be away
        self._feet = [body.along(wall) for body, wall in zip(box.bodies, walls, strict=True)]
        self._normals = [
            np.angle(body.along(wall + 1e-4) - body.along(wall - 1e-4)) - np.pi / 2
            for body, wall in zip(box.bodies, walls, strict=True)
        ]

    def random_points(self, n: int, random: str = "pseudo") -> np.ndarray:
        return self._fluid(n, lambda count: self._crowded(self._unit(count, random)))

    def uniform_points(self, n: int, boundary: bool = True) -> np.ndarray:
        return self._fluid(n, lambda count: self._crowded(self._lattice(count, 0.5)))

    def _crowded(self, unit: np.ndarray) -> np.ndarray:
        """Of the points that the unit cube's stand for, those in the box."""
        points, order = self._placed(unit), np.arange(len(unit))
        owner = np.floor(order * _GOLDEN % 1 / max(self.share, 1e-9) * len(self.bodies))
        for index, body in enumerate(self.bodies):
            rows, nearest = np.flatnonzero(owner == index), self._nearest[index]
            foot = (unit[rows, 0] * len(self._feet[index])).astype(int)
            distance = nearest * np.expm1(unit[rows, 1] * np.log1p(self._reach / nearest))
            direction = self._normals[index][foot] + _FAN * np.cos(rows)
            places = self._feet[index][foot] + distance * np.exp(1j * direction)
            points[rows, :2] = as_pairs(body.moved(places, points[rows, -1]))
        return points[((points >= self.low) & (points <= self.high)).all(1)]
