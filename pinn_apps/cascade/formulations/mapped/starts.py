"""The small trained networks that ship with the package, and the choice among them."""

import functools
from pathlib import Path

import numpy as np

from pinn_apps.cascade.formulations.mapped.network import mirrored
from pinn_apps.cascade.formulations.problem import CascadeProblem
from pinn_apps.cascade.nearness import position
from pinn_apps.training.least_squares import LeastSquares

STARTS_FILE = Path(__file__).with_name("starts.npz")
_TRIED = 5

Starts = dict[str, np.ndarray]  # `position` and each layer, all with one entry for each network


def start_from_shipped(problem: CascadeProblem) -> None:
    """A network that cannot hold the shipped ones keeps its random weights."""
    net, starts = problem.net, _shipped()
    widths = [layer.shape[2] for name, layer in starts.items() if name != "position"][:-1]
    fits = len(widths) == len(net.hidden) and np.all(np.array(widths) <= net.hidden)
    if fits:
        net.adopt(best_start(problem, starts))


def best_start(problem: CascadeProblem, starts: Starts) -> dict[str, np.ndarray]:
    """Of the nearest networks and mirror images of networks, the one with the lowest loss.

    The plain incompressible flow competes too, for a blade that is like none of them.
    """
    places = np.array([position(problem.case, flipped) for flipped in (False, True)])
    distances = np.linalg.norm(starts["position"] - places[:, None], axis=2)
    least_squares = LeastSquares(problem.model)

    def weights(flipped: int, index: int) -> dict[str, np.ndarray]:
        layers = {name: layer[index] for name, layer in starts.items() if name != "position"}
        return mirrored(layers) if flipped else layers

    def loss(candidate: dict[str, np.ndarray]) -> float:
        problem.net.adopt(candidate)
        return float(least_squares.residuals().norm().nan_to_num(np.inf))

    nearest = np.unravel_index(distances.argsort(None)[:_TRIED], distances.shape)
    candidates = list(map(weights, *nearest, strict=True))
    *_, last = candidates[0]
    uncorrected = candidates[0] | {last: 0 * candidates[0][last]}
    return min([*candidates, uncorrected], key=loss)


@functools.cache
def _shipped() -> Starts:
    with np.load(STARTS_FILE, allow_pickle=False) as file:
        return dict(file)
