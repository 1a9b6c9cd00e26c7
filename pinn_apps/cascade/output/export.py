"""A blade as other programs take it: scaled, staggered, and as it was faired."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from geometry.blades.section import Section
from geometry.tables.units import unit_factor
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.errors import InputError
from pinn_apps.io import storage

if TYPE_CHECKING:
    from geometry.blades.section_input import Blade
    from pinn_apps.cascade.flow import CascadeFlow

CAD_FILE, MISES_FILE = "blade.csv", "blade.mises"
_POINTS_A_SIDE = 160


def export_blade(
    airfoil: Blade | Section | CascadeCase | CascadeFlow,
    folder: storage.PathLike,
    *,
    unit: str = "m",
    open_tail: bool = False,
    **settings: Any,
) -> tuple[Path, Path]:
    """Write `blade.csv` and `blade.mises`, and give their paths.

    `airfoil` is a solved flow, or whatever `solve_cascade` takes. `settings` such as `chord`, `stagger`,
    `pitch` and `inlet_angle` override a flow's. `open_tail` leaves a round tail out of the MISES file.
    """
    metres = unit_factor("x", unit)
    if not isinstance(metres, float):
        raise InputError(f"unknown unit of length {unit}: try m, mm or in")
    solved: Any = airfoil if hasattr(airfoil, "case") else None
    case = CascadeCase.given(solved.case if solved else airfoil, settings)
    same_flow = solved and settings.keys() <= {"chord"} and np.isfinite(solved.exit_angle_deg or 0)
    exit_angle = solved.exit_angle_deg if same_flow else case.metal_angles_deg[1]
    chord = case.units.length / metres

    z = _points(case.section, True) * case.row.direction * chord
    z = z if z[0] == z[-1] else np.r_[z, z[0]]
    suffix = "" if metres == 1 else f" [{unit}]"
    columns = z.real + 0.0, z.imag + 0.0, np.zeros(len(z))
    paths = Path(folder) / CAD_FILE, Path(folder) / MISES_FILE
    storage.write_columns(
        paths[0], {axis + suffix: column for axis, column in zip("xyz", columns, strict=True)}
    )

    z = _points(case.section, not open_tail) * case.row.direction * chord
    slopes = np.tan(np.radians([case.inlet_angle_deg, exit_angle]))
    lines = [
        f"Exported blade of chord {chord:.10g} at stagger {case.stagger_deg:.10g}",
        " ".join(f"{value: .10g}" for value in (*slopes, chord, chord, case.pitch * chord)),
        *(f"{point.real: .10e} {point.imag: .10e}" for point in z),
    ]
    storage.write_text(paths[1], "\n".join(lines) + "\n")
    return paths


def _points(section: Section, with_round_tail: bool) -> np.ndarray:
    """Counter-clockwise from the tail. A blunt tail is left open."""
    points, on_cap = section.outline(_POINTS_A_SIDE)[::-1], len(section.cap[1:-1])
    if not len(section.cap):
        return np.r_[points[:-1], points[0]]
    if on_cap and with_round_tail and section.trailing_edge.startswith("round"):
        return np.r_[points[on_cap // 2 :], points[: on_cap // 2 + 1]]
    return points[on_cap:]
