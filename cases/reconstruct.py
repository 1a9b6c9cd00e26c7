"""The whole flow and its pressure from velocity readings: a table t,x,y,u,v, PIV exports, or probe files."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from cases import _command, _measurements, _wake
from pinn_apps.io import storage


def main(argv: Sequence[str] | None = None) -> int:
    parser = _command.Parser("reconstruct", __doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="or a folder, or a pattern")
    _measurements.add_options(parser, _wake.add_options(parser, None, "required"))
    return _command.run(parser, _reconstruct, argv)


def _reconstruct(args: argparse.Namespace) -> int:
    settings = _measurements.settings_from(args)
    measurements, files, reading = _measurements.read(args, settings)
    if args.check and reading["missing"] != settings.missing:  # the region cannot be laid out yet
        print(storage.to_json(measurements.describe() | reading))
        return _command.OK
    return _wake.run(args, "reconstruct", measurements, settings, files, reading)


if __name__ == "__main__":
    sys.exit(main())
