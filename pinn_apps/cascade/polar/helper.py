"""A second process, which takes every other solve of a polar once it has started up."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from pinn_apps.studies.workers import Workers, default_count, open_workers


class Helper:
    def __init__(self, pool: Workers) -> None:
        self._pool, self._started = pool, pool.submit(_import_solver)

    def take(self, solve: Callable[..., Any]) -> Future[Any] | None:
        """None while it is still importing. The progress bar, which is the only callback, stays here."""
        return self._pool.submit(functools.partial(solve, callbacks=())) if self._started.done() else None


@contextlib.contextmanager
def helper_process(wanted: bool) -> Iterator[Helper | None]:
    """None on a machine with one core."""
    if not wanted or default_count() < 2:
        yield None
        return
    with open_workers(1, None) as pool:
        yield Helper(pool)


def _import_solver() -> None:
    import pinn_apps.cascade.solve  # noqa: F401
