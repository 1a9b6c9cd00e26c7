"""A DeepXDE model that runs the stages of a recipe."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from geometry.backend import dde
from pinn_apps.errors import InputError
from pinn_apps.settings import call_with_options, choose
from pinn_apps.training import checkpoints
from pinn_apps.training.data import JetData
from pinn_apps.training.history import History
from pinn_apps.training.network import JetNetwork
from pinn_apps.training.optimisers import OPTIMISERS
from pinn_apps.training.optimisers.base import Optimiser
from pinn_apps.training.optimisers.lbfgs import Lbfgs
from pinn_apps.training.optimisers.levenberg_marquardt import LevenbergMarquardt
from pinn_apps.training.recipe import Stage
from pinn_apps.training.recorder import STEPS_UNREAD, Recorder, TrainState

_TENSORFLOW_LOSSES = (
    dde.losses.mean_absolute_percentage_error,
    dde.losses.softmax_cross_entropy,
    dde.losses.zero,
)


class Model(dde.Model):
    """`weights` gives loss weights by name; a term that it leaves out has weight 1."""

    def __init__(self, data: JetData, net: JetNetwork, weights: Mapping[str, float]) -> None:
        super().__init__(data, net)
        self.loss_weights: Any = [weights.get(name, 1.0) for name in data.loss_names]
        self.train_state, self.history = TrainState(net), History()
        self.planned_steps = 0  # the step at which training ends at the latest, for a progress bar
        self.interrupted = False
        self.loss: Any = "MSE"
        self.recorder = Recorder(net)
        self._uploaded: tuple[np.ndarray, list[float], Tensor, Tensor] | None = None
        self._build: Callable[[Model], torch.optim.Optimizer] | None = None  # made `opt`, if a stage did

    def run(self, stages: Sequence[Stage], callbacks: Sequence[Any] = ()) -> None:
        """One call of `train` for each stage. `stop_training` ends a stage, and Ctrl-C all of them.

        After Ctrl-C, `interrupted` is set and the network holds the weights of the last whole step.
        """
        builders = [_builder(stage) for stage in stages]
        _refuse_unfit(callbacks)
        # A user's callback may read the losses at any step.
        watched = any(not type(each).__module__.startswith("pinn_apps.") for each in callbacks)
        period = 1 if watched or self.net.layers[0].is_cpu else STEPS_UNREAD
        self.planned_steps = max(self.planned_steps, self.train_state.step + sum(s.steps for s in stages))
        for stage, build in zip(stages, builders, strict=True):
            if self.interrupted:
                return
            self.recorder = recorder = Recorder(self.net, period)
            try:
                self.compile(build(self), verbose=0)
                self._build = build
                if len(stages) > 1:
                    mark(self, stage.optimiser)
                self.train(
                    stage.steps, display_every=sys.maxsize, callbacks=[recorder, *callbacks], verbose=0
                )
            except KeyboardInterrupt:
                self.interrupted = True
                self.net.requires_grad_()
            if self.interrupted or recorder.diverged:
                recorder.go_back()

    def trainable(self) -> list[Tensor]:
        return [*self.net.parameters(), *self.external_trainable_variables]

    def compile(
        self,
        optimizer: Any,
        lr: float | None = None,
        loss: Any = None,
        metrics: Any = None,
        decay: Any = None,
        loss_weights: Sequence[float] | None = None,
        external_trainable_variables: Any = None,
        verbose: int = 1,
    ) -> None:
        """DeepXDE's, but the loss, its weights and the external variables stay until they are given anew.

        So what a callback compiles holds in later stages too. Given `opt`, that optimiser starts afresh.
        """
        self.loss = self.loss if loss is None else loss
        if (external := external_trainable_variables) is not None:
            self.external_trainable_variables = external if isinstance(external, list) else [external]
        if optimizer is not self.opt:
            self._build = None
        elif self._build is not None:
            optimizer = self._build(self)
        self._refuse_unsupported(optimizer, lr, metrics, decay)
        if lr is not None and not isinstance(optimizer, str):
            for group in optimizer.param_groups:
                group["lr"] = lr
        weights = self.loss_weights if loss_weights is None else list(loss_weights)
        external = self.external_trainable_variables
        super().compile(optimizer, lr, self.loss, None, decay, weights, external, verbose=verbose)

    def save(self, save_path: str, protocol: str = "backend", verbose: int = 0) -> str:
        if protocol != "backend":
            raise InputError(f"a checkpoint cannot be saved with the protocol {protocol}: leave that out")
        path = f"{save_path}-{self.train_state.iteration}.pt"
        checkpoints.write(self, path)
        if verbose:
            print(f"Step {self.train_state.step}: saved the model to {path}")
        return path

    def restore(self, save_path: str, device: Any = None, verbose: int = 0) -> None:
        """The weights, from any stage. The optimiser goes on too if it is of the kind that was saved."""
        checkpoint = checkpoints.read(save_path, self.net.layers[0].device)
        checkpoints.set_weights(self, checkpoint)
        self.recorder.watch(self.net)
        if self._build is not None:  # a wider network has other parameters
            self.compile(self.opt, verbose=0)
        checkpoints.set_optimiser(self.opt, checkpoint)
        if verbose:
            print(f"Restored the model from {save_path}")

    def _test(self, verbose: int = 1) -> None:
        self.recorder.catch_up()
        super()._test(verbose)

    def _train_step(self, inputs: np.ndarray, targets: Any, auxiliary_vars: Any) -> None:
        """DeepXDE sends the points and the loss weights to a GPU at each step, unless they are there."""
        weights, net = self.loss_weights, self.net
        if (
            net.layers[0].is_cpu
            or isinstance(self.opt, Lbfgs | LevenbergMarquardt)  # these read the weights on the host
            or not self.data.takes_jets
            or weights is None
            or len(weights) != len(self.data.loss_names)
        ):
            super()._train_step(inputs, targets, auxiliary_vars)
            return
        sent = self._uploaded
        if sent is None or sent[1] != weights or not (sent[0] is inputs or len(sent[0]) == len(inputs) == 0):
            self._uploaded = sent = inputs, list(weights), net.tensor(inputs), net.tensor(weights)
        self.loss_weights = sent[3]
        try:
            super()._train_step(sent[2].detach(), targets, auxiliary_vars)
        finally:
            self.loss_weights = weights

    def _refuse_unsupported(self, optimizer: Any, lr: float | None, metrics: Any, decay: Any) -> None:
        try:
            functions = dde.losses.get(self.loss if isinstance(self.loss, list | tuple) else [self.loss])
        except KeyError, ValueError:
            raise InputError(f"DeepXDE has no loss called {self.loss}") from None
        if any(each in _TENSORFLOW_LOSSES for each in functions):
            raise InputError(f"DeepXDE has the loss {self.loss} only for TensorFlow")
        if dde.losses.mean_l2_relative_error in functions:
            raise InputError(f"the loss {self.loss} divides by the target, which is zero for a residual")
        if isinstance(optimizer, LevenbergMarquardt) and set(functions) != {dde.losses.mean_squared_error}:
            raise InputError("levenberg-marquardt takes only the loss MSE: for another, use other optimisers")
        if isinstance(optimizer, Optimiser) and "lr" not in optimizer.defaults and (lr or decay):
            raise InputError(f"{type(optimizer).__name__} has no learning rate, so it takes no lr or decay")
        if metrics:
            raise InputError("metrics are not supported: there is no known solution to measure against")
        if self.net.regularizer is not None:
            raise InputError("net.regularizer is not supported: add the penalty as a condition")


def mark(model: Any, label: str) -> None:
    """Note an event in the loss history. A plain `dde.Model` keeps none."""
    if isinstance(model, Model):
        model.recorder.catch_up()
        model.history.events.append((model.history.steps, label))


def _builder(stage: Stage) -> Callable[[Model], torch.optim.Optimizer]:
    build = choose("optimiser", stage.optimiser, OPTIMISERS)
    return lambda model: call_with_options(f"optimiser {stage.optimiser}", build, model, **stage.options)


def _refuse_unfit(callbacks: Sequence[Any]) -> None:
    for callback in callbacks:
        if not isinstance(callback, dde.callbacks.Callback):
            raise InputError(f"{callback!r} is not an instance of deepxde.callbacks.Callback")
        if type(callback) is dde.callbacks.MovieDumper:
            raise InputError(
                "MovieDumper draws only functions of one variable, and a flow has two or more: "
                "record values along a line with OperatorPredictor"
            )
