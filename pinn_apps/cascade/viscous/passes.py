"""A viscous solve: the network and the boundary layers in turn, until they agree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.formulations import formulation
from pinn_apps.cascade.formulations.solution import Solution
from pinn_apps.cascade.formulations.transonic.checks import ShockVerdict
from pinn_apps.cascade.formulations.transonic.network import holds_shocks
from pinn_apps.cascade.outer_flow import solve_outer
from pinn_apps.cascade.performance.surface import stations, wall_pressure
from pinn_apps.cascade.recipe import CascadeRecipe, CascadeStage, Coupling
from pinn_apps.cascade.viscous import checks
from pinn_apps.cascade.viscous.coupled import CoupledFlow
from pinn_apps.cascade.viscous.estimate import estimates
from pinn_apps.cascade.viscous.interaction import Interaction
from pinn_apps.cascade.viscous.newton import solve_layers
from pinn_apps.cascade.viscous.panels import Panels
from pinn_apps.cascade.viscous.smoothing import Smoothing
from pinn_apps.errors import InputError

# The layers' edge Mach number past which an isentropic network gives way, even if its own flow is subsonic.
_HOLDS_A_SHOCK = 1.05
_SHOCK_ROUNDS = 3  # of a pass: the fewest in which a flow with shocks can show that it has settled
_EARNEST_PASSES = 3  # the last ones, however far the displacement still moves
_DAMPED = 0.5  # of the change in displacement
_NEARLY_CHOKED = 0.995  # of the most mass flow; so near it, the passes are damped from the first
_SECOND_CHANCES = 4  # passes
_FASTEST_EDGE = 1.6  # a Mach number; beyond it, the shock that the nose's zone leaves out costs too much
_MILD, _HOPELESS = 30, 10  # times the checks' limits


def solve_viscous(
    case: CascadeCase,
    recipe: CascadeRecipe,
    callbacks: Sequence[Any],
    weights: Mapping[str, np.ndarray] | None,
    cold: bool,
) -> Solution:
    """Passes are brief while the displacement still moves much, and then train to the checks.

    Only once it has stopped moving do they go on to the later stages or to shocks, since a spike that a
    bubble has yet to flatten would call for both.
    """
    coupling, problem = recipe.coupling, formulation(recipe.formulation)
    if not problem.takes_displacement:
        raise InputError(
            f"the {recipe.formulation} formulation is inviscid: leave out viscous, or the recipe"
        )
    full = recipe.model_copy(update={"settling": recipe.settling.slackened(coupling.settling_slack)})
    layers, outer, solution = _LayerSolver(case, coupling), case, None
    earnest = final = recipe.formulation == "transonic" or (weights is not None and holds_shocks(weights))
    first = recipe.stages[0]
    for index in range(1, coupling.passes + 1):
        earnest = earnest or index > max(coupling.passes - _EARNEST_PASSES, coupling.brief_passes)
        final = final or index > coupling.brief_passes
        if earnest:
            solution = solve_outer(outer, full, callbacks, weights, cold, solution, shock_stages=1)
        else:
            steps = first.steps if final else coupling.brief_steps if solution else coupling.first_steps
            solution = problem(outer, _brief(full, first, steps)).solve(callbacks, weights, cold, solution)
        flow, weights = layers.on(solution), solution.net.weights()
        if holds_shocks(weights):
            solution, flow, found = _shock_passes(solution, layers, flow, callbacks)
            break
        found, displaced = layers.checked(flow)
        if final and displaced and flow.peak_mach > _HOLDS_A_SHOCK:
            if recipe.shocks is not False and not solution.cut_short and index < coupling.passes:
                full, weights, outer, earnest = full.for_shocks(), None, displaced, True
                continue
            solution = replace(solution, verdict=replace(solution.verdict, peak_mach=flow.peak_mach))
        mismatch, status = _mismatch(found), solution.verdict.status
        agreed = mismatch <= min(1, coupling.settling_slack)
        hopeless = displaced is None or status in ("choked", "transonic")
        conclusive = earnest or (final and (status == "ok" or flow.peak_mach > _HOLDS_A_SHOCK))
        if solution.cut_short or (conclusive and (agreed or hopeless)):
            break
        spike = status == "transonic" and displaced is not None and flow.peak_mach < 1  # the network's alone
        earnest = earnest or (final and (agreed or (hopeless and not spike)))
        near = mismatch < coupling.final_within or _is_mild(solution, coupling)
        final = final or displaced is None or near
        swinging = index > coupling.brief_passes and mismatch < coupling.final_within  # as a bubble may
        outer = _part_way(outer, displaced or outer, _DAMPED if swinging else 1.0)
    assert solution is not None
    kept = recipe if solution.recipe.formulation == recipe.formulation else solution.recipe
    return _viscous(replace(solution, recipe=kept), flow, found)


def _shock_passes(
    solution: Solution, layers: _LayerSolver, flow: CoupledFlow, callbacks: Sequence[Any]
) -> tuple[Solution, CoupledFlow, dict[str, float]]:
    """A few rounds a pass, since the layers move a shock further than more training would.

    Supersonic flow answers a displacement more strongly than the panels foresee, so where the mismatch
    grows, later passes go only part of the way. Once the two agree, the outer flow is left to settle.
    """
    recipe, coupling, before = solution.recipe, layers.coupling, np.inf
    share = _DAMPED if solution.verdict.choke_ratio > _NEARLY_CHOKED else 1.0
    found, displaced = layers.checked(flow)
    for index in range(coupling.shock_passes):
        verdict, mismatch = solution.verdict, _mismatch(found)
        # Layers that have no solution on a rough outer flow may have one once it has settled.
        lost = displaced is None and (index >= _SECOND_CHANCES or not 1 < verdict.excess < _HOPELESS)
        if solution.cut_short or lost or (mismatch <= 1 and verdict.excess <= 1):
            break
        assert isinstance(verdict, ShockVerdict)
        hopeless = verdict.eased or (index > 1 and verdict.excess > _HOPELESS)
        if hopeless and mismatch < coupling.final_within:
            break
        share, before = share if mismatch < before else _DAMPED, mismatch
        stage = recipe.stages[0 if verdict.excess <= 1 or not index else -1]
        brief = _brief(recipe, stage, _SHOCK_ROUNDS * recipe.check_every)
        outer = solution.net.case
        if displaced is not None and mismatch > 1:
            outer = _part_way(outer, displaced, share)
        problem = formulation(recipe.formulation)(outer, brief)
        solution = problem.solve(callbacks, solution.net.weights(), False, solution)
        flow = layers.on(solution)
        found, displaced = layers.checked(flow)
    verdict = solution.verdict
    if flow.attempt.converged:
        verdict = replace(
            verdict,
            checks={**verdict.checks, "edge_mach": flow.peak_mach},
            limits={**verdict.limits, "edge_mach": _FASTEST_EDGE},
        )
    return replace(solution, recipe=recipe, verdict=verdict), flow, found


def _is_mild(solution: Solution, coupling: Coupling) -> bool:
    """Whether a pass in full costs little more than a brief one."""
    return solution.verdict.peak_mach < coupling.final_below_mach and solution.verdict.excess < _MILD


def _brief(recipe: CascadeRecipe, stage: CascadeStage, steps: int) -> CascadeRecipe:
    return recipe.model_copy(update={"stages": (stage.model_copy(update={"steps": steps}),)})


def _mismatch(found: Mapping[str, float]) -> float:
    """Between the layers and the outer flow, over what is allowed."""
    return max(found[name] / checks.LIMITS[name] for name in checks.COUPLING)


def _part_way(old: CascadeCase, new: CascadeCase, share: float) -> CascadeCase:
    if old.displacement is None or new.displacement is None:
        return new
    coefficients = share * new.displacement.coefficients + (1 - share) * old.displacement.coefficients
    return replace(new, displacement=replace(new.displacement, coefficients=coefficients))


class _LayerSolver:
    """Keeps the panels and the last layers from pass to pass. Where those fail, it tries other panels."""

    def __init__(self, case: CascadeCase, coupling: Coupling) -> None:
        self.case, self.coupling = case, coupling
        self._last: CoupledFlow | None = None
        self._smoothings: dict[Panels, Smoothing] = {}

    @np.errstate(all="ignore")
    def on(self, solution: Solution) -> CoupledFlow:
        last, tried = self._last, []
        kept = [] if last is None else [last.panels.on_wall - 1]
        for count in dict.fromkeys([*kept, *self.coupling.panels]):
            same = last if count in kept else None
            panels = same.panels if same else Panels(self.case.row, self.case.inflow, count)
            interaction = Interaction(panels, solution.net, solution.verdict.survey)
            attempt = solve_layers(
                interaction.surroundings, self.coupling.iterations, same.layers if same else None
            )
            tried.append(CoupledFlow(self.case, interaction, attempt))
            if attempt.converged:
                self._last = tried[-1]
                return self._last
        return tried[0]

    @np.errstate(all="ignore")
    def checked(self, flow: CoupledFlow) -> tuple[dict[str, float], CascadeCase | None]:
        """The checks, and the case for the next pass, if there can be one."""
        if not flow.attempt.converged:
            return dict.fromkeys(checks.LIMITS, np.nan) | {"boundary_layer": flow.attempt.change}, None
        if flow.panels not in self._smoothings:
            self._smoothings = {flow.panels: Smoothing(flow.panels)}
        smoothing, case = self._smoothings[flow.panels], self.case
        displacement = smoothing(flow.interaction, flow.layers, flow.ends.inlet.flux / case.inflow.real)
        found = checks.checks(flow, smoothing.difference(displacement, flow.interaction.case.displacement))
        if not np.isfinite(list(found.values())).all():
            return found, None
        exit_speed = None if case.exit_speed is None else flow.ends.core_speed
        return found, replace(case, displacement=displacement, exit_speed=exit_speed)


@np.errstate(all="ignore")
def _viscous(outer: Solution, flow: CoupledFlow, found: Mapping[str, float]) -> Solution:
    """Where the layers have no solution, the figures stay the outer flow's, and no loss is given."""
    inner, solved = outer.verdict, flow.attempt.converged
    survey = flow.survey if solved else outer.survey
    verdict = checks.ViscousVerdict(
        checks={**inner.checks, **found},
        limits={**inner.limits, **checks.LIMITS},
        peak_mach=flow.peak_mach if solved and inner.status == "ok" else inner.peak_mach,
        choke_ratio=inner.choke_ratio,
        survey=survey,
        outer=inner,
        stalled=solved and flow.separation.beyond_the_model,
    )
    figures = {**outer.figures, **estimates(flow)}
    if not solved:
        return replace(outer, verdict=verdict, figures=figures | dict.fromkeys(survey.losses(), np.nan))
    correction = flow.wall_pressure(stations(flow.case.section)) - wall_pressure(outer.net)
    return replace(
        outer,
        verdict=verdict,
        survey=survey,
        wall_correction=correction,
        figures=figures,
        boundary_layer=flow.columns(),
    )
