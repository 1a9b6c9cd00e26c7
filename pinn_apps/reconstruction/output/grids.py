"""The places and times at which a reconstructed flow is shown."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from pinn_apps.reconstruction.sensors.region import Region

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

_FRAMES_PER_PASSAGE = 25  # while the flow crosses the box once
_FRAMES = (12, 200)


@dataclass(frozen=True, eq=False)
class Grid:
    """Evenly spaced nodes along some axes, at a fixed value of the others. Axis 0 is x."""

    lines: Mapping[int, np.ndarray]
    fixed: Mapping[int, float]

    @classmethod
    def over(cls, region: Region, axes: Sequence[int], nodes: int, fixed: Mapping[int, float]) -> Self:
        """With about so many nodes. A wake varies slowly along its length, so long sides get longer cells."""
        shares = np.sqrt((region.high - region.low)[list(axes)])
        counts = np.maximum(shares * (nodes / shares.prod()) ** (1 / len(axes)), 2).round().astype(int)
        ends = zip(axes, counts, strict=True)
        return cls({axis: np.linspace(region.low[axis], region.high[axis], n) for axis, n in ends}, fixed)

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one field: the first axis varies fastest."""
        return tuple(map(len, reversed(list(self.lines.values()))))

    @cached_property
    def _places(self) -> np.ndarray:
        axes = list(self.lines)[::-1]
        columns = dict(
            zip(axes, np.meshgrid(*(self.lines[axis] for axis in axes), indexing="ij"), strict=True)
        )
        columns |= {axis: np.full(self.shape, value) for axis, value in self.fixed.items()}
        return np.column_stack([columns[axis].ravel() for axis in sorted(columns)])

    def points(self, time: float | None) -> np.ndarray:
        """Every node, with `time` as its last coordinate unless the flow is steady."""
        places = self._places
        return places if time is None else np.column_stack([places, np.full(len(places), time)])


def middle_time(region: Region) -> float | None:
    return None if region.steady else float(region.low[-1] + region.high[-1]) / 2


def coarse_velocity(flow: ReconstructedFlow) -> np.ndarray:
    """As [node, component], across the fluid halfway through the record."""
    region = flow.region
    values = flow.evaluate(Grid.over(region, range(region.space), 1000, {}).points(flow.middle_time))
    velocity = np.column_stack([values[name] for name in flow.quantities[: region.space]])
    return velocity[np.isfinite(velocity).all(1)]


def frame_times(flow: ReconstructedFlow, frames: int | None = None) -> np.ndarray:
    """Even times over an unsteady record: by default, enough to follow what the flow carries along."""
    region = flow.region
    *sides, span = region.high - region.low
    if frames is None:
        velocity = coarse_velocity(flow)
        speed = math.sqrt(np.square(velocity).sum() / max(len(velocity), 1))
        frames = int(np.clip(_FRAMES_PER_PASSAGE * span * speed / max(sides), *_FRAMES))
    return np.linspace(region.low[-1], region.high[-1], frames)
