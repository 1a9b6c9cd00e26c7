"""From a starting blade and a wanted surface Mach number to a verified new blade."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from geometry.blades.section import Section
from geometry.blades.section_input import Blade
from geometry.files import PathLike
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.design.candidate import Candidate
from pinn_apps.cascade.design.course import INTERRUPTED, follow, hand_over
from pinn_apps.cascade.design.goal import InverseGoal
from pinn_apps.cascade.design.inverse.search import mismatch, search
from pinn_apps.cascade.design.inverse.shape import FreeShape
from pinn_apps.cascade.design.inverse.target import Target
from pinn_apps.cascade.design.result import BladeDesign
from pinn_apps.cascade.design.shapes import sizes
from pinn_apps.cascade.design.solver import BladeSolver
from pinn_apps.cascade.flow import CascadeFlow
from pinn_apps.cascade.recipe import CascadeRecipe
from pinn_apps.cascade.solve import Start

_TOLERANCE = 0.01  # of the target's mean Mach number


def inverse_design(
    airfoil: Blade | Section | CascadeCase,
    target: CascadeFlow | PathLike | Mapping[str, Any] | Target,
    *,
    free: Sequence[str] = (),
    tolerance: float | None = None,
    iterations: int = 25,
    controls: Sequence[float] | None = None,
    report: Callable[[int, Candidate], None] | None = None,
    start: Start | None = None,
    cold: bool = False,
    recipe: PathLike | Mapping[str, Any] | CascadeRecipe = "fast",
    callbacks: Sequence[Any] = (),
    device: str = "auto",
    seed: int = 0,
    strict: bool = True,
    **settings: float | None,
) -> BladeDesign:
    """The blade, grown from `airfoil`, whose isentropic surface Mach number is nearest to `target`.

    `target` is a flow, a run folder, a table's file, or columns by name, such as `x/c`, `mach_upper` and
    `mach_lower`. `free` may name `stagger` and `pitch`, which otherwise stay as given. The result is `ok`
    if the rms difference is within `tolerance`, by default 1% of the target's mean.

    The other arguments and the errors are those of `design_blade`.
    """
    began = time.perf_counter()
    goal = InverseGoal.checked({"free": free, "tolerance": tolerance, "iterations": iterations})
    wanted, recipe, solver = Target.given(target), CascadeRecipe.read(recipe), BladeSolver(device, seed)
    given = CascadeCase.given(airfoil, settings)
    shape = FreeShape.around(given, goal.free)
    before = Candidate(shape, sizes(given.section), (solver.flow(given, start=start, cold=cold),))
    first = before if controls is None else solver.tried(FreeShape.around(given, goal.free, controls), before)

    allowed = goal.tolerance or _TOLERANCE * wanted.mach.mean()
    tries = search(first, wanted, solver, allowed)
    course = follow(tries, before, first, goal.iterations, report, solver, recipe, callbacks)
    missed = mismatch(course.after.flows[0], wanted)
    nearest = (
        f"the nearest blade found misses it by {missed:.2g} in rms Mach number, and {allowed:.2g} is allowed"
    )
    if course.interrupted:
        failure = INTERRUPTED
    elif missed <= allowed:
        failure = None
    elif course.iterations == goal.iterations:
        failure = "unconverged", f"the design ran out of iterations before its target: {nearest}. Resume it"
    else:
        held = "" if "stagger" in goal.free else ", or free the stagger"
        advice = f"Check that the inlet angle and the exit pressure suit it{held}"
        failure = "unreachable", f"the target is unreachable: {nearest}. {advice}"
    facts = {
        "goal": goal.model_dump(),
        "mismatch": missed,
        "starting_mismatch": mismatch(course.before.flows[0], wanted),
        "target": wanted.columns(),
    }
    return hand_over(given, course, facts, failure, began, strict)
