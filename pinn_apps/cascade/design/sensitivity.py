"""How a solved flow changes with the blade's shape, through the least-squares problem that it solves.

One `Response` of the trained weights serves every control point, and none needs training of its own.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from geometry.blades.section import Section
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.flow import CascadeFlow
from pinn_apps.cascade.formulations import formulation
from pinn_apps.cascade.formulations.network import CascadeNetwork
from pinn_apps.cascade.formulations.problem import CascadeProblem
from pinn_apps.cascade.performance.surface import sampled_stations
from pinn_apps.cascade.performance.survey import State
from pinn_apps.cascade.recipe import CascadeRecipe
from pinn_apps.errors import InputError
from pinn_apps.training.least_squares import LeastSquares, Response
from pinn_apps.training.recipe import Stage
from pinn_apps.training.session import session

NUDGE = 1e-3  # of a control point, in its units
EXIT_ANGLE, SPEEDS = 2, slice(3, None)  # among the `readings`

_PLANE_POINTS = 16
# A solve stops once its answer is close enough, which is short of the minimum that `Response` assumes.
_TO_THE_MINIMUM = Stage(
    optimiser="levenberg-marquardt", steps=4, options={"output_damping": 0.02, "corrections": 3, "relax": 4}
)


class Linear(NamedTuple):
    """A quantity as a linear function of a step in the control points."""

    value: Any
    slopes: np.ndarray  # a row for each control point

    def __call__(self, step: np.ndarray) -> np.ndarray:
        return self.value + step @ self.slopes


def readings(net: CascadeNetwork) -> np.ndarray:
    """The inlet Mach number, the exit Mach number, the exit angle, and then the speed at each station.

    That speed has a sign, so that it stays nearly linear in the shape as the stagnation point moves.
    """
    row, t = net.case.row, sampled_stations(net.case.section)
    planes = [row.plane(x, _PLANE_POINTS) for x in (row.inlet_x, row.outlet_x)]
    values = net.values_at(np.r_[*planes, row.wall(t)])
    inlet, outlet, wall = (State(*part) for part in np.split(values, [_PLANE_POINTS, 2 * _PLANE_POINTS], 1))
    along = ((wall.u + 1j * wall.v) / row.tangent(t)).real
    return np.r_[inlet.mass_average(inlet.mach), outlet.mass_average(outlet.mach), outlet.angle_deg, along]


def wall_speeds(flow: CascadeFlow) -> np.ndarray:
    """With the signs of `readings`, but as the flow reports them: with the layers and without end planes."""
    return np.sign(readings(flow.net)[SPEEDS]) * flow.case.gas.speed_at_mach(flow.mach_along_chord()[1])


def changes(flow: CascadeFlow, nudged: Sequence[Section | CascadeCase]) -> np.ndarray:
    """The change in `readings` for each of the flow's `neighbours`."""
    return differences(neighbours(flow, nudged))


def differences(nets: Sequence[CascadeNetwork]) -> np.ndarray:
    """Of the `readings` of the later networks from those of the first."""
    first, *others = map(readings, nets)
    return np.array(others) - first


def neighbours(flow: CascadeFlow, nudged: Sequence[Section | CascadeCase]) -> list[CascadeNetwork]:
    """The flow's network, trained a little further, and then one for each of these sections or cases.

    They differ minutely from its own. A viscous flow keeps its displacement.
    """
    recipe, weights, kind = (
        CascadeRecipe.read(flow.solver["recipe"]),
        flow.weights,
        formulation(flow.formulation),
    )
    if not kind.gives_gradients:
        raise InputError(f"a design needs gradients, and the formulation {flow.formulation} gives none")

    def posed(case: Section | CascadeCase) -> CascadeProblem:
        case = case if isinstance(case, CascadeCase) else CascadeCase.of(flow.case.settings, case)
        if (displacement := flow.case.displacement) is not None:
            moved = replace(displacement, row=case.row)
            case = replace(case, displacement=moved, exit_speed=flow.case.exit_speed)
        problem = kind(case, recipe)
        problem.net.adopt(weights)
        return problem

    with session("float64", seed=flow.solver["seed"], threads=recipe.threads):
        count = sum(map(np.size, weights.values()))
        recipe = recipe.model_copy(update={"points": max(recipe.points, 2 * count)})
        base = posed(flow.case)
        base.callbacks()  # they bring the recipe's point weights
        base.model.run([_TO_THE_MINIMUM])
        weights, response = base.net.weights(), Response(base.model)
        start, nets = parameters_to_vector(base.net.parameters()).detach(), [base.net]
        for each in nudged:
            problem = posed(each)
            problem.model.data.share_interior(base.model.data)
            shift = response.to(LeastSquares(problem.model).residuals())
            vector_to_parameters(start + shift, problem.net.parameters())
            nets.append(problem.net)
    return nets
