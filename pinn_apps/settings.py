"""Checks on what a user chooses: settings, names, seeds and keyword options."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from geometry.settings import Settings, brief, plain, require_known
from pinn_apps.errors import InputError

__all__ = ["Settings", "call_with_options", "checked_seed", "choose", "require_known"]


def checked_seed(seed: Any) -> int:
    seed = plain(seed)
    if not (isinstance(seed, int) and 0 <= seed < 2**32):
        raise InputError(f"seed must be from 0 to {2**32 - 1}, not {brief(seed)}")
    return seed


def choose[T](what: str, name: str, choices: Mapping[str, T]) -> T:
    require_known(what, name, choices)
    return choices[name]


def call_with_options[T](what: str, function: Callable[..., T], /, *arguments: Any, **options: Any) -> T:
    """Call with keyword options that a user wrote, refusing those that `function` does not take."""
    try:
        inspect.signature(function).bind(*arguments, **options)
    except TypeError as error:
        raise InputError(f"{what}: {error}") from None
    return function(*arguments, **options)
