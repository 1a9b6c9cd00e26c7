"""The cost of a reconstruction's training step against the number of readings, and of a million probes."""

import resource
import time
from typing import Any

import numpy as np

import pinn_apps
from benchmarks import exact_flows
from geometry.backend import dde

_STEPS, _UNTIMED = 600, 100


class Stopwatch(dde.callbacks.Callback):
    def on_epoch_end(self) -> None:
        if self.model.train_state.step == _UNTIMED:
            self.started = time.perf_counter()

    def on_train_end(self) -> None:
        self.per_step = (time.perf_counter() - self.started) / (self.model.train_state.step - _UNTIMED)


def train(label: str, sensors: int, times: int) -> Any:
    points = exact_flows.at_times(
        np.random.default_rng(0).uniform(0, 6, (sensors, 2)), np.linspace(0, 6, times)
    )
    velocity = {
        name: field for name, field in exact_flows.taylor_green(points, 0.01, (1, 0)).items() if name != "p"
    }
    readings = pinn_apps.Measurements.from_arrays(**dict(zip("xyt", points.T, strict=True)), **velocity)
    del points, velocity
    recipe, watch = (
        {"stages": [{"optimiser": "soap", "steps": _STEPS, "options": {"rate": 0.014}}]},
        Stopwatch(),
    )
    flow = pinn_apps.reconstruct(readings, nu=0.01, recipe=recipe, callbacks=[watch], strict=False)
    rest = flow.solve_seconds - flow.steps * watch.per_step
    print(f"{label}: {1000 * watch.per_step:.2f} ms a step, {rest:.1f} s besides, {_peak()}")
    return flow


def _peak() -> str:
    return f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB"


def main() -> None:
    flow = train("10,000 readings", 100, 100)
    probes, started = np.random.default_rng(0).uniform(0.5, 5.5, (1_000_000, 3)), time.perf_counter()
    flow.evaluate(probes)
    print(f"1,000,000 probes: {time.perf_counter() - started:.1f} s, {_peak()}")
    train("10,000,000 readings", 10_000, 1000)


if __name__ == "__main__":
    main()
