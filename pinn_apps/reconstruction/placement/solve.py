"""`place_sensors`: fit the pilot, choose the sites, and rehearse a reconstruction from them."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from geometry.files import PathLike
from pinn_apps.errors import InputError, Interrupted, UntrustedResult
from pinn_apps.io.loading import load
from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.flow import ReconstructedFlow
from pinn_apps.reconstruction.placement.case import PlacementCase
from pinn_apps.reconstruction.placement.exchange import choose
from pinn_apps.reconstruction.placement.pilot import Pilot, middle
from pinn_apps.reconstruction.placement.rehearsal import Errors, rehearsed_case
from pinn_apps.reconstruction.placement.result import SensorPlacement
from pinn_apps.reconstruction.placement.sensitivity import Sensitivity
from pinn_apps.reconstruction.placement.settings import PlacementSettings
from pinn_apps.reconstruction.recipe import ReconstructionRecipe
from pinn_apps.reconstruction.settings import ReconstructionSettings
from pinn_apps.reconstruction.solve import fit, reconstruct
from pinn_apps.reconstruction.windows.plan import plan
from pinn_apps.settings import checked_seed, require_known
from pinn_apps.training.session import session

type AnyRecipe = PathLike | Mapping[str, Any] | ReconstructionRecipe

_PILOT_SHARE = 1 / 3  # of the default recipe's steps: a pilot's readings are dense, and it need not be exact
_LEAST_READINGS, _PER_PERIOD = 64, 12


def place_sensors(
    pilot: Any,
    sensors: int,
    *,
    fixed: Any = None,
    recipe: AnyRecipe | None = None,
    callbacks: Sequence[Any] = (),
    device: str = "auto",
    seed: int = 0,
    strict: bool = True,
    start: SensorPlacement | PathLike | None = None,
    **settings: Any,
) -> SensorPlacement:
    """Positions for so many `sensors`, the `fixed` ones among them, and the error to expect from them.

    `pilot` is measurements or their files, a reconstruction or a placement, or the folder of either.
    `settings` are `exclude`, `spacing`, `noise`, `readings`, and those of `ReconstructionSettings`.
    Measurements need `nu`.
    `start` is an earlier placement of the same problem, to go on from.
    Raises `UntrustedResult` if the pilot fails its checks, unless `strict` is false, and `Interrupted` on
    Ctrl-C.
    """
    for name in settings:
        require_known(
            "setting", name, [*PlacementSettings.model_fields, *ReconstructionSettings.model_fields]
        )
    own = {name: settings.pop(name) for name in PlacementSettings.model_fields if name in settings}
    demands = PlacementSettings.checked(own | {"sensors": sensors})
    case = PlacementCase.of(Pilot.of(pilot, ReconstructionSettings.checked(settings)), demands, fixed)
    return place(
        case, recipe=recipe, callbacks=callbacks, device=device, seed=seed, strict=strict, start=start
    )


def place(
    case: PlacementCase,
    *,
    recipe: AnyRecipe | None,
    callbacks: Sequence[Any],
    device: str,
    seed: int,
    strict: bool,
    start: SensorPlacement | PathLike | None,
) -> SensorPlacement:
    started, seed, full = time.perf_counter(), checked_seed(seed), ReconstructionRecipe.read(recipe or "fast")
    if start is not None and not isinstance(start, SensorPlacement):
        start = load(start, "placement")
    if start is not None and start.fingerprint != case.fingerprint:
        raise InputError("the run to go on from has other sensors or settings")
    try:
        options = {"callbacks": callbacks, "device": device, "seed": seed}
        pilot = _fitted(case.pilot, full if recipe else None, start.pilot if start else None, **options)
    except Interrupted as interruption:
        raise Interrupted(_unplaced(case, interruption.result, seed)) from None

    result = start if start is not None and pilot is start.pilot else _unplaced(case, pilot, seed)
    try:
        if not len(result.sensors):
            result = replace(result, sensors=_chosen(case, pilot, result.readings, seed))
        if result.status == "interrupted":
            noise, budget = case.settings.noise, case.pilot.settings.budget
            rehearsal = rehearsed_case(pilot, result.sensors, result.readings, noise, budget, seed)
            flow = fit(rehearsal, full, callbacks, device, seed, None, time.perf_counter())
            result = replace(_scored(result, flow), solve_seconds=time.perf_counter() - started)
    except KeyboardInterrupt:
        raise Interrupted(result) from None
    if strict and result.doubt:
        raise UntrustedResult(result.doubt, result)
    return result


def _fitted(
    pilot: Pilot, recipe: ReconstructionRecipe | None, start: ReconstructedFlow | None, **options: Any
) -> ReconstructedFlow:
    """Of a record that one network cannot hold, the middle window."""
    if pilot.fitted:
        flow = pilot.flow()
        if start is not None and not np.array_equal(*(each.net.layers[0].tolist() for each in (flow, start))):
            raise InputError("the run to go on from has another pilot")
        return start or flow
    readings, fast = pilot.source, ReconstructionRecipe.read("fast")
    if windows := plan(ReconstructionCase.of(readings, pilot.settings), fast, "auto"):
        window, times = middle(windows), readings.points[:, -1]
        readings = readings.take((times >= window.start) & (times <= window.end))
    if recipe is None and start is None:
        stages = [each.model_copy(update={"steps": round(each.steps * _PILOT_SHARE)}) for each in fast.stages]
        recipe = fast.model_copy(update={"stages": tuple(stages)})
    options |= dict(pilot.settings)
    return reconstruct(readings, recipe=recipe, start=start, strict=False, window="none", **options)


def _unplaced(case: PlacementCase, pilot: ReconstructedFlow, seed: int) -> SensorPlacement:
    usual = 1 if pilot.region.steady else max(_LEAST_READINGS, math.ceil(_PER_PERIOD * pilot.periods))
    notes = case.notes
    if pilot.pressure_doubt and not pilot.doubt and "p" in pilot.quantities:
        notes.append(
            f"the pilot's pressure is not trusted, nor is the error expected in it: {pilot.pressure_doubt}"
        )
    return SensorPlacement(
        doubt=pilot.doubt and f"the pilot is not to be trusted: {pilot.doubt}",
        fixed=case.fixed,
        readings=case.settings.readings or usual,
        notes=notes,
        sensors=case.places[:0],
        pilot=pilot,
        settings=case.settings,
        zones=case.zones,
        fingerprint=case.fingerprint,
        seed=seed,
    )


def _chosen(case: PlacementCase, pilot: ReconstructedFlow, readings: int, seed: int) -> np.ndarray:
    """The fixed sensors, and then the new ones by their position."""
    settings, places, fixed = case.settings, case.places, case.fixed
    if settings.sensors == fixed:
        return places[:fixed]
    with session(pilot.recipe.precision, seed=seed):
        sensitivity = Sensitivity(pilot, settings.sensors, settings.noise, readings)
        rows = sensitivity.rows(places)
    new = places[choose(rows, sensitivity.weight, places, settings.sensors, fixed, settings.spacing)[fixed:]]
    return np.vstack([places[:fixed], new[np.lexsort(new.T[::-1])]])


def _scored(placement: SensorPlacement, flow: ReconstructedFlow) -> SensorPlacement:
    errors = Errors.of(flow, placement.pilot)
    return replace(
        placement,
        status="unconverged" if placement.doubt else "ok",
        expected_error=errors.velocity,
        expected_pressure_error=errors.pressure,
        rehearsal_doubt=flow.doubt,
        rehearsal_pressure_doubt=flow.pressure_doubt,
        maps=errors.maps,
    )
