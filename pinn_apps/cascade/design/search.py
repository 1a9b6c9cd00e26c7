"""A trust-region search: model the problem near the present blade, move to the model's best, and solve."""

from collections.abc import Iterator

import numpy as np

from pinn_apps.cascade.design.candidate import TURNING_TOLERANCE, Candidate, margin_of
from pinn_apps.cascade.design.goal import DesignGoal
from pinn_apps.cascade.design.local_model import LocalModel, Prediction
from pinn_apps.cascade.design.solver import BladeSolver
from pinn_apps.cascade.design.step import best_step
from pinn_apps.errors import InputError

_FIRST_RADIUS, _MOST_RADIUS, _LAST_RESORT, _LEAST_STEP = 1.0, 4.0, 0.2, 4e-3
_LEAST_GAIN = 5e-4  # of the objective
_PATIENCE, _LEAST_PROGRESS = 3, 4e-3  # so many blades must lower the objective by this share
_MOST_FAILURES = 4  # solves in a row that cannot be trusted, and are no better
# A model is trusted further while it errs by less than these, in degrees, peak Mach number and margin,
# and as a share of the loss.
_FAIR_ERRORS = 0.3, 0.01, 0.05, 0.015
_SAFE_MARGIN = 0.3  # above it, an error does no harm
_ROUNDS = 4


def search(
    best: Candidate, start: Candidate, goal: DesignGoal, solver: BladeSolver
) -> Iterator[tuple[Candidate, Candidate]]:
    """Each blade that it tries, with the best so far.

    If the best turns the flow differently once its file is read, the search goes on and allows for that.
    """
    aim = goal
    for _ in range(_ROUNDS):
        for tried in _descent(best, start, aim, solver):
            best = min(best, tried, key=lambda each: each.rank(start, aim))
            yield tried, best
        if best.rank(start, aim).miss or not best.trusted:
            return
        miss = solver.turning_as_read(best) - goal.turning
        if abs(miss) < TURNING_TOLERANCE / 2:
            return
        aim = goal.model_copy(update={"turning": best.flows[0].turning_deg - miss})


def _descent(here: Candidate, start: Candidate, goal: DesignGoal, solver: BladeSolver) -> Iterator[Candidate]:
    """The blades that it tries from `here`, until no gain is left. The last need not be the best."""
    radius, last_step, model, failures = _FIRST_RADIUS, 0 * here.shape.controls, None, 0
    wary = False  # whether a step has ended in stall
    met: list[float] = []  # the objective of each blade that has met the limits and the turning
    while radius > _LEAST_STEP and failures < _MOST_FAILURES and not _stagnant(met):
        model = model or LocalModel(here, start, goal, wary)
        step, gain = best_step(model, radius)
        rank, length = here.rank(start, goal), abs(step).max()
        if length < _LEAST_STEP or (abs(gain) < _LEAST_GAIN and not rank.breaches):
            if not (rank.miss or rank.breaches) or radius < _LAST_RESORT:
                return
            radius /= 4  # before calling the turning unreachable, look closer
            continue
        try:
            trial = solver.tried(here.shape.moved(step), here)
        except InputError:  # the blades overlap, or their file would be refused
            radius = length / 2
            continue
        yield trial
        if not any((found := trial.rank(start, goal))[:-1]):
            met.append(found.objective)
        failures = 0 if trial.trusted or found < rank else failures + 1
        if trial.trusted < here.trusted or not np.isfinite(found.objective):
            radius = length / 2
            continue
        if _stalls(trial, start) > _stalls(here, start):
            if length < _LAST_RESORT:
                return
            radius, model, wary = length / 2, model if wary else None, True
            continue
        error = _error(model.predict(step), trial, goal)
        if error > 1 or step @ last_step < 0:
            radius = length / 2
        elif error < 0.4:
            radius = min(max(radius, 2 * length), _MOST_RADIUS)
        here, last_step, model = trial, step, None


def _stagnant(objectives: list[float]) -> bool:
    earlier, latest = objectives[:-_PATIENCE], objectives[-_PATIENCE:]
    return bool(earlier) and min(latest) > (1 - _LEAST_PROGRESS) * min(earlier)


def _stalls(blade: Candidate, start: Candidate) -> bool:
    """Whether it is so far past separation that its gradients would not lead back."""
    pairs = zip(blade.flows, start.flows, strict=True)
    return any(margin_of(flow) < min(margin_of(before), 0) - _SAFE_MARGIN for flow, before in pairs)


def _error(predicted: Prediction, found: Candidate, goal: DesignGoal) -> float:
    margins = np.array([margin_of(flow) for flow in found.flows])
    errors = (
        predicted.turning - found.flows[0].turning_deg,
        predicted.machs.max() - found.peak_mach,
        abs(predicted.margins.clip(max=_SAFE_MARGIN) - margins.clip(max=_SAFE_MARGIN)).max(),
        predicted.losses.mean() / found.mean_loss - 1 if goal.objective == "loss" else 0,
    )
    return float(np.max(np.abs(errors) / _FAIR_ERRORS))
