"""The sensors, drawn over the error to expect. In 3D, each view shows the rms along the line of sight."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pinn_apps.io import figures, storage
from pinn_apps.reconstruction.output import panels
from pinn_apps.reconstruction.output.grids import Grid
from pinn_apps.reconstruction.output.plots import DOUBT
from pinn_apps.reconstruction.placement.result import SensorPlacement

_NODES = {2: 20_000, 3: 60_000}
_KINDS = {"velocity": "speed", "pressure": "pressure"}
_MANY = 100  # sensors, past which their marks shrink


def draw_placement(placement: SensorPlacement, path: storage.PathLike) -> None:
    pilot, region = placement.pilot, placement.pilot.region
    grid = Grid.over(region, range(region.space), _NODES[region.space], {})
    errors = placement.evaluate(grid.points(None))
    relative = {"velocity": placement.expected_error, "pressure": placement.expected_pressure_error}
    views = list(itertools.combinations(range(region.space), 2))
    columns = []
    for name in placement.maps:
        fields = [_projected(errors[f"{name}_error"].reshape(grid.shape), view) for view in views]
        scale = panels.Scale(
            panels.labelled(pilot, "rms error", _KINDS[name]), DOUBT, 0, panels.Scale.of("", "", fields).high
        )
        titles = [f"Expected error in {name}: {100 * (relative[name] or 0):.3g}%", "", ""]
        columns.append(
            [
                panels.Panel(_cut(grid, view), field, scale, title, sensors=False)
                for view, field, title in zip(views, fields, titles, strict=False)
            ]
        )
    rows = list(zip(*columns, strict=True)) if len(views) > 1 else panels.stacked([c[0] for c in columns])
    title = f"{len(placement.sensors)} sensors, with noise of {100 * placement.settings.noise:g}%"
    title += " (the pilot is not to be trusted)" if placement.doubt else ""
    width, height = panels.size(rows)
    with figures.figure(path, width, height + 0.3, title, to_labels=True) as drawn:
        images = panels.lay_out(pilot, drawn, rows, pilot.middle_time)
        for image, panel in zip(images, itertools.chain(*rows), strict=True):
            _mark(placement, image.axes, list(panel.cut.lines))
        marks = dict(zip(*images[0].axes.get_legend_handles_labels()[::-1], strict=True))
        drawn.legend(marks.values(), marks, loc="outside lower center", ncols=len(marks))


def _cut(grid: Grid, view: tuple[int, ...]) -> Grid:
    hidden = {axis: float(line.mean()) for axis, line in grid.lines.items() if axis not in view}
    return Grid({axis: grid.lines[axis] for axis in view}, hidden)


def _projected(field: np.ndarray, view: tuple[int, ...]) -> np.ndarray:
    """A field's first axis is the last coordinate."""
    hidden = tuple(field.ndim - 1 - axis for axis in range(field.ndim) if axis not in view)
    return np.sqrt(np.ma.masked_invalid(field**2).mean(hidden).filled(np.nan)).ravel()


def _mark(placement: SensorPlacement, axes: Axes, view: list[int]) -> None:
    for zone in placement.zones:
        outline = zone.vertices
        if view != [0, 1]:
            region, across = placement.pilot.region, outline[:, view[0]]
            bottom, top = zone.heights.clip(region.low[2], region.high[2])
            outline = np.array([[across.min()] * 2 + [across.max()] * 2, [bottom, top, top, bottom]]).T
        axes.fill(*outline.T, fill=False, edgecolor="0.35", hatch="///", linewidth=0.8, label="excluded")
    size = 36 * min(_MANY / len(placement.sensors), 1)
    style: dict[str, Any] = {"edgecolors": "k", "linewidths": 0.8, "zorder": 5, "clip_on": False}
    fixed, new = np.split(placement.sensors[:, view], [placement.fixed])
    for places, colour, marker, label in ((new, "w", "o", "proposed"), (fixed, "tab:cyan", "s", "fixed")):
        if len(places):
            axes.scatter(places[:, 0], places[:, 1], s=size, c=colour, marker=marker, label=label, **style)
