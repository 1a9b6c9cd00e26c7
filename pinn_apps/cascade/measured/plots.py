"""Taps over a flow's surface, and several runs in one figure."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pinn_apps.cascade.flow import CascadeFlow
from pinn_apps.cascade.output.abscissa import Abscissa
from pinn_apps.io import storage
from pinn_apps.io.figures import figure

_NAMES = {
    "isentropic_mach": "Mach number",
    "pressure_ratio": "p/p0",
    "p": "Pa",
    "cp": "Cp",
    "cp_exit": "Cp on exit conditions",
}
_LONGEST_LABEL = 70


def score(results: Mapping[str, Any]) -> str:
    """The rms difference from the taps, in words."""
    measured, rms = results["measured"], results["measured_rms"]
    in_mach = f", {results['measured_mach_rms']:.3g} in Mach number" * (
        measured["quantity"] != "isentropic_mach"
    )
    return f"rms {rms:.3g} in {_NAMES[measured['quantity']]}{in_mach}"


def draw_taps(
    cp_axes: Any, mach_axes: Any, abscissa: Abscissa, colours: tuple[str, str] = ("C0", "C1")
) -> None:
    """`colours` are for the upper and the lower side. A flow without taps draws nothing."""
    if not (taps := abscissa.flow.measured):
        return
    along = abscissa(taps["x"], taps["y"])
    for side, colour, marker in zip(("upper", "lower"), colours, "os", strict=True):
        chosen = np.array(taps["side"]) == side
        for axes, name in (cp_axes, "cp"), (mach_axes, "isentropic_mach"):
            values = np.array(taps[name], float)[chosen]
            axes.plot(along[chosen], values, marker, color=colour, markerfacecolor="none", markersize=4)


def draw_runs(flows: Mapping[str, CascadeFlow], path: storage.PathLike) -> None:
    """The blades, and their surface pressure and Mach number with any taps. `flows` are by their labels."""
    with figure(path, 13, 4.2 + 0.22 * len(flows)) as drawn:
        blades, cp_axes, mach_axes = drawn.subplots(1, 3, width_ratios=[0.7, 1, 1])
        lines, labels, seen = [], [], []
        axial = all(flow.accelerates for flow in flows.values())
        for index, (label, flow) in enumerate(flows.items()):
            colour = f"C{index % 10}"
            style = {"color": colour, "linestyle": ("-", "--", ":")[index // 10 % 3], "linewidth": 1.2}
            z = flow.case.section.outline() * flow.case.row.direction
            surface, abscissa = flow.surface(), Abscissa(flow, axial)
            along = abscissa(surface["x"], surface["y"])
            blades.plot(np.r_[z, z[0]].real, np.r_[z, z[0]].imag, **style)
            cp_axes.plot(along, surface["cp"], **style)
            lines += mach_axes.plot(along, surface["isentropic_mach"], **style)
            labels.append(_label(label, flow))
            if (taps := flow.measured) and taps["measured"] not in seen:
                seen.append(taps["measured"])
                sharing = sum((each.measured or {}).get("measured") == seen[-1] for each in flows.values())
                draw_taps(cp_axes, mach_axes, abscissa, ("k", "k") if sharing > 1 else (colour, colour))
        blades.set(aspect="equal", adjustable="datalim", xlabel="x / chord", ylabel="y / chord")
        for axes, name in (cp_axes, "$C_p$"), (mach_axes, "isentropic Mach number"):
            axes.set(xlabel=abscissa.label, ylabel=name)
            axes.grid()
        cp_axes.invert_yaxis()
        mach_axes.set_ylim(bottom=0)
        legend = drawn.legend(lines, ["-"] * len(lines), loc="outside lower center")
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, parse_math=False)


def _label(name: str, flow: CascadeFlow) -> str:
    parts = [
        name if len(name) <= _LONGEST_LABEL else f"...{name[-_LONGEST_LABEL:]}",
        f"inlet {flow.inlet_angle_deg:z.1f}° at Mach {flow.inlet_mach:.2f}, turning {flow.turning_deg:z.2f}°",
    ]
    if flow.measured:
        parts.append(score(flow.results))
    if flow.status != "ok":
        parts.append(f"{flow.status}: not to be trusted")
    return "; ".join(parts)
