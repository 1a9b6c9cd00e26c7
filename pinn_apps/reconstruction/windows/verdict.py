"""The assessment of a long record, from those of its windows."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pinn_apps.reconstruction.flow import ReconstructedFlow
from pinn_apps.reconstruction.loads.verdict import OF_PRESSURE
from pinn_apps.reconstruction.trust.assessment import ZERO_MEAN, Assessment
from pinn_apps.reconstruction.trust.pressure import LIMIT
from pinn_apps.reconstruction.windows.plan import Window
from pinn_apps.reconstruction.windows.record import Record

Fits = Mapping[int, ReconstructedFlow]

_MOST_NAMED = 4  # spans, or notes


def reconciled(record: Record, fits: Fits) -> dict[int, ReconstructedFlow]:
    """The fits on one gauge of pressure, and with the doubt that a neighbour's other pressure casts."""
    changes: dict[int, dict[str, Any]] = {index: {} for index in fits}
    if _gauges_differ(fits):
        for index, fit in fits.items():
            if fit.pressure_gauge is not None:
                scales = dataclasses.replace(fit.scales, pressure_level=0.0)
                changes[index] |= {"pressure_gauge": ZERO_MEAN, "scales": scales}
    for later, seam in record.seams.items():
        # Two pressures that are each within the limit cannot differ by twice as much.
        pair = later - 1, later
        if (seam.pressure or 0) > 2 * LIMIT and all(fits[index].pressure_trusted for index in pair):
            doubt = f"it differs by {seam.pressure:.0%} from that of the window that overlaps it"
            for index in pair:
                changes[index] |= {"pressure_trusted": False, "pressure_doubt": doubt}
                if fits[index].forces_trusted:
                    changes[index] |= {"forces_trusted": False, "forces_doubt": OF_PRESSURE}
    return {index: dataclasses.replace(fit, **changes[index]) for index, fit in sorted(fits.items())}


def summary(record: Record, fits: Fits) -> dict[str, Any]:
    """Every field of an `Assessment` but `outliers`. A verdict holds only if it holds in every window."""
    fits, whole = dict(fits), len(fits) == len(record.plan)
    lengths = [record.plan[index].end - record.plan[index].start for index in fits]
    found: dict[str, Any] = {}
    for name in (field.name for field in dataclasses.fields(Assessment)):
        values = [getattr(fit, name) for fit in fits.values()]
        known = [value for value in values if value is not None]
        if not known and not name.endswith("doubt"):
            found[name] = None
        elif name.endswith("doubt"):
            applies = bool(known) or getattr(fits[min(fits)], name.replace("doubt", "trusted"), 1) is not None
            found[name] = _doubt(record, dict(zip(fits, values, strict=True))) if applies else None
        elif name.endswith("_trusted"):
            found[name] = whole and all(values)
        elif name.endswith(("_error", "_error_parts")) or name == "noise":
            found[name] = _rms(values, lengths)
        elif name in ("nu", "eddy_viscosity"):
            sound = [getattr(fit, name) for fit in fits.values() if not fit.doubt]
            found[name] = float(np.median([value for value in sound if value is not None] or known))
        else:  # the same in every window, or set below
            found[name] = known[0]

    checks = {name: 0.0 for fit in fits.values() for name in fit.checks}
    checks = {name: max(fit.checks.get(name) or 0.0 for fit in fits.values()) for name in checks}
    for name in ("velocity", "pressure"):
        if seams := [each for seam in record.seams.values() if (each := getattr(seam, name)) is not None]:
            checks[f"seam_{name}"] = max(seams)
    if found["pressure_trusted_share"] is not None:
        shares = [fit.pressure_trusted_share or 0 for fit in fits.values()]
        planned = sum(window.end - window.start for window in record.plan)
        found["pressure_trusted_share"] = float(np.dot(shares, lengths) / planned)
    duration = record.plan[-1].end - record.plan[0].start
    del found["outliers"]
    return found | {
        "status": "unconverged" if found["doubt"] else "ok",
        "checks": checks,
        "samples": record.samples,
        "dropped": record.dropped,
        "periods": duration * sum(fit.periods for fit in fits.values()) / sum(lengths),
        "notes": _notes(record, fits),
        "steps": sum(fit.steps for fit in fits.values()),
        "solve_seconds": record.solve_seconds,
    }


def gauge_notes(fits: Fits) -> list[str]:
    if not _gauges_differ(fits):
        return []
    return ["some windows have no pressure reading, so the readings set the pressure's level in none"]


def unfitted(record: Record, index: int) -> str:
    """Why a window has no fit."""
    if index in record.failures:
        return f"the fit failed: {record.failures[index]}"
    return "training was interrupted before it"


def _gauges_differ(fits: Fits) -> bool:
    return len({fit.pressure_gauge for fit in fits.values()} - {None}) > 1


def _rms(values: Sequence[Any], lengths: Sequence[float]) -> Any:
    """Over the windows that have a value, each counting by its length. Mappings are taken key by key."""
    known = [
        (value, length) for value, length in zip(values, lengths, strict=True) if value not in (None, {})
    ]
    if not known:
        return values[0]
    values, lengths = zip(*known, strict=True)
    if isinstance(values[0], Mapping):
        return {key: _rms([value.get(key) for value in values], lengths) for key in values[0]}
    return float(np.sqrt(np.average(np.square(values), weights=lengths)))


def _doubt(record: Record, doubts: Mapping[int, str | None]) -> str | None:
    """The spans that are in doubt, and why the first one is."""
    every = {index: doubts.get(index, unfitted(record, index)) for index in range(len(record.plan))}
    bad = [index for index, doubt in every.items() if doubt]
    if not bad:
        return None
    which = "" if len(bad) == 1 else "in the first, "
    return f"in {len(bad)} of {len(every)} windows ({_spans(record.plan, bad)}): {which}{every[bad[0]]}"


def _spans(plan: Sequence[Window], indices: Sequence[int]) -> str:
    runs = [
        [index for _, index in run] for _, run in itertools.groupby(enumerate(indices), lambda p: p[1] - p[0])
    ]
    return _listed(plan, [(plan[run[0]].start, plan[run[-1]].end) for run in runs])


def _listed(plan: Sequence[Window], spans: Sequence[tuple[float, float]]) -> str:
    """To a thousandth of a window, however far away the origin of time is."""
    digits = 3 - int(np.floor(np.log10(plan[0].end - plan[0].start)))
    named = [" to ".join(f"{round(time, digits) + 0:.15g}" for time in span) for span in spans[:_MOST_NAMED]]
    return f"t = {', '.join(named)}" + (", and more" if len(spans) > _MOST_NAMED else "")


def _notes(record: Record, fits: Fits) -> list[str]:
    plan, own = record.plan, dict[str, list[int]]()
    notes = list(record.notes)
    if gaps := [(a.end, b.start) for a, b in itertools.pairwise(plan) if b.start > a.end]:
        notes.append(f"the flow is NaN where the readings pause ({_listed(plan, gaps)})")
    for index, fit in fits.items():
        for note in fit.notes:
            if note not in notes:
                own.setdefault(note, []).append(index)
    local = [f"{note} ({_spans(plan, where)})" for note, where in own.items() if len(where) < len(fits)]
    return notes + [note for note, where in own.items() if len(where) == len(fits)] + local[:_MOST_NAMED]
