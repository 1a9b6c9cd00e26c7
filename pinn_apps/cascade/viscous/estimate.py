"""What an inviscid run says of loss and separation: the first pass of a viscous one."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from pinn_apps.cascade.formulations.network import CascadeNetwork
from pinn_apps.cascade.performance.survey import Survey
from pinn_apps.cascade.recipe import Coupling
from pinn_apps.cascade.viscous.coupled import CoupledFlow
from pinn_apps.cascade.viscous.interaction import Interaction
from pinn_apps.cascade.viscous.newton import solve_layers
from pinn_apps.cascade.viscous.panels import Panels
from pinn_apps.cascade.viscous.separation import unsolved
from pinn_apps.training.session import limited_threads

_LOSSES = "loss_estimate", "exit_loss_estimate", "drag_estimate"


class Estimates(Mapping[str, Any]):
    """The `estimates` of an inviscid flow, worked out when first read: they take half as long as it did."""

    def __init__(self, net: CascadeNetwork, survey: Survey, coupling: Coupling) -> None:
        self._flow = net, survey, coupling

    @cached_property
    def _values(self) -> dict[str, Any]:
        with limited_threads(1):
            return estimates(first_pass(*self._flow))

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


@np.errstate(all="ignore")
def first_pass(net: CascadeNetwork, survey: Survey, coupling: Coupling) -> CoupledFlow:
    panels = Panels(net.case.row, net.case.inflow, coupling.panels[0])
    interaction = Interaction(panels, net, survey)
    return CoupledFlow(
        net.case, interaction, solve_layers(interaction.surroundings, coupling.estimate_iterations)
    )


@np.errstate(all="ignore")
def estimates(flow: CoupledFlow) -> dict[str, bool | float | None]:
    """Under their names in `result.json`."""
    used = {"ncrit": flow.layers.outer.critical_amplification}
    if not flow.attempt.converged:
        return used | unsolved() | dict.fromkeys(_LOSSES, np.nan)
    losses = flow.survey.losses()
    values = losses["loss"], losses["exit_loss"], flow.survey.drag
    return used | flow.separation.figures() | dict(zip(_LOSSES, values, strict=True))
