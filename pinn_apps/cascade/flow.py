"""A solved cascade: its figures, its field, and its run folder."""

import dataclasses
import time
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from geometry.blades.section import Section
from geometry.passage.row import to_complex
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.displacement import Displacement
from pinn_apps.cascade.figures import CascadeFigures
from pinn_apps.cascade.formulations import formulation
from pinn_apps.cascade.formulations.network import CascadeNetwork
from pinn_apps.cascade.formulations.solution import Solution
from pinn_apps.cascade.performance.choking import choke_figures
from pinn_apps.cascade.performance.surface import Surface, stations
from pinn_apps.cascade.performance.survey import State
from pinn_apps.cascade.settings import CascadeSettings
from pinn_apps.cascade.viscous.estimate import Estimates
from pinn_apps.io import storage
from pinn_apps.io.points import as_points
from pinn_apps.training.history import History
from pinn_apps.training.session import session

_PLANE_TOLERANCE = 1e-4  # chords
_TURBINE_ACCELERATION = 1.02  # exit over inlet Mach number; an open row of thin blades stays under it
_NO_SHOCKS: dict[str, Any] = {"shock_loss": 0.0, "shock_upper": None, "shock_lower": None}


@dataclass(frozen=True, eq=False, repr=False)
class CascadeFlow(CascadeFigures):
    """Every key of `summary()`, which is `result.json`, is an attribute too, such as `flow.status`."""

    net: CascadeNetwork
    results: Mapping[str, Any]
    history: History
    solver: Mapping[str, Any]  # the recipe and the seed
    wall_correction: np.ndarray | None  # added to the network's pressure on the surface
    # The columns of `boundary_layer.csv`, in a viscous run whose layers have a solution.
    boundary_layer: Mapping[str, np.ndarray] | None = dataclasses.field(default=None, kw_only=True)

    @classmethod
    def of(cls, solution: Solution, seed: int, began: float) -> CascadeFlow:
        """`began` is when the solve did, by `time.perf_counter`."""
        net, verdict, case = solution.net, solution.verdict, solution.net.case
        with np.errstate(all="ignore"):
            figures = solution.survey.performance(verdict.peak_mach) | _NO_SHOCKS | dict(solution.figures)
            figures |= choke_figures(net, figures["mass_flow"], verdict.status == "choked")
            figures |= case.blade_angles(figures["exit_angle_deg"])
            figures |= case.reynolds_numbers(figures["inlet_mach"], figures["exit_mach"])
        figures = {"status": verdict.status, "doubt": verdict.doubt, **figures}
        about = {
            "trailing_edge": case.section.trailing_edge,
            "checks": dict(verdict.checks),
            "steps": solution.history.steps,
            "solve_seconds": time.perf_counter() - began,
        }
        results: Mapping[str, Any] = figures | about
        if not case.settings.viscous:
            # The first mapping answers for its own keys, and the others give the order.
            estimates: Any = Estimates(net, verdict.survey, solution.recipe.coupling)
            results = ChainMap(figures | about, estimates, figures)
        solver = {"recipe": solution.recipe.model_dump(), "seed": seed}
        return cls(
            net.cpu(),
            results,
            solution.history,
            solver,
            solution.wall_correction,
            boundary_layer=solution.boundary_layer,
        )

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} {self.case.section.name}: {self.status}, "
            f"inlet Mach {self.inlet_mach:.3f}, turning {self.turning_deg:.2f} degrees>"
        )

    @property
    def case(self) -> CascadeCase:
        return self.net.case

    @property
    def formulation(self) -> str:
        return self.solver["recipe"]["formulation"]

    @property
    def weights(self) -> dict[str, np.ndarray]:
        return self.net.weights()

    @property
    def accelerates(self) -> bool:
        """Whether the row is a turbine's, whose loss is quoted on the exit's dynamic pressure."""
        return self.exit_mach > _TURBINE_ACCELERATION * self.inlet_mach

    def summary(self) -> dict[str, Any]:
        return dict(self.results)

    def evaluate(self, points: Any) -> dict[str, np.ndarray]:
        """`x`, `y`, `rho`, `u`, `v`, `p` and `mach`, in SI, at points (N, 2) in chords and at any y.

        They are NaN inside a blade, ahead of the inlet plane and behind the outlet plane.
        """
        xy, row, units = as_points(points, "xy"), self.case.row, self.case.units
        known = abs(xy[:, 0] - row.axial_chord / 2) < (row.outlet_x - row.inlet_x) / 2 + _PLANE_TOLERANCE
        known &= np.isfinite(xy[:, 1])
        known[known] = ~row.in_blade(to_complex(xy[known]), tolerant=True)
        values = np.full((4, len(xy)), np.nan)
        if known.any():
            values[:, known] = self.net.values_at(to_complex(xy[known]))
        state = State(*values)
        return {
            "x": xy[:, 0],
            "y": xy[:, 1],
            "rho": state.rho * units.density,
            "u": state.u * units.speed,
            "v": state.v * units.speed,
            "p": state.p * units.pressure,
            "mach": state.mach,
        }

    def surface(self) -> dict[str, np.ndarray]:
        """The columns of `surface.csv`: from the tail over the lower side, the nose and the upper side."""
        gas, (unstaggered, p, mach) = self.case.gas, Surface.of(self.net, self.wall_correction)
        z = unstaggered * self.case.row.direction
        inlet_p = gas.pressure(gas.speed_at_mach(self.inlet_mach))
        cp = (p - inlet_p) / (gas.gamma / 2 * inlet_p * self.inlet_mach**2)
        t, arc = stations(self.case.section), np.r_[0, abs(np.diff(z))].cumsum()
        return {
            "x": z.real,
            "y": z.imag,
            "p": p * self.case.units.pressure,
            "cp": cp,
            "isentropic_mach": mach,
            "side": np.where(t < 0, -1, 1),
            "arc_length": abs(arc - np.interp(0, t, arc)),
            "x_over_axial_chord": self.case.axial_share(z.real),
        }

    def mach_along_chord(self) -> tuple[np.ndarray, np.ndarray]:
        """The distance along the chord and the isentropic Mach number, for the rows of `surface()`."""
        surface = Surface.of(self.net, self.wall_correction)
        return surface.points.real, surface.mach

    def save(self, folder: storage.PathLike) -> None:
        """Write the model, `result.json`, `settings.json`, `history.csv`, and the tables of the wall."""
        folder, section = Path(folder), dataclasses.asdict(self.case.section)
        arrays = {
            f"section.{k}": section.pop(k) for k, v in list(section.items()) if isinstance(v, np.ndarray)
        }
        arrays |= {f"weights.{name}": weights for name, weights in self.weights.items()}
        if self.wall_correction is not None:
            arrays["wall_correction"] = self.wall_correction
        settings = self.case.settings.model_dump(exclude_none=True)
        facts = {"settings": settings, "section": section, "results": self.summary(), "solver": self.solver}
        if (displacement := self.case.displacement) is not None:
            arrays["displacement"] = displacement.coefficients
            facts["displacement"] = {
                "inlet_flux": displacement.inlet_flux,
                "exit_speed": self.case.exit_speed,
            }
        if self.boundary_layer is not None:
            arrays |= {f"boundary_layer.{name}": column for name, column in self.boundary_layer.items()}
        storage.write_model(folder, "cascade", facts, arrays | self.history.to_arrays())
        understood = {"understood": self.case.describe()}
        storage.write_json(folder / "settings.json", {**settings, **understood, **self.solver})
        storage.write_columns(folder / "surface.csv", self.surface())
        if self.boundary_layer is not None:
            storage.write_columns(folder / "boundary_layer.csv", self.boundary_layer)
        self.history.write(folder / "history.csv")
        storage.write_json(folder / "result.json", self.summary())

    @classmethod
    def from_stored(cls, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> CascadeFlow:
        def under(prefix: str) -> dict[str, Any]:
            return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}

        section = Section(
            **{**facts["section"], "span": tuple(facts["section"]["span"])}, **under("section.")
        )
        case, recipe = (
            CascadeCase.of(CascadeSettings.checked(facts["settings"]), section),
            facts["solver"]["recipe"],
        )
        if "displacement" in facts:
            outer = facts["displacement"]
            displacement = Displacement(case.row, arrays["displacement"], outer["inlet_flux"])
            case = dataclasses.replace(case, displacement=displacement, exit_speed=outer["exit_speed"])
        with session(recipe["precision"]):
            net = formulation(recipe["formulation"]).network(case, recipe["hidden"])
            net.adopt(under("weights."))
        history = History.from_arrays(arrays)
        return cls(
            net,
            facts["results"],
            history,
            facts["solver"],
            arrays.get("wall_correction"),
            boundary_layer=under("boundary_layer.") or None,
        )
