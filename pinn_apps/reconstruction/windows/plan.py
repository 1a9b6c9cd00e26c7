"""Whether a record needs windows, and where they lie. Light to import."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np

from pinn_apps.errors import InputError
from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.recipe import ReconstructionRecipe, WindowTuning
from pinn_apps.reconstruction.windows.change import Change

Length = float | Literal["auto", "none"]

MOST_WINDOWS = 2000
_FEWEST_TIMES = 3  # that a network is fitted to
_FEWEST_ASKED, _FEWEST_CHOSEN = 6, 16  # times in a window whose length is the user's, and ours
_FEWEST_READINGS = 500
_GAP = 1 / 6  # of a window: no network is asked to bridge a longer pause in the readings
_PAUSE = 100  # intervals between readings
_SHARED = 0.5  # of the variation, steady or repeating, from which a window gains by its neighbour's weights


class Window(NamedTuple):
    start: float  # the times of its first and last readings
    end: float
    follows: bool = False  # whether it starts from the weights of the one before


def checked_length(window: Any) -> Length:
    match str(window).lower():
        case "auto":
            return "auto"
        case "none" if window is not None:
            return "none"
    try:
        if not isinstance(window, bool) and 0 < float(window) < math.inf:
            return float(window)
    except TypeError, ValueError:
        pass
    raise InputError(f"window should be a positive length of time, auto or none, not {window!r}")


def plan(case: ReconstructionCase, recipe: ReconstructionRecipe, window: Any = "auto") -> tuple[Window, ...]:
    """The windows in order, or none if one network is to hold the whole record."""
    length, tuning = checked_length(window), recipe.windows
    if case.region.steady and isinstance(length, float):
        raise InputError("window needs an unsteady flow, but the readings have only one time")
    # A constant schedule promises that its stages run as they are written.
    if case.region.steady or length == "none" or (length == "auto" and recipe.schedule == "constant"):
        return ()
    instants = np.unique(case.readings.points[~np.isnan(case.readings.velocity).all(1), -1])
    if len(instants) < 2 * _FEWEST_TIMES:
        return ()
    interval = float(np.median(np.diff(instants)))
    busiest = max(_unbroken(instants, max(_PAUSE * interval, np.ptp(instants) / _PAUSE)), key=len)
    change = Change.of(case, (busiest[0], busiest[-1]))
    if isinstance(length, float):
        if length < _FEWEST_ASKED * interval * (1 - 1e-9):
            raise InputError(
                f"window must span {_FEWEST_ASKED} intervals between readings, "
                f"which is {_FEWEST_ASKED * interval:.6g}, not {length:g}"
            )
        load = (instants - instants[0]) / length
    elif change is None:
        return ()
    else:
        shortest = interval * max(_FEWEST_CHOSEN, _FEWEST_READINGS * len(instants) / len(case.readings))
        length = max(_capacity(change, float(np.ptp(busiest)), tuning), shortest)
        if np.ptp(instants) <= length:
            return ()
        steps = np.minimum(np.diff(change.load(length, instants)), np.diff(instants) / shortest)
        load = np.append(0, steps.cumsum())
    if load[-1] <= 1 + 1e-9:
        return ()

    shared = change is None or change.novelty(length) * change.fluctuation <= _SHARED * change.variation
    windows: list[Window] = []
    for piece in _unbroken(instants, max(_GAP * length, 3.5 * interval)):
        if len(piece) >= _FEWEST_TIMES:
            spans = _spans(piece, np.interp(piece, instants, load), tuning.overlap)
            chain = _chains(len(spans), tuning.chain if shared and recipe.schedule == "adaptive" else 1)
            windows += [Window(*span, follows) for span, follows in zip(spans, chain, strict=True)]
    if len(windows) > MOST_WINDOWS:
        raise InputError(
            f"the record needs {len(windows):,} windows, and the limit is {MOST_WINDOWS:,}: "
            "reconstruct it in parts, or give a longer window"
        )
    return tuple(windows) if len(windows) > 1 else ()


def _capacity(change: Change, duration: float, tuning: WindowTuning) -> float:
    """The longest record that one network holds. What repeats is learned once, so only the rest counts."""
    least, most = tuning.changes * change.time, tuning.most_changes * change.time

    def held(length: float) -> float:
        return least / max(change.novelty(length) ** 0.5, least / most)

    length = min(duration, most)
    if held(length) >= length:
        return held(length)
    while length > max(held(length), least):
        length *= 0.9
    return max(length, least)


def _unbroken(instants: np.ndarray, gap: float) -> list[np.ndarray]:
    return np.split(instants, np.flatnonzero(np.diff(instants) > gap) + 1)


def _spans(instants: np.ndarray, load: np.ndarray, overlap: float) -> list[tuple[float, float]]:
    """Equal in `load`, each at most 1, and then widened to the nearest readings."""
    total = float(np.ptp(load))
    # With no allowance for the ends, ten times the record never has more than ten times the windows.
    count = 1 if total <= 1 + 1e-9 else math.ceil(total / (1 - overlap) - 1e-9)
    width = total / (count - (count - 1) * overlap)
    starts = load[0] + np.arange(count) * width * (1 - overlap)
    first = np.searchsorted(load, starts + 1e-9, "right") - 1
    last = np.searchsorted(load, starts + width - 1e-9).clip(max=len(load) - 1)
    return list(dict.fromkeys(zip(instants[first].tolist(), instants[last].tolist(), strict=True)))


def _chains(count: int, longest: int) -> list[bool]:
    """Which windows follow on. The chains are even in number and length, and never depend on the workers."""
    chains = np.array_split(np.arange(count), 2 * math.ceil(count / longest / 2))
    return [place > 0 for chain in chains for place in range(len(chain))]
