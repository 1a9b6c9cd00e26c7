"""The boundary layers as the outer flow feels them: a smooth flow out through the wall."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from geometry.passage.row import BladeRow

# Saved coefficients mean what these knots make them mean. The end splines are left out, so that nothing
# leaves the sharp tail, where the outer flow stagnates.
# They crowd round the nose, where a bubble must flatten a suction spike that would else be supersonic.
_CROWDED = np.sinh(3.3 * np.linspace(-1, 1, 45)) / np.sinh(3.3)
_KNOTS = np.pad((_CROWDED + np.sin(np.pi / 2 * _CROWDED)) / 2, 3, "edge")
_FINE = np.linspace(-1, 1, 801)


def modes(t: np.ndarray) -> np.ndarray:
    """Cubic B-splines of the contour parameter, (points, modes)."""
    return scipy.interpolate.BSpline.design_matrix(np.clip(t, -1, 1), _KNOTS, 3).toarray()[:, 1:-1]


@dataclass(frozen=True, eq=False)
class Displacement:
    """In the solver's units. What leaves the wall stays in the flow, and passes the outlet with it."""

    row: BladeRow
    coefficients: np.ndarray  # of the modes, in `velocity`
    inlet_flux: float  # density times speed

    def velocity(self, t: np.ndarray) -> np.ndarray:
        """Out of the wall, in an incompressible flow of unit inlet speed."""
        return modes(t) @ self.coefficients

    def mass_flux(self, t: np.ndarray) -> np.ndarray:
        """The stream tube's depth times density times the velocity out of the wall."""
        return self.inlet_flux * self.velocity(t)

    def mass_defect(self, t: np.ndarray | float) -> np.ndarray:
        """The mass flow that leaves the wall between the lower side's tail and `t`."""
        return self._defect(t)

    @cached_property
    def _defect(self) -> scipy.interpolate.PPoly:
        slope = self.mass_flux(_FINE) * abs(self.row.section.contour(_FINE, 1))
        return scipy.interpolate.CubicSpline(_FINE, slope).antiderivative()
