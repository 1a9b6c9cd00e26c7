"""The units in which a reconstruction is trained. They all come from the readings."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geometry.wake.body import Body
from pinn_apps.errors import InputError
from pinn_apps.reconstruction.case import ReconstructionCase

_LEAST_VARIATION = 1e-3  # of the speed, so that a uniform flow has a scale too
_OF_FLUCTUATION = 2 / 3  # and of the rms fluctuation, so that measured stresses are of order one


@dataclass(frozen=True, eq=False)
class Scales:
    origin: np.ndarray  # the middle of the region, in space and time
    length: float  # half the side of a square or cube as large as the box
    variation: float  # rms departure of the velocity from `mean`: the unit of velocity
    mean: np.ndarray  # velocity
    pressure_level: float  # the mean of the pressure readings, over density

    @classmethod
    def of(cls, case: ReconstructionCase) -> Self:
        region, readings = case.region, case.readings
        some = slice(None, None, len(readings) // 1_000_000 + 1)
        velocity = np.ma.masked_invalid(case.plausible_velocity[some])
        mean = velocity.mean(0).filled(0)
        mean[list(case.settings.planes)] = 0
        variation = np.sqrt(np.square(velocity - mean).mean(0).sum())
        if region.bodies:  # a wide, calm field must not make the flow that matters look like noise
            near = velocity[region.near_field.near(readings.points[some])]
            variation = max(variation, np.sqrt(np.square(near - mean).sum() / max(len(near), 1)) or 0)
        variation = max(variation, _LEAST_VARIATION * np.linalg.norm(mean))
        if case.settings.model == "rans" and case.stresses_measured:
            normal = (readings.stresses[name * 2] for name in readings.components)
            variation = max(variation, _OF_FLUCTUATION * np.sqrt(abs(sum(map(np.nanmean, normal)))))
        if not variation > 0:
            raise InputError("every velocity reading is zero: there is no flow to reconstruct")
        length = np.exp(np.log((region.high - region.low)[: region.space] / 2).mean())
        pressure = case.kinematic_pressure
        level = 0.0 if pressure is None else np.nanmean(pressure)
        return cls((region.low + region.high) / 2, float(length), float(variation), mean, float(level))

    @property
    def speed(self) -> float:
        """The rms speed of the readings."""
        return float(np.hypot(np.linalg.norm(self.mean), self.variation))

    @property
    def viscosity(self) -> float:
        return self.length * self.variation

    def body(self, body: Body) -> Body:
        return body.scaled(self.origin, self.length, self.length / self.variation)

    def points(self, points: np.ndarray) -> np.ndarray:
        """In double precision, so that a distant origin costs no digits."""
        units = [self.length] * len(self.mean) + [self.length / self.variation]
        return (points - self.origin) / units[: len(self.origin)]
