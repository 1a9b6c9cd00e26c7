"""What a reconstruction's recipe holds, besides the keys of every recipe. Light to import."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from geometry.yaml_file import read_yaml
from pinn_apps.reconstruction.settings import Closure
from pinn_apps.settings import Settings
from pinn_apps.training.recipe import Recipe


class StartTuning(Settings):
    reynolds: PositiveFloat
    eddy_reynolds: PositiveFloat
    from_spectrum: float = Field(ge=0, le=1)
    most_wave_number: PositiveFloat


class EquationTuning(Settings):
    least_gradient: PositiveFloat
    least_inertia: PositiveFloat
    roughness: NonNegativeFloat


class PriorTuning(Settings):
    follows_deficit: float
    along_stream: NonNegativeFloat
    in_time: NonNegativeFloat
    faint_vorticity: PositiveFloat


class BodyTuning(Settings):
    layers: tuple[PositiveFloat, ...]
    crowded: float = Field(ge=0, lt=1)
    nearest: PositiveFloat
    favoured: float = Field(ge=0, lt=1)
    favour_power: PositiveFloat
    most_favour: PositiveFloat
    tolerance: PositiveFloat
    edge_power: NonNegativeFloat
    no_slip: PositiveFloat


class SlantTuning(Settings):
    filled: float = Field(ge=0, le=1)
    turned: float = Field(ge=0, le=1)


class PaceTuning(Settings):
    review: int = Field(ge=2)
    warm_up: PositiveInt
    eddy_warm_up: float = Field(ge=0, le=1)
    most_effort: float = Field(ge=1)
    effort_3d: PositiveFloat
    unsteady: tuple[tuple[PositiveInt, PositiveFloat], ...]
    unsteady_hurry: float = Field(ge=1)
    judged_from: float = Field(ge=0, le=1)
    judged_at: float = Field(ge=0, le=1)
    hurry: float = Field(ge=1)
    early_hurry: float = Field(ge=1)
    slowest: float = Field(ge=1)
    unresolved: NonNegativeFloat
    falling: PositiveFloat
    traverse_joins: float = Field(gt=0, le=1)
    averaged: float = Field(ge=0, le=1)
    screenings: tuple[NonNegativeFloat, ...]


class BalanceTuning(Settings):
    notable_noise: PositiveFloat
    most_boost: float = Field(ge=1)
    prior_power: NonNegativeFloat
    tolerated_misfit: NonNegativeFloat
    change: float = Field(ge=1)
    most_emphasis: PositiveFloat
    decay: NonNegativeFloat


class WindowTuning(Settings):
    changes: PositiveFloat
    most_changes: PositiveFloat
    overlap: float = Field(gt=0, le=0.5)
    effort: PositiveFloat
    chain: PositiveInt


class ReconstructionRecipe(Recipe):
    """`recipes/fast.yaml` says what each key means."""

    folder: ClassVar[Path] = Path(__file__).parent / "recipes"

    waves: PositiveFloat | None
    fold: PositiveFloat = 0.3
    points: PositiveInt = Field(le=1_000_000)
    batch: PositiveInt
    physics_weight: NonNegativeFloat
    closure_weight: PositiveFloat
    closure_continuity: PositiveFloat = 1
    closure_margin: float = Field(0, ge=0, le=1)
    closure: Closure
    schedule: Literal["adaptive", "constant"]
    holdout: float = Field(ge=0, le=0.5)
    holdout_until: float = Field(gt=0, le=1)
    start: StartTuning
    equations: EquationTuning
    priors: PriorTuning
    bodies: BodyTuning
    slant: SlantTuning
    pace: PaceTuning
    balance: BalanceTuning
    windows: WindowTuning

    @model_validator(mode="before")
    @classmethod
    def _tuned_as_fast(cls, values: Any) -> Any:
        """Every recipe, the paper's and a stored one too, has the default's tuning where it names none."""
        if not isinstance(values, Mapping):
            return values
        groups = {name: values.get(name, {}) for name in _tuning()}
        filled = {name: _tuning()[name] | own for name, own in groups.items() if isinstance(own, dict)}
        return {**values, **filled}


@functools.cache
def _tuning() -> dict[str, dict[str, Any]]:
    fast = read_yaml(ReconstructionRecipe.folder / "fast.yaml")
    groups = "start", "equations", "priors", "bodies", "slant", "pace", "balance", "windows"
    return {name: fast[name] for name in groups}
