"""The result of placing sensors."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from pinn_apps.errors import InputError
from pinn_apps.io import migrations, storage
from pinn_apps.io.points import as_points
from pinn_apps.reconstruction.flow import ReconstructedFlow
from pinn_apps.reconstruction.placement.pilot import part
from pinn_apps.reconstruction.placement.rehearsal import interpolated
from pinn_apps.reconstruction.placement.settings import PlacementSettings
from pinn_apps.reconstruction.placement.sites import Zone, in_fluid


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome:
    """The keys of `result.json`, besides the counts. Errors are relative L2, of the rehearsal."""

    status: Literal["ok", "unconverged", "interrupted"] = "interrupted"
    doubt: str | None = None  # why the pilot, and so the placement, is not to be trusted
    expected_error: float | None = None  # of the velocity vector
    expected_pressure_error: float | None = None  # less its spatial mean
    rehearsal_doubt: str | None = None  # why a reconstruction from these sensors failed its own checks
    rehearsal_pressure_doubt: str | None = None  # and why its pressure did
    fixed: int  # the first so many sensors
    readings: int  # of each sensor
    notes: list[str]
    solve_seconds: float | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SensorPlacement(Outcome):
    """In the units of the pilot. One that was interrupted early has its pilot, but no `sensors`."""

    sensors: np.ndarray  # (sensors, space)
    pilot: ReconstructedFlow
    settings: PlacementSettings
    zones: tuple[Zone, ...]
    fingerprint: str  # of the demands on the sensors
    seed: int
    maps: Mapping[str, np.ndarray] = field(default_factory=dict)  # of the errors

    def __repr__(self) -> str:
        error = "" if self.expected_error is None else f"; expected error {100 * self.expected_error:.2g}%"
        return f"<SensorPlacement: {self.status}, {len(self.sensors)} sensors{error}>"

    @property
    def axes(self) -> tuple[str, ...]:
        return self.pilot.region.coordinates[: self.pilot.region.space]

    def summary(self) -> dict[str, Any]:
        figures = {"sensors": len(self.sensors), "pilot_error": self.pilot.estimated_error}
        return self._outcome() | figures | {"units": self.pilot.units}

    def evaluate(self, places: ArrayLike) -> dict[str, np.ndarray]:
        """`velocity_error` and `pressure_error`, as an rms over the record. NaN outside the fluid."""
        region = self.pilot.region
        places = as_points(places, self.axes, self.pilot.units == "SI")
        fluid = in_fluid(region, places).any(0)
        found = {f"{name}_error": np.full(len(places), np.nan) for name in ("velocity", "pressure")}
        for name, errors in self.maps.items():
            found[f"{name}_error"][fluid] = interpolated(errors, region, places[fluid])
        return found

    def save(self, folder: storage.PathLike) -> None:
        """The model, which `pinn_apps.load` opens, then the settings, `sensors.csv` and `result.json`."""
        pilot_facts, pilot_arrays = self.pilot._stored()
        used = {"settings": self.settings.model_dump(), "seed": self.seed}
        header = {"kind": "reconstruction", "format": migrations.current_format("reconstruction")}
        facts = {"result": self._outcome(), "fingerprint": self.fingerprint, "pilot": header | pilot_facts}
        parts: dict[str, Mapping[Any, np.ndarray]] = {
            "pilot": pilot_arrays,
            "maps": self.maps,
            "outlines": {index: zone.vertices for index, zone in enumerate(self.zones)},
            "heights": {index: zone.heights for index, zone in enumerate(self.zones)},
        }
        arrays = {f"{name}.{key}": array for name, held in parts.items() for key, array in held.items()}
        storage.write_model(folder, "placement", facts | used, arrays | {"sensors": self.sensors})
        used["pilot"] = {key: pilot_facts[key] for key in ("settings", "recipe")}
        storage.write_json(Path(folder) / "settings.json", used)
        if len(self.sensors):
            storage.write_columns(
                Path(folder) / "sensors.csv", dict(zip(self.axes, self.sensors.T, strict=True))
            )
        self.pilot.history.write(Path(folder) / "history.csv")
        storage.write_json(Path(folder) / storage.RESULT_FILE, self.summary())

    @classmethod
    def from_stored(cls, facts: Mapping[str, Any], arrays: Mapping[str, Any]) -> Self:
        pilot_facts, pilot_arrays = facts["pilot"], part(arrays, "pilot")
        if pilot_facts["format"] > migrations.current_format("reconstruction"):
            raise InputError("its pilot has a newer format than this release reads: upgrade pinn-apps")
        migrations.migrate(pilot_facts, pilot_arrays)
        outlines, heights = part(arrays, "outlines"), part(arrays, "heights")
        return cls(
            **facts["result"],
            sensors=arrays["sensors"],
            pilot=ReconstructedFlow.from_stored(pilot_facts, pilot_arrays),
            settings=PlacementSettings.checked(facts["settings"]),
            zones=tuple(Zone(vertices, heights[index]) for index, vertices in outlines.items()),
            fingerprint=facts["fingerprint"],
            seed=facts["seed"],
            maps=part(arrays, "maps"),
        )

    def _outcome(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in dataclasses.fields(Outcome)}
