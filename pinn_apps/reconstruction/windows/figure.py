"""The errors and verdicts of a long record's windows, against time."""

from typing import TYPE_CHECKING, Any

from matplotlib.patches import Patch

from pinn_apps.io import figures, storage
from pinn_apps.reconstruction.output.panels import labelled
from pinn_apps.reconstruction.trust.pressure import LIMIT

if TYPE_CHECKING:
    from pinn_apps.reconstruction.windows.flow import WindowedFlow

_DOUBTED: dict[str, Any] = {"facecolor": "tab:red", "alpha": 0.15, "linewidth": 0}


def draw_windows(flow: WindowedFlow, path: storage.PathLike) -> None:
    """Each window's expected error as a bar over its span, and how far it is from the one before."""
    table = flow.window_table()
    rows = [("velocity", "estimated_error", table["status"] == "ok")]
    if "p" in flow.quantities:
        rows.append(("pressure", "pressure_error", table["pressure_trusted"]))
    joins = (table["start"] + table["end"].shift()) / 2
    with figures.figure(path, 9, 1.2 + 2.2 * len(rows), f"The errors of {len(table)} windows") as drawn:
        column = drawn.subplots(len(rows), sharex=True, squeeze=False)[:, 0]
        for axes, (name, key, trusted) in zip(column, rows, strict=True):
            error, seam = 100 * table.reindex(columns=[key, f"seam_{name}"]).to_numpy(float).T
            bars = axes.hlines(error, table["start"], table["end"], linewidth=2, label="expected error")
            (dots,) = axes.plot(joins, seam, "k.", label="difference in an overlap")
            for start, end in table.loc[~trusted, ["start", "end"]].to_numpy():
                axes.axvspan(start, end, **_DOUBTED)
            if name == "pressure":
                axes.axhline(100 * LIMIT, color="0.5", linestyle=":")
            axes.update_datalim([(flow.region.low[-1], 0)])
            axes.margins(y=0.1)
            axes.set(ylabel=f"{name} (%)", ylim=(0, None), xlim=(flow.region.low[-1], flow.region.high[-1]))
            axes.grid()
        column[-1].set_xlabel(labelled(flow, "t", "time"))
        drawn.legend(
            handles=[bars, dots, Patch(label="not trusted", **_DOUBTED)], loc="outside lower center", ncols=3
        )
