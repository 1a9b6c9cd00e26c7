"""Solids inside a wake's box: a body with a known outline, and a region that a measurement masks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import shapely
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from geometry.errors import InputError
from geometry.wake.motion import Motion

_CIRCLE_SIDES = 720  # the outline is then within 1e-5 radii of the circle
_WALL_STEPS, _LOOKS = 8192, 17  # round a wall, and over the record


def as_complex(points: np.ndarray) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 1]


def as_pairs(places: np.ndarray) -> np.ndarray:
    return np.stack([places.real, places.imag], -1)


@dataclass(frozen=True, eq=False)
class Body:
    """A simple polygon in the x-y plane, counter-clockwise. In 3D it is a prism along z.

    Points hold space, and then time if the body moves. Places are complex numbers, x + iy.
    """

    vertices: np.ndarray  # (n, 2), before any motion
    motion: Motion | None = None

    @classmethod
    def circle(cls, x: float, y: float, radius: float) -> Self:
        if not (np.isfinite([x, y, radius]).all() and radius > 0):
            raise InputError(f"a circular body needs a finite centre and a positive radius, not {radius:g}")
        angle = np.linspace(0, 2 * np.pi, _CIRCLE_SIDES, endpoint=False)
        return cls(np.column_stack([x + radius * np.cos(angle), y + radius * np.sin(angle)]))

    @classmethod
    def polygon(cls, vertices: ArrayLike) -> Self:
        """From an outline in either direction, closed or not."""
        points = np.asarray(vertices, float)
        if points.ndim != 2 or points.shape[1] != 2 or len(points) < 3 or not np.isfinite(points).all():
            raise InputError("a body's outline needs at least three points, each a finite x and y")
        shape = shapely.Polygon(points)
        if not shape.is_valid:
            raise InputError(f"the body's outline is no simple polygon: {shapely.is_valid_reason(shape)}")
        ring = shapely.get_coordinates(shapely.remove_repeated_points(shape.exterior))
        return cls(ring[:-1] if shape.exterior.is_ccw else ring[:0:-1])

    @cached_property
    def _shape(self) -> shapely.Polygon:
        shape = shapely.Polygon(self.vertices)
        shapely.prepare(shape)
        return shape

    @cached_property
    def _core(self) -> shapely.Polygon:
        core = self._shape.buffer(-1e-5 * self.perimeter)
        shapely.prepare(core)
        return core

    @cached_property
    def _sides(self) -> shapely.STRtree:
        ring = shapely.get_coordinates(self._shape)
        return shapely.STRtree(shapely.linestrings(np.stack([ring[:-1], ring[1:]], 1)))

    @cached_property
    def at_rest(self) -> Self:
        return self if self.motion is None else replace(self, motion=None)

    @property
    def perimeter(self) -> float:
        return float(self._shape.length)

    @cached_property
    def centre(self) -> complex:
        """The centroid, before any motion."""
        return complex(*self._shape.centroid.coords[0])

    @cached_property
    def length(self) -> float:
        """A circle's diameter, or a blade's chord."""
        return 2 * float(shapely.minimum_bounding_radius(self._shape))

    def scaled(self, origin: np.ndarray, length: float, duration: float = 1) -> Self:
        motion = self.motion and self.motion.scaled(origin, length, duration)
        return type(self)((self.vertices - origin[:2]) / length, motion)

    def along(self, fractions: np.ndarray) -> np.ndarray:
        """The places at these fractions of the way round the wall, before any motion."""
        ring = as_complex(shapely.get_coordinates(self._shape))
        way = np.append(0, abs(np.diff(ring)).cumsum())
        return np.interp(fractions % 1 * way[-1], way, ring)

    def moved(self, places: np.ndarray, times: np.ndarray) -> np.ndarray:
        return places + 0 * times if self.motion is None else self.motion.moved(places, times)

    def turn(self, times: np.ndarray) -> np.ndarray:
        return np.ones_like(times) if self.motion is None else self.motion.turn(times)

    def outline(self, time: float | None) -> np.ndarray:
        """The vertices at a time, which is None in a steady flow."""
        return as_pairs(self.moved(as_complex(self.vertices), np.array(time or 0.0)))

    def velocity(self, points: np.ndarray) -> np.ndarray:
        """(N, 2), of the body's own material."""
        if self.motion is None:
            return np.zeros((len(points), 2))
        return as_pairs(self.motion.velocity(as_complex(points), points[:, -1]))

    def contains(self, points: np.ndarray) -> np.ndarray:
        return shapely.contains_xy(self._shape, *self.unmoved(points).T)

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Which points are clearly inside: more than a rounding error from the wall."""
        return shapely.contains_xy(self._core, *self.unmoved(points).T)

    def distance(self, points: np.ndarray) -> np.ndarray:
        """To the wall, from either side."""
        places = shapely.points(self.unmoved(points))
        (rows, _), distances = self._sides.query_nearest(places, return_distance=True, all_matches=False)
        found = np.full(len(points), np.nan)
        found[rows] = distances
        return found

    def normals(self, points: np.ndarray) -> np.ndarray:
        """Unit normals into the body, at points on its wall."""
        places = shapely.points(self.unmoved(points))
        fractions = shapely.line_locate_point(self._shape.exterior, places, normalized=True)
        tangent = (self.along(fractions + 1e-6) - self.along(fractions - 1e-6)) * self.turn(points[:, -1])
        return as_pairs(1j * tangent / abs(tangent))

    def unmoved(self, points: np.ndarray) -> np.ndarray:
        """(N, 2): where points lie beside the body before any motion."""
        if self.motion is None:
            return points[:, :2]
        return as_pairs(self.motion.unmoved(as_complex(points), points[:, -1]))


def walls_in_box(bodies: Sequence[Body], low: np.ndarray, high: np.ndarray) -> list[np.ndarray]:
    """For each body, the fractions of the way round it at which its wall is ever wet and in the box."""
    fractions, found = (np.arange(_WALL_STEPS) + 0.5) / _WALL_STEPS, []
    times = np.linspace(low[-1], high[-1], _LOOKS if any(body.motion for body in bodies) else 1)[:, None]
    for body in bodies:
        places = as_pairs(body.moved(body.along(fractions), times))
        points = np.dstack([places, np.broadcast_to(times, places.shape[:2])]).reshape(-1, 3)
        wet = ((points[:, :2] >= low[:2]) & (points[:, :2] <= high[:2])).all(1)
        for other in bodies:
            wet &= other is body or ~other.contains(points)
        found.append(fractions[wet.reshape(len(times), -1).any(0)])
    return found


def wall_share(fractions: np.ndarray) -> float:
    """Of a body's perimeter, that the `fractions` from `walls_in_box` stand for."""
    return len(fractions) / _WALL_STEPS


@dataclass(frozen=True, eq=False)
class Mask:
    """The cells around masked grid nodes. They may be a body or only its shadow, so they have no wall."""

    nodes: np.ndarray  # (n, 2 or 3)
    spacing: np.ndarray  # of the grid, along each axis

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.nodes / self.spacing)

    def scaled(self, origin: np.ndarray, length: float) -> Self:
        return type(self)((self.nodes - origin[: len(self.spacing)]) / length, self.spacing / length)

    def contains(self, points: np.ndarray) -> np.ndarray:
        # More than half a cell, so that rounded coordinates leave no gaps between cells.
        cells = points[:, : len(self.spacing)] / self.spacing
        return np.isfinite(self._tree.query(cells, p=np.inf, distance_upper_bound=0.6)[0])
