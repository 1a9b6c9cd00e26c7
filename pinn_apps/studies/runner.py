"""Runs jobs on workers, and stores each as it finishes."""

import gc
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, NamedTuple

from pinn_apps.errors import InputError
from pinn_apps.studies.code_digest import own_code
from pinn_apps.studies.store import Outcome, Store
from pinn_apps.studies.workers import Workers

_ATTEMPTS = 2  # a job that loses this many workers is taken to be what kills them
_POLL_SECONDS = 1  # workers can join a cluster at any time

# A solve sets the process's float type and seeds, and a Dask worker may have several threads.
_ONE_AT_A_TIME = threading.RLock()
# A solve leaves reference cycles that hold tensors, and Python would let a thousand of them pile up.
_COLLECTION_DUE = itertools.cycle([False] * 19 + [True])


class Job(NamedTuple):
    """`work()` runs on a worker, so it must pickle and must need none of this machine's files."""

    key: str
    work: Callable[[], Outcome]


def run_jobs(jobs: Iterable[Job | None], store: Store, workers: Workers) -> Iterator[tuple[str, Outcome]]:
    """The key and outcome of each job as it finishes, already stored.

    A job is drawn only when a worker is free, so it may build on those yielded before; None in its place
    means that the next must wait for one that is running. One that raises, or keeps killing its worker,
    gives a failed outcome. That is not stored: the next run tries it again.
    """
    waiting = iter(jobs)
    running: dict[Future[Outcome], tuple[Job, int]] = {}
    while True:
        room = max(workers.count(), 1)
        while len(running) < room and (new := next(waiting, None)):
            running[workers.submit(_guarded, new.work, own_code())] = new, 1
        if not running:
            return
        for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
            job, attempt = running.pop(future)
            if not future.cancelled() and future.exception() is None:
                outcome = future.result()
            elif attempt < _ATTEMPTS:
                workers.count()  # raises if it is the whole cluster that has gone
                running[workers.submit(_guarded, job.work, own_code())] = job, attempt + 1
                continue
            else:
                cause = "cancelled" if future.cancelled() else _described(future.exception())
                outcome = Outcome.failure(f"its worker was lost {attempt} times ({cause})")
            if not outcome.failed:
                store.put(job.key, outcome)
            yield job.key, outcome


def _guarded(work: Callable[[], Outcome], code: str) -> Outcome:
    if code != own_code():  # its result would be stored as this code's
        return Outcome.failure(
            "its worker has other pinn-apps code than the command: install the same on both"
        )
    try:
        with _ONE_AT_A_TIME:
            if next(_COLLECTION_DUE):
                gc.collect()
            return work()
    except InputError as error:
        return Outcome.failure(str(error))
    except Exception as error:
        return Outcome.failure(_described(error))


def _described(error: Any) -> str:
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
