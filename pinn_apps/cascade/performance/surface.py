"""The flow along the user's blade, from the tail over the lower side, the nose and the upper side."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geometry.blades.section import Section
from geometry.passage.row import around_blade

if TYPE_CHECKING:
    from pinn_apps.cascade.formulations.network import CascadeNetwork

_SHARES = around_blade(np.linspace(0, 1, 401))


def stations(section: Section) -> np.ndarray:
    """Contour parameters."""
    return section.within_span(_SHARES)


def sampled_stations(section: Section) -> np.ndarray:
    """Where the flow is read. Its speed falls to zero only within a hair of the tail, so the ends move in."""
    t = stations(section)
    return t.clip(t[1], t[-2])


def wall_pressure(net: CascadeNetwork) -> np.ndarray:
    """At the stations. The two sides of a sharp tail share one."""
    p = net.values_at(net.case.row.wall(sampled_stations(net.case.section)))[3]
    if not len(net.case.section.cap):
        p[[0, -1]] = (p[0] + p[-1]) / 2
    return p


class Surface(NamedTuple):
    """At the stations, in the solver's units."""

    points: np.ndarray  # x + iy before the blade is staggered, so x is the distance along the chord
    p: np.ndarray
    mach: np.ndarray  # isentropic

    @classmethod
    def of(cls, net: CascadeNetwork, correction: np.ndarray | None) -> Surface:
        """`correction` is added to the network's pressure."""
        section, gas = net.case.section, net.case.gas
        p = wall_pressure(net) + (0 if correction is None else correction)
        return cls(section.wall(stations(section)), p, gas.mach(gas.speed_at_pressure(p.clip(max=1))))
