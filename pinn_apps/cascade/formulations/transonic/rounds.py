"""Training goes in rounds. Within one, the points, the viscosity and the entropy stay as they are."""

from collections.abc import Callable

from geometry.backend import dde
from pinn_apps.cascade.trust.monitor import Monitor
from pinn_apps.cascade.trust.stopping import StoppingRule
from pinn_apps.cascade.trust.verdict import Verdict

# Of the residual's limit, in the first stage and later. Above it, shocks sharpen and their loss grows.
_SHARP, _SHARP_LATER = 0.3, 0.4
_LIFT_SHARE = 0.55  # of `lift_residual`, which must be as low
_SHARPENING_ROUNDS, _AFTER_PASSING = 20, 4  # it ends with both: in all, and of those that passed the checks
# Times the limits, at the end of a stage: of any check, and of the residual.
_HOPELESS, _HOPELESS_SOONER = 10, 3
_ASTRAY, _ASTRAY_ROUNDS = 25, 3  # times the residual's limit, after so many rounds
_EASED_ROUNDS = 7  # enough to draw a row at the edge of choking, and for the profile on its throat


class RoundMonitor(Monitor):
    """Judges the flow at the end of each round, wherever the count of steps began."""

    steps = 0

    @property
    def due(self) -> bool:
        return not self.steps % self.period

    def on_epoch_begin(self) -> None:
        self.steps += 1


class Rounds(dde.callbacks.Callback):
    """Calls `first`, if given, before the first round, and `begin` before each of the others."""

    def __init__(
        self, monitor: RoundMonitor, begin: Callable[[], None], first: Callable[[], None] | None = None
    ) -> None:
        super().__init__()
        self.monitor, self.begin, self.first = monitor, begin, first

    def on_epoch_begin(self) -> None:
        done = self.monitor.steps - 1
        if done and not done % self.monitor.period:
            self.begin()
        elif not done and self.first:
            self.first()


class StopWhenDecided(StoppingRule):
    """The checks ask that the answer has settled, so a flow that passes them is done, though
    a solve that `sharpens` goes on a little while its shocks are blunt. A hopeless solve ends too."""

    monitor: RoundMonitor

    def __init__(self, monitor: RoundMonitor, eased: Callable[[], bool], sharpens: bool) -> None:
        super().__init__(monitor)
        self.eased, self._sharp, self._passed = eased, _SHARP if sharpens else 1, 0

    def on_epoch_end(self) -> None:
        monitor, latest = self.monitor, self.monitor.latest
        rounds = monitor.steps // monitor.period
        astray = rounds >= _ASTRAY_ROUNDS and not _residual(latest) < _ASTRAY
        self._passed += monitor.due and latest.excess <= 1
        sharp = self._is_sharp(latest) or (rounds >= _SHARPENING_ROUNDS and self._passed > _AFTER_PASSING)
        if monitor.due and (
            (latest.excess <= 1 and sharp) or astray or (self.eased() and rounds >= _EASED_ROUNDS)
        ):
            self.stop()

    def on_train_end(self) -> None:
        best, self._sharp = self.monitor.best, max(self._sharp, _SHARP_LATER)
        hopeless = best.excess > _HOPELESS or _residual(best) > _HOPELESS_SOONER
        done = best.status == "ok" and self._is_sharp(best)
        if not self.model.stop_training and (hopeless or done):
            self.stop()

    def _is_sharp(self, verdict: Verdict) -> bool:
        return max(_residual(verdict), _LIFT_SHARE * _residual(verdict, "lift_residual")) < self._sharp


def _residual(verdict: Verdict, name: str = "residual") -> float:
    """Over its limit."""
    return verdict.checks[name] / verdict.limits[name]
