"""Each callback that steers a reconstruction, driven by hand, and DeepXDE's own among them."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

import pinn_apps
from geometry.backend import dde
from pinn_apps.reconstruction.fitting.callbacks.balance import Balance
from pinn_apps.reconstruction.fitting.callbacks.clock import Clock
from pinn_apps.reconstruction.fitting.callbacks.monitor import Monitor
from pinn_apps.reconstruction.fitting.callbacks.pace import Pace
from pinn_apps.reconstruction.fitting.callbacks.release import Release
from pinn_apps.reconstruction.fitting.callbacks.stepping import LearningRate
from pinn_apps.reconstruction.fitting.callbacks.weight_decay import WeightDecay
from pinn_apps.reconstruction.fitting.samples import Samples
from pinn_apps.reconstruction.recipe import ReconstructionRecipe
from pinn_apps.training.readings import Readings

FAST = ReconstructionRecipe.read("fast")


def drive(clock, *callbacks, watch=lambda model: None):
    """One stage of a model that does nothing, and whose one weight is its step. Gives what was watched."""
    state = SimpleNamespace(step=0)
    net = SimpleNamespace(weights=lambda: {"w": np.array([float(state.step)])})
    model = SimpleNamespace(opt=SimpleNamespace(param_groups=[{"lr": 2.0}]), train_state=state, net=net)
    together, seen = dde.callbacks.CallbackList([clock, *callbacks]), []
    together.set_model(model)
    together.on_train_begin()
    while not clock.stage_over:
        together.on_epoch_begin()
        seen.append(watch(model))
        state.step += 1
        together.on_epoch_end()
    return seen


def test_a_resumed_clock_runs_only_what_is_left():
    clock = Clock([10, 30, 60], 5, share=0.25)
    assert clock.stages_left == [1, 2]
    assert [len(drive(clock)), len(drive(clock))] == [15, 60]


def test_a_spent_budget_completes_the_share():
    clock = Clock([1000], 5, budget=1e-9)
    assert (len(drive(clock)), clock.share, clock.hurried) == (1, 1, True)


def test_the_rate_warms_up_and_falls_to_zero():
    clock = Clock([10], 5)
    rates = drive(clock, LearningRate(clock, 2), watch=lambda model: model.opt.param_groups[0]["lr"])
    assert rates == pytest.approx([1, *np.linspace(1.8, 0.2, 9)])


@pytest.mark.parametrize(
    ("noisy", "last_misfit", "steps"),
    [(True, 0.2, 750), (False, 0.1, 2500), (False, 0.2, 1000), (False, 0.01, 1000)],
)
def test_the_pace_follows_what_limits_the_fit(noisy, last_misfit, steps):
    clock, monitor = Clock([1000], 5), SimpleNamespace()

    def fall(_):
        monitor.misfit = 0.2 if clock.share < 0.2 else last_misfit

    pace = Pace(clock, monitor, SimpleNamespace(noise_limited=noisy), FAST.pace, early=False)
    assert len(drive(clock, pace, watch=fall)) == pytest.approx(steps, abs=10)


def test_a_fit_that_reaches_the_noise_early_is_hurried_from_there():
    clock = Clock([1000], 5)
    pace = Pace(clock, SimpleNamespace(misfit=0), SimpleNamespace(noise_limited=True), FAST.pace, early=True)
    assert len(drive(clock, pace)) == pytest.approx(120 + 880 / 2, abs=5)


def test_held_out_readings_join_once_and_the_weights_before_are_kept():
    clock, joined = Clock([128], 100), []
    release = Release(clock, 0.5, 1 / 16, lambda: joined.append(clock.steps))
    drive(clock, release)
    assert joined == [64]
    assert (release.joining["w"], release.withheld["w"]) == (64, pytest.approx(60))


def test_the_monitor_tells_a_smooth_error_from_noise():
    random = np.random.default_rng(0)
    points = random.uniform(-1, 1, (3000, 2))
    samples = Samples(points, random.normal([0.3, 0], 0.1, (3000, 2)), None, np.ones(2), None, None, 0)
    still = SimpleNamespace(space=2, evaluate=lambda x: np.zeros((1, len(x), 3)))
    monitor = Monitor(Clock([1], 2), still, samples, np.ones(3000, bool))
    monitor.review()
    assert (monitor.misfit, monitor.noise) == pytest.approx((0.3, 0.1 * 2**0.5), rel=0.05)


def test_noise_boosts_the_equations_until_the_misfit_shows():
    monitor = SimpleNamespace(misfit=0, noise=2 * FAST.balance.notable_noise, variance=np.array([0.5, 0.5]))
    data, net = SimpleNamespace(equation_names=["continuity", "helicity"]), SimpleNamespace(tensor=np.array)
    model = SimpleNamespace(loss_weights=[1.0, 1.0, 1.0], data=data, net=net)
    balance = Balance(Clock([1], 2), monitor, model, SimpleNamespace(), ["helicity"], FAST.balance)
    for misfit, weights in ((0, [5, 25, 1]), (monitor.noise, [1, 1, 1])):
        monitor.misfit = misfit
        for _ in range(10):
            balance.review()
        assert model.loss_weights == pytest.approx(weights)


def test_weight_decay_spares_biases_and_frequencies_and_ends_with_its_block():
    layers = [torch.ones(4, 1, requires_grad=True), torch.ones(3, 1, requires_grad=True)]
    decay = WeightDecay(lambda: 0.5)
    decay.on_epoch_begin()
    with decay.acting_on(SimpleNamespace(layers=layers, space=2)):
        (0 * torch.cat(layers)).sum().backward()
    (0 * torch.cat(layers)).sum().backward()
    assert [layer.grad.ravel().tolist() for layer in layers] == [[0.5, 0.5, 0, 0], [0.5, 0.5, 0]]


def test_readings_that_are_not_in_use_change_neither_the_loss_nor_the_size():
    readings = Readings("u", np.zeros((4, 2), "float32"), np.array([[9.0], [1], [3], [9]]), [0], batch=10)
    readings.select(np.array([False, True, True, False]))
    assert len(readings.collocation_points(None)) == 4
    assert readings.error(None, None, torch.zeros(4, 1), 0, 4).square().mean() == pytest.approx(5)


@pytest.mark.parametrize("last", [3, 10])
def test_stop_training_ends_every_stage(vortices, short, last):
    class Stop(dde.callbacks.Callback):
        def on_epoch_end(self):
            if self.model.train_state.step == last:
                self.model.stop_training = True

    recipe = short(1, stages=[{"optimiser": "adam", "steps": 10}] * 2, schedule="constant")
    assert (
        pinn_apps.reconstruct(vortices, nu=0.1, recipe=recipe, callbacks=[Stop()], strict=False).steps == last
    )


def test_deepxdes_resampler_works_with_fewer_readings_than_a_batch(vortices, short):
    resampler = dde.callbacks.PDEPointResampler(period=2, bc_points=True)
    few = vortices.take(slice(120))
    assert (
        pinn_apps.reconstruct(few, nu=0.1, recipe=short(20), callbacks=[resampler], strict=False).steps == 20
    )


def test_every_recipe_has_the_tuning_and_may_change_it():
    changed = ReconstructionRecipe.read({"extends": "paper", "pace": {"hurry": 3}})
    assert (changed.pace.hurry, changed.pace.slowest, changed.priors) == (3, FAST.pace.slowest, FAST.priors)
