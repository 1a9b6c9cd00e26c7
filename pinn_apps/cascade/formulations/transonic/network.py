"""The network of the transonic recipe: a potential and a stream function, each with kinks for shocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.formulations.network import CascadeNetwork
from pinn_apps.cascade.formulations.transonic.entropy import EntropyLayer
from pinn_apps.cascade.formulations.transonic.grid import PassageGrid
from pinn_apps.cascade.formulations.transonic.inputs import FEATURES, Inputs
from pinn_apps.cascade.formulations.transonic.shock_free import ShockFreeZones
from pinn_apps.physics import shocks
from pinn_apps.physics.field import Field
from pinn_apps.training.network import Encoded

KINKS = 2  # the first starts at random, and the others are laid once there is a shock
_GAIN = 0.1
_SHARPNESS = 16.0
_SILENT = -10.0  # a level so far below zero that its kink is nowhere
_FASTEST_MACH = 2.5
_LAYER = "layer."  # the prefix of the entropy layer's tables among the weights
# The harmonic flows that the velocity and the mass flux each mix. The latter has no source.
_MIXED = [4, 5, 0, 1, 2, 3, 4, 5, 2, 3]
_OF_FLUX, _BLOWN = 6, 6  # the first constant of the mass flux; the displacement's own flow


@dataclass(eq=False)
class _Context:
    z: np.ndarray
    flows: Tensor  # (points, constants, 4): what each constant adds to the velocity and the mass flux
    blown: Tensor  # (points, 4): what the displacement adds to them
    scale: Tensor  # the local length over that of the open flow
    layer: EntropyLayer | None = None
    from_layer: Tensor | None = None


class TransonicNetwork(CascadeNetwork):
    """Gives u, v, the two mass fluxes, the divergence of u and v times the local scale, and the entropy.

    u and v are the gradient of a potential: the isentropic velocity of the local pressure. The mass flux is
    the curl of a stream function. So circulation and mass are conserved, however thin a shock is.
    Both hold kinks, `amplitude * softplus(level)`, as the exact potential of a weak viscous shock does.
    Trained `constants` mix in harmonic flows, and the `layer` of entropy adds its own.

    Saved weights mean what the numbers here make them mean: a change needs a new format version.
    """

    def __init__(self, case: CascadeCase, hidden: Sequence[int]) -> None:
        super().__init__(case, [FEATURES, *hidden, 2 + 3 * KINKS])
        self.space, self.fastest = 2, case.gas.speed_at_mach(_FASTEST_MACH)
        self.leaving = leaving = self.incompressible.exit_velocity(case.inflow)
        self.end_speeds = case.end_speeds(float(np.angle(leaving, deg=True)))
        self.speed = max(self.end_speeds)
        self.grid = PassageGrid(case.row, case.inflow, leaving)
        self.layer = EntropyLayer.none(self.grid)
        self.shock_free = ShockFreeZones(case, leaving)
        faster = case.inflow if self.end_speeds[0] > self.end_speeds[1] else leaving / abs(leaving)
        self._inputs = Inputs(self.incompressible, leaving, case.gas.mach(self.speed) * faster)
        flux = 0.0 if case.displacement is None else case.displacement.inlet_flux
        self._blowing = [flux / case.gas.density(self.speed), flux]

        level = 0.85 * min(self.end_speeds[0], self.end_speeds[1] / abs(leaving))
        mix = np.zeros(len(_MIXED))
        mix[:2] = level * case.inflow.real, level * case.inflow.imag
        mix[_OF_FLUX : _OF_FLUX + 2] = case.gas.density(level) * mix[:2]
        self.constants = torch.nn.Parameter(self.tensor(mix))
        self.layers[-1].data[:, : 2 + 2 * KINKS] *= 0.01
        for kink in range(1, KINKS):
            self.place_kink(kink, np.r_[np.zeros(hidden[-1]), _SILENT])

    @cached_property
    def grid_points(self) -> Encoded:
        return self.encode_points(self.grid.points.ravel())

    @property
    def silent_kinks(self) -> list[int]:
        """Those whose level is far below zero everywhere. Training can take a live one's bias as low."""
        levels = self.layers[-1].data[:, -KINKS:]
        highest = levels[-1] + levels[:-1].abs().sum(0)
        return [kink for kink in range(KINKS) if highest[kink] < _SILENT / 2]

    def place_kink(self, kink: int, level: np.ndarray) -> None:
        """Give a kink's level these weights on the last hidden layer. Its amplitudes start from zero."""
        last = self.layers[-1].data
        last[:, [2 + kink, 2 + KINKS + kink]] = 0
        last[:, kink - KINKS] = self.tensor(level)

    def weights(self) -> dict[str, np.ndarray]:
        return super().weights() | {_LAYER + name: table for name, table in self.layer.tables().items()}

    def set_weights(self, stored: Mapping[str, np.ndarray]) -> None:
        tables = {name.removeprefix(_LAYER): stored[name] for name in stored if name.startswith(_LAYER)}
        layer = EntropyLayer.stored(self.grid, tables) if tables else EntropyLayer.none(self.grid)
        super().set_weights({name: stored[name] for name in stored if not name.startswith(_LAYER)})
        self.layer = layer

    def speed_of(self, outputs: Tensor) -> Tensor:
        """Capped, so that an untrained field cannot reach a vacuum."""
        return outputs[:, :2].norm(dim=1).clamp(max=self.fastest)

    def state(self, outputs: list[Field]) -> list[Field]:
        gas, (u, v, *_, entropy) = self.case.gas, (field.value for field in outputs)
        speed = torch.hypot(u, v).clamp(max=self.fastest)
        slowing = shocks.slowing(gas, speed, entropy) * speed / torch.hypot(u, v).clamp(min=1e-30)
        density = gas.density(speed) * shocks.thinning(gas, entropy)
        return [Field(each) for each in (density, slowing * u, slowing * v, gas.pressure(speed))]

    def lossless(self, values: np.ndarray) -> np.ndarray:
        _, u, v, pressure = values
        speed = self.case.gas.speed_at_pressure(pressure.clip(max=1))
        gain = speed / np.hypot(u, v).clip(min=1e-30)
        return np.stack([self.case.gas.density(speed), gain * u, gain * v, pressure])

    def encode(self, x: Tensor, derivatives: bool) -> Encoded:
        """Always a whole jet, since the outputs are derivatives of the raw ones."""
        z = torch.complex(x[:, 0].double(), x[:, 1].double())
        features, flows, scale = self._inputs(z)
        basis = torch.view_as_real(flows[:, _MIXED].conj_physical())
        of_flux = (torch.arange(len(_MIXED), device=z.device) >= _OF_FLUX)[:, None]
        basis = torch.cat([basis * ~of_flux, basis * of_flux], 2)
        blown = torch.view_as_real(
            flows[:, _BLOWN:].sum(1, keepdim=True).conj() * z.new_tensor(self._blowing)
        )
        context = _Context(z.detach().cpu().numpy(), basis.to(x), blown.flatten(1).to(x), scale.to(x))
        return Encoded(features.to(x.dtype), context)

    def decode(self, raw: Tensor, context: _Context) -> Tensor:
        if context.layer is not self.layer:
            context.layer, context.from_layer = self.layer, raw.new_tensor(self.layer.at(context.z))
        assert context.from_layer is not None
        outputs, mix = raw.split([2 + 3 * KINKS, len(_MIXED)], 2)
        smooth, amplitudes, levels = outputs.permute(0, 2, 1).contiguous().split([2, 2 * KINKS, KINKS], 1)
        level, level_slopes, level_bend = levels.split([1, 2, 1])
        amplitude, amplitude_slopes, amplitude_bend = amplitudes.unflatten(1, (2, KINKS)).split([1, 2, 1])
        kink, step = softplus(level, _SHARPNESS), torch.sigmoid(_SHARPNESS * level)
        kink_slopes = (step * level_slopes)[:, None]
        kink_bend = step * (level_bend + _SHARPNESS * (1 - step) * level_slopes.square().sum(0))
        _, slopes, bend = smooth.split([1, 2, 1])
        slopes = slopes + (amplitude_slopes * kink + amplitude * kink_slopes).sum(2)
        crossed = (amplitude_slopes * kink_slopes).sum(0)
        bend = bend[0, 0] + (amplitude_bend * kink + 2 * crossed + amplitude * kink_bend)[0, 0].sum(0)
        phi_x, psi_x, phi_y, psi_y = slopes.flatten(0, 1).unbind()
        mixed = torch.bmm(mix[0, :, None], context.flows)[:, 0] + context.from_layer[:, :4] + context.blown
        vectors = mixed + _GAIN * torch.stack([phi_x, phi_y, psi_y, -psi_x], 1)
        divergence = _GAIN * context.scale * bend
        return torch.cat([vectors, divergence[:, None], context.from_layer[:, 4:]], 1)[None]

    def forward_each(self, x: Tensor, layers: Sequence[Tensor], constants: Tensor | None) -> Tensor:
        assert constants is not None
        jet, context = self.encode(x.to(layers[0]), derivatives=True)
        for index, layer in enumerate(layers):
            jet = torch.einsum("cni,nio->cno" if layer.ndim == 3 else "cni,io->cno", jet, layer[..., :-1, :])
            value, slopes, bend = jet[:1] + layer[..., -1, :], jet[1:3], jet[3:]
            if index < len(layers) - 1:
                value = value.tanh()
                bend = (1 - value**2) * (bend - 2 * value * slopes.square().sum(0))
                slopes = (1 - value**2) * slopes
            jet = torch.cat([value, slopes, bend])
        return self.decode(torch.cat([jet, constants.expand(len(jet), len(x), -1)], 2), context)[0]


def holds_shocks(weights: Mapping[str, np.ndarray]) -> bool:
    """Whether these are the weights of such a network."""
    return any(name.startswith(_LAYER) for name in weights)
