"""The points in a blade's coordinate file, found from its layout and not from its name."""

import bisect
import cmath
import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from geometry.blades.files.columns import coordinate_columns
from geometry.blades.files.drawing import Drawing
from geometry.errors import InputError
from geometry.files import shown
from geometry.tables.text import SPACED, SPREADSHEET_ERROR, Row, excerpt

_MOST_COLUMNS = 50
_NOT_THE_SURFACE = re.compile(r"\W*(mean )?(camber|chord|mean|skeleton)[ _-]?line\W*$", re.I)
_WORD = re.compile(r"(?!inf)[^\W\d].*", re.I)
_FIGURE = re.compile(r"\d|^#|^[-+]?inf(inity)?$|^\*+$", re.I)  # or what a program prints in place of one
_COMMENT = re.compile(rf"(?!(?:{SPREADSHEET_ERROR.pattern})$)(?:[#!%]|//)")
_DESIGNED = re.compile(
    r'\(unstaggered\) for stagger (?P<stagger>\S+) and pitch (?P<length>\S*[^\s,;"])', re.I
)
_EXPORTED = re.compile(r'exported blade of chord (?P<length>\S+) at stagger (?P<stagger>\S*[^\s,;"])', re.I)
_STEEPEST_SLOPE = 20  # MISES files put 999 for a slope that is not given
_NEXT_ELEMENT = [999.0, 999.0]  # parts the blades of a MISES or MSES file


@dataclass(frozen=True)
class _Line:
    """A row with its comment cut off and its numbers in their columns; NaN for any other cell."""

    row: Row
    values: tuple[float, ...]
    numbers: list[float]
    worded: bool

    @classmethod
    def of(cls, row: Row) -> _Line:
        values: list[float | None] = []
        for cell, value in zip(row.cells[:_MOST_COLUMNS], row.values, strict=False):
            if _COMMENT.match(cell):
                break
            # Printed tables put extrapolated values in brackets, and source code a comma after each.
            values.append(SPACED.number(cell.strip("()[],;")) if value is None else value)
        filled = tuple(math.nan if value is None else value for value in values)
        return cls(row, filled, [value for value in filled if not math.isnan(value)], None in values)

    @property
    def layout(self) -> tuple[bool, ...]:
        return tuple(not math.isnan(value) for value in self.values)

    def words(self) -> list[str]:
        """Its cells before any comment, parted at spaces too."""
        words = " ".join(self.row.cells[: len(self.values)]).replace(",", ".").split()
        return list(itertools.takewhile(lambda word: not _COMMENT.match(word), words))

    def numbers_among_words(self) -> list[float]:
        return SPACED.row(self.row.line, " ".join(self.words())).numbers


@np.errstate(all="ignore")  # absurdly large numbers overflow here, and are refused with their line later
def drawing_of(rows: Sequence[Row], path: Path) -> Drawing:
    """The blade in the rows of the file at `path`."""
    lines = _one_blade([_Line.of(row) for row in _surface_rows(rows)])
    if any(re.search(r"(F|DATAPACKING)\s*=\s*BLOCK", line.row.text, re.I) for line in lines[:20]):
        raise InputError("it is in Tecplot's BLOCK packing: write it with POINT packing")
    numeric = _point_lines(lines)
    data, pitch, inlet_angle = _without_preamble(numeric)
    understood = pitch or (_are_counts(numeric) and 5 < min(numeric[0].numbers) < len(data))
    _refuse_broken_rows(lines[lines.index(numeric[0]) + 1 :] if understood else lines, data)
    _refuse_bracketed_negatives(data)
    header = [line for line in lines if line.row.line < data[0].row.line]
    if pitch is None and len(header) > 1:
        _refuse_spoiled_parameters(header[-1])
    points, numbers = _points(data, [line.row for line in header])
    _refuse_spoiled_points(lines, data)
    exported = _in_title(rows[0], _EXPORTED)
    chord = exported and cmath.rect(exported[1], math.radians(exported[0]))
    return Drawing(
        shown(path.name), points, numbers, pitch, inlet_angle, _in_title(rows[0], _DESIGNED), chord or None
    )


def _in_title(title: Row, pattern: re.Pattern[str]) -> tuple[float, float] | None:
    """The stagger and the length that we wrote above a blade of our own."""
    if not (match := pattern.search(" ".join(title.text.split()))):
        return None
    stagger, length = (SPACED.number(match[name].replace(",", ".")) for name in ("stagger", "length"))
    if stagger is None or length is None or not (abs(stagger) < 90 and length > 0):
        raise InputError(f"line {title.line} has a number that cannot be used: {excerpt(match[0])}")
    return stagger, length


def _surface_rows(rows: Sequence[Row]) -> list[Row]:
    """Without the blocks that a heading calls a camber line or a chord line."""
    kept, skipping, skipped = [], False, 0
    for row in rows:
        if not row.numbers and any(_NOT_THE_SURFACE.match(cell[:100]) for cell in (row.text, *row.cells)):
            skipping, skipped = True, 0
        elif skipping and len(row.numbers) > 1:
            skipped += 1
        elif not skipping or skipped or re.search("surface|side", row.text, re.I):
            skipping = False
            kept.append(row)
    return kept


def _one_blade(lines: list[_Line]) -> list[_Line]:
    """Without the mark that ends a MISES blade."""
    for index, line in enumerate(lines[1:], 1):
        if line.numbers == _NEXT_ELEMENT and all(abs(value) < 500 for value in lines[index - 1].numbers[:2]):
            if sum(len(later.numbers) >= 2 for later in lines[index + 1 :]) > 4:
                raise InputError(f"line {line.row.line} begins a second blade, and a row has only one kind")
            return lines[:index]
    return lines


def _point_lines(lines: Sequence[_Line]) -> list[_Line]:
    """The rows that hold coordinates. Words beside them are labels, unless the row is a title or a note."""
    several = [line for line in lines if len(line.numbers) >= 2]
    if len(several) < 5:
        raise InputError("it holds no table of coordinates: give one point a line, as x and y")
    usual = Counter(line.layout for line in several).most_common(1)[0][0]
    plain = np.array([line.numbers for line in several if line.layout == usual])
    margin = 0.2 * np.ptp(plain / 2, axis=0).max()
    low, high = plain.min(0) - margin, plain.max(0) + margin

    def is_point(line: _Line) -> bool:
        if not line.worded or line.layout == usual:
            return True
        if len(line.numbers) == 5 and all(line.layout[:5]):
            return True
        same_columns = all(line.layout[: len(usual)][k : k + 1] == (True,) for k in np.flatnonzero(usual))
        numbers = line.numbers[: len(low)]
        return same_columns and bool(np.all((low <= numbers) & (numbers <= high)))

    return list(filter(is_point, several))


def _without_preamble(data: list[_Line]) -> tuple[list[_Line], float | None, float | None]:
    """The points without any counts, domain or MISES line before them; the MISES pitch and inlet angle."""
    width = Counter(len(line.numbers) for line in data).most_common(1)[0][0]
    pitch = inlet_angle = None
    while len(data) > 4:
        first = data[0].numbers
        if len(first) == 5 and width in (2, 3) and len(data[1].numbers) == width:
            pitch = first[4]
            inlet_angle = math.degrees(math.atan(first[0])) if abs(first[0]) < _STEEPEST_SLOPE else None
            if pitch <= 0:
                raise InputError(
                    f"line {data[0].row.line} gives a MISES pitch of {pitch:g}, which must be positive"
                )
        elif not ((len(first) != width and len(first) != len(data[1].numbers)) or _are_counts(data)):
            break
        data = data[1:]
    return data, pitch, inlet_angle


def _are_counts(data: Sequence[_Line]) -> bool:
    """Lednicer's two counts are often wrong, so they are known by being whole and out of step."""
    if len(data[0].numbers) != 2 or not all(count >= 1 and count.is_integer() for count in data[0].numbers):
        return False
    first, *others = (complex(*line.numbers[:2]) for line in data[:5])
    return bool(abs(first - others[0]) > 4 * abs(np.diff(others)).max())


def _refuse_broken_rows(lines: Sequence[_Line], data: Sequence[_Line]) -> None:
    """Among the points, a row may be a heading, a count or a placeholder, but not half a point."""
    taken = {line.row.line for line in data}
    first, last, width = data[0].row.line, data[-1].row.line, len(data[0].values)
    for line in lines:
        number, cells = line.row.line, line.row.cells[: len(line.values)]
        if number in taken or not first - 1 <= number <= last + 1 or not line.numbers:
            continue
        if len(cells) > width or any(re.fullmatch(r"\.\.+", cell) for cell in cells):
            continue
        numeric = itertools.compress(cells, data[0].layout)
        wordy = any(_WORD.fullmatch(cell) and SPACED.number(cell) is None for cell in numeric)
        fractional = any(re.search(r"[.,]\d", cell) for cell in cells)
        if first < number < last:
            broken = fractional or (len(cells) == width and not wordy)
        else:
            broken = fractional and not wordy and (len(cells) == width or number > last)
        if broken:
            raise InputError(f"line {number} is not a whole point: {excerpt(line.row.text)}")


def _refuse_spoiled_points(lines: Sequence[_Line], data: Sequence[_Line]) -> None:
    """A row with a word in it is no title or note if its numbers carry on the contour beside it."""
    taken, listed = [line.row.line for line in data], {tuple(line.numbers) for line in data}
    for index, line in enumerate(lines):
        place = bisect.bisect_left(taken, line.row.line)
        if not line.worded or line.row.line in taken[place : place + 1]:
            continue
        numbers = line.numbers_among_words()
        for run, beside in (
            (data[place : place + 4], index + 1),
            (data[max(place - 4, 0) : place][::-1], index - 1),
        ):
            alike = [other.numbers for other in run if len(other.numbers) == len(numbers)]
            if len(alike) < 4 or run[0] is not lines[beside] or tuple(numbers) in listed:
                continue
            first, *others = np.linalg.norm(np.diff([numbers, *alike], axis=0), axis=1)
            if first < 4 * max(others):
                raise InputError(f"line {line.row.line} is not a whole point: {excerpt(line.row.text)}")


def _refuse_spoiled_parameters(line: _Line) -> None:
    """Between a name and the points, five numbers give a MISES pitch. One bad cell must not lose it."""
    words, numbers = line.words(), line.numbers_among_words()
    figures = [word for word in words if _FIGURE.search(word) or SPACED.number(word) is not None]
    mistyped = len(numbers) >= 4 and len(figures) == 5 and len(words) <= 6
    # The four numbers of an MSES domain may be padded too, but the third, its floor, is below zero.
    emptied = len(words) == len(line.numbers) == 4 and line.layout[4:5] == (True,) and line.numbers[2] > 0
    if mistyped or emptied:
        raise InputError(
            f"line {line.row.line} should be a MISES file's five numbers, of which the last is the pitch, "
            f"not {excerpt(line.row.text)}"
        )


def _refuse_bracketed_negatives(data: Sequence[_Line]) -> None:
    """Brackets mean a minus sign in a spreadsheet's accounting format, which then shows no other."""
    bracketed = [line.row for line in data if any(re.fullmatch(r"\(\S+\)", cell) for cell in line.row.cells)]
    if bracketed and all(min(line.numbers) >= 0 for line in data):
        row = bracketed[0]
        raise InputError(f"line {row.line} has a number in brackets, {excerpt(row.text)}: write a minus sign")


def _points(data: Sequence[_Line], header: Sequence[Row]) -> tuple[np.ndarray, np.ndarray]:
    """The points and their lines. Sides that stand in adjacent columns come one after the other."""
    width = max(len(line.values) for line in data)
    table = np.array([line.values + (math.nan,) * (width - len(line.values)) for line in data])
    lines = np.array([line.row.line for line in data])
    pairs, scales = coordinate_columns(table, header)
    table *= scales
    sides = [table[:, x] + 1j * table[:, y] for x, y in pairs]
    halves = np.any([np.isnan(table[:, x]) != np.isnan(table[:, y]) for x, y in pairs], 0)
    lost = np.isnan(sides).all(0) | (halves & (pairs[0][0] != pairs[-1][0]))
    if lost.any():
        row = data[int(lost.argmax())].row
        raise InputError(f"line {row.line} is not a whole point: {excerpt(row.text)}")
    if len(sides) == 2:
        # Between spaces, the longer side's last points slide into the first columns.
        alone = int(np.isnan(sides[1]).argmax())
        if (
            alone
            and abs(sides[0][alone] - sides[1][alone - 1]) < abs(sides[0][alone] - sides[0][alone - 1])
            and all(len(line.values) < width for line in data[alone:])
        ):
            sides[0][alone:], sides[1][alone:] = sides[1][alone:].copy(), sides[0][alone:].copy()
    points = np.concatenate(sides)
    return points[~np.isnan(points)], np.tile(lines, len(sides))[~np.isnan(points)]
