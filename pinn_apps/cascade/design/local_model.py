"""What the blades near a solved one would do, cheaply enough for an optimiser to ask thousands of times.

The geometry and the outer flow are nearly linear in the control points, and are taken as linear.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from geometry.blades.section import Section
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.design import sensitivity, shapes
from pinn_apps.cascade.design.candidate import Candidate, margin_of
from pinn_apps.cascade.design.goal import DesignGoal
from pinn_apps.cascade.design.layer_model import LayerModel
from pinn_apps.cascade.design.sensitivity import EXIT_ANGLE, NUDGE, SPEEDS, Linear
from pinn_apps.cascade.design.solver import nudged_cases
from pinn_apps.cascade.flow import CascadeFlow

# The limits are aimed at with this much in hand, for what the model and the verifying solve differ by.
_SPARE_SIZE = np.array([0.002, 0.002, 0.02])
_SPARE_MARGIN, _HIGHEST_MACH = 0.25, 0.97
_AMPLE_MARGIN = 0.5  # no step is likely to use it up, so the layers are not worth their time
_TOUCHING = 0.01
# Contour parameters at which each side's curvature is watched.
_SUCTION_SIDE, _PRESSURE_SIDE = np.linspace(0.1, 0.99, 90), -(np.linspace(0.1, 0.85, 30) ** 0.5)
_BULGE_WAVINESS = 200
# The last seventh of the mean line may turn as it did at the start, or by this share of its whole turn.
_TAIL_SHARE, _TAIL_SLACK_DEG = 0.2, 0.5


class Prediction(NamedTuple):
    turning: float
    machs: np.ndarray  # along the wall, at every incidence
    losses: np.ndarray  # at each incidence
    margins: np.ndarray  # from separation, at each incidence
    limits: dict[str, np.ndarray]  # by name; each is met where it is positive


class _Flow:
    """At one incidence."""

    def __init__(self, flow: CascadeFlow, nudged: list[CascadeCase], with_layers: bool) -> None:
        self.flow, (net, *others) = flow, sensitivity.neighbours(flow, nudged)
        slopes = sensitivity.differences([net, *others]) / NUDGE
        self._exit_angle, self._speeds = slopes[:, EXIT_ANGLE], slopes[:, SPEEDS]
        # The results give the first, and the second decides whether the flow is subsonic.
        self._walls = np.array([sensitivity.wall_speeds(flow), sensitivity.readings(net)[SPEEDS]])
        wanted = with_layers or flow.case.settings.viscous or margin_of(flow) < _AMPLE_MARGIN
        self.layers = LayerModel.of(net, others) if wanted else None

    def machs(self, step: np.ndarray) -> np.ndarray:
        gas = self.flow.case.gas
        return gas.mach(abs(self._walls + step @ self._speeds).clip(max=gas.speed_at_mach(2.0)))

    def figures(self, step: np.ndarray) -> tuple[float, float, float]:
        """The loss, the margin and the turning."""
        flow = self.flow
        loss, margin, angle = (0, 0, 0) if self.layers is None else self.layers(step)
        if self.layers is None or not flow.case.settings.viscous:
            angle = step @ self._exit_angle
        return flow.loss_estimate + loss, margin_of(flow) + margin, flow.turning_deg - angle


class LocalModel:
    """A `step` is a change in the control points of the blade `here`.

    The boundary layers are left out where nothing is likely to depend on them, unless it is `wary` of stall.
    Then it keeps an ample margin too, since layers near stall often find no solution.
    """

    def __init__(self, here: Candidate, start: Candidate, goal: DesignGoal, wary: bool = False) -> None:
        self.here, self.start, self.goal = here, start, goal
        section, first = here.flows[0].case.section, here.shape.start
        nudged = [nudged_cases(flow.case, here.shape) for flow in here.flows]

        def linear(measure: Callable[[Section], np.ndarray]) -> Linear:
            value = measure(section)
            return Linear(value, (np.array([measure(each.section) for each in nudged[0]]) - value) / NUDGE)

        self._sign = np.sign(goal.turning or 1)
        suction, pressure = (self._sign * section.span[1] * side for side in (_SUCTION_SIDE, _PRESSURE_SIDE))
        flattest = np.minimum(first.curvature(suction), 0.2 * first.curvature(suction))
        self._convexity = linear(lambda each: each.curvature(suction) - flattest)
        self._bulges = linear(lambda each: each.curvature(pressure) - first.curvature(pressure))
        self._camber = linear(lambda each: self._sign * shapes.camber_angles(each))
        tail, whole = self._sign * shapes.camber_angles(first)
        self._tail_share = max(_TAIL_SHARE, tail / whole) if whole > 1 else _TAIL_SHARE
        growth = linear(lambda each: np.log(shapes.sizes(each)))
        self._sizes = Linear(np.log(here.sizes / start.sizes) - _SPARE_SIZE, growth.slopes)
        self._flows = [
            _Flow(*pair, wary or goal.objective == "loss") for pair in zip(here.flows, nudged, strict=True)
        ]
        self._least_margins = np.minimum(
            [margin_of(flow) for flow in start.flows], _AMPLE_MARGIN if wary else _SPARE_MARGIN
        )

    @cached_property
    def turbulent_loss(self) -> Linear:
        none = 0 * self.here.shape.controls
        slopes = [none if flow.layers is None else flow.layers.turbulent_slopes() for flow in self._flows]
        return Linear(self.here.turbulent_loss, np.mean(slopes, 0))

    def predict(self, step: np.ndarray) -> Prediction:
        machs, outer_machs = np.stack([flow.machs(step) for flow in self._flows], 1)
        losses, margins, turnings = np.transpose([flow.figures(step) for flow in self._flows])
        sizes = zip(shapes.KEPT, self._sizes(step)[:, None], strict=True)
        peaks = np.ravel([side.max(1) for side in np.array_split(outer_machs, 2, 1)])
        limits = {
            "separating no more": margins - self._least_margins,
            "subsonic flow": _HIGHEST_MACH - peaks,
            "a convex suction side": 0.1 * self._convexity(step),
            **{f"the {name.replace('_', ' ')}": size for name, size in sizes},
        }
        if self.goal.objective == "loss":
            tail, whole = self._camber(step)
            limits["an unhooked tail"] = 0.02 * np.r_[self._tail_share * whole + _TAIL_SLACK_DEG - tail]
        return Prediction(float(turnings[0]), machs.ravel(), losses, margins, limits)

    def waviness(self, step: np.ndarray) -> float:
        """Nothing else holds the pressure side, so an uneven change of its curvature counts too."""
        return self.here.shape.waviness(step) + _BULGE_WAVINESS * self._bulges(step).var()

    def binding(self) -> list[str]:
        """The limits that the blade stands against."""
        controls, (lowest, highest) = self.here.shape.controls, self.here.shape.bounds
        limits = self.predict(0 * controls).limits
        limits["the range of the control points"] = np.r_[controls - lowest, highest - controls]
        return [name for name, room in limits.items() if room.min() < _TOUCHING]
