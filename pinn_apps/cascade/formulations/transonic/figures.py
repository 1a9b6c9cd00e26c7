"""What a solved flow's shocks cost, and where they stand."""

import numpy as np

from pinn_apps.cascade.formulations.network import CascadeNetwork
from pinn_apps.cascade.formulations.transonic.grid import between
from pinn_apps.cascade.performance.survey import Survey

_WEAKEST = 1.05  # the peak Mach number of a pocket that is taken to end in a shock
_SMEARED = 1.15  # and that below which the shock has no steepest point of its own
_SIDE = np.linspace(0, 0.999, 1000)  # shares of a side, from the nose


def shock_figures(net: CascadeNetwork, survey: Survey) -> dict[str, float | None]:
    """Under their names in `result.json`. All the loss of an inviscid flow is that of its shocks."""
    row, gas = net.case.row, net.case.gas

    def foot(side: int) -> float | None:
        wall = row.wall(row.section.within_span(side * _SIDE))
        return shock_foot(
            (wall / row.direction).real, gas.mach(gas.speed_at_pressure(net.values_at(wall)[3]))
        )

    return {"shock_loss": max(survey.losses()["loss"], 0.0), "shock_upper": foot(1), "shock_lower": foot(-1)}


def shock_foot(along: np.ndarray, mach: np.ndarray) -> float | None:
    """The steepest fall in the largest supersonic pocket, from one side's stations in the flow's order.

    A fall counts for more the further into the pocket it is, so that a spike at the nose does not win.
    A weak shock is smeared into the flow's own slowing, so it is put half way down from the peak to Mach 1.
    """
    bounds = np.flatnonzero(np.diff(np.r_[False, mach > 1, False])).reshape(-1, 2)
    pockets = [slice(max(first - 1, 0), end + 1) for first, end in bounds if mach[first:end].max() > _WEAKEST]
    if not pockets:
        return None
    pocket = max(pockets, key=lambda each: np.trapezoid((mach[each] - 1).clip(min=0), along[each]))
    x, excess = along[pocket], mach[pocket] - 1
    last = np.flatnonzero(excess > excess.max() / 2)[-1]
    if excess.max() < _SMEARED - 1 and last + 1 < len(x):
        return float(np.interp(excess.max() / 2, excess[[last + 1, last]], x[[last + 1, last]]))
    places = between(x)
    falls = -np.diff(excess) / (abs(np.diff(x)) + 1e-9) * (places - places[0])
    return float(places[falls.argmax()]) if falls.max() > 0 else None
