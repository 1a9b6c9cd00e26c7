"""The region of a wake, in space and time."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from geometry.backend import dde
from geometry.errors import InputError
from geometry.wake.body import Body, Mask, as_pairs, wall_share, walls_in_box

_TOLERANCE = 1e-5  # of the box's size: a wall point must survive rounding to float32
_LEAST_FLUID = 1e-3
_LATTICE = np.sqrt([2, 3, 5, 7]) % 1


class WakeBox(dde.geometry.Geometry):
    """A 2D or 3D box, less any bodies and masked region, steady or over a span of time.

    Points hold the space coordinates, then time. The boundary is the box's sides and the bodies' walls.
    """

    def __init__(
        self,
        xmin: ArrayLike,
        xmax: ArrayLike,
        time: tuple[float, float] | None = None,
        body: Body | Sequence[Body] | None = None,
        mask: Mask | None = None,
    ) -> None:
        low, high = np.array(xmin, float), np.array(xmax, float)
        if low.shape not in ((2,), (3,)) or low.shape != high.shape:
            raise InputError("a box needs two corners, each of two or three coordinates")
        self.space, self.mask = len(low), mask
        self.bodies = (body,) if isinstance(body, Body) else tuple(body or ())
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
        solid = within & self._solid(x)
        within[solid] = self.on_body(x[solid])
        return within

    def covers(self, x: np.ndarray) -> np.ndarray:
        """Which of the points in the box lie where its `uniform_points` do."""
        return np.ones(len(x), bool)

    def on_body(self, x: np.ndarray) -> np.ndarray:
        return self.wall_distance(x) <= self.tolerance

    def wall_distance(self, x: np.ndarray) -> np.ndarray:
        return np.min([np.full(len(x), np.inf), *(body.distance(x) for body in self.bodies)], 0)

    def on_boundary(self, x: np.ndarray) -> np.ndarray:
        return (self._side_normals(x).any(1) | self.on_body(x)) & self.inside(x)

    def on_initial(self, x: np.ndarray) -> np.ndarray:
        return np.abs(x[:, -1] - self.timedomain.t0) <= _TOLERANCE * self.timedomain.diam

    def boundary_normal(self, x: np.ndarray) -> np.ndarray:
        """Out of the fluid, with no component along time."""
        normals = np.zeros_like(x)
        normals[:, : self.space] = self._side_normals(x)
        for body in self.bodies:
            wall = body.distance(x) <= self.tolerance
            normals[wall] = 0
            normals[wall, :2] = body.normals(x[wall])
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
        """On the bodies' walls, in proportion to their lengths."""
        counts = np.diff(np.rint(n * np.cumsum([0, *self._wall_lengths]) / sum(self._wall_lengths)))
        parts = [self.wall_points(index, int(count), random) for index, count in enumerate(counts)]
        return np.vstack(parts).astype(dde.config.real(np))

    def wall_points(self, index: int, n: int, random: str = "pseudo") -> np.ndarray:
        """On the wall of one body, where the fluid does not slip. Those of a moving one may leave the box."""
        unit, body, fractions = self._unit(n, random), self.bodies[index], self.walls[index]
        points = self._placed(unit)
        places = body.along(fractions[(unit[:, 0] * len(fractions)).astype(int)])
        points[:, :2] = as_pairs(body.moved(places, points[:, -1]))
        return points

    @cached_property
    def walls(self) -> list[np.ndarray]:
        """For each body, the fractions of the way round it that are in the box."""
        return walls_in_box(self.bodies, self.low, self.high)

    @property
    def _wall_lengths(self) -> list[float]:
        return [body.perimeter * wall_share(wall) for body, wall in zip(self.bodies, self.walls, strict=True)]

    def random_boundary_points(self, n: int, random: str = "pseudo") -> np.ndarray:
        """On the sides and the body, in proportion to their areas."""
        size = (self.high - self.low)[: self.space]
        sides = np.repeat(size.prod() / size, 2)
        wall = sum(self._wall_lengths) * size[2:].prod()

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
        for part in (*self.bodies, self.mask):
            if part is not None:
                solid |= part.contains(x)
        return solid

    def _fluid(self, n: int, draw: Callable[[int], np.ndarray]) -> np.ndarray:
        """The first `n` points in the fluid, of as many as it takes."""
        count = n if not self.bodies and self.mask is None else n + n // 4 + 8
        while len(points := (drawn := draw(count))[~self._solid(drawn)]) < n:
            if count * _LEAST_FLUID > n + 8:
                raise InputError("the body or the masked region fills the box")
            count *= 2
        return points[:n].astype(dde.config.real(np))

    def _side_normals(self, x: np.ndarray) -> np.ndarray:
        near_low, near_high = (np.abs(x - end)[:, : self.space] <= self.tolerance for end in self.bbox)
        return near_high.astype(x.dtype) - near_low
