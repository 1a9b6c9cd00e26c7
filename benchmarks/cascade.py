"""One cascade solve beside tuned SU2, on one thread, and the accuracy of each.

python -m benchmarks.cascade [--repeats 5]    # with SU2_CFD on PATH and nothing else running
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time

import numpy as np

import pinn_apps
from data.cascade import su2
from pinn_apps.cascade.validation.reference import TARGETS, Reference, stored_names

_RACE = "65-1010_a5_p80_s2_g0"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    _whole_command(repeats)

    print("case, seconds (median), then the worst errors over the seeds:", *TARGETS)
    seconds = {}
    for name, cold in [*((name, False) for name in stored_names()), (_RACE, True)]:
        reference = Reference.stored(name)
        if reference.figures["peak_mach"] < 1:
            flows = [
                pinn_apps.solve_cascade(**reference.settings, cold=cold, seed=seed) for seed in range(repeats)
            ]
            errors = [reference.errors(flow) for flow in flows]
            seconds[name, cold] = np.median([flow.solve_seconds for flow in flows])
            worst = (f"{max(each.get(key, np.nan) for each in errors):.1e}" for key in TARGETS)
            print(f"{name + ' cold' * cold:<28}{seconds[name, cold]:.2f}", *worst, flush=True)

    points = np.random.default_rng(0).uniform([-1, -5], [2, 5], (1_000_000, 2))
    began = time.perf_counter()
    flows[0].evaluate(points)
    print(f"a million probes: {time.perf_counter() - began:.1f} s")

    if su2.available():
        peer = _su2_seconds(Reference.stored(_RACE), flows[0], min(repeats, 3))
        warm, cold_start = seconds[_RACE, False], seconds[_RACE, True]
        print(f"SU2's time over ours: {peer / warm:.1f}, and {peer / cold_start:.1f} cold")


def _su2_seconds(reference: Reference, flow: pinn_apps.CascadeFlow, repeats: int) -> float:
    """Meshing, and iterating until the force settles, on the coarsest mesh that meets the targets."""
    settings, times = reference.settings, []
    for _ in range(repeats):
        began = time.perf_counter()
        mesh = su2.make_mesh(flow.case.section.contour, settings["pitch"], settings["stagger"], refine=2)
        meshing = time.perf_counter() - began
        solved = su2.solve(mesh, settings["alpha"], settings["p_out"])
        times.append((meshing, solved.settled_seconds))
    meshing, settling = np.median(times, 0)
    off = solved.figures()["force_y"] / reference.figures["force_y"] - 1
    print(f"SU2: {meshing:.2f} s meshing and {settling:.2f} s solving, force {off:+.2%} off")
    return meshing + settling


def _whole_command(repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        lines = {
            "--help": ["--help"],
            "a refusal": ["--airfoil", "65-0610", "--p-out", "95000"],
            "whole command": ["--airfoil", "65-0610", "--out", folder, "--overwrite"],
        }
        for name, line in lines.items():
            times = []
            for _ in range(repeats):
                began = time.perf_counter()
                subprocess.run([sys.executable, "-m", "cases.cascade", *line], capture_output=True)
                times.append(time.perf_counter() - began)
            memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            print(f"{name}: {np.median(times):.2f} s, at most {memory:.0f} MB")


if __name__ == "__main__":
    main()
