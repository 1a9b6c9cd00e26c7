"""The points at which a user wants a result evaluated."""

from collections.abc import Sequence

import numpy as np

from pinn_apps.column_names import find_header, unit_factor
from pinn_apps.errors import InputError
from pinn_apps.storage import PathLike
from pinn_apps.text_columns import TextTable, count_lines

MOST_LINES = 10_000_100  # ten million points, and their header


def read_probes(path: PathLike, axes: Sequence[str], si: bool = False) -> np.ndarray:
    """The columns named `axes`, as [point, axis], in the file's order.

    Units in the header are converted if the result is in SI, and refused if it is not. A file with no
    header may hold just the space coordinates.
    """
    table = TextTable.open(path)
    if count_lines(path, MOST_LINES) > MOST_LINES:
        raise InputError(f"{path} has more than ten million points, which is the limit: split it")
    header = find_header(table)
    factors = []
    if header:
        headings = {axis: header.pick(table, axis) for axis in axes}
        for axis, heading in headings.items():
            factor = unit_factor(axis, heading.unit) if heading.unit else 1.0
            if heading.unit and not si and not isinstance(factor, str):
                cause = f"{axis} is in {heading.unit}, but the result is not in SI: give no unit"
                raise table.error(header.row.line, cause)
            if si and isinstance(factor, str):
                raise table.error(header.row.line, f"{axis} is in {heading.unit}, but the result is in SI")
            factors.append(factor if isinstance(factor, float) else 1.0)
        columns = table.columns(
            header.start, len(header.names), {axis: h.place for axis, h in headings.items()}
        )
    else:
        first = table.head[0]
        if "t" in axes or not first.is_numeric or len(first.numbers) != len(axes):
            raise table.error(first.line, f"expected a header that names the columns {', '.join(axes)}")
        columns = table.columns(first.line, len(axes), {axis: place for place, axis in enumerate(axes)})

    columns.require_no_words(header.row if header else None)
    columns.require_numbers(list(axes))
    points = np.column_stack([columns.values[axis] for axis in axes]) * (factors or 1.0)
    if not len(points):
        raise InputError(f"{path} holds no points")
    if len(gaps := np.argwhere(np.isnan(points))):
        raise table.error(columns.lines[gaps[0, 0]], f"{axes[gaps[0, 1]]} has no value")
    return points
