"""A user's callbacks, carried to workers."""

import copy
import inspect
from collections.abc import Iterable, Sequence
from typing import Any

import cloudpickle

from pinn_apps.errors import InputError
from pinn_apps.training.callback_names import build_callback, callback_class


def fingerprint(callbacks: Sequence[Any], recipe_callbacks: Iterable[str] = ()) -> list[Any]:
    """For a job's key, so that an edited callback does not reuse old rows. Refuses one that cannot run."""
    classes = [callback_class(name) for name in recipe_callbacks if ":" in name]
    try:
        instances = fresh(callbacks)
        # A name is all that travels, so its instance may hold what cannot, such as an open file.
        states = [
            callback if isinstance(callback, str) else cloudpickle.dumps(vars(instance))
            for callback, instance in zip(callbacks, instances, strict=True)
        ]
        cloudpickle.loads(cloudpickle.dumps(tuple(callbacks)))
    except InputError:
        raise
    except Exception as error:  # a user's object can fail to be copied in any way
        raise InputError(
            f"a callback cannot be copied for each case and sent to the workers ({error}): "
            "make any open file or lock in its on_train_begin, or give it as text, 'module:Class(arguments)'"
        ) from error
    return [*map(_source, [*classes, *map(type, instances)]), *states]


def fresh(callbacks: Sequence[Any]) -> list[Any]:
    """New instances for one solve, from instances or from names as `--callback` takes them."""
    return [
        build_callback(callback) if isinstance(callback, str) else copy.deepcopy(callback)
        for callback in callbacks
    ]


def _source(kind: type) -> Any:
    try:
        return [kind.__qualname__, inspect.getsource(inspect.getmodule(kind) or kind)]
    except OSError, TypeError:  # typed at a prompt
        return cloudpickle.dumps(kind)
