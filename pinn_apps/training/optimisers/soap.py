"""SOAP (Vyas and others, 2024): Adam in the eigenbases of each layer's gradient covariances."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from pinn_apps.training.optimisers.base import Optimiser


class Soap(Optimiser):
    """An optimiser for `dde.Model.compile`. Layers of one shape are updated together, in batched products.

    `memory` is the decay of the second moments and covariances. The bases follow every `refresh` steps.
    With `recent`, the momentum reaches back over that share of the steps so far, until it is `momentum`.
    The share `newest` of a step comes from the gradient itself, which damps a long momentum's swings.
    No entry of a step, in those bases, passes `limit` times the rate: a long momentum can outlast its scale.
    The first parameter's rate is `first` times the others'.
    """

    def __init__(
        self,
        parameters: Iterable[Tensor],
        rate: float = 3e-3,
        momentum: float = 0.95,
        memory: float = 0.99,
        refresh: int = 10,
        recent: float | None = None,
        newest: float = 0.0,
        limit: float = math.inf,
        first: float = 1.0,
    ) -> None:
        super().__init__(parameters, {"lr": rate})
        self.momentum, self.memory, self.refresh = momentum, memory, refresh
        self.recent, self.newest, self.limit = recent, newest, limit
        alike = defaultdict(list)
        for index, parameter in enumerate(self.param_groups[0]["params"]):
            alike[parameter.shape, 1.0 if index else first].append(parameter)
        self.stacks = [_Stack(layers) for layers in alike.values()]
        self.factors = [factor for _, factor in alike]
        self.count = 0

    def state_dict(self) -> dict[str, Any]:
        moments = [{k: v for k, v in vars(stack).items() if k != "layers"} for stack in self.stacks]
        return super().state_dict() | {"state": {"count": self.count, "moments": moments}}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict | {"state": {}})
        self.count = state_dict["state"]["count"]
        for stack, moments in zip(self.stacks, state_dict["state"]["moments"], strict=True):
            vars(stack).update(moments)

    def step(self, closure: Callable[[], Any]) -> Any:  # type: ignore[override]
        loss = closure()
        # The weight of this gradient in the mean of them all, which therefore has no bias.
        share = (1 - self.momentum) / (1 - self.momentum ** max(self.count, 1))
        if self.recent is not None:
            share = max(share, 1 / (1 + self.recent * self.count))
        unbias = (1 - self.memory**self.count) ** 0.5
        with torch.no_grad():
            for stack, factor in zip(self.stacks, self.factors, strict=True):
                gradient = stack.observe(self.memory)
                if self.count:
                    step = stack.direction(gradient, share, self.memory, self.newest)
                    step.clamp_(-self.limit / unbias, self.limit / unbias)
                    stack.descend(step, self.param_groups[0]["lr"] * factor * unbias)
                if self.count % self.refresh == 0:
                    stack.turn_bases(exactly=not self.count)
        self.count += 1
        return loss


class _Stack:
    """Layers of one shape, with their moments held in the turned bases."""

    def __init__(self, layers: Sequence[Tensor]) -> None:
        self.layers = layers
        self.mean = layers[0].new_zeros(len(layers), *torch.atleast_2d(layers[0]).flatten(1).shape)
        self.square = torch.zeros_like(self.mean)
        self.rows, self.columns = self.mean @ self.mean.mT, self.mean.mT @ self.mean
        self.left, self.right = torch.zeros_like(self.rows), torch.zeros_like(self.columns)

    def observe(self, memory: float) -> Tensor:
        """The layers' gradients, once they have joined the covariances."""
        gradients = [torch.zeros_like(layer) if layer.grad is None else layer.grad for layer in self.layers]
        gradient = torch.stack(gradients).view_as(self.mean)
        self.rows.baddbmm_(gradient, gradient.mT, beta=memory)
        self.columns.baddbmm_(gradient.mT, gradient, beta=memory)
        return gradient

    def direction(self, gradient: Tensor, share: float, memory: float, newest: float) -> Tensor:
        """Adam's, in the turned bases, once the gradient has joined the moments."""
        turned = self.left.mT.bmm(gradient).bmm(self.right)
        step = self.mean.lerp_(turned, share).lerp(turned, newest)
        self.square.lerp_(turned.square_(), 1 - memory)
        return step.div_(self.square.sqrt().add_(1e-12))

    def descend(self, direction: Tensor, rate: float) -> None:
        changes = self.left.bmm(direction).bmm(self.right.mT).view(-1, *self.layers[0].shape)
        for layer, change in zip(self.layers, changes.unbind(), strict=True):
            layer.sub_(change, alpha=rate)

    def turn_bases(self, exactly: bool) -> None:
        """To the covariances' eigenvectors, or one power iteration towards them."""
        mean = self.left @ self.mean @ self.right.mT
        self.left, self.right = (
            torch.linalg.eigh(covariance.double().nan_to_num(0, 0, 0))[1].flip(2).to(basis)
            if exactly
            else torch.linalg.qr(covariance @ basis)[0]
            for covariance, basis in ((self.rows, self.left), (self.columns, self.right))
        )
        self.mean = self.left.mT @ mean @ self.right
