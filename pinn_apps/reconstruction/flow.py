"""The result of a reconstruction."""

import dataclasses
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline

from geometry.wake.body import Body
from geometry.wake.conformal import DiscMap
from pinn_apps.io import storage
from pinn_apps.io.points import as_points
from pinn_apps.reconstruction.fitting.network import WakeNetwork
from pinn_apps.reconstruction.fitting.problem import scaled_box
from pinn_apps.reconstruction.fitting.scales import Scales
from pinn_apps.reconstruction.kept_readings import KeptReadings
from pinn_apps.reconstruction.loads.stored import Loads, force_table, in_view, wall_table
from pinn_apps.reconstruction.measurements import COMPONENTS
from pinn_apps.reconstruction.output.grids import middle_time
from pinn_apps.reconstruction.output.statistics import Span, spectra, time_statistics
from pinn_apps.reconstruction.pooling import stress_names
from pinn_apps.reconstruction.recipe import ReconstructionRecipe
from pinn_apps.reconstruction.sensors.region import Region
from pinn_apps.reconstruction.settings import ReconstructionSettings
from pinn_apps.reconstruction.trust.assessment import ZERO_MEAN, Assessment
from pinn_apps.reconstruction.trust.lattice import Lattice
from pinn_apps.reconstruction.trust.uncertainty import Uncertainty
from pinn_apps.training.history import History
from pinn_apps.training.session import session

if TYPE_CHECKING:
    import xarray

_BLOCK = 1 << 17  # points evaluated at a time
_GAUGE_POINTS = 2048
_FRINGE = 0.05  # of a moving body's length


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ReconstructedFlow(Assessment):
    """In the units of the readings. Points hold `region.coordinates`: space, then time."""

    kind: ClassVar[str] = "reconstruction"  # of its stored model

    settings: ReconstructionSettings
    recipe: ReconstructionRecipe
    region: Region
    history: History
    viscosity_history: np.ndarray | None  # at each step, of one that is learned
    progress: float  # the share of training that is done
    fingerprint: str  # of the readings and settings
    scales: Scales
    net: WakeNetwork
    error_map: Uncertainty
    pressure_map: np.ndarray | None  # on a `Lattice`, in scaled units
    kept: KeptReadings
    loads: Loads | None = None

    def __repr__(self) -> str:
        parts = [f"{', '.join(self.quantities)} from {self.samples} readings"]
        if self.estimated_error is not None:
            parts.append(f"velocity error {100 * self.estimated_error:.2g}%")
        if self.pressure_error is not None:
            trust = "trusted" if self.pressure_trusted else "not trusted"
            parts.append(f"pressure error {100 * self.pressure_error:.3g}%, {trust}")
        return f"<ReconstructedFlow: {self.status}, {'; '.join(parts)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled as it is stored, with no part of DeepXDE or PyTorch."""
        return self.from_stored, self._stored()

    @property
    def quantities(self) -> tuple[str, ...]:
        velocity = COMPONENTS[: self.region.space]
        return velocity if self.pressure_gauge is None else (*velocity, "p")

    @property
    def sensors(self) -> np.ndarray:
        """Their positions; of dense or moving ones, a sample."""
        return self.error_map.sensors * self.scales.length + self.scales.origin[: self.region.space]

    @property
    def middle_time(self) -> float | None:
        """The time that figures show by default."""
        return middle_time(self.region)

    def windows_at(self, time: float | None) -> tuple[ReconstructedFlow, ...]:
        """The fits that make up the flow at a time, with their own verdicts. One network is its own."""
        return (self,)

    def evaluate(self, points: ArrayLike) -> dict[str, np.ndarray]:
        """Each of `quantities`. It is NaN in a body or a mask, and clearly outside the box or the record."""
        space, scales = self.region.space, self.scales

        def values(x: np.ndarray) -> np.ndarray:
            found = self.net.evaluate(x)[0, :, : space + 1].astype(float)
            if self.pressure_gauge == ZERO_MEAN:
                found[:, space] -= self._mean_pressure(x[:, -1])
            found[:, :space] *= scales.variation
            found[:, space] = self.settings.rho * (
                found[:, space] * scales.variation**2 + scales.pressure_level
            )
            return found

        return dict(zip(self.quantities, self._in_fluid(points, values, space + 1).T, strict=False))

    def vorticity(self, points: ArrayLike) -> np.ndarray:
        """(N,) in 2D, counter-clockwise; (N, 3) in 3D."""
        pairs = [(0, 1)] if self.region.space == 2 else [(1, 2), (2, 0), (0, 1)]

        def curl(x: np.ndarray) -> np.ndarray:
            slopes = self.net.evaluate(x, derivatives=True)[1:]
            return np.column_stack([slopes[i, :, j] - slopes[j, :, i] for i, j in pairs])

        found = self._in_fluid(points, curl, len(pairs)) * (self.scales.variation / self.scales.length)
        return found[:, 0] if len(pairs) == 1 else found

    def gradients(self, points: ArrayLike) -> dict[str, np.ndarray]:
        """`du_dx`, `du_dt`, `dp_dy` and so on. There is no `dp_dt`, as velocities do not determine it."""
        names, axes, scales = self.quantities, self.region.coordinates, self.scales

        def slopes(x: np.ndarray) -> np.ndarray:
            jet = self.net.evaluate(x, derivatives=True)
            return np.hstack(list(jet[1 : 1 + len(axes), :, : len(names)]))

        found = self._in_fluid(points, slopes, len(axes) * len(names)) * (scales.variation / scales.length)
        factors = {"t": scales.variation, "p": self.settings.rho * scales.variation}
        return {
            f"d{name}_d{axis}": slope * factors.get(axis, 1) * factors.get(name, 1)
            for (axis, name), slope in zip(itertools.product(axes, names), found.T, strict=True)
            if (name, axis) != ("p", "t")
        }

    def statistics(self, places: ArrayLike, span: Span | None = None) -> dict[str, np.ndarray]:
        """The time mean of each of `quantities`, and the covariances `uu`, `uv`, ..., at places in space."""
        return time_statistics(self, places, span)

    def spectra(
        self, places: ArrayLike, span: Span | None = None, segments: int = 1
    ) -> dict[str, np.ndarray]:
        """`frequency`, and each quantity's power spectral density as [frequency, place]."""
        return spectra(self, places, span, segments)

    def to_xarray(self, **lines: ArrayLike) -> xarray.Dataset:
        """The fields on a grid, which `x=`, `y=`, `z=` and `t=` may lay out."""
        from pinn_apps.reconstruction.output.dataset import to_dataset  # xarray is slow to import

        return to_dataset(self, lines)

    def uncertainty(self, points: ArrayLike) -> np.ndarray:
        """The expected length of the error in the velocity vector."""
        found = self._in_fluid(points, lambda x: self.error_map.at(x, self.net)[:, None], 1)
        return found[:, 0] * self.scales.variation

    def pressure_uncertainty(self, points: ArrayLike) -> np.ndarray:
        """The expected error in the pressure less its spatial mean, as an rms over the record."""
        field, space = self.pressure_map, self.region.space
        if field is None:
            return self._in_fluid(points, lambda _: np.nan, 1)[:, 0]
        lattice = Lattice.of(field, self.scales.points(self.region.high))
        found = self._in_fluid(points, lambda x: lattice.at(field, x[:, :space])[:, None], 1)
        return found[:, 0] * self.settings.rho * self.scales.variation**2

    def stresses(self, points: ArrayLike) -> dict[str, np.ndarray]:
        """The velocity covariances `uu`, `uv`, ..., if they were measured or pooled; or else none."""
        if self.closure != "stresses" or self.pressure_gauge is None:
            return {}
        names = stress_names(self.region.space)
        columns = [self.net.names.index(name) for name in names]
        found = self._in_fluid(points, lambda x: self.net.evaluate(x)[0][:, columns], len(names))
        return dict(zip(names, found.T * self.scales.variation**2, strict=True))

    def forces(self, times: ArrayLike | None = None) -> dict[str, np.ndarray]:
        """The columns of `forces.csv`, at `times` or else at those of the readings.

        `force_x`, `force_y` and `moment` are for unit span, each with its expected error, as `moment_error`.
        There is a row for each `t` and `body`. The moment is about the body's centroid, counter-clockwise.
        """
        return force_table(self, times)

    def wall(self, times: ArrayLike | None = None) -> dict[str, np.ndarray]:
        """The columns of `wall.csv`: `p` and `shear`, with `p_error` and `shear_error`, at `x` and `y`.

        For each `t` and `body`, the rows run counter-clockwise, and shear is positive in that direction.
        """
        return in_view(wall_table(self, times))

    def _in_fluid(self, points: ArrayLike, compute: Callable[[np.ndarray], Any], width: int) -> np.ndarray:
        points = as_points(points, self.region.coordinates, self.units == "SI")
        found = np.full((len(points), width), np.nan)
        for start in range(0, len(points), _BLOCK):
            block = points[start : start + _BLOCK]
            if (fluid := self.region.fluid(block)).any():
                found[start : start + _BLOCK][fluid] = compute(self.scales.points(block[fluid]))
        return found

    @cached_property
    def _mean_pressure(self) -> Callable[[np.ndarray], Any]:
        """Over the fluid, against scaled time."""
        box, space = scaled_box(self.region, self.scales), self.region.space
        moving = [body for body in box.bodies if body.motion]
        box.bodies = tuple(body for body in box.bodies if not body.motion)
        places = box.uniform_points(_GAUGE_POINTS)

        def mean(time: float) -> float:
            places[:, space:] = time
            wet = np.prod([np.ones(len(places)), *(_wet(body, places) for body in moving)], 0)
            return float(np.average(self.net.evaluate(places)[0, :, space], weights=wet))

        if self.region.steady:
            level = mean(0)
            return lambda _: level
        times = np.linspace(box.low[-1], box.high[-1], 64 + round(24 * self.periods))
        return CubicSpline(times, [mean(time) for time in times])

    def save(self, folder: storage.PathLike) -> None:
        """The model, which `pinn_apps.load` opens, then the settings, the tables and `result.json`."""
        facts, arrays = self._stored()
        storage.write_model(folder, self.kind, facts, arrays)
        storage.write_json(
            Path(folder) / "settings.json", {key: facts[key] for key in ("settings", "recipe")}
        )
        self.history.write(Path(folder) / "history.csv")
        for name, columns in (("outliers", self.kept.outliers), ("mean", self.kept.mean)):
            if columns:
                storage.write_columns(Path(folder) / f"{name}.csv", columns)
        if self.wall_pressure_error is not None:
            storage.write_columns(Path(folder) / "forces.csv", self.forces())
            storage.write_columns(Path(folder) / "wall.csv", self.wall())
        storage.write_json(Path(folder) / "result.json", self.summary())

    def _stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        used = {"settings": self.settings.model_dump(), "recipe": self.recipe.model_dump()}
        facts = {"result": self.summary(), "progress": self.progress, "fingerprint": self.fingerprint, **used}
        parts: dict[str, Mapping[str, Any]] = {
            "region": self.region.to_arrays(),
            "scales": dataclasses.asdict(self.scales),
            "net": self.net.weights(),
            "discs": {str(index): disc.to_array() for index, disc in enumerate(self.net.maps)},
            "withheld": self.error_map.withheld.weights(),
            "map": {f.name: getattr(self.error_map, f.name) for f in dataclasses.fields(Uncertainty)[1:]},
            "pressure": {"map": self.pressure_map},
            "loads": vars(self.loads) if self.loads else {},
            **vars(self.kept),
        }
        arrays = {
            f"{part}.{name}": np.asarray(value)
            for part, values in parts.items()
            for name, value in values.items()
            if value is not None
        }
        if self.viscosity_history is not None:
            arrays["viscosity_history"] = self.viscosity_history
        return facts, arrays | self.history.to_arrays()

    @classmethod
    def from_stored(cls, facts: Mapping[str, Any], arrays: Mapping[str, Any]) -> Self:
        def part(name: str) -> dict[str, Any]:
            found = {
                key.partition(".")[2]: value for key, value in arrays.items() if key.startswith(f"{name}.")
            }
            return {key: value if value.ndim else value.item() for key, value in found.items()}

        settings = ReconstructionSettings.checked(facts["settings"])
        recipe = ReconstructionRecipe.checked(facts["recipe"])
        region, scales = Region.from_arrays(part("region")), Scales(**part("scales"))
        maps = [DiscMap.from_array(array) for array in part("discs").values()]

        def network(name: str) -> WakeNetwork:
            with session(recipe.precision):
                net = WakeNetwork(region, scales, settings, recipe, facts["result"]["closure"], maps)
            net.set_weights(part(name))
            return net

        return cls(
            **facts["result"],
            settings=settings,
            recipe=recipe,
            region=region,
            history=History.from_arrays(arrays),
            viscosity_history=arrays.get("viscosity_history"),
            progress=facts["progress"],
            fingerprint=facts["fingerprint"],
            scales=scales,
            net=network("net"),
            error_map=Uncertainty(network("withheld"), **part("map")),
            pressure_map=arrays.get("pressure.map"),
            kept=KeptReadings(part("outliers"), part("mean"), part("sample")),
            loads=Loads(**part("loads")) if part("loads") else None,
        )


def _wet(body: Body, points: np.ndarray) -> np.ndarray:
    """It rises gently from the wall, so that a mean does not jump as a moving body covers a point."""
    return np.minimum(body.distance(points) / (_FRINGE * body.length), 1) * ~body.contains(points)
