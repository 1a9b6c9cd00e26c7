"""Colour maps of plane cuts through a flow, laid out in rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Polygon
from scipy.ndimage import distance_transform_edt

from pinn_apps.io import figures, storage
from pinn_apps.reconstruction.output.grids import Grid

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

_SI = {
    "length": "m",
    "time": "s",
    "speed": "m/s",
    "vorticity": "1/s",
    "pressure": "Pa",
    "nu": "m²/s",
    "force": "N/m",
    "moment": "N m/m",
    "stress": "m²/s²",
}
_ASPECTS = (1 / 6, 2.0)  # height over width; a more slender cut is stretched
_ROOM_FOR_TITLE = 6.0  # inches
_ARROWS = 13  # along each side
_FEW_SENSORS, _MOST_SENSORS = 400, 2500
_SOLID = "0.75"


@dataclass(frozen=True, eq=False)
class Scale:
    """Neighbouring panels that have the same one share a colour bar."""

    label: str
    colours: str
    low: float
    high: float

    @classmethod
    def of(cls, label: str, colours: str, fields: Sequence[np.ndarray], centre: float | None = None) -> Self:
        """Over nearly all the values, so that a few extremes do not wash out the rest."""
        values = np.concatenate([field[np.isfinite(field)] for field in fields])
        low, high = np.quantile(values, [0.002, 0.998]) if len(values) else (0.0, 1.0)
        if centre is not None:
            reach = max(high - centre, centre - low)
            low, high = centre - reach, centre + reach
        return cls(label, colours, low, high)


@dataclass(frozen=True, eq=False)
class Panel:
    cut: Grid
    values: np.ndarray  # at the cut's points
    scale: Scale
    title: str = ""
    arrows: np.ndarray | None = None  # (2, points): the velocity within the cut
    streamlines: np.ndarray | None = None  # likewise
    sensors: bool = True


Rows = Sequence[Sequence[Panel]]


def labelled(flow: ReconstructedFlow, name: str, kind: str) -> str:
    """A quantity's name, with its unit if that is known."""
    if flow.units == "pixels" and kind == "length":
        return f"{name} (px)"
    return f"{name} ({_SI[kind]})" if flow.units == "SI" else name


def at(flow: ReconstructedFlow, axis: int, value: float) -> str:
    """Such as `x = 0.25 m`, to a thousandth of the axis, however far away its origin is."""
    region = flow.region
    digits = 3 - math.floor(math.log10(region.high[axis] - region.low[axis]))
    unit = f" {_SI['length' if axis < region.space else 'time']}" if flow.units == "SI" else ""
    return f"{region.coordinates[axis]} = {round(float(value), digits) + 0:.15g}{unit}"


def heading(flow: ReconstructedFlow, subject: str, time: float | None, of_pressure: bool = False) -> str:
    when = "" if time is None else f" at {at(flow, flow.region.space, time)}"
    fits = flow.windows_at(time)
    if any(fit.doubt for fit in fits):
        return f"{subject}{when} (not to be trusted)"
    doubted = of_pressure and not all(fit.pressure_trusted for fit in fits)
    return subject + when + (" (pressure not trusted)" if doubted else "")


def stacked(parts: Sequence[Panel]) -> Rows:
    """Wide panels one above the other, and tall ones side by side."""
    return [parts] if _aspect(parts[0].cut) > 0.85 else [[part] for part in parts]


def draw(
    flow: ReconstructedFlow, path: storage.PathLike, title: str, rows: Rows, time: float | None = None
) -> None:
    with figures.figure(path, *size(rows), title, to_labels=True) as drawn:
        lay_out(flow, drawn, rows, time)


def size(rows: Rows) -> tuple[float, float]:
    """Of the figure, in inches."""
    widths = _widths(rows)
    heights = [width * _aspect(row[0].cut) + 0.45 for width, row in zip(widths, rows, strict=True)]
    width = len(rows[0]) * (widths[0] + 0.2) + 1.1 * _most_bars(rows) + 0.6
    return max(width, _ROOM_FOR_TITLE), sum(heights) + 0.85


def lay_out(flow: ReconstructedFlow, drawn: Figure, rows: Rows, time: float | None = None) -> list[AxesImage]:
    """Draw the rows, of which any with a single panel spans the figure. Gives each panel's image."""
    widths = _widths(rows)
    heights = [width * _aspect(row[0].cut) for width, row in zip(widths, rows, strict=True)]
    slots = drawn.add_gridspec(len(rows), len(rows[0]), height_ratios=heights)
    speeds = [np.hypot(*panel.arrows) for row in rows for panel in row if panel.arrows is not None]
    fastest = Scale.of("", "", speeds).high if speeds else 0
    images = []
    for number, (row, width) in enumerate(zip(rows, widths, strict=True)):
        for place, panel in enumerate(row):
            axes = drawn.add_subplot(slots[number, :] if len(row) == 1 else slots[number, place])
            images.append(_draw_panel(flow, axes, panel, time))
            below = rows[number + 1 : number + 2]
            if below and below[0][0].cut.lines.keys() == panel.cut.lines.keys():
                axes.set_xlabel("")
            if place:
                axes.set_ylabel("")
                axes.tick_params(labelleft=False)
            if panel.arrows is not None and fastest:
                _draw_arrows(flow, axes, panel.cut, panel.arrows, fastest, key=number == place == 0)
            if _has_bar(row, place):
                bar = axes.inset_axes((1 + 0.1 / width, 0, 0.13 / width, 1))
                drawn.colorbar(images[-1], bar, label=panel.scale.label, extend="both", extendfrac=0.03)
                bar.ticklabel_format(axis="y", scilimits=(-3, 7))
    if marks := [mark for axes in drawn.axes for mark in axes.get_legend_handles_labels()[0]]:
        drawn.legend(handles=marks[:1], loc="lower right", handletextpad=0, borderaxespad=0.1)
    return images


def pixels(flow: ReconstructedFlow, panel: Panel, time: float | None = None) -> np.ndarray:
    """The values as an image. They run on under a body's drawn outline, which leaves no ragged edge."""
    cut, values = panel.cut, panel.values.reshape(panel.cut.shape)
    if not _shows_body(flow, cut):
        return values
    nearest = distance_transform_edt(np.isnan(values), return_distances=False, return_indices=True)
    return np.where(flow.region.in_body(cut.points(time)).reshape(cut.shape), values[tuple(nearest)], values)


def move_bodies(flow: ReconstructedFlow, axes: Axes, time: float) -> None:
    outlines = (patch for patch in axes.patches if isinstance(patch, Polygon))
    for outline, body in zip(outlines, flow.region.bodies, strict=False):
        outline.set_xy(body.outline(time))


def _shows_body(flow: ReconstructedFlow, cut: Grid) -> bool:
    return bool(flow.region.bodies) and list(cut.lines) == [0, 1]


def _aspect(cut: Grid) -> float:
    across, up = map(np.ptp, cut.lines.values())
    return float(np.clip(up / across, *_ASPECTS))


def _widths(rows: Rows) -> list[float]:
    """Of a panel in each row, in inches."""
    columns = len(rows[0])
    width = min(6.0, 10.5 / columns, min(4.5, 8.5 / len(rows)) / _aspect(rows[0][0].cut))
    return [width if len(row) > 1 else columns * (width + 0.2) - 0.2 for row in rows]


def _has_bar(row: Sequence[Panel], place: int) -> bool:
    return place + 1 == len(row) or row[place + 1].scale is not row[place].scale


def _most_bars(rows: Rows) -> int:
    return max(sum(_has_bar(row, place) for place in range(len(row))) for row in rows)


def _draw_panel(flow: ReconstructedFlow, axes: Axes, panel: Panel, time: float | None) -> AxesImage:
    cut, scale, region = panel.cut, panel.scale, flow.region
    x, y = cut.lines.values()
    half_x, half_y = (x[1] - x[0]) / 2, (y[1] - y[0]) / 2
    image = axes.imshow(
        pixels(flow, panel, time),
        scale.colours,
        vmin=scale.low,
        vmax=scale.high,
        origin="lower",
        extent=(x[0] - half_x, x[-1] + half_x, y[0] - half_y, y[-1] + half_y),
        aspect="auto",
        interpolation="bilinear",
    )
    if panel.streamlines is not None and np.isfinite(panel.streamlines).any():
        u, v = np.ma.masked_invalid(panel.streamlines.reshape(2, *cut.shape))
        axes.streamplot(x, y, u, v, density=0.7, color="w", linewidth=0.6, arrowsize=0.7)
    for body in region.bodies if _shows_body(flow, cut) else ():
        axes.fill(*body.outline(time).T, facecolor=_SOLID, edgecolor="k", linewidth=0.8, zorder=3)
    if panel.sensors:
        _mark_sensors(flow, axes, cut)
    across, up = (labelled(flow, region.coordinates[axis], "length") for axis in cut.lines)
    axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]], xlabel=across, ylabel=up, facecolor=_SOLID)
    axes.set_box_aspect(_aspect(cut))
    axes.set_title(panel.title, y=1)
    axes.locator_params(nbins=5)
    axes.spines[:].set_visible(True)
    return image


def _mark_sensors(flow: ReconstructedFlow, axes: Axes, cut: Grid) -> None:
    """In 3D, those that lie near the cut. The marks of dense readings would only hide the flow."""
    near, region = flow.sensors, flow.region
    for axis, value in cut.fixed.items():
        near = near[np.abs(near[:, axis] - value) <= 0.06 * (region.high - region.low)[axis]]
    x, y = near[:, list(cut.lines)].T
    if len(near) <= _FEW_SENSORS:
        axes.scatter(x, y, 9, "w", edgecolors="k", linewidths=0.5, zorder=4, label="sensors")
    elif len(near) <= _MOST_SENSORS:
        axes.scatter(x, y, 1.2, "k", linewidths=0, alpha=0.45, zorder=4, label="sensors")


def _draw_arrows(
    flow: ReconstructedFlow, axes: Axes, cut: Grid, arrows: np.ndarray, fastest: float, key: bool
) -> None:
    x, y = cut.lines.values()
    columns, rows = (np.arange(1, len(line) - 1, max(round(len(line) / _ARROWS), 1)) for line in (x, y))
    u, v = arrows.reshape(2, *cut.shape)[:, rows[:, None], columns]
    drawn = axes.quiver(x[columns], y[rows], u, v, scale=0.7 * _ARROWS * fastest, width=0.005)
    if key:
        length = float(f"{fastest:.1g}")
        label = f"{length:g} {_SI['speed']}" if flow.units == "SI" else f"{length:g}"
        axes.quiverkey(drawn, 0.05, 0.975, length, label, coordinates="figure", labelpos="E")
