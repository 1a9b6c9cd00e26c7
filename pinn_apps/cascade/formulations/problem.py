"""A case and a recipe, stated to DeepXDE: what every formulation shares."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from torch import Tensor

from geometry.passage.channel import CascadeChannel
from geometry.passage.row import to_xy
from pinn_apps.callbacks.boundary_switch import BoundarySwitch, Switch
from pinn_apps.callbacks.geometry_weights import GeometryWeights
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.formulations.solution import Solution
from pinn_apps.cascade.formulations.weight_fields import WEIGHT_FIELDS, newly_exposed
from pinn_apps.cascade.recipe import CascadeRecipe
from pinn_apps.cascade.trust.monitor import Monitor
from pinn_apps.cascade.trust.stopping import StoppingRule
from pinn_apps.cascade.trust.verdict import Verdict
from pinn_apps.errors import InputError
from pinn_apps.physics.field import Field
from pinn_apps.settings import call_with_options, choose, require_known
from pinn_apps.training.data import Condition, JetData, as_pde
from pinn_apps.training.model import Model, mark


class CascadeProblem:
    """A subclass names its network and loss terms, and writes `equations`, `conditions` and `monitor`.

    It may bring its own `start`, `continuation`, `supervisors` and `post_process`.
    """

    network: ClassVar[type[Any]]  # a CascadeNetwork, made from a case and hidden widths
    channel_type: ClassVar[type[CascadeChannel]] = CascadeChannel
    takes_displacement: ClassVar[bool] = False  # whether it lets that of a viscous case out of the wall
    equation_names: tuple[str, ...]
    condition_names: ClassVar[tuple[str, ...]]
    # Whether a solved flow minimises the loss of a problem posed afresh from its case and recipe alone.
    # A design takes its gradients from that.
    gives_gradients: ClassVar[bool] = False

    def __init__(self, case: CascadeCase, recipe: CascadeRecipe) -> None:
        for name in recipe.weights:
            require_known("loss term", name, [*self.equation_names, *self.condition_names])
        self.case, self.recipe, self.points = case, recipe, recipe.points
        self.channel, self.row_before = self.channel_type(case.row), case.row
        self.net = self.network(case, recipe.hidden)
        pde = as_pde(self.net, self.equations)
        data = JetData(self.channel, pde, self.equation_names, self.conditions(), self.points)
        self.model = Model(data, self.net, recipe.weights)

    def equations(self, x: Tensor, outputs: list[Field]) -> list[Tensor]:
        raise NotImplementedError

    def conditions(self) -> list[Condition]:
        raise NotImplementedError

    def monitor(self) -> Monitor:
        """With the checks that suit this formulation's physics."""
        raise NotImplementedError

    def supervisors(self, monitor: Monitor, warm: bool, cold: bool) -> list[Any]:
        """The callbacks that follow the monitor: stopping rules, and those of the recipe."""
        return self.callbacks()

    def own_callbacks(self) -> dict[str, Callable[..., Any]]:
        """Makers of those callbacks in its recipes that need something of this formulation, by name."""
        return {}

    def start(self) -> None:
        """Give the network its first weights, when the user names none and does not ask for random ones."""

    def continuation(self, steps: Sequence[Any]) -> Iterator[Switch]:
        """The easier cases that a recipe lists for `BoundarySwitch`, and then the real one."""
        raise NotImplementedError

    def post_process(self, solution: Solution) -> Solution:
        return solution

    def condition(self, name: str, z: np.ndarray, residual: Callable[[Tensor], Tensor]) -> Condition:
        return Condition(name, self.channel, to_xy(z), residual, strided=True)

    def solve(
        self,
        callbacks: Sequence[Any] = (),
        weights: Mapping[str, np.ndarray] | None = None,
        cold: bool = False,
        after: Solution | None = None,
    ) -> Solution:
        """Train from `weights`, from random ones if `cold`, and else from `start`.

        `after` is an earlier part of the same solve, whose history and count of steps go on.
        """
        model, monitor = self.model, self.monitor()
        own = self.supervisors(monitor, weights is not None, cold)
        if after is not None:
            model.history, model.train_state.step = after.history, after.history.steps
        if weights is not None:
            self.net.adopt(weights)
        elif not cold:
            self.start()
        first_rule = next((i for i, each in enumerate(own) if isinstance(each, StoppingRule)), len(own))
        try:
            self._train([monitor, *own[:first_rule], *callbacks, *own[first_rule:]])
        except KeyboardInterrupt:  # between stages; within one, the model catches it
            model.interrupted = True
        verdict: Verdict = monitor.check()
        self.net.adopt(monitor.weights)
        by_rule = any(each.fired for each in own if isinstance(each, StoppingRule))
        cut_short = model.interrupted or (model.stop_training and not by_rule)
        return self.post_process(
            Solution(
                self.net, self.recipe, model.history, verdict, verdict.survey, model.interrupted, cut_short
            )
        )

    def callbacks(self, continue_when: Callable[[], bool] = lambda: True) -> list[Any]:
        """The recipe's callbacks. The continuation begins as soon as `continue_when()`."""

        def switch(
            continuation: Sequence[Any] = (), steps: int = 1000, tolerance: float = 0.0, path: Any = None
        ) -> BoundarySwitch:
            # `path` is the key in recipes and runs of release 0.1.
            cases = self.continuation(continuation if path is None else path)
            return BoundarySwitch(cases, steps, tolerance, lambda _: continue_when())

        def weights(field: str, exposed: float = 0.0, **options: float) -> GeometryWeights:
            function = choose("weight field", field, WEIGHT_FIELDS)

            def at(x: np.ndarray) -> np.ndarray:
                row = self.channel.row
                base = call_with_options(f"weight field {field}", function, row, x, **options)
                return base * (1 + exposed * newly_exposed(row, self.row_before, x)) if exposed else base

            return GeometryWeights(at)

        bound: dict[str, Any] = {"BoundarySwitch": switch, "GeometryWeights": weights, **self.own_callbacks()}
        callbacks = self.recipe.build_callbacks(bound)
        for callback in callbacks:
            if isinstance(callback, GeometryWeights):  # now, so that starts are compared on the real loss
                callback.set_model(self.model)
        return callbacks

    def _train(self, callbacks: Sequence[Any]) -> None:
        """Stage after stage of the recipe, until a callback says stop."""
        model = self.model
        for index, stage in enumerate(self.recipe.stages):
            self.net.widen([width + stage.widen for width in self.recipe.hidden])
            if stage.points:
                self._draw_points(stage.points)
            if index:
                change = "wider network" if stage.widen else "new points" if stage.points else stage.optimiser
                mark(model, change)
            model.run([stage], callbacks)
            if model.stop_training or model.interrupted:
                return

    def _draw_points(self, count: int) -> None:
        data = self.model.data
        self.points = data.num_domain = count
        conditions = self.conditions()
        data.bcs[: len(conditions)] = conditions  # a user's callback may have added its own
        data.resample_train_points(True, True)


def speed_fractions(steps: Sequence[float]) -> tuple[float, ...]:
    """A continuation through these fractions of the speed, and then the whole."""
    if not (isinstance(steps, Sequence) and all(isinstance(f, float | int) and 0 < f < 1 for f in steps)):
        raise InputError(
            "the continuation of BoundarySwitch must list fractions of the speed, between 0 and 1"
        )
    return (*steps, 1.0)
