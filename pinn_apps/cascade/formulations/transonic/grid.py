"""A table of points over one passage, on which a flow is read between rounds of training."""

import numpy as np
from scipy.ndimage import map_coordinates

from geometry.passage.row import BladeRow

_AHEAD, _ALONG, _BEHIND, _LINES = 12, 181, 35, 41  # columns, and the points in each
_RISE = 0.003  # chords between the even heights of an induced flow's table; the lift hangs on it at the tail
_MOST_HEIGHTS = 2048
_TAIL_GAP = 1e-3  # chords; no column meets the tail itself


class PassageGrid:
    """Columns at fixed x, each from the upper side of one blade to the lower side of the next.

    Ahead of the blades and behind them a column spans a pitch, from a line that follows the flow.
    Saved entropy layers are laid out on it: a change needs a new format version.
    """

    def __init__(self, row: BladeRow, entering: complex, leaving: complex) -> None:
        self.row, self._slopes = row, (entering.imag / entering.real, leaving.imag / leaving.real)
        front = row.outline.real.argmin()
        sides = row.outline[front::-1], row.outline[front:]
        self._lower, self._upper = ((np.maximum.accumulate(side.real), side.imag) for side in sides)
        self._front, self.tail_x = row.outline[front].real, row.tail.real

        u = np.linspace(0, 1, _ALONG)
        along = u - np.sin(2 * np.pi * u) * (0.13 * (1 - u) ** 2 + 0.08 * u**2)
        ahead, behind = np.linspace(1, 0, _AHEAD + 1)[:-1] ** 3, np.linspace(0, 1, _BEHIND + 1)[1:] ** 2.2
        self.x = np.r_[
            self._front + (row.inlet_x - self._front) * ahead,
            self._front + (self.tail_x - _TAIL_GAP - self._front) * along,
            self.tail_x + _TAIL_GAP + (row.outlet_x - self.tail_x) * behind,
        ]
        self._heights = min(128 * int(row.pitch / _RISE / 128 + 1), _MOST_HEIGHTS)
        self.wake = _AHEAD + _ALONG  # the first column behind the tail
        u = np.linspace(0, 1, _LINES)
        self.shares = u - 0.15 * np.sin(2 * np.pi * u)  # of a column's height, or of its mass flow
        self.floor, height = self._span(self.x)
        y = self.floor[:, None] + height[:, None] * self.shares.clip(1e-5, 1 - 1e-5)
        self.points = self.x[:, None] + 1j * y
        self.areas = np.outer(np.gradient(self.x) * height, np.gradient(self.shares))

    def places(self, z: np.ndarray) -> np.ndarray:
        """The column and the line of points x + iy, at any y, as fractional indices (2, N)."""
        floor, height = self._span(z.real)
        half_blade = (self.row.pitch - height) / 2
        above = (z.imag - floor + half_blade) % self.row.pitch - half_blade
        return np.array([_index(z.real, self.x), self.line(above / height)])

    def within(self, x: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """The points at these shares of the passage's height."""
        floor, height = self._span(x)
        return x + 1j * (floor + height * shares)

    def line(self, share: np.ndarray) -> np.ndarray:
        return _index(share, self.shares)

    def induced(self, edges: np.ndarray, sources: np.ndarray) -> np.ndarray:
        """The flow u + iv out of `sources`, which is zero far upstream, as a table for `induced_at`.

        Each fills a cell between two columns and two `edges`, which are heights above the floor.
        """
        pitch, edges = self.row.pitch, between(edges + self.floor[:, None])
        cuts = (np.arange(self._heights + 1) - 0.5) * pitch / self._heights
        below = np.c_[np.zeros(len(sources)), sources.cumsum(1)]
        turns = np.floor((cuts - edges[:, :1]) / pitch)
        below = (
            np.array(list(map(np.interp, cuts - turns * pitch, edges, below, strict=True)))
            + turns * below[:, -1:]
        )
        # Each harmonic in y decays away from its column, on both sides.
        modes = np.fft.rfft(np.diff(below)) * self._heights / (2 * pitch)
        falls = np.outer(np.diff(self.x), 2 * np.pi / pitch * np.arange(modes.shape[1])) + 1e-12
        decay, modes = np.exp(-falls), modes * -np.expm1(-falls) / falls
        from_left, from_right = np.zeros((2, len(self.x), modes.shape[1]), complex)
        for i in range(len(modes)):
            from_left[i + 1] = decay[i] * from_left[i] + modes[i]
            from_right[-i - 2] = decay[-i - 1] * from_right[-i - 1] + modes[-i - 1]
        u, v = from_left - from_right, -1j * (from_left + from_right)
        u[:, 0], v[:, 0] = 2 * from_left[:, 0], 0
        table = np.fft.irfft(u) + 1j * np.fft.irfft(v)
        return np.c_[table, table[:, 0]]

    def induced_at(self, table: np.ndarray, z: np.ndarray) -> np.ndarray:
        return look_up(table, np.array([_index(z.real, self.x), z.imag / self.row.pitch % 1 * self._heights]))

    def _span(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The y at which a column begins, and its height."""
        upper, (ahead, behind) = np.interp(x, *self._upper), self._slopes
        beyond = ahead * np.minimum(x - self._front, 0) + behind * np.maximum(x - self.tail_x, 0)
        return upper + beyond, np.interp(x, *self._lower) + self.row.pitch - upper


def look_up(table: np.ndarray, places: np.ndarray) -> np.ndarray:
    return map_coordinates(table, np.nan_to_num(places), order=1, mode="nearest")


def between(values: np.ndarray) -> np.ndarray:
    """The means of neighbours along the first axis."""
    return (values[1:] + values[:-1]) / 2


def _index(values: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    return np.interp(values, nodes, np.arange(len(nodes)))
