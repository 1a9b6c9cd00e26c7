"""Time means, Reynolds stresses and spectra of a reconstructed record, at any places."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from pinn_apps.errors import InputError
from pinn_apps.io.points import as_points

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

Span = tuple[float, float]

_FEWEST_TIMES, _TIMES_PER_PERIOD = 64, 24
_BLOCK = 1 << 18  # places times times, evaluated at once


def time_statistics(flow: ReconstructedFlow, places: Any, span: Span | None) -> dict[str, np.ndarray]:
    """The mean of each quantity, and the covariances `uu`, `uv` and so on."""
    components = flow.quantities[: flow.region.space]
    blocks = []
    for series in _series(flow, places, _times(flow, span)):
        found = {name: values.mean(0) for name, values in series.items()}
        for a, b in itertools.combinations_with_replacement(components, 2):
            found[a + b] = ((series[a] - found[a]) * (series[b] - found[b])).mean(0)
        blocks.append(found)
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def spectra(flow: ReconstructedFlow, places: Any, span: Span | None, segments: int) -> dict[str, np.ndarray]:
    """`frequency`, and each quantity's one-sided power spectral density, as [frequency, place]."""
    from scipy.signal import welch

    times = _times(flow, span)
    if not (isinstance(segments, int | np.integer) and 1 <= segments <= len(times) // 8):
        raise InputError(f"segments must be a whole number from 1 to {len(times) // 8}, not {segments!r}")
    step, length = np.ptp(times) / (len(times) - 1), 2 * len(times) // (segments + 1)  # they overlap by half
    blocks = [
        {name: welch(values, 1 / step, nperseg=length, axis=0)[1] for name, values in series.items()}
        for series in _series(flow, places, times)
    ]
    densities = {name: np.hstack([block[name] for block in blocks]) for name in blocks[0]}
    return {"frequency": np.fft.rfftfreq(length, step), **densities}


def _times(flow: ReconstructedFlow, span: Span | None) -> np.ndarray:
    """The middles of equal steps, so that a mean over whole periods is exact."""
    if flow.region.steady:
        raise InputError("the flow is steady, so it has no statistics in time: use evaluate")
    first, last = flow.region.low[-1], flow.region.high[-1]
    start, end = (first, last) if span is None else span
    if not first <= start < end <= last:
        raise InputError(f"the span must lie in the record, from {first:.12g} to {last:.12g}, not {span}")
    count = _FEWEST_TIMES + round(_TIMES_PER_PERIOD * flow.periods * (end - start) / (last - first))
    return start + (np.arange(count) + 0.5) * (end - start) / count


def _series(flow: ReconstructedFlow, places: Any, times: np.ndarray) -> Iterator[dict[str, np.ndarray]]:
    """Each quantity as [time, place], for a few places at a time."""
    places = as_points(places, flow.region.coordinates[:-1], flow.units == "SI")
    if not len(places):
        raise InputError("give at least one place")
    for block in np.array_split(places, min(len(places), len(places) * len(times) // _BLOCK + 1)):
        points = np.column_stack([np.tile(block, (len(times), 1)), times.repeat(len(block))])
        yield {name: values.reshape(len(times), -1) for name, values in flow.evaluate(points).items()}
