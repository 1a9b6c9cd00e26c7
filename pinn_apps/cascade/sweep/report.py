"""A sweep as one self-contained web page."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from geometry.blades.naca import naca_section
from pinn_apps.cascade.performance.working_range import (
    CHOKE,
    LOSS,
    OPEN,
    STALL,
    Row,
    is_finite,
    loss_name,
    working_range,
)
from pinn_apps.cascade.sweep.study import TEXT, Study
from pinn_apps.io import storage

# Heading and format of the results in the table.
_RESULTS = {
    "incidence_deg": ("Incidence (°)", ".2f"),
    "loss": ("Loss", ".4f"),
    "deviation_deg": ("Deviation (°)", ".2f"),
    "turning_deg": ("Turning (°)", ".2f"),
    "lift_coefficient": ("Lift coefficient", ".3f"),
    "diffusion_factor": ("Diffusion factor", ".3f"),
    "peak_mach": ("Peak Mach", ".3f"),
    "separation_margin": ("Separation margin", ".2f"),
    "inlet_mach": ("Inlet Mach", ".3f"),
    "exit_angle_deg": ("Exit angle (°)", ".2f"),
}
_CHARTED = list(_RESULTS)[1:8]
_INCIDENCE = ("alpha", "inlet_angle")
_FEWEST_FOR_A_RANGE = 3
_SERIES_65 = re.compile(r"65-(\d\d)(\d\d)")


def write_report(
    path: Path, study: Study, rows: Sequence[Row], surfaces: Iterable[np.ndarray | None] | None
) -> None:
    """`surfaces` has each row's distance along the chord and Mach number. Without it there are no charts."""
    varied = study.varied
    settings = list(dict.fromkeys(["airfoil", *varied]))
    fixed = [name for name in study.values if name not in settings]
    viscous, loss = {bool(row.get("viscous")) for row in rows}, _loss_name(rows)
    rows = [{**row, "loss": row.get(loss if row.get("viscous") else f"{loss}_estimate")} for row in rows]
    title = loss.replace("_", " ").capitalize() + ("" if True in viscous else " (estimate)")
    styles = _RESULTS | {"loss": (title, ".4f")}
    abscissa, along = _abscissa(rows, varied)
    named = [name for name in settings if name not in along]
    series = _grouped(rows, named) if abscissa == "incidence_deg" else {}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["shown"] = _shown
    page = environment.get_template("report.html").generate(
        name=study.name,
        total=len(study.cases),
        rows=rows,
        statuses=Counter(row["status"] for row in rows),
        separated=sum(bool(row.get("separation")) for row in rows),
        fixed=_label(study.cases[0], fixed),
        settings=settings,
        text=(*TEXT, "cold", "viscous"),
        viscous=viscous,
        results={name: style for name, style in styles.items() if name not in settings},
        abscissa=abscissa,
        causes=(LOSS, STALL, CHOKE, OPEN),
        charted=_CHARTED,
        ranges={
            label: working_range(cases, "loss")
            for label, cases in series.items()
            if len(cases) >= _FEWEST_FOR_A_RANGE
        },
        titles={name: title for name, (title, _) in styles.items()},
        cases=None
        if surfaces is None
        else map(functools.partial(_chart_entry, settings, named, abscissa), rows, surfaces, strict=True),
    )
    with storage.atomic(path) as partial, partial.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(page)


def _loss_name(rows: Sequence[Row]) -> str:
    """That of turbines only if every blade is one, so that all share a scale."""
    angles = [(row.get("inlet_metal_angle_deg"), row.get("exit_metal_angle_deg")) for row in rows]
    names = {loss_name(inlet, exit_) for inlet, exit_ in angles if inlet is not None and exit_ is not None}
    return names.pop() if len(names) == 1 else "loss"


def _abscissa(rows: Sequence[Row], varied: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """What the results are drawn against, and the settings that move along it.

    That is the incidence if any blade is swept through it, or else the number that has the most values.
    """
    numbers = [name for name in varied if name not in (*TEXT, *_INCIDENCE, "cold", "viscous", "seed")]
    numbers.sort(key=lambda name: -len({row.get(name) for row in rows}))
    for name, along in [("incidence_deg", _INCIDENCE), *((name, (name,)) for name in numbers)]:
        groups = _grouped(rows, [other for other in varied if other not in along]).values()
        if any(
            len({round(row[name], 6) for row in group if is_finite(row.get(name))}) > 1 for group in groups
        ):
            return name, along
    return None, ()


def _grouped(rows: Sequence[Row], names: Sequence[str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(_label(row, names), []).append(row)
    return groups


def _chart_entry(
    settings: Sequence[str], named: Sequence[str], abscissa: str | None, row: Row, surface: np.ndarray | None
) -> dict[str, Any]:
    """`settings` tell the cases apart, and those that are `named` tell the curves apart."""
    entry = {
        "label": _label(row, settings),
        "series": _label(row, named),
        "status": row["status"],
        "separated": bool(row.get("separation")),
        **{name: float(row[name]) for name in (abscissa or "", *_CHARTED) if is_finite(row.get(name))},
    }
    if surface is not None and np.isfinite(surface).all():
        entry["surface"] = surface.astype(float).round(4).tolist()
        if digits := _series_65(row["airfoil"]):
            others = _label(row, settings[1:])
            entry["design_lift"] = int(digits[1]) / 10
            entry["family"] = f"{int(digits[2])}% thick" + f", {others}" * bool(others)
    return entry


def _series_65(airfoil: str) -> re.Match[str] | None:
    section = naca_section(airfoil)
    return _SERIES_65.fullmatch(section.name) if section else None


def _label(row: Row, names: Iterable[str]) -> str:
    return ", ".join(
        row[name] if name == "airfoil" else f"{name} {_shown(row[name])}"
        for name in names
        if row.get(name) is not None
    )


def _shown(value: Any, style: str = "g") -> str:
    if isinstance(value, str | bool):
        return str(value)
    return format(value, f"z{style}") if is_finite(value) else ""
