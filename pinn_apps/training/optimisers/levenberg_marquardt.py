"""Damped Gauss-Newton steps with geodesic acceleration (Transtrum and Sethna, 2012)."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from pinn_apps.errors import InputError
from pinn_apps.training.jacobian import Term
from pinn_apps.training.least_squares import LeastSquares, gram, losses
from pinn_apps.training.optimisers.base import Optimiser

_PROBE = 0.1  # the fraction of a step over which its curvature is measured
_TRIES = 20
_WORTHWHILE = 0.92  # a correction that leaves more than this share of the loss is the last


class LevenbergMarquardt(Optimiser):
    """An optimiser for `dde.Model.compile`, on a model whose data are `JetData`. No step raises the loss.

    The damping starts at `damping` times the loss's square root, so a good start takes long steps at once.
    The last layer, in which the residuals are nearly linear, gets `output_damping` times as much.
    A step is refined by up to `corrections` more solves with the same Jacobian.
    With `single`, that Jacobian is in single precision until its rounding outgrows the damping.
    """

    def __init__(
        self,
        model: Any,
        damping: float = 2e-3,
        relax: float = 2.5,
        tighten: float = 3.0,
        output_damping: float = 1.0,
        corrections: int = 0,
        single: bool = False,
    ) -> None:
        if not output_damping > 0:
            raise InputError("output_damping must be above 0")
        super().__init__(model.trainable(), {"damping": None, "single": single})
        self.problem = LeastSquares(model)
        self.first_damping, self.relax, self.tighten = damping, relax, tighten
        self.corrections, last = range(corrections), model.net.layers[-1]
        self._shares = torch.cat(
            [
                last.new_full([each.numel()], output_damping if each is last else 1)
                for each in model.trainable()
            ]
        )

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        residuals, jacobian = self.problem.linearised(torch.float32 if group["single"] else None)
        loss, start = float(residuals @ residuals), torch.cat([each.flatten() for each in group["params"]])
        normal, gradient = gram(jacobian), residuals.to(jacobian) @ jacobian
        diagonal = normal.diagonal().clone()
        damping = first = group["damping"] or self.first_damping * loss**0.5

        def residuals_after(step: Tensor) -> Tensor:
            self._take(start + step)
            return self.problem.residuals()

        for _ in range(_TRIES):
            penalty = (damping * self._shares).to(normal)
            torch.add(diagonal, penalty, out=normal.diagonal())
            factor, failed = torch.linalg.cholesky_ex(normal)
            if failed:
                group["single"] = False
            else:
                step = -_solve(factor, gradient)
                slope = (residuals_after(_PROBE * step) - residuals) / _PROBE
                step -= _solve(factor, (slope.to(step) - jacobian @ step) @ jacobian) / _PROBE
                step, reached, terms = self._corrected(step, residuals_after, jacobian, factor, penalty)
                if reached < loss:
                    self._take(start + step)
                    group["damping"], self.problem.data.latest_losses = damping / self.relax, losses(terms)
                    return
            damping *= self.tighten
        residuals_after(0 * start)
        group["damping"], self.problem.data.latest_losses = first, losses(self.problem.latest)

    def _corrected(
        self,
        step: Tensor,
        residuals_after: Callable[[Tensor], Tensor],
        jacobian: Tensor,
        factor: Tensor,
        penalty: Tensor,
    ) -> tuple[Tensor, float, list[Term]]:
        """The best step, with its loss. A correction meets the damped equations at the step's end."""
        residuals = residuals_after(step)
        loss, terms = float(residuals @ residuals), self.problem.latest
        for _ in self.corrections:
            trial = step - _solve(factor, residuals.to(step) @ jacobian + penalty * step)
            residuals = residuals_after(trial)
            before, reached = loss, float(residuals @ residuals)
            if reached < before:
                step, loss, terms = trial, reached, self.problem.latest
            if not reached < _WORTHWHILE * before:
                break
        return step, loss, terms

    def _take(self, weights: Tensor) -> None:
        torch.nn.utils.vector_to_parameters(weights, self.param_groups[0]["params"])


def _solve(factor: Tensor, vector: Tensor) -> Tensor:
    half = torch.linalg.solve_triangular(factor, vector[:, None], upper=False)
    return torch.linalg.solve_triangular(factor.T, half, upper=True)[:, 0]
