"""The points at which a caller asks for a flow, in any of the forms that Python has for them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from geometry.tables.headings import best_of, understood
from geometry.tables.text import excerpt
from geometry.tables.times import Stamps
from geometry.tables.units import unit_factor
from pinn_apps.errors import InputError


def as_points(given: Any, axes: Sequence[str], si: bool = False) -> np.ndarray:
    """An array [point, axis], from anything like one or from a single point.

    A DataFrame, mapping or record array that names any of the axes is read by its names, as a probe file is.
    """
    keys = list(
        given.keys() if hasattr(given, "keys") else np.dtype(getattr(given, "dtype", None)).names or ()
    )
    found = understood([str(key) for key in keys])
    if found.keys() & {"x", "y", "z", "t"} or isinstance(given, Mapping):
        columns = []
        for axis in axes:
            if axis not in found:
                raise InputError(f"points have no column {axis} among {excerpt(', '.join(map(str, keys)))}")
            try:
                heading = best_of(axis, found[axis])
            except ValueError as error:
                raise InputError(f"points: {error}") from None
            columns.append(
                _numbers(given[keys[heading.place]], axis).ravel() * to_result(axis, heading.unit, si)
            )
        if len({len(column) for column in columns} - {1}) > 1:
            raise InputError(f"the columns {', '.join(axes)} of the points differ in length")
        return np.column_stack(np.broadcast_arrays(*columns))
    wanted = f"the columns {', '.join(axes)}, and so the shape (N, {len(axes)})"
    points = np.atleast_2d(_numbers(given, f"points, with {wanted},"))
    if points.shape[1:] != (len(axes),):
        raise InputError(f"points must have {wanted}, not {points.shape}")
    return points


def to_result(axis: str, unit: str, si: bool) -> float:
    """From a coordinate's unit to the result's. Pixels and frames suit a result that is not in SI."""
    factor = unit_factor(axis, unit)
    if unit and si and isinstance(factor, str):
        raise InputError(f"{axis} is in {unit}, but the result is in SI")
    if unit and not si and not isinstance(factor, str) and (axis, factor) != ("t", 1.0):
        raise InputError(f"{axis} is in {unit}, but the result is not in SI: give no unit")
    return factor if isinstance(factor, float) else 1.0


def _numbers(given: Any, name: str) -> np.ndarray:
    if stamps := Stamps.of_array(given):
        if name != "t" or stamps.clock.dates:
            raise InputError(
                f"{name} must be numbers, not dates: a time is in seconds from the first reading"
            )
        return stamps.seconds
    try:
        return np.asarray(given, float)
    except TypeError, ValueError:
        raise InputError(f"{name} must be numbers") from None
