"""A pilot and the demands on its sensors, understood together. Light to import."""

import hashlib
import os
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pinn_apps.errors import InputError
from pinn_apps.io.points import as_points
from pinn_apps.io.probes import read_probes
from pinn_apps.reconstruction.placement import sites
from pinn_apps.reconstruction.placement.pilot import Pilot
from pinn_apps.reconstruction.placement.settings import PlacementSettings

_MOST_READINGS = 2_000_000  # of all the sensors together


@dataclass(frozen=True, eq=False, repr=False)
class PlacementCase:
    pilot: Pilot
    settings: PlacementSettings
    zones: tuple[sites.Zone, ...]
    places: np.ndarray  # the fixed sensors, and then the sites that are free for the others
    fixed: int

    @classmethod
    def of(cls, pilot: Pilot, settings: PlacementSettings, fixed: Any = None) -> Self:
        """`fixed` is a table's file, or points."""
        region, si, count = pilot.region, pilot.units == "SI", settings.sensors
        if settings.readings and region.steady:
            raise InputError("the pilot is steady, so a sensor gives one mean value: leave out readings")
        if count * (settings.readings or 0) > _MOST_READINGS:
            raise InputError(f"the sensors can take {_MOST_READINGS:,} readings in all: lower readings")
        zones = tuple(sites.Zone.read(text, region.space, si) for text in settings.exclude)
        standing = _fixed(pilot, fixed, count)
        places = np.vstack([standing, sites.candidates(region, zones, count)])
        room, new = len(sites.packed(places, len(standing), settings.spacing)), count - len(standing)
        if new and len(places) == len(standing):
            raise InputError("the excluded regions leave no place in the fluid for a sensor")
        if room < new:
            remedy = f"lower the spacing of {settings.spacing:g}" if settings.spacing else "exclude less"
            raise InputError(f"there is room for {room} new sensors, not {new}: {remedy}, or place fewer")
        return cls(pilot, settings, zones, places, len(standing))

    @property
    def fingerprint(self) -> str:
        """The same for the same demands, so that a run resumes only into its own."""
        digest = hashlib.sha256(self.settings.model_dump_json(exclude={"exclude"}).encode())
        digest.update(self.places[: self.fixed].tobytes())
        for zone in self.zones:
            digest.update(zone.vertices.tobytes() + zone.heights.tobytes())
        return digest.hexdigest()

    def describe(self) -> dict[str, Any]:
        """What `--check` prints."""
        region = self.pilot.region
        return {
            "pilot": "run" if self.pilot.fitted else "measurements",
            "units": self.pilot.units,
            "dimensions": region.space,
            "steady": region.steady,
            "box": np.column_stack([region.low, region.high])[: region.space].ravel(),
            "sensors": self.settings.sensors,
            "fixed": self.fixed,
            "sites": len(self.places) - self.fixed,
            "notes": self.notes,
        }

    @property
    def notes(self) -> list[str]:
        """An excluded region that changes nothing may be in the wrong units."""
        region, missed = self.pilot.region, []
        for text, zone in zip(self.settings.exclude, self.zones, strict=True):
            low, high = np.column_stack([[zone.vertices.min(0), zone.vertices.max(0)], zone.heights])
            axes = slice(region.space)
            if (low[axes] > region.high[axes]).any() or (high[axes] < region.low[axes]).any():
                missed.append(f"the excluded region {text} is outside the box{_hint(self.pilot)}")
        return missed


def _fixed(pilot: Pilot, given: Any, count: int) -> np.ndarray:
    """A place that is repeated, as in a table of readings, is one sensor."""
    region, si = pilot.region, pilot.units == "SI"
    axes = region.coordinates[: region.space]
    if given is None or (isinstance(given, list | tuple | np.ndarray) and not len(given)):
        return np.empty((0, region.space))
    is_file = isinstance(given, str | os.PathLike)
    places = read_probes(given, axes, si) if is_file else as_points(given, axes, si)
    if not np.isfinite(places).all():
        raise InputError("the position of a fixed sensor is not finite")
    places = places[np.sort(np.unique(places, axis=0, return_index=True)[1])]
    if len(places) > count:
        raise InputError(
            f"{len(places)} sensors are fixed, and sensors counts them too: it cannot be {count}"
        )
    if len(lost := places[~sites.in_fluid(region, places).any(0)]):
        where = ", ".join(f"{axis} = {value:g}" for axis, value in zip(axes, lost[0], strict=True))
        raise InputError(f"the fixed sensor at {where} is outside the pilot's fluid{_hint(pilot)}")
    return places


def _hint(pilot: Pilot) -> str:
    return " (positions are in metres)" if pilot.units == "SI" else ""
