"""The checks on a flow with shocks. They need no reference, and use no training point."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from geometry.passage.channel import CascadeChannel
from geometry.passage.row import around_blade, to_complex, to_xy
from pinn_apps.cascade.formulations.transonic.network import TransonicNetwork
from pinn_apps.cascade.formulations.transonic.operating_point import Filling, OperatingPoint
from pinn_apps.cascade.formulations.transonic.residuals import flux_gap, kutta_points, nose_weight
from pinn_apps.cascade.formulations.transonic.scan import Scan
from pinn_apps.cascade.performance.choking import Throat
from pinn_apps.cascade.performance.survey import State, Survey
from pinn_apps.cascade.recipe import Settling
from pinn_apps.cascade.trust.verdict import Verdict
from pinn_apps.training.network import Encoded

# Fitted so that a flow within them meets the accuracy in the manual. No recipe can change them.
LIMITS = {
    "residual": 2e-3,
    "lift_residual": 2e-3,
    "wall_flow": 2e-3,
    "throat_flow": 3e-3,
    "inlet_angle": 6e-4,
    "operating_point": 2.5e-3,
    "jump_conditions": 0.2,
    "expansion_shock": 0.3,
    "kutta": 0.01,
    "force_balance": 4e-3,
    "entropy_lag": 0.1,
    "shock_viscosity": 2.5e-3,
    "drift": 1.0,
}
_FRESH_POINTS, _ON_WALL, _ON_INLET, _ON_OUTLET = 1500, 600, 32, 400
_KUTTA_NEAREST = 6.5e-4  # chords; between those of training
_SHOCK_ON_TAIL = 0.03  # chords; supersonic flow this near ends in a shock that is as thick
_RESIDUAL_CAP = 0.02  # so that a few points in a spike at the nose do not rule
_SLIGHT_ENTROPY = 1e-3  # errors in entropy are over the mean at the outlet, or over this if it is more
_SLIGHT_FORCE = 0.2  # the same for the force, over dynamic pressure and chord
_ALONG_CHORD = 0.25  # the wall's force that way is the suction on a thin nose, which converges last
_AMPLE_TURNING = 0.55  # that force over the pitch
_NEAR_A_FLOW = 10  # times the residual's limit; further off, the mass flow says nothing
_CHOKED = 0.998  # of the most mass flow, which is known no better


@dataclass(frozen=True, eq=False)
class ShockVerdict(Verdict):
    eased: bool  # whether the operating point is beyond reach

    @property
    def status(self) -> str:
        if self.excess <= 1:
            return "ok"
        return (
            "choked" if self.choke_ratio >= _CHOKED else "transonic" if self.peak_mach >= 1 else "unconverged"
        )

    @property
    def doubt(self) -> str | None:
        return {
            "choked": "the row is choked: its mass flow has stopped rising, and only that figure holds. "
            "Raise the exit pressure or lower the Mach number",
            "transonic": f"the flow is locally supersonic (peak Mach {self.peak_mach:.2f}), and its shocks "
            f"were not resolved: {self.worst}. Resume it, raise the exit pressure or change the incidence",
        }.get(self.status, super().doubt)


class ShockChecker:
    """Call it for the verdict on the network's present weights. Its points come from NumPy's global seed.

    `scan`, `survey` and `filling` are those of the last call.
    """

    def __init__(
        self, net: TransonicNetwork, point: OperatingPoint, viscosity: Callable[[], float], settling: Settling
    ) -> None:
        self.net, self.point, self.viscosity, self.settling = net, point, viscosity, settling
        row = net.case.row
        x = CascadeChannel(row).random_points(_FRESH_POINTS, "Sobol")
        self._wall, self._steps = row.quadrature(_ON_WALL)
        self._flux = net.case.wall_flux(around_blade((np.arange(_ON_WALL) + 0.5) / _ON_WALL))
        self._weights, self._wall_weights = nose_weight(net, to_complex(x)), nose_weight(net, self._wall)
        self._throat, self.shocked_tail = Throat(net.case), False
        planes = row.plane(row.inlet_x, _ON_INLET), row.plane(row.outlet_x, _ON_OUTLET)
        parts = self._wall, *planes, self._throat.points
        self._edge, self._cuts = net.encode_points(np.concatenate(parts)), np.cumsum([len(z) for z in parts])
        self._inner, self._on_throat = (
            (net.tensor(to_xy(z)), net.encode_points(z)) for z in (to_complex(x), self._throat.points)
        )
        tails = (kutta_points(row, _KUTTA_NEAREST, shocked) for shocked in (False, True))
        self._tails = [(net.encode_points(z), to_xy(vectors)) for z, vectors in tails]
        self._earlier: deque[Survey] = deque(maxlen=settling.checks)

    def end_round(self) -> None:
        """Later flows are compared with the last one, to see whether the answer has settled."""
        self._earlier.append(self.survey)

    @np.errstate(all="ignore")  # a stagnant field divides by zero, and NaN fails every check
    @torch.no_grad()
    def __call__(self) -> Verdict:
        net, case = self.net, self.net.case
        wall, inlet, outlet, throat = (
            State(*part) for part in np.split(net.values_of(self._edge), self._cuts[:-1], 1)
        )
        self.survey = survey = Survey(
            case, self._wall, self._steps, wall, inlet, outlet, wall_flux=self._flux
        )
        self.scan = scan = Scan(net, self.viscosity())
        head = np.float64(survey.dynamic_pressure)
        force = np.fmax(abs(survey.force), _SLIGHT_FORCE * head)

        pointwise = np.minimum(self._weights * np.hypot(*self._gaps(self._inner)), _RESIDUAL_CAP)
        residual = np.mean(pointwise**1.5) ** (2 / 3)
        # A residual acts as an error in incidence, which counts for more the less the row turns the flow.
        turning = force / head / case.pitch
        arc = abs(self._steps)
        edge = replace(survey, wall=State(*net.lossless(np.array(wall))))
        through_wall = ((edge.wall.u - 1j * edge.wall.v) * self._steps).imag / arc + edge.blowing
        near_tail = edge.wall.mach[abs(self._wall - case.row.tail) < _SHOCK_ON_TAIL]
        self.shocked_tail = not net.shock_free and bool(near_tail.max() > 1)
        tail, vectors = self._tails[self.shocked_tail]
        round_tail = (net.jet(tail)[0, :, :2].cpu().numpy() * vectors).sum()
        mismatch = (survey.force - survey.wall_force) / case.row.direction
        self.filling = mass_flow, most, leak = Filling(
            inlet.flux * case.pitch,
            self._throat.most_mass_flow(throat.u + 1j * throat.v),
            float(self._gaps(self._on_throat)[0] @ self._throat.shares),
        )
        checks = {
            "residual": residual,
            "lift_residual": residual / np.clip(turning / _AMPLE_TURNING, 1 / 3, 1),
            "wall_flow": _rms(self._wall_weights * through_wall, arc + 0.15 * arc.mean()) / net.speed,
            # Near choking, a slight residual of one sign would let too much gas pass.
            "throat_flow": abs(leak),
            "inlet_angle": _rms(np.angle((inlet.u + 1j * inlet.v) / case.inflow)),
            "operating_point": abs(self.point.missed_by(inlet, outlet)),
            **self._entropy_checks(scan),
            "kutta": abs(round_tail) / net.speed * head / force,
            "force_balance": np.hypot(_ALONG_CHORD * mismatch.real, mismatch.imag) / head,
            "shock_viscosity": scan.viscosity,
            "drift": self._drift(survey, force),
        }
        peak_mach = max(wall.mach.max(), scan.mach.max())
        near = checks["residual"] < _NEAR_A_FLOW * LIMITS["residual"]
        filled = 1.0 if self.point.surely_choked else near * mass_flow / most
        figures = {name: float(value) for name, value in checks.items()}
        return ShockVerdict(figures, LIMITS, float(peak_mach), filled, survey, self.point.eased)

    def _gaps(self, points: tuple[Tensor, Encoded]) -> list[np.ndarray]:
        x, encoded = points
        gaps = flux_gap(self.net, self.viscosity(), x, self.net.jet(encoded)[0].unbind(1))
        return [gap.cpu().numpy() for gap in gaps]

    def _entropy_checks(self, scan: Scan) -> dict[str, float]:
        """Mass is conserved exactly, and so is energy. So a shock meets the jump conditions if the entropy
        that it makes is what momentum asks for. An expansion shock would destroy entropy."""
        made, asked, expanding = scan.mean(scan.dissipation), scan.momentum_defect, scan.expanding
        destroyed = -np.trapezoid(scan.carried(asked * expanding)[-1].clip(max=0), scan.grid.shares)
        scale = max(made, _SLIGHT_ENTROPY)
        return {
            "jump_conditions": abs(scan.mean(asked * ~expanding) - made) / scale,
            "expansion_shock": abs(destroyed) / scale,
            "entropy_lag": abs(made - self.net.layer.mean) / scale,
        }

    def _drift(self, now: Survey, force: float) -> float:
        """The largest change in the last rounds, over what the recipe allows; 2 until they have run."""
        most, pressure = self.settling, now.case.gas.gamma * now.dynamic_pressure
        changes = [
            (
                abs(now.outlet.angle_deg - before.outlet.angle_deg) / most.exit_angle,
                abs(now.force - before.force) / force / most.force,
                np.average(abs(now.wall.p - before.wall.p), weights=abs(self._steps))
                / pressure
                / most.wall_pressure,
            )
            for before in self._earlier
        ]
        return float(np.max(changes)) if len(changes) == most.checks else 2.0


def _rms(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    return np.sqrt(np.average(np.square(values), weights=weights))
