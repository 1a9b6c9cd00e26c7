"""The speed at the edge of the layers, for any mass defect, from one solved outer flow.

The network holds the compressible flow past a smooth displacement. The panels add what the real defect does
beyond that one, scaled to the local Mach number. That is exact for the short waves of a bubble or a tail,
and the long waves go to the network in the next pass.
"""

import copy
from dataclasses import replace
from typing import Self

import numpy as np

from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.formulations.network import CascadeNetwork
from pinn_apps.cascade.performance.survey import State, Survey
from pinn_apps.cascade.viscous.base_drag import base_momentum_thickness
from pinn_apps.cascade.viscous.layers import Layers
from pinn_apps.cascade.viscous.mixing import Wake
from pinn_apps.cascade.viscous.panels import Panels
from pinn_apps.cascade.viscous.surroundings import Surroundings
from pinn_apps.physics.boundary_layer.state import SPEED, Fluid
from pinn_apps.physics.boundary_layer.transition import critical_amplification

_NEAR_TAIL, _NEAR_WAKE = 0.015, 0.15  # chords from the sharp tail, within which the network is not read
_DEFAULT_NCRIT = 9.0
_UNSTABLE_FROM = 0.3  # of the chord; the speed behind it dilutes the inflow's turbulence
_HIGHEST_MACH_SQUARED = 0.85  # in Prandtl and Glauert's factor, which must stay finite


class Interaction:
    def __init__(self, panels: Panels, net: CascadeNetwork, survey: Survey) -> None:
        self.panels, self.case, self.survey = panels, net.case, survey
        case, wall, inlet, outlet = net.case, panels.on_wall, survey.inlet, survey.outlet
        self.inlet_flux = inlet.flux / case.inflow.real
        depth = case.depth(panels.points.real)

        points, directions, read = _readings(panels)
        # The layers take their pressure from their edge speed, so that must not hold a shock's loss.
        state = State(*net.lossless(net.values_at(points)))
        mix = [case.inflow.real, case.inflow.imag]
        if case.displacement is not None:
            mix.append(case.displacement.inlet_flux / self.inlet_flux)
        base_speeds = (net.incompressible.at(points) @ mix * directions).real
        self.base_exit = complex(net.incompressible.downstream @ mix).conjugate()
        mach_squared = state.mach**2 / (1 + (state.mach**2 / _HIGHEST_MACH_SQUARED) ** 4) ** 0.25
        density = np.maximum(state.rho, case.gas.density(case.gas.sonic_speed))
        gain = self.inlet_flux / (case.depth(points.real) * density * np.sqrt(1 - mach_squared))
        compressible = ((state.u - 1j * state.v) * directions).real - gain * base_speeds

        def at_nodes(values: np.ndarray) -> np.ndarray:
            return np.r_[values[:wall], np.interp(panels.arc[wall:], panels.arc[read], values[wall - 1 :])]

        # The circulation, which is the last row, stays that of the incompressible flow.
        gain = np.r_[at_nodes(gain), 1]
        rows = gain[:, None] * np.c_[panels.influence / self.inlet_flux, panels.free, panels.kutta]
        rows[:-1, -2] += at_nodes(compressible)
        mismatch = rows[0] + rows[wall - 1]
        rows -= np.outer(rows[:, -1], mismatch / mismatch[-1])
        self._kutta = -mismatch[:-1] / mismatch[-1]

        behind = (points[:wall] / case.row.direction).real > _UNSTABLE_FROM
        machs = inlet.mass_average(inlet.mach), outlet.mass_average(outlet.mach)
        self.surroundings = Surroundings(
            arc=panels.arc,
            on_wall=wall,
            depth=depth,
            dead_air=panels.dead_air,
            free=rows[:-1, -2],
            influence=np.ascontiguousarray(rows[:-1, :-2]),
            speed=survey.speed,
            fluid=Fluid(case.gas, case.settings.t_total, case.total_reynolds(*machs)),
            critical_amplification=_critical(case, inlet.speed.mean() / state.speed[:wall][behind].max()),
            trips=_trips(panels, case.settings.trip_lower, case.settings.trip_upper),
        )

    def tripped(self, place: float) -> Self:
        """With both layers turbulent from this fraction of the axial chord."""
        other = copy.copy(self)
        other.surroundings = replace(self.surroundings, trips=_trips(self.panels, place, place))
        return other

    def incompressible(self, layers: Layers) -> tuple[np.ndarray, complex]:
        """The panels' wall speeds and exit velocity under these layers, over the inlet's speed."""
        panels, defect = self.panels, layers.mass_defect / self.inlet_flux
        kutta = self._kutta @ np.r_[layers.mass_defect, 1]
        *speeds, circulation = panels.free + panels.influence @ defect + kutta * panels.kutta
        return np.array(speeds[: panels.on_wall]), panels.exit_velocity(circulation, defect[-1])

    def wake(self, layers: Layers) -> Wake:
        """Squire and Young carry it from its last node to the speed between the wakes."""
        case, outlet, leaving = self.case, self.survey.outlet, self.incompressible(layers)[1]
        core = outlet.mass_average(outlet.speed) * abs(leaving / self.base_exit)
        speeds = np.array([layers.state[SPEED, -1], core])
        density, profile = layers.outer.fluid.edge(speeds).density, layers.profile
        carried = profile.theta[-1] * density[0] / density[1] * (speeds[0] / core) ** (profile.h[-1] + 2)
        return Wake(
            angle=np.radians(outlet.angle_deg) + np.angle(leaving / self.base_exit),
            total_pressure=outlet.mass_average(outlet.total_pressure(case.gas)),
            displacement_thickness=layers.mass_defect[-1] * case.settings.avdr / (density[1] * core),
            momentum_thickness=carried + base_momentum_thickness(case.section, layers),
        )


def _readings(panels: Panels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where the network is read, and along what; and the nodes of that from the last on the wall on."""
    row, wall = panels.row, panels.on_wall
    limits = np.array([-1, 1]) * (1 - _NEAR_TAIL / abs(row.section.contour([-1, 1], 1)))
    t, wake = panels.parameters.clip(*limits), panels.points[wall:]
    clear = (abs(wake - wake[0]) > abs(row.tail - wake[0]) + _NEAR_WAKE) | (wake == wake[-1])
    along = np.gradient(wake)[clear]
    read = np.r_[wall - 1, wall + np.flatnonzero(clear)]
    return np.r_[row.wall(t), wake[clear]], np.r_[row.tangent(t), along / abs(along)], read


def _critical(case: CascadeCase, dilution: float) -> float:
    """The inflow's eddies keep their speed, so they count for less where the flow is faster."""
    given = case.settings
    if given.turbulence is None:
        return given.ncrit or _DEFAULT_NCRIT
    return critical_amplification(given.turbulence * min(dilution, 1))


def _trips(panels: Panels, lower: float | None, upper: float | None) -> tuple[float, float]:
    """From fractions of the axial chord to arcs."""
    x, arc = panels.points[: panels.on_wall].real, panels.arc[: panels.on_wall]
    front, share = int(x.argmin()), (x - x.min()) / np.ptp(x)

    def place(trip: float | None, side: slice, never: float) -> float:
        return (
            never if trip is None else float(np.interp(trip, np.maximum.accumulate(share[side]), arc[side]))
        )

    return place(lower, slice(front, None, -1), -np.inf), place(upper, slice(front, None), np.inf)
