"""Where a reconstruction is uncertain."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from pinn_apps.reconstruction.fitting.misfit import length
from pinn_apps.reconstruction.fitting.network import WakeNetwork
from pinn_apps.reconstruction.trust.lattice import Lattice

_OUTSIDE = 2  # a step beyond the outermost sensors counts this many more times
_HORIZON = 8  # the gradient times the untested distance at which nothing is known
_LEAST_REACH, _LEAST_SLOPE = 0.3, 0.2  # of their rms over the box
_BRIDGED, _EDGE = 0.15, 0.03  # the share that is `unbridged` among the sensors, and how far out all is


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The expected length of the velocity error, in scaled units: the rms of two signs of it.

    One is the velocity gradient times the distance from the sensors, scaled to match the error on the
    held-out readings. The other is how far the flow moved after those joined, as it does where it is loose.
    What it misses of the readings themselves is added.
    """

    withheld: WakeNetwork  # as the held-out readings joined
    sensors: np.ndarray  # scaled positions
    gain: float = np.nan  # from gradient times distance to error
    gap: float = np.nan  # the rms distance of the held-out readings from the other sensors
    least_reach: float = 0.0
    least_slope: float = 0.0
    order: int = 1  # the power of the distance by which the error grows, up to `gap`
    missed: np.ndarray | None = None  # on a `Lattice`: the misfit, less the noise

    def calibrated(
        self, net: WakeNetwork, box: np.ndarray, held: np.ndarray, others: np.ndarray, error: float
    ) -> Self:
        """To the `error` at the points `held`, with the sensors at `others`. `box` covers the box."""
        least_reach = max(_LEAST_REACH * length(self._reach(box)), 1e-6)
        least_slope = _LEAST_SLOPE * max(length(_slope(net, box)), 1)
        reach = type(self)(self.withheld, others, least_reach=least_reach)._reach(held)
        gain = error / length(reach * (_slope(net, held) + least_slope))
        return replace(self, gain=gain, gap=length(reach), least_reach=least_reach, least_slope=least_slope)

    def at(self, points: np.ndarray, net: WakeNetwork) -> np.ndarray:
        reach, slope = self._reach(points), _slope(net, points) + self.least_slope
        change = (net.evaluate(points) - self.withheld.evaluate(points))[0, :, : net.space]
        near = np.minimum(reach / self.gap, 1)
        moved = np.linalg.norm(change, axis=1) * near
        error = np.hypot(self.gain * reach * slope, moved) * near ** (self.order - 1) / 2**0.5
        # Past the distance that was tested, error grows exponentially, up to the flow's whole variation.
        lost = np.clip((reach - self.gap) * slope / _HORIZON, 0, 1)
        error = np.maximum(error, error ** (1 - lost))
        if self.missed is None:
            return error
        return np.hypot(error, Lattice.of(self.missed, _half(net)).at(self.missed, points[:, : net.space]))

    def unbridged(self, points: np.ndarray, net: WakeNetwork) -> np.ndarray:
        """The map, but far less of it among the sensors: there the equations carry the flow across a gap."""
        return self.at(points, net) * np.interp(self.outside(points), [0, _EDGE], [_BRIDGED, 1])

    def outside(self, points: np.ndarray) -> np.ndarray:
        """The distance beyond the outermost sensors, with the box from -1 to 1."""
        places, outside = self._places(points), np.zeros(len(points))
        for face in self._layout[1]:
            np.maximum(outside, places @ face[:-1] + face[-1], out=outside)
        return outside

    def _reach(self, points: np.ndarray) -> np.ndarray:
        nearest = self._layout[0].query(self._places(points))[0]
        return np.hypot(nearest + _OUTSIDE * self.outside(points), self.least_reach)

    def _places(self, points: np.ndarray) -> np.ndarray:
        return points[:, : self.withheld.space] / _half(self.withheld)

    @cached_property
    def _layout(self) -> tuple[KDTree, np.ndarray]:
        places, space = self._places(self.sensors), self.withheld.space
        # Each sensor is a small cross, so that those on a line or a plane have a hull too.
        crosses = places[:, None] + 1e-3 * np.vstack([np.eye(space), -np.eye(space)])
        faces = ConvexHull(crosses.reshape(-1, space), qhull_options="QJ").equations
        return KDTree(places), np.unique(faces.round(3), axis=0)


def _half(net: WakeNetwork) -> np.ndarray:
    return net.half.cpu().numpy()[: net.space]


def _slope(net: WakeNetwork, points: np.ndarray) -> np.ndarray:
    """The size of the velocity gradient, with the box from -1 to 1."""
    gradient = net.evaluate(points, derivatives=True)[1 : 1 + net.space, :, : net.space]
    return np.linalg.norm(gradient * _half(net)[:, None, None], axis=(0, 2))
