"""Read coordinate files, solve each at its gentlest inlet angle, and set its time beside a NACA row's."""

import argparse
import sys
from pathlib import Path

import numpy as np
import torch

import pinn_apps
from geometry import Section, read_section
from geometry.passage.conformal import ConformalMap
from geometry.passage.row import BladeRow, around_blade
from pinn_apps.cascade.formulations.incompressible import IncompressibleFlows

_PITCH, _P_OUT = 1, 0.95
_NACA = {"airfoil": "65-1210", "pitch": 1, "stagger": 33, "alpha": 12, "p_out": _P_OUT}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    files, statuses, ratios = parser.parse_args().files, [], []
    naca = np.median([pinn_apps.solve_cascade(**_NACA).solve_seconds for _ in range(5)])
    for path in files:
        try:
            section = read_section(path)
        except pinn_apps.InputError as error:
            print(f"refused: {error}")
            continue
        pitch = section.pitch or _PITCH
        angle = _gentlest_angle(section, pitch)
        flow = pinn_apps.solve_cascade(section, pitch=pitch, inlet_angle=angle, p_out=_P_OUT, strict=False)
        statuses.append(flow.status)
        ratios.append(flow.solve_seconds / naca)
        print(f"{path.name} at {angle} deg: {flow.status}, Mach {flow.peak_mach:.2f}, {ratios[-1]:.1f} times")
    print(f"{statuses.count('ok')} of {len(statuses)} solves are ok")
    print(f"over the NACA row's {naca:.2f} s: median {np.median(ratios):.1f}, worst {max(ratios):.1f}")
    return 0 if set(statuses) == {"ok"} else 1


def _gentlest_angle(section: Section, pitch: float) -> int:
    """The whole inlet angle with the least peak speed over exit speed, in incompressible flow."""
    row = BladeRow(section, pitch, section.stagger_deg)
    mapping, angles = ConformalMap(row), np.arange(-70, 71)
    flows, inflows = (
        IncompressibleFlows(mapping),
        np.array([np.cos(np.radians(angles)), np.sin(np.radians(angles))]),
    )
    wall = torch.as_tensor(row.wall(around_blade(np.linspace(0.01, 0.99, 500))))
    peaks = abs(flows(mapping(wall), derivative=False)[0].numpy() @ inflows).max(0)
    exit_speeds = np.abs([flows.exit_velocity(complex(*inflow)) for inflow in inflows.T])
    return int(angles[(peaks / exit_speeds).argmin()])


if __name__ == "__main__":
    sys.exit(main())
