"""The flow that sensors are placed for: readings that are still to be fitted, or a run. Light to import."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pinn_apps.errors import InputError
from pinn_apps.io import storage
from pinn_apps.io.loading import load
from pinn_apps.io.migrations import migrate
from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.measurements import Measurements
from pinn_apps.reconstruction.readers import read_measurements
from pinn_apps.reconstruction.sensors.region import Region
from pinn_apps.reconstruction.settings import ReconstructionSettings

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

_SAME_VISCOSITY = 0.1  # a learned one is not exact, and so small a change moves no sensor


@dataclass(frozen=True, eq=False, repr=False)
class Pilot:
    source: Any  # `Measurements`, a run's folder, or a flow
    settings: ReconstructionSettings  # as they were given
    region: Region
    units: str

    @classmethod
    def of(cls, given: Any, settings: ReconstructionSettings) -> Self:
        """From what `read_measurements` takes or gives, or from a reconstruction or a placement."""
        source: Any
        if folder := run_folder(given):
            source, (facts, region) = folder, _opened(folder)
        elif hasattr(given, "solve_seconds") and hasattr(given, "sensors"):
            source = flow = _one_flow(given)
            facts, region = {"result": flow.summary(), "settings": dict(flow.settings)}, flow.region
        else:
            if not isinstance(given, Measurements):
                files = given if isinstance(given, list | tuple) else [given]
                given = read_measurements(*files)
            return cls(given, settings, ReconstructionCase.of(given, settings).region, given.units)
        _require_as_fitted(
            settings, ReconstructionSettings.checked(facts["settings"]), facts["result"], region
        )
        return cls(source, settings, region, facts["result"]["units"])

    @property
    def fitted(self) -> bool:
        return not isinstance(self.source, Measurements)

    def flow(self) -> ReconstructedFlow:
        """Of one that is fitted."""
        return _one_flow(load(self.source)) if isinstance(self.source, Path) else self.source


def run_folder(given: Any) -> Path | None:
    """The folder, if `given` names that of a run, or its model."""
    if not isinstance(given, str | os.PathLike):
        return None
    folder = path.parent if (path := Path(given)).name == storage.MODEL_FILE else path
    return folder if os.path.isfile(folder / storage.MODEL_FILE) else None  # noqa: PTH113 (Path can raise)


def part(arrays: Mapping[str, np.ndarray], name: str, mark: str = ".") -> dict[str, np.ndarray]:
    return {key.partition(mark)[2]: value for key, value in arrays.items() if key.startswith(name + mark)}


def middle[T](windows: Iterable[T]) -> T:
    """The one that stands for a long record."""
    listed = list(windows)
    return listed[len(listed) // 2]


def _one_flow(run: Any) -> ReconstructedFlow:
    return middle(run.fits.values()) if hasattr(run, "fits") else getattr(run, "pilot", run)


def _opened(folder: Path) -> tuple[dict[str, Any], Region]:
    """A run's facts and region, without its network, which is slow to import."""
    facts, arrays = storage.read_model(folder)
    try:
        if facts["kind"] == "placement":
            migrate(facts := facts["pilot"], arrays := part(arrays, "pilot"))
        elif facts["kind"] == "windowed reconstruction":
            index = middle(facts["windows"])
            migrate(facts := facts["windows"][index], arrays := part(arrays, index, "/"))
        if facts["kind"] == "reconstruction":
            return {key: facts[key] for key in ("settings", "result")}, Region.from_arrays(
                part(arrays, "region")
            )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"the model in {folder} is damaged: {error}") from error
    raise InputError(f"{folder} holds a {facts['kind']} run, and a pilot is a reconstruction or a placement")


def _require_as_fitted(
    given: ReconstructionSettings, own: ReconstructionSettings, result: Mapping[str, Any], region: Region
) -> None:
    """The settings of a run may be repeated, but not changed."""
    box = np.column_stack([region.low, region.high])[: region.space].ravel()
    known: dict[str, Any] = dict(own) | {
        "box": tuple(box.tolist()),
        "nu": result["nu"] or own.nu,
        "closure": result["closure"],
    }
    for name in sorted(given.model_fields_set - {"budget"}):
        value = getattr(given, name)
        if value in (None, (), known[name], getattr(own, name)):
            continue
        if name == "nu" and isinstance(value, float):
            if known[name] == "learn" or abs(value / known[name] - 1) < _SAME_VISCOSITY:
                continue
        elif name == "box" and len(value) == len(box) and np.allclose(value, box, 0, 1e-6 * np.ptp(box)):
            continue
        raise InputError(
            f"the pilot is a run whose {name} is {known[name] or 'not set'}, not {value}: "
            "leave that out, or give the pilot's measurement files"
        )
