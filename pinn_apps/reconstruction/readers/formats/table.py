"""Plain tables, ParaView's CSV among them, and what all formats with named columns share."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from geometry.tables.blocks import holds_stamps, needs_dates
from geometry.tables.columns import Columns, TextTable
from geometry.tables.dialect import Row
from geometry.tables.headings import UNITLESS, Choices, Header, Heading, find_header
from geometry.tables.text import excerpt
from geometry.tables.units import FRAME
from pinn_apps.reconstruction.measurements import COMPONENTS, SPACE, STRESSES
from pinn_apps.reconstruction.readers.flags import FLAGS, ROLES, Flags, flag_places, take_flags
from pinn_apps.reconstruction.readers.frame import Frame
from pinn_apps.reconstruction.readers.repeats import find_hidden_times
from pinn_apps.reconstruction.readers.tracks import is_track

NAME = "table"


def recognises(table: TextTable) -> bool:
    return True


def read(table: TextTable, choices: Choices) -> list[Frame]:
    return [read_named(table, require_header(table, choices))]


def require_header(table: TextTable, choices: Choices) -> Header:
    if header := find_header(table, choices):
        return header
    above = [
        row
        for row, below in zip(table.head, table.head[1:], strict=False)
        if below.numbers and not row.numbers
    ]
    row = (above or table.head)[0]
    raise table.error(
        row.line,
        f"expected a header that names the columns, such as t,x,y,u,v, not {excerpt(row.text)}: "
        "or name each by its heading or number, as in --column x=1",
    )


def read_named(table: TextTable, header: Header, flags: Flags = FLAGS) -> Frame:
    """The table under `header`, with no text among its rows."""
    layout, labels = Layout.of(table, header, flags), dict[str, int]()
    columns = table.columns(header.start, len(header.names), layout.places, labels, flags)
    frame = layout.frame(columns.values)
    frame.labels, frame.clock = list(labels), columns.clock
    layout.require_numbers(columns, frame)
    columns.require_no_words(header.row)
    if frame.clock:
        frame.units["t"] = "s"
    find_hidden_times(
        frame, lambda rows: cells_of(table.rows_at(columns.lines[rows].tolist()), layout.ignored)
    )
    return frame


def cells_of(rows: list[Row], places: dict[str, int]) -> dict[str, list[str]]:
    return {name: ["".join(row.cells[place : place + 1]) for row in rows] for name, place in places.items()}


@dataclass(frozen=True)
class Layout:
    """What is read of a header's columns."""

    table: TextTable
    header: Header
    flags: Flags
    places: dict[str, int]
    units: dict[str, str]  # where they are named
    ignored: dict[str, int]  # by heading

    @classmethod
    def of(cls, table: TextTable, header: Header, flags: Flags = FLAGS) -> Layout:
        marks = flag_places(header.names, header.choices, flags)
        headings = _timed(table, header, _picked(table, header, len(marks)))
        units = {name: h.unit for name, h in headings.items() if h.unit and name not in UNITLESS}
        places = {name: heading.place for name, heading in headings.items()} | marks
        if "frame" in places:
            places["t"], units["t"] = places.pop("frame"), FRAME
        ignored = {
            name or f"column {place + 1}": place
            for place, name in enumerate(header.names)
            if place not in places.values()
        }
        return cls(table, header, flags, places, units, ignored)

    def frame(self, values: dict[str, np.ndarray]) -> Frame:
        """With the flag columns turned into `valid`."""
        columns = dict(values)
        valid = take_flags(self.table.path, columns, self.flags)
        frame = Frame(self.table.path, columns, valid, dict(self.units))
        frame.headings, frame.ignored = list(self.header.names), list(self.ignored)
        vectors = [name for name in (*SPACE, *COMPONENTS) if name in self.places]
        if self.units.keys() & vectors and any(
            "/" in self.header.names[self.places[name]] for name in vectors - self.units.keys()
        ):
            frame.unnamed_units = "unknown"  # x/D beside u in m/s is not in metres
        return frame

    def require_numbers(self, columns: Columns, frame: Frame) -> None:
        """A flagged row may hold anything but in its flags."""
        columns.require_numbers([name for name in columns.values if name in self.flags])
        columns.require_numbers([name for name in frame.columns if name in columns.values], frame.valid)


def _picked(table: TextTable, header: Header, flags: int) -> dict[str, Heading]:
    """The column of each quantity, with all that a reading needs."""
    if "z" in header.found and len(absent := {"x", "y"} - header.found.keys()) == 1:
        cause = (
            f"there is no column {absent.pop()}: call the axes of a plane x and y, and its velocity u and v"
        )
        raise table.error(header.row.line, f"{cause}, as in --column y=z --column v=w")
    found = {name: headings for name, headings in header.found.items() if name not in ROLES}
    measured = found.keys() & {*COMPONENTS, "p", *STRESSES}
    numbered = [Heading(place, name, "") for place, name in enumerate(header.names) if name.lower() == "id"]
    if numbered and not measured:
        found.setdefault("sensor", numbered)
    # Moving probes under misspelt velocities must not pass for particles.
    alone = sum(map(len, found.values())) + flags >= sum(map(bool, header.names))
    labels = found.get("sensor", [])
    tracks = labels and (alone or "sensor" in header.choices or is_track(labels[0].text))
    needed = ["x", "y", *(name for name in COMPONENTS if header.choices.get(name) and measured & {"u", "v"})]
    # A misspelt heading must not pass as an unmeasured component, which is written as an empty column.
    if (not measured and not tracks) or (measured & {"u", "v"} and "w" not in measured):
        needed += ["u", "v"]
    if "t" in found:
        found.pop("frame", None)
    header = dataclasses.replace(header, found=found)
    return {name: header.pick(table, name, f"give --column {name}=HEADING") for name in [*needed, *found]}


def _timed(table: TextTable, header: Header, headings: dict[str, Heading]) -> dict[str, Heading]:
    """With one way of telling the time: `t`, with a `date` if it is a clock time, or else `frame`."""
    rows, date = table.first_rows(header.start), headings.pop("date", None)
    if header.choices.get("t") == "":
        return {name: heading for name, heading in headings.items() if name != "frame"}
    if date and "t" in headings and needs_dates(rows, headings["t"].place):
        headings["date"] = date
    elif date and "t" not in headings and holds_stamps(rows, date.place) and _has_clock(rows, date.place):
        headings["t"] = date
        headings.pop("frame", None)
    if (time := headings.get("t")) and time.text == "T" and not time.unit and "t" not in header.choices:
        last = all(heading.place <= time.place for name, heading in headings.items() if name in ("u", "v"))
        if headings["x"].text.islower() and last and "u" in headings:
            raise table.error(header.row.line, "T may be a time or a temperature: give --column t=T, or T=")
    return headings


def _has_clock(rows: list[Row], place: int) -> bool:
    """A day alone may only say when a steady traverse was made."""
    return any(":" in cell for row in rows for cell in row.cells[place : place + 1])
