"""How good a reconstruction is. Nothing here needs more than the readings and the equations."""

import copy
import dataclasses
import functools
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pinn_apps.reconstruction.fitting.course import Progress
from pinn_apps.reconstruction.fitting.misfit import Misfit, length
from pinn_apps.reconstruction.fitting.network import WakeNetwork
from pinn_apps.reconstruction.fitting.problem import Problem
from pinn_apps.reconstruction.kept_readings import KeptReadings
from pinn_apps.reconstruction.loads.stored import Loads
from pinn_apps.reconstruction.loads.verdict import assess_loads
from pinn_apps.reconstruction.sensors.holdout import HoldOut
from pinn_apps.reconstruction.sensors.layout import sample
from pinn_apps.reconstruction.settings import Closure
from pinn_apps.reconstruction.trust import doubts
from pinn_apps.reconstruction.trust.causes import Evidence
from pinn_apps.reconstruction.trust.lattice import Lattice
from pinn_apps.reconstruction.trust.pressure import PressureError
from pinn_apps.reconstruction.trust.residuals import Residuals, lasting
from pinn_apps.reconstruction.trust.uncertainty import Uncertainty

ZERO_MEAN, MEASURED = "zero mean over the fluid at each time", "that of the pressure readings"
_FRESH_POINTS = 8192
_MOST_SENSORS = 5000
_FRINGE = 0.1
_SETTLED = 0.02


@dataclass(frozen=True, eq=False, kw_only=True)
class Assessment:
    """The keys of `result.json`. Errors are relative L2 errors, by default of the velocity vector."""

    status: Literal["ok", "unconverged"]  # the verdict on the velocity
    doubt: str | None  # why that is not to be trusted
    nu: float | None  # None where the readings do not determine it
    eddy_viscosity: float | None  # of the closure `constant`
    holdout_error: float | None  # against the held-out readings, so with their noise
    held_out: str  # what they were: sensors, blocks, a plane or a line
    noise: float  # the standard deviation of one velocity component
    noise_error: float  # the part of `holdout_error` that is noise; the two parts add in squares
    # Against the true flow, over the box that was given, or else among the sensors:
    estimated_error: float | None
    pressure_error: float | None  # of the pressure less its spatial mean
    pressure_error_parts: dict[str, float]  # by source; they add in squares
    pressure_trusted: bool
    pressure_doubt: str | None  # why not
    pressure_trusted_share: float | None  # of the region, where the map of its error is within the limit
    pressure_includes_turbulence: bool  # two thirds of its kinetic energy, times the density
    pressure_gauge: str | None  # None where the readings do not determine the pressure
    # These four are None without a body:
    forces_error: float | None = None  # of the least certain load on any body
    wall_pressure_error: float | None = None  # less its mean round the wall
    forces_trusted: bool | None = None
    forces_doubt: str | None = None
    closure: Closure | None
    samples: int
    dropped: int
    outliers: int  # readings that were judged spurious
    pooled_frames: int | None  # the usual number of readings at a place, if they were pooled
    units: str
    periods: float  # of the main frequency, in the record
    notes: list[str]
    checks: dict[str, float]
    steps: int
    solve_seconds: float

    def summary(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(Assessment)}


def assess(
    problem: Problem, holdout: HoldOut, progress: Progress, kept: KeptReadings, started: float
) -> tuple[Assessment, Uncertainty, np.ndarray | None, Loads | None]:
    """With the maps of the error in velocity and in pressure, and the loads on any bodies."""
    case, net, scales = problem.case, problem.net, problem.scales
    trained = (~holdout.held | (progress.withheld is not None)) & ~progress.spurious
    misfit, noise = problem.samples.misfit(trained).parts(net)
    residuals, overlap = Residuals.of(problem, trained), 0.0
    if (kept_up := lasting(problem, trained)) is not None:
        overlap = _beyond(misfit, max(kept_up, length(residuals.bias(residuals.places))))
        misfit, noise = _beyond(misfit, overlap), float(np.hypot(noise, overlap))
    checks = _unmet(problem) | {"misfit": misfit, "noise": noise, "shared_noise": overlap}
    if case.readings.out_of_plane is not None:
        # A stereo system's w is about twice as noisy as its other components.
        spread = float(np.nanstd(case.readings.out_of_plane[~progress.spurious])) / scales.variation
        checks["out_of_plane"] = _beyond(spread, noise * 2**0.5)

    errors, error_map = _velocity_errors(problem, holdout, progress, residuals, checks)
    closed = _closed(problem) and not progress.without_momentum
    gauge, (nu, eddy_viscosity), notes = _gauge(problem, closed), _viscosities(problem, closed), case.notes
    pressure = None
    if gauge is None:
        notes.append("these readings and equations do not determine the pressure, so none is given")
    else:
        mapped = functools.partial(error_map.unbridged, net=net) if "holdout" in checks else None
        counted = functools.partial(_counted, problem, error_map)
        pressure = PressureError.of(problem, residuals, checks, counted, mapped)
        # Dense noise hides the error from the held-out readings, but not from the linearised network.
        if error_map.missed is not None and pressure.velocity > errors["estimated_error"] * net.speed:
            hidden = _beyond(pressure.velocity, errors["estimated_error"] * net.speed)
            error_map = dataclasses.replace(error_map, missed=np.hypot(error_map.missed, hidden))
            errors["estimated_error"] = pressure.velocity / net.speed
        if net.has_eddy_viscosity:
            notes.append(
                "the pressure includes two thirds of the turbulent kinetic energy, which is not known"
            )
    if nu is None:
        notes.append("these readings and equations do not determine the viscosity, so none is given")
    elif case.settings.nu == "learn" and progress.viscosities:
        late = progress.viscosities[len(progress.viscosities) // 2 :]
        checks["viscosity"] = abs(float(np.median(late[: len(late) // 4 + 1])) / nu - 1)
        if checks["viscosity"] > _SETTLED:
            notes.append(
                f"the viscosity moved by {checks['viscosity']:.0%} late in training, and is no better known"
            )

    outliers = len(kept.outliers["x"])
    evidence = Evidence(problem, holdout, progress, checks, outliers / len(case.in_fluid))
    doubt = doubts.velocity_doubt(evidence, pressure.relative if pressure else None)
    pressure_doubt = doubts.pressure_doubt(evidence, pressure.parts if pressure else None, doubt)
    near_doubt = pressure_doubt
    if pressure and pressure_doubt and problem.box.bodies:
        near_doubt = doubts.pressure_doubt(evidence, pressure.parts_near_bodies(problem), doubt)
    of_loads, load_checks, loads = assess_loads(problem, trained, error_map.withheld, pressure, near_doubt)
    assessment = Assessment(
        status="unconverged" if doubt else "ok",
        doubt=doubt,
        nu=nu,
        eddy_viscosity=eddy_viscosity,
        held_out=holdout.unit,
        noise=noise * scales.variation / net.space**0.5 if case.pooled is None else case.pooled.noise,
        **errors,
        pressure_error=pressure.relative if pressure else None,
        pressure_error_parts=pressure.parts if pressure else {},
        pressure_trusted=pressure_doubt is None,
        pressure_doubt=pressure_doubt,
        pressure_trusted_share=pressure.trusted_share if pressure else None,
        pressure_includes_turbulence=gauge is not None and net.has_eddy_viscosity,
        pressure_gauge=gauge,
        **of_loads,
        closure=problem.closure,
        samples=len(case.given),
        dropped=case.given.dropped,
        outliers=outliers,
        pooled_frames=None if case.pooled is None else case.pooled.frames,
        units=case.given.units,
        periods=problem.samples.periods,
        notes=notes,
        checks=checks | load_checks,
        steps=problem.model.history.steps,
        solve_seconds=time.perf_counter() - started,
    )
    return assessment, error_map, pressure.field if pressure else None, loads


def _unmet(problem: Problem) -> dict[str, float]:
    """At points that training never saw. Round a body, the terms that matter are those of its near field."""
    boxes = [problem.box, problem.near_field] if problem.box.bodies else [problem.box]
    fresh = [problem.net.tensor(box.uniform_points(_FRESH_POINTS // len(boxes))) for box in boxes]
    found = [problem.equations.unmet(points, *fresh[1:]) for points in fresh]
    return {name: float(np.max([each[name] for each in found])) for name in found[0]}


def _velocity_errors(
    problem: Problem, holdout: HoldOut, progress: Progress, residuals: Residuals, checks: dict[str, float]
) -> tuple[dict[str, Any], Uncertainty]:
    """Three keys of the assessment, and the map. Adds what the held-out readings show to the `checks`."""
    net, noise, sound = problem.net, checks["noise"], ~progress.spurious
    withheld = _with_weights(net, progress.withheld)
    # A whole traverse leaves a gap twice as wide as the result has, and interpolation errs by its square.
    error_map = Uncertainty(withheld, _sensors(problem, sound), order=2 if holdout.traverse else 1)
    if not (holdout.held & sound).any():
        return {"holdout_error": None, "noise_error": noise / net.speed, "estimated_error": None}, error_map

    held = problem.samples.misfit(holdout.held & sound)
    checks["holdout"] = _held_out(held, withheld, checks)[0]
    # What is reported keeps the optimiser's jitter, which errs on the safe side.
    parts = _held_out(held, _with_weights(net, progress.joining or progress.withheld), checks)
    size = length(held.velocity) or net.speed
    box, others = problem.box.uniform_points(_FRESH_POINTS), _sensors(problem, ~holdout.held & sound)
    error_map = error_map.calibrated(net, box, held.points, others, checks["holdout"])
    checks["uncertainty"] = length(error_map.at(box[_counted(problem, error_map, box)], net))
    lattice = Lattice.over(problem.box.high[: net.space])
    missed = checks["misfit"] * residuals.spread(lattice.places).reshape(lattice.shape)
    return {
        "holdout_error": float(np.hypot(*parts)) / size,
        "noise_error": parts[1] / size,
        "estimated_error": float(np.hypot(checks["uncertainty"], checks["misfit"])) / net.speed,
    }, dataclasses.replace(error_map, missed=missed)


def _counted(problem: Problem, error_map: Uncertainty, points: np.ndarray) -> np.ndarray:
    """Without a box, nobody asked for the corners that a slanted layout leaves empty."""
    if problem.case.settings.box is not None:
        return np.ones(len(points), bool)
    outside = error_map.outside(points)
    return (outside <= max(_FRINGE, np.quantile(outside, 0.01))) & problem.box.covers(points)


def _with_weights(net: WakeNetwork, weights: dict[str, np.ndarray] | None) -> WakeNetwork:
    other = copy.deepcopy(net)
    other.set_weights(weights or net.weights())
    return other


def _held_out(held: Misfit, net: WakeNetwork, checks: Mapping[str, float]) -> tuple[float, float]:
    """The error on the held-out readings as the flow's part and the noise's, given the others' noise."""
    shared, rest = held.parts(net)
    missed, noise = float(np.hypot(shared, rest)), checks["noise"]
    shared = _beyond(shared, checks["shared_noise"])
    # Noise hides any error below `blur`. Readings far apart share no error, so not all the rest is noise.
    blur = noise * held.velocity.size**-0.25
    error = min(max(shared, _beyond(missed, np.hypot(noise, 1.5 * blur)), blur / 2), missed)
    return error, _beyond(missed, error)


def _beyond(size: float, noise: float) -> float:
    return float(np.sqrt(np.maximum(size**2 - noise**2, 0)))


def _sensors(problem: Problem, among: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(among)
    rows = rows[sample(len(rows), 100 * _MOST_SENSORS)]
    rows = rows[~np.isnan(problem.samples.velocity[rows]).all(1)]
    places = np.unique(problem.samples.points[rows, : problem.net.space], axis=0).astype(float)
    return places[sample(len(places), _MOST_SENSORS)]


def _closed(problem: Problem) -> bool:
    """Whether the momentum equations say anything: free stresses can absorb any pressure and viscosity."""
    free = problem.closure == "stresses" and not problem.case.stresses_measured
    return problem.recipe.physics_weight > 0 and not free


def _gauge(problem: Problem, closed: bool) -> str | None:
    if problem.case.kinematic_pressure is not None and (closed or not problem.recipe.physics_weight):
        return MEASURED
    return ZERO_MEAN if closed else None


def _viscosities(problem: Problem, closed: bool) -> tuple[float | None, float | None]:
    """The molecular one, and a constant eddy viscosity."""
    nu, learned = problem.case.settings.nu, problem.learned_viscosity() if closed else None
    if problem.closure == "constant":
        return nu if isinstance(nu, float) else None, learned
    return nu if isinstance(nu, float) else learned, None
