"""The whole flow and its pressure from velocity readings: a table t,x,y,u,v, PIV exports, or probe files."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cases import _command, _wake
from pinn_apps.errors import InputError
from pinn_apps.io import storage


class _Motion(argparse.Action):
    def __call__(self, parser: Any, args: argparse.Namespace, file: Any, option: str | None = None) -> None:
        earlier, bodies = args.motion or [], len(args.body or ())
        if len(earlier) == bodies:
            parser.error("each --motion must follow a --body of its own")
        args.motion = [*earlier, *[None] * (bodies - len(earlier) - 1), file]


def main(argv: Sequence[str] | None = None) -> int:
    parser = _command.Parser("reconstruct", __doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="or a folder, or a pattern")

    add = _wake.add_options(parser, None, "required").add_argument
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
    return _command.run(parser, _reconstruct, argv)


def _reconstruct(args: argparse.Namespace) -> int:
    if args.motion:
        args.motion += [None] * (len(args.body) - len(args.motion))
    settings = _wake.settings_from(args)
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
    if args.check and missing != settings.missing:  # the region cannot be laid out yet
        print(storage.to_json(measurements.describe() | reading))
        return _command.OK
    return _wake.run(args, "reconstruct", measurements, settings, series.files, reading)


if __name__ == "__main__":
    sys.exit(main())
