"""A blade section: one smooth contour that closes in a sharp tail."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # loads each of its parts on first use, so a refusal need not wait for them

from geometry.blades.camber_line import CamberLine

# An open tail is pinched shut in proportion to this power of the parameter. It is the fourth power of x,
# as in the closed form of the NACA four-digit sections.
PINCH_POWER = 8


def _no_points() -> np.ndarray:
    return np.zeros(0, complex)


@dataclass(frozen=True, eq=False, repr=False)
class Section:
    """An unstaggered section in chords, with its nose at the origin and points as complex x + iy.

    The contour is the cubic spline through `points` at `knots`. Its parameter runs from -1 (tail) along
    the lower side through 0 (nose) to 1 (tail again), about as the signed square root of x, so that
    contour(t) and contour(-t) face each other across the blade. The origin is the point farthest from the
    tail. On a highly turning blade that lies on the crown, and the parameter is 0 at the real nose instead.

    The Kutta condition needs a sharp tail. Where the drawn blade has none, the contour ends in an added
    wedge, and `span` is the range of the parameter that still lies on the drawn blade. A narrow
    gap is pinched shut instead. Either way, `outline` gives the blade with the tail that was drawn.
    """

    name: str
    knots: np.ndarray
    points: np.ndarray
    span: tuple[float, float] = (-1.0, 1.0)
    trailing_edge: str = "sharp"
    stagger_deg: float = 0.0  # as drawn in its file
    pitch: float | None = None  # chords, where its file gives one
    file_chord: float | None = None  # in the unit of its file
    cap: np.ndarray = field(default_factory=_no_points)  # a drawn tail that is not sharp, upper end first
    drawn: np.ndarray = field(default_factory=_no_points)  # the points of its file, in this frame
    inlet_angle_deg: float | None = None  # where its file gives one
    digest: str | None = None  # of all the numbers in its file
    parameters: dict[str, Any] | None = None  # of its family, if it was made from them

    def __repr__(self) -> str:
        figures = self.describe()
        return f"<Section {self.name}: thickness {figures['thickness']:.3f}, camber {figures['camber']:z.3f}>"

    @cached_property
    def contour(self) -> scipy.interpolate.CubicSpline:
        return scipy.interpolate.CubicSpline(self.knots, self.points)

    @cached_property
    def nose(self) -> tuple[float, float]:
        """The parameter and the radius at the most curved point of the front of the blade."""
        t = np.linspace(-0.4, 0.4, 1601)
        curvature = self.curvature(t)
        # The top of a parabola through three samples moves continuously as the blade is deformed.
        top = int(curvature[1:-1].argmax()) + 1
        before, peak, after = curvature[top - 1 : top + 2]
        shift = np.clip((after - before) / (2 * max(2 * peak - before - after, 1e-12)), -1, 1)
        return float(t[top] + shift * (t[1] - t[0])), float(1 / peak)

    @cached_property
    def camber_line(self) -> CamberLine:
        return CamberLine.of(self)

    @cached_property
    def metal_angles_deg(self) -> tuple[float, float]:
        """From the chord, at the centres of the nose and of the tail."""
        if self.parameters is None:
            return self.camber_line.end_angles_deg()
        inlet, exit_ = (self.parameters[f"{end}_metal_angle"] - self.stagger_deg for end in ("inlet", "exit"))
        return inlet, exit_

    def within_span(self, share: np.ndarray) -> np.ndarray:
        """Contour parameters on the user's blade, for shares of each side from -1 to 1."""
        return abs(share) * np.where(share < 0, *self.span)

    def wall(self, t: np.ndarray) -> np.ndarray:
        """Points of the user's blade, for `t` within `span`: the contour, with any pinch undone."""
        if not len(self.cap):
            return self.contour(t)
        opening = self.cap[[-1, 0]] - self.contour(self.span)
        return self.contour(t) + np.where(t < 0, *opening) * (t / np.where(t < 0, *self.span)) ** PINCH_POWER

    def outline(self, points_a_side: int = 400) -> np.ndarray:
        """The user's blade as a polygon: tail, lower side, nose, upper side, and the rest of the cap."""
        even = np.linspace(-1, 1, 2 * points_a_side + 1)
        share = 0.75 * np.sin(np.pi / 2 * even) + 0.25 * even
        return np.r_[self.wall(self.within_span(share)), self.cap[1:-1]]

    def curvature(self, t: np.ndarray) -> np.ndarray:
        """Of the contour; positive where the blade is convex."""
        slope = self.contour(t, 1)
        return -(slope.conj() * self.contour(t, 2)).imag / abs(slope) ** 3

    def describe(self) -> dict[str, Any]:
        """The figures that `--check` prints, in chords. Heights are measured normal to the chord line."""
        outline = self.outline()
        lower, upper = _envelope(outline)
        mean = (lower + upper) / 2
        return {
            "points": len(self.drawn) or len(self.points),
            "area": abs(signed_area(outline)),
            "thickness": float((upper - lower).max()),
            "inscribed_thickness": float(2 * self.camber_line.radii.max()),
            "camber": float(mean[abs(mean).argmax()].round(12)) + 0.0,
            "nose_radius": self.nose[1],
            "trailing_edge": self.trailing_edge,
            "file_chord": self.file_chord,
        } | ({"parameters": self.parameters} if self.parameters else {})


def signed_area(polygon: np.ndarray) -> float:
    """Positive where the points run counter-clockwise."""
    return float((polygon.conj() * np.roll(polygon, -1)).imag.sum() / 2)


def _envelope(polygon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest y of a polygon at stations along its chord."""
    x = np.linspace(0.01, 0.99, 393)[:, None]
    start, end = polygon, np.roll(polygon, -1)
    station, edge = np.nonzero((start.real < x) != (end.real < x))
    step = (end - start)[edge]
    y = start.imag[edge] + (x[station, 0] - start.real[edge]) * step.imag / step.real
    first = np.unique(station, return_index=True)[1]
    return np.minimum.reduceat(y, first), np.maximum.reduceat(y, first)
