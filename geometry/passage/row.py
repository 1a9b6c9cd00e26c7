"""A section repeated along y. Points are complex numbers x + iy, in chords."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
import shapely

from geometry.blades.section import Section
from geometry.errors import InputError

_RING = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 1201))  # contour parameters of the blade's polygon
_WALL_TOLERANCE = 5e-5  # how far a point of the wall, rounded or on a mesh edge, may lie inside the blade
_FINER = 9  # odd, so that the middle of a fine piece of wall falls on each point of a quadrature


def to_xy(z: np.ndarray) -> np.ndarray:
    return np.stack([z.real, z.imag], -1)


def to_complex(xy: np.ndarray) -> np.ndarray:
    xy = np.asarray(xy, float)
    return xy[..., 0] + 1j * xy[..., 1]


def around_blade(fraction: np.ndarray) -> np.ndarray:
    """Contour parameters for fractions from 0 to 1, crowded at the nose and, as the square, at the tail."""
    turn = np.pi * (2 * fraction - 1)
    return np.sin((turn - 0.5 * np.sin(turn)) / 2)


def along_blade(fraction: np.ndarray) -> np.ndarray:
    """The same with less crowding, so that mid-chord gets its share of a few points."""
    turn = np.pi * (2 * fraction - 1)
    return 0.7 * np.sin((turn - 0.2 * np.sin(turn)) / 2) + 0.3 * turn / np.pi


@dataclass(frozen=True, eq=False)
class BladeRow:
    """The nose of one blade is at the origin, and the blade is turned about it by the stagger."""

    section: Section
    pitch: float
    stagger_deg: float

    def __post_init__(self) -> None:
        if self.throat == 0:
            raise InputError(
                f"the blades overlap at pitch {self.pitch:g} and stagger {self.stagger_deg:g} degrees: "
                "raise the pitch or lower the stagger"
            )

    @cached_property
    def direction(self) -> complex:
        """The unit vector along the chord."""
        return complex(np.exp(1j * np.radians(self.stagger_deg)))

    def wall(self, t: np.ndarray) -> np.ndarray:
        """The wall at contour parameters t."""
        return self.section.contour(t) * self.direction

    def tangent(self, t: np.ndarray) -> np.ndarray:
        """The unit tangent, clockwise. Times i, it is the normal that points into the flow."""
        slope = self.section.contour(t, 1) * self.direction
        return slope / abs(slope)

    def quadrature(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Points round the wall, and the piece of it that each stands for, clockwise.

        The pieces are finer ones with the modes that the points cannot resolve left out. The contour's
        own slope would alias where it jumps, as it does at the crest of a four-digit section.
        """
        fine = self.wall(around_blade(np.linspace(0, 1, _FINER * count + 1)))
        modes = np.fft.fft(np.diff(fine))
        modes[abs(np.fft.fftfreq(len(modes), 1 / _FINER)) >= 0.5] = 0
        points = self.wall(around_blade((np.arange(count) + 0.5) / count))
        return points, _FINER * np.fft.ifft(modes)[_FINER // 2 :: _FINER]

    def around_nose(self, fraction: np.ndarray) -> np.ndarray:
        """Contour parameters for fractions from 0 to 1, spaced for the nose however sharp it is."""
        t, radius = self.section.nose
        scale = np.sqrt(radius / 2)
        return t + scale * np.sinh((2 * fraction - 1) * np.arcsinh(0.3 / scale))

    @cached_property
    def outline(self) -> np.ndarray:
        return self.wall(_RING)

    @cached_property
    def tail(self) -> complex:
        """The sharp end of the contour."""
        return complex(self.outline[-1])

    @cached_property
    def focus(self) -> complex:
        """The focus of the parabola that fits the nose: half a nose radius inside it."""
        t, radius = self.section.nose
        return complex(self.wall(np.array(t)) - 0.5j * radius * self.tangent(np.array(t)))

    @cached_property
    def mean_line(self) -> np.ndarray:
        """A line inside the blade, from the focus to the tail."""
        t = _RING[np.sqrt(1.5 * self.section.nose[1]) + abs(self.section.nose[0]) < _RING]
        return np.r_[self.focus, (self.wall(t) + self.wall(-t)) / 2]

    @property
    def axial_chord(self) -> float:
        return self.direction.real

    @property
    def inlet_x(self) -> float:
        return -max(1.0, self.pitch / 2)

    @property
    def outlet_x(self) -> float:
        return self.axial_chord - self.inlet_x

    @cached_property
    def throat(self) -> float:
        """The narrowest gap between neighbouring blades."""
        z = self.outline[::4]
        return float(shapely.distance(*(shapely.Polygon(to_xy(z + shift)) for shift in (0, 1j * self.pitch))))

    def centre(self, x: np.ndarray) -> np.ndarray:
        """The y of the chord line, level ahead of the blade and behind it."""
        return np.clip(x, 0, self.axial_chord) * self.direction.imag / self.direction.real

    def wrap(self, z: np.ndarray) -> np.ndarray:
        """The same points of the periodic flow, within half a pitch of `centre`."""
        return z - 1j * self.pitch * np.round((z.imag - self.centre(z.real)) / self.pitch)

    def plane(self, x: float, count: int) -> np.ndarray:
        """Evenly spaced points across one pitch."""
        return x + 1j * (self.centre(np.array(x)) + self.pitch * ((np.arange(count) + 0.5) / count - 0.5))

    def in_blade(self, z: np.ndarray, tolerant: bool = False) -> np.ndarray:
        """Which points lie inside any blade. With `tolerant`, those on the wall to within rounding do not,
        and those in a tail as it was drawn do."""
        polygon, z = self._shrunk if tolerant else self._polygon, self.wrap(z)
        return np.any(
            [shapely.contains_xy(polygon, z.real, z.imag + shift) for shift in self._shifts], axis=0
        )

    def nearest_wall(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The contour parameter of the nearest point on any blade, and the distance to it."""
        images = (
            self.wrap(z)
            + 1j * np.r_[self._shifts, self._shifts[0] - self.pitch, self._shifts[-1] + self.pitch][:, None]
        )
        distances, corners = self._tree.query(to_xy(images))
        nearest = distances.argmin(0), np.arange(len(z))
        z, t = images[nearest], np.clip(_RING[corners[nearest]], _RING[1], _RING[-2])
        # At a thin tail the nearest corner can lie on the far side, so both sides are tried.
        t = np.stack([t, -t])
        for _ in range(2):
            slope = self.section.contour(t, 1) * self.direction
            t = np.clip(t + np.clip(((z - self.wall(t)) / slope).real, -3e-3, 3e-3), -1, 1)
        distances = abs(z - self.wall(t))
        return t[distances.argmin(0), np.arange(len(z))], distances.min(0)

    @cached_property
    def _shifts(self) -> np.ndarray:
        """The multiples of the pitch that can take a wrapped point into the blade at the origin."""
        heights = (self.outline.imag - self.centre(self.outline.real)) / self.pitch
        return self.pitch * np.arange(round(heights.min()), round(heights.max()) + 1)

    @cached_property
    def _polygon(self) -> shapely.Polygon:
        polygon = shapely.Polygon(to_xy(self.outline))
        shapely.prepare(polygon)
        return polygon

    @cached_property
    def _shrunk(self) -> shapely.Polygon:
        drawn = shapely.make_valid(shapely.Polygon(to_xy(self.section.outline() * self.direction)))
        polygon = self._polygon.union(drawn) if len(self.section.cap) else self._polygon
        polygon = polygon.buffer(-_WALL_TOLERANCE)
        shapely.prepare(polygon)
        return polygon

    @cached_property
    def _tree(self) -> scipy.spatial.KDTree:
        """Unshrunk cells answer a third faster for points far from a curve."""
        return scipy.spatial.KDTree(to_xy(self.outline), 32, compact_nodes=False, balanced_tree=False)
