"""A recipe: the network, optimiser stages, loss weights and callbacks of a solve, read from YAML."""

import copy
import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt

from geometry.files import PathLike
from geometry.yaml_file import read_yaml
from pinn_apps.settings import Settings, require_known
from pinn_apps.training.callback_names import callback_class, construct


class Stage(Settings):
    optimiser: str
    steps: PositiveInt
    options: dict[str, Any] = Field(default_factory=dict)


class Recipe(Settings):
    """What every solver's recipe has. A subclass adds its own keys and names the folder of its recipes."""

    folder: ClassVar[Path]

    hidden: tuple[Annotated[int, Field(gt=0, le=1024)], ...] = Field(min_length=1, max_length=32)
    precision: Literal["float32", "float64"]
    threads: PositiveInt | None = None
    stages: tuple[Stage, ...] = Field(min_length=1)
    weights: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    # Options by callback name; `false` switches off one that the extended recipe has.
    callbacks: dict[str, dict[str, Any] | bool | None] = Field(default_factory=dict)

    @classmethod
    def read(cls, source: PathLike | Mapping[str, Any] | Self) -> Self:
        """A built-in recipe by name, or a YAML file or mapping that changes the one under `extends`."""
        if isinstance(source, cls):
            return source
        assert not isinstance(source, Recipe)
        return cls.checked(
            cls._values(source), "recipe" if isinstance(source, Mapping) else f"recipe {source}"
        )

    @classmethod
    def _values(cls, source: PathLike | Mapping[str, Any]) -> dict[str, Any]:
        built_in = {path.stem: path for path in sorted(cls.folder.glob("*.yaml"))}
        if isinstance(source, Mapping):
            values = {"extends": "fast", **source}
        elif str(source) in built_in:
            values = copy.deepcopy(_read_built_in(built_in[str(source)]))
        else:
            if not Path(source).suffix and not Path(source).exists():
                require_known("recipe", str(source), built_in)
            values = {"extends": "fast", **read_yaml(source)}
        if "extends" not in values:
            return values
        base = str(values.pop("extends") or "fast")
        require_known("recipe to extend", base, built_in)
        return _merged(cls._values(base), values)

    def build_callbacks(self, bound: Mapping[str, Callable[..., Any]]) -> list[Any]:
        """The recipe's callbacks. `bound` makes those that need something of the problem."""
        return [
            construct(
                name,
                bound.get(name) or callback_class(name),
                **(options if isinstance(options, dict) else {}),
            )
            for name, options in self.callbacks.items()
            if options is not False
        ]


@functools.cache
def _read_built_in(path: Path) -> dict[str, Any]:
    """Parsing one takes a thirtieth of a cascade's solve."""
    return read_yaml(path)


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merged(base[key], value) if nested else value
    return merged
