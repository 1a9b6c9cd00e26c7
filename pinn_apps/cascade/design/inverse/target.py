"""The wanted surface Mach number, as a user gives it and as blades are compared with it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from pinn_apps.cascade.measured.headings import LOWER, UPPER
from pinn_apps.cascade.measured.tap_file import read_taps
from pinn_apps.errors import InputError

# Shares of the blade's length. The very ends say more about how a nose or a tail was sampled than about it.
PLACES = (1 - np.cos(np.linspace(np.arccos(1 - 2 * 0.004), np.arccos(1 - 2 * 0.98), 90))) / 2
_UNROLLED_PLACES = np.sqrt(PLACES) * [[LOWER], [UPPER]]

_ABSCISSAS = "x/cax", "x/c", "x"
_LEAST_A_SIDE, _WIDEST_GAP = 6, 0.3
_SLACK = 0.06  # of the length: at a steep angle, the two sides of a round tail end this far apart
_FORMS = "a place (x/c, x/cax or x) with mach_upper and mach_lower, or with isentropic_mach as in surface.csv"


@dataclass(frozen=True, eq=False, repr=False)
class Target:
    """The isentropic Mach number at `PLACES`: a row for the lower side, and one for the upper."""

    mach: np.ndarray
    along_chord: bool  # whether the places are along the chord, or else along the x axis

    @classmethod
    def given(cls, source: Any) -> Target:
        """From a flow, a run folder, a table's file, or its columns by name."""
        if isinstance(source, Target):
            return source
        name, taps = "the target", None
        if isinstance(source, str | os.PathLike):
            path = Path(source) / "surface.csv" if Path(source).is_dir() else Path(source)
            name, taps = f"the target {path}", read_taps(path)
        try:
            if taps is None:
                return cls._of_columns(source.surface() if hasattr(source, "surface") else source)
            if taps.quantity != "isentropic_mach":
                raise InputError(f"needs {_FORMS}")
            return cls._of_rows(taps.places, taps.values, taps.sides)
        except InputError as error:
            raise InputError(f"{name} {error}") from None

    @classmethod
    def of_result(cls, stored: Mapping[str, Any]) -> Target:
        return cls(np.array([stored["mach_lower"], stored["mach_upper"]]), "x/c" in stored)

    def __repr__(self) -> str:
        return f"<Target: peak Mach {self.mach[0].max():.3f} below, {self.mach[1].max():.3f} above>"

    def columns(self) -> dict[str, list[float]]:
        lower, upper = self.mach.tolist()
        return {
            "x/c" if self.along_chord else "x/cax": PLACES.tolist(),
            "mach_upper": upper,
            "mach_lower": lower,
        }

    def abscissa(self, wall: np.ndarray, direction: complex) -> np.ndarray:
        """Of unstaggered points, on a blade whose chord has that direction."""
        return (wall if self.along_chord else wall * direction).real

    def misses(self, x: np.ndarray, mach: np.ndarray) -> np.ndarray:
        """By how much a blade's values, in the order of `surface.csv`, exceed the wanted ones at `PLACES`."""
        along = np.maximum.accumulate(np.sqrt(shares(x)) * _sides_in_order(x))
        return np.interp(_UNROLLED_PLACES, along, mach) - self.mach

    @classmethod
    def _of_columns(cls, columns: Any) -> Target:
        if not hasattr(columns, "keys"):
            raise InputError("must be a flow, a run folder, a file, or columns by name")
        kind = next((kind for kind in _ABSCISSAS if kind in columns), "x")
        sides = (
            {"mach_lower": LOWER, "mach_upper": UPPER} if "mach_upper" in columns else {"isentropic_mach": 0}
        )
        if not all(name in columns for name in (kind, *sides)):
            raise InputError(f"needs {_FORMS}")
        try:
            x, *machs = table = np.array([columns[name] for name in (kind, *sides)], float)
        except TypeError, ValueError:
            raise InputError("needs columns of numbers, all of one length") from None
        if table.ndim != 2 or not len(x) or not np.isfinite(table).all():
            raise InputError("needs rows of finite numbers")
        return cls._of_rows(
            {kind: np.tile(x, len(machs))}, np.ravel(machs), np.repeat([*sides.values()], len(x))
        )

    @classmethod
    def _of_rows(cls, places: Mapping[str, np.ndarray], mach: np.ndarray, sides: np.ndarray) -> Target:
        """A smooth curve through the given values."""
        if (kind := next((kind for kind in _ABSCISSAS if kind in places), None)) is None:
            raise InputError(f"needs {_FORMS}")
        kind = "x" if places.keys() >= {"x", "y"} else kind  # as in surface.csv
        if not 0 <= mach.min() <= mach.max() < 1 or not mach.any():
            worst = mach.min() if mach.min() < 0 else mach.max()
            raise InputError(
                f"has a Mach number of {worst:.3g}, and inverse design needs them from 0 to below 1"
            )
        x = shares(places[kind]) if kind == "x" else places[kind]
        if x.min() < -_SLACK or x.max() > 1 + _SLACK:
            raise InputError(f"needs {kind} from 0 to 1")
        if (abs(sides) > UPPER).any():
            raise InputError("must call its sides upper and lower, since either may become the suction side")
        # Rows that run round the blade change side at their foremost point, wherever its nose is.
        in_order = _sides_in_order(x)
        if (-np.diff(x * in_order)).clip(min=0).sum() <= _SLACK and min(x[0], x[-1]) > 1 / 2:
            sides = in_order * (-1 if in_order @ sides < 0 else 1)
        elif not sides.all():
            raise InputError("must name its sides, or run from the tail over the lower side and the upper")
        for name, side in ("lower", LOWER), ("upper", UPPER):
            own = np.unique(x[sides == side])
            if len(own) < _LEAST_A_SIDE or np.diff(np.r_[0, own, 1]).max() > _WIDEST_GAP:
                raise InputError(
                    f"needs at least {_LEAST_A_SIDE} values on the {name} side, "
                    f"with no gap of more than {_WIDEST_GAP:.0%} of its length"
                )
        # In the signed square root of the place, the flow is smooth round the nose.
        along, first = np.unique(np.sqrt(x.clip(min=1e-12)) * sides, return_index=True)
        curve = scipy.interpolate.PchipInterpolator(along, mach[first])
        return cls(curve(_UNROLLED_PLACES.clip(*along[[0, -1]])), kind == "x/c")


def shares(x: np.ndarray) -> np.ndarray:
    """From 0 at the least to 1 at the greatest."""
    return (x - x.min()) / (np.ptp(x) or 1)


def _sides_in_order(x: np.ndarray) -> np.ndarray:
    return np.where(np.arange(len(x)) < x.argmin(), LOWER, UPPER)
