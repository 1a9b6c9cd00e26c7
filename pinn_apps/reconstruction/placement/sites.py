"""Where a sensor may stand. Light to import."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from scipy.spatial import KDTree

from geometry.wake.body import Body
from pinn_apps.errors import InputError
from pinn_apps.reconstruction.output.grids import Grid
from pinn_apps.reconstruction.sensors.body_files import read_outline
from pinn_apps.reconstruction.sensors.region import Region
from pinn_apps.reconstruction.settings import body_numbers

_SITES = {2: 800, 3: 1500}
_PER_SENSOR, _MOST_NODES = 3, 300_000
_DIGITS = 4  # of a position, from the size of the box down
_LOOKS = 100  # at a body that moves, over the record


@dataclass(frozen=True, eq=False)
class Zone:
    """An excluded region, with its edge: an outline in x and y, between two values of z."""

    vertices: np.ndarray  # (n, 2)
    heights: np.ndarray  # infinite, unless it is a 3D box

    @classmethod
    def read(cls, text: str, space: int, si: bool) -> Self:
        numbers = body_numbers(text)
        if len(numbers) > 2 * space:
            raise InputError(f"the pilot is in 2D, so an excluded box has 4 numbers, and {text} has 6")
        if len(numbers) > 3:
            vertices = np.array(numbers)[[[0, 2], [1, 2], [1, 3], [0, 3]]]
        else:
            vertices = (Body.circle(*numbers) if numbers else read_outline(text, si)).vertices
        return cls(vertices, np.array(numbers[4:] or [-np.inf, np.inf]))

    def covers(self, places: np.ndarray) -> np.ndarray:
        shape = shapely.Polygon(self.vertices)
        shapely.prepare(shape := shape.buffer(1e-5 * shape.area**0.5))  # a circle's sides cut inside it
        level = ((places[:, 2:] >= self.heights[0]) & (places[:, 2:] <= self.heights[1])).all(1)
        return level & shapely.contains_xy(shape, places[:, 0], places[:, 1])


def candidates(region: Region, zones: Sequence[Zone], count: int) -> np.ndarray:
    """The nodes of a grid that are free, up to the box's sides. The less room is free, the finer it is."""
    nodes = wanted = max(_SITES[region.space], _PER_SENSOR * count)
    low, high = region.low[: region.space], region.high[: region.space]
    while True:
        places = Grid.over(region, range(region.space), nodes, {}).points(None)
        places = places.round(_DIGITS - math.floor(math.log10((high - low).min()))).clip(low, high) + 0.0
        for zone in zones:
            places = places[~zone.covers(places)]
        places = places[in_fluid(region, places).all(0)]
        if len(places) > 0.8 * wanted or nodes == _MOST_NODES:
            return places
        nodes = min(nodes * wanted // max(len(places), wanted // 10), _MOST_NODES)


def in_fluid(region: Region, places: np.ndarray) -> np.ndarray:
    """As [time, place], with as many times as it takes to follow the bodies."""
    if region.steady:
        return region.fluid(places)[None]
    looks = _LOOKS if any(body.motion for body in region.bodies) else 1
    times = np.linspace(region.low[-1], region.high[-1], looks)
    return np.array([region.fluid(np.column_stack([places, np.full(len(places), time)])) for time in times])


def packed(places: np.ndarray, fixed: int, spacing: float) -> np.ndarray:
    """The rows of as many places as fit, taken in their order, beside the first `fixed`."""
    tree, free, taken = KDTree(places), np.ones(len(places), bool), []
    for row, place in enumerate(places):
        if row < fixed or free[row]:
            near = np.array(tree.query_ball_point(place, 1.01 * spacing))
            free[near[too_close(places[near], place, spacing)]] = False
            taken.append(row)
    return np.array(taken[fixed:], int)


def too_close(places: np.ndarray, sensor: np.ndarray, spacing: float) -> np.ndarray:
    distances = np.linalg.norm(places - sensor, axis=-1)
    return (distances < spacing) | (distances == 0)
