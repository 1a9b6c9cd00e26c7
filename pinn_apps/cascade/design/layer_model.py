"""The loss, the margin from separation and the mixed-out angle of the blades near a solved one.

What the boundary layers feel of the outer flow is nearly linear in the control points. The layers are not,
since transition moves, so they are solved afresh, together with their effect on the edge speeds.
"""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.design.sensitivity import NUDGE
from pinn_apps.cascade.formulations.network import CascadeNetwork
from pinn_apps.cascade.performance.survey import Surveyor
from pinn_apps.cascade.recipe import CascadeRecipe, Coupling
from pinn_apps.cascade.viscous.coupled import CoupledFlow
from pinn_apps.cascade.viscous.interaction import Interaction
from pinn_apps.cascade.viscous.layers import Layers
from pinn_apps.cascade.viscous.linearised import newton_step
from pinn_apps.cascade.viscous.newton import Attempt, solve_layers
from pinn_apps.cascade.viscous.panels import Panels
from pinn_apps.cascade.viscous.stations import Stations
from pinn_apps.cascade.viscous.surroundings import Surroundings
from pinn_apps.physics.boundary_layer.state import SPEED

_LINEAR = "arc", "depth", "dead_air", "free", "influence", "trips"
_TRIP = 0.02  # of the axial chord
_ITERATIONS = 15  # from a neighbour's layers; a blade that needs more is not worth a step


class LayerModel:
    """Call it with a step in the control points, for the change in those three. NaN is no solution."""

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, net: CascadeNetwork, nudged: Sequence[CascadeNetwork]) -> LayerModel | None:
        """`nudged` has a network for each control point. None if the flow's own layers have no solution."""
        coupling = _coupling()
        for panels in coupling.panels:
            interaction = _interaction(net, panels)
            attempt = solve_layers(interaction.surroundings, coupling.iterations)
            if attempt.converged:
                return cls(interaction, attempt.layers, [_interaction(each, panels) for each in nudged])
        return None

    def __init__(self, interaction: Interaction, layers: Layers, nudged: Sequence[Interaction]) -> None:
        self._interaction, self._nudged, self._outer = interaction, nudged, interaction.surroundings
        self._case = _as_asked(interaction.case)
        self._slopes = {
            name: np.nan_to_num(
                np.array([getattr(each.surroundings, name) for each in nudged]) - getattr(self._outer, name)
            )
            / NUDGE
            for name in _LINEAR
        }
        layers = _polished(layers, self._outer)
        self._solved = [(np.zeros(len(nudged)), layers)]
        self._failed: list[np.ndarray] = []
        self._first = _figures(self._case, interaction, _polished(layers, self._outer))
        # The same layers make another loss and another angle on another blade.
        direct = np.array([_figures(_as_asked(each.case), each, layers) for each in nudged])
        self._direct = (direct - _figures(self._case, interaction, layers)) / NUDGE

    @np.errstate(all="ignore")
    def turbulent_slopes(self) -> np.ndarray:
        """Of `turbulent_loss`, which has no transition to move and so is taken as linear."""
        interaction, *nudged = (each.tripped(_TRIP) for each in (self._interaction, *self._nudged))
        attempt = solve_layers(interaction.surroundings, _coupling().iterations)
        if not attempt.converged:
            return np.zeros(len(nudged))
        model = LayerModel(interaction, attempt.layers, nudged)
        return np.nan_to_num([model(step)[0] / NUDGE for step in NUDGE * np.eye(len(nudged))])

    @np.errstate(all="ignore")
    def __call__(self, step: np.ndarray) -> np.ndarray:
        if any(abs(step - failed).max() <= 2 * NUDGE for failed in self._failed):
            return np.full(3, np.nan)
        moved = {
            name: getattr(self._outer, name) + np.tensordot(step, self._slopes[name], 1) for name in _LINEAR
        }
        outer = replace(self._outer, **moved)
        near, layers = min(self._solved, key=lambda pair: abs(pair[0] - step).max())
        if abs(near - step).max() > 2 * NUDGE:
            attempt = solve_layers(outer, _ITERATIONS, layers)
            if not attempt.converged:
                self._failed.append(step.copy())
                return np.full(3, np.nan)
            self._solved.append((step.copy(), layers := _polished(attempt.layers, outer)))
        return (
            _figures(self._case, self._interaction, _polished(layers, outer))
            - self._first
            + step @ self._direct
        )


@np.errstate(all="ignore")
def turbulent_loss(net: CascadeNetwork) -> float:
    """An estimate of the loss if both layers were turbulent from the nose. NaN is no solution."""
    interaction = _interaction(net, _coupling().panels[0]).tripped(_TRIP)
    attempt = solve_layers(interaction.surroundings, _coupling().iterations)
    return _figures(_as_asked(net.case), interaction, attempt.layers)[0] if attempt.converged else np.nan


@functools.cache
def _coupling() -> Coupling:
    return CascadeRecipe.read("fast").coupling


def _interaction(net: CascadeNetwork, panels: int) -> Interaction:
    return Interaction(Panels(net.case.row, net.case.inflow, panels), net, Surveyor(net)())


def _as_asked(case: CascadeCase) -> CascadeCase:
    """Without a displacement, and with the exit pressure of the mixed-out flow."""
    return CascadeCase.of(case.settings, case.section)


def _figures(case: CascadeCase, interaction: Interaction, layers: Layers) -> np.ndarray:
    flow = CoupledFlow(case, interaction, Attempt(layers, 0.0, 0))
    return np.array([flow.survey.losses()["loss"], flow.separation.margin, flow.survey.outlet.angle_deg])


def _polished(layers: Layers, outer: Surroundings) -> Layers:
    """After one more step of Newton's method, in which transition keeps to its interval."""

    def with_state(state: np.ndarray) -> Layers:
        return Layers(outer, Stations(outer, state[SPEED], layers.stations.front), state, layers.regime)

    return with_state(layers.state + newton_step(with_state(layers.state)))
