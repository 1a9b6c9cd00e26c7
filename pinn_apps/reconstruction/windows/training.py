"""The work that a worker does for one window."""

import dataclasses
import gc
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pinn_apps.io import storage
from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.flow import ReconstructedFlow
from pinn_apps.reconstruction.recipe import ReconstructionRecipe
from pinn_apps.reconstruction.windows.history import ThinnedHistory
from pinn_apps.reconstruction.windows.warm_start import WarmStart
from pinn_apps.studies import user_callbacks
from pinn_apps.studies.store import Outcome


@dataclass(frozen=True)
class Training:
    """What is the same for every window. It travels to the workers."""

    recipe: ReconstructionRecipe
    callbacks: tuple[Any, ...]
    device: str
    seed: int

    def __call__(
        self,
        case: ReconstructionCase,
        weights: Mapping[str, np.ndarray] | None,
        again: ReconstructedFlow | None,
    ) -> Outcome:
        """From nothing, from a neighbour's `weights`, or `again` from a fit that failed its checks."""
        from pinn_apps.reconstruction.solve import fit  # which imports this module

        gc.collect()  # the last window's readings and tensors are held in reference cycles
        recipe, effort = self.recipe, self.recipe.windows.effort
        if recipe.schedule == "adaptive":
            stages = [
                each.model_copy(update={"steps": max(round(each.steps * effort), 1)})
                for each in recipe.stages
            ]
            recipe = recipe.model_copy(update={"stages": tuple(stages)})
        callbacks = [
            *([] if weights is None else [WarmStart(weights)]),
            *user_callbacks.fresh(self.callbacks),
        ]
        flow = fit(case, recipe, callbacks, self.device, self.seed, again, time.perf_counter())
        facts, arrays = dataclasses.replace(
            flow,
            recipe=self.recipe,
            history=ThinnedHistory.of(flow.history),
            kept=dataclasses.replace(flow.kept, sample={}),
        )._stored()
        return Outcome(json.loads(storage.to_json(facts)), arrays)  # just as it is read back from the store
