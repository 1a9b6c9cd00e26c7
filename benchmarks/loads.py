"""Loads on bodies from PIV and from sensors, by default, against the computed ones."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree

import pinn_apps
from benchmarks.body_flows import BodyFlow
from geometry.wake.body import as_complex, as_pairs
from pinn_apps import Measurements
from pinn_apps.reconstruction.flow import ReconstructedFlow

CASES: dict[str, tuple[str, Callable[[BodyFlow], Measurements]]] = {
    "cylinder": ("re100_near", lambda flow: flow.piv(2)),
    "sensors": ("re100_near", lambda flow: flow.sensors(150)),
    "half-diameter": ("re100_near", lambda flow: flow.piv(8, spurious=0)),
    "wide-mask": ("re100_near", lambda flow: flow.piv(2, clear=0.4)),
    "noisy": ("re100_near", lambda flow: flow.piv(4, noise=0.06)),
    **{name: (name, BodyFlow.piv) for name in ("ellipse", "heaving", "pair", "plate")},
}
_SHOWN = "forces_error", "wall_pressure_error", "forces_doubt", "steps", "solve_seconds"


def run(name: str, seed: int = 0, **options: Any) -> tuple[ReconstructedFlow, dict[str, float]]:
    stored, read = CASES[name]
    truth = BodyFlow.stored(stored)
    flow = pinn_apps.reconstruct(read(truth), strict=False, seed=seed, **truth.settings(), **options)
    return flow, score(flow, truth)


def score(flow: ReconstructedFlow, truth: BodyFlow) -> dict[str, float]:
    """Of the worst body: the error of the mean drag, and the relative L2 errors of the rest."""
    table = flow.forces(truth.times)
    found = np.stack(
        [table[name].reshape(len(truth.times), -1) for name in ("force_x", "force_y", "moment")], 2
    )
    error = found[..., : truth.loads.shape[2]] - truth.loads
    history = (np.linalg.norm(error, axis=0) / np.linalg.norm(truth.loads, axis=0)).max(0)
    points = truth.wall_points()
    pressure = flow.evaluate(points.reshape(-1, 3))["p"].reshape(points.shape[:2])
    return {
        "drag": float(abs(error[..., 0].mean(0) / truth.loads[..., 0].mean(0)).max()),
        **dict(zip(("drag_history", "lift", "moment"), history.tolist(), strict=False)),
        "wall_pressure": _varying(pressure - truth.wall_p) / _varying(truth.wall_p),
        **({} if truth.wall_shear is None else {"wall_shear": _shear_error(flow, points, truth.wall_shear)}),
    }


def _shear_error(flow: ReconstructedFlow, points: np.ndarray, true: np.ndarray) -> float:
    """Each of the true wall's points is given the shear between the two nearest of the result's."""
    wall = flow.wall(points[:, 0, 2])
    x, y, shear = (wall[name].reshape(len(points), -1) for name in ("x", "y", "shear"))
    distances, nearest = KDTree(np.column_stack([x[0], y[0]])).query(points[0, :, :2], 2)
    found = (shear[:, nearest] * distances[:, ::-1]).sum(2) / distances.sum(1)
    return float(np.linalg.norm(found - true) / np.linalg.norm(true))


def rao(data: Path, seed: int) -> tuple[ReconstructedFlow, dict[str, float]]:
    """Steady CFD of a cylinder in a channel, against the file's pressure at the nodes of its wall."""
    x, y, u, v, p = np.loadtxt(data / "body/rao_cylinder/fluent_steady.csv", delimiter=",", skiprows=1).T
    readings = Measurements.from_arrays(x=x, y=y, u=u, v=v)
    flow = pinn_apps.reconstruct(readings, nu=0.02, body=(0.2, 0.2, 0.05), strict=False, seed=seed)
    arms = as_complex(np.column_stack([x, y]) - 0.2)
    wall = (abs(arms) < 0.051) & (u == 0) & (v == 0)
    found = flow.evaluate(0.2 + as_pairs(0.05 * arms[wall] / abs(arms[wall])))["p"]
    return flow, {
        "wall_pressure": _varying(found - p[wall]) / _varying(p[wall]),
        "force_x": flow.forces()["force_x"][0],
    }


def _varying(pressure: np.ndarray) -> float:
    return float(np.linalg.norm(pressure - pressure.mean(-1, keepdims=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=[*CASES, "rao"])
    parser.add_argument("--data", type=Path, default=Path(), help="the folder of others' data, for rao")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="keep each run in a folder of its name here")
    args = parser.parse_args()
    for name in args.cases:
        flow, errors = rao(args.data, args.seed) if name == "rao" else run(name, args.seed)
        if args.out:
            flow.save(args.out / name)
        print(name)
        shown = {key: getattr(flow, key) for key in _SHOWN} | {
            "difference": flow.checks.get("control_volume")
        }
        for key, value in (errors | shown).items():
            print(f"  {key:22}{value:.4g}" if isinstance(value, float) else f"  {key:22}{value}", flush=True)


if __name__ == "__main__":
    main()
