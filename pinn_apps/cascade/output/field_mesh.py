"""A solved flow on triangles over a few passages, for figures and for ParaView. No solve uses them."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sparse
from scipy.sparse.linalg import splu
from scipy.spatial import Delaunay

from geometry.passage.row import BladeRow, around_blade, to_xy
from pinn_apps.cascade.flow import CascadeFlow
from pinn_apps.cascade.performance.survey import State
from pinn_apps.io import storage


@dataclass(frozen=True, eq=False)
class FieldMesh:
    flow: CascadeFlow
    passages: int
    points: np.ndarray  # x + iy, in chords; the first lie on the wall
    triangles: np.ndarray
    state: State  # in the solver's units

    @classmethod
    def of(cls, flow: CascadeFlow) -> FieldMesh:
        """Three passages of a close row, or two of an open one."""
        row = flow.case.row
        passages = 3 if row.pitch < 1.3 else 2
        period, edge = _nodes(row)
        values = flow.net.values_at(np.r_[period, edge])
        copies = np.r_[np.tile(np.arange(len(period)), passages), len(period) + np.arange(len(edge))]
        shifts = 1j * row.pitch * np.arange(passages)
        points = np.r_[(period + shifts[:, None]).ravel(), edge + shifts[-1]]
        triangles = Delaunay(to_xy(points)).simplices
        corners = points[triangles]
        centres = corners.mean(1)
        height = (centres.imag - row.centre(centres.real)) / row.pitch
        area = ((corners[:, 1] - corners[:, 0]).conj() * (corners[:, 2] - corners[:, 0])).imag
        kept = ~row.in_blade(centres) & (height > -0.5) & (height < passages - 0.5) & (abs(area) > 1e-14)
        used, triangles = np.unique(triangles[kept], return_inverse=True)
        return cls(flow, passages, points[used], triangles.reshape(-1, 3), State(*values[:, copies[used]]))

    def stream_function(self) -> np.ndarray:
        """In passages, and whole on the blades: fitted to the mass flow across every edge."""
        case, state = self.flow.case, self.state
        start, end = self.triangles.ravel(), np.roll(self.triangles, 1, 1).ravel()
        flux = state.rho * (state.u - 1j * state.v) * case.depth(self.points.real)
        step = self.points[end] - self.points[start]
        across = ((flux[start] + flux[end]) / 2 * step).imag
        nodes = sparse.eye_array(len(self.points), format="csr")
        difference = (nodes[end] - nodes[start])[:, 1:]
        laplacian = (difference.T @ difference).tocsc()
        psi = splu(laplacian, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}).solve(
            difference.T @ across
        )
        units = case.units
        return np.r_[0, psi] * units.density * units.speed * units.length / self.flow.mass_flow

    def write_vtk(self, path: storage.PathLike) -> None:
        """Coordinates in chords, and fields in SI."""
        import meshio

        state, units = self.state, self.flow.case.units
        fields = {
            "rho": state.rho * units.density,
            "velocity": np.c_[state.u, state.v, 0 * state.u] * units.speed,
            "p": state.p * units.pressure,
            "mach": state.mach,
        }
        mesh = meshio.Mesh(np.c_[to_xy(self.points), 0 * state.u], [("triangle", self.triangles)], fields)
        with storage.atomic(path) as partial:
            meshio.vtu.write(partial, mesh)


def _nodes(row: BladeRow) -> tuple[np.ndarray, np.ndarray]:
    """The nodes of one period, in layers round the wall and on a grid beyond; and those of its upper edge."""
    t = around_blade((np.arange(240) + 0.5) / 240)
    reach = min(0.08, row.throat / 3)
    layers = row.wall(t[::2]) + 1j * row.tangent(t[::2]) * np.geomspace(1e-3, reach, 10)[:, None]
    fan = row.tail + np.geomspace(4e-3, reach, 6)[:, None] * np.exp(2j * np.pi * (np.arange(12) + 0.3) / 12)
    near = np.r_[layers.ravel(), fan.ravel()]

    ends = [row.inlet_x, 0, row.axial_chord, row.outlet_x]
    x = np.unique([np.linspace(ends[part], ends[part + 1], 36) for part in range(3)])
    lines = int(np.clip(30 * row.pitch, 20, 60))
    grid = x + 1j * (row.centre(x) + row.pitch * np.linspace(-0.5, 0.5, lines + 1)[:, None])
    inner = grid[1:-1].ravel()
    loose = np.r_[row.wrap(near), inner[row.nearest_wall(inner)[1] > reach], grid[0]]
    wall = row.wrap(np.r_[row.wall(t), row.tail + 1e-4 * row.direction])
    return np.r_[wall, loose[~row.in_blade(loose)]], grid[-1][~row.in_blade(grid[-1])]
