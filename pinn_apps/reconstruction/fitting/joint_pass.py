"""One pass through the layers for a whole step: the equations' jets and the readings' values together.

A step is made of small operations, whose cost is largely that of calling them. Here there is one set of them
in place of two, on memory and views that are kept from step to step.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from pinn_apps.training import jets


class _Block:
    """Rows of the jet's values, then of the plain values, then of the jet's derivatives."""

    def __init__(self, like: Tensor, channels: int, points: int, plain: int, width: int) -> None:
        # A last column adds the bias to the values.
        self.with_ones = like.new_zeros(width + 1, channels * points + plain).T
        self.with_ones[: points + plain, -1] = 1
        self.rows = rows = self.with_ones[:, :-1]
        self.by_column, self.plain = self.with_ones.T, rows[points : points + plain]
        derivatives = rows[points + plain :].unflatten(0, (channels - 1, points))
        self.parts = jets.Parts(rows[: points + plain], rows[:points], derivatives, derivatives.unbind())

    def fill(self, jet: Tensor, plain: Tensor) -> None:
        self.parts.value.copy_(jet[0])
        self.parts.derivatives.copy_(jet[1:])
        self.plain.copy_(plain[0])

    def copied(self) -> tuple[Tensor, Tensor]:
        return torch.cat([self.parts.value[None], self.parts.derivatives]), self.plain[None].clone()


class JointPass:
    """For layers of these shapes, and so many points with derivatives and without."""

    def __init__(self, layers: Sequence[Tensor], jet: Tensor, plain: Tensor, space: int, waves: bool) -> None:
        self.key, self.space, self.waves = self.key_of(layers, jet, plain), space, waves

        def block(width: int) -> _Block:
            return _Block(layers[0], len(jet), jet.shape[1], plain.shape[1], width)

        widths = [layer.shape[1] for layer in layers]
        self.tape = [block(width) for width in (jet.shape[2], *widths)]
        self.angle = block(widths[0]) if waves else self.tape[1]
        in_turn = {width: (block(width), block(width)) for width in set(widths)}
        self.adjoints = [in_turn[width][index % 2] for index, width in enumerate(widths)]
        self.holder: Any = None  # the autograd node whose pass the tape holds

    @staticmethod
    def key_of(layers: Sequence[Tensor], jet: Tensor, plain: Tensor) -> list[Any]:
        return [each.shape for each in (*layers, jet, plain)]

    def __call__(self, layers: Sequence[Tensor], jet: Tensor, plain: Tensor) -> tuple[Tensor, Tensor]:
        """The raw outputs for both sets of features, differentiable in the layers."""
        return _Node.apply(self, jet, plain, *layers)

    def forward(self, layers: Sequence[Tensor], jet: Tensor, plain: Tensor) -> None:
        self.tape[0].fill(jet, plain)
        for index, layer in enumerate(layers):
            product = self.tape[index + 1] if index else self.angle
            torch.mm(self.tape[index].with_ones, layer, out=product.rows)
            if self.waves and not index:
                self.cosine = product.parts.values.cos()
                jets.through_sine(product.parts, self.tape[1].parts, self.space, self.cosine)
            elif index < len(layers) - 1:
                jets.through_tanh(product.parts, self.space)

    def backward(self, layers: Sequence[Tensor], jet: Tensor, plain: Tensor) -> list[Tensor]:
        """The layers' gradients, from the adjoints of the outputs."""
        self.adjoints[-1].fill(jet, plain)
        gradients = [self.tape[-2].by_column.mm(self.adjoints[-1].rows)]
        for index in range(len(layers) - 1, 0, -1):
            adjoint, left = self.adjoints[index - 1], self.tape[index].parts
            torch.mm(self.adjoints[index].rows, layers[index][:-1].T, out=adjoint.rows)
            if self.waves and index == 1:
                jets.back_through_sine(adjoint.parts, self.angle.parts, left.value, self.cosine, self.space)
            else:
                jets.back_through_tanh(adjoint.parts, left, self.space)
            gradients.append(self.tape[index - 1].by_column.mm(adjoint.rows))
        return gradients[::-1]


class _Node(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, joint: JointPass, jet: Tensor, plain: Tensor, *layers: Tensor) -> Any:
        joint.forward(layers, jet, plain)
        ctx.save_for_backward(jet, plain, *layers)
        ctx.joint = joint
        ctx.token = joint.holder = object()
        return joint.tape[-1].copied()

    @staticmethod
    def backward(ctx: Any, *adjoints: Tensor) -> tuple[Tensor | None, ...]:
        joint, (jet, plain, *layers) = ctx.joint, ctx.saved_tensors
        if joint.holder is not ctx.token:  # a callback has made another pass since
            joint.forward(layers, jet, plain)
            joint.holder = ctx.token
        return None, None, None, *joint.backward(layers, *adjoints)
