"""A model's loss as a vector of residuals, whose squared norm it is, with the Jacobian of that vector."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from geometry.backend import dde
from pinn_apps.training.conditions import promises_strided, reads_values_only
from pinn_apps.training.jacobian import Pass, Term, autograd_pass, columns, fill_blocks, jet_pass
from pinn_apps.training.network import JetNetwork

_DAMPING = 1e-8  # over the mean diagonal of J'J: some weights have no effect on the residuals
_ALL = slice(None)


class LeastSquares:
    """Reads the points, conditions and loss weights of a model on `JetData` afresh at every call."""

    def __init__(self, model: Any) -> None:
        self.model, self.data = model, model.data
        self.net: JetNetwork = model.net
        self.latest: list[Term] = []  # from the last call of `residuals`
        self._jacobian = self.net.tensor([])  # reused: fresh memory of this size costs page faults
        self._proven: list[Any] = []  # the pde and conditions that promise to be strided, and were found so

    @torch.no_grad()
    def residuals(self) -> Tensor:
        self.latest = self._terms()[0]
        return _joined(self.latest)

    @torch.no_grad()
    def linearised(self, dtype: torch.dtype | None = None) -> tuple[Tensor, Tensor]:
        """The residuals and their Jacobian, until the next call. `dtype` is the Jacobian's, if it differs.

        Its columns follow `net.parameters()`, and then the model's external trainable variables.
        """
        with torch.enable_grad():
            terms, passes = self._terms()
        residuals, external = _joined(terms), self.model.external_trainable_variables
        own = sum(each.numel() for each in self.net.parameters())
        shape = len(residuals), own + sum(each.numel() for each in external)
        if (self._jacobian.shape, self._jacobian.dtype) != (shape, dtype or residuals.dtype):
            self._jacobian = residuals.new_empty(shape, dtype=dtype)
        inner, outer = self._jacobian[:, :own], self._jacobian[:, own:].zero_()
        for term, block in zip(terms, inner.split([term.error.numel() for term in terms]), strict=True):
            term.block = block
        coupled = [source for one in passes for source in fill_blocks(self.net, one, self._proven)]
        self._proven = [t.source for t in terms if promises_strided(t.source) and t.source not in coupled]

        if (unknowns := self.net.unknowns()) or external:
            blocks = [columns(self.net, inner)[name] for name in unknowns]
            blocks += outer.split([each.numel() for each in external], 1) if external else []
            _add_unknowns(terms, [*unknowns.values(), *external], blocks)
        return residuals, self._jacobian

    def _terms(self) -> tuple[list[Term], list[Pass]]:
        """The equations and then the conditions, and the passes of the network that they come from."""
        data, net, passes = self.data, self.net, []

        def record(outputs: Tensor, one: Pass) -> Tensor:
            passes.append(one)
            return outputs

        def traced(x: Tensor) -> Tensor:
            return record(*autograd_pass(net, x))

        forward, linearising = (traced, True) if torch.is_grad_enabled() else (net, False)
        if data.takes_jets:
            x, points = data.encoded(net, interior=True)
            errors = data.equation_errors(x, net.split(record(*jet_pass(net, points))))
        else:
            errors = data.autograd_equation_errors(net, forward)
        terms = [Term(data.pde, error, _ALL) for error in errors]
        if passes:
            passes[-1].terms += terms

        shared = None
        for index, (bc, span) in enumerate(zip(data.bcs, data.spans(), strict=True)):
            if not reads_values_only(bc):
                terms.append(Term(bc, data.autograd_condition_error(index, net, forward), _ALL))
                if linearising:
                    passes[-1].terms.append(terms[-1])
                continue
            if shared is None:
                x, points = data.encoded(net, interior=False)
                jet, shared = jet_pass(net, points)
                outputs = record(jet[0], shared)
            terms.append(Term(bc, bc.error(data.train_x, x, outputs, span.start, span.stop), span))
            shared.terms.append(terms[-1])
        dde.grad.clear()

        data.align_weights(self.model)
        weights = [1.0] * len(terms) if self.model.loss_weights is None else self.model.loss_weights
        for term, weight in zip(terms, weights, strict=True):
            term.scale = (float(weight) / term.error.numel()) ** 0.5
        return terms, passes


def losses(terms: Sequence[Term]) -> Tensor:
    """Unweighted."""
    return torch.stack([term.error.square().mean() for term in terms])


def _joined(terms: Sequence[Term]) -> Tensor:
    return torch.cat([term.scale * term.error.flatten() for term in terms])


def _add_unknowns(terms: Sequence[Term], unknowns: Sequence[Tensor], blocks: Sequence[Tensor]) -> None:
    """What the errors owe to unknowns that they read directly: a pass for each number in those."""
    with torch.enable_grad():
        residuals = _joined(terms)
        seed = torch.zeros_like(residuals, requires_grad=True)
        pulls = torch.autograd.grad(residuals @ seed, unknowns, create_graph=True, allow_unused=True)
        entries = [() if pull is None else pull.flatten().unbind() for pull in pulls]
    for block, numbers in zip(blocks, entries, strict=True):
        for index, entry in enumerate(numbers):
            if entry.requires_grad:
                block[:, index] += torch.autograd.grad(
                    entry, seed, retain_graph=True, materialize_grads=True
                )[0]


class Response:
    """How a model's trained weights follow a small change in its problem, with no more training.

    They minimise |r|^2, so when r changes by dr they move by -(J'J)^-1 J' dr, where J is its Jacobian.
    """

    def __init__(self, model: Any) -> None:
        self._residuals, jacobian = LeastSquares(model).linearised()
        self._jacobian = jacobian.double()
        self._count = sum(each.numel() for each in model.net.parameters())
        normal = gram(self._jacobian)
        normal.diagonal().add_(_DAMPING * normal.diagonal().mean())
        self._factor = torch.linalg.cholesky_ex(normal)[0]

    def to(self, residuals: Tensor) -> Tensor:
        """The change in the weights, given the changed problem's residuals at the same weights and points."""
        pull = (self._residuals - residuals).double() @ self._jacobian
        return torch.cholesky_solve(pull[:, None], self._factor)[: self._count, 0].to(residuals.dtype)


def gram(jacobian: Tensor) -> Tensor:
    """J'J. NumPy sees the symmetry and, on a CPU, takes a third of torch's time."""
    if jacobian.is_cpu:
        array = jacobian.numpy()
        return torch.from_numpy(array.T @ array)
    return jacobian.T @ jacobian
