"""An A-optimal design: the sites that leave the least variance, by greedy choice and then by exchange.

The unknowns are independent and standard normal before any reading. A site reads `rows @ unknowns`, with
standard normal noise. The variance that counts is the sum of the unknowns' own, each times its `weight`.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import linalg

from pinn_apps.reconstruction.placement.sites import packed, too_close

_PASSES, _MOST_EXCHANGES = 4, 150
_WORTHWHILE = 1e-3  # of the variance: a smaller gain moves no sensor
_STALE = 1e-3  # once the variance has fallen to this share, updates have lost too many digits


class Design:
    """Some of the sites, and what each would gain if it joined them. A change is an update of low rank."""

    def __init__(self, rows: np.ndarray, weight: np.ndarray, chosen: Iterable[int] = ()) -> None:
        self.rows, self.weight, self.chosen = rows, weight, list(chosen)
        self._flat, self._unit = rows.reshape(-1, rows.shape[2]), np.eye(rows.shape[1])
        self._renew()

    @property
    def variance(self) -> float:
        return float(self.weight @ self.covariance.diagonal())

    def gains(self, sites: np.ndarray) -> np.ndarray:
        """The fall in variance from a sensor more at each."""
        return np.einsum("sii->s", np.linalg.solve(self._unit + self._seen[sites], self._felt[sites]))

    def add(self, site: int) -> None:
        self.chosen.append(site)
        self._update(site, 1)
        if self.variance < _STALE * self._renewed_at:
            self._renew()

    def remove(self, site: int) -> None:
        self.chosen.remove(site)
        self._update(site, -1)

    def _renew(self) -> None:
        """`_seen` is the covariance of each site's readings, and `_felt` what they tell of the variance."""
        read = self.rows[self.chosen].reshape(-1, len(self.weight))
        information = np.eye(len(self.weight)) + read.T @ read
        self.covariance = linalg.inv(information, assume_a="pos", check_finite=False)
        cross = (self._flat @ self.covariance).reshape(self.rows.shape)
        self._seen = cross @ self.rows.mT
        cross *= np.sqrt(self.weight)
        self._felt, self._renewed_at = cross @ cross.mT, self.variance

    def _update(self, site: int, sign: int) -> None:
        """Woodbury's identity."""
        cross = self.covariance @ self.rows[site].T
        weighted, inverse = (
            self.weight[:, None] * cross,
            linalg.pinvh(sign * self._unit + self.rows[site] @ cross),
        )
        both = self._flat @ np.hstack([cross, self.covariance @ weighted])
        shared, passed = np.split(both.reshape(*self.rows.shape[:2], -1), 2, axis=2)
        step = shared @ inverse
        half = step @ (step @ (cross.T @ weighted) / 2 - passed).mT
        self._seen -= step @ shared.mT
        self._felt += half + half.mT
        self.covariance -= cross @ inverse @ cross.T


def choose(
    rows: np.ndarray, weight: np.ndarray, places: np.ndarray, count: int, fixed: int, spacing: float
) -> list[int]:
    """`count` sites, the first `fixed` among them. `rows` are [site, row, unknown]. There must be room."""
    design = Design(rows, weight, range(fixed))
    if not _fill(design, count, places, spacing):  # the best sites can waste room that is short
        room = packed(places, fixed, spacing)
        spread = room[np.linspace(0, len(room) - 1, count - fixed).round().astype(int)]
        design = Design(rows, weight, [*range(fixed), *spread])
    _exchange(design, fixed, places, spacing)
    return design.chosen


def _fill(design: Design, count: int, places: np.ndarray, spacing: float) -> bool:
    """Add the best site in turn, up to `count`. Says whether there was room."""
    crowding = _crowding(places, design.chosen, spacing)
    while len(design.chosen) < count:
        if not len(free := np.flatnonzero(crowding == 0)):
            return False
        design.add(site := int(free[design.gains(free).argmax()]))
        crowding += _crowding(places, [site], spacing)
    return True


def _exchange(design: Design, fixed: int, places: np.ndarray, spacing: float) -> None:
    """Move each sensor after the first `fixed` to the best site, given the others, until none moves."""
    crowding, movable, settled = _crowding(places, design.chosen, spacing), len(design.chosen) - fixed, 0
    for _ in range(min(_PASSES * movable, _MOST_EXCHANGES)):
        least_gain, site = _WORTHWHILE * design.variance, design.chosen[fixed]
        design.remove(site)
        crowding -= _crowding(places, [site], spacing)
        free = np.flatnonzero(crowding == 0)
        gains, settled = design.gains(free), settled + 1
        if gains.max() > gains[free == site][0] + least_gain:
            site, settled = int(free[gains.argmax()]), 1
        design.add(site)
        crowding += _crowding(places, [site], spacing)
        if settled == movable:
            return


def _crowding(places: np.ndarray, sites: Sequence[int], spacing: float) -> np.ndarray:
    """For each place, how many of the `sites` stand on it or nearer than `spacing`."""
    return too_close(places[:, None], places[list(sites)], spacing).sum(1)
