"""When training ends. Each rule reads a `Monitor` that comes before it among the callbacks."""

from collections import deque

import numpy as np

from geometry.backend import dde
from pinn_apps.cascade.performance.survey import Survey
from pinn_apps.cascade.recipe import Settling
from pinn_apps.cascade.trust.monitor import Monitor

_FAR_FROM_CONVERGED = 10  # times the checks' limits
_BEYOND_DOUBT = 1.03  # a peak Mach number or choke ratio that no more training will bring under 1
_STEADY_PEAK, _PEAK_CHECKS = 0.03, 3  # the share by which a peak Mach number may move over so many checks
_LEAST_LOAD = 0.1  # a force, over dynamic pressure and chord; thickness alone loads the wall too
_FAR_SUPERSONIC, _SURE_CHECKS = 1.25, 6


class StoppingRule(dde.callbacks.Callback):
    """`fired` tells the solver's own stop from that of a user's callback, which comes before it."""

    def __init__(self, monitor: Monitor) -> None:
        super().__init__()
        self.monitor, self.fired = monitor, False

    def stop(self) -> None:
        self.fired = self.fired or not self.model.stop_training
        self.model.stop_training = True


class StopWhenSettled(StoppingRule):
    """Stops once the checks pass, the answer has settled, and any doubt has been put to new points."""

    def __init__(self, monitor: Monitor, settling: Settling, cold: bool) -> None:
        super().__init__(monitor)
        self.settling = settling
        self._earlier: deque[Survey] = deque(maxlen=settling.checks_cold if cold else settling.checks)
        self._before_draw: Survey | None = None
        self._since_draw = settling.checks_after_draw

    def on_train_begin(self) -> None:
        self._last = self.monitor.latest.survey

    def on_epoch_end(self) -> None:
        if not self.monitor.due:
            return
        now = self.monitor.latest.survey
        self._earlier.append(self._last)
        self._last, self._since_draw = now, self._since_draw + 1
        if self.monitor.latest.excess > 1 or self._since_draw < self.settling.checks_after_draw:
            return
        survived = self._before_draw is not None and self._settled(self._before_draw, now, slack=2)
        # New points first cost a little lift, which later steps win back.
        if survived and self._settled(self._earlier[-1], now, slack=0.5):
            self.stop()
        elif all(self._settled(before, now) for before in self._earlier):
            if self._in_doubt():
                self.model.data.resample_train_points(True, False)
                self._before_draw, self._since_draw = now, 0
            else:
                self.stop()

    def _in_doubt(self) -> bool:
        """An answer can settle on a quirk of the points. What that does to the force grows with the force,
        and with the square of the residual between the points."""
        latest = self.monitor.latest
        load = _LEAST_LOAD + abs(latest.survey.force) / latest.survey.dynamic_pressure
        return load * (latest.checks["residual"] / latest.limits["residual"]) ** 2 >= self.settling.draw_above

    def _settled(self, before: Survey, now: Survey, slack: float = 1) -> bool:
        most, head = self.settling, now.dynamic_pressure
        change = np.average((now.wall.p - before.wall.p) ** 2, weights=abs(now.wall_steps))
        return (
            abs(now.outlet.angle_deg - before.outlet.angle_deg) < slack * most.exit_angle
            and abs(now.force - before.force) < slack * most.force * head
            and np.sqrt(change) / now.case.gas.gamma < slack * most.wall_pressure * head
        )


class StopWhenSupersonic(StoppingRule):
    """Stops as soon as it is clear that the flow needs a formulation that can hold shocks."""

    def __init__(self, monitor: Monitor) -> None:
        super().__init__(monitor)
        self._peaks: list[float] = []

    def on_epoch_end(self) -> None:
        if not self.monitor.due:
            return
        latest, peaks = self.monitor.latest, self._peaks
        peaks.append(latest.peak_mach)
        last = peaks[-_PEAK_CHECKS:]
        steady = len(last) == _PEAK_CHECKS and max(last) < (1 + _STEADY_PEAK) * min(last)
        far = len(peaks) >= _SURE_CHECKS and min(last) > _FAR_SUPERSONIC
        if far or (steady and min(last) > _BEYOND_DOUBT):
            self.stop()


class StopUnlessNextStageHelps(StoppingRule):
    """Judges a stage that has used all its steps. A supersonic flow is given up after so many stages."""

    def __init__(self, monitor: Monitor, supersonic_stages: float = np.inf) -> None:
        super().__init__(monitor)
        self.supersonic_stages = supersonic_stages
        self.first_stage_failed = False  # it ended far from a solution
        self._stages = 0

    def on_train_end(self) -> None:
        self._stages += 1
        if self.model.stop_training or self.monitor.paused():
            return
        best, first = self.monitor.check(), self._stages == 1
        self.first_stage_failed = first and best.excess > _FAR_FROM_CONVERGED
        if (
            (self.monitor.latest.excess <= 1 and not first)
            or best.choke_ratio > _BEYOND_DOUBT
            or (best.peak_mach > _BEYOND_DOUBT and self._stages >= self.supersonic_stages)
        ):
            self.stop()
