"""The conformal map of the fluid round a body onto a disc, as smooth coordinates that follow its wall."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.spatial import Delaunay

from geometry.errors import InputError
from geometry.wake.body import Body, as_complex, as_pairs

_WALL_POINTS = 2000
_MOST_POLES = 128
_SPACING = 0.9  # of the poles, over their depth under the wall: a wider one leaves ripples on it
_LEAST_DEPTH = 1.5e-3  # of the perimeter, so that sharp edges are rounded off
_LEAST_BEND = (
    0.25  # the sine of half the angle by which the wall must turn at a corner, for that to get poles
)
_RIDGE = 1e-3  # keeps the powers small enough for single precision


@dataclass(frozen=True, eq=False)
class DiscMap:
    """exp(level) / (z - first pole), times ((z - pole) / (z - its parent)) ** power for every pole.

    The poles form a tree inside the body, which so holds every branch cut. The modulus is nearly 1 on the
    wall, and falls as 1 / distance far away. A circle needs one pole.
    """

    poles: np.ndarray
    parents: np.ndarray  # indices; the first pole is its own
    powers: np.ndarray
    level: float

    @classmethod
    def of(cls, body: Body) -> Self:
        """Poles lie along the body's medial axis, and their powers are fitted to the wall."""
        middle, size = body.centre, body.perimeter
        wall = (body.along((np.arange(_WALL_POINTS) + 0.5) / _WALL_POINTS) - middle) / size
        shape = shapely.Polygon((body.vertices - as_pairs(np.array(middle))) / size)
        shapely.prepare(shape)
        axis, depth = _medial_axis(wall, shape)
        spacing = _SPACING
        while len(chosen := _thinned(axis, spacing * depth)) > _MOST_POLES:
            spacing *= 1.1
        poles, parents = _tree(axis[chosen], shape)
        shapes = np.log((wall[:, None] - poles) / (wall[:, None] - poles[parents]))
        basis = np.column_stack([shapes.real, -shapes.imag, np.ones(len(wall))])
        target = basis.T @ np.log(abs(wall - poles[0]))
        fit = np.linalg.solve(basis.T @ basis + _RIDGE * np.eye(len(target)), target)
        powers = as_complex(fit[:-1].reshape(2, -1).T)
        return cls(poles * size + middle, parents, powers, float(fit[-1] + np.log(size)))

    @property
    def residues(self) -> np.ndarray:
        """Of the slope of the map's logarithm, at each pole."""
        residues = self.powers - (np.arange(len(self.poles)) == 0)
        np.subtract.at(residues, self.parents, self.powers)
        return residues

    def modulus(self, places: np.ndarray) -> np.ndarray:
        ways = places[:, None] - self.poles
        ratios = ways / ways[:, self.parents]
        exponent = np.log(abs(ratios)) @ self.powers.real - np.angle(ratios) @ self.powers.imag
        return np.exp(self.level + exponent) / abs(ways[:, 0])

    def stretch(self, places: np.ndarray) -> np.ndarray:
        """The slope of the modulus's logarithm: on a circle's wall, one over its radius."""
        return abs(1 / (places[:, None] - self.poles) @ self.residues)

    def to_array(self) -> np.ndarray:
        return np.concatenate([self.poles, self.parents, self.powers, [self.level]])

    @classmethod
    def from_array(cls, array: np.ndarray) -> Self:
        poles, parents, powers = array[:-1].reshape(3, -1)
        return cls(poles, parents.real.astype(int), powers, float(array[-1].real))


def _medial_axis(wall: np.ndarray, shape: shapely.Polygon) -> tuple[np.ndarray, np.ndarray]:
    """The centres and radii of circles that touch the wall from within, the largest first."""
    a, b, c = wall[Delaunay(as_pairs(wall), qhull_options="QJ").simplices].T
    b, c = b - a, c - a
    with np.errstate(divide="ignore", invalid="ignore"):
        arm = (abs(b) ** 2 * c - abs(c) ** 2 * b) / (2j * (b.conj() * c).imag)
    inner = shapely.contains_xy(shape, (a + arm).real, (a + arm).imag)
    if not inner.any():
        raise InputError("a body's outline is too thin for the flow on its two sides to be told apart")
    centres, radii, widths = (a + arm)[inner], abs(arm[inner]), np.max(np.abs([b, c, b - c]), 0)[inner]
    kept = (radii >= min(_LEAST_DEPTH, radii.max() / 2)) & (widths > 2 * _LEAST_BEND * radii)
    kept[radii.argmax()] = True
    order = np.argsort((1e-3 * abs(centres) - radii)[kept])
    return centres[kept][order], radii[kept][order]


def _thinned(places: np.ndarray, spacings: np.ndarray) -> list[int]:
    """Each in turn, unless an earlier one is within its spacing."""
    chosen, free = [], np.ones(len(places), bool)
    while free.any():
        chosen.append(int(free.argmax()))
        free &= abs(places - places[chosen[-1]]) > spacings
    return chosen


def _tree(places: np.ndarray, shape: shapely.Polygon) -> tuple[np.ndarray, np.ndarray]:
    """Those that straight lines within the shape join to the first, and the index of each one's parent."""
    pairs = np.stack(np.broadcast_arrays(places[:, None], places), -1)
    lengths = abs(places[:, None] - places) * shapely.contains(shape, shapely.linestrings(as_pairs(pairs)))
    order, parents = breadth_first_order(minimum_spanning_tree(lengths), 0, directed=False)
    rank = np.zeros(len(places), int)
    rank[order] = np.arange(len(order))
    return places[order], rank[parents[order].clip(0)]
