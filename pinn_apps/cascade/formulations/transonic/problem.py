"""The formulation of the transonic recipe: the mass flux is density times velocity."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from geometry.passage.row import along_blade, to_complex, to_xy
from pinn_apps.callbacks.boundary_switch import Switch
from pinn_apps.callbacks.falling_viscosity import FallingViscosity
from pinn_apps.callbacks.moving_points import MovingPoints
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.formulations.problem import CascadeProblem, speed_fractions
from pinn_apps.cascade.formulations.solution import Solution
from pinn_apps.cascade.formulations.transonic.checks import LIMITS, ShockChecker
from pinn_apps.cascade.formulations.transonic.entropy import EntropyLayer
from pinn_apps.cascade.formulations.transonic.figures import shock_figures
from pinn_apps.cascade.formulations.transonic.kinks import lay_kink
from pinn_apps.cascade.formulations.transonic.network import TransonicNetwork
from pinn_apps.cascade.formulations.transonic.operating_point import OperatingPoint
from pinn_apps.cascade.formulations.transonic.residuals import flux_gap, kutta_points, nose_weight
from pinn_apps.cascade.formulations.transonic.rounds import RoundMonitor, Rounds, StopWhenDecided
from pinn_apps.cascade.formulations.transonic.scan import Scan
from pinn_apps.cascade.recipe import CascadeRecipe
from pinn_apps.cascade.trust.monitor import Monitor
from pinn_apps.physics.field import Field
from pinn_apps.training.data import Condition
from pinn_apps.training.point_weights import PointWeights

_PER_WALL_POINT, _ON_PLANE = 6, 20
_OUTLET_STRIDE = 7  # shares no factor with the count, so that no pattern escapes it
_KUTTA_NEAREST = 5e-4  # chords
_TAIL_REACH = 0.2  # chords
_WALL_SHARES = [0.55, 1]  # of the velocity and of the mass flux through the wall
_WARM_FALLS = 1
_VISCOUS_HASTE = 3
_ARRIVED = 3  # times the limit on the operating point
_PASSING, _FLUX_PER_ENTROPY = 8, 0.9


class TransonicProblem(CascadeProblem):
    """Residuals are over the larger end speed. They stay small inside a shock, so none is fitted too weak."""

    network = TransonicNetwork
    equation_names = ("flux_along", "flux_across")
    condition_names = ("wall", "inlet", "outlet", "operating_point", "kutta")
    takes_displacement = True

    def __init__(self, case: CascadeCase, recipe: CascadeRecipe) -> None:
        self.viscosity = 0.002  # chords, unless a callback changes it
        self._warm = self._shocked_tail = False
        self._scan: Scan | None = None  # of the flow that the round began with
        self._before: tuple[Tensor, Tensor, Tensor] | None = None
        super().__init__(case, recipe)
        self.model.data.point_weights.append(PointWeights(lambda x: self._weights(to_complex(x))))

    @cached_property
    def point(self) -> OperatingPoint:
        return OperatingPoint.of(self.net)

    def equations(self, x: Tensor, outputs: list[Field]) -> list[Tensor]:
        values = [field.value for field in outputs]
        return flux_gap(self.net, self.viscosity, x, values, self._moved_entropy(x, *values[:2]))

    def conditions(self) -> list[Condition]:
        case, row, net = self.case, self.case.row, self.net
        inlet, outlet = (row.plane(x, _ON_PLANE) + 0.01j for x in (row.inlet_x, row.outlet_x))
        across = net.tensor(to_xy(np.array(1j * case.inflow)))
        tail, along_tail = kutta_points(row, _KUTTA_NEAREST, self._shocked_tail)
        round_tail = net.tensor(to_xy(along_tail) / net.speed)

        def axial_gap(outputs: Tensor, avdr: float) -> Tensor:
            return outputs[:, 2] * avdr - case.gas.density(net.speed_of(outputs)) * outputs[:, 0]

        def at_inlet(outputs: Tensor) -> Tensor:
            return torch.stack([outputs[:, :2] @ across, axial_gap(outputs, 1)], 1) / net.speed

        def at_outlet(outputs: Tensor) -> Tensor:
            here, beside = net.speed_of(outputs).view(2, -1)
            gap = axial_gap(outputs[:_ON_PLANE], case.settings.avdr)
            return torch.stack([0.7 * (here - beside), gap], 1) / net.speed

        def operating_point(outputs: Tensor) -> Tensor:
            return self.point.errors(outputs, self.viscosity)

        return [
            self._wall_condition(),
            self.condition("inlet", inlet, at_inlet),
            self.condition("outlet", np.r_[outlet, np.roll(outlet, _OUTLET_STRIDE)], at_outlet),
            self.condition("operating_point", self.point.points, operating_point),
            self.condition("kutta", tail, lambda outputs: (outputs[:, :2] * round_tail).sum()[None]),
        ]

    def monitor(self) -> Monitor:
        self._checker = ShockChecker(self.net, self.point, lambda: self.viscosity, self.recipe.settling)
        return RoundMonitor(self.net, self._checker, self.recipe.check_every)

    def supervisors(self, monitor: Monitor, warm: bool, cold: bool) -> list[Any]:
        """A warm start has its shocks already, so it skips the continuation and most of the fall."""
        assert isinstance(monitor, RoundMonitor)
        self._warm, self._monitor = warm, monitor
        return [
            Rounds(monitor, self._begin_round, self._take_up if warm else None),
            *self.callbacks(lambda: not warm),
            StopWhenDecided(monitor, lambda: self.point.eased, sharpens=not self.case.settings.viscous),
        ]

    def own_callbacks(self) -> dict[str, Callable[..., Any]]:
        period = self.recipe.check_every

        def falling(
            start: float, end: float, falls: int = 4, hold: int = 0, patience: int = 0
        ) -> FallingViscosity:
            if self.case.settings.viscous:  # its first solve has one stage, and later passes go on from it
                patience //= _VISCOUS_HASTE
            whole = FallingViscosity(
                self._set_viscosity, start, end, falls, period, hold, self._fits, patience
            )
            # The passes of a viscous solve move the shocks too little to need thicker ones.
            last = end * (start / end) ** (_WARM_FALLS / falls * (self.case.displacement is None))
            return (
                FallingViscosity(self._set_viscosity, last, end, _WARM_FALLS, period) if self._warm else whole
            )

        def moving(share: float = 0.5, pool: int = 30_000) -> MovingPoints:
            return MovingPoints(lambda x: self._steepness(to_complex(x)), share, period, pool)

        return {"FallingViscosity": falling, "MovingPoints": moving}

    def continuation(self, steps: Sequence[float]) -> Iterator[Switch]:
        return map(self._switch, speed_fractions(steps))

    def post_process(self, solution: Solution) -> Solution:
        with np.errstate(all="ignore"):
            return replace(solution, figures=shock_figures(self.net, solution.survey))

    def _switch(self, fraction: float) -> Switch:
        self.point.fraction = fraction
        return Switch(self.model.data.bcs, f"{fraction:.0%} of the speed")

    def _set_viscosity(self, viscosity: float) -> None:
        self.viscosity = viscosity

    def _fits(self) -> bool:
        """Whether thinner shocks are within reach. Training loses a thin one that has far to move."""
        checks = self._monitor.latest.checks
        arrived = checks["operating_point"] < _ARRIVED * LIMITS["operating_point"] or self.point.eased
        return arrived and checks["residual"] < LIMITS["residual"]

    def _begin_round(self) -> None:
        """Take the entropy from the flow so far, and draw new points on the wall."""
        net, scan = self.net, self._checker.scan
        net.layer = EntropyLayer.behind_shocks(scan)
        if self.point.fraction == 1:
            self._checker.end_round()
            for kink in net.silent_kinks:
                lay_kink(net, kink, scan)
        self._follow()

    def _take_up(self) -> None:
        """Begin from a flow that has its shocks and their entropy already."""
        self._follow()
        self.model.data.resample_train_points(False, True)

    def _follow(self) -> None:
        checker = self._checker
        self._scan, self._before, self._shocked_tail = checker.scan, None, checker.shocked_tail
        self.point.follow(checker.survey.inlet, checker.survey.outlet, checker.filling)
        conditions = self.conditions()
        self.model.data.bcs[: len(conditions)] = conditions  # a user's callback may have added its own

    def _moved_entropy(self, x: Tensor, u: Tensor, v: Tensor) -> Tensor | float:
        """The layer's sources stand where a shock stood when the round began. They would weaken one that
        moves past them, and set it swinging. So gas that has since turned subsonic, or supersonic, gains or
        loses that shock's entropy. Once the shock rests, this is zero."""
        if self._scan is None:
            return 0.0
        passed = torch.sigmoid(_PASSING * (1 - (u * u + v * v) / self.case.gas.sonic_speed**2))
        if self._before is None or self._before[0] is not x:
            nearby = self._scan.entropy_nearby(to_complex(x.detach().cpu().numpy()))
            self._before = x, passed.detach(), self.net.tensor(nearby)
        _, before, entropy = self._before
        return _FLUX_PER_ENTROPY * entropy * (passed - before)

    def _weights(self, z: np.ndarray) -> np.ndarray:
        """Points crowd round the tail for the sake of the lift, which supersonic flow there cannot change."""
        weights, row = nose_weight(self.net, z), self.case.row
        if self._scan is None or not self._shocked_tail:
            return weights
        distance = abs(z - row.tail - 1j * row.pitch * np.round((z - row.tail).imag / row.pitch))
        crowded = 1 - np.minimum(distance / _TAIL_REACH, 1) ** 0.7
        return weights * (1 - crowded * self._scan.supersonic(z))

    def _steepness(self, z: np.ndarray) -> np.ndarray:
        return np.ones(len(z)) if self._scan is None else self._scan.steepness(z)

    def _wall_condition(self) -> Condition:
        """Points crowd at the nose, at shocks, and at the tail, where a leak undoes the Kutta condition."""
        row, net, count = self.case.row, self.net, self.points // _PER_WALL_POINT
        fractions = (np.arange(count) + np.random.random()) / count
        near_tail = np.sqrt(1 - 2e-4 * 300 ** fractions[::5])
        fine = np.linspace(-0.999, 0.999, 2000)
        odds = self._steepness(row.wall(fine))
        at_shocks = np.interp(fractions[1::2], odds.cumsum() / odds.sum(), fine)
        t = np.r_[along_blade(fractions), row.around_nose(fractions[1::3]), near_tail, -near_tail, at_shocks]
        t = t.clip(-0.9999, 0.9999)
        crowding = (1 + 0.5 * np.interp(t, fine, odds) / odds.mean()) / 1.3
        wall = row.wall(t)
        weights = net.tensor(np.outer(nose_weight(net, wall) / (net.speed * crowding**0.5), _WALL_SHARES))
        normals, blown = net.tensor(to_xy(1j * row.tangent(t))[:, None]), net.tensor(self.case.wall_flux(t))
        depth = net.tensor(self.case.depth(wall.real))

        def through_wall(outputs: Tensor) -> Tensor:
            outward = (outputs[:, :4].view(-1, 2, 2) * normals).sum(2)
            if self.case.displacement is not None:
                density = self.case.gas.density(net.speed_of(outputs))
                outward = outward - torch.stack([blown / (density * depth), blown], 1)
            return weights * outward

        return self.condition("wall", wall, through_wall)
