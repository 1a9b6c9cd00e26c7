"""Writes `python.md` from the docstrings: `python -m docs.python_reference`."""

import inspect
from annotationlib import Format
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

import geometry
import pinn_apps
from pinn_apps import callbacks
from pinn_apps.cascade.design import BladeDesign
from pinn_apps.cascade.polar import Polar
from pinn_apps.cascade.sweep import SweepResult
from pinn_apps.reconstruction.readers.options import ReadingOptions
from pinn_apps.reconstruction.settings import ReconstructionSettings

PAGE = Path(__file__).with_name("python.md")
_INTRODUCTION = """# Python reference

`python -m docs.python_reference` writes this page from the docstrings.
[Conventions](conventions.md) has the axes, units and errors.
Settings are given as keywords, and have the names of the commands' options.
"""
_OURS = "pinn_apps", "geometry"
_SECTIONS: dict[str, list[Any]] = {
    "Blade rows, in `pinn_apps`": [
        *(pinn_apps.solve_cascade, pinn_apps.CascadeSettings, pinn_apps.CascadeFlow),
        *(pinn_apps.polar, Polar, pinn_apps.sweep, SweepResult),
        *(pinn_apps.design_blade, pinn_apps.inverse_design, BladeDesign, pinn_apps.export_blade),
    ],
    "Reconstruction, in `pinn_apps`": [
        *(pinn_apps.read_measurements, ReadingOptions, pinn_apps.Measurements),
        *(pinn_apps.reconstruct, ReconstructionSettings, pinn_apps.ReconstructedFlow),
        *(pinn_apps.place_sensors, pinn_apps.SensorPlacement),
    ],
    "Saved runs and errors, in `pinn_apps`": [
        *(pinn_apps.load, pinn_apps.InputError, pinn_apps.UntrustedResult, pinn_apps.Interrupted)
    ],
    "Shapes, in `geometry`": [
        geometry.read_section,
        geometry.Section,
        geometry.CascadeChannel,
        geometry.WakeBox,
    ],
    "Callbacks, in `pinn_apps.callbacks`": [getattr(callbacks, name) for name in callbacks.__all__],
}


def page() -> str:
    parts = [_INTRODUCTION]
    for heading, entries in _SECTIONS.items():
        parts.append(f"## {heading}\n")
        for index, each in enumerate(entries):
            parts += _entry(each, entries[:index])
    return "\n".join(parts)


def _entry(each: Any, earlier: list[Any]) -> Iterator[str]:
    yield f"### `{each.__name__}`\n"
    if not inspect.isclass(each) or _is_made_by_users(each):
        yield f"```python\n{_call(each.__name__, each)}\n```\n"
    yield f"{inspect.getdoc(each)}\n"
    if inspect.isclass(each) and (rows := dict(_members(each, earlier))):
        cells = ((name, " ".join(text.split()).replace("|", r"\|")) for name, text in rows.items())
        yield "| Name | Meaning |\n|---|---|\n" + "".join(f"| `{name}` | {text} |\n" for name, text in cells)


def _is_made_by_users(kind: type) -> bool:
    """The geometries and callbacks are. Results and readings come from functions."""
    return any(base.__module__.startswith("deepxde") for base in kind.__mro__)


def _members(kind: type, earlier: list[Any]) -> Iterator[tuple[str, str]]:
    """Those with a docstring, less what it inherits from an earlier entry."""
    if issubclass(kind, BaseModel):
        fields = kind.model_fields
        yield from ((name, field.description) for name, field in fields.items() if field.description)
        if plain := [name for name, field in fields.items() if not field.description]:
            yield "`, `".join(plain), "As [the command's options](reconstruct.md)"
        return
    told = {base for each in earlier if each in kind.__mro__ for base in each.__mro__}
    for base in reversed(kind.__mro__):
        if not base.__module__.startswith(_OURS) or base in told:
            continue
        for name, member in vars(base).items():
            internal = name.startswith("_") or (
                isinstance(member, classmethod) and not name.startswith("from_")
            )
            if not internal and (text := _own_docstring(member)):
                method = inspect.isfunction(member) or isinstance(member, classmethod)
                yield (_call(name, getattr(kind, name), plain=True) if method else name), text


def _own_docstring(member: Any) -> str | None:
    return member.__doc__ if hasattr(member, "__get__") and member.__doc__ != type(member).__doc__ else None


def _call(name: str, function: Any, plain: bool = False) -> str:
    signature = inspect.signature(function, annotation_format=Format.STRING)
    parameters = [each for each in signature.parameters.values() if each.name != "self"]
    if plain or inspect.isclass(function):
        signature = signature.replace(return_annotation=signature.empty)
    if plain:
        parameters = [each.replace(annotation=each.empty) for each in parameters]
    width = None if plain else 100 - len(name)
    return name + signature.replace(parameters=parameters).format(
        max_width=width, quote_annotation_strings=False
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
