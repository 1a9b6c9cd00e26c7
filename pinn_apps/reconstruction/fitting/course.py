"""The course of a reconstruction's training: its callbacks, and what each may ask of the others."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pinn_apps.reconstruction.fitting.callbacks.balance import Balance
from pinn_apps.reconstruction.fitting.callbacks.clock import Clock, Review, StageEnd
from pinn_apps.reconstruction.fitting.callbacks.monitor import Monitor
from pinn_apps.reconstruction.fitting.callbacks.pace import Pace
from pinn_apps.reconstruction.fitting.callbacks.release import Release, Weights
from pinn_apps.reconstruction.fitting.callbacks.screening import Screening
from pinn_apps.reconstruction.fitting.callbacks.steadiness import Steadiness
from pinn_apps.reconstruction.fitting.callbacks.stepping import (
    FreshPoints,
    LearningRate,
    Rescale,
    ViscosityRecord,
)
from pinn_apps.reconstruction.fitting.callbacks.tolerance import Tolerance
from pinn_apps.reconstruction.fitting.callbacks.weight_decay import WeightDecay
from pinn_apps.reconstruction.fitting.problem import Problem
from pinn_apps.reconstruction.sensors.holdout import HoldOut
from pinn_apps.training.model import mark

_SIZING_POINTS = 1000
_MANY_HELD = 30  # readings


@dataclass(frozen=True, eq=False, repr=False)
class Progress:
    """What a run needs, besides its weights, to go on from where it stopped."""

    share: float = 0.0  # of training that is done
    withheld: Weights | None = None  # the mean weights just before the held-out readings joined
    joining: Weights | None = None  # those of the last step before; they are not saved
    viscosities: list[float] = field(default_factory=list)  # at each step, of one that is learned
    hurried: bool = False  # whether the budget took away steps
    spurious: Any = None  # the mask of the readings that were left out; a resumed run finds them again
    without_momentum: bool = False  # whether it was left out, as no steady flow could meet the readings


class Course:
    """Build it before giving the network the weights of an earlier run, since it may need the first ones."""

    def __init__(self, problem: Problem, holdout: HoldOut, start: Progress) -> None:
        self.problem, self.holdout, recipe, net = problem, holdout, problem.recipe, problem.net
        self.adaptive = recipe.schedule == "adaptive"
        # An eddy viscosity bends the flow to reach a traverse that joins late, so that flow is only a check.
        self.retrains = (
            net.has_eddy_viscosity and holdout.traverse and self.adaptive and len(recipe.stages) == 1
        )
        self.first_weights = copy.deepcopy(net.state_dict())
        self.steps = [max(round(stage.steps * self._effort()), 1) for stage in recipe.stages]
        self.viscosities = list(start.viscosities)

        self.clock = clock = Clock(self.steps, recipe.pace.review, start.share, problem.case.settings.budget)
        self.release = Release(clock, holdout.until, recipe.pace.averaged, self._join, start.withheld)
        self.screening = Screening(
            clock, net, problem.samples, recipe.pace.screenings, self._judged, self._select
        )
        self.monitor = Monitor(clock, net, problem.samples, self._watched())
        self.balance = Balance(
            clock, self.monitor, problem.model, problem.measured, problem.equations.priors, recipe.balance
        )
        self.decay = WeightDecay(self._decay)
        points = net.tensor(problem.near_field.uniform_points(_SIZING_POINTS))
        self.steadiness = Steadiness(
            clock, problem.model, lambda: problem.equations.unmet(points)["momentum"], recipe.pace
        )
        self.reviews: list[Review] = [Rescale(clock, problem.equations, points)]
        if self.adaptive:
            pace = Pace(clock, self.monitor, self.balance, recipe.pace, early=problem.closure is None)
            self.reviews += [self.screening, self.monitor, self.balance, pace]
            if net.walls:
                self.reviews.append(Tolerance(clock, self.monitor, problem.measured, recipe.bodies.tolerance))
            if problem.box.steady and problem.closure is None and recipe.physics_weight:
                self.reviews.append(self.steadiness)

    def run(self, callbacks: Sequence[Any]) -> Progress:
        """Train, until the last stage ends, one of the `callbacks` sets `stop_training`, or Ctrl-C comes."""
        model, recipe, clock, end = self.problem.model, self.problem.recipe, self.clock, StageEnd(self.clock)
        model.train_state.step = round(clock.share / clock.stride)
        self._select()
        if clock.share:
            if self.adaptive and clock.share >= min(recipe.pace.screenings, default=2):
                self.screening.screen()
            for each in self.reviews:
                each.review()
        callbacks = [*self._callbacks(), *callbacks, end]
        with self.decay.acting_on(self.problem.net):
            for index in clock.stages_left:
                stage = recipe.stages[index]
                if len(clock.stages_left) > 1:
                    mark(model, stage.optimiser)
                most = math.ceil(self.steps[index] * (recipe.pace.slowest if self.adaptive else 1))
                model.run([stage.model_copy(update={"steps": most})], callbacks)
                if end.stopped or model.interrupted:
                    break
        share = clock.share if model.interrupted else 1.0  # even if a callback ended it early
        return Progress(
            share,
            self.release.withheld,
            self.release.joining,
            self.viscosities,
            clock.hurried,
            self.screening.spurious,
            self.steadiness.abandoned,
        )

    def _callbacks(self) -> list[Any]:
        problem, clock, pace = self.problem, self.clock, self.problem.recipe.pace
        callbacks = [clock, self.release, FreshPoints(clock), *self.reviews]
        if self.adaptive:
            slowly = pace.eddy_warm_up * sum(self.steps) if problem.net.has_eddy_viscosity else 0
            callbacks += [LearningRate(clock, max(pace.warm_up, slowly)), self.decay]
        if problem.net.constants is not None:
            callbacks.append(ViscosityRecord(problem.scales.viscosity, self.viscosities))
        return callbacks

    def _effort(self) -> float:
        """The steps that this problem needs, over those of a plane flow of a period or two."""
        if not self.adaptive:
            return 1.0
        pace = self.problem.recipe.pace
        for_record = float(np.clip(np.sqrt(self.problem.samples.periods / 2), 1, pace.most_effort))
        return for_record * (pace.effort_3d if self.problem.net.space == 3 else 1)

    @property
    def _joined(self) -> bool:
        return self.release.withheld is not None

    def _select(self) -> None:
        self.problem.use(~self.holdout.held | self._joined, self.screening.spurious)
        self.monitor.watch(self._watched())

    def _watched(self) -> np.ndarray:
        return (~self.holdout.held | (self.retrains and self._joined)) & ~self.screening.spurious

    def _judged(self) -> np.ndarray:
        """Across a gap in the readings, a miss is the fit's fault, and is what the hold-out has to show."""
        held = self.holdout.held
        return ~held | (self._joined or (not self.holdout.traverse and held.sum() >= _MANY_HELD))

    def _join(self) -> None:
        self._select()
        if self.retrains:
            self.problem.net.load_state_dict(self.first_weights)
            self.balance.reset()
            self.clock.restart_stage()

    def _decay(self) -> float:
        if not self.clock.stochastic:
            return 0.0
        if self.retrains and not self._joined:  # it would erase the flow where the traverse is missing
            return 0.0
        variance = self.monitor.noise**2 / self.monitor.count
        return self.problem.recipe.balance.decay * variance * self.balance.engaged
