"""The checks on an isentropic, irrotational flow. They need no reference, and use no training point."""

from dataclasses import replace

import numpy as np
import torch

from geometry.passage.channel import CascadeChannel
from geometry.passage.row import to_complex
from pinn_apps.cascade.formulations.network import CascadeNetwork
from pinn_apps.cascade.formulations.weight_fields import local_length
from pinn_apps.cascade.performance.survey import State, Survey, Surveyor
from pinn_apps.cascade.trust.gates import Gates
from pinn_apps.cascade.trust.verdict import Verdict
from pinn_apps.physics import euler

# Fitted so that a flow within them meets the accuracy in the manual. No recipe can change them.
LIMITS = {
    "residual": 2.8e-3,
    "total_state": 5e-4,
    "wall_flow": 3.7e-4,
    "inlet_angle": 2e-4,
    "operating_point": 2e-4,
    "mass_balance": 1e-4,
    "passage_flow": 2e-4,
    "force_balance": 4e-4,
}
# Boundary layers are known far less closely than that, so the flow outside them has wider local limits.
DISPLACED_LIMITS = LIMITS | {name: 3 * LIMITS[name] for name in ("residual", "wall_flow", "force_balance")}
# Where a displacement leaves the wall at more than this angle, in radians, the flow within this many chords
# of it lies inside a bubble. It is only the outer flow's continuation, and may overshoot.
_STEEP_BLOWING, _BUBBLE_HEIGHT = 0.05, 0.01
_FRESH_POINTS, _GATES = 800, 10
_RESIDUAL_CAP = 0.025  # so that a few points in a hairline layer on a rough wall do not rule
_ALONG_CHORD = 0.25  # the wall's force that way is the suction on a thin nose, which converges last
# An incompressible peak over the sonic speed. Training flattens so high a one, and would hide its cause.
_SURELY_SUPERSONIC = 2
_MILD_SENSITIVITY = 7  # of the rms wall pressure over q, to the exit angle in radians


class IsentropicVerdict(Verdict):
    """Such a flow can hold no shock, so it is `ok` only if it is subsonic."""

    @property
    def status(self) -> str:
        converged, subsonic = self.excess <= 1, not self.peak_mach >= 1
        if converged and subsonic:
            return "ok"
        return "choked" if self.choke_ratio >= 1 else "unconverged" if subsonic else "transonic"

    @property
    def doubt(self) -> str | None:
        return {
            "choked": "the row is choked: it cannot pass the flow that this operating point asks for. "
            "Raise the exit pressure or lower the Mach number",
            "transonic": f"the flow is locally supersonic (peak Mach {self.peak_mach:.2f}), and this "
            "recipe holds no shocks. Raise the exit pressure or change the incidence",
        }.get(self.status, super().doubt)


class IsentropicChecker:
    """Call it for the verdict on the network's present weights. Its points come from NumPy's global seed."""

    def __init__(self, net: CascadeNetwork) -> None:
        self.net, self._survey = net, Surveyor(net)
        x = CascadeChannel(net.case.row).random_points(_FRESH_POINTS, "Sobol")
        self._z = to_complex(x)
        self._points = net.encode_points(self._z, derivatives=True)
        self._length = local_length(net.case.row, x)
        self._x = net.tensor(x)
        self._limits = LIMITS if net.case.displacement is None else DISPLACED_LIMITS
        self._gates = Gates.across(net.case, _GATES)
        self._gate_points = net.encode_points(self._gates.points.ravel()) if self._gates.points.size else None
        # A choked solve bends its exit angle to let the mass through, so the incompressible angle is used.
        case, flows = net.case, net.incompressible
        exit_angle = float(np.angle(flows.exit_velocity(case.inflow), deg=True))
        self._choke_ratio = case.choke_ratio(exit_angle)
        peak = flows.peak_speed(case.inflow) * case.end_speeds(exit_angle)[0] / case.gas.sonic_speed
        self._least_peak = peak if peak > _SURELY_SUPERSONIC else 0.0

    @np.errstate(all="ignore")  # a stagnant field divides by zero, and NaN fails every check
    def __call__(self) -> Verdict:
        case, gas, survey = self.net.case, self.net.case.gas, self._survey()
        fields = self.net.state_of(self._points)
        inner = State(*(field.value.double().cpu().numpy() for field in fields))
        balanced = euler.isentropic_balanced(gas, fields[1], fields[2], case.widening(self._x[:, 0]))
        residuals = [each.cpu().numpy() for each in balanced]
        wall, inlet, outlet = survey.wall, survey.inlet, survey.outlet
        speed, head = np.float64(survey.speed), np.float64(survey.dynamic_pressure)

        if case.exit_speed is None:
            wanted = gas.mach(case.inlet_speed)
            off_point = np.hypot(inlet.mass_average(inlet.mach) / wanted - 1, outlet.speed.std() / speed)
        else:
            off_point = _rms(outlet.speed / case.exit_speed - 1)
        off_isentrope = [inner.p - gas.pressure(inner.speed), inner.rho - gas.density(inner.speed)]

        def leverage(state: State) -> np.ndarray:
            """An error in pressure is the speed times one in velocity, but a sharp peak covers little."""
            return np.minimum(state.speed, 2 * speed)

        arc = abs(survey.wall_steps)
        through_wall = ((wall.u - 1j * wall.v) * survey.wall_steps).imag / arc + survey.blowing
        mismatch = (survey.force - survey.wall_force) / case.row.direction
        pointwise = leverage(inner) * self._length * np.hypot(*residuals) / speed**2
        leaving = outlet.flux / case.settings.avdr - case.mass_defect(1.0) / case.pitch
        checks = {
            "residual": np.mean(np.minimum(pointwise, _RESIDUAL_CAP) ** 1.5) ** (2 / 3) * _strictness(survey),
            "total_state": _rms(np.hypot(*off_isentrope)) / head,
            "wall_flow": _rms(leverage(wall) * through_wall, arc + 0.15 * arc.mean()) / speed**2,
            "inlet_angle": _rms(np.angle((inlet.u + 1j * inlet.v) / case.inflow)),
            "operating_point": off_point,
            "mass_balance": abs(leaving / np.float64(inlet.flux) - 1),
            "passage_flow": self._passage_flow(inlet) / head,
            "force_balance": np.hypot(_ALONG_CHORD * mismatch.real, mismatch.imag) / head,
        }
        peak_mach = max(self._highest_mach(survey, inner), inlet.mach.max(), outlet.mach.max())
        figures = {name: float(value) for name, value in checks.items()}
        verdict = IsentropicVerdict(figures, self._limits, float(peak_mach), self._choke_ratio, survey)
        if verdict.status == "unconverged" and self._least_peak:
            return replace(verdict, peak_mach=self._least_peak)
        return verdict

    def _highest_mach(self, survey: Survey, inner: State) -> float:
        """On the wall and in the passage, outside any bubble."""
        steep = survey.blowing > _STEEP_BLOWING * survey.wall.speed
        outside = abs(self._z[:, None] - survey.wall_points[steep]).min(1, initial=np.inf) > _BUBBLE_HEIGHT
        return np.r_[survey.wall.mach[~steep], inner.mach[outside]].max()

    def _passage_flow(self, inlet: State) -> float:
        """Half the error in pressure that the wrong mass flow through the gates would make."""
        if self._gate_points is None:
            return 0.0
        values = self.net.values_of(self._gate_points)
        excess = self._gates.excess_flow(torch.from_numpy(values[0] * values[1:3]).T).numpy()
        state = State(*values.reshape(4, *self._gates.points.shape))
        return _rms(excess / inlet.flux * _pressure_per_flow(state).mean(0) / 2)


def _strictness(survey: Survey) -> float:
    """At a given exit speed the exit angle sets the mass flow, so behind a tight throat at a steep angle
    a slight error in it moves the whole wall's pressure. That error goes as the residual's square."""
    if survey.case.exit_speed is None:
        return 1.0
    per_flow = _rms(_pressure_per_flow(survey.wall), abs(survey.wall_steps)) / survey.dynamic_pressure
    per_radian = per_flow * abs(np.tan(np.radians(survey.outlet.angle_deg)))
    return float(np.sqrt(np.fmax(per_radian / _MILD_SENSITIVITY, 1)))


def _pressure_per_flow(state: State) -> np.ndarray:
    """The fall in pressure for a relative rise in mass flow, by one-dimensional theory."""
    return state.rho * state.speed**2 / np.maximum(1 - state.mach**2, 0.2)


def _rms(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    return np.sqrt(np.average(np.square(values), weights=weights))
