"""Compute a coarse wake of the stored cylinder at another Reynolds number. It needs NGSolve."""

import argparse
from pathlib import Path

import numpy as np

from data.cylinder import remake

_STEP, _ORDER, _SETTLING, _MODES = 0.01, 3, 50, 30
_TIMES = 0.05 * np.arange(141)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reynolds", type=float)
    parser.add_argument("file", type=Path, help="an .npz file, laid out as the stored wakes are")
    args = parser.parse_args()
    stepper = remake.Stepper(remake.make_mesh(), _STEP, _ORDER, args.reynolds)
    stepper.start_with_vortex()
    stepper.advance(_SETTLING)
    fields = stepper.record(_TIMES)
    left, sizes, right = np.linalg.svd(fields.reshape(len(_TIMES), -1), full_matrices=False)
    np.savez(
        args.file,
        x=remake.X,
        y=remake.Y,
        t=_TIMES,
        coefficients=(left * sizes)[:, :_MODES],
        modes=right[:_MODES].reshape(_MODES, *fields.shape[1:]),
        nu=1 / args.reynolds,
    )


if __name__ == "__main__":
    main()
