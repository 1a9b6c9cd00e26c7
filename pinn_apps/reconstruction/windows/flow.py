"""The result of a reconstruction in windows."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pinn_apps.errors import InputError
from pinn_apps.io import migrations, storage
from pinn_apps.io.points import as_points
from pinn_apps.reconstruction.flow import ReconstructedFlow
from pinn_apps.reconstruction.kept_readings import Columns, KeptReadings
from pinn_apps.reconstruction.loads.stored import (
    checked_times,
    force_table,
    in_view,
    require_loads,
    wall_frames,
    wall_table,
)
from pinn_apps.reconstruction.sensors.layout import sample
from pinn_apps.reconstruction.sensors.region import MARGIN
from pinn_apps.reconstruction.windows import blend, verdict
from pinn_apps.reconstruction.windows.history import ThinnedHistory
from pinn_apps.reconstruction.windows.plan import Window
from pinn_apps.reconstruction.windows.record import Record
from pinn_apps.reconstruction.windows.regions import whole_of

Fields = dict[str, np.ndarray]

_MOST_SENSORS = 5000
_TABULATED = ("status", "doubt", "_trusted", "_error", "nu", "outliers", "steps", "solve_seconds")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WindowedFlow(ReconstructedFlow):
    """Overlapping windows, joined smoothly. It is NaN where the readings pause, or a window has no fit."""

    kind: ClassVar[str] = "windowed reconstruction"

    record: Record
    fits: Mapping[int, ReconstructedFlow]  # as they were trained, by their place in the plan
    windows: tuple[ReconstructedFlow, ...]  # those that were fitted, in order and on one gauge
    # Only its windows have these.
    scales: Any = field(init=False)
    net: Any = field(init=False)
    error_map: Any = field(init=False)
    pressure_map: Any = field(init=False)

    @classmethod
    def of(cls, record: Record, fits: Mapping[int, ReconstructedFlow]) -> Self:
        joined, plan = verdict.reconciled(record, fits), record.plan
        windows = tuple(joined.values())
        outliers = _outliers(windows)
        learned = [window.viscosity_history for window in windows if window.viscosity_history is not None]
        return cls(
            **verdict.summary(record, joined),
            outliers=len(outliers["x"]),
            settings=windows[0].settings.model_copy(update={"budget": record.budget}),
            recipe=windows[0].recipe,
            region=whole_of([window.region for window in windows], plan[0].start, plan[-1].end),
            history=ThinnedHistory.joined([each.history for each in windows], [i + 1 for i in joined]),
            viscosity_history=np.concatenate(learned) if learned else None,
            progress=(len(fits) + len(record.failures)) / len(plan),
            fingerprint=record.fingerprint,
            kept=KeptReadings(outliers, {}, record.sample),
            record=record,
            fits=dict(sorted(fits.items())),
            windows=windows,
        )

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}; {len(self.record.plan)} windows>"

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"windows": len(self.record.plan)}

    @property
    def sensors(self) -> np.ndarray:
        places = np.unique(np.vstack([window.sensors for window in self.windows]), axis=0)
        return places[sample(len(places), _MOST_SENSORS)]

    @property
    def middle_time(self) -> float:
        """That of the record, or of the nearest window if none has a fit there."""
        time = float(self.region.low[-1] + self.region.high[-1]) / 2
        region = self.windows_at(time)[0].region
        start, end = region.low[-1], region.high[-1]
        return time if start <= time <= end else float(start + end) / 2

    def windows_at(self, time: float | None) -> tuple[ReconstructedFlow, ...]:
        """That with the greater share comes first. With no time, it is the whole record."""
        if time is None:
            return (self,)
        shares = sorted(self._shares(np.array([time], float)), key=lambda share: -share.weight[0])
        return tuple(self.windows[share.window] for share in shares)

    def evaluate(self, points: ArrayLike) -> Fields:
        return self._blended(self._points(points), ReconstructedFlow.evaluate)

    def vorticity(self, points: ArrayLike) -> np.ndarray:
        return self._blended(self._points(points), lambda window, x: {"": window.vorticity(x)})[""]

    def gradients(self, points: ArrayLike) -> Fields:
        points = self._points(points)
        found = self._blended(points, ReconstructedFlow.gradients)
        for window, rows, _, rate in self._shares(points[:, -1]):
            if (changing := rate != 0).any():
                values = self.windows[window].evaluate(points[rows[changing]])
                for name in self.quantities[: self.region.space]:
                    found[f"d{name}_dt"][rows[changing]] += rate[changing] * values[name]
        return found

    def uncertainty(self, points: ArrayLike) -> np.ndarray:
        return self._blended(self._points(points), lambda window, x: {"": window.uncertainty(x)})[""]

    def pressure_uncertainty(self, points: ArrayLike) -> np.ndarray:
        """The expected error in the pressure less its spatial mean, as an rms over each window."""
        return self._blended(self._points(points), lambda window, x: {"": window.pressure_uncertainty(x)})[""]

    def stresses(self, points: ArrayLike) -> Fields:
        return self._blended(self._points(points), ReconstructedFlow.stresses)

    def forces(self, times: ArrayLike | None = None) -> Fields:
        return self._blended_loads(times, force_table)

    def wall(self, times: ArrayLike | None = None) -> Fields:
        return in_view(self._blended_loads(times, wall_table))

    def _blended_loads(
        self, times: ArrayLike | None, table: Callable[[ReconstructedFlow, np.ndarray], Fields]
    ) -> Fields:
        """A `table` has the same rows at each time, in every window."""
        require_loads(self)
        fitted = [window for window in self.windows if window.loads]
        frames = np.unique(np.concatenate([window.loads.frames for window in self.windows if window.loads]))
        frames = wall_frames(frames) if table is wall_table else frames
        given = frames if times is None else checked_times(self, times)
        blank = table(fitted[0], fitted[0].region.low[-1:])

        def by_time(window: ReconstructedFlow, points: np.ndarray) -> Fields:
            found = {name: np.full((len(points), len(blank["t"])), np.nan) for name in blank}
            low, high = window.region.low[-1], window.region.high[-1]
            rows = abs(points[:, 0] - (low + high) / 2) <= (high - low) * (0.5 + MARGIN)
            if window.loads and rows.any():
                for name, column in table(window, points[rows, 0]).items():
                    found[name][rows] = column.reshape(rows.sum(), -1)
            return found

        found = {name: each.ravel() for name, each in self._blended(given[:, None], by_time).items()}
        return found | {"t": given.repeat(len(blank["t"])), "body": np.tile(blank["body"], len(given))}

    def window_table(self) -> pd.DataFrame:
        """A row for each window, numbered from 1, with its span, its verdicts and its expected errors."""
        rows, joined = [], dict(zip(self.fits, self.windows, strict=True))
        for index, window in enumerate(self.record.plan):
            row: dict[str, Any] = {"window": index + 1, "start": window.start, "end": window.end}
            if index in joined:
                own = joined[index].summary()
                row |= {name: value for name, value in own.items() if name.endswith(_TABULATED)}
            else:
                why = verdict.unfitted(self.record, index)
                row |= {"status": "unfitted", "doubt": why, "pressure_trusted": False, "pressure_doubt": why}
            if seam := self.record.seams.get(index):
                row |= {"seam_velocity": seam.velocity, "seam_pressure": seam.pressure}
            rows.append(row)
        table = pd.DataFrame(rows)
        if not self.region.bodies:
            table = table.drop(columns=[name for name in table if name.startswith(("forces", "wall"))])
        return table[sorted(table.columns, key=lambda name: name.endswith("doubt"))]

    def _points(self, points: ArrayLike) -> np.ndarray:
        return as_points(points, self.region.coordinates, self.units == "SI")

    def _shares(self, times: np.ndarray) -> list[blend.Share]:
        return list(blend.shares([self.record.plan[index] for index in self.fits], times))

    def _blended(
        self, points: np.ndarray, compute: Callable[[ReconstructedFlow, np.ndarray], Fields]
    ) -> Fields:
        """The weighted sum of what each window gives. A field that one of them lacks is NaN in its span."""
        blank = compute(
            next((each for each in self.windows if each.pressure_gauge), self.windows[0]), points[:0]
        )
        start = np.where(np.isfinite(points[:, -1]), 0.0, np.nan)
        found = {name: np.add.outer(start, np.zeros(empty.shape[1:])) for name, empty in blank.items()}
        for window, rows, weight, _ in self._shares(points[:, -1]):
            values = compute(self.windows[window], points[rows])
            for name, total in found.items():
                total[rows] += (weight * values[name].T).T if name in values else np.nan
        return found

    def save(self, folder: storage.PathLike) -> None:
        """With `windows.csv`."""
        storage.write_text(
            Path(folder) / "windows.csv", self.window_table().to_csv(index=False, lineterminator="\n")
        )
        super().save(folder)

    def _stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Each window as a reconstruction of its own, with its format, so that those migrations serve."""
        record, arrays = self.record.to_stored()
        windows, kind = {}, ReconstructedFlow.kind
        for index, fit in self.fits.items():
            facts, own = fit._stored()
            windows[str(index)] = {"format": migrations.current_format(kind), "kind": kind, **facts}
            arrays |= {f"{index}/{name}": array for name, array in own.items()}
        used = {"settings": self.settings.model_dump(), "recipe": self.recipe.model_dump()}
        return {"record": record, "windows": windows, **used}, arrays

    @classmethod
    def from_stored(cls, facts: Mapping[str, Any], arrays: Mapping[str, Any]) -> Self:
        parts: dict[str, dict[str, np.ndarray]] = {"": {}}
        for key, array in arrays.items():
            index, _, name = key.rpartition("/")
            parts.setdefault(index, {})[name] = array
        fits = {}
        for index, own in facts["windows"].items():
            if own["format"] > migrations.current_format(own["kind"]):
                raise InputError("its windows have a newer format than this release reads: upgrade pinn-apps")
            migrations.migrate(own, parts[index])
            fits[int(index)] = stored_window(own, parts[index])
        return cls.of(Record.from_stored(facts["record"], parts[""]), fits)


def stored_window(facts: Mapping[str, Any], arrays: Mapping[str, Any]) -> ReconstructedFlow:
    fit = ReconstructedFlow.from_stored(facts, arrays)
    return dataclasses.replace(fit, history=ThinnedHistory(**vars(fit.history)))


def _outliers(windows: tuple[ReconstructedFlow, ...]) -> Columns:
    """A reading in an overlap is judged by the window that has the greater share there."""
    edges = blend.handovers([Window(window.region.low[-1], window.region.high[-1]) for window in windows])
    parts = []
    for window, start, end in zip(windows, edges, edges[1:], strict=False):
        columns = window.kept.outliers
        parts.append(
            {name: column[(columns["t"] >= start) & (columns["t"] < end)] for name, column in columns.items()}
        )
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
