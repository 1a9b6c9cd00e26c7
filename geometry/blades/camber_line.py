"""A blade's camber line, as the centres of the circles inscribed in it, and its metal angles."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from geometry.blades.section import Section

_LEAST_CONTACT = np.radians(35)  # half the angle between a circle's two contacts; less is inside a round end
_FITTED_SHARE = 0.2  # of the line's length, at each end
_FEWEST_FITTED, _MOST_FITTED_TURN = 10, np.radians(20)


class CamberLine(NamedTuple):
    """From the nose to the tail, evenly spaced, in the section's frame."""

    centres: np.ndarray
    radii: np.ndarray
    tail: complex  # between the ends of the sides, a little beyond the last centre

    @classmethod
    def of(cls, section: Section) -> CamberLine:
        nose, (lowest, highest) = section.nose[0], section.span
        t = nose + (highest - nose) * np.linspace(0, 1, 200)[1:-1]
        upper = section.wall(t)
        inward = -1j * np.exp(1j * np.angle(section.wall(t + 1e-6) - section.wall(t - 1e-6)))
        # Of the circles that touch the upper side and pass through a point of the lower, the smallest.
        rows, tried = np.arange(len(t)), np.tile(np.linspace(lowest, nose, 100), (len(t), 1))
        for _ in range(4):
            across = (section.wall(tried) - upper[:, None]) * inward[:, None].conj()
            best = (across.real / abs(across) ** 2).argmax(1)
            contact, across, step = tried[rows, best], across[rows, best], np.diff(tried).max()
            tried = (contact[:, None] + step * np.linspace(-1, 1, 13)).clip(lowest, nose)
        radii = abs(across) ** 2 / (2 * across.real)
        sound = (lowest < contact) & (contact < nose) & (abs(np.angle(across)) < np.pi / 2 - _LEAST_CONTACT)
        sound |= sound.sum() < _FEWEST_FITTED  # a body that is round all over
        centres, radii = (upper + radii * inward)[sound], radii[sound]
        arc = np.r_[0, abs(np.diff(centres)).cumsum()]
        even = np.linspace(0, arc[-1], 201)
        tail = section.wall(np.array(section.span)).mean()
        return cls(np.interp(even, arc, centres), np.interp(even, arc, radii), complex(tail))

    def end_angles_deg(self) -> tuple[float, float]:
        """The directions in which it begins and ends."""
        if equivalent := self._equivalent_arc_deg():
            return equivalent
        return _starting_angle(self.centres, self.centres[0]), _starting_angle(
            -self.centres[::-1], -self.tail
        )

    def _equivalent_arc_deg(self) -> tuple[float, float] | None:
        """NACA's a = 1 line is upright at its ends, so by custom a circular arc as high stands for it."""
        x, y = self.centres.real.clip(1e-6, 1 - 1e-6), self.centres.imag
        shape = -(x * np.log(x) + (1 - x) * np.log(1 - x)) / np.log(2)
        misfits = []
        for curve in 4 * x * (1 - x), shape:
            terms = np.c_[np.ones_like(x), x, curve]
            _, slope, height = coefficients = np.linalg.lstsq(terms, y)[0]
            misfits.append(np.std(terms @ coefficients - y))
        if misfits[1] > 0.2 * misfits[0]:
            return None
        chord, half_camber = np.degrees([np.arctan(slope), 2 * np.arctan(2 * height)])
        return float(chord + half_camber), float(chord - half_camber)


def _starting_angle(line: np.ndarray, start: complex) -> float:
    """From a cubic through the first stretch of the line, which stops short of any sharp bend."""
    steps = np.diff(line[: int(_FITTED_SHARE * len(line))])
    bent = abs(np.angle(steps / steps[:_FEWEST_FITTED].sum())) > _MOST_FITTED_TURN
    bent[:_FEWEST_FITTED] = False
    points = line[: bent.argmax() if bent.any() else len(steps)]
    chord = points[-1] - start
    local = (points - start) / chord
    slope = np.polynomial.polynomial.polyfit(local.real, local.imag, 3)[1]
    return float(np.degrees(np.angle(chord * (1 + 1j * slope))))
