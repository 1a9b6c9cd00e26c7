"""What a blade's surface is drawn against."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pinn_apps.cascade.flow import CascadeFlow


@dataclass(frozen=True)
class Abscissa:
    """The chord, or the axial chord that is usual for a turbine, whose nose folds along the other."""

    flow: CascadeFlow
    axial: bool

    @property
    def label(self) -> str:
        return "share of the axial chord" if self.axial else "distance along the chord"

    def __call__(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """Of points in the row's axes."""
        z, case = np.asarray(x) + 1j * np.asarray(y), self.flow.case
        return case.axial_share(z.real) if self.axial else (z / case.row.direction).real
