"""How closely, and how fast, inverse design recovers known blades from their surface Mach numbers."""

import argparse
import time

import numpy as np
import shapely

import pinn_apps

_COMPRESSOR = {"pitch": 1, "stagger": 33, "inlet_angle": 47, "p_out": 0.93}
_STATOR = {"pitch": 0.8, "stagger": 25, "inlet_angle": 38, "inlet_mach": 0.4, "viscous": True}
_TRIPPED = {"trip_upper": 0.05, "trip_lower": 0.05}
_ARCS = {"family": "dca", "tail_radius": 0.005}
# The known blade, the start, the row, and what is wrong with the start's row and so is freed.
CASES = {
    "more camber": ("65-1410", "65-0608", _COMPRESSOR, {}),
    "another family": ("4412", "65-1010", _COMPRESSOR, {}),
    "from symmetric": (
        "65-1210",
        "0012",
        {"pitch": 0.8, "stagger": 20, "inlet_angle": 32, "inlet_mach": 0.5},
        {},
    ),
    "turbine": ("7418", "4412", {"pitch": 0.7, "stagger": -45, "inlet_angle": -25, "p_out": 0.87}, {}),
    "open row": ("2409", "65-0012", {"pitch": 3, "stagger": 0, "inlet_angle": 3, "p_out": 0.9}, {}),
    "free stagger": ("65-1210", "2412", _COMPRESSOR, {"stagger": 37}),
    "circular arcs": (
        _ARCS | {"inlet_metal_angle": 48, "exit_metal_angle": 18, "thickness": 0.08, "nose_radius": 0.009},
        _ARCS | {"inlet_metal_angle": 43, "exit_metal_angle": 23, "thickness": 0.06, "nose_radius": 0.006},
        {"pitch": 0.9, "stagger": 33, "inlet_angle": 47, "inlet_mach": 0.45},
        {},
    ),
    "viscous": ("65-1210", "4409", _COMPRESSOR | {"viscous": True}, {}),
    "viscous, tripped": ("65-1210", "4409", _COMPRESSOR | {"viscous": True} | _TRIPPED, {}),
    # Nothing was tuned on those below.
    "much camber": (
        "65-2110",
        "2408",
        {"pitch": 0.7, "stagger": 15, "inlet_angle": 35, "inlet_mach": 0.45},
        {},
    ),
    "less camber": ("65-0715", "6409", {"pitch": 1.5, "stagger": -20, "inlet_angle": -15, "p_out": 0.9}, {}),
    "steep": ("3307", "65-0910", {"pitch": 1, "stagger": 55, "inlet_angle": 61, "inlet_mach": 0.55}, {}),
    "thick turbine": (
        "9420",
        "65-1512",
        {"pitch": 0.8, "stagger": -35, "inlet_angle": -10, "p_out": 0.88},
        {},
    ),
    "free pitch": ("65-1010", "3412", _COMPRESSOR, {"pitch": 1.15}),
    "viscous, more camber": ("65-1510", "65-0808", _STATOR, {}),
    "viscous, thinner": ("3410", "2413", _STATOR | _TRIPPED, {}),
}


def distance(one: pinn_apps.CascadeFlow, other: pinn_apps.CascadeFlow) -> float:
    """The greatest distance, in chords, from either staggered blade to the other."""
    outlines = (flow.case.section.outline() * flow.case.row.direction for flow in (one, other))
    return shapely.hausdorff_distance(*(shapely.LinearRing(np.c_[z.real, z.imag]) for z in outlines))


def recover(
    name: str, known: str | dict, start: str | dict, row: dict, wrong: dict, verbose: bool = False
) -> None:
    def report(count: int, tried: object) -> None:
        print(f"  {count}: {distance(tried.flows[0], target):.5f} chords, {tried.flows[0].status}")

    target = pinn_apps.solve_cascade(known, **row)
    began = time.process_time()
    options = {"free": list(wrong), "strict": False, "report": report if verbose else None}
    design = pinn_apps.inverse_design(start, target, **options, **row | wrong)
    seconds, facts = time.process_time() - began, design.design
    print(
        f"{name}: {design.status}, {distance(design.before.flows[0], target):.4f} -> "
        f"{distance(design, target):.5f} chords, rms Mach {facts['mismatch']:.5f}, "
        f"{facts['iterations']} iterations, {seconds:.1f} CPU s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verbose", action="store_true", help="show each change of shape")
    args = parser.parse_args()
    for name, case in CASES.items():
        recover(name, *case, args.verbose)


if __name__ == "__main__":
    main()
