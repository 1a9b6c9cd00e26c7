"""The look of every figure, and the one figure that every solver draws."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from pinn_apps.io import storage
from pinn_apps.training.history import History

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLE: Any = {
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.alpha": 0.3,
    "legend.frameon": False,
    "savefig.dpi": 150,
}
_MOST_POINTS = 300  # of a loss history
_BACKING = {"facecolor": "w", "edgecolor": "none", "alpha": 0.8, "pad": 0}  # of text over curves


@contextlib.contextmanager
def figure(
    path: storage.PathLike, width: float, height: float, title: str = "", to_labels: bool = False
) -> Iterator[Figure]:
    """A figure, in inches, that is saved when the block ends. `title` may hold a user's text.

    `to_labels` sizes the picture to its labels, which axes of a fixed shape can push off the figure.
    """
    # Not above: importing Matplotlib writes to the home folder, which importing a callback must not.
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(STYLE):
        drawn = Figure((width, height), layout="constrained")
        if title:
            drawn.suptitle(title, parse_math=False)
        yield drawn
        with storage.atomic(path) as partial:
            drawn.savefig(
                partial, bbox_inches="tight" if to_labels else None, pil_kwargs={"compress_level": 3}
            )


def draw_history(history: History, path: storage.PathLike) -> None:
    with figure(path, 7, 4) as drawn:
        plot_history(drawn.subplots(), history)
        drawn.legend(loc="outside right upper")


def plot_history(axes: Any, history: History) -> None:
    """Each weighted loss against the step, with events marked. A long history is smoothed."""
    run = max(history.steps // _MOST_POINTS, 1)
    starts = np.arange(0, history.steps, run)
    counts = np.diff(starts, append=history.steps)
    columns = {name: np.add.reduceat(column, starts) / counts for name, column in history.columns().items()}
    steps, total = columns.pop("step"), columns.pop("total")
    axes.plot(steps, total, "k", label="total")
    for index, (name, column) in enumerate(columns.items()):
        style = "-" if index < 10 else "--"  # the colours repeat after ten
        axes.plot(steps, column, style, linewidth=0.9, label=name.replace("_", " "))
    for step, label in dict(history.events).items():  # of several at one step, the last
        axes.axvline(step, color="0.6", linestyle=":", linewidth=0.8)
        text = axes.text(step, 0.99, label, transform=axes.get_xaxis_transform(), parse_math=False)
        text.set(rotation=90, ha="right", va="top", fontsize=7, bbox=_BACKING)
    axes.set(xlabel="step", ylabel="weighted loss", yscale="log")
    axes.minorticks_off()
    axes.grid()
