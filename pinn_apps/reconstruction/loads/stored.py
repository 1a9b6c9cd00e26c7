"""What a result keeps of its loads, and the tables that are made from that and its network."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline

from pinn_apps.errors import InputError
from pinn_apps.reconstruction.fitting.equations import Equations
from pinn_apps.reconstruction.fitting.problem import scaled_box
from pinn_apps.reconstruction.kept_readings import Columns
from pinn_apps.reconstruction.loads.wall import Wall
from pinn_apps.reconstruction.sensors.region import MARGIN

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

LOADS = ("force_x", "force_y", "moment")
_MOST_TIMES = 100_000
_MOST_WALLS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Loads:
    """In scaled units, but for `frames`. A steady flow has the one time 0."""

    frames: np.ndarray  # the times of the tables, unless others are asked for
    ends: np.ndarray  # [body, end] of the panels
    times: np.ndarray  # of the next two
    unmet: np.ndarray  # [time, body, load]: the wall's integral less the control volume's; NaN if out of view
    errors: np.ndarray  # [time, body, load]
    wall_errors: np.ndarray  # [(pressure, shear), body, panel]: rms over the record


def force_table(flow: ReconstructedFlow, times: ArrayLike | None) -> Columns:
    loads, walls, equations = _parts(flow)
    given = loads.frames if times is None else checked_times(flow, times)
    scaled = _scaled(flow, given)
    scales = flow.scales
    unit = flow.settings.rho * scales.variation**2 * scales.length ** np.array([1, 1, 2])
    on_walls = np.stack([wall.loads(wall.stresses(equations, scaled), scaled) for wall in walls], 1)
    found = (on_walls - _between(loads.times, loads.unmet, scaled, 3)) * unit
    errors = _between(loads.times, loads.errors, scaled, 1) * unit
    columns = {"t": given[:, None], "body": np.arange(len(walls)) + 1}
    columns |= {name: found[..., index] for index, name in enumerate(LOADS)}
    return _flat(columns | {f"{name}_error": errors[..., index] for index, name in enumerate(LOADS)})


def wall_table(flow: ReconstructedFlow, times: ArrayLike | None) -> Columns:
    loads, walls, equations = _parts(flow)
    given = wall_frames(loads.frames) if times is None else checked_times(flow, times)
    scaled = _scaled(flow, given)
    scales, unit = flow.scales, flow.settings.rho * flow.scales.variation**2
    points = np.concatenate([wall.points(scaled) for wall in walls], 2)
    points[..., : flow.region.space] *= scales.length
    points += scales.origin
    if not flow.region.steady:
        points[..., -1] = given[:, None, None]
    pressure = flow.evaluate(points.reshape(-1, points.shape[-1]))["p"].reshape(points.shape[:-1]).mean(1)
    shear = np.hstack([wall.stresses(equations, scaled)[2] for wall in walls])
    wet = np.where(np.isnan(pressure), np.nan, unit)
    columns = {
        "t": given[:, None],
        "body": np.repeat(np.arange(len(walls)) + 1, loads.wall_errors.shape[2]),
        "x": points[:, 0, :, 0],
        "y": points[:, 0, :, 1],
        "p": pressure,
        "shear": shear * wet,
        "p_error": loads.wall_errors[0].ravel() * wet,
        "shear_error": loads.wall_errors[1].ravel() * wet,
    }
    return _flat(columns)


def wall_frames(frames: np.ndarray) -> np.ndarray:
    """Each is hundreds of rows, so a long record gives only every so many."""
    return frames[:: -(-len(frames) // _MOST_WALLS)]


def in_view(wall: Columns) -> Columns:
    """Without the rows of a `wall_table` that are outside the box, masked, or in another body."""
    return {name: column[np.isfinite(wall["p_error"])] for name, column in wall.items()}


def require_loads(flow: ReconstructedFlow) -> None:
    if not flow.region.bodies:
        raise InputError("there are no loads without a body: give its outline as body")
    if flow.wall_pressure_error is None:
        cause = flow.forces_doubt or "it was saved before loads were worked out, so reconstruct it again"
        raise InputError(f"this flow has no loads: {cause}")


def _parts(flow: ReconstructedFlow) -> tuple[Loads, list[Wall], Equations]:
    require_loads(flow)
    assert flow.loads is not None
    box = scaled_box(flow.region, flow.scales)
    walls = [Wall(body, box, ends) for body, ends in zip(box.bodies, flow.loads.ends, strict=True)]
    return flow.loads, walls, Equations(flow.net, (flow.nu or 0) / flow.scales.viscosity, flow.recipe)


def checked_times(flow: ReconstructedFlow, times: ArrayLike) -> np.ndarray:
    try:
        given = np.asarray(times, float).ravel()
    except TypeError, ValueError:
        raise InputError("the times of loads must be numbers") from None
    if not 0 < len(given) <= _MOST_TIMES:
        raise InputError(f"loads are given at 1 to {_MOST_TIMES:,} times at once, not {len(given):,}")
    first, last = flow.region.low[-1], flow.region.high[-1]
    within = abs(given - (first + last) / 2) <= (last - first) * (0.5 + MARGIN)
    if not (flow.region.steady or within.all()):
        raise InputError(
            f"the record has t from {first:.12g} to {last:.12g}, and not {given[~within][0]:.12g}"
        )
    return given


def _scaled(flow: ReconstructedFlow, times: np.ndarray) -> np.ndarray:
    scales = flow.scales
    return 0 * times if flow.region.steady else (times - scales.origin[-1]) * scales.variation / scales.length


def _between(knots: np.ndarray, values: np.ndarray, times: np.ndarray, degree: int) -> np.ndarray:
    if len(knots) == 1:
        return values.repeat(len(times), 0)
    found = make_interp_spline(knots, np.nan_to_num(values), degree)(times)
    return np.where(np.isfinite(values).all(0), found, np.nan)


def _flat(columns: Mapping[str, np.ndarray]) -> Columns:
    return {
        name: each.ravel() for name, each in zip(columns, np.broadcast_arrays(*columns.values()), strict=True)
    }
