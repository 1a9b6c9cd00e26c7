"""From a study's values, lists and ranges to its cases."""

import itertools
import math
import numbers
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from geometry.blades.families.parameters import PARAMETERS, family_named
from geometry.files import PathLike
from geometry.settings import brief, plain, require_known
from geometry.yaml_file import read_yaml
from pinn_apps.cascade.settings import ALTERNATIVES, CascadeSettings, overridden
from pinn_apps.errors import InputError

MOST_CASES = 50_000
METHOD = ("recipe", "seed", "cold", "start", "measured")  # how a case is solved, as against what it is
KEYS = (*CascadeSettings.model_fields, *METHOD)
TEXT = ("airfoil", "recipe", "start", "measured")
_ALTERNATIVES = (*ALTERNATIVES, ("cold", "start"))


@dataclass(frozen=True)
class Study:
    """`cases` hold what the study gives, unchecked: a value out of range fails its own case alone.

    A blade's parameters stand beside the other settings, and its `airfoil` is the name of its family.
    """

    file: Path | None
    cases: tuple[dict[str, Any], ...]

    @classmethod
    def read(cls, source: PathLike | Mapping[str, Any] | Study) -> Study:
        if isinstance(source, Study):
            return source
        if isinstance(source, Mapping):
            return cls(None, _cases(source))
        values = read_yaml(source)
        try:
            return cls(Path(source), _cases(values))
        except InputError as error:
            raise InputError(f"{source}: {error}") from None

    @property
    def name(self) -> str:
        return self.file.stem if self.file else "study"

    @property
    def values(self) -> dict[str, list[Any]]:
        """The distinct values of each setting that any case gives, with None for a case that does not."""
        keys = *KEYS, *(name for name in PARAMETERS if name != "family")
        found = {key: list(dict.fromkeys(case.get(key) for case in self.cases)) for key in keys}
        return {key: values for key, values in found.items() if values != [None]}

    @property
    def varied(self) -> list[str]:
        return [key for key, values in self.values.items() if len(values) > 1]

    @property
    def files(self) -> set[str]:
        """Whatever it may read."""
        named = {self.locate(name) for key in TEXT for name in self.values.get(key, ()) if name}
        return named | {str(self.file or "")}

    def locate(self, name: str) -> str:
        """The file or folder of this name beside the study. If there is none, the name as it stands."""
        if self.file is None:
            return name
        beside = os.path.join(os.path.dirname(self.file), name)  # noqa: PTH118, PTH120 (Path drops a ./)
        return beside if os.path.exists(beside) else name  # noqa: PTH110 (Path raises on an overlong name)


def _cases(study: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
    shared = _choices({key: value for key, value in study.items() if key != "cases"}, (*KEYS, "cases"))
    entries = study.get("cases", [{}])
    if not (isinstance(entries, list | tuple) and entries and all(isinstance(e, Mapping) for e in entries)):
        raise InputError("cases must be a list of settings, such as `- {airfoil: 65-0610, alpha: 5}`")
    cases: list[dict[str, Any]] = []
    for number, entry in enumerate(entries, 1):
        try:
            choices = overridden(shared, _choices(entry, KEYS), _ALTERNATIVES)
            if "airfoil" not in choices:
                raise InputError("airfoil is missing")
        except InputError as error:
            raise InputError(f"case {number}: " * ("cases" in study) + str(error)) from None
        if len(cases) + math.prod(map(len, choices.values())) > MOST_CASES:
            raise InputError(f"the study has more than {MOST_CASES:,} cases, which is the limit: split it")
        cases += (
            case | {"airfoil": blade["family"], **blade}
            if isinstance(blade := case["airfoil"], dict)
            else case
            for case in _product(choices)
        )
    return tuple(cases)


def _product(choices: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values()))


def _blades(given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The parameters of each blade in a mapping that may hold lists and ranges."""
    choices = _choices(given, PARAMETERS)
    for name in choices.get("family", [None]):
        for key in choices:
            require_known(f"parameter of the family {name},", key, family_named(name).model_fields)
        if missing := [
            k
            for k, field in family_named(name).model_fields.items()
            if field.is_required() and k not in choices
        ]:
            raise InputError(f"the blade's {missing[0]} is missing")
    if math.prod(map(len, choices.values())) > MOST_CASES:
        raise InputError(f"airfoil has more than {MOST_CASES:,} values, the limit for a study")
    return list(_product(choices))


def _choices(given: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, list[Any]]:
    """The values of each setting. Names may be spelt as options are: `p-out`."""
    choices: dict[str, list[Any]] = {}
    for spelt, value in given.items():
        key = str(spelt).replace("-", "_")
        if key in PARAMETERS and key not in known:
            raise InputError(f"{key} belongs to the blade: write `airfoil: {{family: dca, {key}: ...}}`")
        require_known("setting", key, known)
        if key in choices:
            raise InputError(f"{key} is given twice")
        value = plain(value)
        single = isinstance(value, str | Mapping) or not hasattr(value, "__len__")
        choices[key] = []
        for item in [value] if single else value:
            choices[key] += _values(key, plain(item))
            if len(choices[key]) > MOST_CASES:
                raise InputError(f"{key} has more than {MOST_CASES:,} values, the limit for a study")
        if not choices[key]:
            raise InputError(f"{key} is an empty list")
    for names in _ALTERNATIVES:
        if len(both := [name for name in names if name in choices]) > 1:
            raise InputError(f"give {both[0]} or {both[1]}, not both")
    return choices


def _values(key: str, item: Any) -> list[Any]:
    if item is None:
        raise InputError(f"{key} has no value")
    if key in ("cold", "viscous"):
        if not isinstance(item, bool):
            raise InputError(f"{key} must be true or false, not {_shown(item)}")
        return [item]
    if key == "airfoil" and isinstance(item, Mapping):
        return _blades(item)
    if key in (*TEXT, "family"):
        if isinstance(item, bool) or not isinstance(item, str | int | os.PathLike):
            raise InputError(f"{key} must be a name or a file, in quotes if need be, not {_shown(item)}")
        return [os.fspath(item) if isinstance(item, os.PathLike) else str(item)]
    values = _range(key, item) if isinstance(item, Mapping) else [_number(key, item)]
    if key != "seed":
        return [float(value) + 0.0 for value in values]
    if any(value % 1 for value in values):
        raise InputError("seed must be a whole number")
    return [int(value) for value in values]


def _number(key: str, item: Any) -> Decimal:
    """In decimal, so that steps of 0.1 land on the numbers that a user would type."""
    try:
        if isinstance(item, str | numbers.Real) and not isinstance(item, bool) and math.isfinite(float(item)):
            return Decimal(repr(float(item)))
    except ValueError, OverflowError:
        pass
    hint = ": write a decimal point, and put a list in [ ]" * (isinstance(item, str) and "," in item)
    raise InputError(f"{key} must be a number, a list or a range, not {_shown(item)}{hint}")


def _range(key: str, item: Mapping[str, Any]) -> list[Decimal]:
    """Both ends are included, so the last step may be short."""
    parts = ("from", "to", "step")
    for part in item:
        require_known(f"part of the range of {key},", str(part), parts)
    if missing := [part for part in parts if part not in item]:
        raise InputError(f"the range of {key} has no `{missing[0]}`: write {{from: 0, to: 8, step: 2}}")
    first, last, step = (_number(f"`{part}` of {key}", item[part]) for part in parts)
    if step == 0 or (step < 0 and last > first):
        raise InputError(f"the range of {key} never gets from {first} to {last} in steps of {step}")
    steps = math.ceil(abs((last - first) / step) - Decimal("1e-6"))
    if steps >= MOST_CASES:
        raise InputError(f"the range of {key} has more than {MOST_CASES:,} values, the limit for a study")
    return [first + index * step.copy_sign(last - first) for index in range(steps)] + [last]


def _shown(item: Any) -> str:
    """Aliases can make a short YAML file hold a vast list."""
    return f"a {type(item).__name__}" if isinstance(item, list | Mapping) else brief(item)
