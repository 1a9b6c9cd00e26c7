"""Whole columns of a large text table, read a block at a time and refused by line."""

import dataclasses
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self, TextIO

import numpy as np

from geometry.errors import InputError
from geometry.files import MOST_BYTES, PathLike
from geometry.tables.blocks import BlockParser
from geometry.tables.dialect import SAMPLE_LINES, Dialect, Row, find_dialect
from geometry.tables.text import SPREADSHEET_ERROR, encoding_hint, excerpt, open_text
from geometry.tables.times import Clock

MOST_COLUMNS = 2_000
LONGEST_LINE = 4_000_000

_HEAD_LINES = 300
_HEAD_SIZE = 4_000_000
_BLOCK = 100_000  # characters; the cells of a larger one would not stay in the processor's cache
_SPOILED_NUMBER = re.compile(rf"{SPREADSHEET_ERROR.pattern}|[-+(]*\d[\d.,'\s]*[-)]?")
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.I)


@dataclass(frozen=True)
class Columns:
    """Numbers by name. NaN is an empty cell; infinity is a cell of text, refused by `require_numbers`."""

    table: TextTable
    places: Mapping[str, int]
    values: dict[str, np.ndarray]
    lines: np.ndarray
    words: list[Row]  # rows among and after the data that hold no number, comments apart
    clock: Clock | None = None  # if `t` is the seconds into a day, which is then `date`

    def require_numbers(self, names: list[str], rows: np.ndarray | bool = True) -> None:
        """Refuse the first of `rows` that has text under one of `names`."""
        for name in names:
            if (faults := np.isinf(self.values[name]) & rows).any():
                row = self.table.row_at(int(self.lines[faults.argmax()]))
                stamped = self.clock and name in ("t", "date")
                wanted = "a time such as 2024-12-31 23:59:30.5 or 23:59:30" if stamped else "a number"
                raise self.table.error(
                    row.line, f"{name} is {excerpt(row.cells[self.places[name]])}, not {wanted}"
                )

    def require_no_words(self, header: Row | None) -> None:
        """Refuse text between rows of data, unless it repeats the header, as where files were joined.

        Before or after them it is a note, unless it is a first or last row in which every number is spoiled.
        """
        above = {known.text for known in self.table.head if header and known.line <= header.line + 1}
        for row in self.words:
            between = len(self.lines) and self.lines[0] < row.line < self.lines[-1] and row.text not in above
            cells = [cell for place in self.places.values() for cell in row.cells[place : place + 1]]
            if between or sum(bool(_SPOILED_NUMBER.fullmatch(cell)) for cell in cells) > 1:
                raise self.table.error(row.line, f"expected numbers, not {excerpt(row.text)}")


@dataclass(frozen=True)
class TextTable:
    """A file, and its first rows that are not empty, from which a caller works out what the columns are."""

    path: PathLike
    dialect: Dialect
    head: list[Row] = field(repr=False)

    @classmethod
    def open(cls, path: PathLike) -> Self:
        lines: list[tuple[int, str]] = []
        with open_text(path, MOST_BYTES) as file:
            data = size = 0
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
                _require_short(path, line)
                if line.strip():
                    lines.append((number, line.rstrip("\n")))
                    size += len(line)
                    data += 2 * sum(map(str.isdigit, line[:200])) > len(line[:200].strip())
                if len(lines) == _HEAD_LINES or data == SAMPLE_LINES // 2 or size > _HEAD_SIZE:
                    break
        dialect = find_dialect([line for _, line in lines[-SAMPLE_LINES:]])
        head = [row for number, line in lines if not (row := dialect.row(number, line)).is_empty]
        if not head:
            raise InputError(f"{path} is empty")
        table = cls(path, dialect, head)
        return table._with_later_decimals()

    def error(self, line: int, cause: str) -> InputError:
        """The line after a header holds its units, so bytes that are not UTF-8 in either may be the cause."""
        near = " ".join(row.text for row in self.head if row.line in (line, line + 1))
        return InputError(f"{self.path}, line {line}: {cause}{encoding_hint(near)}")

    def row_at(self, line: int) -> Row:
        return self.rows_at([line])[0]

    def rows_at(self, lines: Iterable[int]) -> list[Row]:
        """In one pass over the file."""
        wanted, rows, last = list(lines), {}, 0
        with open_text(self.path, MOST_BYTES) as file:
            for line in sorted(set(wanted)):
                text = next(itertools.islice(file, line - last - 1, None))
                rows[line], last = self.dialect.row(line, text.rstrip("\n")), line
        return [rows[line] for line in wanted]

    def blocks(self, start: int = 1) -> Iterator[tuple[int, str]]:
        """Whole lines from line `start` on, many at a time, with the number of the first."""
        with open_text(self.path, MOST_BYTES) as file:
            for _ in range(start - 1):
                file.readline()
            while text := _next_block(self.path, file):
                yield start, text
                start += text.count("\n")

    def columns(
        self,
        start: int,
        width: int,
        places: Mapping[str, int],
        labels: dict[str, int] | None = None,
        flags: Collection[str] = (),
    ) -> Columns:
        """The columns at `places`, from line `start` on, of a table that is `width` cells wide.

        `BlockParser` says what `labels` and `flags` are.
        """
        rows = self.first_rows(start)
        columns = self.columns_in(self.blocks(start), rows, width, places, labels, flags)
        if rows and rows[0].values[0] is None and len(columns.lines) > 1:
            self._refuse_summary(rows, self.row_at(int(columns.lines[-1])))
        return columns

    def first_rows(self, start: int) -> list[Row]:
        """Those of the head that hold numbers, from line `start` on."""
        return [row for row in self.head if row.line >= start and row.numbers]

    def columns_in(
        self,
        blocks: Iterable[tuple[int, str]],
        rows: list[Row],
        width: int,
        places: Mapping[str, int],
        labels: dict[str, int] | None = None,
        flags: Collection[str] = (),
    ) -> Columns:
        """As `columns`, for a part of the file that begins with `rows`."""
        if width > MOST_COLUMNS:
            raise InputError(f"{self.path} has more than {MOST_COLUMNS:,} columns")
        labels = {} if labels is None else labels
        parser = BlockParser(self.dialect, self.error, rows, width, places, labels, flags)
        parts = [(np.empty((len(parser.places), 0)), np.empty(0, int))]
        parts += [parser.parse(text, start) for start, text in blocks]
        parser.finish(self.path)
        values = {
            name: np.concatenate([part[i] for part, _ in parts]) for i, name in enumerate(parser.places)
        }
        lines = np.concatenate([lines for _, lines in parts])
        return Columns(self, parser.places, values, lines, parser.words, parser.clock)

    def _refuse_summary(self, rows: list[Row], last: Row) -> None:
        """Under a column of labels, a spreadsheet's closing row of totals would pass for data."""
        alone = not any(row.cells[:1] == last.cells[:1] for row in rows if row.line < last.line)
        if alone and len(last.numbers) > 1 and _SUMMARY.fullmatch(last.cells[0]):
            raise self.error(last.line, f"{excerpt(last.text)} sums up the other rows: remove it")

    def _with_later_decimals(self) -> Self:
        """If the head holds whole numbers alone, the first fraction after it shows the decimal mark."""
        numbers = (
            cell for row in self.head for cell, value in zip(row.cells, row.values, strict=True) if value
        )
        if any(self.dialect.decimal in cell for cell in numbers):
            return self
        fraction = re.compile(r'\.\d|"-?\d+,\d' if self.dialect.separator == "," else r"[.,]\d")
        comma = dataclasses.replace(self.dialect, decimal=",")
        for _, text in self.blocks(self.head[-1].line + 1):
            if found := fraction.search(text):
                line = text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
                if len(comma.row(0, line).numbers) > len(self.dialect.row(0, line).numbers):
                    return dataclasses.replace(self, dialect=comma)
                break
        return self


def _next_block(path: PathLike, file: TextIO) -> str:
    text, rest = file.read(_BLOCK), file.readline(LONGEST_LINE)
    _require_short(path, rest)
    return text + rest


def count_lines(path: PathLike, most: int) -> int:
    """It stops once past `most`. Counting is far faster than reading, so a limit is refused quickly."""
    count = 0
    with open_text(path, MOST_BYTES) as file:
        while count <= most and (block := file.buffer.read(_HEAD_SIZE)):
            count += block.count(b"\n")
    return count


def _require_short(path: PathLike, line: str) -> None:
    if len(line) >= LONGEST_LINE:
        raise InputError(f"{path} has a line longer than {LONGEST_LINE:,} characters")
