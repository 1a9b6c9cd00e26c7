"""The prescribed motion of a rigid body in the x-y plane. Places are complex numbers, x + iy."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import CubicSpline, splev, splrep

_STENCIL = 7  # rows: their sixth difference holds noise, and next to nothing of a resolved motion
_SMOOTHING = 1.1  # of the noise's sum of squares, since a spline that must stay within it follows the noise


@dataclass(frozen=True, eq=False)
class Motion:
    """The body turns about `pivot`, and is then shifted. Between the `times` it follows a cubic spline."""

    times: np.ndarray  # (n,), rising
    poses: np.ndarray  # (n, 3): the shift along x and y, and the angle in radians, counter-clockwise
    pivot: np.ndarray  # (2,), before the shift

    @classmethod
    def measured(cls, times: np.ndarray, poses: np.ndarray, pivot: np.ndarray) -> Self:
        """Less the noise and rounding in the `poses`, which the body's acceleration would magnify."""
        if len(times) < 3 * _STENCIL:
            return cls(times, poses, pivot)
        steps = (times - times[0]) / np.median(np.diff(times))
        windows = sliding_window_view(steps, _STENCIL)
        weights = 1 / (windows[:, :, None] - windows[:, None] + np.eye(_STENCIL)).prod(2)
        weights /= np.linalg.norm(weights, axis=1, keepdims=True)
        smooth = poses.copy()
        for column in smooth.T:
            noise = np.square((weights * sliding_window_view(column, _STENCIL)).sum(1)).mean()
            if noise > (1e-7 * np.ptp(column)) ** 2 > 0:
                spline = splrep(steps, column, k=5, s=_SMOOTHING * len(steps) * noise, full_output=True)[0]
                column[:] = splev(steps, spline)
        return cls(times, smooth, pivot)

    @cached_property
    def spline(self) -> CubicSpline:
        return CubicSpline(self.times, self.poses)

    def scaled(self, origin: np.ndarray, length: float, duration: float) -> Self:
        times, pivot = (self.times - origin[-1]) / duration, (self.pivot - origin[:2]) / length
        return type(self)(times, self.poses / [length, length, 1], pivot)

    def without_turning(self, place: complex) -> Self:
        """The shift alone that takes one place on the body along its path."""
        shift = self.moved(np.array(place), self.times) - place
        return type(self)(self.times, np.column_stack([shift.real, shift.imag, 0 * self.times]), self.pivot)

    def turn(self, times: np.ndarray) -> np.ndarray:
        """What a direction is multiplied by."""
        return np.exp(1j * self.spline(times)[..., 2])

    def moved(self, places: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Where places on the unmoved body are."""
        return self._pivot_at(times) + (places - complex(*self.pivot)) * self.turn(times)

    def unmoved(self, places: np.ndarray, times: np.ndarray) -> np.ndarray:
        return complex(*self.pivot) + (places - self._pivot_at(times)) / self.turn(times)

    def velocity(self, places: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Of the parts of the body that are at these places."""
        rates = self.spline(times, 1)
        return rates[..., 0] + 1j * (rates[..., 1] + rates[..., 2] * (places - self._pivot_at(times)))

    def _pivot_at(self, times: np.ndarray) -> np.ndarray:
        poses = self.spline(times)
        return complex(*self.pivot) + poses[..., 0] + 1j * poses[..., 1]
