"""Training goes in rounds. Within one, the points, the viscosity and the entropy stay as they are."""

from collections.abc import Callable

from geometry.backend import dde
from pinn_apps.cascade.trust.monitor import Monitor
from pinn_apps.cascade.trust.stopping import StoppingRule

_SHARP = 0.3  # of the residual's limit; above it, shocks still sharpen and their loss grows
# Times the limits, at the end of a stage: of any check, and of the residual.
_HOPELESS, _HOPELESS_SOONER = 10, 2.2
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
    a first stage that `sharpens` goes on while its shocks are blunt. A hopeless solve ends too."""

    monitor: RoundMonitor

    def __init__(self, monitor: RoundMonitor, eased: Callable[[], bool], sharpens: bool) -> None:
        super().__init__(monitor)
        self.eased, self._sharpens = eased, sharpens

    def on_epoch_end(self) -> None:
        monitor, latest = self.monitor, self.monitor.latest
        rounds = monitor.steps // monitor.period
        astray = (
            rounds >= _ASTRAY_ROUNDS and not latest.checks["residual"] < _ASTRAY * latest.limits["residual"]
        )
        sharp = latest.checks["residual"] < _SHARP * latest.limits["residual"] or not self._sharpens
        if monitor.due and (
            (latest.excess <= 1 and sharp) or astray or (self.eased() and rounds >= _EASED_ROUNDS)
        ):
            self.stop()

    def on_train_end(self) -> None:
        best, self._sharpens = self.monitor.best, False
        telling = best.checks["residual"] / best.limits["residual"]
        hopeless = best.excess > _HOPELESS or telling > _HOPELESS_SOONER
        if not self.model.stop_training and (hopeless or best.status == "ok"):
            self.stop()
