"""What holds for any weights, so that nothing is trained."""

import numpy as np
import pytest
import torch

from pinn_apps import Measurements
from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.fitting.problem import Problem
from pinn_apps.reconstruction.loads.control_volume import ControlVolume
from pinn_apps.reconstruction.loads.wall import Wall
from pinn_apps.reconstruction.recipe import ReconstructionRecipe
from pinn_apps.reconstruction.settings import ReconstructionSettings
from pinn_apps.training.session import session


@pytest.fixture
def problem(tmp_path, short):
    """A wedge that heaves and pitches, beside a cylinder."""
    (tmp_path / "wedge.dat").write_text("-0.5 -0.3\n0.6 0\n-0.5 0.3\n")
    times = np.linspace(0, 2, 9)
    rows = np.column_stack([times, 0.1 * times, 0.2 * np.sin(times), 20 * np.cos(times)])
    np.savetxt(tmp_path / "motion.txt", rows, header="t x y angle")

    def build(space=2, **settings):
        random = np.random.default_rng(0)
        columns = dict(zip("xyz"[:space] + "uvw"[:space], random.uniform(-2, 2, (6, 200)), strict=False))
        readings = Measurements.from_arrays(t=random.choice(times, 200), **columns)
        bodies = {
            "body": [tmp_path / "wedge.dat", (0.3, 1.2, 0.3)],
            "motion": [tmp_path / "motion.txt", None],
        }
        case = ReconstructionCase.of(readings, ReconstructionSettings(nu=0.1, **bodies, **settings))
        return Problem(case, ReconstructionRecipe.read(short(1, precision="float64")))

    with session("float64", "cpu", 0):
        yield build


@pytest.mark.parametrize("settings", [{}, {"symmetry": "y=-1.5"}, {"space": 3}])
def test_the_derivatives_that_are_carried_forward_are_autograds(problem, settings):
    built = problem(**settings)
    net, x = built.net, built.net.tensor(built.domain.random_points(40)).requires_grad_()
    jet = net.jet(net.encode(x.detach(), True)).detach()
    for column, output in enumerate(net(x).T):
        (slopes,) = torch.autograd.grad(output.sum(), x, create_graph=True)
        bends = [
            torch.autograd.grad(slopes[:, i].sum(), x, retain_graph=True)[0][:, i] for i in range(net.space)
        ]
        expected = torch.stack([output, *slopes.T, sum(bends)]).detach()
        np.testing.assert_allclose(jet[..., column], expected, rtol=1e-6, atol=1e-8)


def test_the_control_volumes_load_does_not_depend_on_the_pressure(problem):
    built = problem()
    box, maps, times = built.box, built.net.maps, np.array([0.2])
    walls = [Wall.of(body, box, disc) for body, disc in zip(box.bodies, maps, strict=True)]

    def loads():
        on_walls = [wall.loads(wall.stresses(built.equations, times), times) for wall in walls]
        volumes = [
            ControlVolume(wall, walls, disc, box.low, box.high)
            for wall, disc in zip(walls, maps, strict=True)
        ]
        unmet = [volume.unmet(built.equations, times) for volume in volumes]
        return np.array(on_walls), np.array(on_walls) - unmet

    before = loads()
    with torch.no_grad():
        built.net.layers[-1][:, 2] += 1
    on_wall, in_volume = np.linalg.norm(np.subtract(loads(), before), axis=(2, 3))
    assert (in_volume < 0.05 * on_wall).all()
