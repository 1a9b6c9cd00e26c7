"""A solved blade row in a few lines, with the figures that suit its kind."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pinn_apps.cascade.flow import CascadeFlow

Lines = Iterator[tuple[str, str]]


def summary(flow: CascadeFlow) -> Lines:
    yield "section", flow.case.section.name
    if flow.trailing_edge != "sharp":
        yield "trailing edge", flow.trailing_edge
    yield "status", flow.status
    if flow.status == "choked":  # its other figures are not those of the operating point
        yield "mass flow", f"{flow.mass_flow:.5g} kg/s per m, the most that the row can pass"
        return
    yield "separation", _separation(flow)
    yield "Mach number", f"{flow.inlet_mach:.4f} in, {flow.exit_mach:.4f} out, {flow.peak_mach:.4f} peak"
    yield "flow angle", f"{flow.inlet_angle_deg:z.2f} deg in, {flow.exit_angle_deg:z.2f} deg out"
    if flow.incidence_deg is not None:  # a design of the first release has none of these
        metal = f"{flow.inlet_metal_angle_deg:z.2f} deg in, {flow.exit_metal_angle_deg:z.2f} deg out"
        yield "metal angle", metal
        yield "incidence, deviation", f"{flow.incidence_deg:z.2f} deg, {flow.deviation_deg:z.2f} deg"
        yield "Reynolds number", f"{flow.reynolds:.3g} in, {flow.exit_reynolds:.3g} out"
    yield "turning", f"{flow.turning_deg:z.2f} deg"
    yield "force on the blade", f"{flow.force_x:z.5g} N/m axial, {flow.force_y:z.5g} N/m tangential"
    yield "mass flow", f"{flow.mass_flow:.5g} kg/s per m"
    if flow.choke_margin is not None:
        yield "choke margin", f"{flow.choke_margin:.1%}"
    feet = [
        f"{side} side at {place:.0%} of chord"
        for side in ("upper", "lower")
        if (place := flow.results.get(f"shock_{side}")) is not None
    ]
    if feet:
        yield "shocks", f"{', '.join(feet)}; their loss is {flow.shock_loss:.4f}"
    yield from _turbine(flow) if flow.accelerates else _compressor(flow)
    if flow.boundary_layer is not None:
        for side in "upper", "lower":
            yield f"{side} side", _layer(flow, side)
    if flow.measured:
        from pinn_apps.cascade.measured.plots import score

        inferred = (
            f"; the sides of {count} are inferred" if (count := flow.measured["sides_inferred"]) else ""
        )
        yield "against the taps", f"{score(flow.results)}, over {len(flow.measured['x'])} taps{inferred}"
    yield "solve", f"{flow.steps} steps, {flow.solve_seconds:.2f} s"


def _compressor(flow: CascadeFlow) -> Lines:
    yield "lift coefficient", f"{flow.lift_coefficient:z.4f}"
    yield "diffusion factor", f"{flow.diffusion_factor:z.3f}"
    label = "loss" if flow.case.settings.viscous else "loss (estimate)"
    yield label, _loss(flow.loss_estimate, "the inlet's total less static pressure")


def _turbine(flow: CascadeFlow) -> Lines:
    yield "Zweifel coefficient", f"{flow.zweifel:.3f}"
    label = "exit loss" if flow.case.settings.viscous else "exit loss (estimate)"
    yield label, _loss(flow.exit_loss_estimate, "inlet total less exit static pressure")
    if flow.case.settings.viscous:
        yield "energy loss", _loss(flow.energy_loss, "the isentropic exit flow's kinetic energy")


def _loss(value: float | None, base: str) -> str:
    return f"{value:.4f} of {base}" if value is not None and value >= 0 else "unknown"


def _separation(flow: CascadeFlow) -> str:
    if not flow.separation:
        return "not expected"
    for side in "upper", "lower":
        if (place := flow.results[f"separation_{side}"]) is not None:
            return f"probable: {side} side at {place:.0%} of chord"
    return "probable: place unknown"


def _layer(flow: CascadeFlow, side: str) -> str:
    start, end, off = (
        flow.results[f"{key}_{side}"] for key in ("bubble_start", "bubble_end", "tail_separation")
    )
    parts = [f"transition at {flow.results[f'transition_{side}']:.1%} of chord"]
    if start is not None:
        parts.append(f"bubble from {start:.1%} to {end:.1%}")
    if off is not None:
        parts.append(f"separated from {off:.1%}")
    return ", ".join(parts)
