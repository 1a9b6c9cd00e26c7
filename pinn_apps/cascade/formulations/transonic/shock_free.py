"""Zones in which the outer flow is only a stand-in, and is kept from forming shocks.

In them the mass flux goes on rising with the speed, as it does in subsonic flow.

- The wedge that closes a blunt tail stands for dead air and a wake. A real gas would pass Mach 1.4 over its
  shoulders, and come to rest through shocks that no blade has.
- At the nose of a viscous run a bubble takes up the spike, and the layers settle only if the flow answers
  them as a subsonic one does.
- Behind a viscous row with a sonic exit, waves would run on to the outlet and back. Real ones die in the
  wakes, which the outer flow does not hold.
"""

import math
from typing import Any

import numpy as np

from pinn_apps.cascade.case import CascadeCase

_UNCHANGED_BELOW = 0.92  # of the sonic speed, at the nose and the tail
_NOSE_RADIUS = 0.025  # chords
_SONIC_EXIT = 0.95, 1.0  # exit Mach numbers, between which the zone behind the row comes in
_BEHIND, _FADE = 0.2, 0.5  # chords along the flow: from the tails to that zone, and to its full strength
_SLOPE = 0.15  # of mass flux against speed, which it adds


class ShockFreeZones:
    """False if the case has none. The methods take NumPy arrays or tensors."""

    def __init__(self, case: CascadeCase, leaving: complex) -> None:
        row, gas, span = case.row, case.gas, case.section.span
        self._row, self._sonic, self._slant = row, gas.sonic_speed, abs(leaving) / leaving.real
        # It cancels the curvature of mass flux against speed, at the sonic speed.
        self._bend = (gas.gamma + 1) / 2 * gas.density(self._sonic) / self._sonic
        self._circles: list[tuple[complex, float]] = []
        self._exit_speed, self._strength = case.exit_speed or 0.0, 0.0
        if span != (-1, 1):
            self._circles.append((row.tail, float(abs(row.wall(np.array(span)) - row.tail).mean())))
        if case.settings.viscous:
            self._circles.append((row.focus, _NOSE_RADIUS))
            self._strength = float(np.interp(gas.mach(self._exit_speed), _SONIC_EXIT, (0, 1)))

    def __bool__(self) -> bool:
        return bool(self._circles)

    def at(self, x: Any, y: Any, speed: Any) -> tuple[Any, Any]:
        """How deep in a zone points lie, from 0 to 1, and what that adds to density times speed."""
        depth, pitch = 0 * x, self._row.pitch
        for centre, radius in self._circles:  # 0.6 at the radius, and nothing at twice that
            across = (y - centre.imag + pitch / 2) % pitch - pitch / 2
            depth = depth + math.e ** (-((((x - centre.real) ** 2 + across**2) / radius**2) ** 2) / 2)
        flux = depth * self._bend * (speed - _UNCHANGED_BELOW * self._sonic).clip(min=0) ** 2
        if not self._strength:
            return depth, flux
        way = (((x - self._row.tail.real) * self._slant - _BEHIND) / _FADE).clip(0, 1)
        behind = self._strength * way * way * (3 - 2 * way)
        return depth + behind, flux + behind * _SLOPE * (speed - self._exit_speed)
