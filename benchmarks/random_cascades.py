"""Seeded random subsonic cascades across the documented range, each with its full-potential solution."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import numpy as np

from data.cascade import potential
from geometry import InputError, read_section
from geometry.passage.row import BladeRow
from pinn_apps.io import storage

_HIGHEST_PEAK_MACH = 0.97
_NARROWEST_THROAT = 0.05  # chords


def random_cascade(number: int, cache: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings of case `number` and its reference figures, which are kept in `cache`."""
    path = cache / f"{number}.json"
    if not path.exists():
        rng = np.random.default_rng(number)
        while not (case := _attempt(rng)):
            pass
        storage.write_text(path, storage.to_json(case))
    case = json.loads(path.read_text())
    return case["settings"], case["potential"]


def _attempt(rng: np.random.Generator) -> dict[str, Any] | None:
    thickness = rng.integers(4, 22)
    if rng.random() < 0.6:
        lift = rng.integers(0, 19)
        airfoil, camber = f"65-{lift:02}{thickness:02}", 0.55 * lift
    else:
        camber = rng.integers(0, 10)
        airfoil = f"{camber}{rng.integers(3, 7) if camber else 0}{thickness:02}"
    pitch, stagger = round(0.4 * 10 ** rng.random(), 2), round(rng.uniform(-70, 70), 1)
    # A close row meets the flow along its mean line, and an open one along its chord.
    alpha = round(rng.uniform(-5, 7) + 1.5 * camber / max(pitch, 0.7), 1)
    head = rng.uniform(0.02, 0.3)
    section = read_section(airfoil)
    try:
        if abs(alpha + stagger) > 75 or BladeRow(section, pitch, stagger).throat < _NARROWEST_THROAT:
            return None
    except InputError:
        return None
    for p_out in (round(1 - head * 0.7**step, 4) for step in range(8)):
        try:
            if potential.solve(section.contour, alpha, p_out, pitch, stagger, cells=50).peak_mach < 0.93:
                flow = potential.solve(section.contour, alpha, p_out, pitch, stagger)
                if flow.peak_mach < _HIGHEST_PEAK_MACH:
                    settings = {"alpha": alpha, "p_out": p_out, "pitch": pitch, "stagger": stagger}
                    return {
                        "settings": {"airfoil": airfoil, **settings},
                        "potential": dataclasses.asdict(flow),
                    }
        except RuntimeError, ValueError:  # supersonic, or no Kutta condition can be met
            continue
    return None
