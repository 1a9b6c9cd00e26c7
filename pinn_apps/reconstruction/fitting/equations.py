"""The equations of a reconstruction, each over the size that its terms have in the current flow."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from pinn_apps.physics import navier_stokes
from pinn_apps.physics.field import Field
from pinn_apps.reconstruction.fitting import priors
from pinn_apps.reconstruction.fitting.network import WakeNetwork
from pinn_apps.reconstruction.measurements import COMPONENTS, SPACE
from pinn_apps.reconstruction.recipe import ReconstructionRecipe


class Equations:
    """Dividing by `gradient` and `inertia` makes one weight suit any box, flow and units."""

    def __init__(self, net: WakeNetwork, viscosity: float, recipe: ReconstructionRecipe) -> None:
        """A prior applies only if it has a weight in the recipe."""
        self.net, self.viscosity = net, viscosity
        self.tuning, self.prior_tuning = recipe.equations, recipe.priors
        self.edge_power = recipe.bodies.edge_power
        self.names = ["continuity", *(f"momentum_{axis}" for axis in SPACE[: net.space])]
        applies = {
            "eddy_smoothness": net.closure == "field",
            "helicity": net.has_eddy_viscosity and net.space == 3,
        }
        self.priors = [name for name in applies if applies[name] and recipe.weights.get(name)]
        self.names += self.priors
        self.gradient = 4.0
        self.inertia = self.gradient * net.speed / 2

    def __call__(self, x: Tensor, fields: Sequence[Field]) -> list[Tensor]:
        mass, *momentum = self.eased(x, self.residuals(fields))
        inertia: Tensor | float = self.inertia
        if "log_nu" in self.net.names:
            # The viscous term magnifies the network's own roughness, which would bias the viscosity low.
            viscous = fields[-1].value[0].exp() * (self.tuning.roughness / self.net.speed)
            inertia = self.inertia * (1 + viscous.square()).sqrt()
        errors = [mass / self.gradient, *(residual / inertia for residual in momentum)]
        return errors + self._priors(fields) if self.priors else errors

    def residuals(self, fields: Sequence[Field]) -> list[Tensor]:
        named, components = dict(zip(self.net.names, fields, strict=True)), COMPONENTS[: self.net.space]
        velocity, pressure = fields[: self.net.space], named["p"]
        viscosity = self._molecular(named)
        if "log_eddy" in named:
            momentum = navier_stokes.eddy_viscosity_momentum(velocity, pressure, viscosity, named["log_eddy"])
        elif "uu" in named:
            stresses = [[named[min(i + j, j + i)] for j in components] for i in components]
            momentum = navier_stokes.reynolds_stress_momentum(velocity, pressure, viscosity, stresses)
        else:
            momentum = navier_stokes.momentum(velocity, pressure, viscosity)
        return [navier_stokes.continuity(velocity), *momentum]

    def eased(self, x: Tensor, residuals: list[Tensor]) -> list[Tensor]:
        """At a sharp edge the terms have no bound, and a few points there would drown all the rest."""
        if not self.net.walls:
            return residuals
        ease = self._ease(x)
        return [residuals[0] * ease.sqrt(), *(residual * ease for residual in residuals[1:])]

    def _ease(self, x: Tensor) -> Tensor:
        sharpness = [x.new_ones(len(x)), *(wall.sharpness(x.detach()) for wall in self.net.walls)]
        return torch.stack(sharpness).amax(0) ** -self.edge_power

    def plane_stress(self, fields: Sequence[Field]) -> list[Tensor]:
        """xx, xy and yy of the stress in those equations, without the pressure."""
        named = dict(zip(self.net.names, fields, strict=True))
        viscosity = self._molecular(named) + (named["log_eddy"].value.exp() if "log_eddy" in named else 0)
        return [
            viscosity * (fields[i].gradient[j] + fields[j].gradient[i])
            - (named[name].value if name in named else 0)
            for name, (i, j) in {"uu": (0, 0), "uv": (0, 1), "vv": (1, 1)}.items()
        ]

    def _molecular(self, named: Mapping[str, Field]) -> Tensor | float:
        return named["log_nu"].value.exp() if "log_nu" in named else self.viscosity

    def sizes(self, x: Tensor, fields: Sequence[Field]) -> tuple[float, float]:
        """The rms velocity gradient, and the rms of the fluid's acceleration or the pressure gradient."""
        space = self.net.space
        velocity, pressure, ease = fields[:space], fields[space], self._ease(x)
        gradient = max(
            rms([slope * ease.sqrt() for u in velocity for slope in u.gradient[:space]]),
            self.tuning.least_gradient,
        )
        acceleration = rms([navier_stokes.acceleration(velocity, u) * ease for u in velocity])
        return gradient, max(
            acceleration,
            rms([slope * ease for slope in pressure.gradient[:space]]),
            self.tuning.least_inertia * gradient,
        )

    @torch.no_grad()
    def unmet(self, points: Tensor, sized_at: Tensor | None = None) -> dict[str, float]:
        """The rms residuals, over the size of their terms there or at the points `sized_at`."""
        fields = self.net.fields(points)
        mass, *momentum = self.eased(points, self.residuals(fields))
        sized = (points, fields) if sized_at is None else (sized_at, self.net.fields(sized_at))
        gradient, inertia = self.sizes(*sized)
        return {"continuity": rms([mass]) / gradient, "momentum": rms(momentum) / inertia}

    @torch.no_grad()
    def rescale(self, points: Tensor) -> None:
        self.gradient, self.inertia = self.sizes(points, self.net.fields(points))

    def _priors(self, fields: Sequence[Field]) -> list[Tensor]:
        net, space, errors = self.net, self.net.space, []
        stream = net.offset[:space] / net.speed
        velocity = torch.stack([u.value for u in fields[:space]], 1) / net.speed
        gradient = torch.stack([slope for u in fields[:space] for slope in u.gradient[:space]], 1)
        gradient = gradient.view(-1, space, space)
        if "eddy_smoothness" in self.priors:
            slopes = torch.stack(list(fields[space + 1].gradient), 1)
            errors.append(
                priors.eddy_roughness(slopes, velocity, gradient, stream, net.half, self.prior_tuning)
            )
        if "helicity" in self.priors:
            errors.append(priors.helicity(velocity, gradient / self.gradient, stream, self.prior_tuning))
        return errors


def rms(components: Sequence[Tensor]) -> float:
    """Of the length of a vector."""
    return float(torch.stack(list(components)).square().sum(0).mean().sqrt())
