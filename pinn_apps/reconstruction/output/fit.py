"""The fit beside the readings."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from pinn_apps.io import figures, storage
from pinn_apps.reconstruction.kept_readings import Columns, middle_frame
from pinn_apps.reconstruction.measurements import COMPONENTS
from pinn_apps.reconstruction.output import panels
from pinn_apps.reconstruction.output.grids import middle_time
from pinn_apps.reconstruction.output.panels import labelled
from pinn_apps.reconstruction.sensors.layout import sample

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

_MOST_ARROWS, _MOST_MARKS = 1200, 1500
_FIT, _SPURIOUS = "tab:blue", "tab:red"


def draw_fit(flow: ReconstructedFlow, path: storage.PathLike) -> None:
    """One frame's vectors, where the misfit lies, and fitted against measured values. 3D is seen end on."""
    space, kept = flow.region.space, flow.kept
    points, measured = _arrays(flow, kept.sample)
    fitted = np.column_stack([flow.evaluate(points)[name] for name in COMPONENTS[:space]])
    bad_points, bad = _arrays(flow, kept.outliers)
    plane = [0, 1]
    if space == 3:
        plane = np.delete(np.arange(3), np.nansum(np.square(measured), 0).argmax()).tolist()
    width, height = (flow.region.high - flow.region.low)[plane]
    aspect = float(np.clip(height / width, 0.3, 1.2))

    shown, bad_shown, title = np.ones(len(points), bool), np.ones(len(bad), bool), "Vectors"
    if not flow.region.steady:
        time = middle_frame(points[:, -1])
        if (points[:, -1] == time).sum() > 2:
            shown, bad_shown = points[:, -1] == time, bad_points[:, -1] == time
            title = f"Vectors at {panels.at(flow, space, time)}"
    elif flow.pooled_frames:
        bad_shown, title = ~bad_shown, "Mean vectors"

    heading = panels.heading(flow, "The fit and the readings", None)
    with figures.figure(path, 11, 9.5 * min(aspect, 0.65) + 5.4, heading, to_labels=True) as drawn:
        axes = drawn.subplot_mosaic("AA;BC", height_ratios=[9.5 * min(aspect, 0.65), 4], width_ratios=[3, 2])
        rows = np.flatnonzero(shown)
        rows = rows[sample(len(rows), _MOST_ARROWS)]
        typical = np.nanquantile(np.hypot(*np.nan_to_num(measured[:, plane]).T), 0.9) or 1
        scale = typical * np.sqrt(len(rows) / aspect) * 1.1
        arrows = [
            (points[rows], measured[rows], "0.15", "readings"),
            (points[rows], fitted[rows], _FIT, "fit"),
        ]
        if bad_shown.any():
            wrong = np.flatnonzero(bad_shown)
            wrong = wrong[sample(len(wrong), max(2 * len(rows) * flow.outliers // flow.samples, 20))]
            arrows.append(
                (bad_points[wrong], bad[wrong].clip(-3 * typical, 3 * typical), _SPURIOUS, "spurious")
            )
        for at, vectors, colour, label in arrows:
            thickness = 0.0011 if label == "fit" else 0.002
            axes["A"].quiver(
                *at.T[plane], *vectors.T[plane], color=colour, scale=scale, width=thickness, label=label
            )
        axes["A"].legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)
        _frame(flow, axes["A"], plane, aspect, title)

        places, place = np.unique(points[:, plane], axis=0, return_inverse=True)
        squares = np.nansum(np.square(fitted - measured), 1)
        misfit = np.sqrt(np.bincount(place, squares) / np.bincount(place))
        size = float(np.clip(30_000 / len(places), 6, 50))
        top = np.quantile(misfit, 0.99)
        dots = axes["B"].scatter(places[:, 0], places[:, 1], size, misfit, cmap="Blues", vmin=0, vmax=top)
        drawn.colorbar(
            dots, ax=axes["B"], label=labelled(flow, "rms misfit", "speed"), extend="max", shrink=0.8
        )
        x, y = bad_points[sample(len(bad), _MOST_MARKS)].T[plane]
        axes["B"].scatter(x, y, 3 if len(x) > 200 else 25, _SPURIOUS, marker="x", linewidths=0.7)
        _frame(
            flow,
            axes["B"],
            plane,
            aspect,
            f"Misfit, and {flow.outliers:,} spurious vectors in red" if flow.outliers else "Misfit",
        )

        for name, reading, fit in zip(COMPONENTS, measured.T, fitted.T, strict=False):
            axes["C"].plot(reading, fit, ".", markersize=2 if len(fit) > 500 else 5, label=name)
        middle = float(np.nanmean(measured))
        axes["C"].axline((middle, middle), slope=1, color="k", linewidth=0.6)
        axes["C"].set(xlabel=labelled(flow, "reading", "speed"), ylabel=labelled(flow, "fit", "speed"))
        axes["C"].set_box_aspect(1)
        axes["C"].legend(markerscale=3)


def _arrays(flow: ReconstructedFlow, table: Columns) -> tuple[np.ndarray, np.ndarray]:
    points, velocity = flow.region.coordinates, COMPONENTS[: flow.region.space]
    return np.column_stack([table[name] for name in points]), np.column_stack(
        [table[name] for name in velocity]
    )


def _frame(flow: ReconstructedFlow, axes: Axes, plane: list[int], aspect: float, title: str) -> None:
    region = flow.region
    for body in region.bodies if plane == [0, 1] else ():
        axes.fill(*body.outline(middle_time(region)).T, facecolor="0.75", edgecolor="k", linewidth=0.8)
    margin = 0.03 * (region.high - region.low)
    xlim, ylim = np.column_stack([region.low - margin, region.high + margin])[plane].tolist()
    across, up = (labelled(flow, region.coordinates[axis], "length") for axis in plane)
    axes.set(xlim=xlim, ylim=ylim, xlabel=across, ylabel=up)
    axes.set_box_aspect(aspect)
    axes.set_title(title, loc="left")
    axes.locator_params(nbins=5)
