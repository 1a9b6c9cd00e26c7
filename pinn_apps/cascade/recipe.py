"""The recipe of a cascade solve."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator, model_validator

from pinn_apps.cascade.formulations import FORMULATIONS
from pinn_apps.settings import Settings, require_known
from pinn_apps.training.recipe import Recipe, Stage

_MOST_POINTS = 100_000


class CascadeStage(Stage):
    """A stage runs only if those before it have not passed the checks."""

    widen: int = Field(0, ge=0, le=64)  # units by which each hidden layer is wider than the recipe's
    points: int | None = Field(None, ge=50, le=_MOST_POINTS)  # a new draw of this many


class Settling(Settings):
    """Training stops once the checks pass and no more than this has changed over the last few of them."""

    exit_angle: PositiveFloat  # degrees
    force: PositiveFloat  # over dynamic pressure and chord
    wall_pressure: PositiveFloat  # rms, over dynamic pressure
    checks: PositiveInt
    checks_cold: PositiveInt  # from random weights, the force drifts for longer
    checks_after_draw: PositiveInt
    # No new draw is needed while the force, over dynamic pressure and chord, times the square of the
    # residual over its limit, is below this.
    draw_above: NonNegativeFloat = 0

    def slackened(self, factor: float) -> Settling:
        names = "exit_angle", "force", "wall_pressure"
        return self.model_copy(update={name: factor * getattr(self, name) for name in names})


class Coupling(Settings):
    """Of the boundary layers to the outer flow. A pass trains the network and then solves the layers."""

    # Counts round the blade; the later ones are tried where the layers do not converge.
    panels: tuple[Annotated[int, Field(ge=60, le=600)], ...] = Field(min_length=1)
    iterations: PositiveInt  # of Newton's method, the most in a pass on one set of panels
    estimate_iterations: PositiveInt  # the same for the estimates of an inviscid run
    passes: PositiveInt
    shock_passes: PositiveInt = 10  # the most that follow the first solve with shocks
    brief_passes: PositiveInt  # the most that train for only `brief_steps`
    first_steps: PositiveInt  # of the first pass, which has no displacement
    brief_steps: PositiveInt
    final_within: PositiveFloat  # times the limits of the coupling's checks; then passes train in full
    final_below_mach: PositiveFloat  # a peak under which they do so anyway, if the network nearly fits
    settling_slack: PositiveFloat  # the layers are known less closely than an inviscid flow settles


class CascadeRecipe(Recipe):
    folder: ClassVar[Path] = Path(__file__).with_name("recipes")

    formulation: str
    points: int = Field(ge=50, le=_MOST_POINTS)  # in the interior; the boundaries get theirs in proportion
    check_every: PositiveInt  # steps
    supersonic_stages: PositiveInt = 1  # before such a flow is given up
    # Whether a supersonic flow goes over to the transonic recipe; a mapping changes that recipe.
    shocks: bool | dict[str, Any] = False
    settling: Settling
    coupling: Coupling = Field(default_factory=lambda: CascadeRecipe.read("fast").coupling)
    stages: tuple[CascadeStage, ...] = Field(min_length=1)

    @field_validator("formulation")
    @classmethod
    def _known_formulation(cls, name: str) -> str:
        require_known("formulation", name, FORMULATIONS)
        return name

    @model_validator(mode="after")
    def _sound_for_shocks(self) -> Self:
        if isinstance(self.shocks, dict):
            self.for_shocks()
        return self

    def for_shocks(self) -> Self:
        """The recipe that a supersonic flow goes over to."""
        changes = self.shocks if isinstance(self.shocks, dict) else {}
        recipe = self.read({"extends": "transonic", **changes})
        return recipe.model_copy(update={"precision": self.precision, "coupling": self.coupling})
