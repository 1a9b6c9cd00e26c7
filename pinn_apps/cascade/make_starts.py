"""Remake the shipped starting networks: `python -m pinn_apps.cascade.make_starts [COUNT]`.

Each holds the flow past a randomly deformed blade, so none has met a blade of a test or a benchmark.
"""

import sys

import numpy as np

from geometry.blades.bezier import Deformation
from geometry.blades.section_input import read_section
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.formulations.mapped.problem import MappedProblem
from pinn_apps.cascade.formulations.mapped.starts import STARTS_FILE, Starts, best_start
from pinn_apps.cascade.nearness import position
from pinn_apps.cascade.performance.survey import Surveyor
from pinn_apps.cascade.recipe import CascadeRecipe
from pinn_apps.cascade.settings import CascadeSettings
from pinn_apps.cascade.trust.isentropic import IsentropicChecker
from pinn_apps.errors import InputError
from pinn_apps.io import storage
from pinn_apps.training.session import session

_RECIPE = {"stages": [{"optimiser": "levenberg-marquardt", "steps": 26}], "points": 800}
_MOST_EXCESS = 3  # times the limits of the checks


def make_starts(count: int) -> Starts:
    rng, recipe = np.random.default_rng(1958), CascadeRecipe.read(_RECIPE)
    entries: list[dict[str, np.ndarray]] = []
    starts: Starts = {}
    with session(recipe.precision, threads=recipe.threads):
        while len(entries) < count:
            try:
                problem = MappedProblem(_random_case(rng, recipe), recipe)
            except InputError:  # the blades overlap
                continue
            callbacks = problem.callbacks(lambda: False)
            if starts:
                problem.net.adopt(best_start(problem, starts))
            problem.model.run(recipe.stages, callbacks)
            verdict = IsentropicChecker(problem.net)()
            if verdict.excess < _MOST_EXCESS and verdict.peak_mach < 1:
                entries.append({"position": position(problem.case), **problem.net.weights()})
                starts = {name: np.array([each[name] for each in entries], np.float32) for name in entries[0]}
    return starts


def _random_case(rng: np.random.Generator, recipe: CascadeRecipe) -> CascadeCase:
    """Half are ordinary rows; the rest reach to the ends of the range."""
    spread = float(rng.choice([0.5, 1.0]))
    pitch, stagger = 1.3 * 3.1 ** (spread * rng.uniform(-1, 1)), spread * rng.uniform(-70, 70)
    camber, family = rng.uniform(0, 0.12) * spread, rng.random()
    if family < 0.15:  # the open rows of the paper
        pitch, stagger = rng.uniform(1.6, 2.4), rng.uniform(-8, 8)
    elif family < 0.27:  # turbines
        pitch, stagger, camber = rng.uniform(0.55, 1.0), rng.uniform(-55, -15), rng.uniform(0.1, 0.25)
    shape = Deformation(
        camber * (1.33 + 0.25 * rng.normal(size=2)), 0.4 * spread * rng.normal() + 0.08 * rng.normal(size=4)
    )
    section = shape.of(read_section(rng.choice(["65-0011", "65-0011", "0011"])))
    alpha = rng.uniform(-5, 8) + 190 * camber * max(0, 1 / max(pitch, 0.7) - 0.4)
    avdr = 1 + (rng.random() < 0.08) * rng.uniform(-0.05, 0.25)
    values = {"airfoil": section.name, "pitch": pitch, "stagger": stagger, "alpha": alpha, "avdr": avdr}

    # The incompressible flow tells how fast the row can run and stay subsonic.
    slow = CascadeCase.of(CascadeSettings.checked({**values, "exit_mach": 0.05}), section)
    overspeed = Surveyor(MappedProblem.network(slow, recipe.hidden))().wall.mach.max() / 0.05
    mach = min(rng.uniform(0.35, 0.8) / overspeed, 0.7)
    return CascadeCase.of(CascadeSettings.checked({**values, "exit_mach": mach}), section)


if __name__ == "__main__":
    with storage.atomic(STARTS_FILE) as partial:
        np.savez_compressed(partial, allow_pickle=False, **make_starts(int(next(iter(sys.argv[1:]), 300))))
