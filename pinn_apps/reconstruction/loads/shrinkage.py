"""How much of the flow's unsteadiness near a wall the fit has smoothed away.

An unsteady load rests on a small sway of the flow there. The equations are easier to meet without it, and a
fit that has lost some agrees with itself, so that neither its spread nor a control volume shows the loss.
"""

import numpy as np

from geometry.wake.body import as_complex, as_pairs
from geometry.wake.conformal import DiscMap
from pinn_apps.reconstruction.fitting.problem import Problem
from pinn_apps.reconstruction.loads.wall import Wall
from pinn_apps.reconstruction.sensors.layout import sample

_NEAR, _LEAST = 0.62, 300  # the modulus above which a reading is near, and the fewest that are taken
_MOST_SEARCHED, _MOST = 200_000, 4000
_TIMES = 16
_WILD = 4  # times the median misfit: a reading that is farther off counts as if it were this far


def shrinkage(problem: Problem, wall: Wall, disc: DiscMap, sound: np.ndarray) -> float:
    """The readings' fluctuation over the fit's, less 1, by regression. Each place counts about alike."""
    net, samples, body = problem.net, problem.samples, wall.body
    if problem.box.steady:
        return 0.0
    rows = np.flatnonzero(sound & ~np.isnan(samples.velocity[:, :2]).all(1))
    rows = rows[sample(len(rows), _MOST_SEARCHED)]
    places = as_complex(body.unmoved(samples.points[rows]))
    modulus = np.concatenate([disc.modulus(block) for block in np.array_split(places, 20)])
    near = np.argsort(-modulus)[: max(np.count_nonzero(modulus > _NEAR), _LEAST)]
    near = near[sample(len(near), _MOST)]
    points, measured = samples.points[rows[near]], samples.velocity[rows[near], :2]

    def at(time: float) -> np.ndarray:
        moved = points.copy()
        moved[:, :2], moved[:, -1] = as_pairs(body.moved(places[near], np.array(time))), time
        return net.evaluate(moved)[0, :, :2]

    times = (
        np.random.default_rng(0).uniform(-1, 1, _TIMES) / _TIMES + np.linspace(-1, 1, 2 * _TIMES + 1)[1::2]
    )
    course = np.array([at(time) for time in times * problem.box.high[-1]], float)
    fit, variance = net.evaluate(points)[0, :, :2], course.var(0).sum(1, keepdims=True)
    limit = _WILD * np.nanmedian(abs(measured - fit))
    misfit, sway = (
        np.nan_to_num(measured - fit).clip(-limit, limit),
        (fit - course.mean(0)) * ~np.isnan(measured),
    )
    weights = 1 / (variance + np.quantile(variance, 0.25) + 1e-12)
    return float((weights * misfit * sway).sum() / ((weights * sway**2).sum() + 1e-12))
