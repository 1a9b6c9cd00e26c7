"""Taps, put on a blade and scored against its flow."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.measured.headings import LOWER, PLACES, SUCTION, UPPER
from pinn_apps.cascade.performance.surface import stations
from pinn_apps.errors import InputError

if TYPE_CHECKING:
    from pinn_apps.cascade.flow import CascadeFlow

_OVERHANG = 0.03  # chords by which a tap may lie off the blade
_LEAST_REACH = 0.8  # of the blade, that taps must cover to show that a unit fits
_PLAUSIBLE_RATIOS = 0.02, 1.05  # of static to inlet total pressure
_CLEARLY_BETTER = 3


@dataclass(frozen=True, eq=False)
class Taps:
    name: str
    places: Mapping[str, np.ndarray]  # by the kinds in `headings.PLACES`
    in_metres: frozenset[str]
    sides: np.ndarray  # as in `headings`; 0 where the file does not say
    quantity: str
    values: np.ndarray  # Pa, for a pressure
    lines: np.ndarray

    @classmethod
    def of_result(cls, measured: Mapping[str, Any]) -> Taps:
        """Those that a run was compared with, from the `measured` of its results."""
        x, y, values = (np.array(measured[name], float) for name in ("x", "y", "measured"))
        sides = np.where(np.array(measured["side"]) == "upper", UPPER, LOWER)
        lines = np.array(measured["line"])
        return cls(
            measured["file"], {"x": x, "y": y}, frozenset(), sides, measured["quantity"], values, lines
        )

    def require_fit(self, case: CascadeCase) -> None:
        """Refuse taps that cannot be this blade's, before any time is spent on its flow."""
        self._placed(case, case.section.wall(stations(case.section)) * case.row.direction)
        self._in_known_unit(case)

    def added_to(self, flow: CascadeFlow) -> CascadeFlow:
        """The same flow, with the comparison in its results."""
        return replace(flow, results={**flow.results, **self.compared(flow)})

    def compared(self, flow: CascadeFlow) -> dict[str, Any]:
        """The keys of `result.json` that hold the comparison."""
        case, surface = flow.case, flow.surface()
        wall, ratio = surface["x"] + 1j * surface["y"], surface["p"] / case.units.pressure
        (either, named), taps = self._placed(case, wall), self._in_known_unit(case)
        if not _is_cambered(case):  # then the flow says which side is which
            upper_is_suction = ratio[len(ratio) // 2 :].mean() <= ratio[: len(ratio) // 2].mean()
        else:
            upper_is_suction = case.stall_sign > 0
        named = np.sign(named) * np.where((abs(named) == SUCTION) & (not upper_is_suction), -1, 1)
        on_both = np.interp(either, np.arange(len(wall)), ratio)

        def scored(quantity: str) -> tuple[float, np.ndarray, np.ndarray]:
            computed = _from_ratio(on_both, quantity, flow)
            upper = _on_upper_side(named, either[1], computed - taps.values)
            computed = np.where(upper, computed[1], computed[0])
            return _rms(computed - taps.values), upper, computed

        quantity = taps.quantity
        # Turbine tests call their coefficient Cp too, but refer it to the exit.
        if quantity == "cp" and scored("cp")[0] > _CLEARLY_BETTER * scored("cp_exit")[0]:
            quantity = "cp_exit"
        rms, upper, computed = scored(quantity)
        at = np.interp(np.where(upper, either[1], either[0]), np.arange(len(wall)), wall)
        ratios = [_to_ratio(values, quantity, flow) for values in (taps.values, computed)]
        machs = [_from_ratio(each, "isentropic_mach", flow) for each in ratios]
        columns = {
            "line": self.lines,
            "side": np.where(upper, "upper", "lower"),
            "x": at.real,
            "y": at.imag,
            "measured": taps.values,
            "computed": computed,
            "cp": _from_ratio(ratios[0], "cp", flow),
            "isentropic_mach": machs[0],
        }
        about = {"file": self.name, "quantity": quantity, "sides_inferred": int(np.sum(named == 0))}
        return {
            "measured_rms": rms,
            "measured_mach_rms": _rms(machs[1] - machs[0]),
            "measured": about | {name: column.tolist() for name, column in columns.items()},
        }

    def _in_known_unit(self, case: CascadeCase) -> Taps:
        taps, total = self, case.units.pressure
        if self.quantity == "p_without_unit":
            # Pa, bar, or a ratio to the total pressure; at 1 bar the last two are the same.
            fits = {unit for unit in (1.0, 1e5, total) if _plausible(self.values * unit / total).all()}
            if len(fits) != 1:
                raise InputError(
                    f"{self.name}: its pressures have no unit: write p [Pa], p [bar] or p/p0 above them, "
                    f"and check the total pressure, which is {total:g} Pa"
                )
            taps = replace(self, quantity="p", values=self.values * fits.pop())
        sound = {
            "p": _plausible(taps.values / total),
            "pressure_ratio": _plausible(taps.values),
            "isentropic_mach": (taps.values > -0.05) & (taps.values < 3),
        }.get(taps.quantity, (taps.values > -100) & (taps.values < 2))
        if not sound.all():
            hint = f": it must be absolute, and the total pressure is {total:g} Pa" * (taps.quantity == "p")
            value, line = taps.values[sound.argmin()], self.lines[sound.argmin()]
            raise InputError(
                f"{self.name}: line {line} gives {taps.quantity} as {value:g}, which cannot be{hint}"
            )
        return taps

    def _placed(self, case: CascadeCase, wall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each tap's place in `wall`, were it on the lower or the upper side; and its side, if known."""
        faults = []
        for kind in ["y"] * (self.places.keys() >= {"x", "y"}) + [
            k for k in PLACES if k in self.places and k != "y"
        ]:
            try:
                return self._nearest(case, wall) if kind == "y" else self._along(kind, case, wall)
            except InputError as error:
                faults.append(error)
        raise InputError(f"{self.name}: {faults[0]}")

    def _nearest(self, case: CascadeCase, wall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points = self.places["x"] + 1j * self.places["y"]
        if "x" in self.in_metres:
            points = points / self._chord(case, self.places["x"], np.ptp(wall.real))
        nose, steps = len(wall) // 2, np.diff(wall)
        shares = ((points[:, None] - wall[:-1]) / steps).real.clip(0, 1)
        distances = abs(wall[:-1] + shares * steps - points[:, None])
        self._require_on_blade(distances.min(1), "x and y, which must be in the row's axes")
        pieces = np.array([distances[:, :nose].argmin(1), nose + distances[:, nose:].argmin(1)])
        nearer = np.where(distances.argmin(1) >= nose, UPPER, LOWER)
        return pieces + shares[np.arange(len(points)), pieces], np.where(self.sides, self.sides, nearer)

    def _along(self, kind: str, case: CascadeCase, wall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        given, sides, outline = self.places[kind], self.sides, case.section.outline() * case.row.direction
        if given.min() < -2 * _OVERHANG * abs(given).max() and (
            kind != "x" or outline.real.min() > -_OVERHANG
        ):
            given, sides = abs(given), np.where(sides, sides, np.where(given < 0, -SUCTION, SUCTION))
        turn = case.row.direction if kind == "x/c" else 1
        along, (front, back) = (wall / turn).real, np.sort((outline / turn).real)[[0, -1]]
        nose = int(along.argmin())
        if kind.startswith("s"):
            line, heading = case.section.camber_line, np.exp(1j * np.radians(case.metal_angles_deg[0]))
            nose = int(abs(wall - (line.centres[0] * case.row.direction - line.radii[0] * heading)).argmin())
            along, front = abs(_arc(wall) - _arc(wall)[nose]), 0
            back = along.max() + abs(np.diff(case.section.cap)).sum()
        if kind in self.in_metres:
            given = front + given / self._chord(case, given, back - front)
        elif kind == "x/cax":
            given = front + given * (back - front)
        elif kind == "s/s0":
            half_cap = (
                abs(np.diff(case.section.cap)).sum() / 2 * case.section.trailing_edge.startswith("round")
            )
            along, back = along / (np.where(np.arange(len(wall)) < nose, *along[[0, -1]]) + half_cap), 1
        elif kind == "x" and abs(case.stagger_deg) > 5 and not _reaches(given.max() / back):
            raise InputError("it is not clear what x is: head it x/c, x/cax, or with a unit of length")
        self._require_on_blade(np.maximum(front - given, given - back), kind)
        runs = np.arange(nose, -1, -1), np.arange(nose, len(wall))
        return np.array([np.interp(given, np.maximum.accumulate(along[run]), run) for run in runs]), sides

    def _chord(self, case: CascadeCase, lengths: np.ndarray, extent: float) -> float:
        """In metres. Failing `chord`, a blade's file will do if the taps show it to be in m or mm."""
        drawn = case.section.file_chord or 0
        fits = [
            chord
            for chord in (drawn, drawn / 1000)
            if chord and _reaches(abs(lengths).max() / chord / extent)
        ]
        if not (case.settings.chord or fits):
            raise InputError("its places are lengths, so give the chord, in metres")
        return case.settings.chord or fits[0]

    def _require_on_blade(self, distances: np.ndarray, kind: str) -> None:
        if distances.max() > _OVERHANG:
            raise InputError(
                f"the tap on line {self.lines[distances.argmax()]} is off the blade: check its {kind}"
            )


def _is_cambered(case: CascadeCase) -> bool:
    inlet, exit_ = case.metal_angles_deg
    return abs(inlet - exit_) > 1


def _arc(points: np.ndarray) -> np.ndarray:
    return np.r_[0, abs(np.diff(points)).cumsum()]


def _reaches(share: float) -> bool:
    return _LEAST_REACH < share < 1 + 2 * _OVERHANG


def _plausible(ratios: np.ndarray) -> np.ndarray:
    return (ratios > _PLAUSIBLE_RATIOS[0]) & (ratios < _PLAUSIBLE_RATIOS[1])


def _rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _on_upper_side(named: np.ndarray, progress: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """Unnamed taps that are listed side after side go together to the side that fits; others go singly."""
    upper = abs(misses[1]) < abs(misses[0])
    turns = 1 + np.flatnonzero(np.diff(np.diff(progress) >= 0))
    runs = [(a, b) for a, b in itertools.pairwise([0, *turns, len(progress) - 1]) if b - a >= 3]
    if 2 <= len(runs) <= 3 and sum(b - a for a, b in runs) >= 0.8 * (len(progress) - 2):
        shared = [b for (_, b), (a, _) in itertools.pairwise(runs) if a == b]
        for first, last in runs:
            run = np.setdiff1d(np.arange(first, last + 1), shared)
            upper[run] = _rms(misses[1, run]) < _rms(misses[0, run])
    return np.where(named, named > 0, upper)


def _scale(quantity: str, flow: CascadeFlow) -> tuple[float, float]:
    """The ratio of static to inlet total pressure at which a quantity is 0, and what it gains for each 1."""
    gas, total = flow.case.gas, flow.case.units.pressure
    inlet, exit_ = gas.pressure(gas.speed_at_mach(flow.inlet_mach)), flow.exit_pressure / total
    return {
        "pressure_ratio": (0.0, 1.0),
        "p": (0.0, 1 / total),
        "cp": (inlet, gas.gamma / 2 * inlet * flow.inlet_mach**2),
        "cp_exit": (exit_, 1 - exit_),
    }[quantity]


def _from_ratio(ratio: np.ndarray, quantity: str, flow: CascadeFlow) -> np.ndarray:
    if quantity == "isentropic_mach":
        return flow.case.gas.mach(flow.case.gas.speed_at_pressure(ratio.clip(1e-3, 1)))
    zero, unit = _scale(quantity, flow)
    return (ratio - zero) / unit


def _to_ratio(values: np.ndarray, quantity: str, flow: CascadeFlow) -> np.ndarray:
    if quantity == "isentropic_mach":
        return flow.case.gas.pressure(flow.case.gas.speed_at_mach(values))
    zero, unit = _scale(quantity, flow)
    return zero + unit * values
