"""A solved blade, and how it measures up to the goal and to the starting blade."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pinn_apps.cascade.design.goal import DesignGoal
from pinn_apps.cascade.design.layer_model import turbulent_loss
from pinn_apps.cascade.design.shapes import KEPT, Shape
from pinn_apps.cascade.flow import CascadeFlow

TURNING_TOLERANCE = 0.1  # degrees
SIDES = ("separation_upper", "separation_lower")
_HELD = 0.3  # the share of the tolerance that the search may use; the rest is for the verifying solve
_SAME_MARGIN, _UNSOLVED_MARGIN = 0.02, -3.0


class Rank(NamedTuple):
    """Lower is better, and each figure counts before the next."""

    breaches: int
    supersonic: float  # the peak Mach number's excess over 1
    miss: float  # of the turning, in degrees beyond what is allowed
    objective: float


@dataclass(frozen=True, eq=False, repr=False)
class Candidate:
    shape: Shape
    sizes: np.ndarray  # as its blade file gives them
    flows: tuple[CascadeFlow, ...]  # at the design point, and then at the other incidences

    def __repr__(self) -> str:
        sizes = (f"{name.replace('_', ' ')} {size:.4f}" for name, size in zip(KEPT, self.sizes, strict=True))
        return f"<Candidate: {', '.join(sizes)}, flows {list(self.flows)}>"

    @property
    def trusted(self) -> bool:
        return all(flow.status == "ok" for flow in self.flows)

    @property
    def mean_loss(self) -> float:
        """Over the incidences. In a viscous flow, the estimate is the loss itself."""
        return float(np.mean([flow.loss_estimate for flow in self.flows]))

    @cached_property
    def turbulent_loss(self) -> float:
        """The same, were the layers turbulent from the nose, as dirt or wakes can make them."""
        return float(np.mean([turbulent_loss(flow.net) for flow in self.flows]))

    def relative_loss(self, loss: float, turbulent: float) -> float:
        """The sum of another blade's two losses, each over this one's."""
        return float(loss / self.mean_loss + np.nan_to_num(turbulent / self.turbulent_loss, nan=1))

    @property
    def peak_mach(self) -> float:
        return max(flow.peak_mach for flow in self.flows)

    def objective(self, start: Candidate, goal: DesignGoal) -> float:
        if goal.objective != "loss":
            return self.peak_mach / start.peak_mach
        return float(np.nan_to_num(start.relative_loss(self.mean_loss, self.turbulent_loss), nan=np.inf))

    def breaches(self, start: Candidate) -> list[str]:
        """Each way in which this blade is worse than the start and must not be."""
        found = [
            f"its {name.replace('_', ' ')} is below the starting blade's"
            for name, size, least in zip(KEPT, self.sizes, start.sizes, strict=True)
            if size < least
        ]
        for flow, before in zip(self.flows, start.flows, strict=True):
            where = f"at an inlet angle of {flow.inlet_angle_deg:g} degrees"
            if flow.status != "ok":
                found.append(f"its flow is {flow.status} {where}")
            elif margin_of(flow) < min(margin_of(before) - _SAME_MARGIN * before.separation, 0):
                found.append(f"it separates more than the starting blade {where}")
        return found

    def rank(self, start: Candidate, goal: DesignGoal) -> Rank:
        miss = abs(self.flows[0].turning_deg - goal.turning) - _HELD * TURNING_TOLERANCE
        supersonic = max(self.peak_mach - 1, 0)
        return Rank(len(self.breaches(start)), supersonic, max(miss, 0), self.objective(start, goal))


def margin_of(flow: CascadeFlow) -> float:
    """From separation. Layers that have no solution are taken to be far past it."""
    return float(np.nan_to_num(flow.separation_margin, nan=_UNSOLVED_MARGIN))
