"""The boundary layers, solved on one outer flow, and the viscous flow that the two make."""

from functools import cached_property

import numpy as np
import scipy

from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.performance.survey import State, Survey
from pinn_apps.cascade.viscous import mixing
from pinn_apps.cascade.viscous.base_drag import base_momentum_thickness
from pinn_apps.cascade.viscous.interaction import Interaction
from pinn_apps.cascade.viscous.newton import Attempt
from pinn_apps.cascade.viscous.separation import SIDES, Separation
from pinn_apps.physics.boundary_layer.state import GROWTH, LAMINAR, SPEED


class CoupledFlow:
    """`case` is the user's, with the operating point that the mixed-out flow is to meet."""

    def __init__(self, case: CascadeCase, interaction: Interaction, attempt: Attempt) -> None:
        self.case, self.interaction, self.attempt = case, interaction, attempt
        self.panels, self.layers = interaction.panels, attempt.layers

    @cached_property
    def wake(self) -> mixing.Wake:
        return self.interaction.wake(self.layers)

    @cached_property
    def ends(self) -> mixing.Ends:
        return mixing.ends(self.case, self.wake)

    @cached_property
    def separation(self) -> Separation:
        return Separation(self.panels, self.layers)

    @cached_property
    def survey(self) -> Survey:
        """Of the blade as it was drawn, with its friction and its base, and of the mixed-out exit."""
        gas, wall, layers = self.case.gas, self.panels.on_wall, self.layers
        points, speed = self.panels.points[:wall], layers.state[SPEED, :wall]
        steps = (np.roll(points, -1) - np.roll(points, 1)) / 2
        along = np.gradient(points) * np.r_[0.5, np.ones(wall - 2), 0.5]
        velocity = speed * along / abs(along)
        stress = layers.profile.friction[:wall] * gas.density(speed) * speed * abs(speed)
        state = State(gas.density(speed), velocity.real, velocity.imag, gas.pressure(speed))
        friction = complex((stress * layers.outer.depth[:wall]) @ along)
        inlet, mixed, core = self.ends
        suction = (
            gas.mass_flux(core)
            * core
            * base_momentum_thickness(self.case.section, layers)
            / self.case.settings.avdr
        )
        return Survey(self.case, points, steps, state, inlet, mixed, friction + suction * self.panels.leaving)

    @property
    def peak_mach(self) -> float:
        return float(self.survey.wall.mach.max())

    def wall_pressure(self, t: np.ndarray) -> np.ndarray:
        """At contour parameters."""
        speed = scipy.interpolate.CubicSpline(
            self.panels.parameters, self.layers.state[SPEED, : self.panels.on_wall]
        )
        return self.case.gas.pressure(speed(t))

    def columns(self) -> dict[str, np.ndarray]:
        """Those of `boundary_layer.csv`: each side from the stagnation point, and then the wake."""
        layers, profile, wall = self.layers, self.layers.profile, self.panels.on_wall
        parts = (*layers.stations.sides, np.arange(wall, len(layers.regime)))
        laminar, speed = layers.regime == LAMINAR, layers.unsigned[SPEED]
        distance = layers.stations.distance.copy()
        distance[wall:] -= distance[wall]
        by_node = {
            "x": self.panels.points.real,
            "y": self.panels.points.imag,
            "arc_length": distance,
            "edge_mach": np.sqrt(profile.mach_squared),
            "displacement_thickness": profile.h * profile.theta + layers.outer.dead_air,
            "momentum_thickness": profile.theta,
            "shape_factor": profile.h,
            "kinematic_shape_factor": profile.h_kinematic,
            "cf": 2 * profile.friction,
            "reynolds_theta": layers.outer.fluid.edge(speed).reynolds * profile.theta,
            "amplification": np.where(laminar, layers.state[GROWTH], np.nan),
            "shear_coefficient": np.where(laminar, np.nan, profile.shear**2),
        }
        side, order = np.repeat([*SIDES, "wake"], list(map(len, parts))), np.concatenate(parts)
        return {"side": side} | {name: values[order] for name, values in by_node.items()}
