"""A designed blade: its flow, how it compares with the starting one, and its files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pinn_apps.cascade.design.candidate import SIDES, Candidate
from pinn_apps.cascade.design.goal import BLADE_FILE
from pinn_apps.cascade.design.shapes import KEPT
from pinn_apps.cascade.figures import figure
from pinn_apps.cascade.flow import CascadeFlow
from pinn_apps.io import storage

_COMPARED = (
    "status",
    "inlet_angle_deg",
    "turning_deg",
    "inlet_mach",
    "peak_mach",
    "loss_estimate",
    "separation",
)


@dataclass(frozen=True, eq=False, repr=False)
class BladeDesign(CascadeFlow):
    """The new blade's flow at the design point. `before.flows` and `after.flows` hold every incidence."""

    before: Candidate
    after: Candidate

    design = figure("The goal, the course of the search, and both blades at every incidence.")

    @classmethod
    def comparing(
        cls, before: Candidate, after: Candidate, facts: Mapping[str, Any], failure: tuple[str, str] | None
    ) -> BladeDesign:
        """`facts` go under `design` in the results. `failure` is a status and its reason."""
        flow = after.flows[0]
        results = flow.summary()
        if failure and flow.status == "ok":
            results["status"], results["doubt"] = failure
        results["design"] = {
            **facts,
            "controls": after.shape.controls.tolist(),
            "before": _figures(before),
            "after": _figures(after),
        }
        return cls(
            flow.net,
            results,
            flow.history,
            flow.solver,
            flow.wall_correction,
            before,
            after,
            boundary_layer=flow.boundary_layer,
        )

    def __repr__(self) -> str:
        old = self.before.flows[0]
        return (
            f"<BladeDesign from {old.case.section.name}: {self.status}, "
            f"turning {old.turning_deg:.2f} -> {self.turning_deg:.2f} degrees, "
            f"peak Mach {self.before.peak_mach:.3f} -> {self.after.peak_mach:.3f}, "
            f"mean loss {self.before.mean_loss:.4f} -> {self.after.mean_loss:.4f}>"
        )

    def save(self, folder: storage.PathLike) -> None:
        """Write the files of a cascade run, and `blade.dat`."""
        case = self.case
        title = f"Designed blade (unstaggered) for stagger {case.stagger_deg:.8g} and pitch {case.pitch:.8g}"
        storage.write_text(Path(folder) / BLADE_FILE, self.after.shape.file_text(title))
        super().save(folder)


def _figures(blade: Candidate) -> dict[str, Any]:
    points = [
        {name: flow.results[name] for name in (*_COMPARED, *SIDES, "separation_margin")}
        | {"overspeed": flow.peak_mach / flow.inlet_mach - 1}
        for flow in blade.flows
    ]
    return {
        **dict(zip(KEPT, blade.sizes.tolist(), strict=True)),
        "stagger_deg": blade.flows[0].case.stagger_deg,
        "pitch": blade.flows[0].case.pitch,
        "peak_mach": blade.peak_mach,
        "mean_loss": blade.mean_loss,
        "incidences": points,
    }
