"""The region of a reconstruction, in the user's units."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from geometry.wake.body import Body, Mask, walls_in_box
from geometry.wake.motion import Motion
from pinn_apps.errors import InputError
from pinn_apps.reconstruction.measurements import SPACE, Measurements
from pinn_apps.reconstruction.sensors.body_files import read_body
from pinn_apps.reconstruction.settings import ReconstructionSettings

MARGIN = 0.02  # of the box's size: no farther out than this is a point still in it
_FLAT = 1e-6
_FLUID_REACH, _NEAR_FIELD = 0.5, 2.0  # of a body's length
_SMALLEST = 1e-4  # of the box: single precision cannot follow the wall of a smaller body
_LOOKS = 9  # at a moving body, over the record
_MOTION = ("times", "poses", "pivot")


@dataclass(frozen=True, eq=False, repr=False)
class Region:
    low: np.ndarray  # of each space coordinate, then of time
    high: np.ndarray
    space: int
    bodies: tuple[Body, ...] = ()
    mask: Mask | None = None

    @classmethod
    def of(cls, measurements: Measurements, settings: ReconstructionSettings) -> Self:
        space = measurements.dimensions
        low, high = np.array(list(measurements.bounds.values())).T.copy()
        if settings.box is not None:
            if len(settings.box) != 2 * space:
                raise InputError(f"the readings are in {space}D, so the box needs {2 * space} numbers")
            low[:space], high[:space] = settings.box[::2], settings.box[1::2]
        for axis, position in settings.planes.items():
            if axis >= space:
                raise InputError("the readings are in 2D, so there can be no symmetry plane across z")
            if max(low[axis] - position, position - high[axis]) > (high - low)[:space].max():
                raise InputError(f"the symmetry plane {SPACE[axis]} = {position:g} is far from the box")
            if settings.box is None:
                low[axis], high[axis] = min(low[axis], position), max(high[axis], position)
        size = (high - low)[:space]
        if size.min() <= _FLAT * size.max():
            axis = int(size.argmin())
            raise InputError(f"every reading has {SPACE[axis]} = {low[axis]:g}: give a box around them")
        bodies = tuple(read_body(*files, measurements) for files in settings.bodies)
        for (name, _), wall in zip(settings.bodies, walls_in_box(bodies, low, high), strict=True):
            if not len(wall):
                among = ", outside the other bodies" * (len(bodies) > 1)
                hint = region_hint(measurements)
                raise InputError(f"no part of the wall of the body {name} lies in the box{among}{hint}")
        _require_distinct_and_resolved(bodies, [name for name, _ in settings.bodies], size[:2].max())
        region = cls(low, high, space, bodies, grid_mask(measurements.masked))
        return replace(region, mask=region._mask_apart_from_bodies(measurements))

    def _mask_apart_from_bodies(self, measurements: Measurements) -> Mask | None:
        """A masked patch that meets an outline is the body with its glare and shadow, so the rest is fluid.

        One that runs to the edge of the readings may be a wall or a support, and is fluid only near the body.
        """
        if self.mask is None or not self.bodies:
            return self.mask
        nodes, spacing = self.mask.nodes, self.mask.spacing
        moving = any(body.motion for body in self.bodies)
        touching, close = np.zeros((2, len(nodes)), bool)
        for time in np.linspace(self.low[-1], self.high[-1], _LOOKS if moving else 1):
            points = np.column_stack([nodes, np.full(len(nodes), time)])
            for body in self.bodies:
                distance = np.where(body.contains(points), 0, body.distance(points))
                touching |= distance < 1.5 * spacing[:2].max()
                close |= distance < _FLUID_REACH * body.length
        pairs = KDTree(nodes / spacing).query_pairs(1.5, p=np.inf, output_type="ndarray").T
        patch = connected_components(coo_array((np.ones(pairs.shape[1]), pairs), (len(nodes),) * 2))[1]
        low, high = np.array(list(measurements.bounds.values()))[:2].T
        at_edge = (np.minimum(nodes[:, :2] - low, high - nodes[:, :2]) < spacing[:2] / 2).any(1)
        fluid = np.isin(patch, patch[touching]) & (close | ~np.isin(patch, patch[at_edge]))
        return None if fluid.all() else Mask(nodes[~fluid], spacing)

    def __repr__(self) -> str:
        spans = zip(self.coordinates, self.low, self.high, strict=True)
        parts = [f"{axis} {low:g} to {high:g}" for axis, low, high in spans]
        if self.bodies:
            parts.append("a body" if len(self.bodies) == 1 else f"{len(self.bodies)} bodies")
        if self.mask is not None:
            parts.append("a mask")
        return f"<Region: {', '.join(parts)}>"

    @property
    def steady(self) -> bool:
        return len(self.low) == self.space

    @property
    def coordinates(self) -> tuple[str, ...]:
        return SPACE[: self.space] if self.steady else (*SPACE[: self.space], "t")

    def near(self, points: np.ndarray) -> np.ndarray:
        """Which points are not clearly outside the box or the time span."""
        margin = MARGIN * (self.high - self.low)
        return ((points >= self.low - margin) & (points <= self.high + margin)).all(1)

    @property
    def near_field(self) -> Self:
        """The part of the box round the bodies, or all of it if there are none."""
        if not self.bodies:
            return self
        corners = [
            body.outline(time) + side * _NEAR_FIELD * body.length
            for body in self.bodies
            for time in np.linspace(self.low[-1], self.high[-1], _LOOKS)
            for side in (-1, 1)
        ]
        low, high = self.low.copy(), self.high.copy()
        low[:2] = np.maximum(low[:2], np.vstack(corners).min(0))
        high[:2] = np.minimum(high[:2], np.vstack(corners).max(0))
        return replace(self, low=low, high=high) if (low < high).all() else self

    def in_body(self, points: np.ndarray) -> np.ndarray:
        """Which points are in a body. Those on its wall are not."""
        return np.any([np.zeros(len(points), bool), *(body.holds(points) for body in self.bodies)], 0)

    def fluid(self, points: np.ndarray) -> np.ndarray:
        fluid = self.near(points) & ~self.in_body(points)
        if self.mask is not None:
            fluid[fluid] = ~self.mask.contains(points[fluid])
        return fluid

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {"low": self.low, "high": self.high, "space": np.array(self.space)}
        for name, body in zip(_body_names(), self.bodies, strict=False):
            arrays[name] = body.vertices
            if body.motion is not None:
                arrays |= {f"{name}.{part}": getattr(body.motion, part) for part in _MOTION}
        if self.mask is not None:
            arrays |= {"nodes": self.mask.nodes, "spacing": self.mask.spacing}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        def body(name: str) -> Body:
            motion = [arrays[f"{name}.{part}"] for part in _MOTION if f"{name}.{part}" in arrays]
            return Body(arrays[name], Motion(*motion) if motion else None)

        bodies = tuple(map(body, itertools.takewhile(arrays.__contains__, _body_names())))
        mask = Mask(arrays["nodes"], arrays["spacing"]) if "nodes" in arrays else None
        return cls(arrays["low"], arrays["high"], int(arrays["space"]), bodies, mask)


def _require_distinct_and_resolved(bodies: Sequence[Body], names: Sequence[str], box: float) -> None:
    for index, (body, name) in enumerate(zip(bodies, names, strict=True)):
        if body.length < _SMALLEST * box:
            raise InputError(
                f"the body {name} is {body.length:.3g} long, too small for a box of {box:.3g}: "
                "check its units, or give a smaller box"
            )
        still = [other.vertices for other in bodies[:index] if not (other.motion or body.motion)]
        if any(np.array_equal(body.vertices, other) for other in still):
            raise InputError(f"the body {name} is given twice")


def _body_names() -> Iterator[str]:
    yield "body"
    yield from (f"body{number}" for number in itertools.count(2))


def region_hint(measurements: Measurements) -> str:
    """For a message on a box or a body that is in the wrong place."""
    return " (options are in metres)" if measurements.units == "SI" else ""


def grid_mask(nodes: np.ndarray | None) -> Mask | None:
    """With the grid's spacing along each axis, from the steps between neighbouring nodes."""
    if nodes is None or len(nodes) < 2:
        return None
    distances, neighbours = KDTree(nodes).query(nodes[:5000], min(len(nodes), 3 ** nodes.shape[1]))
    nearest = np.median(distances[:, 1])
    if not nearest:
        return None
    steps = np.abs(nodes[neighbours] - nodes[:5000, None]).reshape(-1, nodes.shape[1])
    apart = [column[column > 0.5 * nearest] for column in steps.T]
    return Mask(nodes, np.array([np.quantile(column, 0.25) if len(column) else nearest for column in apart]))
