"""The solves of a design: warm ones for the blades that it tries, and cold ones for the one that it gives."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from geometry.blades.section import Section
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.design.candidate import Candidate
from pinn_apps.cascade.design.sensitivity import NUDGE
from pinn_apps.cascade.design.shapes import Shape, sizes
from pinn_apps.cascade.flow import CascadeFlow
from pinn_apps.cascade.recipe import CascadeRecipe
from pinn_apps.cascade.solve import solve_cascade
from pinn_apps.errors import Interrupted

_TRIAL_STAGES = 2  # of the fast recipe; a blade that needs more is given up
_TRIAL_SETTLING = 0.5  # times that recipe's, since a search compares blades that differ little


@dataclass(frozen=True)
class BladeSolver:
    device: str
    seed: int

    def flow(
        self, case: CascadeCase, recipe: CascadeRecipe | None = None, shocks: bool = False, **options: Any
    ) -> CascadeFlow:
        """Without `shocks`, a supersonic flow keeps the formulation whose gradients can lead out of it."""
        recipe = (recipe or CascadeRecipe.read("fast")).model_copy(update={"shocks": shocks})
        try:
            return solve_cascade(
                case, recipe=recipe, device=self.device, seed=self.seed, strict=False, **options
            )
        except Interrupted:  # half a solve is no design
            raise KeyboardInterrupt from None

    def tried(self, shape: Shape, near: Candidate) -> Candidate:
        section, measured = shape.section(), sizes(shape.as_read())
        return Candidate(shape, measured, tuple(self._from(flow, shape, section) for flow in near.flows))

    def turning_as_read(self, blade: Candidate) -> float:
        """Reading the blade's file closes a blunt or round tail afresh, which can move the turning."""
        return self._from(blade.flows[0], blade.shape, blade.shape.as_read()).turning_deg

    def verified(self, blade: Candidate, recipe: CascadeRecipe, callbacks: Sequence[Any]) -> Candidate:
        """The blade as its file gives it, solved from random weights."""
        section = blade.shape.as_read()
        cases = (_with_shape(flow.case, blade.shape, section) for flow in blade.flows)
        flows = (self.flow(case, cold=True, recipe=recipe, callbacks=callbacks) for case in cases)
        return replace(blade, flows=tuple(flows))

    def with_shocks(self, blade: Candidate) -> Candidate:
        """With its supersonic flows solved in earnest, so that another blade can be compared with it."""
        flows = (
            self.flow(CascadeCase.given(flow.case, {}), shocks=True) if flow.status == "transonic" else flow
            for flow in blade.flows
        )
        return replace(blade, flows=tuple(flows))

    def _from(self, near: CascadeFlow, shape: Shape, section: Section) -> CascadeFlow:
        start = near if near.status in ("ok", "transonic") else None
        return self.flow(_with_shape(near.case, shape, section), start=start, recipe=_trial_recipe())


@functools.cache
def _trial_recipe() -> CascadeRecipe:
    fast = CascadeRecipe.read("fast")
    changes = {"stages": fast.stages[:_TRIAL_STAGES], "settling": fast.settling.slackened(_TRIAL_SETTLING)}
    return fast.model_copy(update=changes | {"supersonic_stages": 1})


def nudged_cases(case: CascadeCase, shape: Shape) -> list[CascadeCase]:
    """With each control of the shape moved a little, in turn."""
    shapes = [shape.moved(step) for step in NUDGE * np.eye(len(shape.controls))]
    return [_with_shape(case, each, each.section()) for each in shapes]


def _with_shape(case: CascadeCase, shape: Shape, section: Section) -> CascadeCase:
    """`section` is the shape's, as drawn or as read. It brings no stagger, pitch or inlet angle."""
    row = {"stagger": case.stagger_deg, "pitch": case.pitch, "inlet_angle": case.inlet_angle_deg}
    return case.changed(section, {"airfoil": section.name, **row, **shape.row()})
