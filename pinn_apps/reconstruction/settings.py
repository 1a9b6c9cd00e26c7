"""What a user tells a reconstruction, besides the readings. Light to import."""

import itertools
import os
import re
from typing import Any, Literal, Self

from pydantic import PositiveFloat, field_validator, model_validator

from pinn_apps.settings import Settings

Closure = Literal["field", "constant", "stresses"]

MOST_BODIES = 32

_PLANE = re.compile(r"\s*([xyz])\s*(?:=\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?))?\s*", re.I)


def body_numbers(body: str) -> list[float]:
    """Those of a circle, or none if `body` names a file."""
    try:
        return [float(part) for part in body.split(",")]
    except ValueError:
        return []


def _one_body(body: Any) -> str:
    if isinstance(body, tuple | list):
        body = ",".join(map(str, body))
    elif isinstance(body, os.PathLike):
        body = os.fspath(body)
    if not isinstance(body, str):
        raise ValueError(f"should be X,Y,RADIUS or a file of the outline, not {type(body).__name__}")
    if len(body_numbers(body)) not in (0, 3):
        raise ValueError(f"a circular body is written X,Y,RADIUS, not {body}")
    return body


def _each(given: Any) -> tuple[Any, ...]:
    return () if given is None else given if isinstance(given, tuple) else (given,)


class ReconstructionSettings(Settings):
    """In the units of the readings."""

    nu: float | Literal["learn"] | None = None  # kinematic viscosity
    nu_start: PositiveFloat | None = None  # the first guess of one that is learned
    rho: PositiveFloat = 1.0
    box: tuple[float, ...] | None = None  # xmin, xmax, ymin, ymax[, zmin, zmax]
    model: Literal["laminar", "rans"] | None = None  # by default `rans` only if every stress is known
    closure: Closure | None = None  # by default `stresses` where they are measured, or else the recipe's
    symmetry: tuple[str, ...] = ()  # mirror planes, such as "y=0"
    body: str | tuple[str, ...] | None = None  # one or several: "X,Y,RADIUS", or a file of the outline
    motion: str | tuple[str | None, ...] | None = None  # for each body, any file of t, x, y and angle
    budget: PositiveFloat | None = None  # seconds of training

    @field_validator("nu", mode="before")
    @classmethod
    def _viscosity(cls, value: Any) -> Any:
        if value is None or str(value).lower() == "learn":
            return value and "learn"
        try:
            if 0 < float(value) < float("inf"):
                return float(value)
        except TypeError, ValueError:
            pass
        raise ValueError(f"should be a positive number or learn, not {value!r}")

    @field_validator("box")
    @classmethod
    def _box(cls, box: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if box is not None:
            if len(box) not in (4, 6):
                raise ValueError(f"should be XMIN XMAX YMIN YMAX [ZMIN ZMAX], not {len(box)} numbers")
            for axis, low, high in zip("xyz", box[::2], box[1::2], strict=False):
                if low >= high:
                    raise ValueError(f"{axis} must run from low to high, not from {low:g} to {high:g}")
        return box

    @field_validator("symmetry", mode="before")
    @classmethod
    def _symmetry(cls, planes: Any) -> Any:
        planes = planes.split(",") if isinstance(planes, str) else planes or ()
        for plane in planes:
            if not _PLANE.fullmatch(str(plane)):
                raise ValueError(f"a plane is written like y=0, not {plane!r}")
        return planes

    @field_validator("body", mode="before")
    @classmethod
    def _body(cls, body: Any) -> Any:
        if not isinstance(body, tuple | list):
            return body if body is None else _one_body(body)
        if body and all(len(body_numbers(str(part))) == 1 for part in body):
            return _one_body(body)
        if len(body) > MOST_BODIES:
            raise ValueError(f"there can be at most {MOST_BODIES} bodies, not {len(body)}")
        bodies = tuple(map(_one_body, body))
        return bodies[0] if len(bodies) == 1 else bodies or None

    @field_validator("motion", mode="before")
    @classmethod
    def _motion(cls, motion: Any) -> Any:
        files = motion if isinstance(motion, tuple | list) else [motion]
        files = tuple(os.fspath(file) if isinstance(file, os.PathLike) else file for file in files)
        if all(file is None for file in files):
            return None
        return files[0] if len(files) == 1 else files

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.closure and self.model != "rans":
            raise ValueError("a closure needs the model rans")
        if self.nu_start and self.nu != "learn":
            raise ValueError("nu_start is the first guess of a viscosity that is learned: set nu to learn")
        if self.motion is not None and len(_each(self.motion)) != len(_each(self.body)):
            raise ValueError(
                "each body needs its own motion, or None: there are "
                f"{len(_each(self.body))} of the one and {len(_each(self.motion))} of the other"
            )
        if len(self.planes) < len(self.symmetry):
            raise ValueError("there can be only one symmetry plane across each axis")
        return self

    @property
    def planes(self) -> dict[int, float]:
        """The position of each symmetry plane, by the number of its axis."""
        found = filter(None, map(_PLANE.fullmatch, self.symmetry))
        return {"xyz".index(plane[1].lower()): float(plane[2] or 0) for plane in found}

    @property
    def bodies(self) -> list[tuple[str, str | None]]:
        """Each body, with the file of its motion."""
        return list(itertools.zip_longest(_each(self.body), _each(self.motion)))

    @property
    def missing(self) -> list[str]:
        """The settings that a run still needs."""
        return ["nu"] if self.nu is None else []
