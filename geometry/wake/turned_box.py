"""A wake's box whose points keep to a rectangle that lies in it at a slant."""

import numpy as np
import shapely

from geometry.wake.box import WakeBox


def envelope(places: np.ndarray) -> np.ndarray | None:
    """Of the least rectangle round their x and y: a corner, then its two sides. None if they form a line."""
    rectangle = shapely.oriented_envelope(shapely.multipoints(places[:, :2]))
    if not rectangle.area:
        return None
    corners = shapely.get_coordinates(rectangle)
    return np.array([corners[0], corners[1] - corners[0], corners[3] - corners[0]])


class TurnedBox(WakeBox):
    """The `share` of its points lie in the `rectangle`, which is an `envelope`, and the rest anywhere."""

    def __init__(self, box: WakeBox, rectangle: np.ndarray, share: float) -> None:
        space, time = box.space, None if box.steady else (box.low[-1], box.high[-1])
        super().__init__(box.low[:space], box.high[:space], time, box.bodies, box.mask)
        self.rectangle, self.share = rectangle, share

    def covers(self, x: np.ndarray) -> np.ndarray:
        shares = (x[:, :2] - self.rectangle[0]) @ np.linalg.inv(self.rectangle[1:])
        return (abs(shares - 0.5) <= 0.5).all(1)

    def random_points(self, n: int, random: str = "pseudo") -> np.ndarray:
        return self._fluid(n, lambda count: self._turned(self._unit(count, random), self.share))

    def uniform_points(self, n: int, boundary: bool = True) -> np.ndarray:
        """All in the rectangle."""
        return self._fluid(n, lambda count: self._turned(self._lattice(count, 0.5), 1))

    def _turned(self, unit: np.ndarray, share: float) -> np.ndarray:
        points, rows = self._placed(unit), np.arange(len(unit)) * (1 - share) % 1 < share
        places = self.rectangle[0] + unit[rows, :2] @ self.rectangle[1:]
        points[rows, :2] = places.clip(self.low[:2], self.high[:2])
        return points
