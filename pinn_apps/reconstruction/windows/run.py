"""Fitting a record's windows on workers."""

import contextlib
import dataclasses
import functools
import itertools
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from geometry.files import PathLike
from pinn_apps.callbacks.progress_bar import ProgressBar
from pinn_apps.errors import InputError, Interrupted
from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.flow import ReconstructedFlow
from pinn_apps.reconstruction.kept_readings import Columns, KeptReadings
from pinn_apps.reconstruction.windows import verdict
from pinn_apps.reconstruction.windows.flow import WindowedFlow, stored_window
from pinn_apps.reconstruction.windows.plan import Window
from pinn_apps.reconstruction.windows.record import Record, Seam
from pinn_apps.reconstruction.windows.regions import part_of
from pinn_apps.reconstruction.windows.training import Training
from pinn_apps.reconstruction.windows.warm_start import carried_on
from pinn_apps.studies import user_callbacks
from pinn_apps.studies.progress import progress_bar
from pinn_apps.studies.runner import Job, run_jobs
from pinn_apps.studies.store import Outcome, Store, key_of
from pinn_apps.studies.workers import open_workers
from pinn_apps.training.history import History


def fit_windows(
    case: ReconstructionCase,
    plan: tuple[Window, ...],
    training: Training,
    start: WindowedFlow | None,
    started: float,
    workers: int | None,
    scheduler: str | None,
    checkpoints: PathLike | None,
) -> WindowedFlow:
    """Each window gets copies of the callbacks, but a `ProgressBar` among them counts windows here."""
    copied = tuple(each for each in training.callbacks if not isinstance(each, ProgressBar))
    shown, interrupted = len(copied) < len(training.callbacks), False
    training = dataclasses.replace(training, callbacks=copied)
    with contextlib.ExitStack() as stack:
        store = Store(checkpoints or stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(store.claimed(()))
        schedule = _Schedule(case, plan, training, store, start)
        try:
            pool = stack.enter_context(open_workers(workers, scheduler))
            advance = stack.enter_context(progress_bar(len(schedule.fits), len(plan), shown))
            for key, outcome in run_jobs(schedule.jobs(advance), store, pool):
                schedule.take(key, outcome)
                advance()
        except KeyboardInterrupt:
            interrupted = True
    fits = schedule.fits
    if interrupted and not fits:
        raise KeyboardInterrupt
    if not fits:
        raise InputError(schedule.failures[0])
    record = Record(
        plan=plan,
        failures=dict(sorted(schedule.failures.items())),
        seams={
            index: Seam.between(fits[index - 1], fits[index])
            for index in sorted(fits)
            if index - 1 in fits and plan[index].start < plan[index - 1].end
        },
        fingerprint=case.fingerprint,
        budget=case.settings.budget,
        samples=len(case.given),
        dropped=case.given.dropped,
        notes=case.notes + _left_out(case, plan) + verdict.gauge_notes(fits),
        solve_seconds=time.perf_counter() - started,
        sample=_sound_sample(case, [plan[index] for index in sorted(fits)], fits),
    )
    flow = WindowedFlow.of(record, fits)
    if interrupted:
        raise Interrupted(flow)
    return flow


class _Schedule:
    """Hands out each window once the one that it follows is done. No result depends on the order."""

    def __init__(
        self,
        case: ReconstructionCase,
        plan: tuple[Window, ...],
        training: Training,
        store: Store,
        start: WindowedFlow | None,
    ) -> None:
        budget = case.settings.budget and case.settings.budget / len(plan)
        self.case = dataclasses.replace(case, settings=case.settings.model_copy(update={"budget": budget}))
        self.plan, self.training, self.store = plan, training, store
        self.fits = {} if start is None else dict(start.fits)
        self.failures: dict[int, str] = {}
        finished = start is not None and start.progress == 1
        self._waiting = [
            i for i in range(len(plan)) if i not in self.fits or (finished and self.fits[i].doubt)
        ]
        self._running: dict[str, int] = {}
        self._order = case.in_fluid.points[:, -1].argsort(kind="stable")
        self._times = case.in_fluid.points[self._order, -1]
        callbacks = user_callbacks.fingerprint(training.callbacks, training.recipe.callbacks)
        self._shared = key_of(
            self.case.settings.model_dump(),
            training.recipe.model_dump(),
            training.seed,
            training.device,
            callbacks,
        )

    def jobs(self, advance: Callable[[], None]) -> Iterator[Job | None]:
        """None while every window that is left waits for another. Those in the store are taken from it."""
        while self._waiting:
            busy = {*self._waiting, *self._running.values()}
            ready = [i for i in self._waiting if not (self.plan[i].follows and i - 1 in busy)]
            if not ready:
                yield None
                continue
            # The longest chain first, so that none is left to run alone at the end.
            job = self._job(max(ready, key=self._followers))
            if (stored := self.store.get(job.key)) is None:
                yield job
            else:
                self.take(job.key, stored)
                advance()

    def take(self, key: str, outcome: Outcome) -> None:
        index = self._running.pop(key)
        if not outcome.failed:
            self.fits[index] = stored_window(outcome.row, outcome.arrays)
        elif index not in self.fits:
            self.failures[index] = outcome.row["reason"]

    def _followers(self, index: int) -> int:
        later = range(index + 1, len(self.plan))
        return sum(1 for _ in itertools.takewhile(lambda each: self.plan[each].follows, later))

    def _job(self, index: int) -> Job:
        window, again, before = self.plan[index], self.fits.get(index), self.fits.get(index - 1)
        first, last = (
            np.searchsorted(self._times, window.start),
            np.searchsorted(self._times, window.end, "right"),
        )
        readings = self.case.in_fluid.take(np.sort(self._order[first:last]))
        region, weights = part_of(self.case.region, window.start, window.end), None
        case = dataclasses.replace(self.case, given=readings, in_fluid=readings, region=region)
        if again is not None:
            again = dataclasses.replace(again, history=History())
        elif window.follows and before is not None and not before.doubt:
            # Those that never saw the held-out sensors, which must still test this window.
            weights = carried_on(before.error_map.withheld.weights(), self.plan[index - 1], window)
        key = key_of(self._shared, case.fingerprint, weights, again and again.net.weights())
        self._waiting.remove(index)
        self._running[key] = index
        return Job(key, functools.partial(self.training, case, weights, again))


def _covered(case: ReconstructionCase, windows: Sequence[Window]) -> np.ndarray:
    """Which of the readings lie in one of these."""
    times, (starts, ends, _) = case.readings.points[:, -1], np.array(windows).T
    return np.searchsorted(starts, times, "right") > np.searchsorted(ends, times)


def _left_out(case: ReconstructionCase, plan: Sequence[Window]) -> list[str]:
    count = np.count_nonzero(~_covered(case, plan))
    return [f"{count} readings are too far in time from the others to be used"] if count else []


def _sound_sample(
    case: ReconstructionCase, fitted: Sequence[Window], fits: Mapping[int, ReconstructedFlow]
) -> Columns:
    """Of the readings in the windows that were fitted, less those that a window found spurious."""
    columns, axes = KeptReadings.of(case, ~_covered(case, fitted)).sample, case.region.coordinates
    spurious = pd.concat([pd.DataFrame(fit.kept.outliers)[list(axes)] for fit in fits.values()])
    sound = ~pd.MultiIndex.from_arrays([columns[axis] for axis in axes]).isin(
        pd.MultiIndex.from_frame(spurious)
    )
    return {name: column[sound] for name, column in columns.items()}
