"""What the fit leaves of the velocity readings, and where."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from pinn_apps.reconstruction.fitting.problem import Problem
from pinn_apps.reconstruction.sensors.layout import sample

_MOST = 3000
_AROUND = 24  # readings over which a local mean is taken
_OVERLAP = 8  # the nearest of them, which may share the noise, as PIV windows overlap
_PAIRS, _GRID = 12, 200  # of successive frames that are compared, and the least readings in one
_SIGNIFICANT = 3  # standard errors


@dataclass(frozen=True, eq=False, repr=False)
class Residuals:
    """Of a sample of the sound readings, in scaled units."""

    count: int  # of all the sound readings
    rows: np.ndarray
    worth: np.ndarray  # how many each stands for: those near a body are favoured, as in training
    places: np.ndarray
    unevenness: np.ndarray  # the mean square around each, over that of all
    products: np.ndarray  # of each with the mean of those around it, beyond any overlap

    @classmethod
    def of(cls, problem: Problem, sound: np.ndarray) -> Self:
        samples, space = problem.samples, problem.net.space
        rows = np.flatnonzero(sound & ~np.isnan(samples.velocity).all(1))
        count, (rows, worth) = len(rows), _sampled(rows, problem.emphasis)
        points = samples.points[rows]
        errors = np.nan_to_num(problem.net.evaluate(points)[0, :, :space] - samples.velocity[rows]).astype(
            float
        )
        if len(rows) <= 2 * _AROUND:
            return cls(count, rows, worth, points[:, :space], np.ones(len(rows)), np.zeros(len(rows)))
        near = KDTree(points / samples.extent).query(points / samples.extent, _AROUND + 1)[1]
        squares = np.square(errors).sum(1)
        unevenness = np.maximum(squares[near].mean(1) / (squares.mean() or 1), 0.5)
        products = (errors * errors[near[:, _OVERLAP + 1 :]].mean(1)).sum(1)
        return cls(count, rows, worth, points[:, :space], unevenness, products)

    def bias(self, places: np.ndarray) -> np.ndarray:
        """The length of the part that is smooth, so neither noise nor fine eddies, near each of `places`."""
        chance = _SIGNIFICANT * self.products.std() * np.sqrt(2 / len(self.products))
        if (square := self.products.mean() - chance) <= 0:
            return np.zeros(len(places))
        local = np.maximum(self.products[KDTree(self.places).query(places, 2 * _AROUND)[1]].mean(1), 0)
        return np.sqrt(local * square / self.products.mean())

    def spread(self, places: np.ndarray) -> np.ndarray:
        """A field of unit rms that is greatest where the fit misses the readings by more than is usual."""
        near = KDTree(self.places).query(places, np.arange(min(len(self.rows), _AROUND)) + 1)[1]
        excess = np.maximum(self.unevenness[near].mean(1) - np.median(self.unevenness), 0) + 1e-3
        return np.sqrt(excess / excess.mean())


def _sampled(rows: np.ndarray, emphasis: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    if emphasis is None or len(rows) <= _MOST:
        some = rows[sample(len(rows), _MOST)]
        return some, np.full(len(some), len(rows) / len(some))
    chance = np.minimum(_MOST * emphasis[rows] / emphasis[rows].sum(), 1)
    drawn = np.random.default_rng(0).random(len(rows)) < chance
    return rows[drawn], 1 / chance[drawn]


def lasting(problem: Problem, sound: np.ndarray) -> float | None:
    """The length of the misfit that lasts from one frame to the next, if there are frames on one grid.

    Overlapping PIV windows share their noise, which then looks like flow; but the next frame has its own.
    """
    samples, space = problem.samples, problem.net.space
    if problem.box.steady:
        return None
    times, products = samples.points[:, -1], []
    frames = np.unique(times[sample(len(times), 100 * _MOST)])
    for index in np.unique(np.linspace(0, len(frames) - 2, _PAIRS).astype(int)):
        first, second = (np.flatnonzero(sound & (times == time)) for time in frames[index : index + 2])
        if min(len(first), len(second)) < _GRID:
            return None
        first = first[sample(len(first), _MOST)]
        distance, nearest = KDTree(samples.points[second, :space]).query(samples.points[first, :space])
        if np.median(distance) > 0:
            return None
        before, after = (
            problem.net.evaluate(samples.points[rows])[0, :, :space] - samples.velocity[rows]
            for rows in (first[distance == 0], second[nearest[distance == 0]])
        )
        products.append(np.nansum(before * after, 1).mean())
    return float(np.sqrt(max(np.mean(products), 0)))
