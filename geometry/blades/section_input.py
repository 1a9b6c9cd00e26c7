"""From what a user calls a blade to its section."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geometry.blades.files.coordinate_file import drawing_of
from geometry.blades.files.drawing import Drawing
from geometry.blades.naca import naca_section
from geometry.blades.section import Section
from geometry.errors import InputError
from geometry.files import PathLike, shown
from geometry.tables.text import read_rows

type Blade = PathLike | Mapping[str, Any] | ArrayLike

_FRAME_SHIFT = 5e-3  # chords; another release's fairing can place the nose a little apart
_FAMILY_LINE = re.compile(r"family\s*:\s*(dca|mca|cda|turbine)\b")


def read_section(source: Blade) -> Section:
    """The section with this NACA name, in this file, with these parameters, or through these points (N, 2).

    Text that is a NACA name means that section, whatever files exist: write `./4412` for a file of that name.
    """
    if isinstance(source, Mapping):
        return _from_parameters(source)
    if not isinstance(source, str | os.PathLike):
        with _blaming("the blade's points"):
            return _fitted(_drawing_of_points(source))
    if isinstance(source, str) and (section := naca_section(source)):
        return section
    if not os.path.lexists(source):
        raise InputError(
            f"unknown section {source}: there is no such file, "
            "and it is not a name like 65-0610, 65-(12)10 or 4412"
        )
    path = Path(source)
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    rows = [] if is_yaml else read_rows(source)
    if is_yaml or any(_FAMILY_LINE.match(row.text) for row in rows):
        from geometry.yaml_file import read_yaml

        values = read_yaml(source)
        with _blaming(source):
            return _from_parameters(values, shown(path.name))
    with _blaming(source):
        return _fitted(drawing_of(rows, path))


@contextlib.contextmanager
def _blaming(source: PathLike) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _from_parameters(values: Mapping[str, Any], name: str | None = None) -> Section:
    from geometry.blades.families.parameters import parameters_of

    blade = parameters_of(values)

    from geometry.blades.families.construction import family_section

    return family_section(blade, name)


def _fitted(drawing: Drawing) -> Section:
    # SciPy is slow to import, and most refusals need none of it.
    from geometry.blades.files.section_fit import fit_section

    return fit_section(drawing)


def _drawing_of_points(given: ArrayLike) -> Drawing:
    """From pairs, from a row of x over a row of y, or from complex numbers."""
    if {"x", "y"} <= set(getattr(given, "columns", ())):
        given = given[["x", "y"]]
    try:
        points = np.array(given, complex)
    except TypeError, ValueError, OverflowError:
        raise InputError("they must be numbers, as pairs of x and y") from None
    if points.ndim == 2 and 2 in points.shape and not points.imag.any():
        x, y = points.real.T if points.shape[1] == 2 else points.real
        points = x + 1j * y
    elif points.ndim != 1 or not points.imag.any():
        raise InputError(f"they must have the shape (N, 2), not {points.shape}")
    return Drawing("points", points, 1 + np.arange(len(points)))


def has_changed(source: str | os.PathLike[str], section: Section) -> bool:
    """Whether `source` no longer holds the numbers that `section` was made from."""
    now = read_section(source)
    if section.digest is not None or not len(section.drawn):
        return now.digest != section.digest
    # Runs of the first release kept no digest, but they did keep the file's points, in their own frame.
    if len(now.drawn) != len(section.drawn) or abs(now.drawn - section.drawn).max() > _FRAME_SHIFT:
        return True
    before, after = (each.drawn - each.drawn[0] for each in (section, now))
    farthest = abs(before).argmax()
    moved = abs(before / before[farthest] - after / after[farthest]).max() > 1e-9
    return bool(moved or (section.pitch and abs(section.pitch / (now.pitch or 1e-9) - 1) > 1e-4))
