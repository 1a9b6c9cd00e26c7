"""Reconstruct a container ship's 3D wake from three planes of probes, and score it against stored CFD."""

import argparse
import sys
from collections.abc import Sequence

from cases import _command, _wake


def main(argv: Sequence[str] | None = None) -> int:
    parser = _command.Parser("ship", __doc__)
    add = _wake.add_sensor_options(parser, 300).add_argument
    add("--unsteady", action="store_true", help="the surging ship, read at 70 times")
    _wake.add_options(parser, "rans", "water's 1.09e-6; learned with free stresses")
    return _command.run(parser, _ship, argv)


def _ship(args: argparse.Namespace) -> int:
    from pinn_apps.reconstruction.recipe import ReconstructionRecipe

    # The paper learns the viscosity along with its free stresses.
    free_stresses = (args.closure or ReconstructionRecipe.read(args.recipe or "fast").closure) == "stresses"
    defaults = {"nu": "learn"} if free_stresses else {}
    return _wake.run_stored(args, "ship", "ship_unsteady" if args.unsteady else "ship", **defaults)


if __name__ == "__main__":
    sys.exit(main())
