"""Derivatives carried forward through a tanh network, and the matching backward pass.

A jet has shape (channels, points, width). Channel 0 is the value and the next are its first derivatives.
Where `space` is not zero, the last channel is the Laplacian over the first `space` coordinates.
A layer is one matrix, whose last row is the bias. With `waves`, the first has sines in place of tanh.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor


def forward(layers: Sequence[Tensor], jet: Tensor, space: int, waves: bool = False) -> list[Tensor]:
    """The jet that enters each layer, then the output jet. It works in place, outside autograd."""
    tape = [jet]
    for layer in layers:
        jet = jet @ layer[:-1]
        value, *derivatives = jet.unbind()
        value.add_(layer[-1])
        if waves and len(tape) == 1:
            cosine = value.cos() if derivatives else None
            value.sin_()
            if cosine is not None:
                bend = _square(derivatives[:space]) if space else None
                jet[1:].mul_(cosine)
                if bend is not None:
                    derivatives[-1].addcmul_(value, bend, value=-1)
        elif len(tape) < len(layers):
            tanh_(value)
            if space:
                derivatives[-1].addcmul_(value, _square(derivatives[:space]), value=-2)
            if derivatives:
                jet[1:].mul_(_slope(value))
        tape.append(jet)
    return tape


def backward(
    layers: Sequence[Tensor], tape: Sequence[Tensor], adjoint: Tensor, space: int, waves: bool = False
) -> Iterator[Tensor]:
    """From the adjoint of the output jet, that of each layer's matrix product, last layer first."""
    yield adjoint
    for index in range(len(layers) - 1, 0, -1):
        adjoint = adjoint @ layers[index][:-1].T
        value, *derivatives = tape[index].unbind()
        first, *others = adjoint.unbind()
        if waves and index == 1:
            # A sine does not tell its cosine, so the layer's input is worked out again.
            angle, *derivatives = (tape[0] @ layers[0][:-1]).unbind()
            slope, bend = angle.add_(layers[0][-1]).cos_(), 1
        else:
            slope, bend = _slope(value), 2
        if not derivatives:
            yield adjoint.mul_(slope)
            continue
        mixed = _dot(others, derivatives)
        if space:
            pull, curved = value * others[-1], _square(derivatives[:space]).mul_(others[-1])
        adjoint.mul_(slope)
        first.addcmul_(value, mixed, value=-bend)
        if space:
            first.sub_(curved.mul_(slope) if bend == 1 else curved, alpha=bend)
            for other, derivative in zip(others, derivatives[:space], strict=False):
                other.addcmul_(derivative, pull, value=-2 * bend)
        yield adjoint


def tanh_(values: Tensor) -> Tensor:
    """In place. On a CPU, torch's sigmoid takes a third of the time of its tanh."""
    if values.is_cpu:
        return values.add_(values).sigmoid_().add_(values).sub_(1)
    return values.tanh_()


def _slope(tanh: Tensor) -> Tensor:
    return torch.addcmul(tanh.new_ones(()), tanh, tanh, value=-1)


def _dot(left: Sequence[Tensor], right: Sequence[Tensor]) -> Tensor:
    total = left[0] * right[0]
    for one, other in zip(left[1:], right[1:], strict=True):
        total.addcmul_(one, other)
    return total


def _square(vector: Sequence[Tensor]) -> Tensor:
    return _dot(vector, vector)


class Propagation(torch.autograd.Function):
    """`forward` as one autograd node, differentiable in the layers."""

    @staticmethod
    def forward(ctx: Any, jet: Tensor, space: int, waves: bool, *layers: Tensor) -> Tensor:
        *tape, output = forward(layers, jet, space, waves)
        ctx.save_for_backward(output, *layers)
        ctx.tape, ctx.space, ctx.waves = tape, space, waves
        return output

    @staticmethod
    def backward(ctx: Any, adjoint: Tensor) -> tuple[Tensor | None, ...]:
        output, *layers = ctx.saved_tensors
        adjoints = backward(layers, [*ctx.tape, output], adjoint.contiguous(), ctx.space, ctx.waves)
        gradients = [
            torch.cat([jet.flatten(0, 1).T @ back.flatten(0, 1), back[0].sum(0, keepdim=True)])
            for jet, back in zip(ctx.tape[::-1], adjoints, strict=True)
        ]
        return None, None, None, *gradients[::-1]
