"""The flow on a grid, as an xarray dataset and as a NetCDF file."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from pinn_apps.errors import InputError
from pinn_apps.io import storage
from pinn_apps.io.points import as_points
from pinn_apps.reconstruction.measurements import STRESSES
from pinn_apps.reconstruction.output.grids import Grid, frame_times

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

MOST_NODES = 50_000_000  # over all times

NODES = {2: 10_000, 3: 30_000}
_FILE_NODES = 2_000_000  # over all times; with more frames, a run's file has a coarser grid
_BLOCK = 1 << 17
# The long name and the SI unit of each variable.
_MEANINGS = {
    **{axis: (axis, "m") for axis in "xyz"},
    "t": ("time", "s"),
    **{name: (f"velocity along {axis}", "m s-1") for name, axis in zip("uvw", "xyz", strict=True)},
    "p": ("pressure", "Pa"),
    "vorticity": ("vorticity, counter-clockwise", "s-1"),
    **{f"vorticity_{axis}": (f"vorticity about {axis}", "s-1") for axis in "xyz"},
    "Q": ("Q criterion", "s-2"),
    "uncertainty": ("expected length of the error in the velocity", "m s-1"),
    "pressure_uncertainty": ("expected error in the pressure", "Pa"),
    **{name: (f"Reynolds stress {name}, as a covariance", "m2 s-2") for name in STRESSES},
}


def to_dataset(flow: ReconstructedFlow, given: Mapping[str, Any]) -> xr.Dataset:
    """At the `given` values of any coordinates, and for the rest at even ones over the box and record."""
    region = flow.region
    if unknown := [axis for axis in given if axis not in region.coordinates]:
        raise InputError(f"the flow has the coordinates {', '.join(region.coordinates)}, and no {unknown[0]}")
    lines = _even_lines(flow, NODES[region.space])
    if not region.steady and "t" not in given:
        lines["t"] = frame_times(flow)
    for axis, values in given.items():
        lines[axis] = as_points({axis: values}, [axis])[:, 0]
    dims = region.coordinates[::-1]
    shape = tuple(len(lines[axis]) for axis in dims)
    if not 0 < (count := math.prod(shape)) <= MOST_NODES:
        raise InputError(f"the grid must have from 1 to {MOST_NODES:,} nodes, not {count:,}")

    fields: dict[str, np.ndarray] = {}
    for start in range(0, count, _BLOCK):
        index = dict(
            zip(dims, np.unravel_index(np.arange(start, min(start + _BLOCK, count)), shape), strict=True)
        )
        points = np.column_stack([lines[axis][index[axis]] for axis in region.coordinates])
        for name, values in fields_at(flow, points).items():
            if not start:
                # A pressure's level may be many digits above its changes.
                fields[name] = np.empty(count, float if name == "p" else np.float32)
            fields[name][start : start + _BLOCK] = values

    def attributes(name: str) -> dict[str, str]:
        return {"long_name": _MEANINGS[name][0], "units": _MEANINGS[name][1] if flow.units == "SI" else "1"}

    return xr.Dataset(
        {name: (dims, values.reshape(shape), attributes(name)) for name, values in fields.items()},
        {axis: (axis, lines[axis], attributes(axis)) for axis in dims},
        _facts(flow),
    )


def write_netcdf(flow: ReconstructedFlow, path: storage.PathLike, frames: int | None = None) -> xr.Dataset:
    """In the classic format, which every NetCDF reader opens. Gives what it wrote."""
    times = {} if flow.region.steady else {"t": frame_times(flow, frames)}
    nodes = min(NODES[flow.region.space], _FILE_NODES // len(times.get("t", [0])))
    dataset = to_dataset(flow, _even_lines(flow, nodes) | times)
    with storage.atomic(path) as partial:
        dataset.to_netcdf(partial, engine="scipy")
    return dataset


def _even_lines(flow: ReconstructedFlow, nodes: int) -> dict[str, np.ndarray]:
    grid = Grid.over(flow.region, range(flow.region.space), nodes, {})
    return {flow.region.coordinates[axis]: line for axis, line in grid.lines.items()}


def fields_at(flow: ReconstructedFlow, points: np.ndarray) -> dict[str, np.ndarray]:
    space, slopes = flow.region.space, flow.gradients(points)
    tensor = np.array([[slopes[f"d{name}_d{axis}"] for axis in "xyz"[:space]] for name in "uvw"[:space]])
    planes = {"": (0, 1)} if space == 2 else {"_x": (1, 2), "_y": (2, 0), "_z": (0, 1)}
    return {
        **flow.evaluate(points),
        **{f"vorticity{about}": tensor[j, i] - tensor[i, j] for about, (i, j) in planes.items()},
        "Q": -np.einsum("ijn,jin->n", tensor, tensor) / 2,  # half of rotation squared less strain squared
        "uncertainty": flow.uncertainty(points),
        **({"pressure_uncertainty": flow.pressure_uncertainty(points)} if "p" in flow.quantities else {}),
        **flow.stresses(points),
    }


def _facts(flow: ReconstructedFlow) -> dict[str, Any]:
    """The verdict travels with the fields. NetCDF has no booleans and no null."""
    facts = {
        "source": "pinn-apps",
        "status": flow.status,
        "pressure_trusted": int(flow.pressure_trusted),
        "pressure_gauge": flow.pressure_gauge,
        "pressure_error": flow.pressure_error,
        "estimated_error": flow.estimated_error,
        "nu": flow.nu,
        "rho": flow.settings.rho,
        "comment": None if flow.units == "SI" else f"in the units of the readings: {flow.units}",
    }
    return {name: value for name, value in facts.items() if value is not None}
