"""Plane turbulence in windows: a record against one ten times as long, or two workers against one."""

import argparse
import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

import pinn_apps
from benchmarks.turbulence import BOX, Turbulence
from pinn_apps.reconstruction.recipe import ReconstructionRecipe

# The solver's options, and the length of a record that one network can just hold.
FLOWS: dict[str, tuple[dict[str, Any], float]] = {
    "stirred": ({}, 11),
    "carried": ({"stream": 1, "stirring": 1.8, "seed": 1}, 5),
}


def run(truth: Turbulence, duration: float, args: argparse.Namespace, **options: Any) -> dict[str, Any]:
    recipe = ReconstructionRecipe.read(args.recipe).model_dump()
    if args.steps:
        recipe["stages"][0]["steps"] = args.steps
    readings, before = truth.sensors(duration, noise=args.noise), _cpu_seconds()
    with _memory() as peaks:
        flow = pinn_apps.reconstruct(readings, nu=truth.nu, box=BOX, recipe=recipe, strict=False, **options)
    seconds, own = _cpu_seconds(), peaks.pop(os.getpid())
    if args.out:
        flow.save(args.out / f"{args.flow}-{duration:g}")
    errors = truth.errors(flow.evaluate, duration)
    return {
        "duration": duration,
        "windows": flow.summary().get("windows", 1),
        "velocity": np.sqrt(np.mean(errors["velocity"] ** 2)),
        "expected": flow.estimated_error,
        "pressure": np.sqrt(np.mean(errors["p"] ** 2)),
        "expected pressure": flow.pressure_error,
        "status": flow.status,
        "trusted": flow.pressure_trusted,
        "steps": flow.steps,
        "seconds": flow.solve_seconds,
        "CPU seconds": seconds - before,
        "MB of a fit": (max(peaks.values()) if "windows" in flow.summary() else own) / 1e6,
        "MB of the command": own / 1e6,
    }


def _cpu_seconds() -> float:
    """Of this process and its finished workers."""
    return sum(os.times()[:4])


@contextlib.contextmanager
def _memory() -> Iterator[dict[int, int]]:
    """The most that this process and each worker held. The system's own peak is inherited by a worker."""
    own, done, peaks = psutil.Process(), threading.Event(), dict[int, int]()

    def watch() -> None:
        while not done.wait(0.1):
            for process in own, *own.children():
                with contextlib.suppress(psutil.Error):
                    peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        done.set()
        watcher.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flow", choices=FLOWS)
    parser.add_argument("--speed-up", action="store_true", help="time two windows on one worker and on two")
    parser.add_argument("--one-network", action="store_true", help="add the long record without windows")
    parser.add_argument("--workers", type=int, default=1, help="for the long record; at least 1 (1)")
    parser.add_argument("--noise", type=float, default=0.01, help="over the rms fluctuation (0.01)")
    parser.add_argument("--recipe", default="fast")
    parser.add_argument("--steps", type=int, help="in place of the recipe's")
    parser.add_argument("--out", type=Path, help="a folder in which to save the runs")
    args = parser.parse_args()
    options, duration = FLOWS[args.flow]
    truth = Turbulence.of((1.5 if args.speed_up else 10) * duration, **options)
    if args.speed_up:
        rows = {f"workers {n}": run(truth, 1.5 * duration, args, workers=n) for n in (2, 1)}
    else:
        rows = {
            "short": run(truth, duration, args),
            "long": run(truth, 10 * duration, args, workers=args.workers),
        }
        if args.one_network:
            rows["one network"] = run(truth, 10 * duration, args, window="none")
    table = pd.DataFrame(rows)
    numbers = table.drop(["status", "trusted"]).astype(float)
    table["second over first"] = numbers.iloc[:, 1] / numbers.iloc[:, 0]
    print(table.to_string(float_format="{:.4g}".format, na_rep=""))


if __name__ == "__main__":
    main()
