"""Forward derivatives, the hand-written backward pass and the Jacobian, each against autograd."""

import numpy as np
import pytest
import torch

from geometry.backend import dde
from pinn_apps.errors import InputError
from pinn_apps.training.data import Condition, JetData, as_pde
from pinn_apps.training.least_squares import LeastSquares
from pinn_apps.training.model import Model
from pinn_apps.training.network import Encoded, JetNetwork
from pinn_apps.training.recipe import Stage
from pinn_apps.training.session import session


class Plain(JetNetwork):
    def encode(self, x, derivatives):
        if not derivatives:
            return Encoded(x[None])
        identity = torch.eye(x.shape[1])[:, None].expand(-1, len(x), -1)
        return Encoded(torch.cat([x[None], identity, torch.zeros_like(x)[None]]))


@pytest.fixture(autouse=True)
def double_precision():
    with session("float64", threads=1):
        yield


def poisson():
    """Laplacian u = c u on the unit square, where u = sin(x + 2y) gives the unknown c = -5."""
    net = Plain([2, 8, 8, 1], constants=[-1.0], space=2)
    net.stretch = torch.nn.Parameter(torch.tensor([1.0, 2.0]))
    square = dde.geometry.Rectangle([0, 0], [1, 1])
    edge = np.r_[square.uniform_boundary_points(40), [[0.5, 0.5]]]
    exact = np.sin(edge @ [[1], [2]])
    pairs = np.array([[0, 0.5], [0.2, 0.3], [1, 0], [0.4, 0.2]])
    conditions = [
        dde.icbc.PointSetBC(edge, exact),
        Condition("pairs", square, pairs, lambda y: (y[:2] - y[2:])[:, [0, 0]] * net.stretch),
        Condition("integral", square, edge, lambda y: (y[:, 0] ** 2).mean()[None] - (exact**2).mean()),
    ]
    pde = as_pde(net, lambda x, fields: [fields[0].laplacian - fields[1].value * fields[0].value])
    return Model(JetData(square, pde, ["poisson"], conditions, 60, "pseudo"), net, {"condition_0": 7.0})


def test_forward_derivatives_match_autograd():
    net, x = Plain([3, 9, 7, 2], space=2), torch.randn(20, 3, requires_grad=True)
    y = net(x)
    for i, field in enumerate(net.fields(x)):
        laplacian = sum(dde.grad.hessian(y, x, component=i, i=j, j=j) for j in range(2))
        torch.testing.assert_close(torch.stack(field.gradient, 1), dde.grad.jacobian(y, x, i=i))
        torch.testing.assert_close(field.laplacian, laplacian[:, 0])
    dde.grad.clear()


def test_backward_pass_matches_finite_differences():
    net = Plain([3, 5, 4, 2], space=2)
    points = net.encode(torch.randn(6, 3), derivatives=True)
    assert torch.autograd.gradcheck(lambda *_: net.jet(points), list(net.parameters()))


def test_residuals_and_jacobian_match_deepxdes_loss_and_autograd():
    model = poisson()
    residuals, jacobian = LeastSquares(model).linearised()

    x, points = model.data.encoded(model.net, interior=True)
    edge = torch.as_tensor(model.data.train_x_bc)
    errors = model.data.pde(x, model.net.split(model.net.jet(points)))
    errors += model.data.condition_errors(edge, model.net(edge), model.net)
    expected = torch.cat(
        [(w / e.numel()) ** 0.5 * e.flatten() for w, e in zip([1, 7, 1, 1], errors, strict=True)]
    )
    rows = [
        torch.autograd.grad(r, list(model.net.parameters()), retain_graph=True, materialize_grads=True)
        for r in expected
    ]
    torch.testing.assert_close(jacobian, torch.stack([torch.cat([g.flatten() for g in row]) for row in rows]))

    model.compile("adam", lr=1, loss_weights=model.loss_weights, verbose=0)
    losses = model.outputs_losses_train(*model.data.train_next_batch())[1]
    torch.testing.assert_close(residuals @ residuals, losses.sum())


def test_unknowns_are_stored_by_name_and_all_must_fit():
    net, other = poisson().net, poisson().net
    stored = net.weights() | {"stretch": np.array([3.0, 4.0])}
    other.set_weights(stored)
    np.testing.assert_equal(other.weights(), stored)
    with pytest.raises(InputError, match="shock"):
        other.set_weights(net.weights() | {"shock": np.zeros(1)})
    np.testing.assert_equal(other.weights(), stored)


@pytest.mark.parametrize(
    ("steps", "options"), [(60, {}), (40, {"output_damping": 0.02, "corrections": 3, "single": True})]
)
def test_levenberg_marquardt_finds_an_unknown_constant(steps, options):
    model = poisson()
    model.run([Stage(optimiser="levenberg-marquardt", steps=steps, options=options)])
    assert model.net.constants.item() == pytest.approx(-5, abs=1e-3)
    assert (np.diff(model.history.columns()["total"]) <= 0).all()


@pytest.mark.parametrize(
    ("optimiser", "options"),
    [
        ("adam", {}),
        ("soap", {}),
        ("l-bfgs", {}),
        ("l-bfgs", {"history": "full"}),
        ("levenberg-marquardt", {}),
        ("levenberg-marquardt", {"output_damping": 0.1, "corrections": 2, "single": True}),
    ],
)
def test_training_goes_on_from_a_checkpoint_as_if_it_had_not_stopped(optimiser, options, tmp_path):
    class Restore(dde.callbacks.Callback):
        def on_train_begin(self):
            self.model.restore(tmp_path / "model-4.pt")

    whole, resumed = poisson(), poisson()
    resumed.data.share_interior(whole.data)
    saver = dde.callbacks.ModelCheckpoint(tmp_path / "model", period=4)
    whole.run([Stage(optimiser=optimiser, steps=7, options=options)], [saver])
    resumed.run([Stage(optimiser=optimiser, steps=3, options=options)], [Restore()])
    torch.testing.assert_close(resumed.net.weights(), whole.net.weights(), rtol=1e-9, atol=1e-9)


def test_a_damaged_checkpoint_is_refused(tmp_path):
    (tmp_path / "model.pt").write_bytes(b"PK")
    with pytest.raises(InputError, match="not a checkpoint"):
        poisson().restore(tmp_path / "model.pt")


@pytest.mark.parametrize("optimiser", ["adam", "l-bfgs", "levenberg-marquardt"])
def test_ctrl_c_keeps_the_last_whole_step(optimiser):
    class Interrupt(dde.callbacks.Callback):
        def on_epoch_begin(self):
            if self.model.train_state.step == 3:
                self.weights = self.model.net.weights()
                self.model.net.set_weights({name: 0 * value for name, value in self.weights.items()})
                raise KeyboardInterrupt

    model, interrupt = poisson(), Interrupt()
    model.run([Stage(optimiser=optimiser, steps=10)] * 2, [interrupt])
    assert model.interrupted
    assert model.history.steps == 3
    np.testing.assert_equal(model.net.weights(), interrupt.weights)
