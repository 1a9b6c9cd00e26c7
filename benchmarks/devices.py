"""Both solvers on the CPU and on CUDA, in one run."""

import argparse
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

import pinn_apps
from benchmarks import exact_flows

_DEVICES = "cpu", "cuda"
_CASCADES: dict[str, dict[str, Any]] = {
    "inviscid": {"airfoil": "65-1010", "alpha": 5, "p_out": 0.8},
    "viscous": {"airfoil": "65-1210", "alpha": 12, "pitch": 1, "stagger": 33, "p_out": 0.9, "viscous": True},
    "with a shock": {"airfoil": "65-0610", "alpha": 4, "p_out": 0.7},
}
_FIXED = {"TimeMarching": False, "AdaptiveWeights": False}
_RECIPES: dict[str, dict[str, Any]] = {
    "fast": {},
    "fast, 1,024 points": {"points": 1024, "batch": 1024},
    "fast, 6 x 96": {"hidden": [96] * 6},
    "fast, 4,096 points": {"points": 4096, "batch": 4096},
    "paper, standard PINN": {"extends": "paper", "callbacks": _FIXED},
}
_STEPS = 50, 250  # the difference leaves out the set-up and the checks


def cascades() -> Iterator[tuple[str, list[float]]]:
    for device in _DEVICES:
        pinn_apps.solve_cascade("65-0610", viscous=True, device=device)
    for name, settings in _CASCADES.items():
        flows = [pinn_apps.solve_cascade(**settings, device=device) for device in _DEVICES]
        yield f"cascade, {name}: seconds", [flow.solve_seconds for flow in flows]


def reconstructions() -> Iterator[tuple[str, list[float]]]:
    points = exact_flows.at_times(np.random.default_rng(0).uniform(0, 6, (100, 2)), np.linspace(0, 6, 70))
    fields = exact_flows.taylor_green(points, 0.01, (1, 0))
    columns = dict(zip("xyt", points.T, strict=True))
    readings = pinn_apps.Measurements.from_arrays(**columns, u=fields["u"], v=fields["v"])

    def seconds(recipe: dict[str, Any], steps: int, device: str) -> float:
        stage = {"optimiser": "adam" if "extends" in recipe else "soap", "steps": steps}
        recipe = recipe | {"stages": [stage], "schedule": "constant"}
        began = time.perf_counter()
        pinn_apps.reconstruct(readings, nu=0.01, recipe=recipe, device=device, strict=False)
        return time.perf_counter() - began

    for device in _DEVICES:
        seconds({}, _STEPS[0], device)
    for name, recipe in _RECIPES.items():
        times = np.array([[seconds(recipe, steps, device) for device in _DEVICES] for steps in _STEPS])
        yield f"reconstruction, {name}: ms a step", list(1e3 * (times[1] - times[0]) / np.ptp(_STEPS))


def main() -> None:
    parts = {each.__name__: each for each in (cascades, reconstructions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no CUDA device")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, {torch.get_num_threads()} threads")
    for part in args.parts:
        for name, (cpu, cuda) in parts[part]():
            print(f"{name:55} CPU {cpu:7.2f}   CUDA {cuda:7.2f}", flush=True)


if __name__ == "__main__":
    main()
