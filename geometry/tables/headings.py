"""A table's header: which row it is, and which column gives each quantity."""

import re
import statistics
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType

from geometry.tables.columns import TextTable
from geometry.tables.dialect import SPACED, Dialect, Row
from geometry.tables.spellings import meaning
from geometry.tables.text import excerpt
from geometry.tables.units import BRACKETS, is_temperature, stated, unit_factor, unit_in

# What a user says of the columns: the heading of each quantity, or nothing for a column to ignore.
Choices = Mapping[str, str]
NO_CHOICES: Choices = MappingProxyType({})
UNITLESS = ("sensor", "frame", "date", "valid", "mask")

_LONGEST_HEADER = 20_000  # characters


@dataclass(frozen=True)
class Heading:
    place: int
    text: str
    unit: str  # as written; empty where there is none

    @property
    def bare(self) -> str:
        """The text without anything in brackets."""
        return BRACKETS.sub("", self.text).strip()


def places_of(heading: str, names: Sequence[str]) -> list[int]:
    """Where a heading that a user typed stands: as it is, in any case, without its unit, or by number."""
    for spelt in (str.strip, str.casefold, lambda name: BRACKETS.sub("", name).strip().casefold()):
        if places := [place for place, name in enumerate(names) if spelt(name) == spelt(heading)]:
            return places
    return [int(heading) - 1] if re.fullmatch(r"[1-9]\d{0,3}", heading) and int(heading) <= len(names) else []


def understood(
    names: Sequence[str], units: Sequence[str] = (), choices: Choices = NO_CHOICES
) -> dict[str, list[Heading]]:
    """Every column of each quantity. `units` are those that stand apart from the names."""
    units = [unit.strip("[]() ") for unit in units] + [""] * len(names)
    found: dict[str, list[Heading]] = {}
    taken = {
        place
        for name, heading in choices.items()
        for place in places_of(heading or name, names)
        if heading or name == names[place] or not meaning(name)  # `T=` is not `t=`
    }
    for place, name in enumerate(_untagged(names)):
        if place not in taken and (known := meaning(name)):
            unit = known[1] or stated(units[place], known[0])
            found.setdefault(known[0], []).append(Heading(place, names[place], unit))
    found = _without_namesakes(found)
    for name, heading in choices.items():
        if not heading:
            found.pop(name, None)
        elif places := places_of(heading, names):
            found[name] = [
                Heading(place, names[place], unit_in(names[place], name) or stated(units[place], name))
                for place in places
            ]
    return found


def _untagged(names: Sequence[str]) -> list[str]:
    """Without what all headings share, as in x_test and y_test, or ParaView's avg(U (0)) and avg(X)."""
    if any(name.rstrip(")").endswith(" (0") for name in names):
        names = [re.sub(r" \((\d)\)$", r":\1", re.sub(r"^avg\((.*)\)$", r"\1", name)) for name in names]
    tags = [name.rpartition("_")[2] for name in names if "_" in name]
    tag = "_" + statistics.mode(tags) if tags and not any(map(meaning, names)) else "\0"
    return [name.removesuffix(tag) for name in names]


def _without_namesakes(found: dict[str, list[Heading]]) -> dict[str, list[Heading]]:
    """Leave out a speed called U or V beside its components, a temperature T, and a time step in seconds."""
    plain = {name: [h for h in found.get(name, []) if h.bare.lower() == name] for name in "uv"}
    if not all(plain.values()):
        for name in found.keys() & plain.keys():
            found[name] = [heading for heading in found[name] if heading not in plain[name]] or found[name]
    times = [heading for heading in found.pop("t", []) if not is_temperature(heading.unit)]
    others = [heading for heading in times if heading.text != "T"]
    from_paraview = any(heading.text.startswith("Points") for heading in found.get("x", []))
    if times := others if others or from_paraview else times:
        found["t"] = times
    if counts := [h for h in found.pop("frame", []) if not isinstance(unit_factor("t", h.unit), float)]:
        found["frame"] = counts
    return found


def best_of(quantity: str, headings: Sequence[Heading]) -> Heading:
    """Physical units come before pixels, and pixels before indices. Raises `ValueError` if in doubt."""

    def rank(heading: Heading) -> tuple[bool, ...]:
        factor = unit_factor(quantity, heading.unit)
        bare = heading.bare.lower()
        plain = bare in ("time", "timestamp", "sensor", "probe") or bare.endswith("id")
        return isinstance(factor, float), factor is not None, bare == quantity, "mean" not in bare, plain

    best, *others = sorted(headings, key=rank, reverse=True)
    if others and rank(others[0]) == rank(best):
        both = f"{excerpt(best.text)} and {excerpt(others[0].text)}"
        raise ValueError(f"the columns {both} both give {quantity}: keep one")
    if best.unit and quantity not in UNITLESS and unit_factor(quantity, best.unit) is None:
        raise ValueError(f"unknown unit {excerpt(best.unit)} for {quantity}")
    return best


@dataclass(frozen=True)
class Header:
    """The row that names a table's columns."""

    row: Row
    names: tuple[str, ...]
    start: int  # the line after it, and after its row of units
    found: dict[str, list[Heading]]  # every column of each quantity
    choices: Choices = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        row: Row,
        names: Collection[str],
        start: int,
        units: Sequence[str] = (),
        choices: Choices = NO_CHOICES,
    ) -> Header:
        names = list(names)
        while names and not names[-1]:
            names.pop()
        return cls(row, tuple(names), start, understood(names, units, choices), choices)

    def pick(self, table: TextTable, quantity: str, remedy: str = "") -> Heading:
        """The one column of a quantity. `remedy` ends the message if there is no such one."""
        if quantity not in self.found:
            wanted = excerpt(self.choices[quantity]) if self.choices.get(quantity) else quantity
            cause = f"there is no column {wanted} among {excerpt(', '.join(self.names))}"
            raise table.error(self.row.line, cause + (f": {remedy}" if remedy else ""))
        try:
            return best_of(quantity, self.found[quantity])
        except ValueError as error:
            tied = remedy and len(self.found[quantity]) > 1
            raise table.error(self.row.line, str(error) + (f", or {remedy}" if tied else "")) from None


def find_header(table: TextTable, choices: Choices = NO_CHOICES) -> Header | None:
    """The row above the data that names the most quantities, at least two."""
    headers: list[Header] = []
    for row, following in zip(table.head, [*table.head[1:], None], strict=True):
        if headers and len(row.numbers) > row.values.count(None):
            break
        for names in _namings(table, row):
            if len(Header.of(row, names, row.line, choices=choices).found) < 2:
                continue
            units = following.cells if following and _is_units_row(following) else ()
            start = (following.line if following and units else row.line) + 1
            units = units[len(units) > len(names) and units[0] in "#%" :]
            header = Header.of(row, names, start, units, choices)
            if len(header.found) > 1:
                headers.append(header)
    if not headers:
        return None
    fullest = max(reversed(headers), key=lambda header: len(header.found))
    width, least = _width(table, fullest.start), max(2, len(fullest.found) - 1)
    ways = [header for header in headers if header.row is fullest.row and len(header.found) >= least]
    best = max(reversed(ways), key=lambda header: (len(header.names) == width, len(header.found)))
    _require_aligned(table, best, width)
    return best


def _width(table: TextTable, start: int) -> int:
    """Of the rows of numbers from line `start` on."""
    rows = [row for row in table.head if row.line >= start and len(row.numbers) > 1]
    rows = [row for row in rows if row.cells[0] not in ("#", "%")]
    return statistics.mode(len(row.cells) for row in rows) if rows else 0


def _require_aligned(table: TextTable, header: Header, width: int) -> None:
    """Between spaces, a heading of two words would shift every column after it."""
    if table.dialect.separator is None and 0 < width < len(header.names) and "=" not in header.row.text:
        known = {heading.place for headings in header.found.values() for heading in headings}
        if max(known) >= len(known) or len(header.names) > len(known) + 1:
            cause = (
                f"there are {len(header.names)} headings for {width} columns: quote those that hold spaces"
            )
            raise table.error(header.row.line, cause)


def _namings(table: TextTable, row: Row) -> list[list[str]]:
    """A header is often typed with another separator than the numbers, or behind a comment mark."""
    if row.numbers or len(row.text) > _LONGEST_HEADER:
        return []
    text = row.text.lstrip("#% \t")
    namings = [Dialect(separator, ".").cells(text) for separator in (None, ",", ";", "\t")]
    if table.dialect.separator is None:
        phrases = _phrases(SPACED.cells(text))
        namings = [re.split(r"\s{2,}", text), _up_to_units(phrases), phrases, *namings]
    if row.text[0] not in "#%":
        return [*namings, list(row.cells)]
    counted = [list(row.cells)] if row.cells[0] == "#" and table.dialect.separator else []  # a column `#`
    return [*counted, *namings, table.dialect.cells(text)]


def _phrases(words: Sequence[str]) -> list[str]:
    """With the words of a known heading joined, as in `Elapsed time` or `x mm`."""
    names: list[str] = []
    for word in words:
        apart = {known[0] for part in (*names[-1:], word) if (known := meaning(part))}  # u and v are not uv
        if names and len(apart) < 2 and meaning(f"{names[-1]} {word}"):
            names[-1] += f" {word}"
        else:
            names.append(word)
    return names


def _up_to_units(words: Sequence[str]) -> list[str]:
    """With unknown words joined as far as their unit, as in `Vector type [-]`."""
    names: list[str] = []
    for word in words:
        name = word
        while word.endswith(("]", ")")) and names and not (meaning(word) or meaning(names[-1])):
            if names[-1].endswith(("]", ")")):
                break
            name = f"{names.pop()} {name}"
        names.append(name)
    return names


def _is_units_row(row: Row) -> bool:
    if len(row.text) > _LONGEST_HEADER or not set(row.numbers) <= {1}:  # 1 is the unit of a ratio
        return False
    units = [cell.strip("[]() ") for cell in row.cells]
    known = any(unit_factor(quantity, unit) is not None for unit in units for quantity in "xut")
    return known or (not row.numbers and "-" in units)
