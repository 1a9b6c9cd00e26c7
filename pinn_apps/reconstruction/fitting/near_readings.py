"""Velocity readings whose batches favour those near a body, on which its loads depend."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor

from geometry.wake.body import Body, as_complex
from geometry.wake.conformal import DiscMap
from pinn_apps.reconstruction.recipe import BodyTuning
from pinn_apps.training.readings import Readings

_LEAST_ROWS = (
    200_000  # of the list that batches are drawn from, in which a reading stands as often as it counts
)
_BLOCK = 20_000


def emphasis(
    points: np.ndarray, bodies: Sequence[Body], maps: Sequence[DiscMap], tuning: BodyTuning
) -> np.ndarray:
    """How much each reading counts, with a mean of 1."""
    near = np.zeros(len(points))
    for body, disc in zip(bodies, maps, strict=True):
        blocks = np.array_split(points, len(points) // _BLOCK + 1)
        own = np.concatenate([disc.modulus(as_complex(body.unmoved(block))) for block in blocks])
        own = np.minimum(own, 1) ** tuning.favour_power
        near += own / own.mean() / len(bodies)
    return 1 - tuning.favoured + tuning.favoured * np.minimum(near, tuning.most_favour)


class NearReadings(Readings):
    """With an `emphasis`. Errors beyond `tolerance` count by their size, not their square, as Huber's do.

    A spurious vector can hide in a boundary layer, where neighbours differ as much, and is favoured there.
    """

    emphasis: np.ndarray | None = None
    tolerance: float | None = None

    def error(self, X: Any, inputs: Any, outputs: Tensor, beg: int, end: int, aux_var: Any = None) -> Tensor:
        error = super().error(X, inputs, outputs, beg, end)
        if self.tolerance is None:
            return error
        size = error.detach().square().sum(1, keepdim=True).sqrt()
        return error * (size / self.tolerance).clamp(min=1).rsqrt()

    def select(self, in_use: np.ndarray | None = None, span: tuple[float, float] | None = None) -> None:
        super().select(in_use, span)
        if self.emphasis is not None and len(self.rows) > (self.batch or np.inf):
            ends = self.emphasis[self.rows].cumsum()
            count = max(2 * len(ends), _LEAST_ROWS)
            self.rows = self.rows[np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)]
