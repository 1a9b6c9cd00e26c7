"""The stored reference flows, and how far a solution lies from one. Training never sees them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.interpolate import CubicSpline

from geometry.passage.row import to_complex
from pinn_apps.cascade.performance.surface import stations
from pinn_apps.io.reference_data import DATA

if TYPE_CHECKING:
    from pinn_apps.cascade.case import CascadeCase
    from pinn_apps.cascade.flow import CascadeFlow

# Mean relative errors over the area; force over chord times q; degrees; rms along the wall over q.
TARGETS = {"p": 1e-4, "rho": 1e-4, "mach": 3e-4, "force": 1e-3, "exit_angle": 0.04, "surface": 3e-3}


@dataclass(frozen=True, eq=False)
class Reference:
    """Air at a total state of 1 bar and 300 K, on a chord of 1 m."""

    settings: dict[str, Any]
    figures: Mapping[str, float]
    surface: np.ndarray  # x, y and p
    field: Mapping[str, np.ndarray] | None = None  # x, y, area, rho, u, v and p

    @classmethod
    def stored(cls, name: str) -> Reference:
        folder = DATA / "cascade" / name
        case = json.loads((folder / "case.json").read_text())
        surface = np.loadtxt(folder / "surface.csv", delimiter=",", skiprows=1)
        field = dict(np.load(folder / "field.npz")) if (folder / "field.npz").exists() else None
        return cls(case["settings"], case.get("potential") or case["su2"], surface, field)

    def dynamic_pressure(self, case: CascadeCase) -> float:
        """The larger of the inlet's and the exit's, Pa."""
        gas = case.gas
        return max(
            gas.gamma / 2 * mach**2 * 1e5 * gas.pressure(gas.speed_at_mach(mach))
            for mach in (self.figures["inlet_mach"], gas.mach(case.exit_speed))
        )

    def errors(self, flow: CascadeFlow) -> dict[str, float]:
        """Under the names of `TARGETS`."""
        q, z = self.dynamic_pressure(flow.case), to_complex(self.surface)
        wall = CubicSpline(stations(flow.case.section), flow.surface()["p"])
        off = wall(flow.case.row.nearest_wall(z)[0]) - self.surface[:, 2]
        errors = {
            "force": abs(flow.force_y - self.figures["force_y"]) / q,
            "exit_angle": abs(flow.exit_angle_deg - self.figures["exit_angle_deg"]),
            "surface": float(np.sqrt(np.average(off**2, weights=abs(np.gradient(z)))) / q),
        }
        if self.field is not None:
            for name, (ours, theirs) in self.fields(flow).items():
                errors[name] = float(np.average(abs(ours / theirs - 1), weights=self.field["area"]))
        return errors

    def fields(self, flow: CascadeFlow) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Density, pressure and Mach number at the reference's nodes: the flow's, and its own."""
        assert self.field is not None
        field = {name: column.astype(float) for name, column in self.field.items()}
        field["mach"] = np.hypot(field["u"], field["v"]) * np.sqrt(field["rho"] / (1.4 * field["p"]))
        ours = flow.evaluate(np.c_[field["x"], field["y"]])
        return {name: (ours[name], field[name]) for name in ("rho", "p", "mach")}


def stored_names() -> list[str]:
    return sorted(path.parent.name for path in (DATA / "cascade").glob("*/case.json"))
