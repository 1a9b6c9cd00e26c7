"""What the readings of one plane say about its flow, with no equation imposed on them.

Two halves of them are smoothed apart, so their noise cancels in the product of the two results.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree
from scipy.special import eval_hermitenorm

from pinn_apps.reconstruction.kept_readings import middle_frame
from pinn_apps.reconstruction.measurements import Measurements
from pinn_apps.reconstruction.sensors.region import Region

_LEAST, _MOST = 200, 4000  # readings
_MOST_BUMPS = 400
_WIDTH = 1.3  # of a bump, in their spacings
_RIDGES = 10.0 ** np.arange(-8, 0)  # over the largest eigenvalue
_CLEARANCE = 1.5  # widths of a bump from an edge, a body or a gap, within which slopes are not believed
_RIPPLES, _IRROTATIONAL = 2, 0.1  # allowances for the vorticity that smoothing makes
_DRIFTING = 0.2  # the unsteadiness above which vorticity is seen to move
_TRAVEL = (0.3, 2)  # widths of a bump that the flow moves between two frames that are compared: best, most
_REPEATABLE = 0.4  # the correlation between the halves below which a result is taken for noise


@dataclass(frozen=True)
class Survey:
    """A figure is zero where the noise hides it."""

    divergence: float  # over the velocity gradient
    reversed_axis: bool  # whether most of that would vanish if one component changed its sign
    unsteadiness: (
        float  # the change of vorticity along streamlines, less diffusion, over the most it could be
    )
    pace: float | None  # the speed at which vorticity moves, over the flow's; None if that cannot be told

    @classmethod
    def of(cls, readings: Measurements, region: Region, sound: np.ndarray) -> Self | None:
        """Of the `sound` readings in the middle frame, if it is 2D and dense enough."""
        usable = sound & ~np.isnan(readings.velocity).any(1)
        times = np.zeros(len(usable)) if readings.steady else readings.points[:, -1]
        now = middle_frame(times)
        frame = _Frame.of(readings, region, usable & (times == now))
        if frame is None:
            return None
        in_x, in_y, flow, slope = frame.slope(1, 0), frame.slope(0, 1), frame.slope(0, 0), frame.slope
        gradient = _shared(np.concatenate([in_x, in_y]))
        divergence = _ratio(in_x[0] + in_y[1], gradient)
        reversed_axis = divergence > 0 and _shared(in_x[0] - in_y[1]) < _shared(in_x[0] + in_y[1]) / 4

        carried, diffused = frame.carried(), frame.vorticity(2, 0) + frame.vorticity(0, 2)
        # Smoothing acts as more viscosity, so take whichever comes nearest to a balance.
        nu = max(_shared(np.array([carried[0], diffused[1]])), 0) / (np.square(diffused).mean() or 1)
        rise = np.array([frame.vorticity(1, 0), frame.vorticity(0, 1)])
        most = _shared(np.linalg.norm(flow, axis=0) * rise) + _shared(nu * diffused)
        most += _IRROTATIONAL * gradient * _shared(flow) / frame.bumps.size.prod()
        # Where the bumps are too wide for the flow, their ripples have as much divergence as vorticity.
        swelling = np.array([slope(2, 0)[0] + slope(1, 1)[1], slope(1, 1)[0] + slope(0, 2)[1]])
        unsteadiness = _ratio(
            carried - nu * diffused, most, _RIPPLES * max(_shared((flow * swelling).sum(0)), 0)
        )

        pace = None
        if unsteadiness > _DRIFTING and (times > now).any():
            crossing = frame.bumps.width * frame.bumps.size.prod() ** 0.5 / _shared(flow) ** 0.5
            lags = np.unique(times[times > now]) - now
            lag = lags[np.abs(lags - _TRAVEL[0] * crossing).argmin()]
            later = _Frame.of(readings, region, usable & (times - now == lag), frame.points)
            if later is not None and lag < _TRAVEL[1] * crossing:
                pace = _pace(frame, later, lag)
        return cls(divergence, reversed_axis, unsteadiness, pace)


@dataclass(frozen=True, eq=False)
class _Frame:
    """Two smooth fits to one frame, at `points` of the unit square."""

    bumps: _Bumps
    heights: np.ndarray
    mean: np.ndarray
    points: np.ndarray

    @classmethod
    def of(
        cls, readings: Measurements, region: Region, among: np.ndarray, points: np.ndarray | None = None
    ) -> Self | None:
        rows = np.random.default_rng(0).permutation(np.flatnonzero(among))[:_MOST]
        if readings.dimensions != 2 or len(rows) < _LEAST:
            return None
        size = (region.high - region.low)[:2]
        places, velocity = (readings.positions[rows] - region.low[:2]) / size, readings.velocity[rows]
        bumps, mean = _Bumps(places, size), velocity.mean(0)
        points = _inner(places, bumps.width) if points is None else points
        return (
            cls(bumps, bumps.fits(places, velocity - mean), mean, points)
            if len(points) >= _LEAST / 4
            else None
        )

    def slope(self, along_x: int, along_y: int) -> np.ndarray:
        """A derivative of the velocity, as [component, half, point]."""
        values = self.bumps.at(self.points, along_x, along_y) @ self.heights
        return (values if along_x or along_y else values + self.mean).transpose(2, 0, 1)

    def vorticity(self, along_x: int, along_y: int) -> np.ndarray:
        return self.slope(along_x + 1, along_y)[1] - self.slope(along_x, along_y + 1)[0]

    def carried(self) -> np.ndarray:
        """The divergence of the flux of vorticity, which includes its stretching out of the plane."""
        u, v = self.slope(0, 0)
        divergence = self.slope(1, 0)[0] + self.slope(0, 1)[1]
        return u * self.vorticity(1, 0) + v * self.vorticity(0, 1) + divergence * self.vorticity(0, 0)


def _pace(first: _Frame, second: _Frame, lag: float) -> float | None:
    change = (first.vorticity(0, 0) - second.vorticity(0, 0)) / lag
    carried = (first.carried() + second.carried()) / 2
    together = (change * carried[::-1]).mean()
    if (
        _shared(carried) <= 0
        or together**2 < _REPEATABLE**2 * np.square(change).mean() * np.square(carried).mean()
    ):
        return None
    return float(together / _shared(carried))


class _Bumps:
    """Gaussians on a lattice over the unit square, which stands for a box of `size`."""

    def __init__(self, places: np.ndarray, size: np.ndarray) -> None:
        side = round(min(len(places) / 3, _MOST_BUMPS) ** 0.5)
        self.line, self.width, self.size = np.arange(-1, side + 1) / (side - 1), _WIDTH / (side - 1), size

    def at(self, places: np.ndarray, *orders: int) -> np.ndarray:
        """A derivative of each, as [point, bump]."""
        offsets = (places.T[..., None] - self.line) / self.width
        x, y = (
            eval_hermitenorm(order, offset) * np.exp(-(offset**2) / 2) / (-self.width * length) ** order
            for order, offset, length in zip(orders, offsets, self.size, strict=True)
        )
        return (x[:, :, None] * y[:, None]).reshape(len(places), -1)

    def fits(self, places: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Their heights, as [half, bump, component], with the ridge by which each half predicts the other."""
        basis, fits = self.at(places, 0, 0), []
        for half in (0, 1):
            own, other = basis[half::2], basis[1 - half :: 2]
            strengths, shapes = np.linalg.eigh(own.T @ own)
            loads = shapes.T @ (own.T @ values[half::2])
            tried = [shapes @ (loads / (strengths + ridge * strengths[-1])[:, None]) for ridge in _RIDGES]
            fits.append(min(tried, key=lambda fit: np.square(other @ fit - values[1 - half :: 2]).sum()))
        return np.array(fits)


def _inner(places: np.ndarray, width: float) -> np.ndarray:
    """Evenly spread points of the unit square that have readings all round them."""
    line, angles = np.linspace(0, 1, 32), np.linspace(0, 2 * np.pi, 8, endpoint=False)
    points = np.stack(np.meshgrid(line, line), -1).reshape(-1, 2)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * _CLEARANCE * width
    around = points[:, None] + np.vstack([ring, ring / 2])
    return points[KDTree(places).query(around)[0].max(1) < 0.6 * width]


def _shared(halves: np.ndarray) -> float:
    """The mean square of [..., half, point] without its noise, summed over the axes before."""
    return float((halves[..., 0, :] * halves[..., 1, :]).mean(-1).sum())


def _ratio(halves: np.ndarray, square: float, less: float = 0) -> float:
    if square <= 0 or _shared(halves) <= _REPEATABLE * np.square(halves).mean():
        return 0.0
    return float(np.sqrt(max(_shared(halves) - less, 0) / square))
