"""Dates and clock times, as seconds."""

import contextlib
import datetime
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from geometry.errors import InputError
from geometry.tables.numbers import MISSING, TEXT

_DAY, _HOUR = 86_400, 3_600
_DATE = r"\d{1,4}([-./])\d\d?\2\d{1,4}|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}|[a-z]{3,9} \d\d?,? \d{4}"
_STAMP = re.compile(
    rf"(?:(?P<date>{_DATE})(?:T|[ _,]+|$)|(?P<days>\d{{1,5}}) days?,? )?"
    r"(?:(?P<hours>\d{1,4}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d|60))?(?:[.,](?P<fraction>\d+))?"
    r"\s?(?P<half>[AP]M)? ?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<zone>\d\d):?(?P<rest>\d\d)?)?)?",
    re.I | re.A,
)
_COMPACT = re.compile(r"((?:19|20)\d\d)([01]\d)([0-3]\d)(?:[T_]?([0-2]\d)(\d\d)(\d\d(?:[.,]\d+)?Z?))?", re.A)
_PLAIN_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y")


def _parts(cell: str, dated: bool = False) -> re.Match[str] | None:
    """20241231T235930 is a stamp anywhere, but 20241231 only in a column of dates."""
    if (compact := _COMPACT.fullmatch(cell)) and (dated or compact[4]):
        cell = compact.expand(r"\1-\2-\3 \4:\5:\6" if compact[4] else r"\1-\2-\3")
    return _STAMP.fullmatch(cell)


def has_date(cell: str) -> bool:
    return bool((stamp := _parts(cell)) and stamp["date"])


def is_stamp(cell: str) -> bool:
    """Whether it is a date, a clock time, or both."""
    return bool(cell and _parts(cell))


@dataclass
class Clock:
    """Reads one file's stamps, each as the seconds into its day and the number of its date."""

    dated: bool = False  # by a column of its own
    dates: dict[str, int] = field(default_factory=dict)
    period: int | None = _DAY  # after which times without a date start again; None for durations

    def seconds(self, cells: Sequence[str]) -> list[float]:
        known = {cell: self._seconds(cell.strip()) for cell in set(cells)}
        return [known[cell] for cell in cells]

    def days(self, cells: Sequence[str]) -> list[float]:
        """Places in `dates`; NaN where there is no date."""
        known = {cell: self._day(cell.strip()) for cell in set(cells)}
        return [known[cell] for cell in cells]

    def _day(self, cell: str) -> float:
        stamp = _parts(cell, self.dated)
        if stamp and stamp["date"]:
            return self.dates.setdefault(stamp["date"], len(self.dates))
        return TEXT if self.dated and cell.lower() not in MISSING else math.nan

    def _seconds(self, cell: str) -> float:
        if cell.lower() in MISSING or cell.lower() == "nan":
            return math.nan
        if not (stamp := _parts(cell)):
            return TEXT
        days, hours, minutes, seconds, zone, rest = (
            int(stamp[part] or 0) for part in ("days", "hours", "minutes", "seconds", "zone", "rest")
        )
        if stamp["hours"] and not stamp["seconds"]:
            if stamp["fraction"]:  # as Excel shortens a time
                hours, minutes, seconds, self.period = 0, hours, minutes, _HOUR
            elif not (self.dated or stamp["date"] or stamp["half"]):
                return TEXT  # hours and minutes, or minutes and seconds
        if stamp["half"]:
            hours = hours % 12 + 12 * (stamp["half"].upper() == "PM")
        if stamp["days"]:
            self.period = None
        ahead = (_HOUR * zone + 60 * rest) * (-1 if stamp["sign"] == "-" else 1)
        whole = _DAY * days + _HOUR * hours + 60 * minutes + seconds - ahead
        return whole + float(f"0.{stamp['fraction'] or 0}")


@dataclass(frozen=True)
class Stamps:
    clock: Clock
    seconds: np.ndarray
    days: np.ndarray | None = None  # places in the clock's dates; None for the first of them

    @classmethod
    def of_text(cls, stamp: str) -> Stamps:
        clock = Clock()
        return cls(clock, np.array(clock.seconds([stamp])), np.array(clock.days([stamp])))

    @classmethod
    def of_array(cls, given: Any) -> Stamps | None:
        """Of NumPy's, pandas' or Python's dates and durations. Gives None for anything else."""
        try:
            array = np.asarray(given)
        except ValueError:  # rows of unequal length
            return None
        first = (
            next((item for item in array.flat if item is not None), None) if array.dtype == object else None
        )
        if isinstance(first, datetime.date | datetime.timedelta):
            import pandas as pd

            if isinstance(first, datetime.timedelta):
                array = pd.to_timedelta(array.ravel()).to_numpy().reshape(array.shape)
            else:
                array = (
                    pd.to_datetime(array.ravel(), utc=True).tz_localize(None).to_numpy().reshape(array.shape)
                )
        if array.dtype.kind not in "mM":
            return None
        second = np.timedelta64(1, "s")
        if array.dtype.kind == "m" or np.isnat(array).all():
            elapsed = array if array.dtype.kind == "m" else array - array
            return cls(Clock(period=None), np.asarray(elapsed / second))
        midnight = np.nanmin(array).astype("datetime64[D]")
        return cls(Clock(dates={str(midnight): 0}), np.asarray((array - midnight) / second))


def from_the_first(parts: Sequence[Stamps]) -> tuple[list[np.ndarray], str | None]:
    """Seconds since the earliest stamp of all, and that stamp. Durations stay as they are, with no stamp."""
    if len({(bool(part.clock.dates), part.clock.period is None) for part in parts}) > 1:
        raise InputError("the times are written in different ways: give all of them with a date, or none")
    period, dates = parts[0].clock.period, list({date: 0 for part in parts for date in part.clock.dates})
    if period is None:
        return [part.seconds for part in parts], None
    days = dict(zip(dates, _days_from_the_first(dates), strict=True))
    times = [part.seconds + _DAY * _days_of(part, days) for part in parts]
    known = np.unique(np.concatenate([np.unique(time) for time in times]))
    if not len(known := known[np.isfinite(known)]):
        return times, None
    first, gaps = known[0], np.diff(known)
    if not dates and gaps.max(initial=0) > period / 2 and known[-1] < period:  # the record spans midnight
        first = known[gaps.argmax() + 1]
        times = [np.where(time < first, time + period, time) for time in times]
    elif (
        not dates
        and any((np.diff(time.ravel()) < -period / 2).any() for time in times)
        and known[-1] < period
    ):
        raise InputError(
            "the clock times start again, in a record too long to tell their days: give dates too"
        )
    return [np.round(time - first, 9) for time in times], _stamp(float(first), days)


def _days_of(part: Stamps, days: dict[str, int]) -> np.ndarray | float:
    own = np.array([*(days[date] for date in part.clock.dates), np.nan])
    if len(own) == 1:
        return 0.0
    return own[0] if part.days is None else own[np.nan_to_num(part.days, nan=-1, posinf=-1).astype(int)]


def _stamp(seconds: float, days: dict[str, int]) -> str:
    """A time zone can take the first stamp into the day before its date, which an offset then says."""
    date = min(days, key=days.__getitem__, default="")
    behind = math.ceil(max(-seconds, 0) / _HOUR)
    minutes, seconds = divmod(round(seconds + behind * _HOUR, 9), 60)
    clock = f"{int(minutes) // 60:02}:{int(minutes) % 60:02}:{seconds:012.9f}".rstrip("0").rstrip(".")
    return f"{date} {clock}".strip() + (f"+{behind:02}:00" if behind else "")


def _days_from_the_first(dates: Sequence[str]) -> tuple[int, ...]:
    """Day first or month first: whichever reads every date, if it matters."""
    readings = set()
    for day_first in (True, False):
        days = [day for date in dates if (day := _ordinal(date, day_first))]
        if len(days) == len(dates):
            first = min(days, default=0)
            readings.add(tuple(day - first for day in days))
    if len(readings) != 1:
        unread = [date for date in dates if not (_ordinal(date, True) or _ordinal(date, False))]
        cause = f"{unread[0]!r} is not a date" if unread else f"{dates[-1]!r} may have the day or month first"
        raise InputError(f"{cause}: write dates as 2024-12-31")
    return readings.pop()


def _ordinal(date: str, day_first: bool) -> int | None:
    order = "%d %m" if day_first or "." in date else "%m %d"
    for form in (*_PLAIN_DATES, f"{order} %Y", f"{order} %y"):
        with contextlib.suppress(ValueError):
            return datetime.datetime.strptime(re.sub(r"[-./, ]+", " ", date), form).toordinal()
    return None
