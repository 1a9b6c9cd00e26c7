"""The flow as VTK files, for ParaView."""

from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import meshio
import numpy as np
import xarray as xr

from pinn_apps.io import storage
from pinn_apps.reconstruction.measurements import STRESSES
from pinn_apps.reconstruction.output.dataset import NODES, fields_at
from pinn_apps.reconstruction.output.grids import Grid, frame_times

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

_SQUARE: list[tuple[int, ...]] = [(0, 0), (1, 0), (1, 1), (0, 1)]
_CELLS = {2: ("quad", _SQUARE), 3: ("hexahedron", [(*corner, z) for z in (0, 1) for corner in _SQUARE])}


def write_vtk(
    flow: ReconstructedFlow,
    folder: storage.PathLike,
    frames: int | None = None,
    nodes: int | None = None,
    known: xr.Dataset | None = None,
) -> Path:
    """Write `flow.vtu`, or for unsteady flow `flow.pvd` and its frames under `vtk/`. Gives the file to open.

    The grid has about `nodes` nodes, less those in a body or a mask. A frame that a dataset of the flow,
    `known`, holds on that grid is not worked out again.
    """
    folder, region = Path(folder), flow.region
    grid = Grid.over(region, range(region.space), nodes or NODES[region.space], {})
    lines = zip(region.coordinates, grid.lines.values(), strict=False)
    if known is not None and not all(np.array_equal(known[axis], line) for axis, line in lines):
        known = None

    def values(time: float | None, fluid: np.ndarray) -> dict[str, np.ndarray]:
        if known is None or (time is not None and time not in known["t"]):
            return fields_at(flow, grid.points(time)[fluid])
        frame = known if time is None else known.isel(t=int(np.searchsorted(known["t"], time)))
        return {str(name): field.to_numpy().ravel()[fluid] for name, field in frame.items()}

    def write(name: str, time: float | None) -> None:
        fluid = region.fluid(grid.points(time))
        points, cells = grid.points(time)[fluid], _cells(grid, fluid)
        mesh = meshio.Mesh(_in_3d(points[:, : region.space]), [cells], _fields(flow, values(time, fluid)))
        with storage.atomic(folder / name) as partial:
            meshio.vtu.write(partial, mesh)

    if region.steady:
        write("flow.vtu", None)
        return folder / "flow.vtu"
    series = ElementTree.Element("VTKFile", type="Collection", version="0.1")
    collection = ElementTree.SubElement(series, "Collection")
    for number, time in enumerate(frame_times(flow, frames).tolist()):
        name = f"vtk/flow_{number:04d}.vtu"
        write(name, time)
        ElementTree.SubElement(collection, "DataSet", timestep=repr(time), group="", part="0", file=name)
    ElementTree.indent(series)
    with storage.atomic(folder / "flow.pvd") as partial:
        ElementTree.ElementTree(series).write(partial, "utf-8", xml_declaration=True)
    return folder / "flow.pvd"


def _cells(grid: Grid, fluid: np.ndarray) -> tuple[str, np.ndarray]:
    """The kind of cell, and the corners of those that lie wholly in the fluid, counted among its nodes."""
    kind, offsets = _CELLS[len(grid.shape)]
    number = np.where(fluid, fluid.cumsum() - 1, -1).astype(np.int32).reshape(grid.shape).T
    corners = np.column_stack(
        [number[tuple(slice(1, None) if step else slice(-1) for step in at)].T.ravel() for at in offsets]
    )
    return kind, corners[(corners >= 0).all(1)]


def _fields(flow: ReconstructedFlow, values: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    space = flow.region.space
    about = [values[f"vorticity_{axis}"] for axis in "xyz"] if space == 3 else []
    fields = {
        "velocity": _in_3d(np.column_stack([values[name] for name in flow.quantities[:space]])),
        "vorticity": np.column_stack(about) if about else values["vorticity"],
        "uncertainty": values["uncertainty"],
    }
    if "p" in values:
        fields["pressure"] = values["p"]
    if flow.pressure_error is not None:
        fields["pressure_uncertainty"] = values["pressure_uncertainty"]
    fields |= {name: field for name, field in values.items() if name in STRESSES}
    return {name: field.astype(np.float32) for name, field in fields.items()}


def _in_3d(vectors: np.ndarray) -> np.ndarray:
    return np.pad(vectors, [(0, 0), (0, 3 - vectors.shape[1])])
