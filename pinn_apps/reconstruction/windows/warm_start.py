"""A window's start from the network of the one before."""

from collections.abc import Mapping

import numpy as np

from geometry.backend import dde
from pinn_apps.reconstruction.windows.plan import Window


def carried_on(weights: Mapping[str, np.ndarray], old: Window, new: Window) -> dict[str, np.ndarray]:
    """The same function of time, for a network whose last input runs from -1 to 1 over the `new` window."""
    first, length = weights["layers.0"].copy(), old.end - old.start
    first[-1] += first[-2] * ((new.start - old.start + new.end - old.end) / length)
    first[-2] *= (new.end - new.start) / length
    return {**weights, "layers.0": first}


class WarmStart(dde.callbacks.Callback):
    """Gives the network these weights before its first step."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        super().__init__()
        self.weights, self._given = weights, False

    def on_train_begin(self) -> None:
        if not self._given:  # each stage begins anew
            self.model.net.set_weights(self.weights)
            self.model.recorder.watch(self.model.net)
            self._given = True
