"""How fast the readings change, and how well they repeat. Light to import."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft, ndimage, sparse

from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.sensors.layout import sample

_MOST_PLACES, _MOST_BINS, _MOST_ENTRIES = 400, 1 << 18, 1 << 21
_SAMPLE = 200_000
_FIXED = 8  # readings at a place, on average, that make it a sensor or a node of a grid
_IN_BIN = 4  # the fewest readings in a bin of time, on average
_PAIRS = 0.05  # of the most that any lag has: fewer pairs of readings say too little
_RESOLVED = 0.1  # of the variance in time; the rest is noise, or changes between one reading and the next
# Of the variation, the least fluctuation that counts. Particles seem to have some as they cross a cell.
_FAINT, _FAINT_IN_CELLS = 0.03, 0.15
_CHANGED = 0.4  # the mean square difference, over the square of the variation, that is one change
_RATES = (0.5, 4.0)  # of change, over the record's mean


@dataclass(frozen=True, eq=False, repr=False)
class Change:
    """From the structure function in time: the mean square change in velocity over a lag, less the noise."""

    lags: np.ndarray
    squares: np.ndarray  # the structure function
    noise: float  # what was taken off it
    fluctuation: float  # the variance in time, less the noise
    variation: float  # the variance in time and space, likewise
    series: _Series

    @classmethod
    def of(cls, case: ReconstructionCase, span: tuple[float, float]) -> Self | None:
        """Within a span of the record. None if the flow is all but steady, or is not resolved in time."""
        series = _Series.of(case, span)
        if series is None:
            return None
        lags, squares = series.structure()
        if len(lags) < 3:
            return None
        # A smooth flow's share grows as the square of the lag, and white noise is the same at any.
        slope = max(squares[1] - squares[0], 0) / (lags[1] ** 2 - lags[0] ** 2)
        noise = max(squares[0] - slope * lags[0] ** 2, 0)
        fluctuation = series.in_time - noise / 2
        variation = series.in_space + fluctuation
        faint = _FAINT if series.fixed else _FAINT_IN_CELLS
        if fluctuation <= max(_RESOLVED * series.in_time, faint**2 * variation):
            return None
        return cls(np.append(0, lags), np.append(0, squares - noise), noise, fluctuation, variation, series)

    @property
    def time(self) -> float:
        """That of one change. A flow with a strong steady part has changed once its correlation is a half."""
        level = min(_CHANGED * self.variation, self.fluctuation, self.squares.max())
        last = max(int(np.argmax(self.squares >= level)), 1)
        pair = slice(last - 1, last + 1)
        return float(np.interp(level**0.5, self.squares[pair].clip(0) ** 0.5, self.lags[pair]))

    def novelty(self, length: float) -> float:
        """The share of the fluctuation's energy that does not return within a record of this length."""
        squares = self.squares.copy()
        before, at, after = self.squares[:-2], self.squares[1:-1], self.squares[2:]
        dips = (at < before) & (at <= after)  # a period is seldom a whole number of lags
        squares[1:-1][dips] -= (after - before)[dips] ** 2 / (8 * (after + before - 2 * at)[dips])
        among = (self.lags >= 0.4 * length) & (self.lags <= 0.9 * length)
        return float(np.clip(squares[among].min(initial=np.inf) / (2 * self.fluctuation), 0, 1))

    def rates(self, length: float) -> tuple[np.ndarray, np.ndarray]:
        """Times, and the rate of change within `length` around each, over that of the whole record."""
        series = self.series
        lag = max(round(self.time / series.step), 1)
        pairs = series.known[:, lag:] * series.known[:, :-lag]
        squares = (np.square(series.values[:, lag:] - series.values[:, :-lag]) * pairs).sum(0, dtype=float)
        counts = pairs.sum(0, dtype=float) / series.components
        excess, width = squares - self.noise * counts, max(round(length / series.step), 1)
        near, weight = ndimage.uniform_filter1d(np.array([excess, counts]), width, axis=1)
        usual = excess.sum() / max(counts.sum(), 1) * weight
        ratio = np.divide(near, usual, out=np.ones_like(near), where=usual > 1e-9 * self.fluctuation)
        return series.first + series.step * (np.arange(len(near)) + lag / 2), ratio.clip(0) ** 0.5

    def load(self, length: float, times: np.ndarray) -> np.ndarray:
        """At `times`, in order, the number of windows so far, if one has this `length` at the usual rate."""
        rates = np.interp(times, *self.rates(length)).clip(*_RATES)
        return np.append(0, np.cumsum(np.diff(times) * (rates[1:] + rates[:-1]) / 2)) / length


@dataclass(frozen=True, eq=False, repr=False)
class _Series:
    """Velocity less its mean in time, at some sensors or in small cells, in even bins of time."""

    values: np.ndarray  # [component and place, bin]
    known: np.ndarray  # likewise: 1 where a bin has a reading
    components: int
    first: float
    step: float
    fixed: bool  # whether the places are sensors
    in_space: float  # the variance of the means

    @classmethod
    def of(cls, case: ReconstructionCase, span: tuple[float, float]) -> Self | None:
        readings, region, space = case.readings, case.region, case.region.space
        times, size = readings.points[:, -1], (region.high - region.low)[:space]
        rows = np.flatnonzero((times >= span[0]) & (times <= span[1]) & ~case.gross)

        def labels(rows: np.ndarray, cells: int) -> np.ndarray:
            index = (readings.positions[rows] - region.low[:space]) / size * cells
            return index.clip(0, cells - 1).astype(np.int64) @ cells ** np.arange(space)

        some = rows[sample(len(rows), _SAMPLE)]
        fixed = len(some) >= _FIXED * len(np.unique(labels(some, 10**6)))
        cells = 10**6 if fixed else round(_MOST_PLACES ** (1 / space))
        instants = np.unique(times[rows])
        if len(instants) < 4:
            return None
        duration = instants[-1] - instants[0]
        step = max(float(np.median(np.diff(instants))), duration / min(len(rows) / _IN_BIN, _MOST_BINS))
        bins = round(duration / step) + 1
        places = np.unique(labels(some, cells))
        places = places[sample(len(places), min(_MOST_PLACES, _MOST_ENTRIES // bins))]
        rows = rows[np.isin(labels(rows, cells), places)]
        place = np.searchsorted(places, labels(rows, cells))
        bin_ = np.rint((times[rows] - instants[0]) / step).astype(int).clip(0, bins - 1)

        values, known, in_space = [], [], 0.0
        for component in readings.velocity[rows].T:
            if not (seen := ~np.isnan(component)).any():
                continue
            departures = _departures(place[seen], component[seen], readings.positions[rows[seen]] / size)
            total, count = (
                sparse.coo_array((each, (place[seen], bin_[seen])), (len(places), bins)).toarray()
                for each in (departures, np.ones(len(departures)))
            )
            values.append(total / np.maximum(count, 1))
            known.append(count > 0)
            in_space += float((component[seen] - departures).var())
        if not values:
            return None
        return cls(np.vstack(values), np.vstack(known) * 1.0, len(values), instants[0], step, fixed, in_space)

    @property
    def in_time(self) -> float:
        """The variance."""
        return float(self.components * np.square(self.values).sum() / self.known.sum())

    def structure(self) -> tuple[np.ndarray, np.ndarray]:
        """The lags that have enough pairs of readings, and the mean square difference within the pairs."""
        bins = self.values.shape[1]
        size = fft.next_fast_len(2 * bins, real=True)
        values, squares, known = (fft.rfft(each, size) for each in (self.values, self.values**2, self.known))
        total = 2 * fft.irfft(((squares * known.conj()).real - np.abs(values) ** 2).sum(0), size)[1:bins]
        pairs = fft.irfft((np.abs(known) ** 2).sum(0), size)[1:bins]
        enough = pairs > max(_PAIRS * pairs.max(initial=0), 0.5)
        return self.step * np.arange(1, bins)[enough], self.components * total[enough] / pairs[enough]


def _departures(place: np.ndarray, values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """From each place's mean, and from the slopes of the mean flow across it."""
    count = np.maximum(np.bincount(place), 1)
    values = values - (np.bincount(place, values) / count)[place]
    for axis in positions.T:
        offsets = axis - (np.bincount(place, axis) / count)[place]
        slopes = np.bincount(place, offsets * values) / (np.bincount(place, offsets**2) + 1e-10 * count)
        values = values - slopes[place] * offsets
    return values
