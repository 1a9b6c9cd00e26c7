"""What sensors would tell a reconstruction, from the pilot's network linearised about its weights.

The equations leave some changes of the flow free. These modes are the unknowns that sensors must find.
"""

import math

import numpy as np
from scipy import linalg
from scipy.spatial import KDTree

from pinn_apps.reconstruction.fitting.equations import Equations
from pinn_apps.reconstruction.fitting.problem import scaled_box
from pinn_apps.reconstruction.flow import ReconstructedFlow
from pinn_apps.reconstruction.pooling import stress_names
from pinn_apps.reconstruction.trust.posterior import Tangent, prior_information

_MISFIT = 0.005  # of the variation: training meets even exact readings no better
_PER_PERIOD, _INSTANTS = 14, (16, 96)  # that stand for a sensor's readings
_MOST_ROWS = 24  # of a sensor: the strongest combinations of its readings
_MOST_MODES, _FAINT = 600, 0.01  # a mode is left out if all the readings together hardly see it
_EQUATION_POINTS, _INDEPENDENT = 1500, 100  # an equation is worth fewer points, as its errors are smooth
_NEIGHBOURS = 16  # over which an equation's residual is averaged
_LEAST_PRESSURE = (
    0.1  # of the variation squared: a parallel flow has none, and must not make it all that counts
)
_FIELD_POINTS, _WALL_POINTS, _BLOCK = 4096, 500, 2048


class Sensitivity:
    """For `count` sensors that each take `readings`, with `noise` as a share of the rms speed.

    `weight` is each mode's mean square velocity, over the variation's, plus that of pressure, over its own.
    """

    def __init__(self, pilot: ReconstructedFlow, count: int, noise: float, readings: int) -> None:
        net, space = pilot.net, pilot.region.space
        self._pilot, self._tangent, self._box = pilot, Tangent(net), scaled_box(pilot.region, pilot.scales)
        self._has_pressure = "p" in pilot.quantities and pilot.recipe.physics_weight > 0
        stresses = stress_names(space) if pilot.closure == "stresses" and self._has_pressure else ()
        self._read = [*range(space), *map(net.names.index, stresses)]
        self._precision = readings / ((noise * net.speed) ** 2 + _MISFIT**2)
        self._instants = min(readings, int(np.clip(math.ceil(_PER_PERIOD * pilot.periods), *_INSTANTS)))

        strengths, modes = linalg.eigh(self._squares(), self._unmeasured(), check_finite=False)
        kept = np.clip(np.count_nonzero(strengths * count * self._precision > _FAINT), 1, _MOST_MODES)
        self.weight, self._modes = strengths[-kept:], modes[:, -kept:]

    def rows(self, places: np.ndarray) -> np.ndarray:
        """What a sensor at each reads of the modes, over its noise, as [place, row, mode]."""
        scales, instants, blocks = self._pilot.scales, self._instants, []
        places = (places - scales.origin[: places.shape[1]]) / scales.length
        times = np.linspace(-1, 1, instants) * self._box.high[-1]
        for block in np.array_split(places, math.ceil(len(places) * instants / _BLOCK)):
            points = np.column_stack([block.repeat(instants, 0), np.tile(times, len(block))])
            slopes = self._tangent.outputs(points[:, : self._box.dim], self._read)[1]
            rows = (slopes @ self._modes.astype(slopes.dtype)).swapaxes(0, 1)
            rows = rows.reshape(len(block), -1, len(self.weight)).astype(float)
            if rows.shape[1] > _MOST_ROWS:
                rows = np.linalg.eigh(rows @ rows.mT)[1][..., -_MOST_ROWS:].mT @ rows
            blocks.append(rows * math.sqrt(self._precision / instants))
        return np.concatenate(blocks)

    def _unmeasured(self) -> np.ndarray:
        """The information on the weights from the equations and the walls. The pilot's readings give none."""
        known = prior_information(self._tangent, self._box, None)
        if self._pilot.recipe.physics_weight:
            known += self._from_equations()
        if self._box.bodies:
            wall = self._box.random_body_points(_WALL_POINTS)
            known += _gram(self._tangent.outputs(wall, range(self._box.space))[1]) / _MISFIT**2
        return known

    def _from_equations(self) -> np.ndarray:
        """They hold as well as the pilot meets them near each place, so least where the flow is intricate."""
        pilot, net, nu = self._pilot, self._pilot.net, self._pilot.settings.nu
        equations = Equations(net, nu / pilot.scales.viscosity if isinstance(nu, float) else 0, pilot.recipe)
        points = self._box.uniform_points(_EQUATION_POINTS)
        errors, slopes = self._tangent.of(points, lambda jet: equations.residuals(net.split(jet)), True)
        near = KDTree(places := points[:, : net.space]).query(places, _NEIGHBOURS)[1]
        sizes = np.sqrt(np.square(errors, dtype=float)[:, near].mean(2)) + np.finfo(errors.dtype).eps
        return _gram(slopes / sizes[..., None]) * (_INDEPENDENT / len(points))

    def _squares(self) -> np.ndarray:
        """The quadratic form in the weights that is to be least. Pressure counts less its spatial mean."""
        box, space, instants = self._box, self._box.space, self._instants
        points = box.uniform_points(_FIELD_POINTS // instants * instants)
        if not box.steady:  # in slices of time, each of which is given one instant
            points = points[points[:, -1].argsort()]
            points[:, -1] = points[:, -1].reshape(instants, -1).mean(1).repeat(len(points) // instants)
        values, slopes = self._tangent.outputs(points, range(space + 1))
        squares = _gram(slopes[:space])
        if self._has_pressure:
            changes = slopes[space].reshape(instants, len(points) // instants, -1)
            variance = values[space].reshape(instants, -1).var(1, dtype=float).mean()
            squares += _gram(changes - changes.mean(1, keepdims=True)) / max(variance, _LEAST_PRESSURE**2)
        return squares / len(points)


def _gram(slopes: np.ndarray) -> np.ndarray:
    rows = slopes.reshape(-1, slopes.shape[-1]).astype(float)
    return rows.T @ rows
