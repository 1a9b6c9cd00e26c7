"""`reconstruct`: from readings to a checked flow."""

import copy
import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from geometry.files import PathLike
from pinn_apps.errors import InputError, Interrupted, UntrustedResult
from pinn_apps.io.loading import load
from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.fitting.course import Course, Progress
from pinn_apps.reconstruction.fitting.problem import Problem
from pinn_apps.reconstruction.flow import ReconstructedFlow
from pinn_apps.reconstruction.kept_readings import KeptReadings
from pinn_apps.reconstruction.measurements import Measurements
from pinn_apps.reconstruction.recipe import ReconstructionRecipe
from pinn_apps.reconstruction.sensors.holdout import HoldOut
from pinn_apps.reconstruction.settings import ReconstructionSettings
from pinn_apps.reconstruction.trust.assessment import assess
from pinn_apps.reconstruction.windows.flow import WindowedFlow
from pinn_apps.reconstruction.windows.plan import checked_length, plan
from pinn_apps.reconstruction.windows.run import fit_windows
from pinn_apps.reconstruction.windows.training import Training
from pinn_apps.studies.workers import require_valid
from pinn_apps.training.session import choose_device, session

_GPU_WORK = 2e7  # points times weights; a smaller step is mostly overhead, which a GPU does not shorten


def reconstruct(
    measurements: Measurements,
    *,
    recipe: PathLike | Mapping[str, Any] | ReconstructionRecipe | None = None,
    callbacks: Sequence[Any] = (),
    device: str = "auto",
    seed: int = 0,
    strict: bool = True,
    start: ReconstructedFlow | PathLike | None = None,
    window: float | str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    checkpoints: PathLike | None = None,
    **settings: Any,
) -> ReconstructedFlow:
    """The whole flow and its pressure. `settings` are those of `ReconstructionSettings`; `nu` is required.

    `start` is an earlier run of the same problem. An interrupted one goes on from where it stopped, one that
    failed its checks is trained again from its weights, and one that passed them is returned as it is.
    `recipe` is by default that of `start`, or else `fast`, or `body` if there is one.
    A record that one network cannot hold is fitted in overlapping windows; `window` is their length in time,
    `auto` or `none`. They run on `workers` processes (one a core; 0 is this one) or at a Dask `scheduler`.
    Each is kept in the folder `checkpoints` as it finishes, so that the same call goes on after a crash.
    Raises `UntrustedResult` if the velocity fails its checks, unless `strict` is false, and `Interrupted` on
    Ctrl-C. The pressure has a verdict of its own, `pressure_trusted`.
    """
    started = time.perf_counter()
    checked = ReconstructionSettings.checked(settings)
    require_valid(workers, scheduler)
    if checked.missing:
        raise InputError("nu is missing: give the kinematic viscosity, or learn")
    if start is not None and not isinstance(start, ReconstructedFlow):
        start = load(start, "reconstruction")
    if start is not None and checked.model is None:
        checked = checked.model_copy(update={"model": start.settings.model})
    case = ReconstructionCase.of(measurements, checked)
    if recipe is None:
        recipe = start.recipe if start is not None else "body" if case.region.bodies else "fast"
    recipe = ReconstructionRecipe.read(recipe)
    if start is not None:
        if not case.fingerprint.startswith(start.fingerprint):
            raise InputError("the run to go on from has other readings or settings")
        if start.recipe != recipe:
            raise InputError("the run to go on from has another recipe")
    earlier = start if isinstance(start, WindowedFlow) else None
    windows = () if earlier is None else earlier.record.plan
    if start is None:
        windows = plan(case, recipe, window)
    elif checked_length(window) != "auto" and plan(case, recipe, window) != windows:
        raise InputError("the run to go on from has other windows")
    elif start.status == "ok":
        return start

    if windows:
        training = Training(recipe, tuple(callbacks), device, seed)
        flow: ReconstructedFlow = fit_windows(
            case, windows, training, earlier, started, workers, scheduler, checkpoints
        )
    else:
        flow = fit(case, recipe, callbacks, device, seed, start, started)
    if strict and flow.doubt:
        raise UntrustedResult(flow.doubt, flow)
    return flow


def fit(
    case: ReconstructionCase,
    recipe: ReconstructionRecipe,
    callbacks: Sequence[Any],
    device: str,
    seed: int,
    start: ReconstructedFlow | None,
    started: float,
) -> ReconstructedFlow:
    """One network, trained and checked. It reads no file, so it can run on another machine."""
    large = recipe.points * sum(width**2 for width in recipe.hidden) > _GPU_WORK
    with session(recipe.precision, choose_device(device, gpu_is_faster=large), seed, recipe.threads):
        earlier = () if start is None else (start.scales, start.closure, start.net.maps)
        problem = Problem(case, recipe, *earlier)
        holdout = HoldOut.of(problem.samples.layout, recipe)
        course = Course(problem, holdout, Progress() if start is None else _progress(start, holdout))
        if start is not None:
            _take_over(problem, start)
        progress = course.run([*recipe.build_callbacks({}), *callbacks])
        kept = KeptReadings.of(case, progress.spurious)
        assessment, error_map, pressure_map, loads = assess(problem, holdout, progress, kept, started)
    flow = ReconstructedFlow(
        **assessment.summary(),
        settings=case.settings,
        recipe=recipe,
        region=case.region,
        history=problem.model.history,
        viscosity_history=np.array(progress.viscosities) if progress.viscosities else None,
        progress=progress.share,
        fingerprint=case.fingerprint,
        scales=problem.scales,
        net=problem.net,
        error_map=error_map,
        pressure_map=pressure_map,
        kept=kept,
        loads=loads,
    )
    if problem.model.interrupted:
        raise Interrupted(flow)
    return flow


def _progress(start: ReconstructedFlow, holdout: HoldOut) -> Progress:
    viscosities = [] if start.viscosity_history is None else start.viscosity_history.tolist()
    if start.progress == 1:
        return Progress(viscosities=viscosities)
    withheld = start.error_map.withheld.weights() if start.progress > holdout.until else None
    return Progress(start.progress, withheld, viscosities=viscosities)


def _take_over(problem: Problem, start: ReconstructedFlow) -> None:
    """A finished run starts again from weights that have not seen the readings that are held out."""
    problem.model.history = copy.deepcopy(start.history)
    problem.net.set_weights((start.error_map.withheld if start.progress == 1 else start.net).weights())
