"""A reconstruction beside the stored CFD that its sensors were drawn from."""

from typing import TYPE_CHECKING

import numpy as np

from pinn_apps.io import storage
from pinn_apps.reconstruction.output import panels
from pinn_apps.reconstruction.output.grids import Grid
from pinn_apps.reconstruction.output.panels import Panel, Rows, Scale, labelled
from pinn_apps.reconstruction.output.plots import DOUBT, PRESSURE, SIGNED, SPEED, STATIONS
from pinn_apps.reconstruction.validation.stored_flows import StoredFlow

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow

Fields = dict[str, np.ndarray]


def draw_comparison(
    flow: ReconstructedFlow, truth: StoredFlow, path: storage.PathLike, time: float | None = None
) -> None:
    """At the time between two readings that is nearest to `time`, or to the middle of the record."""
    snapshot = truth.unseen[len(truth.unseen) // 2]
    if truth.times is not None and time is not None:
        snapshot = truth.unseen[np.abs(truth.times[truth.unseen] - time).argmin()]
    true, found = truth.fields(snapshot), dict(flow.evaluate(truth.points(snapshot)))
    if len(truth.grid) == 2:
        subject, rows = "Reconstruction and CFD", _plane(truth, true, found)
    else:
        subject, rows = "Axial velocity and cross flow", _cross_sections(flow, truth, true, found)
    when = None if truth.times is None else truth.times[snapshot]
    panels.draw(flow, path, panels.heading(flow, subject, when), rows, when)


def _plane(truth: StoredFlow, true: Fields, found: Fields) -> Rows:
    cut, rows = Grid(dict(enumerate(truth.grid)), {}), []
    for name, colours, centre in (("u", SPEED, None), ("v", SIGNED, 0), ("p", PRESSURE, None)):
        if name not in found:
            continue
        ours, theirs = found[name], true[name]
        if name == "p":
            ours, theirs = ours - ours.mean(), theirs - theirs.mean()
        scale = Scale.of(name, colours, [theirs], centre)
        error = Scale.of(f"error in {name}", SIGNED, [ours - theirs], 0)
        titles = ["CFD", "Reconstruction", "Error"] if name == "u" else [""] * 3
        rows.append(
            [
                Panel(cut, theirs, scale, titles[0], sensors=False),
                Panel(cut, ours, scale, titles[1]),
                Panel(cut, ours - theirs, error, titles[2]),
            ]
        )
    return rows


def _cross_sections(flow: ReconstructedFlow, truth: StoredFlow, true: Fields, found: Fields) -> Rows:
    x, y, z = truth.grid
    stations = [round(fraction * (len(x) - 1)) for fraction in STATIONS]
    ours, theirs = (
        np.array([[fields[name].reshape(truth.shape)[..., i].ravel() for name in "uvw"] for i in stations])
        for fields in (found, true)
    )
    errors = np.linalg.norm(ours - theirs, axis=1)
    scale = Scale.of(labelled(flow, "u", "speed"), SPEED, [theirs[:, 0]])
    error = Scale.of(labelled(flow, "error in velocity", "speed"), DOUBT, [errors])
    rows = []
    for station, cfd, own, wrong in zip(stations, theirs, ours, errors, strict=True):
        cut, place = Grid({1: y, 2: z}, {0: x[station]}), panels.at(flow, 0, x[station])
        rows.append(
            [
                Panel(cut, cfd[0], scale, f"CFD, {place}", cfd[1:], sensors=False),
                Panel(cut, own[0], scale, "Reconstruction", own[1:]),
                Panel(cut, wrong, error, "Error"),
            ]
        )
    return rows
