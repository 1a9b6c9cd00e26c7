"""DeepXDE's PDE data, with the equations fed by forward derivatives."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from geometry.backend import dde
from pinn_apps.errors import InputError
from pinn_apps.physics.field import Field
from pinn_apps.training import conditions
from pinn_apps.training.conditions import Condition
from pinn_apps.training.network import Encoded, JetNetwork
from pinn_apps.training.point_weights import PointWeights

__all__ = ["Condition", "JetData", "JetPde", "as_pde"]

Equations = Callable[[Tensor, list[Field]], Sequence[Tensor]]
Forward = Callable[[Tensor], Tensor]


class JetPde:
    """`equations(x, fields)` as DeepXDE's `pde(x, y)`, which `model.predict(x, operator=...)` takes too."""

    strided = True  # each residual belongs to one point

    def __init__(self, net: JetNetwork, equations: Equations) -> None:
        self.net, self.equations = net, equations

    def __call__(self, x: Tensor, y: Tensor | list[Field]) -> list[Tensor]:
        if isinstance(y, Tensor):
            in_graph = x.requires_grad and y.requires_grad
            y = _differentiated(x, y, self.net.space) if in_graph else self.net.fields(x)
        return [residual[:, None] for residual in self.equations(x, y)]


as_pde = JetPde


def _differentiated(x: Tensor, y: Tensor, space: int) -> list[Field]:
    def field(i: int) -> Field:
        bends = [dde.grad.hessian(y, x, component=i, i=j, j=j)[:, 0] for j in range(space)]
        slopes = dde.grad.jacobian(y, x, i=i).unbind(1)
        return Field(y[:, i], slopes, torch.stack(bends).sum(0) if space else None)

    return [field(i) for i in range(y.shape[1])]


class JetData(dde.data.PDE):
    """`dde.Model` runs the network on the points of the conditions alone; the interior gets jets from here.

    Points, conditions and `pde` can be changed during training by DeepXDE's usual calls. A `pde` or a
    condition of DeepXDE's own kind gets a pass through autograd in place of jets.
    `equation_names` name the residuals of `pde`; a condition is named by its attribute `name`.
    In the loss, each of `point_weights` multiplies those residuals.
    """

    train_x_all: np.ndarray
    train_x_bc: np.ndarray
    num_bcs: list[int]

    def __init__(
        self,
        geometry: Any,
        pde: Callable[[Tensor, Any], list[Tensor]] | None,
        equation_names: Sequence[str],
        bcs: Sequence[Any],
        num_domain: int,
        train_distribution: str = "Sobol",
        anchors: np.ndarray | None = None,
    ) -> None:
        self.equation_names = list(equation_names)
        self.point_weights: list[PointWeights] = []
        self.latest_losses: Tensor | None = None  # unweighted, as the optimiser last saw them
        self._encodings: dict[bool, tuple[np.ndarray, Tensor, Encoded]] = {}
        self._placed: list[Any] = []  # the conditions that `train_x_bc` was made for
        self._own_points: list[np.ndarray] = []  # of each of those
        self._picked: dict[int, tuple[Any, Any, np.ndarray]] = {}
        super().__init__(geometry, pde, list(bcs), num_domain, 0, train_distribution, anchors)
        self._weighed = self.loss_names

    @property
    def loss_names(self) -> list[str]:
        return self.equation_names + [getattr(bc, "name", f"condition_{i}") for i, bc in enumerate(self.bcs)]

    @property
    def takes_jets(self) -> bool:
        return isinstance(self.pde, JetPde)

    def train_next_batch(self, batch_size: int | None = None) -> tuple[np.ndarray, None, None]:
        if self.train_x is None or self.bcs != self._placed:
            self.train_x: np.ndarray | None = None
            super().train_next_batch(batch_size)
        return self.train_x_bc, None, None

    def test(self) -> tuple[np.ndarray, None, None]:
        return self.train_x_bc, None, None

    def bc_points(self) -> np.ndarray:
        if self.train_x_bc is None or self.bcs != self._placed:
            self._own_points = [self._points_of(index) for index in range(len(self.bcs))]
            self._placed = list(self.bcs)
            # In place: the counts may change here, and `PDEPointResampler`, which holds the list, objects.
            self.num_bcs = [] if self.num_bcs is None else self.num_bcs
            self.num_bcs[:] = map(len, self._own_points)
            self.train_x_bc = np.vstack([self.train_x_all[:0], *self._own_points])
        return self.train_x_bc

    def encoded(self, net: JetNetwork, interior: bool) -> tuple[Tensor, Encoded]:
        """The interior points, or those of the conditions, with their features, kept until they change."""
        points = self.train_x_all if interior else self.train_x_bc
        if interior not in self._encodings or self._encodings[interior][0] is not points:
            x = net.tensor(points)
            self._encodings[interior] = points, x, net.encode(x, derivatives=interior)
        return self._encodings[interior][1:]

    def share_interior(self, other: JetData) -> None:
        """Take the interior points of `other` and their weights, so that the residuals can be compared."""
        self.replace_with_anchors(other.train_x_all)
        self.train_x_all, self.point_weights = other.train_x_all, other.point_weights

    def equation_errors(self, x: Tensor, y: Tensor | list[Field]) -> list[Tensor]:
        """At the interior points, times their weights."""
        errors = [] if self.pde is None else self.pde(x, y)
        if not self.takes_jets:
            errors = [conditions.as_columns(e) for e in ([errors] if isinstance(errors, Tensor) else errors)]
        if len(errors) != len(self.equation_names):
            known = dict(enumerate(self.equation_names))
            self.equation_names = [known.get(i, f"equation_{i}") for i in range(len(errors))]
        for weights in self.point_weights:
            factor = weights.at(self.train_x_all, x)
            errors = [factor * error if len(error) == len(x) else error for error in errors]
        return errors

    @torch.enable_grad()
    def autograd_equation_errors(self, net: JetNetwork, forward: Forward) -> list[Tensor]:
        """The same for a `pde` that takes no jets. `forward` stands for the network."""
        if self.pde is not None and dde.utils.get_num_args(self.pde) != 2:
            raise InputError("a pde must take x and y alone: auxiliary variables are not supported")
        x = net.tensor(self.train_x_all).detach().requires_grad_()
        return self.equation_errors(x, x if self.pde is None else forward(x))

    def condition_errors(self, inputs: Tensor, outputs: Tensor, net: JetNetwork) -> list[Tensor]:
        """From the outputs at the points of all the conditions."""
        return [
            bc.error(self.train_x, inputs, outputs, span.start, span.stop)
            if conditions.reads_values_only(bc)
            else self.autograd_condition_error(index, net, net)
            for index, (bc, span) in enumerate(zip(self.bcs, self.spans(), strict=True))
        ]

    @torch.enable_grad()
    def autograd_condition_error(self, index: int, net: JetNetwork, forward: Forward) -> Tensor:
        points = self._own_points[index]
        x = net.tensor(points).detach().requires_grad_()
        y = forward(x + net.tensor(net.into_domain(points) - points))
        return conditions.autograd_error(self.bcs[index], self._label(index), points, x, y)

    def spans(self) -> list[slice]:
        """Where each condition's points are in `train_x_bc`."""
        ends = np.cumsum(self.num_bcs).tolist()
        return [slice(end - count, end) for count, end in zip(self.num_bcs, ends, strict=True)]

    def align_weights(self, model: Any) -> None:
        """If terms have come or gone, the others keep their loss weights, and a new one gets 1."""
        names, weights = self.loss_names, model.loss_weights
        if weights is not None and len(weights) != len(names):
            if len(weights) != len(self._weighed):
                raise InputError(f"loss_weights has {len(weights)} numbers, for {', '.join(names)}")
            known = dict(zip(self._weighed, weights, strict=True))
            model.loss_weights = [known.get(name, 1.0) for name in names]
        if weights is not None:
            self._weighed = names

    def passes(
        self, net: JetNetwork, inputs: Tensor, outputs: Tensor
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        """The points of the conditions and the outputs there, then the interior's jet if `pde` takes one."""
        return inputs, outputs, net.jet(self.encoded(net, interior=True)[1]) if self.takes_jets else None

    def losses(
        self, targets: Any, outputs: Tensor, loss_fn: Any, inputs: Tensor, model: Any, aux: Any = None
    ) -> list[Tensor]:
        """The loss of each equation, then of each condition."""
        net = model.net
        inputs, outputs, jet = self.passes(net, inputs, outputs)
        errors = self.condition_errors(inputs, outputs, net)
        if jet is not None:
            errors = self.equation_errors(self.encoded(net, interior=True)[0], net.split(jet)) + errors
        elif self.pde is not None or self.equation_names:
            errors = self.autograd_equation_errors(net, net) + errors
        self.align_weights(model)
        functions = loss_fn if isinstance(loss_fn, list) else [loss_fn] * len(errors)
        if len(functions) != len(errors):
            raise InputError(f"loss lists {len(functions)} functions, for {', '.join(self.loss_names)}")
        losses = [
            error.square().mean()
            if function is dde.losses.mean_squared_error
            else function(torch.zeros_like(error), error)
            for function, error in zip(functions, errors, strict=True)
        ]
        with torch.no_grad():
            self.latest_losses = torch.stack(losses)
        return losses

    def losses_test(
        self, targets: Any, outputs: Tensor, loss_fn: Any, inputs: Tensor, model: Any, aux: Any = None
    ) -> list[Tensor]:
        """DeepXDE asks for these just after the training losses, and there is no separate test set."""
        assert self.latest_losses is not None
        return list(self.latest_losses)

    def _points_of(self, index: int) -> np.ndarray:
        """A condition that picks its points keeps them until the geometry changes."""
        bc = self.bcs[index]
        if not conditions.picks_its_points(bc):
            points = bc.collocation_points(self.train_x_all)
        else:
            if id(bc) not in self._picked or self._picked[id(bc)][1] is not self.geom:
                self._picked[id(bc)] = bc, self.geom, conditions.picked_points(bc, self._label(index), self)
            points = self._picked[id(bc)][2]
        if not len(points) and not conditions.reads_values_only(bc):
            raise InputError(f"{self._label(index)} picks no point of the {type(self.geom).__name__}")
        if points.shape[1:] != (self.geom.dim,):
            raise InputError(f"{self._label(index)} needs points of {self.geom.dim} coordinates")
        return points.astype(self.train_x_all.dtype, copy=False)

    def _label(self, index: int) -> str:
        bc = self.bcs[index]
        return f"the {type(bc).__name__} {getattr(bc, 'name', f'condition_{index}')}"
