"""The fairest curve that a blade's points support.

The map w = sqrt(z - focus), with the focus just inside the nose, unfolds a blade into a gentle graph:
a parabolic nose becomes a straight line. A penalised spline is fitted to that graph, and the penalty is
the most likely one given the points and their rounding. Exact points are then followed, and scatter is not.
"""

from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.interpolate import BSpline
from scipy.optimize import least_squares

from geometry.blades.files.drawing import FEWEST_POINTS

_INTERVALS = 150
_MOST_FITTED = 600
_FINEST_SCATTER = 1e-7  # chords
_MOST_SCATTER = 5e-4  # chords; what departs further from a fair curve is shape, unless it is rounding
_LONGEST_FACET = 0.2  # chords; a longer straight line is meant
_LEAST_FOCUS_DEPTH = 1.5e-4  # chords
_NOSE_REACHES = 0.2 / 1.5 ** np.arange(14)  # chords along the contour
_NOSE_TURN = np.radians(60)  # the contour has clearly turned
_STEEPEST = np.radians(45)  # slope of the unfolded graph
# The curve may bend faster within these unfolded distances of the nose and the tail. The tail's figures
# carry the rear loading of a NACA 65 section across the last 5% of chord, where its tables have no point.
_NOSE_WIDTH = 0.15
_TAIL_WIDTH = 0.055
_TAIL_FREEDOM = 0.3


@dataclass(frozen=True, eq=False)
class Unfolding:
    """The map between a blade and its unfolded plane, in which `tail` lies at -1 and 1 before the tilt."""

    focus: complex
    tail: complex
    tilt: float = 0.0  # radians

    def unfold(self, points: np.ndarray) -> np.ndarray:
        """For points that run clockwise from the tail: the real part runs from about -1 to 1."""
        relative = (points - self.focus) / (self.tail - self.focus)
        angle = np.unwrap(np.angle(relative))
        angle -= 2 * np.pi * np.round(angle[-1] / (2 * np.pi))
        return np.sqrt(abs(relative)) * np.exp(1j * (angle / 2 - self.tilt))

    def fold(self, unfolded: np.ndarray) -> np.ndarray:
        return self.focus + (self.tail - self.focus) * (unfolded * np.exp(1j * self.tilt)) ** 2

    def levelled(self, points: np.ndarray) -> Unfolding:
        """Tilted as far as keeps the graph from standing upright behind a hooked nose."""
        unfolded = self.unfold(points)
        arc = np.r_[0, abs(np.diff(unfolded)).cumsum()]
        slopes = np.angle(np.diff(np.interp(np.linspace(0, arc[-1], 30), arc, unfolded)))
        middle, room = (slopes.max() + slopes.min()) / 2, max(_STEEPEST - np.ptp(slopes) / 2, 0)
        return replace(self, tilt=float(np.clip(np.clip(0, middle - room, middle + room), -0.6, 0.6)))


@dataclass(frozen=True, eq=False)
class FairCurve:
    unfolding: Unfolding
    height: BSpline

    def __call__(self, along: np.ndarray) -> np.ndarray:
        return self.unfolding.fold(along + 1j * self.height(along))

    def samples(self) -> np.ndarray:
        """Points that resolve the curve, from end to end."""
        return self(self.height.t[3:-3])

    def misses(self, points: np.ndarray) -> np.ndarray:
        """How far the points that it was fitted to lie from it."""
        along = self.unfolding.unfold(points).real
        return abs(self(along) - points) / np.hypot(1, self.height(along, 1))


def fair_curve(points: np.ndarray, tail: complex, rounding: float) -> FairCurve:
    """Fit points, in chords, that run clockwise from one side of the tail to the other."""
    points = _with_flanks_held(_with_flanks_held(points)[::-1])[::-1]
    unfolding = Unfolding(_focus(points, tail, rounding), tail).levelled(points)
    unfolded = unfolding.unfold(points)
    if len(unfolded) > _MOST_FITTED:
        along = unfolded[0].real + np.r_[0, abs(np.diff(unfolded.real)).cumsum()]
        chosen = np.searchsorted(along, _stations(along[0], along[-1], _MOST_FITTED)[:-1])
        unfolded = unfolded[np.r_[np.unique(chosen), -1]]
    return FairCurve(unfolding, _most_likely_spline(unfolded, rounding / 12**0.5))


def telling_points(points: np.ndarray, rounding: float) -> np.ndarray:
    """The indices of all the points or, in a coarse table filled in along straight lines, of its corners."""
    every, tolerance = np.arange(len(points)), max(rounding, 10 * _FINEST_SCATTER)
    line = shapely.linestrings(points.real, points.imag, every).simplify(tolerance)
    index = shapely.get_coordinates(line, include_z=True)[:, 2].astype(int)
    # A corner that fell between two points shows as both of them.
    adjacent = np.diff(index) == 1
    index = np.delete(index, np.flatnonzero(adjacent[1:-1] & ~adjacent[2:] & ~adjacent[:-2]) + 1)
    if not FEWEST_POINTS <= len(index) < 0.6 * len(points) or np.mean(np.diff(index) == 1) > 0.3:
        return every
    steps = np.diff(points[index])
    heights = abs(np.angle(steps[1:] / steps[:-1])) / (1 / abs(steps[1:]) + 1 / abs(steps[:-1]))
    if np.median(heights) < 6 * tolerance:
        return every
    straight = np.flatnonzero(abs(steps) > _LONGEST_FACET)
    return np.unique(np.r_[index, *(np.linspace(index[k], index[k + 1], 6).astype(int) for k in straight)])


def _with_flanks_held(points: np.ndarray) -> np.ndarray:
    """More points on each long step that follows a tight, finely drawn arc, whose bend would else run on."""
    steps = np.diff(points)
    size, turn = abs(steps), np.r_[0, np.angle(steps[1:] / steps[:-1]), 0]
    curvature = 2 * turn / (np.r_[size[0], size] + np.r_[size, size[-1]])
    for k in 2 + np.flatnonzero(size[2:] > 3 * np.maximum(size[1:-1], size[:-2]))[::-1]:
        arc = abs(curvature[k - 1])
        # If the step also ends on short ones, as at a round tail, it is a straight line.
        onward = curvature[k + 1] if 3 * size[k + 1 :][:1].sum() > size[k] else 0
        if arc * size[k] > 0.5 and abs(onward) < arc / 10 and abs(turn[k]) < 1.5 * abs(turn[k - 1]):
            share = np.geomspace(size[k - 1] / size[k], 1, int(np.log2(size[k] / size[k - 1])) + 2)[:-1]
            bow = 0.5j * onward * size[k] * share * (share - 1)
            points = np.insert(points, k + 1, points[k] + steps[k] * (share + bow))
    return points


def nose_of(points: np.ndarray, tail: complex, rounding: float) -> int:
    """The index of the point at which the front of the blade turns most sharply.

    On a highly turning blade that is far from the point farthest from the tail. The search runs from
    coarse to fine, so that neither scatter nor a mistyped point is taken for the nose.
    """
    arc = np.r_[0, abs(np.diff(points)).cumsum()]
    distance = abs(points - tail)
    nose, near = int(distance.argmax()), np.flatnonzero(distance > distance.max() / 2)

    def turn(reach: float) -> np.ndarray:
        lower, upper = (np.interp(arc[near] + side * reach, arc, points) - points[near] for side in (-1, 1))
        return np.angle(-lower * upper.conj())

    for reach in _NOSE_REACHES[max(6 * rounding, 1e-3) < _NOSE_REACHES]:
        if reach == _NOSE_REACHES[0]:  # from afar, the crown can turn as much as a small nose does
            nose = int(near[(turn(reach) + turn(reach / 2) + turn(reach / 4)).argmax()])
        elif turn(reach).max() > _NOSE_TURN:
            nose = int(near[turn(reach).argmax()])
        else:
            break
        near = near[abs(arc[near] - arc[nose]) <= reach / 2]
    return int(np.clip(nose, 2, len(points) - 3))


def _focus(points: np.ndarray, tail: complex, rounding: float) -> complex:
    """The point about which the nose unfolds most smoothly."""
    nose = nose_of(points, tail, rounding)
    arc = np.r_[0, abs(np.diff(points)).cumsum()]
    arc -= arc[nose]
    # Start from the parabola through the nose and the nearest points at which it has clearly turned.
    reach = np.geomspace(max(min(-arc[nose - 1], arc[nose + 1]), 6 * rounding, 1e-3), 0.5, 60)
    lower, upper = (np.interp(side * reach, arc, points) - points[nose] for side in (-1, 1))
    pick = (abs(np.angle(lower / upper)) < np.pi - _NOSE_TURN).argmax()
    inward, half_width = (lower[pick] + upper[pick]) / 2, abs(upper[pick] - lower[pick]) / 2
    depth = max(half_width**2 / (4 * abs(inward) + 1e-12), _LEAST_FOCUS_DEPTH)
    step = depth * np.exp(1j * np.angle(inward))

    near = abs(arc) < min(max(10 * depth, 20 * rounding), 0.3)
    near[max(nose - 3, 0) : nose + 4] = True
    window = points[near][:: near.sum() // 200 + 1]

    def moved(shift: np.ndarray) -> complex:
        return complex(points[nose] + step * np.exp(complex(*shift)))

    def roughness(shift: np.ndarray) -> np.ndarray:
        unfolded = Unfolding(moved(shift), tail).unfold(window) / depth**0.5
        powers = np.vander(unfolded.real, 3)
        misfit = unfolded.imag - powers @ np.linalg.lstsq(powers, unfolded.imag)[0]
        return np.r_[misfit / len(misfit) ** 0.5, 0.02 * shift]

    return moved(least_squares(roughness, np.zeros(2), bounds=(-0.7, 0.7), xtol=1e-4, max_nfev=20).x)


def _stations(start: float, end: float, count: int) -> np.ndarray:
    """Abscissae that crowd round the nose, and a little at both ends."""
    along = np.linspace(start, end, 2001)
    from_end = np.minimum(along - start, end - along)
    density = 1 / np.hypot(along, _NOSE_WIDTH) + 0.3 / (from_end + 0.04)
    share = np.r_[0, (density[1:] + density[:-1]).cumsum()]
    return np.interp(np.linspace(0, share[-1], count), share, along)


def _most_likely_spline(unfolded: np.ndarray, least_scatter: float) -> BSpline:
    """A spline whose third derivative is white noise, through points with white scatter."""
    along = unfolded.real
    breaks = _stations(along.min(), along.max(), _INTERVALS + 1)
    knots = np.r_[[breaks[0]] * 3, breaks, [breaks[-1]] * 3]
    # Spline coefficients of a parabola's three terms, then of a unit of prior freedom in each interval.
    middles = (breaks[1:] + breaks[:-1]) / 2
    from_end = np.minimum(middles - breaks[0], breaks[-1] - middles)
    freedom = np.hypot(middles, _NOSE_WIDTH) ** -2.0 + _TAIL_FREEDOM / (from_end + _TAIL_WIDTH) ** 2
    shapes = np.diag(freedom / np.diff(breaks) ** 0.5)
    for degree in (1, 2, 3):
        widths = (knots[4 : len(knots) - 4 + degree] - knots[4 - degree : -4]) / degree
        integral = np.vstack([np.zeros(shapes.shape[1]), (widths[:, None] * shapes).cumsum(0)])
        shapes = np.c_[np.ones(len(integral)), integral]

    weights = 2 * abs(unfolded)  # turns a miss in the unfolded plane into chords
    design = weights[:, None] * (BSpline.design_matrix(along, knots, 3) @ shapes)
    return BSpline(knots, shapes @ _most_likely_fit(design, weights * unfolded.imag, least_scatter), 3)


def _most_likely_fit(design: np.ndarray, target: np.ndarray, least_scatter: float) -> np.ndarray:
    """Ridge regression by restricted maximum likelihood, with the first three columns free."""
    parabolas, triangle = np.linalg.qr(design[:, :3])
    rest = np.c_[design[:, 3:], target]
    rest -= parabolas @ (parabolas.T @ rest)
    left, strength, right = np.linalg.svd(rest[:, :-1], full_matrices=False)
    freedoms = len(target) - 3
    left, strength, right = left[:, :freedoms], strength[:freedoms], right[:freedoms]
    signal = left.T @ rest[:, -1]
    unexplained = np.sum((rest[:, -1] - left @ signal) ** 2)

    penalty = np.geomspace(1e-20, 1, 201)[:, None]
    variance = 1 + strength**2 / penalty
    misfit = (signal**2 / variance).sum(1) + unexplained
    least = max(least_scatter, _FINEST_SCATTER)
    noise = np.clip(misfit / freedoms, least**2, max(least, _MOST_SCATTER) ** 2)
    best = (np.log(variance).sum(1) + freedoms * np.log(noise) + misfit / noise).argmin()
    wiggles = right.T @ (signal * strength / (strength**2 + penalty[best]))
    parabola = np.linalg.solve(triangle, parabolas.T @ (target - design[:, 3:] @ wiggles))
    return np.r_[parabola, wiggles]
