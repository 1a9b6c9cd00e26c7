"""The figures of a solved cascade."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from matplotlib.tri import Triangulation

from pinn_apps.cascade.flow import CascadeFlow
from pinn_apps.cascade.measured.plots import draw_taps, score
from pinn_apps.cascade.output.abscissa import Abscissa
from pinn_apps.cascade.output.field_mesh import FieldMesh
from pinn_apps.cascade.output.layer_plot import draw_layers
from pinn_apps.cascade.output.row_plot import draw_blades, title
from pinn_apps.io import storage
from pinn_apps.io.figures import draw_history, figure

_STREAMLINES = 8  # in a passage


def draw_figures(mesh: FieldMesh, folder: storage.PathLike) -> None:
    """`fields.png`, `surface.png`, `history.png` and, for a viscous flow, `boundary_layer.png`."""
    draw_fields(mesh, Path(folder) / "fields.png")
    draw_surface(mesh.flow, Path(folder) / "surface.png")
    draw_history(mesh.flow.history, Path(folder) / "history.png")
    if mesh.flow.boundary_layer is not None:
        draw_layers(mesh.flow.boundary_layer, _heading(mesh.flow), Path(folder) / "boundary_layer.png")


def draw_fields(mesh: FieldMesh, path: storage.PathLike) -> None:
    """Mach number and pressure, with streamlines. The colour scales leave out the very extremes."""
    flow, z = mesh.flow, mesh.points
    triangles, psi = Triangulation(z.real, z.imag, mesh.triangles), mesh.stream_function()
    streamlines = (np.arange(-_STREAMLINES, (mesh.passages + 1) * _STREAMLINES) + 0.5) / _STREAMLINES
    fields = [
        ("Mach number", mesh.state.mach, "viridis"),
        ("Static pressure (kPa)", mesh.state.p * flow.case.units.pressure / 1e3, "RdYlBu_r"),
    ]
    height = float(np.clip(1 + 3.9 * np.ptp(z.imag) / np.ptp(z.real), 3, 7.5))
    with figure(path, 11, height, _heading(flow)) as drawn:
        for axes, (name, values, colours) in zip(drawn.subplots(1, 2), fields, strict=True):
            levels = MaxNLocator(24).tick_values(*np.percentile(values, (3, 98)))
            filled = axes.tricontourf(triangles, values, levels, cmap=colours, extend="both")
            if np.isfinite(psi).all():
                axes.tricontour(triangles, psi, streamlines, colors="k", linewidths=0.4, linestyles="-")
            if name == "Mach number" and values.max() > 1:
                axes.tricontour(triangles, values, [1], colors="r", linewidths=1)
            draw_blades(axes, flow.case, range(mesh.passages))
            axes.set(title=name, xlim=(z.real.min(), z.real.max()), ylim=(z.imag.min(), z.imag.max()))
            drawn.colorbar(filled, cax=axes.inset_axes((1.03, 0.1, 0.04, 0.8)), ticks=levels[::4])


def draw_surface(flow: CascadeFlow, path: storage.PathLike) -> None:
    """Pressure coefficient and isentropic Mach number."""
    surface, abscissa = flow.surface(), Abscissa(flow, flow.accelerates)
    along, mach = abscissa(surface["x"], surface["y"]), surface["isentropic_mach"]
    front = int(along.argmin())
    with figure(path, 10, 4, _heading(flow)) as drawn:
        left, right = drawn.subplots(1, 2)
        for axes, values, label in (left, surface["cp"], "$C_p$"), (right, mach, "isentropic Mach number"):
            for side, part in ("upper", slice(front, None)), ("lower", slice(front, None, -1)):
                axes.plot(along[part], values[part], label=f"{side} side")
            for side in "upper", "lower":
                _mark_layer(axes, flow, side, along, values)
            axes.set(xlabel=abscissa.label, ylabel=label)
            axes.grid()
        if mach.max() > 1:
            right.axhline(1, color="r", linewidth=0.8, linestyle="--")
        if flow.measured:
            draw_taps(left, right, abscissa)
            right.set_title(f"Taps: {score(flow.results)}", fontsize=9)
        left.invert_yaxis()
        entries = dict(zip(*left.get_legend_handles_labels()[::-1], strict=True))
        left.legend(entries.values(), entries)
        right.set_ylim(bottom=0)


def _mark_layer(axes: Any, flow: CascadeFlow, side: str, along: np.ndarray, values: np.ndarray) -> None:
    """Of an inviscid flow, only the separation that the estimate expects."""
    chordwise = flow.mach_along_chord()[0]
    part = slice(chordwise.argmin(), None, 1 if side == "upper" else -1)
    chordwise = np.maximum.accumulate(chordwise[part])

    def mark(start: str, end: str | None, *style: str, **options: Any) -> None:
        first, last = flow.results[f"{start}_{side}"], flow.results[f"{end}_{side}"] if end else chordwise[-1]
        if first is not None:
            places = np.linspace(first, last, 1 if start == end else 60)
            x, y = (np.interp(places, chordwise, each[part]) for each in (along, values))
            axes.plot(x, y, *style, **options)

    if flow.boundary_layer is None:
        mark("separation", "separation", "kx", label="estimated separation")
        return
    band = {"linewidth": 7, "alpha": 0.3, "solid_capstyle": "butt"}
    mark("transition", "transition", "kv", label="transition")
    mark("bubble_start", "bubble_end", "g", label="separation bubble", **band)
    mark("tail_separation", None, "r", label="separated to the tail", **band)


def warning(flow: CascadeFlow) -> str:
    """For the end of a heading."""
    return "" if flow.status == "ok" else f" ({flow.status}: not to be trusted)"


def _heading(flow: CascadeFlow) -> str:
    return f"{title(flow.case)}, inlet Mach {flow.inlet_mach:.3f}{warning(flow)}"
