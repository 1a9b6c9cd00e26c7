"""The conformal map of the fluid round a body onto a disc, as smooth coordinates that follow its wall."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree, Voronoi

from geometry.wake.body import Body, as_complex, as_pairs

_WALL_POINTS = 1000
_MOST_POLES = 96
_TOLERANCE = 4e-3  # rms of the logarithm of the map's modulus on the wall
_LEAST_DEPTH = 1.5  # of a pole under the wall, in the spacings of those points: it rounds off sharp edges
_RIDGE = 1e-3  # keeps the residues small enough for single precision


@dataclass(frozen=True, eq=False)
class DiscMap:
    """exp(level + sum of residue / (z - pole)) / (z - first pole), with every pole inside the body.

    Its modulus is nearly 1 on the wall, and falls as 1 / distance far away. A circle needs one pole.
    """

    poles: np.ndarray
    residues: np.ndarray
    level: float

    @classmethod
    def of(cls, body: Body) -> Self:
        """Poles are picked from the body's medial axis, each where it mends most of the error left."""
        middle, size = body.centre, body.perimeter
        wall = (body.along((np.arange(_WALL_POINTS) + 0.5) / _WALL_POINTS) - middle) / size
        axis = np.append(as_complex(Voronoi(as_pairs(wall), qhull_options="QJ").vertices), 0)
        axis = axis[body.at_rest.contains(as_pairs(axis * size + middle))]
        depth = KDTree(as_pairs(wall)).query(as_pairs(axis))[0]
        deep = depth >= min(_LEAST_DEPTH / _WALL_POINTS, 0.9 * depth.max())
        axis, depth = axis[deep], depth[deep]

        chosen = [int((depth - 0.02 * abs(axis)).argmax())]
        target, shapes = np.log(abs(wall - axis[chosen[0]])), depth / (wall[:, None] - axis)
        strength = np.linalg.norm(shapes, axis=0)
        while True:
            own = shapes[:, chosen]
            basis = np.column_stack([own.real, -own.imag, np.ones(len(wall))])
            fit = np.linalg.solve(basis.T @ basis + _RIDGE * np.eye(basis.shape[1]), basis.T @ target)
            error = target - basis @ fit
            if error.std() < _TOLERANCE or len(chosen) == min(_MOST_POLES, len(axis)):
                break
            gain = abs(error @ shapes) / strength
            gain[chosen] = 0
            chosen.append(int(gain.argmax()))
        residues = as_complex(fit[:-1].reshape(2, -1).T) * depth[chosen]
        return cls(axis[chosen] * size + middle, residues * size, float(fit[-1] + np.log(size)))

    def modulus(self, places: np.ndarray) -> np.ndarray:
        inverse = 1 / (places[:, None] - self.poles)
        return np.exp(self.level + (inverse @ self.residues).real) * abs(inverse[:, 0])

    def to_array(self) -> np.ndarray:
        return np.concatenate([self.poles, self.residues, [self.level]])

    @classmethod
    def from_array(cls, array: np.ndarray) -> Self:
        poles, residues = array[:-1].reshape(2, -1)
        return cls(poles, residues, float(array[-1].real))
