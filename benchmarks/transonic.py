"""Flows with shocks against SU2: the stored rows, and seeded random ones."""

import argparse
import time
from pathlib import Path

import numpy as np

import pinn_apps
from benchmarks.random_transonic import random_row
from data.cascade import su2
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.validation.shocks import TOLERANCES, EulerReference

_DATA = Path(__file__).parents[1] / "data" / "transonic"
_MASS_FLOW = 0.005  # its tolerance
_FAR_OUT = 3  # times the tolerances


def _random(number: int, cache: Path, choked: bool) -> EulerReference:
    row = random_row(number, cache, choked)
    x, y, p = (np.array(row["surface"][name]) for name in "xyp")
    return EulerReference(row["settings"], row["su2"], x + 1j * y, p)


def _su2_seconds(reference: EulerReference) -> float:
    """Meshing, and solving from a uniform flow until the force settles to 0.1%."""
    settings = dict(reference.settings)
    case, began = CascadeCase.given(settings.pop("airfoil"), settings), time.process_time()
    mesh = su2.make_mesh(case.section.contour, case.pitch, case.stagger_deg)
    meshing = time.process_time() - began
    return meshing + su2.solve(mesh, settings["alpha"], settings["p_out"], None, 0.5, True).settled_seconds


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.transonic", description=__doc__)
    parser.add_argument(
        "--random", type=int, nargs=2, metavar=("FIRST", "COUNT"), help="in place of the stored"
    )
    parser.add_argument("--choked", action="store_true", help="draw the random rows beyond choking")
    parser.add_argument("--cache", type=Path, default=_DATA / "random", help="SU2 solves the rows not in it")
    parser.add_argument("--su2", action="store_true", help="time SU2 on each row too")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.random:
        first, count = args.random
        rows = (
            (str(number), _random(number, args.cache, args.choked)) for number in range(first, first + count)
        )
    else:
        rows = (
            (path.parent.name, EulerReference.read(path.parent)) for path in sorted(_DATA.glob("*/case.json"))
        )

    pinn_apps.solve_cascade("65-0610")  # imports
    passed, seconds, limits = [], [], np.array([*TOLERANCES.values(), _MASS_FLOW])
    columns = *TOLERANCES, "mass_flow"
    print(f"{'row':26}{'status':12}{'peak':>6}{'steps':>6}{'CPU s':>7}", *(f"{n:>14}" for n in columns))
    for name, reference in rows:
        began = time.process_time()
        flow = pinn_apps.solve_cascade(**reference.settings, seed=args.seed, strict=False)
        seconds.append(time.process_time() - began)
        errors = [*reference.errors(flow).values(), flow.mass_flow / reference.figures["mass_flow"] - 1]
        beside = f"  SU2 {_su2_seconds(reference):.1f} s" if args.su2 else ""
        head = f"{name:26}{flow.status:12}{flow.peak_mach:6.2f}{flow.steps:6}{seconds[-1]:7.1f}"
        print(head, *(f"{error:14.4f}" for error in errors), beside, flush=True)
        if flow.status == "ok":
            passed.append(np.abs(errors))

    print(f"\n{len(passed)} of {len(seconds)} are ok. Median CPU time {np.median(seconds):.1f} s.")
    if passed:
        for label, share in ("median", 50), ("90%", 90), ("worst", 100):
            print(f"{label + ' of those':57}", *(f"{e:14.4f}" for e in np.percentile(passed, share, axis=0)))
        worst = (np.array(passed) / limits).max(1)
        print(f"{sum(worst <= 1)} meet every tolerance; {sum(worst > _FAR_OUT)} miss one {_FAR_OUT}-fold.")


if __name__ == "__main__":
    main()
