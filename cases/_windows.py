"""The options of a long record's windows, which the reconstruction commands share."""

import argparse
import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cases import _command, _studies
from pinn_apps.io.storage import MODEL_FILE

if TYPE_CHECKING:
    from pinn_apps.reconstruction.case import ReconstructionCase
    from pinn_apps.reconstruction.flow import ReconstructedFlow

_CHECKPOINTS = "finished-windows"


def add_options(parser: _command.Parser) -> None:
    group = parser.add_argument_group("long records")
    group.add_argument(
        "--window",
        default="auto",
        metavar="LENGTH|auto|none",
        help="the time that each network spans (auto: windows only if one network cannot hold the record)",
    )
    _studies.add_worker_options(group)


def spans(args: argparse.Namespace, case: ReconstructionCase) -> list[tuple[float, float]]:
    """Of the windows that a new run would have, once these options are known to be sound."""
    from pinn_apps.reconstruction.recipe import ReconstructionRecipe
    from pinn_apps.reconstruction.windows.plan import plan
    from pinn_apps.studies.workers import require_valid

    require_valid(args.workers, args.scheduler)
    windows = plan(case, ReconstructionRecipe.read(args.recipe or "fast"), args.window)
    return [(window.start, window.end) for window in windows]


@contextlib.contextmanager
def options(args: argparse.Namespace, folder: Path) -> Iterator[dict[str, Any]]:
    """For the block that trains. If no window finishes, it leaves nothing in the folder."""
    given = {name: getattr(args, name) for name in ("window", "workers", "scheduler")}
    try:
        yield given | {"checkpoints": folder / _CHECKPOINTS}
    finally:
        if not any((folder / _CHECKPOINTS).rglob(MODEL_FILE)):
            remove_checkpoints(folder)


def remove_checkpoints(folder: Path) -> None:
    shutil.rmtree(folder / _CHECKPOINTS, ignore_errors=True)


def summary(flow: ReconstructedFlow) -> Iterator[tuple[str, str]]:
    from pinn_apps.reconstruction.windows.flow import WindowedFlow

    if isinstance(flow, WindowedFlow):
        sound = sum(not window.doubt for window in flow.windows)
        trusted = sum(window.pressure_trusted for window in flow.windows)
        yield "windows", f"{len(flow.record.plan)}, of which {sound} ok and {trusted} with a trusted pressure"
