"""Newton's method on the layers, kept safe, and the ways round a failure."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pinn_apps.cascade.viscous.first_guess import first_guess
from pinn_apps.cascade.viscous.layers import Layers
from pinn_apps.cascade.viscous.linearised import newton_step
from pinn_apps.cascade.viscous.moving_transition import with_transition_moved
from pinn_apps.cascade.viscous.stations import Stations
from pinn_apps.cascade.viscous.surroundings import Surroundings
from pinn_apps.physics.boundary_layer.state import GROWTH, LAMINAR, LOG_SHAPE, SPEED

TOLERANCE = 1e-3  # of the last step, in a logarithm; the error that is left goes as its square
_ROUGH_TOLERANCE = 0.05
_MOST_CHANGE, _MOST_SPEED_CHANGE = 0.4, 0.12  # in a step: of a logarithm, and over the typical speed
_FULLEST_WALL, _FULLEST_WAKE = np.log(0.05), np.log(5e-5)
_ITERATIONS = 35  # of one attempt
_STRIDE = 6  # nodes that transition may move downstream in a step
_PATIENCE = 3  # steps for which it waits, while they are still being shortened


class Tactic(NamedTuple):
    overshoot: float  # a step is shortened to this many times what is safe, and then clipped node by node
    # Early transition gives short bubbles, which are easy. These shares of the critical n come first.
    approach: tuple[float, ...] = ()


_TACTICS = Tactic(2), Tactic(4, (0.25, 0.5, 0.75)), Tactic(8), Tactic(20, (0.1, 0.3, 0.55, 0.8))


class Attempt(NamedTuple):
    layers: Layers
    change: float  # in the last step; infinite if the method broke down
    iterations: int

    @property
    def converged(self) -> bool:
        return self.change < TOLERANCE


@np.errstate(all="ignore")
def solve_layers(outer: Surroundings, iterations: int, start: Layers | None = None) -> Attempt:
    """From `start` if there is one, and else or on failure from a guess; in at most so many iterations."""
    tries: list[tuple[Tactic, Layers | None]] = [(tactic, None) for tactic in _TACTICS]
    spent, failures = 0, []
    for tactic, begin in tries if start is None else [(_TACTICS[0], start), *tries]:
        for share in (*tactic.approach, 1):
            eased = replace(outer, critical_amplification=share * outer.critical_amplification)
            tolerance, left = TOLERANCE if share == 1 else _ROUGH_TOLERANCE, iterations - spent
            attempt = _iterate(_placed(eased, begin), min(_ITERATIONS, left), tactic, tolerance)
            begin, spent = attempt.layers, spent + attempt.iterations
            if not attempt.change < tolerance:
                break
        else:
            return attempt._replace(iterations=spent)
        failures.append(attempt)
        if spent == iterations:
            break
    return failures[0]._replace(iterations=spent)


def _placed(outer: Surroundings, start: Layers | None) -> Layers:
    if start is not None:
        return replace(start, outer=outer)
    stations = Stations(outer, outer.free, outer.on_wall // 2)
    state, regime = first_guess(outer, stations)
    return Layers(outer, Stations(outer, state[SPEED], stations.front), state, regime)


def _iterate(layers: Layers, iterations: int, tactic: Tactic, tolerance: float) -> Attempt:
    outer, change = layers.outer, np.inf
    waited = 0
    seen: list[bytes] = []
    for iteration in range(1, iterations + 1):
        try:
            step = newton_step(layers)
        except np.linalg.LinAlgError:
            return Attempt(layers, np.inf, iteration)
        # A wake that fast flow has filled rests on its floor, and what would take it lower is no change.
        shape = LOG_SHAPE, slice(outer.on_wall, None)
        step[shape] = np.maximum(step[shape], _FULLEST_WAKE - layers.state[shape])
        safe = np.full_like(step, _MOST_CHANGE)
        safe[GROWTH, layers.regime == LAMINAR] = np.inf  # n is summed afresh
        safe[SPEED] = _MOST_SPEED_CHANGE * outer.speed
        size = abs(step / safe).max()
        state = layers.state + np.clip(step * min(1, tactic.overshoot / size), -safe, safe)
        state[LOG_SHAPE] = np.maximum(state[LOG_SHAPE], _FULLEST_WAKE)
        stations = Stations(outer, state[SPEED], layers.stations.front)
        # A shape factor that falls to 1 is a false root, which the method never leaves.
        sound = np.isfinite(size) and state[LOG_SHAPE, : outer.on_wall].min() > _FULLEST_WALL
        if not (sound and stations.found):
            return Attempt(layers, np.inf, iteration)
        # Transition that comes back to where it has been is hunting, so it slows down and then stays.
        returns = len(seen) - len(set(seen))
        waited += 1
        stride = 0 if size > 2 and waited < _PATIENCE else 1 if returns else _STRIDE
        moved = with_transition_moved(
            Layers(outer, stations, state, layers.regime), stride, min(0.1 * returns, 0.5)
        )
        change = size * _MOST_CHANGE
        if (moved.regime != layers.regime).any():
            change = max(change, _MOST_CHANGE)
            waited = 0
            seen.append(moved.regime.tobytes())
        layers = moved
        if change < tolerance:
            return Attempt(layers, change, iteration)
    return Attempt(layers, change, iterations)
