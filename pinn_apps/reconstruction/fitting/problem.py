"""A reconstruction as a DeepXDE problem: geometry, equations, point conditions and network."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor

from geometry.wake.box import WakeBox
from geometry.wake.conformal import DiscMap
from geometry.wake.crowded_box import CrowdedBox
from geometry.wake.turned_box import TurnedBox, envelope
from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.fitting.equations import Equations
from pinn_apps.reconstruction.fitting.joint_pass import JointPass
from pinn_apps.reconstruction.fitting.near_readings import NearReadings, emphasis
from pinn_apps.reconstruction.fitting.network import WakeNetwork
from pinn_apps.reconstruction.fitting.samples import Samples
from pinn_apps.reconstruction.fitting.scales import Scales
from pinn_apps.reconstruction.pooling import stress_names
from pinn_apps.reconstruction.recipe import ReconstructionRecipe
from pinn_apps.reconstruction.sensors.layout import sample
from pinn_apps.reconstruction.sensors.region import Region
from pinn_apps.reconstruction.settings import Closure
from pinn_apps.settings import require_known
from pinn_apps.training.data import JetData, as_pde
from pinn_apps.training.model import Model
from pinn_apps.training.network import JetNetwork
from pinn_apps.training.readings import Readings

_EQUATIONS = ("continuity", "momentum_x", "momentum_y", "momentum_z", "eddy_smoothness", "helicity")
_CONDITIONS = ("velocity", "pressure", "stresses", "wall")
_WALL_POINTS = _OUTLINING = 20_000
_ON_SIDE = 0.99  # of the way from the box's middle to its side


def scaled_box(region: Region, scales: Scales) -> WakeBox:
    low, high, space = scales.points(region.low), scales.points(region.high), region.space
    bodies = [scales.body(body) for body in region.bodies]
    mask = region.mask and region.mask.scaled(scales.origin, scales.length)
    return WakeBox(low[:space], high[:space], None if region.steady else (low[-1], high[-1]), bodies, mask)


class Problem:
    """All in scaled units. It trains on every reading, unless told which to `use`."""

    def __init__(
        self,
        case: ReconstructionCase,
        recipe: ReconstructionRecipe,
        scales: Scales | None = None,
        closure: Closure | None = None,
        maps: Sequence[DiscMap] | None = None,
    ) -> None:
        """`scales`, `closure` and `maps` are those of a run that goes on."""
        for name in recipe.weights:
            require_known("loss to weight", name, _EQUATIONS + _CONDITIONS)
        self.case, self.recipe, self.scales = case, recipe, scales or Scales.of(case)
        self.samples = Samples.of(case, self.scales, recipe.precision)
        self.closure = closure or case.closure(recipe.closure)
        self.box = scaled_box(case.region, self.scales)
        self.near_field = scaled_box(case.region.near_field, self.scales)
        if maps is None:
            maps = [] if recipe.waves is None else [DiscMap.of(body) for body in self.box.bodies]
        self.net = WakeNetwork(case.region, self.scales, case.settings, recipe, self.closure, maps)
        self.domain = self._focused(self._domain())
        if isinstance(self.domain, TurnedBox):  # the checks, too, leave out its corners
            self.box = self.domain
            self.near_field = self.near_field if self.box.bodies else self.box
        nu = case.settings.nu
        viscosity = nu / self.scales.viscosity if isinstance(nu, float) else 0
        self.equations = Equations(self.net, viscosity, recipe)
        self.net.initialise(recipe.waves, self.samples.spectrum, recipe.start)

        self._rows: list[tuple[Readings, Any]] = []
        self.measured = self._readings("velocity", self.samples.velocity, range(self.net.space))
        self.emphasis = emphasis(self.samples.points, self.box.bodies, maps, recipe.bodies) if maps else None
        if self.emphasis is not None:
            self.measured.emphasis = self.emphasis[self._rows[0][1]]
        names = self.equations.names if recipe.physics_weight else []
        pde = as_pde(self.net, self.equations) if names else None
        self.other_conditions = self._other_conditions()
        data = _Data(
            self.domain, pde, names, [self.measured, *self.other_conditions], recipe.points, "lattice"
        )
        weights = {name: recipe.weights.get(name, 1) * recipe.physics_weight for name in names}
        factors = {"momentum": recipe.closure_weight}
        if self.net.has_eddy_viscosity:
            factors["continuity"] = recipe.closure_continuity
        for name in names if self.closure else ():
            weights[name] *= factors.get(name.partition("_")[0], 1)
        self.model = Model(data, self.net, recipe.weights | weights)

    def use(self, readings: np.ndarray, spurious: np.ndarray) -> None:
        """From the next resampling on, train on those that the first mask picks. No tap is spurious."""
        for condition, rows in self._rows:
            condition.select((readings if condition.name == "pressure" else readings & ~spurious)[rows])

    def learned_viscosity(self) -> float | None:
        constants = self.net.constants
        return None if constants is None else math.exp(constants.item()) * self.scales.viscosity

    def _domain(self) -> WakeBox:
        """Where the equations hold. Past the box, they tie down the flow that enters through its sides."""
        box, space = self.box, self.net.space
        if not self.net.has_eddy_viscosity:
            return box
        reach = np.full((2, space), 1 + 2 * self.recipe.closure_margin)
        for mirror in self.net.mirrors:
            if abs(mirror.position) > _ON_SIDE:
                reach[int(mirror.position > 0), mirror.axis] = 1
        low, high = reach * [box.low[:space], box.high[:space]]
        return WakeBox(low, high, None if box.steady else (box.low[-1], box.high[-1]), box.bodies, box.mask)

    def _focused(self, box: WakeBox) -> WakeBox:
        """Towards the walls; or away from the corners that slanted readings leave, if no box was given."""
        if self.net.walls:
            return CrowdedBox(box, self.recipe.bodies.crowded, self.recipe.bodies.nearest)
        if self.case.settings.box is not None or self.case.settings.planes or self.net.has_eddy_viscosity:
            return box
        tuning, places = self.recipe.slant, self.samples.points[sample(len(self.samples), _OUTLINING)]
        rectangle = envelope(np.unique(places[:, :2], axis=0))
        if rectangle is None or abs(np.linalg.det(rectangle[1:])) > tuning.filled * (2 * box.high[:2]).prod():
            return box
        return TurnedBox(box, rectangle, tuning.turned)

    def _other_conditions(self) -> list[Readings]:
        case, scales, space = self.case, self.scales, self.net.space
        conditions = []
        if (pressure := case.kinematic_pressure) is not None:
            values = (pressure - scales.pressure_level)[:, None] / scales.variation**2
            conditions.append(self._readings("pressure", values, [space], scales.variation / scales.speed))
        measured = [name for name in stress_names(space) if name in case.readings.stresses]
        if self.closure == "stresses" and measured:
            values = np.column_stack([case.readings.stresses[name] for name in measured])
            values /= scales.variation**2
            conditions.append(self._readings("stresses", values, [self.net.names.index(n) for n in measured]))
        # A moving body may be away for the whole of a window, or for all but an instant.
        if any(map(len, self.box.walls)) and (no_slip := self._no_slip()) is not None:
            conditions.append(no_slip)
        return conditions

    def _no_slip(self) -> Readings | None:
        box, recipe = self.box, self.recipe
        points, velocity = [], []
        for index, body in enumerate(box.bodies):
            if not len(box.walls[index]):
                continue
            wall = box.wall_points(index, _WALL_POINTS // len(box.bodies), "lattice")
            wall = wall[np.argsort(wall[:, 0])]  # a batch takes one from each run of rows
            points.append(wall[box.inside(wall)])
            velocity.append(np.pad(body.velocity(points[-1]), [(0, 0), (0, box.space - 2)]))
        places, values = (np.vstack(each).astype(recipe.precision) for each in (points, velocity))
        scale = recipe.bodies.no_slip if self.net.walls else 1
        batch = recipe.batch // 4 + 1
        return Readings("wall", places, values, range(box.space), batch, scale) if len(places) else None

    def _readings(
        self, name: str, values: np.ndarray, outputs: Sequence[int], scale: float = 1
    ) -> NearReadings:
        rows: Any = ~np.isnan(values).all(1)
        rows = slice(None) if rows.all() else rows
        condition = NearReadings(
            name, self.samples.points[rows], values[rows], outputs, self.recipe.batch, scale
        )
        self._rows.append((condition, rows))
        return condition


class _Data(JetData):
    """`dde.Model` gets no points for its own pass, since the network's hand-written one is twice as fast."""

    _joint: JointPass | None = None

    def train_next_batch(self, batch_size: int | None = None) -> tuple[np.ndarray, None, None]:
        return super().train_next_batch(batch_size)[0][:0], None, None

    def test(self) -> tuple[np.ndarray, None, None]:
        return self.train_next_batch()

    def passes(
        self, net: JetNetwork, inputs: Tensor, outputs: Tensor
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        x, plain = self.encoded(net, interior=False)
        if not self.takes_jets:
            return x, net.jet(plain)[0], None
        interior = self.encoded(net, interior=True)[1]
        given = list(net.layers), interior.features, plain.features
        if self._joint is None or self._joint.key != JointPass.key_of(*given):
            self._joint = JointPass(*given, net.space, net.waves)
        jet, values = self._joint(*given)
        jet = net.decode(net.with_constants(jet), interior.context)
        return x, net.decode(net.with_constants(values), plain.context)[0], jet
