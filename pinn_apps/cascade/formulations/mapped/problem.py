"""The formulation of the fast recipe: continuity and zero vorticity, for the velocity alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from torch import Tensor

from geometry.passage.row import along_blade, around_blade, to_xy
from pinn_apps.callbacks.boundary_switch import Switch
from pinn_apps.cascade.formulations.mapped.end_planes import without_end_planes
from pinn_apps.cascade.formulations.mapped.network import MappedNetwork
from pinn_apps.cascade.formulations.mapped.starts import start_from_shipped
from pinn_apps.cascade.formulations.problem import CascadeProblem, speed_fractions
from pinn_apps.cascade.formulations.solution import Solution
from pinn_apps.cascade.trust.gates import Gates
from pinn_apps.cascade.trust.isentropic import IsentropicChecker
from pinn_apps.cascade.trust.monitor import Monitor
from pinn_apps.cascade.trust.stopping import StopUnlessNextStageHelps, StopWhenSettled, StopWhenSupersonic
from pinn_apps.physics import euler
from pinn_apps.physics.field import Field
from pinn_apps.training.data import Condition

_PER_WALL_POINT, _PER_PLANE_POINT = 6, 54  # interior points
_GATES = 7


class MappedProblem(CascadeProblem):
    """Residuals are over the larger end speed. The map makes the flow periodic, so no condition has to."""

    network = MappedNetwork
    takes_displacement = True
    equation_names = euler.ISENTROPIC
    condition_names = ("wall", "inlet", "outlet", "inlet_mach", "mass_balance", "passage_flow", "circulation")
    gives_gradients = True

    # The real flow's speed is this fraction of the network's: less than 1 at an easier operating point.
    fraction = 1.0

    def equations(self, x: Tensor, outputs: list[Field]) -> list[Tensor]:
        if self.fraction != 1:
            outputs = [
                Field(self.fraction * f.value, [self.fraction * d for d in f.gradient]) for f in outputs
            ]
        residuals = euler.isentropic_balanced(
            self.case.gas, outputs[0], outputs[1], self.case.widening(x[:, 0])
        )
        return [residual / (self.fraction * self.net.speed) for residual in residuals]

    def conditions(self) -> list[Condition]:
        row, net = self.case.row, self.net
        on_wall, on_plane = self.points // _PER_WALL_POINT, max(self.points // _PER_PLANE_POINT, 8)
        fractions = (np.arange(on_wall) + 0.37) / on_wall
        t = np.r_[along_blade(fractions), around_blade(1 - fractions), row.around_nose(fractions[1::3])]
        inlet, outlet = (row.plane(x, on_plane) + 0.01j for x in (row.inlet_x, row.outlet_x))
        normals = net.tensor(to_xy(1j * row.tangent(t)) / net.speed)
        across = net.tensor(to_xy(np.array(1j * self.case.inflow)) / net.speed)
        blown = net.tensor(self.case.wall_flux(t) / self.case.depth(row.wall(t).real) / net.speed)

        def wall(velocity: Tensor) -> Tensor:
            outward = (velocity * normals).sum(1)
            return outward if self.case.displacement is None else outward - blown / self._density(velocity)

        return [
            self.condition("wall", row.wall(t), wall),
            self.condition("inlet", inlet, lambda velocity: velocity @ across),
            *self._operating_point(inlet, outlet),
            *self._integrals(inlet, outlet, on_wall),
        ]

    def monitor(self) -> Monitor:
        checker, period = IsentropicChecker(self.net), self.recipe.check_every
        return Monitor(self.net, checker, period, paused=lambda: self.fraction < 1)

    def supervisors(self, monitor: Monitor, warm: bool, cold: bool) -> list[Any]:
        """The continuation is a fallback, for a direct solve that fails."""
        between = StopUnlessNextStageHelps(monitor, self.recipe.supersonic_stages)
        settled = StopWhenSettled(monitor, self.recipe.settling, cold)
        early = [] if self.recipe.shocks is False else [StopWhenSupersonic(monitor)]
        return [*self.callbacks(lambda: between.first_stage_failed), settled, between, *early]

    def start(self) -> None:
        start_from_shipped(self)

    def post_process(self, solution: Solution) -> Solution:
        if solution.verdict.status != "ok" or self.case.settings.viscous:  # layers read the network itself
            return solution
        survey, correction = without_end_planes(self, solution.survey)
        return replace(solution, survey=survey, wall_correction=correction)

    def _operating_point(self, inlet: np.ndarray, outlet: np.ndarray) -> list[Condition]:
        """Uniform exit pressure is uniform exit speed. Its level is given, or the inlet's Mach number is."""
        case, gas, scale = self.case, self.case.gas, self.net.speed

        def exit_speed(velocity: Tensor) -> Tensor:
            return (velocity.norm(dim=1) - case.exit_speed) / scale

        def even_exit_speed(velocity: Tensor) -> Tensor:
            here, beside = velocity.norm(dim=1).view(2, -1)
            return (here - beside) / (2 * scale)

        def inlet_mach(velocity: Tensor) -> Tensor:
            flux, mach = self._mass_flux(velocity)[:, 0], gas.mach(self._speed(velocity))
            return flux @ mach / flux.sum()[None] / gas.mach(case.inlet_speed) - 1

        if case.exit_speed is not None:
            return [self.condition("outlet", outlet, exit_speed)]
        pairs = np.r_[outlet, np.roll(outlet, _stride(len(outlet)))]
        return [
            self.condition("outlet", pairs, even_exit_speed),
            self.condition("inlet_mach", inlet, inlet_mach),
        ]

    def _integrals(self, inlet: np.ndarray, outlet: np.ndarray, on_wall: int) -> list[Condition]:
        """The two equations summed over a passage, which stops small residuals of one sign adding up."""
        case, row, net = self.case, self.case.row, self.net
        ends, count = np.r_[inlet, outlet], len(inlet)
        in_less_out = net.tensor(np.repeat([1, -1 / case.settings.avdr], count) / (count * net.speed))
        ring, steps = row.quadrature(on_wall)
        contour = net.tensor(to_xy(np.r_[steps, np.repeat([-1j, 1j], count) * row.pitch / count]) / net.speed)
        gates, blown = Gates.across(case, _GATES), float(case.mass_defect(1.0)) / (row.pitch * net.speed)

        def mass_balance(velocity: Tensor) -> Tensor:
            return self._mass_flux(velocity)[None, :, 0] @ in_less_out + blown

        def passage_flow(velocity: Tensor) -> Tensor:
            return gates.excess_flow(self._mass_flux(velocity)) * (row.pitch / (net.speed * row.throat))

        conditions = [
            self.condition("mass_balance", ends, mass_balance),
            self.condition(
                "circulation", np.r_[ring, ends], lambda velocity: (velocity * contour).sum()[None]
            ),
        ]
        if gates.points.size:
            conditions.append(self.condition("passage_flow", gates.points.ravel(), passage_flow))
        return conditions

    def _mass_flux(self, velocity: Tensor) -> Tensor:
        return self._density(velocity)[:, None] * velocity

    def _density(self, velocity: Tensor) -> Tensor:
        return self.case.gas.density(self.fraction * self._speed(velocity))

    def _speed(self, velocity: Tensor) -> Tensor:
        """Capped, so that an untrained field cannot reach a vacuum."""
        return velocity.norm(dim=1).clamp(max=self.case.gas.speed_at_mach(3.0))

    def continuation(self, steps: Sequence[float]) -> Iterator[Switch]:
        return map(self._switch, speed_fractions(steps))

    def _switch(self, fraction: float) -> Switch:
        self.fraction = fraction
        return Switch(self.model.data.bcs, f"{fraction:.0%} of the speed")


def _stride(count: int) -> int:
    """A shift of about a third of the way round that visits every point, so that no pattern escapes it."""
    return next(shift for shift in range(count // 3, count) if np.gcd(shift, count) == 1)
