"""The inviscid flow through a row, by the recipe's own formulation or, with shocks, by the one it names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.formulations import formulation
from pinn_apps.cascade.formulations.solution import Solution
from pinn_apps.cascade.formulations.transonic.network import holds_shocks
from pinn_apps.cascade.recipe import CascadeRecipe

_NEAR = 3  # times the checks' limits; a warm start that ends further off was no help
_NEARLY_SONIC = 0.9  # a peak Mach number; an unconverged network flattens a supersonic spike to this


def solve_outer(
    case: CascadeCase,
    recipe: CascadeRecipe,
    callbacks: Sequence[Any] = (),
    weights: Mapping[str, np.ndarray] | None = None,
    cold: bool = False,
    after: Solution | None = None,
    shock_stages: int | None = None,
) -> Solution:
    """Train as `CascadeProblem.solve` does. `weights` may be those of either formulation.

    A flow with shocks runs only the first `shock_stages` of its recipe, if that is given.
    """

    def solve(chosen: CascadeRecipe) -> Solution:
        stages = chosen.stages[: shock_stages if chosen.formulation == "transonic" else None]
        problem = formulation(chosen.formulation)(case, chosen.model_copy(update={"stages": stages}))
        return replace(problem.solve(callbacks, weights, cold, after), recipe=chosen)

    if recipe.shocks is False:
        return solve(recipe)
    if weights is not None and holds_shocks(weights):
        after, weights = solve(recipe.for_shocks()), None
        if after.cut_short or (after.verdict.peak_mach >= 1 and after.verdict.excess < _NEAR):
            return after
    after, weights = solve(recipe), None
    verdict = after.verdict
    slow = verdict.status == "unconverged" and not verdict.peak_mach > _NEARLY_SONIC
    if after.cut_short or verdict.status == "ok" or slow:
        return after
    after.history.events.append((after.history.steps, "shocks"))
    return solve(recipe.for_shocks())
