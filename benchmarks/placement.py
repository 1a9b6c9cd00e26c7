"""Reconstructions from placed sensors, from PySensors' choice, and from random ones. It needs python-sensors.

Both choose from the stored wake at Re 100. Scores are kept in the folder, so a second call goes on from them.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.interpolate import RectBivariateSpline

import pinn_apps
from pinn_apps.io import figures, storage
from pinn_apps.reconstruction.recipe import ReconstructionRecipe
from pinn_apps.reconstruction.validation.stored_flows import StoredFlow, stored_flow

_DRAWS = 7


def snapshots(truth: StoredFlow) -> np.ndarray:
    """The velocity at the times that sensors read, as [t, y, x, component]."""
    fields = np.tensordot(truth.coefficients[:: truth.source.stride], truth.modes[..., :2], 1)
    return fields.reshape(len(fields), *truth.shape, 2).astype(float)


def placed(truth: StoredFlow, count: int, folder: Path) -> np.ndarray:
    """From every third node."""
    if not (folder / storage.RESULT_FILE).exists():
        (x, y), velocity = truth.grid, snapshots(truth)[:, ::3, ::3]
        times = truth.times[:: truth.source.stride, None, None]
        pilot = pinn_apps.Measurements.from_arrays(
            t=times, x=x[::3], y=y[::3, None], u=velocity[..., 0], v=velocity[..., 1]
        )
        pinn_apps.place_sensors(pilot, count, nu=truth.nu).save(folder)
    return pd.read_csv(folder / "sensors.csv").to_numpy()


def pivoted(truth: StoredFlow, count: int) -> np.ndarray:
    """Pivoted QR on as many POD modes of u and v as there are sensors. A node that it picks reads both."""
    import pysensors

    fields = snapshots(truth)
    basis = pysensors.basis.SVD(n_basis_modes=count, random_state=0)
    ranked = pysensors.SSPOR(basis, n_sensors=count).fit(fields.reshape(len(fields), -1), seed=0)
    return truth.nodes[pd.unique(ranked.get_all_sensors() // 2)[:count]]


def readings(truth: StoredFlow, sensors: np.ndarray) -> pinn_apps.Measurements:
    x, y = sensors.T
    u, v = (
        [RectBivariateSpline(*truth.grid[::-1], field).ev(y, x) for field in component]
        for component in np.moveaxis(snapshots(truth), -1, 0)
    )
    return pinn_apps.Measurements.from_arrays(t=truth.times[:: truth.source.stride, None], x=x, y=y, u=u, v=v)


def other_wake(stored: StoredFlow, file: Path) -> StoredFlow:
    arrays = storage.read_arrays(file)
    return replace(
        stored,
        source=replace(stored.source, file=file.name, nu=float(arrays["nu"]), stride=2),
        times=arrays["t"],
        coefficients=arrays["coefficients"],
        modes=arrays["modes"].reshape(len(arrays["modes"]), -1, 3),
    )


def draw(truth: StoredFlow, layouts: dict[str, pinn_apps.Measurements], scores: dict, path: Path) -> None:
    """Each layout, over the vorticity at the start."""
    (x, y), (u, v) = truth.grid, np.moveaxis(snapshots(truth)[0], -1, 0)
    vorticity = np.gradient(v, x, axis=1) - np.gradient(u, y, axis=0)
    with figures.figure(path, 9, 2.9, to_labels=True) as drawn:
        for axes, name in zip(drawn.subplots(1, 2, sharey=True), ("placed", "PySensors"), strict=True):
            axes.contourf(x, y, vorticity, np.linspace(-3, 3, 14), cmap="RdBu_r", extend="both")
            sensors = np.unique(layouts[name].positions, axis=0)
            axes.scatter(*sensors.T, 24, "w", edgecolors="k", clip_on=False, zorder=3)
            axes.set(aspect=1, xlabel="x", title=f"{name}: error in u {scores[name]['error_u']:.2%}")
        drawn.axes[0].set_ylabel("y")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sensors", type=int, default=24)
    parser.add_argument("--wake", type=Path, help="score on this file from benchmarks.cylinder_wake instead")
    parser.add_argument("--steps", type=int, help="of every scored reconstruction (the default recipe's)")
    args = parser.parse_args()
    stored = stored_flow("cylinder")
    truth = other_wake(stored, args.wake) if args.wake else stored
    stage = ReconstructionRecipe.read("fast").stages[0].model_dump()
    stage["steps"] = args.steps or stage["steps"]
    layouts = {
        "placed": readings(truth, placed(stored, args.sensors, args.folder / f"placed-{args.sensors}")),
        **{f"random {seed}": truth.sensors(args.sensors, 0, seed) for seed in range(_DRAWS)},
        "PySensors": readings(truth, pivoted(stored, args.sensors)),
    }
    kept = args.folder / f"{Path(truth.source.file).stem}-{args.sensors}-{stage['steps']}.json"
    scores = json.loads(kept.read_text()) if kept.exists() else {}
    for name, read in layouts.items():
        if name not in scores:
            flow = pinn_apps.reconstruct(
                read, nu=truth.nu, box=truth.box, recipe={"stages": [stage]}, strict=False
            )
            scores[name] = truth.errors(flow.evaluate) | {"status": flow.status, "steps": flow.steps}
            storage.write_json(kept, scores)
    draw(truth, layouts, scores, kept.with_suffix(".png"))
    table = pd.DataFrame.from_dict({name: scores[name] for name in layouts}, orient="index")
    errors = table.filter(like="error")
    table.loc["random, median"] = median = errors.filter(like="random", axis=0).median()
    table.loc["placed / median"] = errors.loc["placed"] / median
    print(table.to_string(float_format="{:.4g}".format, na_rep=""))


if __name__ == "__main__":
    main()
