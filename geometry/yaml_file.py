"""YAML as people write it."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from geometry.errors import InputError
from geometry.files import PathLike
from geometry.tables.text import excerpt

_MOST_BYTES = 10_000_000


class _Loader(yaml.SafeLoader):
    """Reads `1e-3` as a number and `0012` as text, and refuses a key that is given twice."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except ValueError, LookupError, AttributeError, OverflowError:  # PyYAML's converters check nothing
            text = excerpt(node.value) if isinstance(node, yaml.ScalarNode) else "this"
            problem = f"{text} is not a usable {node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"{key.value} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": r"~|null|",
    "bool": r"true|false|yes|no|on|off",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|[0-9]+e[-+]?[0-9]+)",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$", re.I), None)


def read_yaml(path: PathLike) -> dict[str, Any]:
    """The mapping in a YAML file."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise InputError(f"{path} is larger than {_MOST_BYTES // 10**6} MB, the limit for a YAML file")
        values = yaml.load(content, _Loader)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        unseen = " (the file holds a no-break space: retype it)" * ("\xa0".encode() in content)
        raise InputError(f"{path}{line}: {error.problem}{unseen}") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not text in UTF-8 or UTF-16") from None
    except (ValueError, OverflowError) as error:  # an escape that is no character, or a NUL in the path
        raise InputError(f"cannot read {path}: {error}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold settings, one `name: value` a line")
    return values
