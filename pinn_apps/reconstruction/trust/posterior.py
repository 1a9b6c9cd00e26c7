"""Other flows that fit the readings and the equations about as well as the trained one.

This is Laplace's approximation: the network is linearised about its weights, so that they have a normal
distribution. A random few of the weights stand for all, as any of them can make much the same changes.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy import linalg
from torch import Tensor

from geometry.wake.box import WakeBox
from pinn_apps.reconstruction.fitting.equations import Equations
from pinn_apps.reconstruction.fitting.network import WakeNetwork
from pinn_apps.reconstruction.fitting.problem import Problem
from pinn_apps.reconstruction.sensors.layout import sample
from pinn_apps.training import jets

_WEIGHTS, _DRAWS = 1500, 48
_EQUATION_POINTS, _CONDITION_POINTS = 1500, 1000
_INDEPENDENT = 100  # the points that an equation is worth, at its own rms residual: its errors are smooth
_MOST_INDEPENDENT = 5000  # of a condition other than velocity
_PRIOR = 3  # the rms change in velocity, over the variation, with neither readings nor equations
_CONSTANT = 10  # a learned viscosity's logarithm is this many times freer than a weight
_TINY = 1e-10  # of a variance: single precision knows no less


class Tangent:
    """Derivatives with respect to the chosen weights, each scaled up for those that it stands for."""

    def __init__(self, net: WakeNetwork) -> None:
        random, total = np.random.default_rng(0), sum(layer.numel() for layer in net.layers)
        self.net, self.chosen = net, []
        for layer in net.layers:
            count = min(layer.numel(), max(_WEIGHTS * layer.numel() // total, _WEIGHTS // 12))
            index = torch.as_tensor(random.choice(layer.numel(), count, replace=False), device=layer.device)
            self.chosen.append(
                (index // layer.shape[1], index % layer.shape[1], (layer.numel() / count) ** 0.5)
            )

    def outputs(self, points: np.ndarray, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        return self.of(points, lambda jet: [jet[0, :, column] for column in columns], derivatives=False)

    def of(
        self, points: np.ndarray, quantities: Callable[[Tensor], Sequence[Tensor]], derivatives: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The `quantities` of the network's jet, as [quantity, point], and their slopes by weight."""
        net = self.net
        features, context = net.encode(net.tensor(points), derivatives)
        layers, space = [layer.detach() for layer in net.layers], net.space if derivatives else 0
        tape = jets.forward(layers, features, space, net.waves)
        raw, width = net.with_constants(tape[-1]).detach().requires_grad_(), tape[-1].shape[2]
        bias = torch.zeros_like(features[..., :1])
        bias[0] = 1
        inputs = [
            (torch.cat([jet, bias], 2) * gain).mT.contiguous()[:, rows]
            for jet, (rows, _, gain) in zip(tape, self.chosen, strict=False)
        ]
        values, slopes = quantities(net.decode(raw, context)), []
        for value in values:
            (adjoint,) = torch.autograd.grad(value.sum(), raw, retain_graph=True)
            backs = jets.backward(layers, tape, adjoint[..., :width], space, net.waves)
            parts = [
                (entering * back.mT.contiguous()[:, columns]).sum(0)
                for entering, (_, columns, _), back in zip(
                    inputs[::-1], self.chosen[::-1], backs, strict=True
                )
            ]
            slopes.append(torch.cat([*parts, _CONSTANT * adjoint[0, :, width:].T]).T)
        return torch.stack(list(values)).detach().cpu().numpy(), torch.stack(slopes).cpu().numpy()


class Posterior:
    """`rows` are a sample of the sound velocity readings. Each is `worth` so many, and errs by `variance`."""

    def __init__(self, problem: Problem, rows: np.ndarray, worth: np.ndarray, variance: np.ndarray) -> None:
        net, samples = problem.net, problem.samples
        self.tangent = tangent = Tangent(net)
        slopes = tangent.outputs(samples.points[rows], range(net.space))[1]
        measured = ~np.isnan(samples.velocity[rows].T)
        self._velocity = _information(slopes, measured * worth / (variance + _TINY))

        equations = problem.equations if problem.recipe.physics_weight else None
        self._rest = prior_information(tangent, problem.box, equations)
        if equations and net.walls:  # few of the box's points lie in a boundary layer
            self._rest += _equation_information(
                tangent, problem.domain.uniform_points(_EQUATION_POINTS), equations
            )
        for condition in problem.other_conditions:
            some = sample(len(condition.points), _CONDITION_POINTS)
            values, slopes = tangent.outputs(condition.points[some], condition.component)
            measured = condition.measured.cpu().numpy()[some].T
            errors = (values - condition.values.cpu().numpy()[some].T) * measured
            each = min(len(condition.points), _MOST_INDEPENDENT) / len(some)
            # The network can meet a few taps exactly, yet they are no better than the velocity.
            self._rest += _information(slopes, measured * each / (_variances(errors) + variance.mean()))

    def draws(self, noise: float = 1) -> np.ndarray:
        """Changes of the weights, as [weight, draw], with the readings' errors times `noise`."""
        information = self._rest + self._velocity / noise**2
        information[np.diag_indices_from(information)] *= 1 + _TINY
        try:
            factor = linalg.cholesky(information, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            return np.full((len(information), _DRAWS), np.nan, np.float32)
        normal = np.random.default_rng(0).standard_normal((len(factor), _DRAWS))
        return linalg.solve_triangular(factor, normal, check_finite=False).astype(np.float32)


def prior_information(tangent: Tangent, box: WakeBox, equations: Equations | None) -> np.ndarray:
    """What is known of the weights before any reading: that the flow is bounded, and meets the equations."""
    net, points = tangent.net, box.uniform_points(_EQUATION_POINTS)
    slopes = tangent.outputs(points[:200], range(net.space))[1]
    known = np.eye(slopes.shape[2]) * np.square(slopes, dtype=float).sum((0, 2)).mean() / _PRIOR**2
    return known if equations is None else known + _equation_information(tangent, points, equations)


def _equation_information(tangent: Tangent, points: np.ndarray, equations: Equations) -> np.ndarray:
    net, x = tangent.net, tangent.net.tensor(points)
    errors, slopes = tangent.of(
        points, lambda jet: equations.eased(x, equations.residuals(net.split(jet))), True
    )
    return _information(slopes, _INDEPENDENT / len(points) / _variances(errors))


def _variances(errors: np.ndarray) -> np.ndarray:
    return np.square(errors, dtype=float).mean(1, keepdims=True) + _TINY


def _information(slopes: np.ndarray, precision: np.ndarray) -> np.ndarray:
    rows = (slopes * np.sqrt(precision)[..., None]).reshape(-1, slopes.shape[2])
    return rows.T @ rows
