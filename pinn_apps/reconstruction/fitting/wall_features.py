"""Where a point lies in the flow round a body, as inputs of the network.

They are the body's map onto a disc, and powers of its modulus. They move with the body, are as fine as it is
small, and tell the two sides of a thin edge apart.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from geometry.wake.body import Body, as_pairs
from geometry.wake.conformal import DiscMap
from geometry.wake.motion import Motion

_INSIDE = 0.2  # the most that the modulus's logarithm counts for: it has poles in the body
_OFF_POLE = 1e-9


class WallFeatures:
    """In scaled units. They are the mean over a point's images in the mirror `planes`, and so are even."""

    def __init__(
        self,
        disc: DiscMap,
        body: Body,
        powers: Sequence[float],
        planes: Mapping[int, float],
        tensor: Callable[[Any], Tensor],
    ) -> None:
        self.poles, self.residues = (_complex(tensor(as_pairs(each))) for each in (disc.poles, disc.residues))
        self.parents, self.exponents = tensor(disc.parents).long(), tensor(as_pairs(disc.powers))
        self.level, self.powers = disc.level, tensor(powers)
        motion = body.motion
        if motion and len(disc.poles) == 1:  # the flow round a circle does not turn with it
            motion = motion.without_turning(disc.poles[0])
        self.frame, self.radius = motion and _Frame(motion, tensor), body.length / 2
        sides = [[(1, 0), (-1, 2 * planes[axis])] if axis in planes else [(1, 0)] for axis in (0, 1)]
        self.images = [tensor(image).T for image in itertools.product(*sides)]

    def jet(self, x: Tensor, derivatives: bool) -> Tensor:
        jets = [self._jet(x, signs, shifts, derivatives) for signs, shifts in self.images]
        return jets[0] if len(jets) == 1 else torch.stack(jets).mean(0)

    def sharpness(self, x: Tensor) -> Tensor:
        """How much finer the flow is than on a circle as long as the body: about 10 at a plate's edge."""
        slopes = [self._ways(x, *image)[0].reciprocal() @ self.residues for image in self.images]
        return torch.stack(slopes).abs().amax(0) * self.radius

    def _ways(self, x: Tensor, signs: Tensor, shifts: Tensor) -> tuple[Tensor, Any, Tensor | None]:
        """From each pole, as the body sees them, and their derivatives by place and by time."""
        z, drift = _complex(x[:, :2] * signs + shifts), None
        turn: Tensor | int = 1
        if self.frame is not None:
            z, turn, drift = self.frame.unmoved(z, x[:, -1])
        return z[:, None] - self.poles + _OFF_POLE, turn, drift

    def _jet(self, x: Tensor, signs: Tensor, shifts: Tensor, derivatives: bool) -> Tensor:
        ways, turn, drift = self._ways(x, signs, shifts)
        height, angle = self.level - ways[:, 0].abs().log(), -ways[:, 0].angle()
        if len(self.poles) > 1:  # in real numbers, whose logarithms are several times as fast
            ratios = ways / ways[:, self.parents]
            real, imag = ratios.real.contiguous(), ratios.imag.contiguous()
            by_size = (real.square() + imag.square()).log() @ self.exponents / 2
            by_angle = imag.atan2(real) @ self.exponents
            height, angle = height + by_size[:, 0] - by_angle[:, 1], angle + by_size[:, 1] + by_angle[:, 0]
        height = height.clamp(max=_INSIDE)
        disc = torch.polar(height.exp(), angle)
        layers = (height[:, None] * self.powers).exp()
        values = torch.cat([torch.view_as_real(disc), layers], 1)[None]
        if not derivatives:
            return values

        slope = ways.reciprocal() @ self.residues  # of the map's logarithm
        rates = [slope * turn * signs[0], 1j * slope * turn * signs[1]]
        rates += [torch.zeros_like(slope)] * (x.shape[1] - 2)
        if drift is not None:
            rates[-1] = slope * drift
        rate, rising = torch.stack(rates), layers * self.powers
        slopes = torch.cat([torch.view_as_real(disc * rate), rising * rate.real[..., None]], 2)
        # The map and the logarithm of its modulus are harmonic.
        laplacian = torch.nn.functional.pad(rising * self.powers * slope.abs().square()[:, None], (2, 0))
        return torch.cat([values, slopes, laplacian[None]])


class _Frame:
    """A `Motion`, in operations that stay on the network's device and that autograd can follow."""

    def __init__(self, motion: Motion, tensor: Callable[[Any], Tensor]) -> None:
        self.times, self.pieces = tensor(motion.times[:-1]), tensor(motion.spline.c)
        self.pivot = complex(*motion.pivot)

    def unmoved(self, z: Tensor, times: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Places as the body sees them, and their derivatives by place and by time."""
        piece = (torch.searchsorted(self.times, times.detach().contiguous()) - 1).clamp(min=0)
        since, (a, b, c, d) = (times - self.times[piece])[:, None], self.pieces[:, piece]
        pose, rate = ((a * since + b) * since + c) * since + d, (3 * a * since + 2 * b) * since + c
        turn = torch.complex(pose[:, 2].cos(), -pose[:, 2].sin())
        arm = (z - self.pivot - _complex(pose)) * turn
        return self.pivot + arm, turn, -_complex(rate) * turn - 1j * rate[:, 2] * arm


def _complex(pairs: Tensor) -> Tensor:
    return torch.complex(pairs[:, 0], pairs[:, 1])
