"""What a long record's result holds besides the fits of its windows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pinn_apps.reconstruction.flow import ReconstructedFlow
from pinn_apps.reconstruction.kept_readings import Columns
from pinn_apps.reconstruction.measurements import COMPONENTS
from pinn_apps.reconstruction.sensors.layout import sample
from pinn_apps.reconstruction.windows.plan import Window

_PLACES, _TIMES = 400, 3


@dataclass(frozen=True, kw_only=True, eq=False)
class Record:
    """Plain values, apart from `sample`. Windows go by their place in the `plan`."""

    plan: tuple[Window, ...]
    failures: dict[int, str]  # why a window could not be fitted; one that is neither here nor fitted is to do
    seams: dict[int, Seam]  # by the later of two windows
    fingerprint: str
    budget: float | None
    samples: int
    dropped: int
    notes: list[str]
    solve_seconds: float
    sample: Columns  # of the readings

    def to_stored(self) -> tuple[dict[str, object], dict[str, np.ndarray]]:
        facts = {name: value for name, value in vars(self).items() if name != "sample"}
        facts["seams"] = {index: vars(seam) for index, seam in self.seams.items()}
        return facts, {f"sample.{name}": column for name, column in self.sample.items()}

    @classmethod
    def from_stored(cls, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        converted = {
            "plan": tuple(Window(*window) for window in facts["plan"]),
            "failures": {int(index): reason for index, reason in facts["failures"].items()},
            "seams": {int(index): Seam(**seam) for index, seam in facts["seams"].items()},
            "sample": {name.removeprefix("sample."): column for name, column in arrays.items()},
        }
        return cls(**{**facts, **converted})


@dataclass(frozen=True)
class Seam:
    """The relative L2 difference between two windows, in the middle half of their overlap."""

    velocity: float | None
    pressure: float | None  # less its spatial mean

    @classmethod
    def between(cls, before: ReconstructedFlow, after: ReconstructedFlow) -> Self:
        """Without a box, nobody asked for the places that are far from every sensor."""
        region, space = before.region, before.region.space
        places = before.sensors[sample(len(before.sensors), _PLACES)]
        if before.settings.box is not None:
            places = np.random.default_rng(0).uniform(
                region.low[:space], region.high[:space], (_PLACES, space)
            )
        times = after.region.low[-1] + (region.high - after.region.low)[-1] * np.linspace(0.25, 0.75, _TIMES)
        points = np.column_stack([np.tile(places, (_TIMES, 1)), times.repeat(len(places))])
        first, second = before.evaluate(points), after.evaluate(points)

        def pair(names: Sequence[str]) -> np.ma.MaskedArray:
            values = [[found.get(name, np.nan * found["u"]) for name in names] for found in (first, second)]
            return np.ma.masked_invalid(values).reshape(2, -1, len(places))

        pressure = pair("p")
        return cls(_apart(pair(COMPONENTS[:space])), _apart(pressure - pressure.mean(2, keepdims=True)))


def _apart(pair: np.ma.MaskedArray) -> float | None:
    ratio = np.ma.divide(np.square(pair[1] - pair[0]).mean(), np.square(pair).mean())
    return None if ratio is np.ma.masked else float(ratio) ** 0.5
