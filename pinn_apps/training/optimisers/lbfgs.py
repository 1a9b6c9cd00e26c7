"""L-BFGS, one iteration a step, in the matrix form of Byrd, Nocedal and Schnabel (1994).

Stepped like that, torch's own evaluates the loss twice an iteration, and its loop over the history takes
longer than the loss once the history is long enough to pay. With `history: full` it is the self-scaled
BFGS of Oren and Luenberger (1974), which suits a network of a thousand weights.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from pinn_apps.errors import InputError
from pinn_apps.training.optimisers.base import Optimiser

_SUFFICIENT_DECREASE, _BACKTRACK, _TRIES = 1e-4, 0.4, 20
_STILL_STEEP, _LENGTHEN = 0.9, 4.0
_MOST_WEIGHTS = 10_000  # for a full history, which stores their square


class Lbfgs(Optimiser):
    """No step raises the loss. Once `history` pairs are stored, the older half is forgotten."""

    def __init__(self, model: Any, history: int | str = 200) -> None:
        if history == "full":
            if (count := sum(each.numel() for each in model.trainable())) > _MOST_WEIGHTS:
                raise InputError(
                    f"a full history of l-bfgs takes at most {_MOST_WEIGHTS} weights, and the network has "
                    f"{count}: give history a number, such as 200"
                )
        elif not isinstance(history, int) or history < 2:
            raise InputError(f"the history of l-bfgs must be full or a whole number above 1, not {history}")
        super().__init__(model.trainable(), {})
        self.model, self.history = model, history

    def step(self, closure: Callable[[], Tensor]) -> None:  # type: ignore[override]
        parameters, memory = self.param_groups[0]["params"], self.learned
        start = parameters_to_vector(parameters).detach()

        def evaluate(weights: Tensor) -> tuple[float, Tensor]:
            vector_to_parameters(weights, parameters)
            loss = float(closure().detach())
            parts = (torch.zeros_like(each) if each.grad is None else each.grad for each in parameters)
            return loss, parameters_to_vector(parts).double()

        if not self._unchanged(memory.get("left"), start):
            memory["loss"], memory["gradient"] = evaluate(start)
        elif memory["stalled"]:
            return
        pairs, gradient = memory.setdefault("pairs", self._no_pairs()), memory["gradient"]
        if pairs.count:
            direction = -pairs.inverse_hessian_times(gradient)
        else:
            direction = -gradient / gradient.abs().sum().clamp(min=1)
        shortened = False
        for _ in range(_TRIES):
            weights = start + direction.to(start.dtype)
            loss, new_gradient = evaluate(weights)
            slope = min(float(gradient @ direction), 0)
            if loss < memory["loss"] + _SUFFICIENT_DECREASE * slope:
                if not shortened and new_gradient @ direction < _STILL_STEEP * slope:
                    direction = direction * _LENGTHEN
                    continue
                change = new_gradient - gradient
                if direction @ change > 1e-8 * direction.norm() * change.norm():
                    pairs.add(direction, change)
                memory.update(loss=loss, gradient=new_gradient, stalled=False)
                break
            direction, shortened = direction * _BACKTRACK, True
        else:  # try again down the gradient, unless that is what just failed
            evaluate(weights := start)
            memory["stalled"], pairs.count = not pairs.count, 0
        memory["left"] = weights.clone(), self.model.data.train_x, self._statement()

    def state_dict(self) -> dict[str, Any]:
        pairs = self.learned.get("pairs")
        return super().state_dict() | {"state": {} if pairs is None else vars(pairs)}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        pairs, stored = self._no_pairs(), state_dict["state"]
        if stored.get("most") == getattr(pairs, "most", None):  # a history of the same length
            vars(pairs).update(stored)
        super().load_state_dict(state_dict | {"state": {"pairs": pairs}})

    def _no_pairs(self) -> _Pairs | _Matrix:
        return _Pairs(self.history) if isinstance(self.history, int) else _Matrix()

    def _unchanged(self, left: Any, weights: Tensor) -> bool:
        """Whether the last loss and gradient still hold: a callback may have changed the problem since."""
        if left is None or left[1] is not self.model.data.train_x or left[2] != self._statement():
            return False
        return torch.equal(left[0], weights)

    def _statement(self) -> list[Any]:
        """All but the points that the loss depends on."""
        weights, data = self.model.loss_weights, self.model.data
        return [data.pde, *data.point_weights, *([] if weights is None else weights)]


class _Pairs:
    """The steps s and the changes of gradient y, as rows, with the upper triangle of their products."""

    def __init__(self, most: int) -> None:
        self.most, self.count = most, 0

    def add(self, s: Tensor, y: Tensor) -> None:
        if not self.count:
            self.s, self.y = s.new_zeros(2, self.most, len(s))
            self.products = s.new_zeros(self.most, self.most)
        if self.count == self.most:
            self.count = kept = self.most // 2
            self.s[:kept], self.y[:kept] = self.s[-kept:], self.y[-kept:]
            self.products[:kept, :kept] = self.products[-kept:, -kept:]
        n = self.count
        self.s[n], self.y[n], self.count = s, y, n + 1
        self.products[: n + 1, n] = self.s[: n + 1] @ y

    def inverse_hessian_times(self, gradient: Tensor) -> Tensor:
        n = self.count
        s, y, products = self.s[:n], self.y[:n], self.products[:n, :n]
        first = torch.linalg.solve_triangular(products, (s @ gradient)[:, None], upper=True)[:, 0]
        scaled = (gradient - first @ y) * products[-1, -1] / (y[-1] @ y[-1])
        right = products.diagonal() * first - y @ scaled
        return scaled + torch.linalg.solve_triangular(products.T, right[:, None], upper=False)[:, 0] @ s


class _Matrix:
    """The whole inverse Hessian. It is enlarged whenever a step finds less curvature than it predicted."""

    count = 0
    gradient: Tensor  # the last one given
    predicted: Tensor  # its square, in the metric of the inverse Hessian

    def add(self, s: Tensor, y: Tensor) -> None:
        curvature, growth = s @ y, 1.0
        if self.count:
            growth = max(1.0, float((s @ self.gradient) ** 2 / self.predicted / curvature))
        else:
            self.inverse = torch.diag(torch.ones_like(s) * curvature / (y @ y))
        self.count += 1
        image = growth * (self.inverse @ y)
        half = ((1 + y @ image / curvature) * s / 2 - image) / curvature
        self.inverse.addmm_(torch.stack([half, s], 1), torch.stack([s, half]), beta=growth)

    def inverse_hessian_times(self, gradient: Tensor) -> Tensor:
        product = self.inverse @ gradient
        self.gradient, self.predicted = gradient, gradient @ product
        return product
