"""The best change of shape that a local model offers, by SLSQP.

Each aim is priced on its worst value, which a variable of its own bounds from above. So the problem is
smooth, and has a solution even where the turning is out of reach.
"""

import functools

import numpy as np
from scipy.optimize import approx_fprime, minimize

from pinn_apps.cascade.design.candidate import margin_of
from pinn_apps.cascade.design.local_model import LocalModel
from pinn_apps.cascade.design.sensitivity import NUDGE

# Prices, in shares of the starting objective. Dearest are the limits, then a degree of turning, then any
# shortfall from a comfortable margin of separation.
_PER_BREACH, _PER_DEGREE, _PER_MARGIN = 30.0, 0.3, 1.0
_COMFORTABLE_MARGIN = 0.3
_PER_WAVINESS = 1.2e-4
_SCALE = 30  # brings the curvature of the cost near 1, which SLSQP starts by assuming
_ITERATIONS = 18
_UNSOLVED = 2.0  # stands for any aim of a blade whose boundary layers have no solution


def best_step(model: LocalModel, radius: float) -> tuple[np.ndarray, float]:
    """The step, which moves no control point by more than `radius`, and its gain apart from the limits."""
    controls = model.here.shape.controls
    count, steps = len(controls), [0 * controls]
    lowest, highest = (np.clip(end - controls, -radius, radius) for end in model.here.shape.bounds)
    aims_at = functools.cache(lambda *step: _aims(model, np.array(step)))  # SLSQP revisits its points
    aims = aims_at(*steps[0])
    prices = np.r_[1, _PER_DEGREE, _PER_MARGIN, [_PER_BREACH] * (len(aims) - 3)]
    bound_of = np.repeat(range(len(aims)), [len(aim) for aim in aims])

    def values(step: np.ndarray) -> np.ndarray:
        return np.concatenate(aims_at(*step))

    def bounded(step: np.ndarray) -> np.ndarray:
        return np.r_[step, [aim.max(initial=0) for aim in aims_at(*step)]]

    def cost(x: np.ndarray, priced: int = len(aims)) -> float:
        return x[count:][:priced] @ prices[:priced] + _PER_WAVINESS * model.waviness(x[:count])

    minimize(
        lambda x: _SCALE * cost(x),
        bounded(steps[0]),
        method="SLSQP",
        bounds=[*zip(lowest, highest, strict=True), *[(0, None)] * len(aims)],
        constraints={
            "type": "ineq",
            "fun": lambda x: x[count:][bound_of] - values(x[:count]),
            "jac": lambda x: np.c_[-approx_fprime(x[:count], values, NUDGE), np.eye(len(aims))[bound_of]],
        },
        callback=lambda x: steps.append(x[:count].clip(lowest, highest)),
        options={"maxiter": _ITERATIONS, "ftol": 1e-5 * _SCALE},
    )
    # A highest value has kinks, at which SLSQP can end on a worse point than one that it passed.
    best = min(map(bounded, steps), key=cost)
    return best[:count], cost(bounded(steps[0]), 3) - cost(best, 3)


def _aims(model: LocalModel, step: np.ndarray) -> list[np.ndarray]:
    """The values to keep low: the objective, the miss in turning, the want of margin, and each breach."""
    goal, predicted = model.goal, model.predict(step)
    if goal.objective == "loss":
        objective = np.array([model.start.relative_loss(predicted.losses.mean(), model.turbulent_loss(step))])
    else:
        objective = predicted.machs / model.start.peak_mach
    miss = predicted.turning - goal.turning
    # Margin that the start had, or that the search has gained since, is not given away lightly.
    margins = [[margin_of(flow) for flow in blade.flows] for blade in (model.start, model.here)]
    comfortable = np.max(margins, axis=0).clip(max=_COMFORTABLE_MARGIN)
    aims = [objective, np.array([miss, -miss]), comfortable - predicted.margins]
    return [
        np.nan_to_num(aim, nan=_UNSOLVED) for aim in (*aims, *(-room for room in predicted.limits.values()))
    ]
