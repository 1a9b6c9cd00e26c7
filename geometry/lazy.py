"""Imports that wait for first use, so that `--help` does not wait for PyTorch, nor a solve for pyplot."""

import builtins
import contextlib
import importlib
import pkgutil
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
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

    Its modules are given built-ins of their own for that, so no other import is affected, in any thread.
    No stand-in enters `sys.modules`.
    """

    def import_(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        wanted = [f"{name}.{part}" for part in fromlist or ()] or [name]
        if finder in sys.meta_path and not level and all(one in names for one in wanted):
            return _StandIn(name if fromlist else name.partition(".")[0], names)
        return builtins.__import__(name, globals, locals, fromlist, level)

    finder = _Finder(importer, vars(builtins) | {"__import__": import_})
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


@dataclass(eq=False)
class _Finder:
    """Finds the source files of one package, and has them run with these built-ins."""

    package: str
    built_ins: dict[str, Any]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.partition(".")[0] == self.package else None
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        spec.loader = _Loader(name, spec.loader.path)
        spec.loader_state = self.built_ins
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: Any) -> None:
        module.__builtins__ = module.__spec__.loader_state
        super().exec_module(module)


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
