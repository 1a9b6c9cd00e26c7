"""Rows of the Jacobian of a loss term's errors, from one pass of the network over many points.

Points do not affect each other in the network. So if each error belongs to points of its own, one backward
pass gives every row. That is tested, and a term that fails is differentiated row by row.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pinn_apps.training import jets
from pinn_apps.training.network import Encoded, JetNetwork


@dataclass(eq=False)
class Term:
    source: Any  # the pde or the condition
    error: Tensor  # (rows, columns)
    points: slice  # of the pass
    scale: float = 1.0
    block: Tensor = field(init=False)  # where its part of the Jacobian goes


@dataclass(eq=False)
class Pass:
    """The errors of `terms` are differentiable in `leaf`, whose second axis is the points.

    `fill(rows, adjoint)` turns an adjoint of the leaf into a gradient of the weights for each point.
    """

    leaf: Tensor
    fill: Callable[[Tensor, Tensor], object]
    terms: list[Term] = field(default_factory=list)


def jet_pass(net: JetNetwork, points: Encoded) -> tuple[Tensor, Pass]:
    """The jet of the physical quantities. The leaf is that of the raw outputs."""
    space = net.space if len(points.features) > 1 else 0
    with torch.no_grad():
        tape = jets.forward(list(net.layers), points.features, space, net.waves)
        raw = net.with_constants(tape[-1]).detach()
    jet = net.decode(raw.requires_grad_(torch.is_grad_enabled()), points.context)
    return jet, Pass(raw, functools.partial(_fill_from_tape, net, tape, space))


def autograd_pass(net: JetNetwork, x: Tensor) -> tuple[Tensor, Pass]:
    """The outputs, for `dde.grad`. The leaf is a copy of the weights for each point."""
    weights = torch.nn.utils.parameters_to_vector(net.parameters()).detach()
    leaf = weights.expand(1, len(x), -1).requires_grad_()
    own = columns(net, leaf[0])
    layers = [own[f"layers.{i}"].unflatten(1, layer.shape) for i, layer in enumerate(net.layers)]
    outputs = net.forward_each(x, layers, own.get("constants"))
    return outputs, Pass(leaf, lambda rows, adjoint: rows.copy_(adjoint[0]))


def columns(net: JetNetwork, rows: Tensor) -> dict[str, Tensor]:
    """The part of `rows` that belongs to each parameter."""
    sizes = {name: each.numel() for name, each in net.named_parameters()}
    return dict(zip(sizes, rows.split(list(sizes.values()), 1), strict=True))


def fill_blocks(net: JetNetwork, one: Pass, proven: Sequence[Any]) -> list[Any]:
    """Write the block of each term. Gives the sources that are not strided; those `proven` are not tested."""
    count = one.leaf.shape[1]
    rows = functools.cache(lambda: one.terms[0].block.new_empty(count, one.terms[0].block.shape[1]))
    even = [term for term in one.terms if len(range(count)[term.points]) % len(term.error) == 0]
    adjoints: dict[Term, list[Tensor]] = {term: [] for term in even}
    for group in _rounds(even):
        # A scalar: given a seed vector, torch first imports SymPy.
        with torch.enable_grad():
            total = torch.stack([term.scale * term.error[:, column].sum() for term, column in group]).sum()
        adjoint = _gradients(total, [one.leaf])[0]
        whole = len(group) == 1 and group[0][0].error.shape == (count, 1)
        one.fill(group[0][0].block if whole else rows(), adjoint)
        for term, column in group:
            adjoints[term].append(adjoint)
            if not whole:
                length, width = term.error.shape
                term.block[column::width] = rows()[term.points].unflatten(0, (-1, length)).sum(0)

    doubted = [term for term in even if term.source not in proven]
    if doubted and not _strided(net, one.leaf, doubted, adjoints):
        even = [t for t in even if t not in doubted or _strided(net, one.leaf, [t], adjoints)]
    coupled = [term for term in one.terms if term not in even]
    for term in coupled:
        _fill_row_by_row(net, one, term, rows())
    return [term.source for term in coupled]


def _rounds(terms: Sequence[Term]) -> list[list[tuple[Term, int]]]:
    """Columns of errors that can share a backward pass, since they share no point."""
    rounds: list[list[tuple[Term, int]]] = []
    for term in terms:
        for column in range(term.error.shape[1]):
            free = next((r for r in rounds if all(term.points != other.points for other, _ in r)), None)
            if free is None:
                rounds.append(free := [])
            free.append((term, column))
    return rounds


def _strided(net: JetNetwork, leaf: Tensor, terms: list[Term], adjoints: dict[Term, list[Tensor]]) -> bool:
    """Whether an uneven mix of the errors has the gradient that it would if they were strided.

    A term that calls the network itself is not.
    """
    expected, totals, start = torch.zeros_like(leaf), [], 1
    for term in terms:
        places = torch.arange(start, start := start + term.error.numel(), device=leaf.device)
        mix = (2.4 * places).sin().to(leaf).view_as(term.error)
        with torch.enable_grad():
            totals.append(term.scale * (mix * term.error).sum())
        own = expected[:, term.points]
        for shares, adjoint in zip(mix.T, adjoints[term], strict=True):
            own.addcmul_(adjoint[:, term.points], shares.repeat(own.shape[1] // len(shares))[:, None])
    with torch.enable_grad():
        found, *direct = _gradients(torch.stack(totals).sum(), [leaf, *net.layers])
    tolerance = torch.finfo(leaf.dtype).eps ** 0.6
    return not any(each.any() for each in direct) and not any(
        (found - expected)[:, term.points].abs().max() > tolerance * expected[:, term.points].abs().max()
        for term in terms
    )


def _fill_row_by_row(net: JetNetwork, one: Pass, term: Term, rows: Tensor) -> None:
    with torch.enable_grad():
        entries = (term.scale * term.error).flatten().unbind()
    named = columns(net, term.block)
    for place, entry in enumerate(entries):
        adjoint, *direct = _gradients(entry, [one.leaf, *net.layers])
        one.fill(rows, adjoint)
        term.block[place] = rows[term.points].sum(0)
        for index, gradient in enumerate(direct):
            named[f"layers.{index}"][place] += gradient.flatten()


def _gradients(scalar: Tensor, inputs: list[Tensor]) -> Sequence[Tensor]:
    if not scalar.requires_grad:
        return [torch.zeros_like(each) for each in inputs]
    return torch.autograd.grad(scalar, inputs, retain_graph=True, materialize_grads=True)


def _fill_from_tape(net: JetNetwork, tape: list[Tensor], space: int, rows: Tensor, adjoint: Tensor) -> None:
    tape[:] = [jet.to(rows) for jet in tape]
    layers, adjoint = [layer.to(rows) for layer in net.layers], adjoint.to(rows)
    outputs, named = tape[-1].shape[2], columns(net, rows)
    blocks = [named.pop(f"layers.{index}") for index in range(len(layers))]
    for name, block in named.items():
        block[:] = adjoint[0, :, outputs:] if name == "constants" else 0
    adjoints = jets.backward(layers, tape, adjoint[..., :outputs], space, net.waves)
    for jet, back, block in zip(tape[-2::-1], adjoints, blocks[::-1], strict=True):
        block = block.unflatten(1, (-1, back.shape[2]))
        block[:, -1] = back[0]
        _multiply(jet.permute(1, 2, 0), back.transpose(0, 1), block[:, :-1])


def _multiply(left: Tensor, right: Tensor, out: Tensor) -> None:
    """Many small matrices. On a CPU, NumPy writes them in place in half of torch's time."""
    if out.is_cpu:
        np.matmul(left.numpy(), right.numpy(), out=out.numpy())
    else:
        out.copy_(left @ right)
