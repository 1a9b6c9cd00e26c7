"""One case of a sweep, as a worker solves it."""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import pinn_apps
from geometry.blades.bezier import morph
from geometry.blades.section import Section
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.measured.taps import Taps
from pinn_apps.cascade.recipe import CascadeRecipe
from pinn_apps.cascade.settings import CascadeSettings
from pinn_apps.errors import InputError
from pinn_apps.studies import user_callbacks
from pinn_apps.studies.store import Outcome, key_of
from pinn_apps.studies.table import plain_columns

if TYPE_CHECKING:
    from pinn_apps.cascade.flow import CascadeFlow

WEIGHTS, PROBE = "weights.", "probe."  # the prefixes of an outcome's arrays
PROBED = "rho", "u", "v", "p", "mach"
PROBED_AT = PROBE + "points"  # a digest of them
_WAYPOINTS = (0.25, 0.5, 0.75)  # of a split step
_SURFACE_POINTS = 100


class Neighbour(NamedTuple):
    settings: CascadeSettings
    section: Section
    row: Mapping[str, Any]
    weights: dict[str, np.ndarray]

    @classmethod
    def of(cls, step: Step, outcome: Outcome) -> Neighbour:
        """Without its probes, which would travel to a worker for nothing."""
        arrays = outcome.arrays
        weights = {name.removeprefix(WEIGHTS): arrays[name] for name in arrays if name.startswith(WEIGHTS)}
        return cls(step.settings, step.section, outcome.row, weights)


@dataclass(frozen=True, eq=False)
class Step:
    """Everything that a case needs, so that its worker reads no file."""

    settings: CascadeSettings
    section: Section
    recipe: CascadeRecipe
    seed: int
    device: str
    cold: bool
    start: Mapping[str, np.ndarray] | None
    callbacks: tuple[Any, ...]
    probes: np.ndarray | None
    taps: Taps | None = None
    neighbour: Neighbour | None = None

    def after(self, neighbour: Neighbour) -> Step:
        """The same step from this neighbour, unless the study says where it starts."""
        return self if self.cold or self.start else dataclasses.replace(self, neighbour=neighbour)

    def __call__(self) -> Outcome:
        seconds: list[float] = []
        flow, route = self._solved(seconds)
        row = plain_columns((self.taps.added_to(flow) if self.taps else flow).results)
        widened = tuple(flow.net.hidden) != self.recipe.hidden
        arrays = {WEIGHTS + name: weights for name, weights in flow.weights.items()}
        if self.probes is not None:
            values = flow.evaluate(self.probes)
            arrays |= {PROBE + name: values[name] for name in PROBED}
            arrays[PROBED_AT] = np.array(key_of(self.probes))
        return Outcome(
            row | {"solve_seconds": sum(seconds), "route": route, "widened": widened},
            arrays | {"surface": _surface_mach(flow)},
        )

    def _solved(self, seconds: list[float]) -> tuple[CascadeFlow, str]:
        """The flow, and the route to it. The time of each attempt is added to `seconds`.

        Only an `ok` is taken from a neighbour, so the order of the cases cannot spoil a status.
        """

        def solve(case: CascadeCase, weights: Any, recipe: CascadeRecipe = self.recipe) -> CascadeFlow:
            options = {"cold": self.cold, "device": self.device, "seed": self.seed, "strict": False}
            callbacks = user_callbacks.fresh(self.callbacks)
            flow = pinn_apps.solve_cascade(case, start=weights, recipe=recipe, callbacks=callbacks, **options)
            seconds.append(flow.solve_seconds)
            return flow

        case = CascadeCase.of(self.settings, self.section)
        if self.neighbour is None:
            return solve(case, self.start), "alone"
        flow = solve(case, self.neighbour.weights, _brief(self.recipe))
        if flow.status == "ok":
            return flow, "neighbour"
        alone = solve(case, None)
        if alone.status != "unconverged":
            return alone, "alone"
        weights = self.neighbour.weights
        for waypoint in (*_waypoints(self.neighbour, case), case):
            flow = solve(waypoint, weights)
            if flow.status != "ok":
                return alone, "alone"
            weights = flow.weights
        return flow, "split step"


def _brief(recipe: CascadeRecipe) -> CascadeRecipe:
    """For an attempt that is soon over if it fails."""
    first, *later = recipe.stages
    stages = first, *(stage for stage in later if not stage.widen)
    return recipe.model_copy(update={"stages": stages, "supersonic_stages": 1, "shocks": False})


def _waypoints(neighbour: Neighbour, last: CascadeCase) -> Iterator[CascadeCase]:
    """Cases on the way from the neighbour, with the blade morphed and the operating point ramped."""
    first = CascadeCase.of(neighbour.settings, neighbour.section)
    plane, speed = ("inlet_mach", last.inlet_speed) if last.inlet_speed else ("exit_mach", last.exit_speed)
    ends = {
        "inlet_angle": (first.inlet_angle_deg, last.inlet_angle_deg),
        "stagger": (first.stagger_deg, last.stagger_deg),
        "pitch": (first.pitch, last.pitch),
        "avdr": (first.settings.avdr, last.settings.avdr),
        "gamma": (first.gas.gamma, last.gas.gamma),
        plane: (neighbour.row[plane], last.gas.mach(speed)),
    }
    same_blade = np.array_equal(first.section.points, last.section.points)
    for fraction in _WAYPOINTS:
        ramped = {name: begin + fraction * (end - begin) for name, (begin, end) in ends.items()}
        section = last.section if same_blade else morph(first.section, last.section, fraction)
        with contextlib.suppress(InputError):  # blades on the way can overlap
            yield last.changed(section, ramped)


def _surface_mach(flow: CascadeFlow) -> np.ndarray:
    """Distance along the chord and isentropic Mach number, thinned for the report, with the extremes."""
    along, mach = flow.mach_along_chord()
    kept = np.unique(
        np.r_[np.linspace(0, len(mach) - 1, _SURFACE_POINTS).astype(int), mach.argmax(), mach.argmin()]
    )
    return np.array([along[kept], mach[kept]], np.float32)
