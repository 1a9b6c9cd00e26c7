"""What the commands that run many solves share."""

import argparse
from pathlib import Path
from typing import Any

from pinn_apps.errors import InputError
from pinn_apps.studies.workers import require_valid


def shipped(folder: str) -> dict[str, Path]:
    """The study files in this folder of the package, by name."""
    return {path.stem: path for path in sorted(Path(__file__).with_name(folder).glob("*.yaml"))}


def study_file(name: str, known: dict[str, Path]) -> Path:
    """The user's file, or else the shipped study of that name."""
    from pinn_apps.settings import choose

    return Path(name) if Path(name).suffix or Path(name).is_file() else choose("study", name, known)


def add_worker_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--workers", type=int, metavar="N", help="processes (one a core); 0 uses this one alone"
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address instead"
    )


def worker_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords that say how to run a study, checked. A study resumes with or without `--resume`."""
    if args.resume and args.overwrite:
        raise InputError("give --resume or --overwrite, not both")
    require_valid(args.workers, args.scheduler)
    options = {name: getattr(args, name) for name in ("workers", "scheduler", "overwrite", "quiet")}
    return options | {"plots": not args.no_plots}
