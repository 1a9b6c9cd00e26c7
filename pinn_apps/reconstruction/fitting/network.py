"""The network of a reconstruction, from scaled points to scaled velocity, pressure and closure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from geometry.wake.conformal import DiscMap
from pinn_apps.reconstruction.fitting.scales import Scales
from pinn_apps.reconstruction.fitting.spectrum import Spectrum
from pinn_apps.reconstruction.fitting.wall_features import WallFeatures
from pinn_apps.reconstruction.measurements import COMPONENTS
from pinn_apps.reconstruction.pooling import stress_names
from pinn_apps.reconstruction.recipe import ReconstructionRecipe, StartTuning
from pinn_apps.reconstruction.sensors.region import Region
from pinn_apps.reconstruction.settings import Closure, ReconstructionSettings
from pinn_apps.training.network import Encoded, JetNetwork


class WakeNetwork(JetNetwork):
    """`names` are its outputs. Symmetry is built in: the features are even, and odd outputs get a sign."""

    def __init__(
        self,
        region: Region,
        scales: Scales,
        settings: ReconstructionSettings,
        recipe: ReconstructionRecipe,
        closure: Closure | None,
        maps: Sequence[DiscMap] = (),
    ) -> None:
        """With `maps`, one for each body, it also sees where a point lies in the flow round each."""
        space = region.space
        extra = {"field": ("log_eddy",), "stresses": stress_names(space)}.get(closure or "", ())
        outputs = (*COMPONENTS[:space], "p", *extra)
        # An eddy viscosity would only trade with an unknown molecular one, so that one is left out.
        unknown: tuple[str, ...] = ()
        if closure == "constant":
            unknown = ("log_eddy",)
        elif closure != "field" and settings.nu == "learn":
            unknown = ("log_nu",)
        guess = math.log(
            settings.nu_start / scales.viscosity if settings.nu_start else 1 / recipe.start.reynolds
        )
        inputs = len(region.low) + len(maps) * (2 + len(recipe.bodies.layers))
        super().__init__([inputs, *recipe.hidden, len(outputs)], [guess] * len(unknown), space)
        self.names, self.waves = outputs + unknown, recipe.waves is not None

        self.closure, self.speed = closure, scales.speed / scales.variation
        self.has_eddy_viscosity = "log_eddy" in self.names
        offsets = dict(zip(COMPONENTS, scales.mean / scales.variation, strict=False))
        if closure == "field":
            offsets["log_eddy"] = -math.log(recipe.start.eddy_reynolds)
        self.offset = self.tensor([offsets.get(name, 0) for name in self.names])
        self.gain = self.tensor([self.speed if name == "p" else 1 for name in self.names])
        self.half = self.tensor(scales.points(region.high))
        slopes = torch.cat([torch.diag(1 / self.half), 0 * self.half[None]])  # of x / half
        self._derivatives = slopes[:, None]
        self._offset_jet = torch.nn.functional.pad(self.offset[None], (0, 0, 0, len(slopes)))[:, None]
        self.mirrors = [
            _Mirror(
                axis,
                (position - scales.origin[axis]) / (region.high - scales.origin)[axis],
                recipe.fold,
                torch.tensor([len(n) <= 2 and n.count(COMPONENTS[axis]) == 1 for n in self.names]),
            )
            for axis, position in settings.planes.items()
        ]
        self.maps = tuple(maps)
        planes = {axis: (at - scales.origin[axis]) / scales.length for axis, at in settings.planes.items()}
        self.walls = [
            WallFeatures(disc, scales.body(body), recipe.bodies.layers, planes, self.tensor)
            for disc, body in zip(maps, region.bodies, strict=False)
        ]

    @torch.no_grad()
    def initialise(self, waves: float | None, spectrum: Spectrum | None, tuning: StartTuning) -> None:
        """Xavier's weights; or, with `waves`, a first layer of sines, some at the readings' frequencies."""
        first, last = self.layers[0], self.layers[-1]
        for layer in self.layers:
            layer[-1] = 0
            if waves is None:
                torch.nn.init.xavier_normal_(layer[:-1])
        if waves is None:
            return
        last *= 0.1
        first.normal_(0, waves)
        first[-1].uniform_(-math.pi, math.pi)
        if spectrum is not None:
            count = int(first.shape[1] * tuning.from_spectrum)
            frequency = self.tensor(spectrum.quantiles(0.1 + 0.8 * (np.arange(count) + 0.5) / count))
            first[-2] /= 2
            first[-2, :count] = frequency
            # Patterns drift with the stream, so a frequency brings a wave number along it.
            mean = self.offset[: self.space]
            drift = mean * self.half[:-1] / self.half[-1] / (mean @ mean + 1)
            numbers = drift[:, None] * frequency * torch.rand(count)
            first[: self.space, :count] -= numbers.clip(-tuning.most_wave_number, tuning.most_wave_number)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x) if len(x) else x.new_empty(0, len(self.names))

    def encode(self, x: Tensor, derivatives: bool) -> Encoded:
        jet = (x / self.half)[None]
        if derivatives:
            jet = torch.cat([jet, self._derivatives.expand(-1, x.shape[0], -1)])
        signs = []
        if self.mirrors:
            features = list(jet.unbind(2))
            for mirror in self.mirrors:
                features[mirror.axis], sign = mirror.fold(features[mirror.axis])
                signs.append(sign)
            jet = torch.stack(features, 2)
        if self.walls:  # time stays the last
            near = [wall.jet(x, derivatives) for wall in self.walls]
            jet = torch.cat([jet[..., : self.space], *near, jet[..., self.space :]], 2)
        return Encoded(jet, signs or None)

    def decode(self, raw: Tensor, context: Any) -> Tensor:
        jet = torch.addcmul(self._offset_jet[: raw.shape[0]], raw, self.gain)
        for mirror, sign in zip(self.mirrors, context or (), strict=True):
            jet = mirror.signed(jet, sign)
        return jet


@dataclass(frozen=True, eq=False)
class _Mirror:
    axis: int
    position: float  # with the box from -1 to 1
    rounding: float
    odd: Tensor  # which outputs change sign across the plane

    def fold(self, jet: Tensor) -> tuple[Tensor, Tensor]:
        """From the jet of a coordinate, those of the rounded distance from the plane and of its slope."""
        offset = jet[0] - self.position
        distance = (offset.square() + self.rounding**2).sqrt()
        slope, bend = offset / distance, self.rounding**2 / distance**3
        reach = (1 + abs(self.position)) / 2

        def chain(value: Tensor, first: Tensor, second: Tensor) -> Tensor:
            if len(jet) == 1:
                return value[None]
            return torch.cat([value[None], first * jet[1:-1], (second * jet[1 + self.axis].square())[None]])

        feature = chain(distance - reach, slope, bend) / reach
        return feature, chain(slope, bend, -3 * bend * slope / distance)

    def signed(self, jet: Tensor, sign: Tensor) -> Tensor:
        """The product rule, on the odd outputs."""
        sign = sign[..., None] * self.odd
        product = jet * (sign[0] + ~self.odd)
        if len(jet) > 1:
            along = 1 + self.axis
            product[along] += jet[0] * sign[along]
            product[-1] += jet[0] * sign[-1] + 2 * jet[along] * sign[along]
        return product
