"""Damped Gauss-Newton steps on the shape, each of which takes one linearisation and one warm solve."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import least_squares

from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.design import sensitivity
from pinn_apps.cascade.design.candidate import Candidate
from pinn_apps.cascade.design.inverse.shape import roughness
from pinn_apps.cascade.design.inverse.target import PLACES, Target
from pinn_apps.cascade.design.sensitivity import NUDGE, SPEEDS, Linear
from pinn_apps.cascade.design.solver import BladeSolver, nudged_cases
from pinn_apps.cascade.flow import CascadeFlow
from pinn_apps.cascade.performance.surface import stations
from pinn_apps.errors import InputError

# Misses count in shares of the target's mean Mach number, and so do these prices of a unit of control.
_FIRST_DAMPING, _MOST_DAMPING, _PER_ROUGHNESS, _PER_HIDDEN_ROUGHNESS = 3e-3, 0.3, 5e-4, 7e-3
_LARGE_MISS = 0.02  # beyond it a miss counts in proportion, so that a spike at the nose cannot rule the fit
_LEAST_GAIN = 0.04  # of the cost
_WEIGHTS = np.gradient(PLACES) / np.gradient(PLACES).sum() / 2


def search(
    here: Candidate, target: Target, solver: BladeSolver, tolerance: float
) -> Iterator[tuple[Candidate, Candidate]]:
    """Each blade that it tries, with the best so far.

    Boundary layers hide ripples near the tail, so a viscous flow gets a smoother blade if one will do.
    """
    if here.flows[0].case.settings.viscous:
        for tried in _descent(here, target, solver, _PER_HIDDEN_ROUGHNESS):
            here = tried[1]
            yield tried
        if mismatch(here.flows[0], target) <= tolerance:
            return
    yield from _descent(here, target, solver, _PER_ROUGHNESS)


def _descent(
    here: Candidate, target: Target, solver: BladeSolver, price: float
) -> Iterator[tuple[Candidate, Candidate]]:
    """Until no gain is left, at this price of roughness."""
    damping, model = _FIRST_DAMPING, None
    while damping < _MOST_DAMPING:
        fresh, model, now = model is None, model or _Model(here, target, price), _cost(here, target, price)
        step, hoped = model.best_step(damping)
        if fresh and hoped > (1 - _LEAST_GAIN) * now:  # it may be only the damping that holds it back
            step, hoped = model.best_step(damping := damping / 10)
        if hoped > (1 - _LEAST_GAIN) * now and here.trusted:
            return
        try:
            trial = solver.tried(here.shape.moved(step), here)
        except InputError:  # the blades overlap, or their file would be refused
            damping = max(3 * damping, _FIRST_DAMPING)
            continue
        found = _cost(trial, target, price)
        if (trial.trusted, -found) > (here.trusted, -now) and np.isfinite(found):
            damping /= 3 if now - found > (now - hoped) / 2 else 1
            here, model = trial, None
        else:
            damping = max(3 * damping, _FIRST_DAMPING / 3)
        yield trial, here


def distribution(flow: CascadeFlow, target: Target) -> tuple[np.ndarray, np.ndarray]:
    """The target's kind of abscissa and the isentropic Mach number, in the order of `surface.csv`."""
    return _abscissa(flow.case, target), flow.surface()["isentropic_mach"]


def mismatch(flow: CascadeFlow, target: Target) -> float:
    """The rms difference in Mach number, along both sides."""
    return float(np.sqrt((_WEIGHTS * target.misses(*distribution(flow, target)) ** 2).sum()))


class _Model:
    """The wall and the signed speed along it, taken as linear in the controls."""

    def __init__(self, here: Candidate, target: Target, price: float) -> None:
        flow, self.controls, self.target, self.price = here.flows[0], here.shape.controls, target, price
        self.gas, nudged = flow.case.gas, nudged_cases(flow.case, here.shape)
        x = _abscissa(flow.case, target)
        self.x = Linear(x, (np.array([_abscissa(case, target) for case in nudged]) - x) / NUDGE)
        self.speed = Linear(
            sensitivity.wall_speeds(flow), sensitivity.changes(flow, nudged)[:, SPEEDS] / NUDGE
        )

    def best_step(self, damping: float) -> tuple[np.ndarray, float]:
        """The step, and the cost that it should lead to."""

        def residuals(step: np.ndarray) -> np.ndarray:
            mach = self.gas.mach(abs(self.speed(step)).clip(max=self.gas.speed_at_mach(2.0)))
            return _residuals(self.target, self.x(step), mach, self.controls + step, self.price)

        step = least_squares(
            lambda step: np.r_[residuals(step), damping * step], 0 * self.controls, ftol=1e-3, max_nfev=30
        ).x
        return step, float(np.linalg.norm(residuals(step)))


def _abscissa(case: CascadeCase, target: Target) -> np.ndarray:
    return target.abscissa(case.section.wall(stations(case.section)), case.row.direction)


def _residuals(
    target: Target, x: np.ndarray, mach: np.ndarray, controls: np.ndarray, price: float
) -> np.ndarray:
    misses = target.misses(x, mach) / target.mach.mean()
    softened = misses * np.sqrt(2 / (1 + np.hypot(1, misses / _LARGE_MISS)))
    return np.r_[(softened * np.sqrt(_WEIGHTS)).ravel(), price * roughness(controls)]


def _cost(blade: Candidate, target: Target, price: float) -> float:
    residuals = _residuals(target, *distribution(blade.flows[0], target), blade.shape.controls, price)
    return float(np.nan_to_num(np.linalg.norm(residuals), nan=np.inf))
