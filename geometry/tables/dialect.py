"""Lines as rows of cells and numbers, whatever the separator and the decimal mark."""

import contextlib
import csv
import functools
import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from geometry.tables.numbers import parse_numbers

SAMPLE_LINES = 60

_SAMPLE_CHARACTERS = 2000  # of a line
# Between spaces, a quoted name or a name and its bracketed unit stay one cell.
_WORD = re.compile(r'"[^"]*"|[^\W\d]\S*(?: ?(?:\[[^][]*\]|\((?![-+]?[\d.]{2})[^()]*\)))*|\S+')


@dataclass(frozen=True)
class Dialect:
    separator: str | None  # None for any run of spaces and tabs
    decimal: str

    def split(self, lines: Sequence[str]) -> list[list[str]]:
        """The cells of each line, with any spaces round them."""
        text, separator = "".join(lines), self.separator
        if separator is None and any(mark in text for mark in '"[('):
            return [[word.strip('"') for word in _WORD.findall(line)] for line in lines]
        if separator and '"' in text:
            with contextlib.suppress(csv.Error):  # a cell too long to be a name or a number
                rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
                if len(rows) == len(lines):
                    return rows
            if len(lines) > 1:  # a stray quote must not swallow the lines after it
                return [self.split([line])[0] for line in lines]
        return [line.split(separator) for line in lines]

    def columns(self, text: str, most: int) -> tuple[Sequence[Sequence[str]], list[int], list[bool]]:
        """The first `most` columns of some lines, the size of each line, and which spill over.

        A line that is too short is filled up with empty cells.
        """
        count, gap = text.count("\n") + 1, self.separator or " "
        if not any(mark in text for mark in ('"\0' if self.separator else '"[(\0')):
            # Lines of one length, as nearly all are, need no list each.
            cells = f"{text}\n".replace("\n", f"{gap}\0{gap}")[:-1].split(self.separator)
            size = cells.index("\0")
            if len(cells) == count * (size + 1) and cells[size :: size + 1].count("\0") == count:
                columns = [cells[place :: size + 1] for place in range(size)] + [[""] * count] * (most - size)
                if not any("".join(column).strip() for column in columns[most:]):
                    return columns[:most], [size] * count, [False] * count
        rows = self.split(text.split("\n"))
        padded = itertools.islice(itertools.zip_longest([""] * most, *rows, fillvalue=""), most)
        spilt = [len(row) > most and bool("".join(row[most:]).strip()) for row in rows]
        return [column[1:] for column in padded], list(map(len, rows)), spilt

    def cells(self, text: str) -> list[str]:
        return [cell.strip() for cell in self.split([text])[0]]

    def values(self, cells: Sequence[str]) -> tuple[float | None, ...]:
        """Of each cell: NaN if it is empty or says so, and None if it is text or infinite."""
        return tuple(None if math.isinf(value) else value for value in parse_numbers(cells, self.decimal))

    def number(self, cell: str) -> float | None:
        return self.values([cell])[0]

    def row(self, line: int, text: str) -> Row:
        cells = self.cells(text)
        return Row(line, text.strip(), tuple(cells), self.values(cells))


@dataclass(frozen=True)
class Row:
    line: int  # counted from 1
    text: str
    cells: tuple[str, ...]
    values: tuple[float | None, ...]  # of each cell: NaN where it is empty, None where it is text

    @property
    def numbers(self) -> list[float]:
        """The finite values, in order."""
        return [value for value in self.values if value is not None and not math.isnan(value)]

    @property
    def is_numeric(self) -> bool:
        """Whether it holds numbers and no text."""
        return None not in self.values and bool(self.numbers)

    @property
    def is_empty(self) -> bool:
        return not any(self.cells)


SPACED = Dialect(None, ".")
_DIALECTS = [Dialect(separator, decimal) for decimal in ".," for separator in (",", ";", "\t", "|", None)]


def find_dialect(lines: Sequence[str]) -> Dialect:
    """The dialect that reads the most digits of `lines` as numbers."""
    lines = [line[:_SAMPLE_CHARACTERS] for line in lines]
    whole = "".join(lines)

    @functools.cache
    def digits(dialect: Dialect) -> int:
        cells = [cell for row in dialect.split(lines) for cell in row]
        numbers = itertools.compress(cells, map(math.isfinite, parse_numbers(cells, dialect.decimal)))
        return sum(map(str.isdigit, "".join(numbers)))

    possible = [d for d in _DIALECTS if (d.separator or "") in whole and (d.decimal == "." or "," in whole)]
    best = max(possible, key=digits)
    tabbed, spaced = Dialect("\t", best.decimal), Dialect(None, best.decimal)
    if best not in (tabbed, spaced) or "\t" not in whole:
        return best
    if digits(spaced) > digits(tabbed) and not _spaces_only_in_labels(tabbed, lines):
        return spaced
    return spaced if digits(spaced) >= digits(tabbed) and _tabs_only_align(tabbed, lines) else tabbed


def _spaces_only_in_labels(tabbed: Dialect, lines: Sequence[str]) -> bool:
    """Whether tabs part the numbers of most rows, and spaces only the words of cells such as `probe 7`."""
    spaced = Dialect(None, tabbed.decimal)
    rows = [tabbed.row(0, line) for line in lines if len(spaced.row(0, line).numbers) > 1]
    texts = (cell for row in rows for cell in row.cells if tabbed.number(cell) is None)
    parted = sum(len(row.numbers) > 1 for row in rows)
    return 2 * parted > len(rows) and not any(spaced.row(0, text).is_numeric for text in texts)


def _tabs_only_align(dialect: Dialect, lines: Sequence[str]) -> bool:
    """Whether the cells between doubled tabs are padding: no row of numbers and no header fills them."""
    rows = [dialect.row(0, line.rstrip()) for line in lines]
    numeric = [row for row in rows if row.is_numeric]
    filled = {sum(map(bool, row.cells)) for row in numeric}
    padded = any("" in row.cells for row in numeric)
    return padded and filled == {max(sum(map(bool, row.cells)) for row in rows)}
