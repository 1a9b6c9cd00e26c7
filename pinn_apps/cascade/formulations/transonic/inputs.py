"""What the transonic network is given of a point. All of it is periodic, and none is steep at the tail."""

import numpy as np
import torch
from torch import Tensor

from geometry.passage.conformal import Mapped
from pinn_apps.cascade.formulations.incompressible import IncompressibleFlows

FEATURES = 15
_OPEN_LENGTH = 0.3  # chords
_TAIL_CORE = 0.15  # in half the distance on the disc


class Inputs:
    """Two maps take the flow onto a disc, with the tail at 1 and one end of the passage at the centre.

    The features are powers of the distance from the tail on those discs, from the square up. Like the blade,
    they fold the two sides together there. So no network of them has an infinite speed at the tail.
    One more tells the two sides apart, for a shock that stands on the tail. Two waves run across the passage:
    one follows the exit flow, and one is the disturbance that the gas carries to the faster end.
    Saved weights mean what the numbers here make them mean: a change needs a new format version.
    """

    def __init__(self, flows: IncompressibleFlows, leaving: complex, fastest: complex) -> None:
        """`fastest` is the Mach number at that end, as a vector."""
        self._flows, self._mapping, self._drift = flows, flows.mapping, leaving.imag / leaving.real
        mach = fastest / max(abs(fastest), 1)
        self._slant = -mach.real * mach.imag / max(1 - mach.real**2, 0.1)  # by Prandtl and Glauert
        tail = Mapped(torch.tensor([-30 + 0j], dtype=torch.complex128), torch.ones(1))
        self._tail_in_front = complex(_front_disc(flows(tail, True))[0, 0])
        # The circle that fits the wall on the back disc is far off centre for a turbine.
        wall = self._mapping(torch.as_tensor(self._mapping.row.outline[1:-1]))
        rim = self._mapping.ends(wall)[0, :, 1].cpu().numpy()
        weights = abs(np.gradient(rim)) ** 0.5
        terms = np.c_[2 * rim.real, 2 * rim.imag, np.ones(len(rim))] * weights[:, None]
        x, y, rest = np.linalg.lstsq(terms, abs(rim) ** 2 * weights)[0]
        self._centring = complex(x, -y) / max(rest, 0.3)

    def __call__(self, z: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The jet of the features with their Laplacian, harmonic flows as u - iv, and `local_scale`.

        The flows are four from the ends of the passage, and then the incompressible ones.
        """
        row, mapped = self._mapping.row, self._mapping(z)
        ends, flows = self._mapping.ends(mapped), self._flows(mapped, True)
        front, back = _front_disc(flows) / self._tail_in_front, self._centred(ends[..., 1])
        analytic = torch.stack([_folded(front, 2), _folded(back, 2), _folded(back, 3)], 2)
        harmonic = torch.cat([analytic, 1j * analytic[1:], 0 * analytic[1:]])
        maps = torch.cat([harmonic, _stagnating(back)[..., None]], 2)

        zero = torch.zeros_like(z.real)
        axial = torch.stack([z.real - row.axial_chord / 2, zero + 1, zero, zero])
        waves = (_wave(z, row.pitch, slope) for slope in (self._drift, self._slant))
        pairs = [torch.view_as_real(each) for each in (*waves, _round_tail(back))]
        features = torch.cat([maps.real, maps.imag, axial[..., None], *pairs], 2)
        return features, torch.cat([self._end_flows(mapped, ends[1, :, 1]), flows[0]], 1), local_scale(ends)

    def _centred(self, disc: Tensor) -> Tensor:
        below = 1 + self._centring * disc[0]
        return (1 + self._centring) * torch.stack([disc[0] / below, disc[1] / below**2])

    def _end_flows(self, mapped: Mapped, back_slope: Tensor) -> Tensor:
        """A source at each end of the passage, and then a vortex at each, less what is steep at the tail."""
        far, zeta = self._mapping.far, mapped.log.exp()[:, None]
        poles = zeta.new_tensor([far, -far]).exp()
        sources = zeta * mapped.slope[:, None] / (zeta - poles) - back_slope[:, None] * poles[1] / (2 * poles)
        return 0.15 * self._mapping.row.pitch / np.pi * torch.cat([sources, 1j * sources], 1)


def local_scale(ends: Tensor) -> Tensor:
    """From `ConformalMap.ends`: 1 in the open flow, and less where it changes over a shorter distance."""
    return ((0.3 + ends[1].abs().square().sum(1)).rsqrt() / _OPEN_LENGTH).clamp(max=1)


def _front_disc(flows: Tensor) -> Tensor:
    """The exact map onto the unit disc with far upstream at its centre, over its derivative.

    The ratio of two incompressible flows is real on the wall, and takes each value on one side of that axis
    once. Whatever is smooth on this disc has the suction peak of the blade's own nose.
    """
    inner, outer = flows[..., 0] - 1j * flows[..., 1], flows[..., 0] + 1j * flows[..., 1]
    value = inner[0] / outer[0]
    return torch.stack([value, (inner[1] - value * outer[1]) / outer[0]])


def _folded(disc: Tensor, power: int) -> Tensor:
    """A power of h, half the distance from the tail, over its derivative."""
    half = (1 - disc[0]) / 2
    return 2 * torch.stack([half**power - 0.4, -power / 2 * half ** (power - 1) * disc[1]])


def _stagnating(disc: Tensor) -> Tensor:
    """The jet of h^2 log |h|. Into the tail's corner the density goes on rising at every scale."""
    half, slope = (1 - disc[0]) / 2 + 1e-100, -disc[1] / 2
    log, inward = half.abs().log(), (slope / half).conj()
    along, against = half * slope * (2 * log + 0.5), half * half * inward / 2
    bend = 4 * half * slope * inward
    return 2 * torch.stack([half * half * log, along + against, 1j * (along - against), bend])


def _wave(z: Tensor, pitch: float, slope: float) -> Tensor:
    """The jet of a wave with one crest to a pitch. The crests rise at this slope."""
    k = 2 * np.pi / pitch
    factors = z.new_tensor([1, -1j * k * slope, 1j * k, -k * k * (1 + slope * slope)])
    return 0.3 * factors[:, None] * torch.exp(1j * k * (z.imag - slope * z.real))


def _round_tail(disc: Tensor) -> Tensor:
    """The jet of h |h|^2 / (|h|^2 + core^2)^1.5, whose phase is half the angle round the tail."""
    half, slope = (1 - disc[0]) / 2, -disc[1] / 2
    squared, core = half.abs().square(), _TAIL_CORE**2
    fade = (squared + core) ** -1.5
    within = squared / (squared + core)
    along = squared * (2 - 1.5 * within) * slope
    against = half * half * (1 - 1.5 * within) * slope.conj()
    bend = 4 * slope.abs().square() * half * (2 - 6 * within + 3.75 * within**2)
    return 0.3 * fade * torch.stack([half * squared, along + against, 1j * (along - against), bend])
