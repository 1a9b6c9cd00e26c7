"""The figures of the loads on bodies."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pinn_apps.io import figures, storage
from pinn_apps.reconstruction.kept_readings import Columns
from pinn_apps.reconstruction.loads.stored import LOADS
from pinn_apps.reconstruction.output import panels
from pinn_apps.reconstruction.output.grids import coarse_velocity
from pinn_apps.reconstruction.output.panels import labelled

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

_ALONG = 0.99  # the cosine of the angle to an axis, within which the stream runs along it
_STREAM = 0.7  # the mean velocity over the rms speed, above which there is a stream


def draw_forces(flow: ReconstructedFlow, path: storage.PathLike) -> None:
    """Each load against time, in a band of its expected error."""
    table = flow.forces()
    with figures.figure(path, 8, 7, _heading(flow, "Loads for unit span", None)) as drawn:
        rows = drawn.subplots(3, sharex=True)
        for axes, name, label in zip(rows, LOADS, _labels(flow), strict=True):
            for number, own in _by_body(table).items():
                _curve(axes, own["t"], own[name], own[f"{name}_error"], number)
            axes.set_ylabel(label)
            axes.grid()
        rows[-1].set_xlabel(labelled(flow, "t", "time"))
        _legend(flow, drawn, rows[0])


def draw_wall(flow: ReconstructedFlow, path: storage.PathLike, time: float | None) -> None:
    """Pressure and shear along each wall, against the axis on which the walls reach farther."""
    walls = _by_body(flow.wall(time))
    reach = [max(np.ptp(own[axis]) for own in walls.values()) for axis in "xy"]
    along, across = "xy" if reach[0] > 0.8 * reach[1] else "yx"
    with figures.figure(path, 8, 7, _heading(flow, "Wall pressure and shear", time)) as drawn:
        rows = drawn.subplots(2, sharex=True)
        for axes, name, label in zip(rows, ("p", "shear"), ("p", "shear, counter-clockwise"), strict=True):
            for number, own in walls.items():
                for side, upper in _sides(own[along], own[across], counter_clockwise=along == "x"):
                    x, y, error = (own[column][side] for column in (along, name, f"{name}_error"))
                    _curve(axes, x, y, error, number, "-" if upper else "--")
            axes.set_ylabel(labelled(flow, label, "pressure"))
            axes.grid()
        rows[-1].set_xlabel(labelled(flow, along, "length"))
        rows[0].set_title(f"solid: the side of greater {across}; dashed: the other", loc="left", size=9)
        _legend(flow, drawn, rows[0])


def _heading(flow: ReconstructedFlow, subject: str, time: float | None) -> str:
    heading = panels.heading(flow, subject, time)
    return heading if flow.forces_trusted or heading.endswith(")") else f"{heading} (loads not trusted)"


def _labels(flow: ReconstructedFlow) -> list[str]:
    """A force is called drag or lift only where a stream runs along an axis."""
    velocity, names = coarse_velocity(flow), list(LOADS[:2])
    stream = velocity.mean(0)
    speed, axis = np.linalg.norm(stream), int(abs(stream[:2]).argmax())
    if abs(stream[axis]) > _ALONG * speed and speed**2 > _STREAM**2 * np.square(velocity).sum(1).mean():
        names[axis] += ": drag" if stream[axis] > 0 else ": minus drag"
        names[1 - axis] += ": lift"
    return [*(labelled(flow, name, "force") for name in names), labelled(flow, "moment", "moment")]


def _by_body(table: Columns) -> dict[int, Columns]:
    numbers = np.unique(table["body"]).tolist()
    return {n: {name: column[table["body"] == n] for name, column in table.items()} for n in numbers}


def _sides(along: np.ndarray, across: np.ndarray, counter_clockwise: bool) -> list[tuple[np.ndarray, bool]]:
    """The runs of a wall's rows in one direction, broken at any gap, and whether each is the upper."""
    rows = np.roll(np.arange(len(along)), -int(along.argmin()))
    rows = np.append(rows, rows[0])
    steps = np.hypot(np.diff(along[rows]), np.diff(across[rows]))
    back = np.arange(len(steps)) >= along[rows].argmax()
    kinds = np.where(steps > 8 * np.median(steps), -1, back == counter_clockwise)
    runs = np.split(np.arange(len(steps)), np.flatnonzero(np.diff(kinds)) + 1)
    return [(rows[run[0] : run[-1] + 2], bool(kinds[run[0]])) for run in runs if kinds[run[0]] >= 0]


def _curve(axes: Axes, x: np.ndarray, y: np.ndarray, error: np.ndarray, body: int, style: str = "-") -> None:
    colour = f"C{body - 1}"
    axes.plot(x, y, style, color=colour, label=f"body {body}" if style == "-" else None)
    axes.fill_between(x, y - error, y + error, color=colour, alpha=0.25, linewidth=0, label="expected error")


def _legend(flow: ReconstructedFlow, drawn: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    entries = dict(sorted(zip(labels[::-1], handles[::-1], strict=True), key=lambda entry: entry[0]))
    if len(flow.region.bodies) == 1:
        entries.pop("body 1", None)
    drawn.legend(entries.values(), entries, loc="outside lower center", ncols=6)
