"""What a user says of the sensors that are to be placed. Light to import."""

import math
import os
from typing import Any

from pydantic import Field, NonNegativeFloat, field_validator

from pinn_apps.reconstruction.settings import body_numbers
from pinn_apps.settings import Settings

MOST_SENSORS, MOST_READINGS, MOST_ZONES = 1000, 10_000, 200


class PlacementSettings(Settings):
    """In the units of the pilot."""

    sensors: int = Field(ge=1, le=MOST_SENSORS)  # in all, with those that are fixed
    exclude: tuple[str, ...] = ()  # each "XMIN,XMAX,YMIN,YMAX[,ZMIN,ZMAX]", "X,Y,RADIUS" or an outline's file
    spacing: NonNegativeFloat = 0.0  # the least distance from a new sensor to any other
    noise: float = Field(0.01, ge=0, le=1)  # of one component of one reading, over the rms speed
    readings: int | None = Field(None, ge=2, le=MOST_READINGS)  # of each sensor, over an unsteady record

    @field_validator("exclude", mode="before")
    @classmethod
    def _zones(cls, given: Any) -> tuple[str, ...]:
        """From one zone or several."""
        given = given.tolist() if hasattr(given, "tolist") else given
        if not isinstance(given, tuple | list):
            given = () if given is None else [given]
        elif given and all(len(body_numbers(str(part))) == 1 for part in given):
            given = [given]
        if len(given) > MOST_ZONES:
            raise ValueError(f"at most {MOST_ZONES} regions can be excluded, not {len(given)}")
        return tuple(map(_zone, given))


def _zone(given: Any) -> str:
    if isinstance(given, os.PathLike):
        return os.fspath(given)
    zone = given if isinstance(given, str) or not hasattr(given, "__iter__") else ",".join(map(str, given))
    numbers = body_numbers(zone := str(zone))
    if len(numbers) not in (0, 3, 4, 6) or not all(map(math.isfinite, numbers)):
        raise ValueError(f"a region is XMIN,XMAX,YMIN,YMAX[,ZMIN,ZMAX], X,Y,RADIUS or a file, not {zone}")
    if len(numbers) == 3 and numbers[2] <= 0:
        raise ValueError(f"the circle {zone} needs a positive radius")
    if len(numbers) > 3 and any(low >= high for low, high in zip(numbers[::2], numbers[1::2], strict=True)):
        raise ValueError(f"the box {zone} must run from low to high, as XMIN,XMAX,YMIN,YMAX[,ZMIN,ZMAX]")
    return zone
