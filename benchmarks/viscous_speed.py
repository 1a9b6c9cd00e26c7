"""A viscous solve beside tuned SU2 RANS, on a compressor row and a turbine row, in CPU seconds on one thread.

python -m benchmarks.viscous_speed [--repeats 3] [--refine 1]    # with SU2_CFD on PATH

SU2 is charged for meshing, and for its iterations until the mixed-out exit angle stays within 0.05 degrees
and the loss within 2% of their last values. Both solvers start afresh. Python's imports are not counted.
"""

import argparse
import time
from typing import Any

import numpy as np

import pinn_apps
from data.cascade import rans, su2
from geometry import Section, read_section

_TRIP = 0.02  # axial chords from the nose, since the peer is turbulent throughout
_TURBINE = {"family": "turbine", "inlet_metal_angle": 30, "exit_metal_angle": -65}
# The section, the loss that such a row is judged by, and the settings.
_ROWS: dict[str, tuple[Any, str, dict[str, float]]] = {
    "compressor": (  # at the inlet, Mach 0.5 and a Reynolds number of 8e5
        "65-1208",
        "loss",
        {"pitch": 1 / 1.3, "stagger": 37, "inlet_angle": 50, "p_out": 0.92, "exit_reynolds": 5.8e5},
    ),
    "turbine": (  # at the exit, Mach 0.65
        _TURBINE,
        "exit_loss",
        {"pitch": 0.75, "inlet_angle": 30, "p_out": 0.75, "exit_reynolds": 8e5},
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--refine", type=float, default=1, help="divides every cell size of SU2's mesh")
    arguments = parser.parse_args()
    if not su2.available():
        parser.error("SU2_CFD is not on PATH")
    pinn_apps.solve_cascade("65-0610", viscous=True, strict=False)  # imports all that a solve needs

    for name, (blade, loss, settings) in _ROWS.items():
        section = read_section(blade)
        settings = {"stagger": section.stagger_deg} | settings
        times = []
        for _ in range(arguments.repeats):
            flow, seconds = _timed_solve(section, settings)
            peer = rans.solve(section, **settings, refine=arguments.refine)
            times.append((seconds, peer.settled_seconds, peer.cpu_seconds))
        ours, settled, steady = np.median(times, 0)
        print(f"{name:<12}{'inlet Mach':>12}{'exit angle':>12}{loss:>12}{'CPU seconds':>13}")
        for solver, result, seconds in ("pinn-apps", flow, ours), ("SU2", peer, settled):
            figures = f"{result.inlet_mach:12.3f}{result.exit_angle_deg:12.2f}{getattr(result, loss):12.4f}"
            print(f"  {solver:<10}{figures}{seconds:13.2f}")
        print(f"  SU2 had {len(peer.mesh.nodes)} nodes, and ran on to {steady:.2f} s to find its last values")
        print(f"  SU2's time over ours: {settled / ours:.1f}", flush=True)


def _timed_solve(section: Section, settings: dict[str, Any]) -> tuple[pinn_apps.CascadeFlow, float]:
    began = time.process_time()
    flow = pinn_apps.solve_cascade(section, **settings, viscous=True, trip_upper=_TRIP, trip_lower=_TRIP)
    return flow, time.process_time() - began


if __name__ == "__main__":
    main()
