"""A family's blade, as the envelope of circles whose centres run along its camber line."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import BPoly
from scipy.optimize import brentq

from geometry.blades.families.parameters import Family, Flank, Turbine
from geometry.blades.files.drawing import Drawing
from geometry.blades.files.section_fit import fit_section
from geometry.blades.section import Section
from geometry.errors import InputError

_S = (1 - np.cos(np.linspace(0, np.pi, 901))) / 2
_THINNED = 6  # the camber line is integrated this much more finely than the sides are drawn
_NOSE_POINTS, _TAIL_POINTS = 61, 25
_PASSES = 12  # each brings the chord about ten times nearer to 1
_TURNING_50 = 0.5, 0.95


class _End(NamedTuple):
    """An ellipse round an end of the camber line, which runs off along +x from the origin."""

    radius: float  # of the circle at the origin that touches it where the sides begin
    arc: np.ndarray  # clockwise, without those two points

    @classmethod
    def of(cls, half_width: float, ratio: float, slope: float, count: int) -> _End:
        """`slope` is the growth of the half-thickness: the sine of half the wedge angle."""
        a, b = ratio * half_width, half_width
        contact = np.arctan2(np.sqrt(1 - slope**2), ratio * slope)
        angles = np.linspace(-contact, contact, count)
        arc = (ratio - 1 / ratio) * b * np.cos(contact) - a * np.cos(angles) + 1j * b * np.sin(angles)
        return cls(abs(arc[-1]), arc[1:-1] if half_width else arc[:0])


def family_section(blade: Family, name: str | None = None) -> Section:
    pitch = blade.design_pitch if isinstance(blade, Turbine) else None
    points = outline(_with_its_throat(blade) if isinstance(blade, Turbine) else blade)
    name = name or f"{blade.family} {blade.inlet_metal_angle:g} to {blade.exit_metal_angle:g}"
    try:
        section = fit_section(Drawing(name, points, np.arange(len(points)), pitch))
    except InputError:
        raise InputError(
            "these parameters give no usable blade: try less camber, or a nose that is thicker than the tail"
        ) from None
    return replace(section, parameters=blade.model_dump(exclude_none=True), file_chord=None)


def outline(blade: Family) -> np.ndarray:
    """Clockwise from the lower side of the tail, staggered, and of unit chord."""
    camber = blade.exit_metal_angle - blade.inlet_metal_angle
    heading = np.exp(1j * np.radians(blade.inlet_metal_angle + camber * blade.turning(_S)))
    line = cumulative_trapezoid(heading, _S, initial=0)[::_THINNED]
    s, heading, peak, most = _S[::_THINNED], heading[::_THINNED], blade.thickest(), blade.thickness / 2
    length, nose_radius = 1.0, blade.nose_radius
    for _ in range(_PASSES):
        front = Flank(most - nose_radius, peak * length)
        first, top, last = blade.flanks(front, Flank(most - blade.tail_radius, (1 - peak) * length))
        ends = [[nose_radius, *first], [most, *top], [blade.tail_radius, *last]]
        half = BPoly.from_derivatives([0, front.run, length], ends)
        radius, slope = half(s * length), half(s * length, 1)
        if abs(slope).max() > 0.9:
            raise InputError("the blade thickens too steeply: give it less thickness, or a thicker nose")
        nose = _End.of(blade.nose_radius, blade.nose_ellipse, slope[0], _NOSE_POINTS)
        tail = _End.of(blade.tail_radius, 1, -slope[-1], _TAIL_POINTS)
        upper, lower = (
            blade.side(length * line + radius * heading * (side * np.sqrt(1 - slope**2) - slope), s)
            for side in (1j, -1j)
        )
        end = length * line[-1]
        points = np.r_[lower[::-1], nose.arc * heading[0], upper, end - tail.arc * heading[-1]]
        chord = abs(points - end - blade.tail_radius * heading[-1]).max()
        length, nose_radius = length / chord, nose.radius
    if radius.max() > 1.01 * most or (radius[1:-1] <= 0).any():
        raise InputError(
            "the wedge angles do not suit the thickness: make them smaller, or the blade thicker"
        )
    if min((np.diff(side) / heading[1:]).real.min() for side in (upper, lower)) <= 0:
        raise InputError("the blade is too thick for the bend of its camber line, so one side folds over")
    return points


def _with_its_throat(blade: Turbine) -> Turbine:
    """The sooner the camber line turns, the narrower is the throat."""
    if not (blade.throat and blade.design_pitch):
        return blade

    def shaped(share: float) -> Turbine:
        return blade.model_copy(update={"turning_50": share})

    def throat(share: float) -> float:
        z = outline(shaped(share))
        return float(shapely.distance(*(shapely.Polygon(np.c_[z.real, z.imag + y]) for y in (0, pitch))))

    pitch, wanted, found = blade.design_pitch, blade.throat, {}
    for share in np.linspace(*_TURNING_50, 10):
        try:
            found[share] = throat(share)
        except InputError:
            if not found:
                raise
            break
    for low, high in zip(found, list(found)[1:], strict=False):
        if (found[low] - wanted) * (found[high] - wanted) <= 0:
            return shaped(brentq(lambda share: throat(share) - wanted, low, high, xtol=1e-7))
    raise InputError(
        f"a throat of {wanted:g} is out of reach: at this pitch and these angles it can be from "
        f"{min(found.values()):.4f} to {max(found.values()):.4f}. Change exit_metal_angle or design_pitch"
    )
