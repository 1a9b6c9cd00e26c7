"""The share that each window has in the flow at a time."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pinn_apps.reconstruction.windows.plan import Window


class Share(NamedTuple):
    window: int
    rows: np.ndarray  # of the times
    weight: np.ndarray
    rate: np.ndarray  # at which the weight changes


def shares(windows: Sequence[Window], times: np.ndarray) -> Iterator[Share]:
    """Of each window that has any. At every finite time the weights sum to 1.

    Across an overlap they change with two continuous derivatives, and least near a window's ends, where it is
    least accurate. A gap between two windows is parted in its middle.
    """
    order = times.argsort(kind="stable")
    ordered, joins = times[order], _joins(windows)
    for index in range(len(windows)):
        first, last = np.searchsorted(ordered, [joins[index, 0], joins[index + 1, 1]])
        if first < last:
            weight, rate = _step(ordered[first:last], *joins[index]) - _step(
                ordered[first:last], *joins[index + 1]
            )
            some = (weight > 0) | (rate != 0)
            if some.any():
                yield Share(index, order[first:last][some], weight[some], rate[some])


def handovers(windows: Sequence[Window]) -> np.ndarray:
    """From each of these times to the next, one window has the greatest share. The outer two are infinite."""
    return _joins(windows).mean(1)


def _joins(windows: Sequence[Window]) -> np.ndarray:
    """The times over which each window takes over from the last, and then those after the record."""
    joins = [(-np.inf, -np.inf)]
    for before, after in itertools.pairwise(windows):
        middle = (before.end + after.start) / 2
        joins.append((min(after.start, middle), max(before.end, middle)))
    return np.array([*joins, (np.inf, np.inf)])


def _step(times: np.ndarray, start: float, end: float) -> np.ndarray:
    """From 0 to 1, and its slope."""
    if start == end:
        return np.array([times >= end, np.zeros(len(times))])
    s = np.clip((times - start) / (end - start), 0, 1)
    return np.array([s**3 * (10 - 15 * s + 6 * s**2), 30 * (s * (1 - s)) ** 2 / (end - start)])
