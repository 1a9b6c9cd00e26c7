"""The figures of a reconstructed flow. In 3D they show three cross-sections and one cut along the flow."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from pinn_apps.errors import InputError
from pinn_apps.io import figures, storage
from pinn_apps.reconstruction.output import panels
from pinn_apps.reconstruction.output.fit import draw_fit
from pinn_apps.reconstruction.output.grids import Grid, coarse_velocity, frame_times
from pinn_apps.reconstruction.output.loads import draw_forces, draw_wall
from pinn_apps.reconstruction.output.panels import Panel, Rows, Scale, labelled
from pinn_apps.reconstruction.windows.figure import draw_windows
from pinn_apps.reconstruction.windows.flow import WindowedFlow

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

STATIONS = (0.05, 0.35, 0.8)  # of the cross-sections, as fractions of the box from its upstream end
SPEED, SIGNED, PRESSURE, DOUBT = "viridis", "RdBu_r", "YlGnBu_r", "magma_r"

_NODES = {2: 30_000, 3: 6_000}
_FILM_NODES = {2: 10_000, 3: 2_500}
_FILM_DPI, _FRAME_MS = 80, 100
_SAMPLE_TIMES = 5


def draw_figures(flow: ReconstructedFlow, folder: storage.PathLike, time: float | None = None) -> None:
    """The fields at `time` (mid-record), their expected errors, the fit, and the training history."""
    folder, view = Path(folder), _View(flow, _NODES)
    time = flow.middle_time if time is None or flow.region.steady else time
    over, errors, around = "" if flow.region.steady else ", over the record", view, None
    if isinstance(flow, WindowedFlow):
        over, errors, around = ", over the window", _View(flow.windows_at(time)[0], _NODES), time
        draw_windows(flow, folder / "windows.png")

    def draw(name: str, subject: str, when: float | None, rows: Rows) -> None:
        heading = panels.heading(flow, subject, when, of_pressure=name.startswith("pressure"))
        panels.draw(flow, folder / f"{name}.png", heading, rows, time)

    draw("velocity", "Velocity", time, view.velocity(time))
    draw("vorticity", "Vorticity", time, view.vorticity(time))
    draw("uncertainty", f"Expected error in velocity{over}", around, errors.uncertainty())
    if "p" in flow.quantities:
        draw("pressure", f"Pressure for density {flow.settings.rho:g}", time, view.pressure(time))
    if flow.pressure_error is not None:
        draw(
            "pressure_uncertainty",
            f"Expected error in pressure{over}",
            around,
            errors.pressure_uncertainty(time),
        )
    if flow.region.space == 2 and (stresses := view.stresses(time)):
        draw("stresses", "Reynolds stresses", time, panels.stacked(stresses))
    if flow.forces_error is not None and not flow.region.steady:
        draw_forces(flow, folder / "forces.png")
    if flow.wall_pressure_error is not None:
        draw_wall(flow, folder / "wall.png", time)
    if flow.kept.sample:
        draw_fit(flow, folder / "fit.png")
    if flow.history.steps:
        figures.draw_history(flow.history, folder / "history.png")
    if flow.viscosity_history is not None:
        _draw_viscosity(flow, flow.viscosity_history, folder / "viscosity.png")


def animate(flow: ReconstructedFlow, path: storage.PathLike, frames: int | None = None) -> None:
    """A GIF of the vorticity and the pressure, or in 3D of the axial velocity."""
    if flow.region.steady:
        raise InputError("a steady flow cannot be animated")
    with mpl.rc_context(figures.STYLE), storage.atomic(path) as partial:
        pictures = _film(flow, frame_times(flow, frames))
        # With a palette of their own, frames would flicker. The first one's colour bars hold every colour.
        first = next(pictures)
        palette = first.quantize(method=Image.Quantize.MAXCOVERAGE)
        film = (one.quantize(palette=palette, dither=Image.Dither.NONE) for one in chain([first], pictures))
        next(film).save(partial, save_all=True, append_images=film, duration=_FRAME_MS, loop=0)


def _film(flow: ReconstructedFlow, times: np.ndarray) -> Iterator[Image.Image]:
    """Axes and colour bars are drawn once, since they take longer than the flow does."""
    view = _View(flow, _FILM_NODES)
    samples = [view.film(time) for time in np.linspace(times[0], times[-1], _SAMPLE_TIMES)]
    drawn = Figure(panels.size(samples[0]), _FILM_DPI, layout="constrained")
    title, images = drawn.suptitle("Flow", animated=True), panels.lay_out(flow, drawn, samples[0], times[0])
    for image, *sampled in zip(images, *(chain(*rows) for rows in samples), strict=True):
        image.set_clim(min(part.scale.low for part in sampled), max(part.scale.high for part in sampled))
    canvas = FigureCanvasAgg(drawn)
    canvas.draw()
    background = canvas.copy_from_bbox(drawn.bbox)
    for time in times:
        canvas.restore_region(background)
        for image, panel in zip(images, chain(*view.film(time)), strict=True):
            image.set_data(panels.pixels(flow, panel, time))
            axes = image.axes
            panels.move_bodies(flow, axes, time)
            for artist in (axes.patch, image, *axes.patches, *axes.collections, *axes.spines.values()):
                drawn.draw_artist(artist)
        title.set_text(
            panels.heading(flow, "Flow", time, of_pressure=flow.region.space == 2 and "p" in flow.quantities)
        )
        drawn.draw_artist(title)
        yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


class _View:
    """The cuts through one flow, and the rows of panels of each figure."""

    def __init__(self, flow: ReconstructedFlow, resolution: Mapping[int, int]) -> None:
        self.flow, region = flow, flow.region
        nodes = resolution[region.space]
        if region.space == 2:
            self.cuts = [Grid.over(region, (0, 1), nodes, {})]
            return
        velocity = coarse_velocity(flow)
        self.axial = int(np.square(velocity).sum(0).argmax())
        ends = [region.low[self.axial], region.high[self.axial]]
        start, end = ends if velocity[:, self.axial].sum() >= 0 else ends[::-1]
        across, up = (axis for axis in range(3) if axis != self.axial)
        stations = [start + fraction * (end - start) for fraction in STATIONS]
        self.cuts = [Grid.over(region, (across, up), nodes, {self.axial: place}) for place in stations]
        # The cut along the flow passes through the middle of the wake, where the flow is least like the rest.
        points = self.cuts[0].points(flow.middle_time)
        axial = flow.evaluate(points)[flow.quantities[self.axial]]
        core = points[np.nan_to_num(np.abs(axial - np.median(velocity[:, self.axial]))).argmax(), across]
        self.cuts.append(Grid.over(region, sorted((self.axial, up)), 2 * nodes, {across: core}))

    def velocity(self, time: float | None, arrows: bool = True) -> Rows:
        flow = self.flow
        values = [flow.evaluate(cut.points(time)) for cut in self.cuts]
        if flow.region.space == 3:
            name = flow.quantities[self.axial]
            within = [
                np.array([found[flow.quantities[axis]] for axis in cut.lines]) if arrows else None
                for cut, found in zip(self.cuts[:-1], values, strict=False)
            ]
            fields = [found[name] for found in values]
            return self._rows(fields, Scale.of(labelled(flow, name, "speed"), SPEED, fields), within)
        u, v = values[0]["u"], values[0]["v"]
        parts = []
        for name, field in {"speed": np.hypot(u, v), "u": u, "v": v}.items():
            signed = np.abs(np.nansum(field)) < 0.5 * np.nansum(np.abs(field))
            label = labelled(flow, name, "speed")
            scale = Scale.of(label, SIGNED, [field], 0) if signed else Scale.of(label, SPEED, [field])
            lines = np.array([u, v]) if name == "speed" else None
            parts.append(Panel(self.cuts[0], field, scale, streamlines=lines))
        return panels.stacked(parts)

    def vorticity(self, time: float | None) -> Rows:
        """The component normal to each cut. The others vanish on a symmetry plane."""
        flow = self.flow
        if flow.region.space == 2:
            return self._map(
                "vorticity", "vorticity", SIGNED, lambda cut: flow.vorticity(cut.points(time)), 0
            )
        rows = []
        for cuts in (self.cuts[:-1], self.cuts[-1:]):
            (normal,) = cuts[0].fixed
            fields = [flow.vorticity(cut.points(time))[:, normal] for cut in cuts]
            label = labelled(flow, f"{flow.region.coordinates[normal]} vorticity", "vorticity")
            scale = Scale.of(label, SIGNED, fields, 0)
            rows.append([self._panel(cut, field, scale) for cut, field in zip(cuts, fields, strict=True)])
        return rows

    def pressure(self, time: float | None) -> Rows:
        name = "p + 2ρk/3" if self.flow.pressure_includes_turbulence else "p"  # noqa: RUF001
        return self._map(name, "pressure", PRESSURE, lambda cut: self.flow.evaluate(cut.points(time))["p"])

    def pressure_uncertainty(self, time: float | None) -> Rows:
        return self._map(
            "rms error", "pressure", DOUBT, lambda cut: self.flow.pressure_uncertainty(cut.points(time))
        )

    def stresses(self, time: float | None) -> list[Panel]:
        parts = []
        for name, field in self.flow.stresses(self.cuts[0].points(time)).items():
            label = labelled(self.flow, name, "stress")
            scale = (
                Scale.of(label, SPEED, [field]) if name[0] == name[1] else Scale.of(label, SIGNED, [field], 0)
            )
            parts.append(Panel(self.cuts[0], field, scale))
        return parts

    def uncertainty(self) -> Rows:
        region = self.flow.region
        middles = np.linspace(region.low[-1], region.high[-1], 2 * _SAMPLE_TIMES + 1)[1::2]

        def rms(cut: Grid) -> np.ndarray:
            errors = [
                self.flow.uncertainty(cut.points(time)) for time in ([None] if region.steady else middles)
            ]
            return np.sqrt(np.ma.masked_invalid(np.square(errors)).mean(0).filled(np.nan))

        return self._map("rms error", "speed", DOUBT, rms)

    def film(self, time: float | None) -> Rows:
        if self.flow.region.space == 3:
            return self.velocity(time, arrows=False)
        rows = [*self.vorticity(time), *(self.pressure(time) if "p" in self.flow.quantities else [])]
        return panels.stacked([row[0] for row in rows])

    def _map(
        self,
        name: str,
        kind: str,
        colours: str,
        field: Callable[[Grid], np.ndarray],
        centre: float | None = None,
    ) -> Rows:
        fields = [field(cut) for cut in self.cuts]
        return self._rows(fields, Scale.of(labelled(self.flow, name, kind), colours, fields, centre), [])

    def _rows(self, fields: list[np.ndarray], scale: Scale, arrows: list[np.ndarray | None]) -> Rows:
        drawn = [
            self._panel(cut, field, scale, within)
            for cut, field, within in zip_longest(self.cuts, fields, arrows)
        ]
        return [drawn[:-1], drawn[-1:]] if len(drawn) > 1 else [drawn]

    def _panel(self, cut: Grid, field: np.ndarray, scale: Scale, arrows: np.ndarray | None = None) -> Panel:
        title = ", ".join(panels.at(self.flow, *place) for place in cut.fixed.items())
        return Panel(cut, field, scale, title, arrows)


def _draw_viscosity(flow: ReconstructedFlow, course: np.ndarray, path: Path) -> None:
    if flow.nu is None:
        title = "Learned viscosity: not a result, as the readings do not determine it"
    else:
        title = panels.heading(flow, f"Learned viscosity: {flow.nu:.4g}", None)
    with figures.figure(path, 7, 4, title) as drawn:
        axes = drawn.subplots()
        axes.plot(np.arange(1, len(course) + 1), course)
        axes.set(xlabel="step", ylabel=labelled(flow, "kinematic viscosity", "nu"))
        axes.set_yscale("log" if course.max() > 5 * course.min() > 0 else "linear")
        axes.grid(which="both")
