"""The smooth displacement whose flow is most like that past the real layers, their wake and a blunt tail."""

import numpy as np

from geometry.passage.conformal import ConformalMap
from pinn_apps.cascade.displacement import Displacement, modes
from pinn_apps.cascade.formulations.incompressible import IncompressibleFlows
from pinn_apps.cascade.viscous.interaction import Interaction
from pinn_apps.cascade.viscous.layers import Layers
from pinn_apps.cascade.viscous.panels import Panels

_NEAR_TAIL = 0.1  # chords, over which the match counts for less and less
_BY_NODE = 3  # a node counts for this many mean panels besides its own, so that the short nose is matched
_STIFFNESS = 0.02  # against uneven coefficients
_EXACTLY = 1e3  # the weight of the exit velocity


class Smoothing:
    """Matches wall speeds by least squares, and the exit velocity exactly."""

    def __init__(self, panels: Panels) -> None:
        row, t = panels.row, panels.parameters[1:-1]
        flows, inflow = (
            IncompressibleFlows(ConformalMap(row), modes),
            [panels.inflow.real, panels.inflow.imag],
        )
        speeds = (flows.at(row.wall(t)) * row.tangent(t)[:, None]).real
        lengths = np.gradient(panels.arc[: panels.on_wall])[1:-1]
        self._weights = (
            np.sqrt(lengths + _BY_NODE * lengths.mean())
            * np.tanh(abs(row.wall(t) - row.tail) / _NEAR_TAIL) ** 2
        )
        rows = self._rows(speeds, flows.downstream.conj())
        self._undisplaced, count = rows[:, :2] @ inflow, rows.shape[1] - 2
        bends = np.diff(np.pad(np.eye(count), ((1, 1), (0, 0))), 2, axis=0)
        self._fit = np.linalg.pinv(np.r_[rows[:, 2:], _STIFFNESS * bends])[:, : len(rows)]
        self._speeds = self._weights[:, None] * speeds[:, 2:] / np.linalg.norm(self._weights)

    def __call__(self, interaction: Interaction, layers: Layers, inlet_flux: float) -> Displacement:
        speeds, leaving = interaction.incompressible(layers)
        wanted = self._rows(speeds[1:-1, None], np.array([leaving]))[:, 0] - self._undisplaced
        return Displacement(interaction.case.row, self._fit @ wanted, inlet_flux)

    def difference(self, new: Displacement, old: Displacement | None) -> float:
        """The rms wall speed that it makes, over the inlet's."""
        return float(
            np.linalg.norm(self._speeds @ (new.coefficients - (0 if old is None else old.coefficients)))
        )

    def _rows(self, speeds: np.ndarray, leaving: np.ndarray) -> np.ndarray:
        return np.r_[self._weights[:, None] * speeds, _EXACTLY * np.array([leaving.real, leaving.imag])]
