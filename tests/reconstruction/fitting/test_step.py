"""What a step is made of: its one pass through the layers, its points, and SOAP's update."""

import numpy as np
import pytest
import torch

from benchmarks import exact_flows
from geometry.wake.box import WakeBox
from geometry.wake.turned_box import TurnedBox, envelope
from pinn_apps import Measurements
from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.fitting.joint_pass import JointPass
from pinn_apps.reconstruction.fitting.problem import Problem
from pinn_apps.reconstruction.recipe import ReconstructionRecipe
from pinn_apps.reconstruction.settings import ReconstructionSettings
from pinn_apps.training.jets import Propagation
from pinn_apps.training.optimisers.soap import Soap
from pinn_apps.training.session import session

STRIP = np.random.default_rng(0).uniform(0, 1, (200, 2)) @ [[3, 3], [-0.5, 0.5]]


@pytest.fixture(autouse=True)
def double_precision():
    with session("float64", threads=1):
        yield


def joint_pass(waves):
    layers = [torch.randn(*shape, requires_grad=True) for shape in [(4, 5), (6, 4), (5, 4), (5, 2)]]
    features = torch.randn(5, 6, 3), torch.randn(1, 7, 3)
    return JointPass(layers, *features, 2, waves), layers, features


@pytest.mark.parametrize("waves", [False, True])
def test_the_joint_pass_gives_what_two_do_and_has_their_finite_differences(waves):
    joint, layers, (jet, plain) = joint_pass(waves)
    apart = Propagation.apply(jet, 2, waves, *layers), Propagation.apply(plain, 0, waves, *layers)
    torch.testing.assert_close(joint(layers, jet, plain), apart)
    assert torch.autograd.gradcheck(lambda *each: joint(each, jet, plain), layers, fast_mode=True)


def test_a_later_pass_does_not_spoil_the_gradient_of_an_earlier_one():
    joint, layers, (jet, plain) = joint_pass(True)
    loss = sum(each.square().sum() for each in joint(layers, jet, plain))
    expected = torch.autograd.grad(loss, layers, retain_graph=True)
    joint(layers, -jet, 2 * plain)
    torch.testing.assert_close(torch.autograd.grad(loss, layers), expected)


def test_a_turned_box_draws_its_share_in_the_rectangle_and_the_rest_anywhere():
    rectangle = envelope(STRIP)
    assert abs(np.linalg.det(rectangle[1:])) == pytest.approx(3, rel=0.05)
    box = TurnedBox(WakeBox([-0.5, 0], [3, 3.5], (0, 1)), rectangle, 0.8)
    points = box.random_points(4000, "lattice")
    assert box.inside(points).all()
    assert box.covers(points).mean() == pytest.approx(0.8 + 0.2 * 3 / 3.5**2, abs=0.01)
    assert envelope(STRIP[:, [0, 0]]) is None


@pytest.mark.parametrize(
    ("places", "box", "turned"),
    [(STRIP, None, True), (STRIP, (-1, 3, 0, 4), False), (STRIP @ [[1, -1], [1, 1]], None, False)],
)
def test_the_box_turns_only_to_slanted_readings_that_were_given_none(places, box, turned):
    fields = exact_flows.kovasznay(places / 10, 0.1)
    readings = Measurements.from_arrays(x=places[:, 0], y=places[:, 1], u=fields["u"], v=fields["v"])
    case = ReconstructionCase.of(readings, ReconstructionSettings.checked({"nu": 0.1, "box": box}))
    assert isinstance(Problem(case, ReconstructionRecipe.read("fast")).domain, TurnedBox) == turned


def soap_moves(gradients, **options):
    """The last step of each of two numbers, over the rate."""
    weights = [torch.zeros(1, requires_grad=True) for _ in range(2)]
    soap = Soap(weights, rate=1, **options)
    for gradient in gradients:
        before = torch.cat(weights).detach()
        for each in weights:
            each.grad = torch.tensor([gradient])
        soap.step(lambda: None)
    return (before - torch.cat(weights).detach()).tolist()


def test_soap_moves_by_its_rate_down_a_steady_slope_and_the_first_layer_by_more():
    assert soap_moves([2.0] * 9, recent=0.1, newest=0.2, first=3) == pytest.approx([3, 1])


def test_soaps_limit_holds_when_the_momentum_outlasts_the_gradient():
    falling, options = [1.0] * 20 + [1e-6] * 20, {"momentum": 0.99, "memory": 0.5}
    assert soap_moves(falling, **options)[0] > 100
    assert soap_moves(falling, limit=0.3, **options)[0] == pytest.approx(0.3)
    assert soap_moves(falling, recent=0.01, **options)[0] < 0.01
