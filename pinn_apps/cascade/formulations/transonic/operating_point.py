"""The conditions that set a transonic row's operating point, at its inlet or at its exit."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from geometry.passage.row import to_xy
from pinn_apps.cascade.formulations.transonic.network import TransonicNetwork
from pinn_apps.cascade.formulations.transonic.residuals import flux_gap
from pinn_apps.cascade.performance.choking import Throat
from pinn_apps.cascade.performance.survey import State

_FASTEST_EXIT_MACH = 1.08  # beyond it the waves behind a row are out of reach
_COMING = 25  # the entropy that a thick shock has yet to make, over the square of the viscosity
_FEEDBACK = 10  # the rise of the mean entropy with the inlet speed, over its 0.75th power
_RISE, _RISE_PER_ENTROPY = 0.1, 12  # the same with the mean speed in a choked passage
_FIRST_AIM, _NEARLY_FULL, _EASED, _FULL = 0.97, 0.99, 0.998, 0.9995  # of the most mass flow
_DOUBTS = 2  # rounds in which the flow pulls back from that, with gas to spare, before it is let go
_ANGLE_DOUBT = 2.0  # degrees, by which compressibility may steepen the exit angle
# The most by which the exit's isentropic mass flow exceeds the real one: short of choking, and within reach.
_FLOW_DOUBT, _OUT_OF_REACH = 1.04, 1.12
# By which the exit speed may rise in a round, near choking. Once it is choked, a slow exit takes less, since
# the shock must move further for it.
_STRIDE = 0.03
_ON_PLANE, _IN_PASSAGE = 20, 100
_BEFORE_THROAT = 2 * _ON_PLANE + _IN_PASSAGE  # points
_THROAT_WEIGHT = 0.3
_SHORT_WEIGHT = 0.15  # of a mass flow below the most, whose estimate errs on the high side
_GOLDEN = (5**0.5 - 1) / 2


class Filling(NamedTuple):
    """How near a flow is to choking, in the solver's units."""

    mass_flow: float
    most: float
    leak: float  # the mean gap in mass flux on the throat


class OperatingPoint:
    """Its `errors` take the network's outputs at its `points`, and both change from round to round.

    A row that is asked for what no flow within reach can give is `eased` to the nearest point that one can.
    """

    eased = False

    def __init__(self, net: TransonicNetwork, asked: float) -> None:
        self.net, self.asked, row = net, asked, net.case.row
        self.fraction = 1.0  # of the speed: less than 1 on the way to the real operating point
        self._inlet, self._outlet = (row.plane(x, _ON_PLANE) + 0.01j for x in (row.inlet_x, row.outlet_x))
        self._throat = throat = Throat(net.case)
        flows = net.incompressible
        self._first_most = throat.most_mass_flow(
            (flows.at(throat.points) @ flows.mix(net.case.inflow)).conj()
        )

    @staticmethod
    def of(net: TransonicNetwork) -> OperatingPoint:
        case = net.case
        if case.exit_speed is not None:
            return AtExit(net, case.exit_speed)
        assert case.inlet_speed is not None
        return AtInlet(net, case.inlet_speed)

    @property
    def points(self) -> np.ndarray:
        raise NotImplementedError

    @property
    def surely_choked(self) -> bool:
        """Whether it is asked for more than it can pass, whatever comes of the solve."""
        return self.eased

    def follow(self, inlet: State, outlet: State, filling: Filling) -> None:
        """Aim the next round, from the flow so far."""
        raise NotImplementedError

    def errors(self, outputs: Tensor, viscosity: float) -> Tensor:
        """One row, over the larger end speed."""
        raise NotImplementedError

    def missed_by(self, inlet: State, outlet: State) -> float:
        """The relative error in the speed that was asked for."""
        raise NotImplementedError


class AtInlet(OperatingPoint):
    """No flow has an inlet speed beyond that of choking, so such a row is held just short of it."""

    def __init__(self, net: TransonicNetwork, asked: float) -> None:
        super().__init__(net, asked)
        self._aim_within(self._first_most)

    @property
    def points(self) -> np.ndarray:
        return self._inlet

    def follow(self, inlet: State, outlet: State, filling: Filling) -> None:
        if filling.most > 0:
            self._aim_within(filling.most)

    def errors(self, outputs: Tensor, viscosity: float) -> Tensor:
        return (self.net.speed_of(outputs).mean()[None] - self.fraction * self._aim) / self.net.speed

    def missed_by(self, inlet: State, outlet: State) -> float:
        return inlet.mass_average(inlet.speed) / self.asked - 1

    def _aim_within(self, most: float) -> None:
        case = self.net.case
        flux = most / (case.pitch * case.inflow.real)
        self.eased = bool(case.gas.mass_flux(self.asked) > flux)
        self._aim = case.gas.speed_at_mass_flux(_EASED * flux) if self.eased else self.asked


class AtExit(OperatingPoint):
    """At a given exit pressure, stronger shocks let less gas through. The entropy lags a round behind, so
    its coming change is allowed for. That steers training, and leaves a settled answer alone.

    Short of choking, the entropy follows the inlet speed. In a choked row that speed has stopped rising, and
    least squares would rather leak gas than move a shock. So the mass flow is held at the most that can
    pass, and the entropy follows the mean speed in the passage, which rises as the shock moves back.
    """

    def __init__(self, net: TransonicNetwork, asked: float) -> None:
        super().__init__(net, asked)
        case, gas = net.case, net.case.gas
        angles = abs(np.angle(net.leaving)) + np.radians([0, _ANGLE_DOUBT])
        flux, most_flux = self._first_most * case.settings.avdr / (case.pitch * np.cos(angles).clip(min=1e-3))
        wanted = gas.mass_flux(min(asked, gas.sonic_speed))
        self._aim = min(asked, gas.speed_at_mach(_FASTEST_EXIT_MACH))
        if wanted > _OUT_OF_REACH * most_flux:
            self._aim = gas.speed_at_mass_flux(_EASED * flux)
        self.eased, self._wary = bool(self._aim < asked), bool(wanted > flux)
        self._surely_choked = bool(wanted > _FLOW_DOUBT * most_flux)
        self._reach = gas.speed_at_mass_flux(_FIRST_AIM * flux) if self._wary else np.inf
        self._inlet_speed = 0.0  # this and the next are of the flow whose shocks made the entropy layer
        self._passage_speed = 0.0  # zero until the row has choked
        self._held = 0.0  # the mass flow, while it is
        self._doubts = 0
        squared = (self._aim / gas.sonic_speed) ** 2
        self._per_entropy = 1 / (gas.gamma * self._aim * max(1 - squared, 0.3))  # the exit speed's rise
        self._choked_stride = _STRIDE * squared
        self._passage = np.zeros(0, complex)

    @property
    def points(self) -> np.ndarray:
        choked = [self._passage, self._throat.points] if self._passage_speed else []
        return np.concatenate([self._inlet, self._outlet, *choked])

    @property
    def surely_choked(self) -> bool:
        return self.eased or self._surely_choked

    def follow(self, inlet: State, outlet: State, filling: Filling) -> None:
        net, (mass_flow, most, leak) = self.net, filling
        leaving = net.case.gas.speed_at_pressure(outlet.p.mean())
        self._inlet_speed = float(inlet.speed.mean())
        if self.fraction < 1:
            return
        short = self._wary and self._isentropic(self._aim) - leaving > _STRIDE / 3
        if self._held:
            pulls_back = mass_flow < self._held and leak > 0 and not (short or self._surely_choked)
            self._doubts = (self._doubts + 1) * pulls_back
            full = self._doubts < _DOUBTS
        else:
            self._doubts, full = 0, mass_flow > most * (_NEARLY_FULL if short else _FULL)
        self._held = most if full and most > 0 else 0.0
        if self._held or self._passage_speed:
            self._wary = True
            self._measure_passage()
        if self._wary:
            self._reach = leaving + (self._choked_stride if self._held else _STRIDE)

    def errors(self, outputs: Tensor, viscosity: float) -> Tensor:
        net, speeds = self.net, self.net.speed_of(outputs)
        inlet, outlet = speeds[: 2 * _ON_PLANE].view(2, -1).mean(1, keepdim=True)
        error = outlet - min(self.fraction * self._isentropic(self._aim), self._reach)
        if self._passage_speed:
            feedback = self._per_entropy * (_RISE + _RISE_PER_ENTROPY * net.layer.mean)
            moved = speeds[2 * _ON_PLANE : _BEFORE_THROAT].mean()[None] - self._passage_speed
            error = error + feedback * moved
            errors = [error / ((feedback + 0.2) * net.speed)]
            if self._held:
                errors += self._leaks(outputs, viscosity)
            return torch.stack(errors, 1) * len(errors) ** 0.5
        feedback = 0.0
        if self.fraction == 1 and self._inlet_speed:
            feedback = _FEEDBACK * max(net.layer.mean, _COMING * viscosity**2) ** 0.75 * self._per_entropy
        sensitivity = feedback + min(1, net.end_speeds[1] / net.end_speeds[0]) ** 3
        return (error + feedback * (inlet - self._inlet_speed)) / (sensitivity * net.speed)

    def missed_by(self, inlet: State, outlet: State) -> float:
        return self.net.case.gas.speed_at_pressure(outlet.p.mean()) / self._isentropic(self.asked) - 1

    @torch.no_grad()
    def _measure_passage(self) -> None:
        """At new points every round, and clear of the walls, or a spike at one could stand for the mean."""
        net, order, (along, across) = self.net, np.arange(_IN_PASSAGE), np.random.random(2)
        x = net.case.row.axial_chord * (order + along) / _IN_PASSAGE
        self._passage = net.grid.within(x, 0.1 + 0.8 * ((_GOLDEN * order + across) % 1))
        self._passage_speed = float(net.speed_of(net.jet(net.encode_points(self._passage))[0]).mean())

    def _leaks(self, outputs: Tensor, viscosity: float) -> list[Tensor]:
        """The mass flow beyond what is held, and the mean gap in mass flux on the throat."""
        net, throat = self.net, self._throat
        gaps = flux_gap(net, viscosity, net.tensor(to_xy(throat.points)), outputs[_BEFORE_THROAT:].unbind(1))
        return [
            leaky_relu(outputs[:_ON_PLANE, 2].mean()[None] * net.case.pitch / self._held - 1, _SHORT_WEIGHT),
            _THROAT_WEIGHT * (gaps[0] @ net.tensor(throat.shares))[None],
        ]

    def _isentropic(self, exit_speed: float) -> float:
        """Gas that has passed a shock needs a lower pressure to reach a given Mach number.

        The boundary layers, too, ask for a Mach number.
        """
        case = self.net.case
        if case.settings.exit_mach is None and case.displacement is None:
            return exit_speed
        return case.gas.speed_at_pressure(case.gas.pressure(exit_speed) * np.exp(-self.net.layer.mean))
