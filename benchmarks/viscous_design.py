"""A stator designed for its viscous loss: the gain, the time, the error of the gradients, and SU2's view."""

import argparse
import time
from pathlib import Path

import numpy as np

import pinn_apps
from pinn_apps.cascade.design import sensitivity
from pinn_apps.cascade.design.layer_model import LayerModel
from pinn_apps.cascade.design.plot import draw_design
from pinn_apps.cascade.design.shapes import Shape

START, ANGLES = "65-1208", (48, 52, 56)
ROW = {"solidity": 1.3, "stagger": 37, "inlet_mach": 0.65, "avdr": 1.1, "reynolds": 8e5, "viscous": True}
# SU2's model has no transition and no contraction, and its set-up is for subsonic flow.
_AS_SU2 = ROW | {"inlet_mach": 0.5, "avdr": 1, "trip_upper": 0.02, "trip_lower": 0.02}


def design(folder: Path, row: dict) -> None:
    turning = pinn_apps.solve_cascade(START, inlet_angle=ANGLES[1], **row).turning_deg
    began, cpu = time.perf_counter(), time.process_time()
    found = pinn_apps.design_blade(START, turning=turning, objective="loss", inlet_angle=ANGLES[1], **row)
    print(f"{found}: {time.perf_counter() - began:.0f} s, {time.process_time() - cpu:.0f} CPU s")
    print(f"turbulent loss {found.before.turbulent_loss:.5f} -> {found.after.turbulent_loss:.5f}")
    found.save(folder)
    draw_design(found, folder / "design.png")
    for blade in START, folder / "blade.dat":
        flows = [pinn_apps.solve_cascade(blade, inlet_angle=angle, **row) for angle in ANGLES]
        losses = np.array([flow.loss for flow in flows])
        print(
            f"{blade}: turning {flows[1].turning_deg:.2f}, loss {losses.round(5)}, mean {losses.mean():.5f}"
        )


def slopes_and_differences(angle: float, controls: list[int], size: float = 0.25) -> tuple[np.ndarray, ...]:
    """The changes of loss and of exit angle between steps of `size` either way: modelled, and solved."""
    # A default solve settles to 0.04 degrees, which is a good part of some of these changes.
    row = ROW | {"inlet_angle": angle, "recipe": {"coupling": {"settling_slack": 0.3}}}
    flow = pinn_apps.solve_cascade(START, **row)
    shape = Shape.of(flow.case.section)
    steps = np.eye(len(shape.controls))[controls]
    net, *nudged = sensitivity.neighbours(flow, [shape.moved(sensitivity.NUDGE * s).section() for s in steps])
    model = LayerModel.of(net, nudged)

    def solved(step: np.ndarray) -> np.ndarray:
        near = pinn_apps.solve_cascade(shape.moved(step).section(), start=flow, **row)
        return np.array([near.loss, near.exit_angle_deg])

    modelled = [(model(size * unit) - model(-size * unit))[[0, 2]] for unit in np.eye(len(controls))]
    return np.array(modelled), np.array([solved(size * step) - solved(-size * step) for step in steps])


def gradients() -> None:
    modelled, solved = slopes_and_differences(ANGLES[1], list(range(Shape.count)))
    errors = np.linalg.norm(modelled - solved, axis=0) / np.linalg.norm(solved, axis=0)
    print("against central differences of whole solves: loss {:.1%}, exit angle {:.1%}".format(*errors))


def rans(folder: Path, refine: float) -> None:
    from data.cascade import rans

    for blade in START, folder / "blade.dat":
        for angle in ANGLES:
            flow = pinn_apps.solve_cascade(blade, inlet_angle=angle, strict=False, **_AS_SU2)
            row = {"pitch": flow.case.pitch, "stagger": flow.case.stagger_deg, "inlet_angle": angle}
            point = {"p_out": flow.exit_pressure / 1e5, "exit_reynolds": flow.exit_reynolds}
            peer = rans.solve(flow.case.section, **row, **point, refine=refine)
            print(
                f"{blade} at {angle}: tripped loss {flow.loss:.5f} ({flow.status}), "
                f"SU2 {peer.loss:.5f} at Mach {peer.inlet_mach:.3f}; "
                f"turning {flow.turning_deg:.2f}, SU2 {angle - peer.exit_angle_deg:.2f}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the designed blade goes")
    parser.add_argument(
        "--parts", nargs="+", default=["design", "gradients"], help="and rans, which needs SU2"
    )
    parser.add_argument("--tripped", action="store_true", help="design for the flow that SU2 solves")
    parser.add_argument("--refine", type=float, default=1, help="of SU2's mesh")
    args = parser.parse_args()
    parts = {
        "design": lambda: design(args.folder, _AS_SU2 if args.tripped else ROW),
        "gradients": gradients,
        "rans": lambda: rans(args.folder, args.refine),
    }
    for part in args.parts:
        parts[part]()


if __name__ == "__main__":
    main()
