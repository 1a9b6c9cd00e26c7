"""From thick shocks, which a network finds easily, to thin ones."""

from collections.abc import Callable

from geometry.backend import dde
from pinn_apps.errors import InputError


class FallingViscosity(dde.callbacks.Callback):
    """Lowers a viscosity from `start` to `end` by equal factors, one every `period` steps, `falls` in all.

    `apply` hands each value to the equations. The first fall comes `hold` steps later than it would.
    A fall is put off while `ready()` is false, by up to `patience` steps for all of them together.
    """

    def __init__(
        self,
        apply: Callable[[float], object],
        start: float,
        end: float,
        falls: int = 5,
        period: int = 1000,
        hold: int = 0,
        ready: Callable[[], bool] | None = None,
        patience: int = 0,
    ) -> None:
        super().__init__()
        if not 0 < end <= start or min(falls, period) < 1 or min(hold, patience) < 0:
            raise InputError(
                "FallingViscosity needs 0 < end <= start, falls and period >= 1, hold and patience >= 0"
            )
        self.apply, self.start, self.end = apply, start, end
        self.falls, self.period, self.hold = falls, period, hold
        self.ready, self.patience = ready, patience

    def init(self) -> None:
        self.steps = self._waited = 0
        self.viscosity = self.start
        self.apply(self.start)

    def on_epoch_begin(self) -> None:
        fallen = min(max(self.steps - self.hold - self._waited, 0) // self.period, self.falls) / self.falls
        viscosity = self.start ** (1 - fallen) * self.end**fallen
        self.steps += 1
        if viscosity >= self.viscosity:
            return
        if self._waited + self.period <= self.patience and self.ready and not self.ready():
            self._waited += self.period
        else:
            self.viscosity = viscosity
            self.apply(viscosity)
