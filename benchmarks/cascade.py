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
from scipy.interpolate import CloughTocher2DInterpolator

import pinn_apps
from data.cascade import su2
from geometry.passage.row import to_complex, to_xy
from pinn_apps.cascade.validation.reference import TARGETS, Reference, stored_names

_COLD = "65-1010_a5_p80_s2_g0"
_REFINEMENTS = 1, 1.4, 2, 2.8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    _whole_command(repeats)

    print("case, seconds (median), then the worst errors over the seeds:", *TARGETS)
    ratios = []
    for name, cold in [*((name, False) for name in stored_names()), (_COLD, True)]:
        reference = Reference.stored(name)
        if reference.figures["peak_mach"] >= 1:
            continue
        flows = [
            pinn_apps.solve_cascade(**reference.settings, cold=cold, seed=seed) for seed in range(repeats)
        ]
        errors = [reference.errors(flow) for flow in flows]
        seconds = np.median([flow.solve_seconds for flow in flows])
        worst = (f"{max(each.get(key, np.nan) for each in errors):.1e}" for key in TARGETS)
        print(f"{name + ' cold' * cold:<28}{seconds:.2f}", *worst, flush=True)
        if su2.available() and reference.field is not None and not cold:  # the cases that SU2 solves
            ratios.append(_su2_seconds(reference, flows[0]) / seconds)
    if ratios:
        mean = np.exp(np.mean(np.log(ratios)))
        print(f"SU2's time over ours: {np.round(ratios, 1)}, geometric mean {mean:.1f}")

    points = np.random.default_rng(0).uniform([-1, -5], [2, 5], (1_000_000, 2))
    began = time.perf_counter()
    flows[0].evaluate(points)
    print(f"a million probes: {time.perf_counter() - began:.1f} s")


def _su2_seconds(reference: Reference, flow: pinn_apps.CascadeFlow) -> float:
    """Meshing, and iterating until the force settles, on the coarsest mesh whose errors are in `TARGETS`.

    Failing one, that is the finest that was tried.
    """
    settings = reference.settings
    for refine in _REFINEMENTS:
        began = time.process_time()
        mesh = su2.make_mesh(flow.case.section.contour, settings["pitch"], settings["stagger"], refine=refine)
        meshing = time.process_time() - began
        try:
            solved = su2.solve(mesh, settings["alpha"], settings["p_out"])
        except RuntimeError:
            solved = su2.solve(mesh, settings["alpha"], settings["p_out"], damping=0.5)
        errors, seconds = _su2_errors(reference, solved, flow), meshing + solved.settled_seconds
        found = ", ".join(f"{name} {error:.1e}" for name, error in errors.items())
        print(f"  SU2 on {len(mesh.nodes)} nodes: {seconds:.2f} s, {found}", flush=True)
        if all(error <= TARGETS[name] for name, error in errors.items()):
            break
    return seconds


def _su2_errors(reference: Reference, solved: su2.EulerFlow, flow: pinn_apps.CascadeFlow) -> dict[str, float]:
    """As `Reference.errors`. `flow` gives only the geometry."""
    figures, found, q = reference.figures, solved.figures(), reference.dynamic_pressure(flow.case)
    nodes, wall, z = solved.mesh.nodes, solved.mesh.markers["blade"], to_complex(reference.surface)
    ours, theirs = (flow.case.row.nearest_wall(points)[0] for points in (nodes[wall], z))
    order = ours.argsort()
    off = np.interp(theirs, ours[order], solved.p[wall][order]) - reference.surface[:, 2]
    errors = {
        "force": abs(found["force_y"] - figures["force_y"]) / q,
        "exit_angle": abs(found["exit_angle_deg"] - figures["exit_angle_deg"]),
        "surface": np.sqrt(np.average(off**2, weights=abs(np.gradient(z)))) / q,
    }
    if (field := reference.field) is not None:
        mach = abs(solved.velocity) * np.sqrt(solved.rho / (1.4 * solved.p))
        between = CloughTocher2DInterpolator(to_xy(nodes), np.c_[solved.rho, solved.p, mach])
        values = between(field["x"], field["y"]).T
        for value, (name, (_, exact)) in zip(values, reference.fields(flow).items(), strict=True):
            errors[name] = np.average(np.nan_to_num(abs(value / exact - 1)), weights=field["area"])
    return errors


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
