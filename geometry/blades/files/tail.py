"""Find where a blade's sides end, and close them in the sharp tail that the Kutta condition needs."""

from dataclasses import dataclass

import numpy as np
import shapely

from geometry.blades.section import PINCH_POWER

_PINCHED_WIDTHS = 0.006, 0.012  # chords; below them a tail is pinched shut, and above them it gets a wedge
_WEDGE_LENGTH = 4  # in tail thicknesses
_WIDEST_WEDGE = np.radians(60)
_LEAST_WEDGE = np.radians(1)
_LONGEST_CAP = 0.25  # chords along the contour, on each side of the tip


@dataclass(frozen=True)
class Tail:
    """Where the sides end, as indices into a loop that runs clockwise from its tip round to its tip."""

    lower: int
    upper: int
    kind: str  # sharp, blunt or round

    def cap(self, loop: np.ndarray) -> np.ndarray:
        """The points between the ends of the sides, upper end first."""
        return np.r_[loop[self.upper : -1], loop[: self.lower + 1]]


def find_tail(loop: np.ndarray, rounding: float) -> Tail | None:
    """The tail of a loop, in chords, whose first and last point is its tip; None if it does not narrow."""
    sides = _Side(loop), _Side(loop[::-1])
    upstream = float(np.angle(sum(side.direction(0.12, 0.2) for side in sides)))
    lower, upper = (side.settled(other, upstream, rounding) for side, other in (sides, sides[::-1]))
    while len(lower) and len(upper):
        first, last = lower[0], upper[0]
        width = abs(sides[0].points[first] - sides[1].points[last])
        reach = max(width, 0.01, 20 * rounding)
        one, other = (
            side.direction(side.arc[k], side.arc[k] + reach)
            for side, k in zip(sides, (first, last), strict=True)
        )
        if abs(np.angle(one / other)) <= _WIDEST_WEDGE:
            break
        lower, upper = (lower[1:], upper) if sides[0].arc[first] < sides[1].arc[last] else (lower, upper[1:])
    else:
        return None

    if width <= 2 * rounding:
        # Rounding can blur a sharp tip, but does not give it a base that stands across the blade.
        steps = (loop[[1, -2]] - loop[0]) * np.exp(-1j * upstream)
        first, last = (abs(steps.imag) > 2 * abs(steps.real)).astype(int)
        return Tail(first, len(loop) - 1 - last, "blunt" if first or last else "sharp")
    tail = Tail(first, len(loop) - 1 - last, "blunt")
    cap = tail.cap(loop)
    corners = shapely.linestrings(cap.real, cap.imag).simplify(0.02 * width + rounding).coords
    if np.hypot(*np.diff(corners, axis=0).T).max() > 0.85 * width:
        return tail
    # The test for a straight side passes a little way into the round end.
    first, last = (side.vertex_near(k, 0.35 * width) for side, k in zip(sides, (first, last), strict=True))
    return Tail(first, len(loop) - 1 - last, "round")


def middle_of(cap: np.ndarray) -> complex:
    arc = np.r_[0, abs(np.diff(cap)).cumsum()]
    return complex(np.interp(arc[-1] / 2, arc, cap))


def pinched_share(cap: np.ndarray) -> float:
    """How much of the gap is closed by pinching. The rest gets a wedge, so results do not jump with width."""
    share = float(np.interp(abs(cap[-1] - cap[0]), _PINCHED_WIDTHS, (1, 0)))
    return share if share < 0.95 else 1


def pinched(points: np.ndarray, along: np.ndarray, tip: complex) -> np.ndarray:
    """Both sides drawn together so that they meet at `tip`. `along` is negative on the lower side."""
    share = along / np.where(along < 0, *along[[0, -1]])
    return points + np.where(along < 0, *(tip - points[[0, -1]])) * share**PINCH_POWER


def wedge(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points that carry the lower and the upper side on to a common tip, which is the last of each."""
    ends = points[[0, -1]]
    tangents = np.exp(1j * np.angle(ends - points[[1, -2]]))
    onward = np.exp(1j * np.angle(tangents.sum()))
    across = (ends[1] - ends[0]) / onward
    taper = 2 * np.tan(np.angle(tangents[0] / tangents[1]) / 2)
    length = max(abs(across.imag) / max(taper, 1 / _WEDGE_LENGTH), abs(across))
    tip = ends.mean() + length * onward
    # Cubic Bezier curves that leave each side along its tangent, with no curvature.
    s = np.linspace(0, 1, 9)[1:, None]
    lead = tangents * abs(tip - ends) / 4
    sides = ends + lead * (3 * s * (1 - s) ** 2 + 6 * s**2 * (1 - s)) + (tip - ends) * s**3
    return sides[:, 0], sides[:, 1]


def kept_apart(points: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A cusp, whose sides smoothing can cross, opened just enough. Other tails stay as they are."""
    rear = (knots > 0.8) & (knots < 1)
    upper, lower = points[rear], np.interp(-knots[rear], knots, points)
    normal = 1j * np.exp(1j * np.angle(points[-1] - upper[-1]))
    # Depth below the upper side's chords to the tip, which a shift along the blade does not change.
    opening = np.angle((lower - points[-1]) / (upper - points[-1]))
    shape = (1 - knots**2) * knots**PINCH_POWER
    missing = np.max((_LEAST_WEDGE - opening) * abs(upper - points[-1]) / shape[rear], initial=0)
    return points + missing / 2 * normal * np.sign(knots) * shape


class _Side:
    """The contour as seen from the tip, going upstream one way round."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points
        self.arc = np.r_[0, abs(np.diff(points)).cumsum()]

    def at(self, arc: np.ndarray | float) -> np.ndarray:
        return np.interp(arc, self.arc, self.points)

    def direction(self, start: np.ndarray | float, end: np.ndarray | float) -> np.ndarray:
        return np.exp(1j * np.angle(self.at(end) - self.at(start)))

    def vertex_near(self, index: int, further: float) -> int:
        """The vertex about this much further upstream, unless the next is a long way off."""
        wanted = self.arc[index] + further
        return int(abs(self.arc - wanted).argmin())

    def settled(self, other: _Side, upstream: float, rounding: float) -> np.ndarray:
        """The indices of the vertices from which the side runs on upstream nearly straight."""
        arc = self.arc[self.arc < _LONGEST_CAP]
        width = abs(self.at(arc) - other.at(arc))
        reach = np.maximum(width, max(0.004, 10 * rounding))
        first_step = np.maximum(0.1 * width, max(3e-4, 5 * rounding))
        near, far = self.direction(arc, arc + reach), self.direction(arc + reach, arc + 2 * reach)
        # A bevel, or a round end drawn with one point, is straight as far as its shoulder.
        shoulder = np.maximum(self.arc[1 : len(arc) + 1], arc + reach)
        bend = self.direction(arc, shoulder) / self.direction(shoulder, 2 * shoulder - arc)
        return np.flatnonzero(
            (abs(np.angle(near / far)) < np.radians(6) + 1.5 * rounding / reach + 2 * reach)
            & (abs(np.angle(bend)) < np.radians(18) + 2 * (shoulder - arc))
            & (abs(np.angle(self.direction(arc, arc + first_step) / near)) < np.radians(20))
            & (abs(np.angle(near * np.exp(-1j * upstream))) < np.radians(55))
        )
