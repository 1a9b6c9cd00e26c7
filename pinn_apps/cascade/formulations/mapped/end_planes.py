"""The flow as it would be without the end planes.

A real cascade has no such planes. To stay uniform, each sends back the wave that reaches it from the blades.
Where they stand half a pitch away, that changes the lift and the wall pressure by up to three times the
accuracy that the solver is held to. Without them, their conditions would hold for the flow less the
outgoing wave. That change is small, so the trained weights' linear response to it is enough.
"""

import dataclasses
from collections.abc import Mapping

import numpy as np
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from geometry.passage.row import BladeRow, to_complex
from pinn_apps.cascade.formulations.mapped.network import wave_rate
from pinn_apps.cascade.formulations.network import CascadeNetwork
from pinn_apps.cascade.formulations.problem import CascadeProblem
from pinn_apps.cascade.performance.surface import wall_pressure
from pinn_apps.cascade.performance.survey import State, Survey, Surveyor
from pinn_apps.training.data import Condition
from pinn_apps.training.least_squares import LeastSquares, Response

_NEGLIGIBLE = 1e-3  # a wave's speed on its plane, over the flow's; what comes back goes as its square
_NUDGE = 1e-3  # the share of the response over which the flow is linear in the weights
_MOST_ENTRIES = 5e7  # of the Jacobian; a user's recipe for another optimiser can have far more


def without_end_planes(problem: CascadeProblem, survey: Survey) -> tuple[Survey, np.ndarray | None]:
    """The survey of a converged flow with its states corrected, and the change in its `wall_pressure`."""
    row = problem.case.row
    waves = {
        "inlet": _Outgoing(survey.inlet, row, row.inlet_x, -1),
        "outlet": _Outgoing(survey.outlet, row, row.outlet_x, 1),
    }
    count = sum(layer.numel() for layer in problem.net.layers)
    too_large = count * max(count, len(problem.equation_names) * problem.points) > _MOST_ENTRIES
    if too_large or max(wave.speed for wave in waves.values()) < _NEGLIGIBLE * survey.speed:
        return survey, None
    *changes, pressure = _linear_changes(problem.net, _response(problem, waves))
    wall, inlet, outlet = (State(*(old + new)) for old, new in zip(_states(survey), changes, strict=True))
    return dataclasses.replace(survey, wall=wall, inlet=inlet, outlet=outlet), pressure


def _response(problem: CascadeProblem, waves: Mapping[str, _Outgoing]) -> Tensor:
    """The change in the weights, once the conditions of these names let their waves out."""

    def opened(condition: Condition) -> Condition:
        z = to_complex(condition.points)
        wave = problem.net.tensor(waves[condition.name].velocity(z.imag))
        return problem.condition(condition.name, z, lambda velocity: condition.func(velocity - wave))

    response, data = Response(problem.model), problem.model.data
    closed = data.bcs
    data.bcs = [opened(each) if getattr(each, "name", None) in waves else each for each in closed]
    residuals = LeastSquares(problem.model).residuals()
    data.bcs = closed
    return response.to(residuals)


def _linear_changes(net: CascadeNetwork, step: Tensor) -> list[np.ndarray]:
    """Of the surveyed states and of the wall pressure. Single precision would lose them to rounding."""
    weights = parameters_to_vector(net.parameters()).detach()
    surveyor, readings = Surveyor(net.double()), []
    for share in 0, _NUDGE:
        vector_to_parameters(weights.double() + share * step.double(), net.parameters())
        readings.append([*_states(surveyor()), wall_pressure(net)])
    vector_to_parameters(weights, net.parameters())
    return [(after - before) / _NUDGE for before, after in zip(*readings, strict=True)]


def _states(survey: Survey) -> list[np.ndarray]:
    return [np.array(state) for state in (survey.wall, survey.inlet, survey.outlet)]


class _Outgoing:
    """The part of the first harmonic on a plane that decays along `outward` times x."""

    def __init__(self, plane: State, row: BladeRow, x: float, outward: int) -> None:
        self._k, y = 2 * np.pi / row.pitch, row.plane(x, len(plane.u)).imag
        mach = plane.mach.mean() * np.exp(1j * np.radians(plane.angle_deg))
        rate, other = wave_rate(mach, outward), wave_rate(mach, -outward)
        u, v = (2 * np.mean(part * np.exp(-1j * self._k * y)) for part in (plane.u, plane.v))
        self._amplitudes = (u + 1j * other * v) / (rate - other) * np.array([rate, 1j])
        self.speed = float(abs(self._amplitudes).max())

    def velocity(self, y: np.ndarray) -> np.ndarray:
        """u and v, (N, 2)."""
        return (self._amplitudes * np.exp(1j * self._k * y[:, None])).real
