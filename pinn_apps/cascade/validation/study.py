"""The cascade paper's study: one stored case under several recipes, scored against its reference."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import field_validator

import pinn_apps
from geometry.passage.row import to_complex
from pinn_apps.cascade.recipe import CascadeRecipe
from pinn_apps.cascade.validation.reference import Reference, stored_names
from pinn_apps.settings import Settings, require_known
from pinn_apps.studies import user_callbacks
from pinn_apps.studies.comparison import Kind, Trial
from pinn_apps.studies.store import Outcome

if TYPE_CHECKING:
    from pinn_apps.cascade.flow import CascadeFlow


class StoredCase(Settings):
    case: str = "65-1010_a5_p80_s2_g0"

    @field_validator("case")
    @classmethod
    def _has_a_field(cls, case: str) -> str:
        require_known("stored case", case, [name for name in stored_names() if Reference.stored(name).field])
        return case


def _solve(trial: Trial) -> Outcome:
    from geometry.backend import dde

    reference, layout = Reference.stored(trial.problem.case), dde.callbacks.Callback()
    began = time.process_time()
    timer = [dde.callbacks.Timer(trial.seconds / 60)] if trial.seconds else []
    flow = pinn_apps.solve_cascade(
        **reference.settings,
        recipe=trial.recipe,
        callbacks=[layout, *timer, *user_callbacks.fresh(trial.callbacks)],
        device=trial.device,
        seed=trial.seed,
        strict=False,
    )
    errors = reference.errors(flow)
    row = {
        "steps": flow.steps,
        **{f"error_{name}": errors[name] for name in ("rho", "p", "mach")},
        "error_lift": abs(flow.force_y / reference.figures["force_y"] - 1),
        "error_surface_lift": abs(_surface_force_y(flow) / reference.figures["force_y"] - 1),
        "status": flow.status,
        "solve_seconds": flow.solve_seconds,
        "cpu_seconds": time.process_time() - began,
    }
    return Outcome(row, _arrays(flow, reference, layout.model))


def _surface_force_y(flow: CascadeFlow) -> float:
    surface = flow.surface()
    return -float(np.trapezoid(surface["p"], surface["x"]))


def _arrays(flow: CascadeFlow, reference: Reference, model: Any) -> dict[str, np.ndarray]:
    """All that the figures show."""
    from pinn_apps.callbacks.geometry_weights import GeometryWeights

    assert reference.field is not None
    nodes, data, surface = np.c_[reference.field["x"], reference.field["y"]], model.data, flow.surface()
    fields = [each.field for each in model.callbacks.callbacks if isinstance(each, GeometryWeights)]
    to_cp = np.polynomial.Polynomial.fit(surface["p"], surface["cp"], 1)
    return {
        "nodes": to_complex(nodes),
        "blade": flow.case.row.outline,
        "weight": fields[0](nodes) if fields else np.ones(len(nodes)),
        "points.interior": to_complex(data.train_x_all),
        **{f"points.{bc.name}": to_complex(bc.points) for bc in data.bcs if hasattr(bc, "name")},
        **{name: np.array(pair) for name, pair in reference.fields(flow).items()},
        "cp": np.array([surface["x"], surface["cp"]]),
        "reference_cp": np.array([reference.surface[:, 0], to_cp(reference.surface[:, 2])]),
        **flow.history.to_arrays(),
    }


def _figure(name: str) -> Callable[[Path, Mapping[str, Outcome]], None]:
    def draw(path: Path, outcomes: Mapping[str, Outcome]) -> None:
        from pinn_apps.cascade.validation import study_plots

        getattr(study_plots, f"draw_{name}")(path, {key: each.arrays for key, each in outcomes.items()})

    return draw


KIND = Kind(
    problem=StoredCase,
    recipe=CascadeRecipe,
    solve=_solve,
    figures={name: _figure(name) for name in ("layout", "strategies", "fields", "cp", "losses")},
    headline=("error_rho", "error_p", "error_mach", "error_lift", "status"),
)
