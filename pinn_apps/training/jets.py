"""Derivatives carried forward through a tanh network, and the matching backward pass.

A jet has shape (channels, points, width). Channel 0 is the value and the next are its first derivatives.
Where `space` is not zero, the last channel is the Laplacian over the first `space` coordinates.
A layer is one matrix, whose last row is the bias. With `waves`, the first has sines in place of tanh.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor


class Parts(NamedTuple):
    """Views of one jet. `values` may go on past `value`, with those of points that have no derivatives."""

    values: Tensor
    value: Tensor
    derivatives: Tensor
    each: Sequence[Tensor]  # of the derivatives

    @classmethod
    def of(cls, jet: Tensor) -> Parts:
        value, *each = jet.unbind()
        return cls(value, value, jet[1:], each)

    def share(self, of_values: Tensor) -> Tensor:
        """The rows that belong to `value`."""
        return of_values if self.values is self.value else of_values[: self.value.shape[0]]


def forward(layers: Sequence[Tensor], jet: Tensor, space: int, waves: bool = False) -> list[Tensor]:
    """The jet that enters each layer, then the output jet. It works in place, outside autograd."""
    tape = [jet]
    for layer in layers:
        jet = jet @ layer[:-1]
        parts = Parts.of(jet)
        parts.value.add_(layer[-1])
        if waves and len(tape) == 1:
            through_sine(parts, parts, space, parts.value.cos() if parts.each else None)
        elif len(tape) < len(layers):
            through_tanh(parts, space)
        tape.append(jet)
    return tape


def backward(
    layers: Sequence[Tensor], tape: Sequence[Tensor], adjoint: Tensor, space: int, waves: bool = False
) -> Iterator[Tensor]:
    """From the adjoint of the output jet, that of each layer's matrix product, last layer first."""
    yield adjoint
    for index in range(len(layers) - 1, 0, -1):
        adjoint = adjoint @ layers[index][:-1].T
        if waves and index == 1:
            # A sine does not tell its cosine, so the layer's input is worked out again.
            angle = Parts.of(tape[0] @ layers[0][:-1])
            cosine = angle.value.add_(layers[0][-1]).cos_()
            back_through_sine(Parts.of(adjoint), angle, tape[1][0], cosine, space)
        else:
            back_through_tanh(Parts.of(adjoint), Parts.of(tape[index]), space)
        yield adjoint


def through_sine(angle: Parts, sine: Parts, space: int, cosine: Tensor | None) -> None:
    """Into `sine`, which may be the `angle` itself. Only derivatives need the `cosine`."""
    torch.sin(angle.values, out=sine.values)
    if cosine is not None:
        bend = _square(angle.each[:space]) if space else None
        torch.mul(angle.derivatives, angle.share(cosine), out=sine.derivatives)
        if bend is not None:
            sine.each[-1].addcmul_(sine.value, bend, value=-1)


def through_tanh(jet: Parts, space: int) -> None:
    tanh_(jet.values)
    if space:
        jet.each[-1].addcmul_(jet.value, _square(jet.each[:space]), value=-2)
    if jet.each:
        jet.derivatives.mul_(_slope(jet.value))


def back_through_sine(adjoint: Parts, angle: Parts, sine: Tensor, cosine: Tensor, space: int) -> None:
    _back_through(adjoint, sine, angle.each, cosine, 1, space)


def back_through_tanh(adjoint: Parts, tanh: Parts, space: int) -> None:
    _back_through(adjoint, tanh.value, tanh.each, _slope(tanh.values), 2, space)


def _back_through(
    adjoint: Parts, value: Tensor, derivatives: Sequence[Tensor], slopes: Tensor, bend: int, space: int
) -> None:
    adjoint.values.mul_(slopes)
    if not derivatives:
        return
    first, others, slope = adjoint.value, adjoint.each, adjoint.share(slopes)
    first.addcmul_(value, _dot(others, derivatives), value=-bend)
    if space:
        pull, square = value * others[-1], _square(derivatives[:space])
        first.addcmul_(square.mul_(slope) if bend == 1 else square, others[-1], value=-bend)
    adjoint.derivatives.mul_(slope)
    for other, derivative in zip(others, derivatives[:space], strict=False):
        other.addcmul_(derivative, pull, value=-2 * bend)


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
