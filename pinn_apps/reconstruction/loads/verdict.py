"""The loads on a fit's bodies, checked: whether they are to be trusted, and if not, why."""

from typing import Any

import numpy as np

from geometry.wake.conformal import DiscMap
from pinn_apps.reconstruction.fitting.network import WakeNetwork
from pinn_apps.reconstruction.fitting.problem import Problem
from pinn_apps.reconstruction.loads.control_volume import ControlVolume
from pinn_apps.reconstruction.loads.errors import LoadErrors
from pinn_apps.reconstruction.loads.shrinkage import shrinkage
from pinn_apps.reconstruction.loads.stored import Loads
from pinn_apps.reconstruction.loads.wall import Wall
from pinn_apps.reconstruction.sensors.layout import sample
from pinn_apps.reconstruction.trust.pressure import PressureError

OF_PRESSURE = "the pressure that goes with them is not to be trusted"
LIMIT = 0.1  # on the expected error of a load, and on the difference between its two values

# In lengths of the body:
_LEAST_ROOM = 0.05  # for a control volume
_NEAR, _MOST_SPACING = 1.5, 0.45  # the distance within which readings count, and how far apart they may be

_LEAST_TIMES, _TIMES_PER_PERIOD, _MOST_TIMES = 17, 12, 1000  # at which the control volume is balanced
_MOST_FRAMES = 2000
_MOST_PLACES, _CELLS = 20_000, 50
_FADE = 0.2  # of the sides of the rectangle in which readings are counted


def assess_loads(
    problem: Problem,
    sound: np.ndarray,
    withheld: WakeNetwork,
    pressure: PressureError | None,
    pressure_doubt: str | None,
) -> tuple[dict[str, Any], dict[str, float], Loads | None]:
    """Keys of the assessment, more of its checks, and what the result keeps. `sound` picks the readings."""
    box, equations = problem.box, problem.equations
    if not box.bodies:
        return {}, {}, None
    if pressure is None:
        return {"forces_trusted": False, "forces_doubt": "there is no pressure to give them"}, {}, None
    count = min(_LEAST_TIMES + round(_TIMES_PER_PERIOD * problem.samples.periods), _MOST_TIMES)
    times = np.zeros(1) if box.steady else np.linspace(box.low[-1], box.high[-1], count)
    maps = problem.net.maps or [DiscMap.of(body) for body in box.bodies]
    walls = [Wall.of(body, box, disc) for body, disc in zip(box.bodies, maps, strict=True)]

    unmet, errors, spacings, doubts = [], [], [], []
    for number, (wall, disc) in enumerate(zip(walls, maps, strict=True), 1):
        volume = ControlVolume(wall, walls, disc, *_view(problem, wall))
        room = min(volume.room(time) for time in (times if volume.moves else times[:1]))
        own = volume.unmet(equations, times) if room >= _LEAST_ROOM else np.zeros((len(times), 3))
        seen, shrunk = _seen(wall, times), shrinkage(problem, wall, disc, sound)
        errors.append(LoadErrors.of(wall, equations, withheld, pressure, times, own, seen, shrunk))
        unmet.append(own if room > 0 else own + np.nan)
        spacings.append(_spacing(problem, wall))
        if doubt := _doubt(room, spacings[-1], errors[-1]):
            doubts.append(f"on body {number}, " * (len(walls) > 1) + doubt)
    if pressure_doubt:
        doubts.insert(0, OF_PRESSURE)

    whole = [each for each, own in zip(errors, unmet, strict=True) if np.isfinite(own).all()]
    keys = {
        "forces_error": _worst([each.relative for each in whole]),
        "wall_pressure_error": _worst([each.wall_pressure for each in errors]),
        "forces_trusted": not doubts,
        "forces_doubt": "; ".join(doubts) or None,
    }
    checks = {"control_volume": _worst([each.difference for each in whole]), "spacing": _worst(spacings)}
    loads = Loads(
        _frames(problem),
        np.array([wall.ends for wall in walls]),
        times,
        np.stack(unmet, 1),
        np.stack([each.loads + 0 * own for each, own in zip(errors, unmet, strict=True)], 1),
        np.stack([each.wall for each in errors], 1),
    )
    return keys, {name: value for name, value in checks.items() if value is not None}, loads


def _doubt(room: float, spacing: float, errors: LoadErrors) -> str | None:
    if room <= 0:
        return (
            "part of the wall is outside the box, masked or inside another body, so there is no whole force"
        )
    if room < _LEAST_ROOM:
        return (
            "the wall is too near a side of the box, a mask or another body for a control volume to check it"
        )
    if spacing > _MOST_SPACING:
        return (
            f"the readings near the body are {spacing:.2g} of its length apart, "
            f"and loads need {_MOST_SPACING:g} or less"
        )
    if not errors.difference <= LIMIT:
        return (
            f"the wall's integral and a control volume differ by {errors.difference:.0%}: "
            "check the outline and any motion, or measure nearer to the wall"
        )
    if not errors.relative <= LIMIT:
        return f"their expected error is {errors.relative:.0%}: add readings near the body, or frames"
    return None


def _worst(figures: list[float]) -> float | None:
    return float(np.nan_to_num(figures, nan=1, posinf=1).max()) if figures else None


def _view(problem: Problem, wall: Wall) -> tuple[np.ndarray, np.ndarray]:
    """The corners of the box, with its image in any mirror plane that cuts the body."""
    low, high, vertices = problem.box.low.copy(), problem.box.high.copy(), wall.body.vertices
    for mirror in problem.net.mirrors:
        axis, at = mirror.axis, mirror.position * problem.box.high[mirror.axis]
        if (
            axis < 2
            and abs(vertices[:, axis].min() + vertices[:, axis].max() - 2 * at) < 0.01 * wall.body.length
        ):
            low[axis], high[axis] = min(low[axis], 2 * at - high[axis]), max(high[axis], 2 * at - low[axis])
    return low, high


def _seen(wall: Wall, times: np.ndarray) -> np.ndarray:
    """Which panels are ever wet and in the box. Of a sliver of wall, the nearest one is."""
    points = wall.points(times[:: len(times) // _LEAST_TIMES + 1] if wall.body.motion else times[:1])[:, 0]
    flat, box = points.reshape(-1, points.shape[-1]), wall.box
    outside = np.maximum(box.low[:2] - flat[:, :2], flat[:, :2] - box.high[:2]).max(1).clip(0)
    for other in box.bodies:
        outside += other is not wall.body and other.contains(flat)
    outside = outside.reshape(points.shape[:2]).min(0)
    return outside == outside.min()


def _spacing(problem: Problem, wall: Wall) -> float:
    """That of a grid with as many places round the body as the readings have, in lengths of the body."""
    body, box, samples = wall.body, problem.box, problem.samples
    outline, reach = body.outline(None), _NEAR * body.length
    low, high = np.clip([outline.min(0) - reach, outline.max(0) + reach], box.low[:2], box.high[:2])
    if not (low < high).all():  # the body is far away in mid-record
        low, high = box.low[:2], box.high[:2]

    def count(places: np.ndarray) -> float:
        """Of those in the fluid in mid-record. They fade out at the sides, so no row of a grid decides."""
        weights = np.clip(np.minimum(places - low, high - places) / (_FADE * (high - low)), 0, 1).prod(1)
        points = np.pad(places, [(0, 0), (0, 1)])
        return float(weights @ ~np.any([each.contains(points) for each in box.bodies], 0))

    places = samples.points[~np.isnan(samples.velocity).all(1), :2]
    places = places[((places >= low) & (places <= high)).all(1)]
    lines = np.linspace(low, high, 2 * _CELLS + 1)[1::2].T
    cells = np.stack(np.meshgrid(*lines), -1).reshape(-1, 2)
    area = (high - low).prod() * count(cells) / len(cells)
    sites = count(np.unique(places[sample(len(places), _MOST_PLACES)], axis=0))
    return float(np.sqrt(area / max(sites, 1))) / body.length


def _frames(problem: Problem) -> np.ndarray:
    """The times of the readings, or even ones if those are too many."""
    case = problem.case
    if case.region.steady:
        return np.zeros(1)
    times = np.unique(case.readings.points[:, -1])
    if len(times) <= _MOST_FRAMES:
        return times
    count = min(max(200, round(40 * problem.samples.periods)), len(times))
    return np.linspace(times[0], times[-1], count)
