"""The flow as VTK files, for ParaView."""

from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import meshio
import numpy as np

from pinn_apps.io import storage
from pinn_apps.reconstruction.output.grids import Grid, frame_times

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

_NODES = {2: 10_000, 3: 30_000}
_SQUARE: list[tuple[int, ...]] = [(0, 0), (1, 0), (1, 1), (0, 1)]
_CELLS = {2: ("quad", _SQUARE), 3: ("hexahedron", [(*corner, z) for z in (0, 1) for corner in _SQUARE])}


def write_vtk(
    flow: ReconstructedFlow, folder: storage.PathLike, frames: int | None = None, nodes: int | None = None
) -> Path:
    """Write `flow.vtu`, or for unsteady flow `flow.pvd` and its frames under `vtk/`. Gives the file to open.

    The grid has about `nodes` nodes, less those in a body or a mask.
    """
    folder, region = Path(folder), flow.region
    grid = Grid.over(region, range(region.space), nodes or _NODES[region.space], {})

    def write(name: str, time: float | None) -> None:
        fluid = region.fluid(grid.points(time))
        points, cells = grid.points(time)[fluid], _cells(grid, fluid)
        mesh = meshio.Mesh(_in_3d(points[:, : region.space]), [cells], _fields(flow, points))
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


def _fields(flow: ReconstructedFlow, points: np.ndarray) -> dict[str, np.ndarray]:
    values = flow.evaluate(points)
    fields = {
        "velocity": _in_3d(np.column_stack([values[name] for name in flow.quantities[: flow.region.space]])),
        "vorticity": flow.vorticity(points),
        "uncertainty": flow.uncertainty(points),
    }
    if "p" in values:
        fields["pressure"] = values["p"]
    if flow.pressure_error is not None:
        fields["pressure_uncertainty"] = flow.pressure_uncertainty(points)
    fields |= flow.stresses(points)
    return {name: field.astype(np.float32) for name, field in fields.items()}


def _in_3d(vectors: np.ndarray) -> np.ndarray:
    return np.pad(vectors, [(0, 0), (0, 3 - vectors.shape[1])])
