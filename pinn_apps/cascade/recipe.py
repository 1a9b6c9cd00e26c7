"""The recipe of a cascade solve."""

from pathlib import Path
from typing import ClassVar, Literal

from pydantic import Field, PositiveInt

from pinn_apps.training.recipe import Recipe, Stage

_MOST_POINTS = 100_000


class CascadeStage(Stage):
    """A stage runs only if those before it have not passed the checks."""

    widen: int = Field(0, ge=0, le=64)  # units by which each hidden layer is wider than the recipe's
    points: int | None = Field(None, ge=50, le=_MOST_POINTS)  # a new draw of this many


class CascadeRecipe(Recipe):
    folder: ClassVar[Path] = Path(__file__).with_name("recipes")

    formulation: Literal["mapped", "primitive"]
    points: int = Field(ge=50, le=_MOST_POINTS)  # in the interior; the boundaries get theirs in proportion
    check_every: PositiveInt  # steps
    supersonic_stages: PositiveInt = 1  # before such a flow is given up
    stages: tuple[CascadeStage, ...] = Field(min_length=1)
