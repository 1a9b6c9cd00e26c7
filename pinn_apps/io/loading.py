"""Opening a run folder of any kind."""

import importlib
from typing import Any

from pinn_apps.errors import InputError
from pinn_apps.io import storage

# Each class has `from_stored(facts, arrays)`.
_KINDS = {
    "cascade": ("pinn_apps.cascade.flow", "CascadeFlow"),
    "placement": ("pinn_apps.reconstruction.placement.result", "SensorPlacement"),
    "reconstruction": ("pinn_apps.reconstruction.flow", "ReconstructedFlow"),
    "windowed reconstruction": ("pinn_apps.reconstruction.windows.flow", "WindowedFlow"),
}


def load(folder: storage.PathLike, kind: str | None = None) -> Any:
    """The result that `save` or a command wrote to `folder`, refused unless of `kind`, if one is given."""
    facts, arrays = storage.read_model(folder, kind)
    try:
        module, name = _KINDS[facts["kind"]]
        return getattr(importlib.import_module(module), name).from_stored(facts, arrays)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"the model in {folder} is damaged: {error}") from error
