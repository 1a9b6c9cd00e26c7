"""Readings and settings, understood together. Light to import."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from pinn_apps.errors import InputError
from pinn_apps.reconstruction import outliers
from pinn_apps.reconstruction.measurements import Measurements
from pinn_apps.reconstruction.pooling import Pooled, stress_names
from pinn_apps.reconstruction.sensors.region import Region, grid_mask, region_hint
from pinn_apps.reconstruction.settings import Closure, ReconstructionSettings


@dataclass(frozen=True, eq=False, repr=False)
class ReconstructionCase:
    given: Measurements
    in_fluid: Measurements  # those of them that lie in the fluid
    pooled: Pooled | None  # if they are frames of one steady flow
    settings: ReconstructionSettings
    region: Region

    @classmethod
    def of(cls, measurements: Measurements, settings: ReconstructionSettings) -> Self:
        if not isinstance(measurements, Measurements):
            kind = type(measurements).__name__
            raise InputError(
                f"expected the result of read_measurements or Measurements.from_arrays, not {kind}"
            )
        region = Region.of(measurements, settings)
        used = ~np.isnan(measurements.velocity).all(1)
        if settings.box is not None and not (near := region.near(measurements.points))[used].any():
            bounds = list(measurements.bounds.items())[: region.space]
            spans = " and ".join(f"{axis} from {low:g} to {high:g}" for axis, (low, high) in bounds)
            hint = region_hint(measurements)
            raise InputError(f"the box is away from the velocity readings, which have {spans}{hint}")
        inside = ~region.in_body(measurements.points) & (True if settings.box is None else near)
        if not inside[used].any():
            names = " or ".join(name for name, _ in settings.bodies)
            raise InputError(f"every velocity reading in the box lies inside the body {names}")
        in_fluid = measurements if inside.all() else measurements.take(inside)
        pooled = Pooled.of(in_fluid)
        case = cls(measurements, in_fluid, pooled, settings, region)
        model = settings.model or ("rans" if case.stresses_measured else "laminar")
        return replace(case, settings=settings.model_copy(update={"model": model}))

    def __repr__(self) -> str:
        return f"<ReconstructionCase: {len(self.readings)} readings in {self.region}>"

    @property
    def readings(self) -> Measurements:
        """What the flow is fitted to."""
        return self.in_fluid if self.pooled is None else self.pooled.mean

    @cached_property
    def gross(self) -> np.ndarray:
        """Which of the readings are too wild to set any scale by."""
        places = (self.readings.points - self.region.low) / (self.region.high - self.region.low)
        return outliers.gross(places, self.readings.velocity)

    @property
    def plausible_velocity(self) -> np.ndarray:
        """That of the readings, with NaN for those that are `gross`."""
        velocity = self.readings.velocity
        return np.where(self.gross[:, None], np.nan, velocity) if self.gross.any() else velocity

    @property
    def stresses_measured(self) -> bool:
        return all(name in self.readings.stresses for name in stress_names(self.region.space))

    @property
    def kinematic_pressure(self) -> np.ndarray | None:
        """The pressure readings over density, if there are any."""
        pressure = self.readings.pressure
        if pressure is None or np.isnan(pressure).all():
            return None
        return pressure if self.readings.kinematic_pressure else pressure / self.settings.rho

    def closure(self, default: Closure) -> Closure | None:
        if self.settings.model == "laminar":
            return None
        return self.settings.closure or ("stresses" if self.stresses_measured else default)

    @property
    def notes(self) -> list[str]:
        """What a user should know about how the input was understood."""
        notes = list(self.given.notes)
        if outside := len(self.given) - len(self.in_fluid):
            notes.append(f"{outside} readings lie outside the box or inside the body, and are not used")
        if self.pooled is not None:
            found = (
                "and its Reynolds stresses" if self.readings.stresses else "whose fluctuations are only noise"
            )
            notes.append(
                f"about {self.pooled.frames} readings at each of {len(self.readings)} places are pooled into "
                f"a mean flow, {found}"
            )
        if self.readings.stresses and self.settings.model == "laminar":
            notes.append("the Reynolds stresses are used only by the model rans")
        elif self.readings.stresses and not self.stresses_measured and self.settings.closure != "stresses":
            needed = ", ".join(stress_names(self.region.space))
            notes.append(f"the Reynolds stresses close the equations only if all are measured: {needed}")
        return notes

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same problem, so that a run resumes only into its own.

        A run in format 1 holds only the first half, which knows a sample of the velocities.
        """
        settings = self.settings.model_dump_json(exclude={"budget", "body", "motion", "nu_start"})
        digest, stride = hashlib.sha256(settings.encode()), len(self.in_fluid) // 100_000 + 1
        arrays = self.in_fluid.points[::stride], self.in_fluid.velocity[::stride]
        region = replace(self.region, mask=grid_mask(self.given.masked))
        for array in (*arrays, *region.to_arrays().values()):
            digest.update(array.tobytes())
        first_half = digest.hexdigest()
        for name, column in self.in_fluid.columns().items():
            digest.update(name.encode())
            digest.update(np.ascontiguousarray(column).data)
        digest.update(bytes(self.in_fluid.kinematic_pressure))
        return first_half + digest.hexdigest()

    def describe(self) -> dict[str, Any]:
        """What `--check` prints."""
        box = np.column_stack([self.region.low, self.region.high])[: self.region.space].ravel().tolist()
        found = {"box": box, "missing": self.settings.missing, "notes": self.notes}
        bodies = [
            {
                "body": name,
                "motion": motion,
                "centroid": [body.centre.real, body.centre.imag],
                "length": body.length,
            }
            for (name, motion), body in zip(self.settings.bodies, self.region.bodies, strict=True)
        ]
        return self.given.describe() | found | ({"bodies": bodies} if bodies else {})
