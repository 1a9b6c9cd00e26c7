"""A flow with shocks, scored against an Euler solution."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pinn_apps.cascade.flow import CascadeFlow
from pinn_apps.cascade.formulations.transonic.figures import shock_foot

# The loss is over that of the reference, or over `_SLIGHT_LOSS` if that is more.
TOLERANCES = {"force_y": 0.01, "exit_angle_deg": 0.3, "shock": 0.02, "wall_mach": 0.01, "loss": 0.25}
_SLIGHT_LOSS = 1e-3
_CLEAR_SHOCK = 1.15  # a peak Mach number beyond which a shock must not be missed


@dataclass(frozen=True, eq=False)
class EulerReference:
    settings: Mapping[str, Any]
    figures: Mapping[str, float]
    wall: np.ndarray  # x + iy
    pressure: np.ndarray  # Pa

    @classmethod
    def read(cls, folder: Path) -> EulerReference:
        """From `case.json` and `surface.csv`."""
        case = json.loads((folder / "case.json").read_text(encoding="utf-8"))
        x, y, p = np.loadtxt(folder / "surface.csv", delimiter=",", skiprows=1).T
        return cls(case["settings"], case["su2"], x + 1j * y, p)

    def errors(self, flow: CascadeFlow) -> dict[str, float]:
        """Under the names of `TOLERANCES`. Those of the force, the angle and the loss have a sign."""
        case, gas, wanted = flow.case, flow.case.gas, self.figures
        t = case.row.nearest_wall(self.wall)[0]
        order = t.argsort()
        t, wall = t[order].clip(-0.9999, 0.9999), self.wall[order]
        pressures = flow.net.values_at(case.row.wall(t))[3], self.pressure[order] / case.units.pressure
        found, mach = (gas.mach(gas.speed_at_pressure(p.clip(max=1))) for p in pressures)
        along, misses = (wall / case.row.direction).real, [0.0]
        for ours, side in (
            (flow.shock_upper, np.flatnonzero(t > 0)),
            (flow.shock_lower, np.flatnonzero(t < 0)[::-1]),
        ):
            theirs = shock_foot(along[side], mach[side])
            if theirs is not None and ours is not None:
                misses.append(abs(ours - theirs))
            elif theirs is not None and mach[side].max() > _CLEAR_SHOCK:
                misses.append(1.0)
        loss = wanted["total_pressure_loss"]
        return {
            "force_y": flow.force_y / wanted["force_y"] - 1,
            "exit_angle_deg": flow.exit_angle_deg - wanted["exit_angle_deg"],
            "shock": max(misses),
            "wall_mach": float(np.average(abs(found - mach), weights=abs(np.gradient(wall)))),
            "loss": (1 - flow.total_pressure_ratio - loss) / max(loss, _SLIGHT_LOSS),
        }
