"""What the checks, the figures and a saved run ask of any network that holds a cascade flow."""

import itertools
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import torch

from geometry.passage.conformal import ConformalMap
from geometry.passage.row import to_xy
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.formulations.incompressible import IncompressibleFlows
from pinn_apps.errors import InputError
from pinn_apps.physics.field import Field
from pinn_apps.training.network import Encoded, JetNetwork

_CHUNK = 8192


class CascadeNetwork(JetNetwork):
    """A network of (x, y) in chords, in the units of its `case`."""

    def __init__(self, case: CascadeCase, sizes: Sequence[int]) -> None:
        super().__init__(sizes)
        self.case = case

    @cached_property
    def incompressible(self) -> IncompressibleFlows:
        """With a third flow for the displacement, if the case has one."""
        displacement = self.case.displacement
        return IncompressibleFlows(
            ConformalMap(self.case.row), None if displacement is None else displacement.velocity
        )

    @property
    def hidden(self) -> tuple[int, ...]:
        return tuple(layer.shape[1] for layer in self.layers)[:-1]

    def adopt(self, stored: Mapping[str, np.ndarray]) -> None:
        """Take stored weights with their widths, and any other unknowns that this network has."""
        depth = sum(name.startswith("layers.") for name in stored)
        shapes = [np.shape(stored.get(f"layers.{index}", ())) for index in range(depth)]
        if len(shapes) != len(self.layers) or any(len(shape) != 2 for shape in shapes):
            raise InputError("the stored weights are for a network of another depth")
        self._resize([width for _, width in shapes[:-1]])
        self.set_weights(stored)

    def widen(self, hidden: Sequence[int]) -> None:
        """Give each hidden layer at least these widths. The new units start silent, so the flow stays."""
        old = [layer.data.clone() for layer in self.layers]
        self._resize(np.maximum(hidden, self.hidden).tolist())
        for before, layer in zip(old, self.layers, strict=True):
            inputs, outputs = len(before) - 1, before.shape[1]
            layer.data[:, :outputs] = 0
            layer.data[:inputs, :outputs], layer.data[-1, :outputs] = before[:-1], before[-1]

    def _resize(self, hidden: Sequence[int]) -> None:
        sizes = [len(self.layers[0]) - 1, *hidden, self.layers[-1].shape[1]]
        for index, (inputs, outputs) in enumerate(itertools.pairwise(sizes)):
            if self.layers[index].shape != (inputs + 1, outputs):
                drawn = torch.randn(inputs + 1, outputs) / inputs**0.5
                self.layers[index] = torch.nn.Parameter(self.tensor(drawn))

    def state(self, outputs: list[Field]) -> list[Field]:
        """Density, u, v and pressure, from the network's outputs."""
        return outputs

    def encode_points(self, z: np.ndarray, derivatives: bool = False) -> Encoded:
        """The features of points x + iy, at any y."""
        return self.encode(self.tensor(to_xy(self.case.row.wrap(z))), derivatives)

    @torch.no_grad()
    def state_of(self, points: Encoded) -> list[Field]:
        return self.state(self.split(self.jet(points)))

    def values_of(self, points: Encoded) -> np.ndarray:
        """Density, u, v and pressure, (4, N)."""
        return torch.stack([field.value for field in self.state_of(points)]).double().cpu().numpy()

    def values_at(self, z: np.ndarray) -> np.ndarray:
        """The same at any number of points x + iy, in bounded working memory."""
        chunks = np.array_split(z, len(z) // _CHUNK + 1)
        return np.concatenate([self.values_of(self.encode_points(chunk)) for chunk in chunks], 1)

    def lossless(self, values: np.ndarray) -> np.ndarray:
        """Those of gas at the same pressure that has passed no shock."""
        return values
