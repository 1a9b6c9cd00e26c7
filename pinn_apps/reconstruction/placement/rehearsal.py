"""The error to expect: the pilot is read at the sensors, with noise, and reconstructed from them alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.flow import ReconstructedFlow
from pinn_apps.reconstruction.measurements import COMPONENTS, Measurements
from pinn_apps.reconstruction.sensors.region import Region
from pinn_apps.reconstruction.trust.lattice import Lattice

_INSTANTS = 16


def rehearsed_case(
    pilot: ReconstructedFlow,
    sensors: np.ndarray,
    readings: int,
    noise: float,
    budget: float | None,
    seed: int,
) -> ReconstructionCase:
    """The pilot's problem with these sensors' readings in place of its own."""
    region, random, points = pilot.region, np.random.default_rng(seed), sensors
    if not region.steady:
        times = np.linspace(region.low[-1], region.high[-1], readings)
        points = np.column_stack([np.tile(sensors, (readings, 1)), times.repeat(len(sensors))])
    points, deviation = points[region.fluid(points)], noise * pilot.scales.speed
    velocity = _values(pilot, points)[:, : region.space]
    velocity += random.normal(0, deviation, velocity.shape)
    stresses = {
        name: values + random.normal(0, deviation * pilot.scales.variation, len(values))
        for name, values in pilot.stresses(points).items()
    }
    read = Measurements(region.coordinates, points, velocity, stresses=stresses, units=pilot.units)  # type: ignore[arg-type]
    box = tuple(np.column_stack([region.low, region.high])[: region.space].ravel().tolist())
    settings = pilot.settings.model_copy(update={"box": box, "closure": pilot.closure, "budget": budget})
    return ReconstructionCase(read, read, None, settings, region)


@dataclass(frozen=True, eq=False, repr=False)
class Errors:
    """Of a flow against the pilot. Pressure is less its spatial mean, and None unless both have one."""

    velocity: float  # relative L2, over the fluid and the record
    pressure: float | None
    maps: dict[str, np.ndarray]  # the rms over the record, in the pilot's units, on a `Lattice` of the box

    @classmethod
    def of(cls, flow: ReconstructedFlow, pilot: ReconstructedFlow) -> Self:
        region, space = pilot.region, pilot.region.space
        middle, half = _extent(region)
        lattice = Lattice(half, tuple(2 * cells for cells in Lattice.over(half).shape))
        places = middle + lattice.places
        times = np.linspace(region.low[-1], region.high[-1], 2 * _INSTANTS + 1)[1::2]
        squares, seen = np.zeros((2, len(places), space + 1)), np.zeros(len(places))
        for time in times[:1] if region.steady else times:
            points = np.column_stack([places, np.full(len(places), time)])[:, : len(region.low)]
            fluid = region.fluid(points)
            true = _values(pilot, points[fluid])
            pair = np.array([_values(flow, points[fluid]) - true, true])
            pair[..., space] -= pair[..., space].mean(1, keepdims=True)
            squares[:, fluid] += pair**2
            seen += fluid
        relative, maps = {}, {}
        for name, (error, size) in (
            ("velocity", squares[..., :space].sum(2)),
            ("pressure", squares[..., space]),
        ):
            if size.sum() > 0 and np.isfinite(error).all():
                relative[name] = float(np.sqrt(error.sum() / size.sum()))
                maps[name] = lattice.filled(np.sqrt(error[seen > 0] / seen[seen > 0]), seen > 0)
        return cls(relative.get("velocity", np.inf), relative.get("pressure"), maps)


def interpolated(field: np.ndarray, region: Region, places: np.ndarray) -> np.ndarray:
    """One of the `maps`, at places in the user's units."""
    middle, half = _extent(region)
    return Lattice.of(field, half).at(field, places - middle)


def _extent(region: Region) -> tuple[np.ndarray, np.ndarray]:
    low, high = region.low[: region.space], region.high[: region.space]
    return (low + high) / 2, (high - low) / 2


def _values(flow: ReconstructedFlow, points: np.ndarray) -> np.ndarray:
    found, unknown = flow.evaluate(points), np.full(len(points), np.nan)
    return np.column_stack([found.get(name, unknown) for name in (*COMPONENTS[: flow.region.space], "p")])
