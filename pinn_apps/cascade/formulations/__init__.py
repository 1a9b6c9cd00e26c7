"""The formulations that a recipe can name. Each is a folder, with a subclass of `CascadeProblem`."""

import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pinn_apps.cascade.formulations.problem import CascadeProblem

# By name, so that a recipe can be checked before torch is imported.
FORMULATIONS = {
    "mapped": "mapped.problem:MappedProblem",
    "primitive": "primitive.problem:PrimitiveProblem",
    "transonic": "transonic.problem:TransonicProblem",
}


def formulation(name: str) -> type[CascadeProblem]:
    return pkgutil.resolve_name(f"{__name__}.{FORMULATIONS[name]}")
