"""The misfit beyond which a reading counts for less."""

import math

from pinn_apps.reconstruction.fitting.callbacks.clock import Clock, Review
from pinn_apps.reconstruction.fitting.callbacks.monitor import Monitor
from pinn_apps.reconstruction.fitting.near_readings import NearReadings


class Tolerance(Review):
    """Keeps that of the `velocity` readings at `factor` times their rms error."""

    def __init__(self, clock: Clock, monitor: Monitor, velocity: NearReadings, factor: float) -> None:
        super().__init__(clock)
        self.monitor, self.velocity, self.factor = monitor, velocity, factor

    def review(self) -> None:
        self.velocity.tolerance = self.factor * math.hypot(self.monitor.misfit, self.monitor.noise) or None
