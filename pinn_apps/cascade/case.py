"""A blade row at an operating point, in the solver's units: chords, and the inlet's total state."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from geometry.blades.section import Section
from geometry.blades.section_input import Blade, read_section
from geometry.files import PathLike
from geometry.passage.row import BladeRow
from pinn_apps.cascade.displacement import Displacement
from pinn_apps.cascade.settings import CascadeSettings, overridden
from pinn_apps.errors import InputError
from pinn_apps.physics.gas import Gas, air_viscosity

_DEFAULT_PITCH, _DEFAULT_REYNOLDS = 2.0, 5e5
_STEEPEST_INLET_DEG = 85
_NO_CAMBER_DEG = 0.2


class Units(NamedTuple):
    """The solver's units in SI."""

    density: float
    speed: float
    pressure: float
    length: float


@dataclass(frozen=True, eq=False)
class CascadeCase:
    """One of `inlet_speed` and `exit_speed` sets the operating point, and the other is None.

    The outer flow of a viscous solve has a `displacement`, and its `exit_speed` is that between the wakes.
    """

    settings: CascadeSettings
    row: BladeRow
    gas: Gas
    inlet_angle_deg: float
    inlet_speed: float | None
    exit_speed: float | None
    displacement: Displacement | None = None

    @classmethod
    def of(cls, settings: CascadeSettings, section: Section | PathLike | None = None) -> CascadeCase:
        """Reads the section that the settings name, unless it or its file is given."""
        if not isinstance(section, Section):
            section = read_section(section or settings.airfoil)
        pitch = (
            1 / settings.solidity if settings.solidity else settings.pitch or section.pitch or _DEFAULT_PITCH
        )
        stagger = section.stagger_deg if settings.stagger is None else settings.stagger
        angle = stagger + (settings.alpha or 0) if settings.inlet_angle is None else settings.inlet_angle
        if settings.alpha is None and settings.inlet_angle is None and section.inlet_angle_deg is not None:
            angle = section.inlet_angle_deg
        if abs(angle) > _STEEPEST_INLET_DEG:
            raise InputError(
                f"the inlet angle (stagger plus alpha) is {angle:g} degrees, "
                f"and must be within {_STEEPEST_INLET_DEG} of the x axis"
            )
        gas = Gas(settings.gamma)
        inlet_speed, exit_speed = (
            mach and gas.speed_at_mach(mach) for mach in (settings.inlet_mach, settings.exit_mach)
        )
        if settings.exit_pressure is not None:
            exit_speed = gas.speed_at_pressure(settings.exit_pressure / settings.p_total)
        return cls(settings, BladeRow(section, pitch, stagger), gas, angle, inlet_speed, exit_speed)

    @classmethod
    def given(
        cls, airfoil: Blade | Section | CascadeSettings | CascadeCase, settings: Mapping[str, Any]
    ) -> CascadeCase:
        """From a caller's keywords, unchecked. They override those of settings or a case."""
        if isinstance(airfoil, CascadeSettings):
            return cls.of(CascadeSettings.checked(overridden(dict(airfoil), settings)))
        if isinstance(airfoil, CascadeCase):
            return airfoil.changed(airfoil.section, settings)
        if not isinstance(airfoil, str | os.PathLike | Section):
            airfoil = read_section(airfoil)
        name = os.fspath(airfoil) if isinstance(airfoil, os.PathLike) else getattr(airfoil, "name", airfoil)
        return cls.of(CascadeSettings.checked({"airfoil": name, **settings}), airfoil)

    def changed(self, section: Section, settings: Mapping[str, Any]) -> CascadeCase:
        """This case with another section and some other settings."""
        return self.of(CascadeSettings.checked(overridden(dict(self.settings), settings)), section)

    @property
    def section(self) -> Section:
        return self.row.section

    @property
    def pitch(self) -> float:
        return self.row.pitch

    @property
    def stagger_deg(self) -> float:
        return self.row.stagger_deg

    @property
    def turned_deg(self) -> float:
        """How far the stagger that was asked for has turned a blade that came with its own."""
        return self.stagger_deg - self.section.stagger_deg if self.section.stagger_deg else 0.0

    @property
    def metal_angles_deg(self) -> tuple[float, float]:
        """Of the camber line at the inlet and the exit, from +x."""
        inlet, exit_ = self.section.metal_angles_deg
        return inlet + self.stagger_deg, exit_ + self.stagger_deg

    @property
    def stall_sign(self) -> int:
        """1 if a higher inlet angle leads towards stall, and -1 if a lower one does."""
        inlet, exit_ = self.metal_angles_deg
        return 1 if (inlet - exit_ if abs(inlet - exit_) > _NO_CAMBER_DEG else self.stagger_deg) >= 0 else -1

    @property
    def incidence_deg(self) -> float:
        return self.stall_sign * (self.inlet_angle_deg - self.metal_angles_deg[0])

    def blade_angles(self, exit_angle_deg: float | None = None) -> dict[str, float]:
        """Under their names in `result.json`. The deviation needs the flow's exit angle."""
        inlet, exit_ = self.metal_angles_deg
        angles = {
            "inlet_metal_angle_deg": inlet,
            "exit_metal_angle_deg": exit_,
            "incidence_deg": self.incidence_deg,
        }
        if exit_angle_deg is not None:
            angles["deviation_deg"] = self.stall_sign * (exit_angle_deg - exit_)
        return angles

    def axial_share(self, x: np.ndarray) -> np.ndarray:
        """From 0 at the front of the blade as it was drawn to 1 at its back."""
        outline = (self.section.outline() * self.row.direction).real
        return (x - outline.min()) / np.ptp(outline)

    @property
    def inflow(self) -> complex:
        """The direction of the inlet flow, as a unit x + iy."""
        return complex(np.exp(1j * np.radians(self.inlet_angle_deg)))

    @property
    def units(self) -> Units:
        given = self.settings
        pressure, energy = given.p_total * 1e5, given.gas_constant * given.t_total
        return Units(pressure / energy, (given.gamma * energy) ** 0.5, pressure, given.chord or 1.0)

    def reynolds_factor(self, speed: Any) -> Any:
        """The Reynolds number at this speed, over that on the total state and its speed of sound."""
        return self.gas.mass_flux(speed) / self.gas.viscosity(speed, self.settings.t_total)

    def total_reynolds(self, inlet_mach: float, exit_mach: float) -> float:
        """On chord, the total state and its speed of sound."""
        given, units = self.settings, self.units
        if given.exit_reynolds:
            return given.exit_reynolds / self.reynolds_factor(self.gas.speed_at_mach(exit_mach))
        if given.reynolds or not given.chord:
            inlet = self.reynolds_factor(self.gas.speed_at_mach(inlet_mach))
            return (given.reynolds or _DEFAULT_REYNOLDS) / inlet
        return units.density * units.speed * units.length / (given.viscosity or air_viscosity(given.t_total))

    def reynolds_numbers(self, inlet_mach: float, exit_mach: float) -> dict[str, float]:
        """On chord, at the inlet and the exit, under their names in `result.json`."""
        machs = np.array([inlet_mach, exit_mach])
        numbers = self.total_reynolds(*machs) * self.reynolds_factor(self.gas.speed_at_mach(machs))
        # Rounded, so that one that the user gave comes back as it was.
        return {
            name: float(f"{n:.12g}") for name, n in zip(("reynolds", "exit_reynolds"), numbers, strict=True)
        }

    def wall_flux(self, t: np.ndarray) -> np.ndarray:
        """The displacement's mass flux out of the wall times the depth, at contour parameters."""
        return np.zeros_like(t) if self.displacement is None else self.displacement.mass_flux(t)

    def mass_defect(self, t: Any) -> Any:
        """The integral of that, from the tail over the lower side to `t`."""
        return 0 * t if self.displacement is None else self.displacement.mass_defect(t)

    def depth(self, x: Any) -> Any:
        """The stream tube's depth over that at the inlet: it contracts smoothly from the nose to the tail."""
        s = (x / self.row.axial_chord).clip(0, 1)
        return 1 + (1 / self.settings.avdr - 1) * s**3 * (10 - 15 * s + 6 * s * s)

    def widening(self, x: Any) -> Any:
        """The derivative of the logarithm of `depth`."""
        if self.settings.avdr == 1:
            return 0.0
        s = (x / self.row.axial_chord).clip(0, 1)
        return (1 / self.settings.avdr - 1) * 30 * (s * (1 - s)) ** 2 / self.row.axial_chord / self.depth(x)

    def end_speeds(self, exit_angle_deg: float) -> tuple[float, float]:
        """The inlet and exit speeds of uniform flows that carry the same mass; at most sonic."""
        gas, ratio = self.gas, self._flux_ratio(exit_angle_deg)
        if self.exit_speed is None:
            assert self.inlet_speed is not None
            return self.inlet_speed, gas.speed_at_mass_flux(gas.mass_flux(self.inlet_speed) * ratio)
        exit_speed = min(self.exit_speed, gas.sonic_speed)
        return gas.speed_at_mass_flux(gas.mass_flux(exit_speed) / ratio), exit_speed

    def choke_ratio(self, exit_angle_deg: float) -> float:
        """The mass flow asked for, over the most that the inlet, the throat and the outlet can pass."""
        gas, ratio, avdr = self.gas, self._flux_ratio(exit_angle_deg), self.settings.avdr
        if self.exit_speed is None:
            inlet_flux = gas.mass_flux(self.inlet_speed)
        elif self.exit_speed < gas.sonic_speed:
            inlet_flux = gas.mass_flux(self.exit_speed) / ratio
        else:
            return self.exit_speed / gas.sonic_speed
        at_throat = self.pitch * self.inflow.real / (self.row.throat * max(1, 1 / avdr))
        return inlet_flux * max(1, ratio, at_throat) / gas.mass_flux(gas.sonic_speed)

    def describe(self) -> dict[str, Any]:
        """How the input was understood."""
        return {
            "airfoil": self.section.name,
            **self.section.describe(),
            "stagger_deg": self.stagger_deg,
            "turned_deg": self.turned_deg,
            "pitch": self.pitch,
            "throat": self.row.throat,
            "inlet_angle_deg": self.inlet_angle_deg,
            **self.blade_angles(),
        }

    def _flux_ratio(self, exit_angle_deg: float) -> float:
        """Exit over inlet mass flux along the flow."""
        through = self.inflow.real
        if self.displacement is not None:
            through += float(self.mass_defect(1.0)) / (self.displacement.inlet_flux * self.pitch)
        return self.settings.avdr * through / max(float(np.cos(np.radians(exit_angle_deg))), 1e-3)
