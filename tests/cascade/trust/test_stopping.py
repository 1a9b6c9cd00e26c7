"""The monitor and the stopping rules, each alone, on scripted verdicts."""

from types import SimpleNamespace

import numpy as np
import pytest

from pinn_apps.cascade.recipe import CascadeRecipe
from pinn_apps.cascade.trust.monitor import Monitor
from pinn_apps.cascade.trust.stopping import StopUnlessNextStageHelps, StopWhenSettled
from pinn_apps.cascade.trust.verdict import Verdict


class Script:
    """Stands in for the model, its data and its network. `verdict(step)` is what the checks find."""

    def __init__(self, excess, angle=lambda step: 0.0, peak_mach=0.5, force=0j, **options):
        self.train_state, self.stop_training, self.draws, self.data = SimpleNamespace(step=0), False, [], self

        def checker():
            step = self.train_state.step
            survey = SimpleNamespace(
                outlet=SimpleNamespace(angle_deg=angle(step)),
                wall=SimpleNamespace(p=np.ones(3)),
                wall_steps=np.ones(3),
                force=force,
                dynamic_pressure=1.0,
                case=SimpleNamespace(gas=SimpleNamespace(gamma=1.4)),
            )
            return Verdict({"residual": excess(step)}, {"residual": 1.0}, peak_mach, 0.5, survey)

        self.monitor = Monitor(self, checker, period=1, **options)

    def weights(self):
        return {"step": self.train_state.step}

    def resample_train_points(self, *_):
        self.draws.append(self.train_state.step)

    def train(self, steps, *rules):
        callbacks = self.monitor, *rules
        for callback in callbacks:
            callback.set_model(self)
            callback.on_train_begin()
        for _ in range(steps):
            self.train_state.step += 1
            for callback in callbacks:
                callback.on_epoch_end()
            if self.stop_training:
                break
        for callback in callbacks:
            callback.on_train_end()


@pytest.mark.parametrize(("ranks", "kept"), [(True, 2), (False, 4)])
def test_the_monitor_keeps_the_last_weights_that_passed_and_stops_nothing(ranks, kept):
    script = Script([5, 0.2, 0.9, 1.1, 40].__getitem__, ranks=ranks)
    script.train(4)
    assert (script.monitor.weights, script.stop_training) == ({"step": kept}, False)


def test_a_paused_monitor_judges_no_step():
    script = Script(lambda step: 0.5, paused=lambda: True)
    script.train(4)
    assert script.monitor.weights == {"step": 0}


@pytest.mark.parametrize(
    ("residual", "force", "draws", "steps"), [(0.5, 1j, [7], 10), (0.5, 0.2j, [], 7), (0.2, 1j, [], 7)]
)
def test_a_settled_solve_must_survive_new_points_if_its_force_and_residual_are_large(
    residual, force, draws, steps
):
    script = Script(lambda step: residual, angle=lambda step: min(step, 5), force=force)
    rule = StopWhenSettled(script.monitor, CascadeRecipe.read("fast").settling, cold=False)
    script.train(50, rule)
    assert (script.draws, script.train_state.step, rule.fired) == (draws, steps, True)


def test_a_settled_answer_that_fails_a_check_does_not_stop():
    script = Script(lambda step: 1.5)
    script.train(20, StopWhenSettled(script.monitor, CascadeRecipe.read("fast").settling, cold=False))
    assert not script.stop_training


@pytest.mark.parametrize(("peak_mach", "stops"), [(0.9, [False, False]), (1.2, [False, True])])
def test_only_a_supersonic_flow_is_given_up_after_its_stages(peak_mach, stops):
    script = Script(lambda step: 20, peak_mach=peak_mach)
    rule = StopUnlessNextStageHelps(script.monitor, supersonic_stages=2)
    for stage, stopped in enumerate(stops):
        script.train(3, rule)
        assert (script.stop_training, rule.first_stage_failed) == (stopped, stage == 0)
