"""What a reconstruction's recipe holds, besides the keys of every recipe. Light to import."""

from pathlib import Path
from typing import ClassVar, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from pinn_apps.reconstruction.settings import Closure
from pinn_apps.training.recipe import Recipe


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
