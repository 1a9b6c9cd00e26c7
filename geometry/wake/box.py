"""The region of a wake, in space and time."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from geometry.backend import dde
from geometry.errors import InputError
from geometry.wake.body import Body, Mask

_TOLERANCE = 1e-5  # of the box's size: a wall point must survive rounding to float32
_LEAST_FLUID = 1e-3
_LATTICE = np.sqrt([2, 3, 5, 7]) % 1


class WakeBox(dde.geometry.Geometry):
    """A 2D or 3D box, less any body and masked region, steady or over a span of time.

    Points hold the space coordinates, then time. The boundary is the box's sides and the body's wall.
    """

    def __init__(
        self,
        xmin: ArrayLike,
        xmax: ArrayLike,
        time: tuple[float, float] | None = None,
        body: Body | None = None,
        mask: Mask | None = None,
    ) -> None:
        low, high = np.array(xmin, float), np.array(xmax, float)
        if low.shape not in ((2,), (3,)) or low.shape != high.shape:
            raise InputError("a box needs two corners, each of two or three coordinates")
        self.space, self.body, self.mask = len(low), body, mask
        self.tolerance = _TOLERANCE * float(np.abs([low, high, high - low]).max())
        if time is not None:
            low, high = np.append(low, time[0]), np.append(high, time[1])
            self.timedomain = dde.geometry.TimeDomain(*time)
        if not (low < high).all():
            raise InputError("each of a box's upper limits must be above the lower one")
        self.low, self.high, self.steady = low, high, time is None
        super().__init__(len(low), (low, high), float(np.linalg.norm(high - low)))

    def inside(self, x: np.ndarray) -> np.ndarray:
        within = ((x >= self.low - self.tolerance) & (x <= self.high + self.tolerance)).all(1)
        return within & (~self._solid(x) | self.on_body(x))

    def on_body(self, x: np.ndarray) -> np.ndarray:
        return np.zeros(len(x), bool) if self.body is None else self.body.distance(x) <= self.tolerance

    def on_boundary(self, x: np.ndarray) -> np.ndarray:
        return (self._side_normals(x).any(1) | self.on_body(x)) & self.inside(x)

    def on_initial(self, x: np.ndarray) -> np.ndarray:
        return np.abs(x[:, -1] - self.timedomain.t0) <= _TOLERANCE * self.timedomain.diam

    def boundary_normal(self, x: np.ndarray) -> np.ndarray:
        """Out of the fluid, with no component along time."""
        normals, wall = np.zeros_like(x), self.on_body(x)
        normals[:, : self.space] = self._side_normals(x)
        if self.body is not None and wall.any():
            normals[wall] = 0
            normals[wall, :2] = self.body.normals(x[wall])
        return normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1)

    def periodic_point(self, x: np.ndarray, component: int) -> np.ndarray:
        """A point on a side across that coordinate goes to the opposite side."""
        low, high, images = self.low[component], self.high[component], x.copy()
        images[abs(x[:, component] - low) <= self.tolerance, component] = high
        images[abs(x[:, component] - high) <= self.tolerance, component] = low
        return images

    def random_points(self, n: int, random: str = "pseudo") -> np.ndarray:
        """Any sampler but `pseudo` is an evenly spread lattice, shifted afresh at each call."""
        return self._fluid(n, lambda count: self._placed(self._unit(count, random)))

    def uniform_points(self, n: int, boundary: bool = True) -> np.ndarray:
        """The same evenly spread points at every call."""
        return self._fluid(n, lambda count: self._placed(self._lattice(count, 0.5)))

    def random_body_points(self, n: int, random: str = "pseudo") -> np.ndarray:
        """On the body's wall, where the fluid does not slip."""
        assert self.body is not None
        unit = self._unit(n, random)
        points = self._placed(unit)
        points[:, :2] = self.body.wall_points(unit[:, 0], self.low, self.high)
        return points.astype(dde.config.real(np))

    def random_boundary_points(self, n: int, random: str = "pseudo") -> np.ndarray:
        """On the sides and the body, in proportion to their areas."""
        size = (self.high - self.low)[: self.space]
        sides = np.repeat(size.prod() / size, 2)
        wall = 0 if self.body is None else self.body.wall_length(self.low, self.high) * size[2:].prod()

        def draw(count: int) -> np.ndarray:
            unit, side = self._unit(count, random), np.random.choice(len(sides), count, p=sides / sides.sum())
            unit[np.arange(count), side // 2] = side % 2
            return self._placed(unit)

        on_wall = round(n * wall / (wall + sides.sum()))
        points = self._fluid(n - on_wall, draw)
        return np.vstack([points, self.random_body_points(on_wall, random)]) if on_wall else points

    def uniform_boundary_points(self, n: int) -> np.ndarray:
        return self.random_boundary_points(n, "lattice")

    def random_initial_points(self, n: int, random: str = "pseudo") -> np.ndarray:
        points = self.random_points(n, random)
        points[:, -1] = self.timedomain.t0
        return points

    def uniform_initial_points(self, n: int) -> np.ndarray:
        return self.random_initial_points(n, "lattice")

    def _lattice(self, n: int, shift: ArrayLike) -> np.ndarray:
        return (np.arange(n)[:, None] * _LATTICE[: self.dim] + np.asarray(shift, float)) % 1

    def _unit(self, n: int, random: str) -> np.ndarray:
        return (
            np.random.rand(n, self.dim) if random == "pseudo" else self._lattice(n, np.random.rand(self.dim))
        )

    def _placed(self, unit: np.ndarray) -> np.ndarray:
        return self.low + unit * (self.high - self.low)

    def _solid(self, x: np.ndarray) -> np.ndarray:
        solid = np.zeros(len(x), bool)
        for part in (self.body, self.mask):
            if part is not None:
                solid |= part.contains(x)
        return solid

    def _fluid(self, n: int, draw: Callable[[int], np.ndarray]) -> np.ndarray:
        """The first `n` points in the fluid, of as many as it takes."""
        count = n if self.body is None and self.mask is None else n + n // 4 + 8
        while len(points := (drawn := draw(count))[~self._solid(drawn)]) < n:
            if count * _LEAST_FLUID > n + 8:
                raise InputError("the body or the masked region fills the box")
            count *= 2
        return points[:n].astype(dde.config.real(np))

    def _side_normals(self, x: np.ndarray) -> np.ndarray:
        near_low, near_high = (np.abs(x - end)[:, : self.space] <= self.tolerance for end in self.bbox)
        return near_high.astype(x.dtype) - near_low
