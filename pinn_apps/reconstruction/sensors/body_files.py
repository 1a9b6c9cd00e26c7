"""A body from its outline, and from the table of its motion."""

from dataclasses import replace

import numpy as np

from geometry.tables.columns import TextTable
from geometry.tables.headings import find_header
from geometry.tables.text import excerpt, read_rows
from geometry.wake.body import Body
from geometry.wake.motion import Motion
from pinn_apps.errors import InputError
from pinn_apps.io.probes import read_probes
from pinn_apps.reconstruction.measurements import Measurements
from pinn_apps.reconstruction.settings import body_numbers

_RADIANS = {"": np.pi / 180, "°": np.pi / 180, "deg": np.pi / 180, "rad": 1.0}
_SPARE_ROWS = 20  # of a motion, that are kept on either side of the record
_SHORTFALL = 0.01  # of a step of the motion, by which it may miss an end of the record: times are rounded
_FASTEST = 100  # times the fastest reading: a wall that moves faster is in other units
_BRIEFEST = 1e-4  # of the record


def read_body(source: str, motion: str | None, readings: Measurements) -> Body:
    """A circle turns about its centre, and an outline about the origin of its coordinates."""
    circle = body_numbers(source)
    body = Body.circle(*circle) if circle else read_outline(source, readings.units == "SI")
    if motion is None:
        return body
    pivot = np.array(circle[:2] or [0.0, 0.0])
    arm = float(np.hypot(*(body.vertices - pivot).T).max())
    return replace(body, motion=_motion(motion, pivot, arm, readings))


def read_outline(path: str, si: bool) -> Body:
    vertices = read_probes(path, "xy", si) if find_header(TextTable.open(path)) else _bare_rows(path)
    try:
        return Body.polygon(vertices)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _bare_rows(path: str) -> list[list[float]]:
    """Of x and y, after any title."""
    vertices: list[list[float]] = []
    for row in read_rows(path):
        if row.is_numeric and len(row.numbers) == 2:
            vertices.append(row.numbers)
        elif (vertices and not row.text.startswith("#")) or (row.is_numeric and len(row.numbers) > 2):
            raise InputError(f"{path}, line {row.line}: expected a body's x and y, not {excerpt(row.text)}")
    return vertices


def _motion(path: str, pivot: np.ndarray, arm: float, readings: Measurements) -> Motion:
    """`arm` reaches from the `pivot` to the farthest part of the wall."""
    if readings.steady:
        raise InputError(f"the motion {path} needs readings at several times, and these are of a steady flow")
    rows = read_probes(path, "txy", readings.units == "SI", readings.start)
    times, poses = rows[:, 0], np.column_stack([rows[:, 1:], _angles(path, len(rows))])
    if len(falls := np.flatnonzero(np.diff(times) <= 0)):
        before, after = times[falls[0] : falls[0] + 2]
        raise InputError(f"{path}: t must rise from row to row, but {after:.12g} follows {before:.12g}")
    first, last = readings.bounds["t"]
    slack = _SHORTFALL * np.ptp(times) / len(times)
    if times[0] > first + slack or times[-1] < last - slack:
        raise InputError(
            f"{path} has t from {times[0]:.12g} to {times[-1]:.12g}, which does not cover the readings, "
            f"from {first:.12g} to {last:.12g}"
        )
    begin, end = np.searchsorted(times, [first, last])
    used = slice(max(begin - _SPARE_ROWS, 0), end + _SPARE_ROWS)
    times, poses = times[used], poses[used]
    # Over at least a small part of the record, so that an encoder's jitter is not taken for speed.
    steps, spans = np.diff(poses, axis=0), np.maximum(np.diff(times), _BRIEFEST * (last - first))
    speeds = (np.hypot(*steps[:, :2].T) + arm * abs(steps[:, 2])) / spans
    fastest = np.nanmax(abs(readings.velocity))
    if speeds[row := speeds.argmax()] > _FASTEST * fastest:
        raise InputError(
            f"{path}: after t = {times[row]:.12g} the wall moves at {speeds[row]:.3g}, and no reading passes "
            f"{fastest:.3g}: check the units of the motion"
        )
    return Motion.measured(times, poses, pivot)


def _angles(path: str, count: int) -> np.ndarray:
    """In radians. An encoder's angle, which starts again at each turn, is made continuous."""
    table = TextTable.open(path)
    header = find_header(table)
    assert header is not None
    places = [place for place, name in enumerate(header.names) if name.lower().startswith("angle")]
    if len(places) != 1:
        raise table.error(
            header.row.line, f"expected one column angle among {excerpt(', '.join(header.names))}"
        )
    unit = header.names[places[0]][len("angle") :]
    if not unit and header.start > header.row.line + 1:  # a row of units
        unit = "".join(table.row_at(header.start - 1).cells[places[0] : places[0] + 1])
    unit = unit.strip(" _/[]()")
    if (factor := _RADIANS.get(unit.lower()[:3])) is None:
        raise table.error(header.row.line, f"unknown unit {excerpt(unit)} for angle: give deg or rad")
    columns = table.columns(header.start, len(header.names), {"angle": places[0]})
    columns.require_numbers(["angle"])
    angles = factor * columns.values["angle"]
    if len(angles) != count or np.isnan(angles).any():
        raise InputError(f"{path}: angle needs a value in every row")
    wraps = np.ptp(angles) <= 2 * np.pi and np.median(abs(np.diff(angles, prepend=angles[0]))) < np.pi / 2
    return np.unwrap(angles) if wraps and len(angles) > 3 else angles
