"""`FallingViscosity` and `MovingPoints` on stock DeepXDE objects."""

import numpy as np
import pytest

from geometry.backend import dde
from pinn_apps.callbacks import FallingViscosity, MovingPoints
from pinn_apps.errors import InputError
from pinn_apps.training.session import session


@pytest.fixture
def model():
    """Its residual is x whatever the weights, so its loss is the integral of x^2."""
    with session("float64", threads=1):
        data = dde.data.PDE(dde.geometry.Interval(0, 1), lambda x, y: x + 0 * y, [], 2000)
        model = dde.Model(data, dde.nn.FNN([1, 2, 1], "tanh", "Glorot normal"))
        model.compile("sgd", lr=0.0, verbose=0)
        yield model


def test_the_viscosity_holds_and_then_falls_by_equal_factors(model):
    seen = []
    falling = FallingViscosity(lambda value: seen.append((model.train_state.step, value)), 8, 1, 3, 2, hold=3)
    for _ in range(2):
        model.train(7, callbacks=[falling], verbose=0)
    np.testing.assert_allclose(seen, [(0, 8), (5, 4), (7, 2), (9, 1)])


@pytest.mark.parametrize(("patience", "steps"), [(0, [0, 2, 4]), (3, [0, 4, 6]), (20, [0, 6, 8])])
def test_the_viscosity_waits_until_the_flow_is_ready_or_its_patience_ends(model, patience, steps):
    seen, state = [], model.train_state
    falling = FallingViscosity(
        lambda _: seen.append(state.step), 4, 1, 2, 2, ready=lambda: state.step > 4, patience=patience
    )
    model.train(10, callbacks=[falling], verbose=0)
    assert seen == steps


def test_points_crowd_where_asked_and_the_loss_stays_the_same_integral(model):
    moving = MovingPoints(lambda x: x[:, 0] > 0.9, share=1, period=2, pool=5000)
    model.train(5, callbacks=[moving], verbose=0)
    assert len(model.data.train_x_all) == 4000
    assert (model.data.train_x_all > 0.9).mean() == pytest.approx(0.55, abs=0.01)
    assert model.train_state.loss_train[0] == pytest.approx(1 / 3, rel=0.01)


def test_a_density_of_zero_adds_no_points(model):
    model.train(3, callbacks=[MovingPoints(lambda x: 0 * x, period=1, pool=100)], verbose=0)
    assert len(model.data.train_x_all) == 2000


def test_bad_options_are_refused_by_name(model):
    with pytest.raises(InputError, match="FallingViscosity needs"):
        FallingViscosity(print, 0.001, 0.01)
    with pytest.raises(InputError, match="MovingPoints needs"):
        MovingPoints(abs, share=0)
    with pytest.raises(InputError, match="not negative"):
        model.train(2, callbacks=[MovingPoints(lambda x: -x, period=1, pool=100)], verbose=0)
