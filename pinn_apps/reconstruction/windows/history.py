"""The losses of many windows, thinned so that a long record's stay small."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from pinn_apps.training.history import History

_STRIDE = 50
_MOST_MARKED = 30  # windows


class ThinnedHistory(History):
    """Each row is the mean of 50 steps, and `steps` counts the rows."""

    @classmethod
    def of(cls, history: History) -> Self:
        starts = np.arange(0, history.steps, _STRIDE)
        counts = np.diff(starts, append=history.steps)
        losses = {
            name: (np.add.reduceat(column, starts) / counts).tolist()
            for name, column in history.losses.items()
        }
        return cls(len(starts), losses, history.events)

    @classmethod
    def joined(cls, histories: Sequence[History], numbers: Sequence[int]) -> Self:
        """One after another, with the start of each marked by its number."""
        whole = cls(losses={name: [] for history in histories for name in history.losses})
        for index, (history, number) in enumerate(zip(histories, numbers, strict=True)):
            if not index % math.ceil(len(histories) / _MOST_MARKED):
                whole.events.append((whole.steps * _STRIDE, f"window {number}"))
            for name, column in whole.losses.items():
                column += history.losses.get(name, [np.nan] * history.steps)
            whole.steps += history.steps
        return whole

    def columns(self) -> dict[str, np.ndarray]:
        columns = super().columns()
        return columns | {"step": columns["step"] * _STRIDE}
