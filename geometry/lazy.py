"""Imports that wait for first use, so that `--help` does not wait for PyTorch, nor a solve for pyplot."""

import builtins
import contextlib
import importlib
import pkgutil
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any


def lazy_exports(package: str, modules: Mapping[str, str]) -> Callable[[str], Any]:
    """A module-level `__getattr__` that finds each name in its module, given relative to `package`."""

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{package}.{modules[name]}"), name)

    return find


@contextlib.contextmanager
def deferring(importer: str, names: Collection[str]) -> Iterator[None]:
    """Within the block, the package `importer` gets each of `names` as a stand-in that loads on first use.

    Every other import is left as it is, and no stand-in enters `sys.modules`.
    """
    plain_import = builtins.__import__

    def import_(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        asker = (globals or {}).get("__name__", "").partition(".")[0]
        wanted = [f"{name}.{part}" for part in fromlist or ()] or [name]
        if asker == importer and not level and all(one in names for one in wanted):
            return _StandIn(name if fromlist else name.partition(".")[0], names)
        return plain_import(name, globals, locals, fromlist, level)

    builtins.__import__ = import_
    try:
        yield
    finally:
        builtins.__import__ = plain_import


@dataclass(eq=False)
class _StandIn:
    _name: str
    _deferred: Collection[str]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # tools that copy or inspect a module's contents must not set off the import
            raise AttributeError(name)
        if (inner := f"{self._name}.{name}") in self._deferred:
            return _StandIn(inner, self._deferred)
        return getattr(pkgutil.resolve_name(self._name), name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return pkgutil.resolve_name(self._name)(*arguments, **options)
