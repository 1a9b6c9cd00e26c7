"""The options of a command that reads measurement files, and the reading itself."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cases import _command, _wake
from pinn_apps.errors import InputError

if TYPE_CHECKING:
    from pinn_apps.reconstruction.measurements import Measurements
    from pinn_apps.reconstruction.settings import ReconstructionSettings


class _Motion(argparse.Action):
    def __call__(self, parser: Any, args: argparse.Namespace, file: Any, option: str | None = None) -> None:
        earlier, bodies = args.motion or [], len(args.body or ())
        if len(earlier) == bodies:
            parser.error("each --motion must follow a --body of its own")
        args.motion = [*earlier, *[None] * (bodies - len(earlier) - 1), file]


def add_options(parser: _command.Parser, flow: Any) -> None:
    """Those of the region go in the group `flow`."""
    add = flow.add_argument
    add("--rho", type=float, help="density, for pressure (1)")
    add(
        "--box",
        type=float,
        nargs="+",
        metavar="END",
        help="XMIN XMAX YMIN YMAX [ZMIN ZMAX] (the data's bounds)",
    )
    add("--body", action="append", metavar="FILE|X,Y,RADIUS", help="an outline, or a circle; repeatable")
    add("--motion", action=_Motion, metavar="FILE", help="t,x,y,angle: moves the body before it")

    add = parser.add_argument_group("what the files may not say").add_argument
    add("--column", action="append", metavar="NAME=HEADING", help="as in t=clock; mask= ignores a column")
    add("--dt", type=float, help="time between successive velocity fields")
    add("--pulse-dt", type=float, metavar="SECONDS", help="for pixel data: time between the two exposures")
    add("--scale", type=float, metavar="METRES", help="for pixel data: the size of a pixel")
    add("--y-down", action="store_true", help="y and v point down, as in an image")
    add("--flip-v", action="store_true", help="v points against y")
    add("--length-unit", metavar="UNIT", help="of positions that name none, such as mm")
    add("--velocity-unit", metavar="UNIT", help="of velocities that name none, such as m/s")
    add("--time-unit", metavar="UNIT", help="of times that name none, such as ms")
    add("--steady", action="store_true", help="pool the frames into a mean flow and its stresses")
    add("--frame-times", choices=["order", "numbers"], help="what times files whose numbering has gaps")
    add("--fill-masked", action="store_true", help="masked regions are fluid: reconstruct them too")


def settings_from(args: argparse.Namespace) -> ReconstructionSettings:
    if args.motion:
        args.motion += [None] * (len(args.body) - len(args.motion))
    return _wake.settings_from(args)


def read(
    args: argparse.Namespace, settings: ReconstructionSettings
) -> tuple[Measurements, Sequence[Path], dict[str, Any]]:
    """The readings in `args.files`, the files, and what `--check` says of them, with what is `missing`."""
    if settings.missing and not args.check:
        raise InputError("give --nu, the kinematic viscosity, or --nu learn")

    from pinn_apps.reconstruction.readers.options import ReadingOptions
    from pinn_apps.reconstruction.readers.series import read_series

    options = ReadingOptions.checked({name: getattr(args, name) for name in ReadingOptions.model_fields})
    series = read_series(args.files, options)
    if series.missing and not args.check:
        raise InputError(series.questions)
    measurements, missing = series.measurements, [*settings.missing, *series.missing]
    reading = {"files": len(series.files), "formats": series.formats, "missing": missing}
    if settings.box is None and not settings.symmetry and measurements.flat:
        missing.append("box")
    return measurements, series.files, reading
