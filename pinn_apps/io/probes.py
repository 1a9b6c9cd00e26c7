"""The points at which a user wants a result evaluated."""

from collections.abc import Sequence

import numpy as np

from geometry.files import PathLike
from geometry.tables.blocks import needs_dates
from geometry.tables.columns import TextTable, count_lines
from geometry.tables.headings import Header, find_header
from geometry.tables.times import Stamps, from_the_first
from pinn_apps.errors import InputError
from pinn_apps.io.points import to_result

MOST_LINES = 10_000_100  # ten million points, and their header


def read_probes(
    path: PathLike, axes: Sequence[str], si: bool = False, start: str | None = None
) -> np.ndarray:
    """The columns named `axes`, as [point, axis], in the file's order.

    Units in the header are converted if the result is in SI, and refused if it is not. A file with no
    header may hold just the space coordinates. Dates and clock times are counted from `start`.
    """
    table = TextTable.open(path)
    if count_lines(path, MOST_LINES) > MOST_LINES:
        raise InputError(f"{path} has more than ten million points, which is the limit: split it")
    if header := find_header(table):
        headings = {axis: header.pick(table, axis) for axis in axes}
        factors = [_factor(table, header, axis, heading.unit, si) for axis, heading in headings.items()]
        places = {axis: heading.place for axis, heading in headings.items()}
        if (
            "t" in axes
            and "date" in header.found
            and needs_dates(table.first_rows(header.start), places["t"])
        ):
            places["date"] = header.pick(table, "date").place
        columns = table.columns(header.start, len(header.names), places)
    else:
        first, factors = table.head[0], [1.0] * len(axes)
        if "t" in axes or not first.is_numeric or len(first.numbers) != len(axes):
            raise table.error(first.line, f"expected a header that names the columns {', '.join(axes)}")
        columns = table.columns(first.line, len(axes), {axis: place for place, axis in enumerate(axes)})

    columns.require_no_words(header.row if header else None)
    columns.require_numbers(list(columns.values))
    if columns.clock:
        columns.values["t"] = _since(
            start, Stamps(columns.clock, columns.values["t"], columns.values["date"]), path
        )
    points = np.column_stack([columns.values.pop(axis) for axis in axes])
    points *= factors
    if not len(points):
        raise InputError(f"{path} holds no points")
    if len(gaps := np.argwhere(np.isnan(points))):
        raise table.error(columns.lines[gaps[0, 0]], f"{axes[int(gaps[0, 1])]} has no value")
    return points


def _factor(table: TextTable, header: Header, axis: str, unit: str, si: bool) -> float:
    try:
        return to_result(axis, unit, si)
    except InputError as error:
        raise table.error(header.row.line, str(error)) from None


def _since(start: str | None, stamps: Stamps, path: PathLike) -> np.ndarray:
    if stamps.clock.period is None:
        return stamps.seconds
    if start is None:
        raise InputError(f"{path} has dates or clock times, but the readings have none: give t as they do")
    try:
        (zero, seconds), _ = from_the_first([Stamps.of_text(start), stamps])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return np.round(seconds - zero, 9)
