"""Readings of a flow, in the one form that the solver takes."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from geometry.tables.times import Stamps, from_the_first
from pinn_apps.errors import InputError

SPACE = ("x", "y", "z")
COMPONENTS = ("u", "v", "w")
STRESSES = ("uu", "uv", "uw", "vv", "vw", "ww")
COLUMNS = ("t", *SPACE, *COMPONENTS, "p", *STRESSES, "sensor")
_LABELS = ("sensor", "frame")

Units = Literal["as given", "SI", "pixels"]


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """One reading a row. Build it with `from_arrays` or `pinn_apps.read_measurements`.

    Every coordinate is finite. NaN elsewhere means not measured, and each row has something measured.
    """

    axes: tuple[str, ...]  # x, y[, z][, t]: time comes last, as in DeepXDE
    points: np.ndarray  # (readings, axes)
    velocity: np.ndarray  # (readings, dimensions)
    pressure: np.ndarray | None = None  # (readings,); not divided by density, unless `kinematic_pressure`
    stresses: Mapping[str, np.ndarray] = field(default_factory=dict)  # velocity covariances, by name
    sensor: np.ndarray | None = None  # (readings,) whole numbers from 0, one for each identifier
    out_of_plane: np.ndarray | None = None  # (readings,) w of stereo readings on one plane
    frame: np.ndarray | None = None  # (readings,) whole numbers from 0: which were taken together, if pooled
    masked: np.ndarray | None = None  # (positions, dimensions) grid nodes that the files mask as solid
    dropped: int = 0  # rows that were flagged, masked or empty
    units: Units = "as given"
    kinematic_pressure: bool = False
    start: str | None = None  # the date or clock time at which t is 0, if the times were given as such
    ignored: tuple[str, ...] = ()  # the headings of columns that were not read
    notes: tuple[str, ...] = ()  # what a user should know about how the input was understood

    @classmethod
    def from_arrays(
        cls, *, masked: ArrayLike | None = None, units: Units = "as given", **columns: Any
    ) -> Self:
        """From arrays that broadcast together, named as the columns of a plain table.

        `x`, `y` and a velocity component are required. Rows with nothing measured are dropped and counted.
        One value of `t` means steady flow, and one value of `z` means a plane. Dates become seconds from the
        first. Vectors of one length are columns, whichever way they lie. `frame` labels pooled fields.
        """
        start = None
        if stamps := Stamps.of_array(columns.get("t")):
            (columns["t"],), start = from_the_first([stamps])
        values = _flat(columns)
        labels = {name: values.pop(name) for name in _LABELS if name in values}
        coordinates = [name for name in (*SPACE, "t") if name in values]
        placed = np.logical_and.reduce([~np.isnan(values[name]) for name in coordinates])
        measured = np.logical_or.reduce([~np.isnan(values[name]) for name in values.keys() - coordinates])
        keep = placed & measured
        if not keep.any():
            raise InputError("there are no valid readings")
        if not keep.all():
            values = {name: column[keep] for name, column in values.items()}
            labels = {name: column[keep] for name, column in labels.items()}
        values = {name: column for name, column in values.items() if not np.isnan(column).all()}
        if not values.keys() & COMPONENTS:
            raise InputError("there are no valid velocity readings")

        extent = max(np.ptp(values["x"]), np.ptp(values["y"]))
        dimensions = 3 if "z" in values and np.ptp(values["z"]) > 1e-9 * extent else 2
        axes = SPACE[:dimensions] + ("t",) * bool("t" in values and np.ptp(values["t"]) > 0)
        # The caller may reuse its arrays. Those that are stacked below are copied there.
        values |= {name: values[name].copy() for name in values.keys() - {*SPACE, "t", "u", "v"}}
        unmeasured = np.broadcast_to(np.nan, values["x"].shape)
        return cls(
            axes,
            np.column_stack([values[name] for name in axes]),
            np.column_stack([values.get(name, unmeasured) for name in COMPONENTS[:dimensions]]),
            pressure=values.get("p"),
            stresses={n: values[n] for n in STRESSES if n in values and (dimensions == 3 or "w" not in n)},
            sensor=_numbered(labels.get("sensor")),
            frame=_numbered(labels.get("frame")),
            out_of_plane=values.get("w") if dimensions == 2 else None,
            masked=None if masked is None else np.atleast_2d(np.asarray(masked, float))[:, :dimensions],
            dropped=int(len(keep) - keep.sum()),
            units=units,
            start=start,
        )

    def __len__(self) -> int:
        return len(self.points)

    def __repr__(self) -> str:
        return f"<Measurements: {len(self)} readings over {', '.join(self.axes)}; units {self.units}>"

    @property
    def dimensions(self) -> int:
        return self.velocity.shape[1]

    @property
    def steady(self) -> bool:
        return "t" not in self.axes

    @property
    def components(self) -> tuple[str, ...]:
        return COMPONENTS[: self.dimensions]

    @property
    def positions(self) -> np.ndarray:
        """The points without their time."""
        return self.points[:, : self.dimensions]

    @property
    def bounds(self) -> dict[str, tuple[float, float]]:
        return {
            name: (float(column.min()), float(column.max()))
            for name, column in zip(self.axes, self.points.T, strict=True)
        }

    @property
    def flat(self) -> bool:
        """Whether the readings have no extent along some axis, so that their bounds make no box."""
        sides = np.ptp(self.positions, axis=0)
        return bool(sides.min() <= 1e-6 * sides.max())

    def describe(self) -> dict[str, Any]:
        """The figures by which a user can tell that the files were read rightly."""
        means = {
            f"mean_{name}": None if np.isnan(column).all() else float(np.nanmean(column))
            for name, column in zip(self.components, self.velocity.T, strict=True)
        }
        return {
            "samples": len(self),
            "dropped": self.dropped,
            "bounds": self.bounds,
            **means,
            "units": self.units,
            "dimensions": self.dimensions,
            "steady": self.steady,
            "pressure_readings": 0 if self.pressure is None else int(np.isfinite(self.pressure).sum()),
            "stresses": list(self.stresses),
            "masked_nodes": 0 if self.masked is None else len(self.masked),
            "ignored_columns": list(self.ignored),
            "notes": list(self.notes),
        }

    def columns(self) -> dict[str, np.ndarray]:
        """As a plain table, in the order of `COLUMNS`."""
        columns: dict[str, Any] = {"w": self.out_of_plane, "p": self.pressure, "sensor": self.sensor}
        columns |= dict(zip(self.axes + self.components, [*self.points.T, *self.velocity.T], strict=True))
        columns |= self.stresses
        return {name: columns[name] for name in COLUMNS if columns.get(name) is not None}

    def take(self, rows: Any) -> Self:
        """The readings that an index array, mask or slice picks."""
        by_row = ("points", "velocity", "pressure", "sensor", "frame", "out_of_plane")
        picked = {name: getattr(self, name)[rows] for name in by_row if getattr(self, name) is not None}
        stresses = {name: column[rows] for name, column in self.stresses.items()}
        return dataclasses.replace(self, stresses=stresses, **picked)


def _flat(columns: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Equally long columns, checked. A masked array's hidden entries become NaN."""
    given = {name: column for name, column in columns.items() if column is not None}
    if unknown := sorted(given.keys() - {*COLUMNS, *_LABELS}):
        raise InputError(f"unknown column {unknown[0]}: choose from {', '.join(COLUMNS)}")
    if missing := [name for name in ("x", "y") if name not in given]:
        raise InputError(f"the column {missing[0]} is missing")
    if not given.keys() & COMPONENTS:
        raise InputError("there is no velocity column: give u and v")
    for name, column in given.items():
        given[name] = np.asarray(column) if name in _LABELS else _numbers(name, column)
    arrays = [column for column in given.values() if column.size != 1]
    vectors = len({column.size for column in arrays}) == 1 and all(c.size in c.shape for c in arrays)
    # Broadcasting (5,) with (5, 1) would put each of five velocities in five places.
    if vectors and any(given[name].size > 1 for name in given.keys() & {"u", "v"}):
        given = {name: column.ravel() for name, column in given.items()}
    try:
        shape = np.broadcast_shapes(*(column.shape for column in given.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {column.shape}" for name, column in given.items())
        raise InputError(f"the columns differ in shape: {shapes}") from None
    return {name: np.broadcast_to(column, shape).ravel() for name, column in given.items()}


def _numbers(name: str, column: Any) -> np.ndarray:
    try:
        if np.asarray(column).dtype.kind in "mMc":
            raise TypeError
        numbers: np.ndarray = np.ma.asarray(column, float).filled(np.nan)
    except TypeError, ValueError:
        raise InputError(f"{name} must hold numbers") from None
    if np.isinf(numbers).any():
        raise InputError(f"{name} holds an infinite value")
    return numbers


def _numbered(labels: np.ndarray | None) -> np.ndarray | None:
    if labels is None:
        return None
    labels = labels.astype(str) if labels.dtype == object else labels
    return np.searchsorted(np.unique(labels), labels)
