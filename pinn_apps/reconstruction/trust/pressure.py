"""The expected error in pressure: where it lies, and what it comes from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from pinn_apps.reconstruction.fitting.misfit import length
from pinn_apps.reconstruction.fitting.problem import Problem
from pinn_apps.reconstruction.trust.lattice import Lattice
from pinn_apps.reconstruction.trust.posterior import Posterior, Tangent
from pinn_apps.reconstruction.trust.residuals import Residuals

LIMIT = 0.1  # of the rms of the pressure less its spatial mean

# From each sign of an error to its size. These set the estimate about half as high again as the truth.
_FIT, _ACCELERATION, _MOMENTUM, _CONTINUITY, _BIAS = 1.9, 1.3, 1.0, 1.0, 3.0
# A plane flow's rolling vortices have normal stresses above its shear stress. A slender 3D wake is nearly
# isotropic, so that its pressure with 2k/3 is well modelled, until the shear stress is this share of speed^2.
_ROLLING, _SLENDER, _INTENSE = 1.8, 0.25, 0.02
# A loose fit is smoothed as well as shaken, so its error grows faster than the linearised network's.
_LOOSE, _GROWTH, _GROWTH_LIMITS = 0.05, 0.4, (0.7, 1.4)
_SHORT = 0.5  # the acceleration's share of the fit's error, above which the record's length is to blame
_VELOCITY = 1.2
_WARY = 2  # the map of the error in velocity over the linearised network's, where sensors are enough
_BETWEEN = 0.8  # the error in pressure rises by this power of any excess over that
_SHARING = 6  # of the error that nearest neighbours share: exact for PIV windows that overlap by half
_FEW = 250  # readings: the network can pass through their noise, which only the held-out ones then show
_QUIET = 0.1  # of the noise: the error that remains with so little comes from the gaps
_TIMES = 7  # from the first to the last, where the error is greatest
_NEAR_POINTS = 2000
_MOST = 2  # of the relative error: a pressure that lost most of its signal is no size to measure it by


@dataclass(frozen=True, eq=False, repr=False)
class PressureError:
    """In scaled units. Relative errors are L2, of the pressure less its spatial mean at each time."""

    field: np.ndarray  # on the `Lattice` of the box: the rms error over the record
    parts: dict[str, float]  # relative errors, which add in squares
    trusted_share: float  # of the region, where the error is within the limit
    velocity: float  # the rms length of the error in velocity that goes with it, from noise and gaps
    tangent: Tangent
    draws: np.ndarray  # [weight, draw]: changes of the tangent's weights that fit as well

    @classmethod
    def of(
        cls,
        problem: Problem,
        residuals: Residuals,
        checks: Mapping[str, float],
        counted: Callable[[np.ndarray], np.ndarray],
        mapped: Callable[[np.ndarray], np.ndarray] | None,
    ) -> Self:
        """`counted` picks the places that the figures cover. `mapped` is `Uncertainty.unbridged`."""
        net, box = problem.net, problem.box
        lattice = Lattice.over(box.high[: net.space])
        shares = np.linspace(-1, 1, _TIMES)
        instants = [lattice.places] if box.steady else [_at(lattice.places, s * box.high[-1]) for s in shares]
        fluid = np.all([box.inside(points) for points in instants], 0)
        if not fluid.any():
            fluid[:] = True
        instants = [points[fluid] for points in instants]
        within = counted(instants[0])

        variance = checks["noise"] ** 2 + _SHARING * (checks["misfit"] ** 2 + checks["shared_noise"] ** 2)
        if residuals.count < _FEW:
            variance = max(variance, (checks.get("holdout", 0) / 2) ** 2)
        variance /= net.space
        posterior = Posterior(problem, residuals.rows, residuals.worth, variance * residuals.unevenness)
        draws = np.array([posterior.draws(), posterior.draws(_QUIET)])
        size, fit, gaps = _spread(posterior, draws, instants, within)
        record = _from_acceleration(problem, residuals, variance, instants[0], within)
        fit, none = _FIT**2 * fit, np.zeros_like(fit)
        if short := record[within].mean() > _SHORT**2 * fit[within].mean():
            record = max(record, fit, key=lambda square: square[within].mean())
        fit = fit * np.clip((np.sqrt(fit[within].mean()) / size / _LOOSE) ** _GROWTH, *_GROWTH_LIMITS) ** 2
        some = np.vstack([points[within][:: 7 * len(instants)] for points in instants])
        changes = posterior.tangent.outputs(some, range(net.space))[1] @ draws[0]
        velocity = _VELOCITY * float(np.sqrt(np.square(changes, dtype=float).sum(0).mean()))
        unseen = none if mapped is None else _from_distance(mapped, instants, within, fit, velocity)
        squares = {
            "gaps": unseen if short else unseen + fit * gaps,
            "noise": none if short else fit * (1 - gaps),
            "record": record if short else none,
            "equations": _from_equations(problem, lattice, fluid, instants),
            "bias": np.square(_BIAS * net.speed * residuals.bias(instants[0][:, : net.space])),
            "stresses": _from_stresses(problem, instants),
        }
        # A network that has all but diverged can overflow. Nothing is known then.
        squares = {name: np.where(np.isfinite(square), square, size**2) for name, square in squares.items()}
        total = sum(squares.values(), none)
        size = max(size, float(np.sqrt(total[within].mean())) / _MOST)
        parts = {name: float(np.sqrt(square[within].mean())) / size for name, square in squares.items()}
        share = float(np.mean(total[within] < (LIMIT * size) ** 2))
        return cls(lattice.filled(np.sqrt(total), fluid), parts, share, velocity, posterior.tangent, draws[0])

    def parts_near_bodies(self, problem: Problem) -> dict[str, float]:
        """The `parts` as they are in the near field, where the pressure is stronger than in a wide box."""
        net, points = problem.net, problem.near_field.uniform_points(_NEAR_POINTS)
        error = length(Lattice.of(self.field, problem.box.high).at(self.field, points[:, : net.space]))
        points[:, net.space :] = 0
        size = net.evaluate(points[problem.box.inside(points)])[0, :, net.space].std(dtype=float)
        factor = min(error / (size * self.relative + 1e-30), 1)
        return {name: factor * part for name, part in self.parts.items()}

    @property
    def relative(self) -> float:
        return float(np.linalg.norm(list(self.parts.values())))


def _at(places: np.ndarray, time: float) -> np.ndarray:
    return np.column_stack([places, np.full(len(places), time)])


def _spread(
    posterior: Posterior, draws: np.ndarray, instants: list[np.ndarray], within: np.ndarray
) -> tuple[float, np.ndarray, float]:
    """The rms pressure, its variance at each place, and the gaps' share of that."""
    sizes, variances = [], []
    for points in instants:
        values, slopes = posterior.tangent.outputs(points, [posterior.tangent.net.space])
        changes = slopes @ draws
        variances.append(np.square(changes - changes[:, within].mean(1, keepdims=True), dtype=float).mean(2))
        sizes.append(values[0, within].std(dtype=float) + 1e-30)
    size, errors = length(np.array(sizes)), np.sqrt(np.array(variances)[:, 0, within].mean(1))
    noisy, quiet = np.mean(variances, 0)
    # Each instant counts alike, even one at which the pressure is weak.
    emphasis = np.mean(errors / np.maximum(sizes, size / 3)) * size / length(errors)
    return size, noisy * emphasis**2, min(quiet[within].mean() / noisy[within].mean(), 1)


def _from_distance(
    mapped: Callable[[np.ndarray], np.ndarray],
    instants: list[np.ndarray],
    within: np.ndarray,
    fit: np.ndarray,
    velocity: float,
) -> np.ndarray:
    """What the linearised network, whose errors are `fit` and `velocity`, lacks far from the sensors.

    It holds no flow much finer than its own, so it is too sure there. The map goes by distance and knows
    nothing of the equations, so it is too wary. The truth lies between them.
    """
    square = np.mean([np.square(mapped(points), dtype=float) for points in instants], 0)
    excess = np.sqrt(square[within].mean()) / (_WARY * velocity + 1e-30)
    if not excess > 1:
        return np.zeros_like(square)
    return square * (fit[within].mean() * (excess ** (2 * _BETWEEN) - 1) / square[within].mean())


def _from_acceleration(
    problem: Problem, residuals: Residuals, variance: float, points: np.ndarray, within: np.ndarray
) -> np.ndarray:
    """The equations allow any uniform acceleration, so only the readings' trend fixes its pressure."""
    if problem.box.steady or not problem.recipe.physics_weight:
        return np.zeros(len(points))
    leverage = residuals.count * max(problem.samples.points[residuals.rows, -1].var(dtype=float), 1e-30)
    offsets = points[:, :-1] - points[within, :-1].mean(0)
    return _ACCELERATION**2 * variance / leverage * np.square(offsets).sum(1)


@torch.no_grad()
def _from_equations(
    problem: Problem, lattice: Lattice, fluid: np.ndarray, instants: list[np.ndarray]
) -> np.ndarray:
    """Pressure takes up the gradient part of any force that the equations lack, and leaves the rest unmet."""
    net, random, square = problem.net, np.random.default_rng(0), np.zeros(len(instants[0]))
    gains = np.array([_CONTINUITY * net.speed] + [_MOMENTUM] * net.space)[:, None]

    def integrated(points: np.ndarray) -> np.ndarray:
        """From one point anywhere in each cell. Two such draws share no ripples finer than the cells."""
        points = points.copy()
        points[:, : net.space] += (
            random.uniform(-1, 1, (len(points), net.space)) * lattice.half / lattice.shape
        )
        x, equations = net.tensor(points), problem.equations
        residuals = torch.stack(equations.eased(x, equations.residuals(net.fields(x)))).cpu().numpy()
        residuals *= problem.box.inside(points) & problem.box.covers(points)
        return gains * [lattice.integrated(each, fluid) for each in residuals]

    draws = instants * (_TIMES // len(instants)) if problem.recipe.physics_weight else []
    for points in draws:
        square += (integrated(points) * integrated(points)).sum(0) / len(draws)
    return np.maximum(square, 0)


def _from_stresses(problem: Problem, instants: list[np.ndarray]) -> np.ndarray:
    """An eddy viscosity gives the size of the shear stress. The normal stresses, which it misses, follow."""
    net, square = problem.net, np.zeros(len(instants[0]))
    for points in instants if net.has_eddy_viscosity else []:
        jet = net.evaluate(points, derivatives=True).astype(float)
        gradient = jet[1 : 1 + net.space, :, : net.space]
        shear = np.square(gradient + gradient.T).sum((0, 2)) / 2
        square += np.exp(2 * jet[0, :, net.names.index("log_eddy")]) * shear / len(instants)
    rolling = 1 if net.space == 2 else min(np.sqrt(square.mean()) / net.speed**2 / _INTENSE, 1)
    return square * (_SLENDER + rolling * (_ROLLING - _SLENDER)) ** 2
