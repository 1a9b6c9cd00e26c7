import numpy as np
import pytest

from geometry.wake.body import Body, as_pairs
from geometry.wake.box import WakeBox
from geometry.wake.conformal import DiscMap
from geometry.wake.crowded_box import CrowdedBox
from geometry.wake.motion import Motion

ROUND = np.exp(2j * np.pi * np.arange(240) / 240)


def test_an_ellipses_map_is_joukowskis():
    shift, turn = 3 - 2j, np.exp(0.4j)
    disc = DiscMap.of(Body.polygon(as_pairs(shift + turn * (ROUND + 0.6 / ROUND))))
    for radius in (1, 1.5, 30):
        places = shift + turn * (radius * ROUND + 0.6 / (radius * ROUND))
        np.testing.assert_allclose(disc.modulus(places), 1 / radius, rtol=0.015)


@pytest.mark.parametrize("seed", range(6))
def test_any_outline_maps_its_wall_to_the_unit_circle(seed):
    random = np.random.default_rng(seed)
    corners = random.uniform(0.3, 1, 9) * np.exp(2j * np.pi * (np.arange(9) + random.random(9) / 2) / 9)
    body = Body.polygon(as_pairs(corners) * [1, random.uniform(0.1, 1)] * 10.0 ** random.integers(-3, 3))
    disc = DiscMap.from_array(DiscMap.of(body).to_array())
    assert body.contains(as_pairs(disc.poles)).all()
    assert np.abs(disc.modulus(body.along(np.arange(500) / 500)) - 1).mean() < 0.01


def test_a_moving_body_is_where_its_motion_puts_it():
    times = np.linspace(0, 1, 5)
    motion = Motion(times, np.outer(times, [2, 0, np.pi / 2]), np.zeros(2))
    body = Body(np.array([[0, -0.1], [1, -0.1], [1, 0.1], [0, 0.1]]), motion)
    assert body.contains(np.array([[0.9, 0, 0], [0.9, 0, 1], [2, 0.9, 1]])).tolist() == [True, False, True]
    tip = np.array([[2.0, 1, 1]])
    np.testing.assert_allclose(body.velocity(tip), [[2 - np.pi / 2, 0]], atol=1e-12)
    np.testing.assert_allclose(body.normals(tip), [[0, -1]], atol=1e-9)


def test_noise_in_a_measured_motion_does_not_reach_its_acceleration():
    times = np.linspace(0, 10, 2001)
    poses = np.outer(np.sin(times), [1, 0, 0]).round(3)
    spline = Motion.measured(times, poses, np.zeros(2)).spline
    assert (spline(times, 2)[:, 0] + np.sin(times))[50:-50].std() < 0.02  # 30 if it is not smoothed


@pytest.mark.parametrize("half", [3, 300])
def test_points_crowd_at_each_body_however_large_the_box(half):
    bodies = Body.circle(-1, 0, 0.5), Body.circle(1, 0, 0.2)
    box = CrowdedBox(WakeBox([-half] * 2, [half] * 2, (0, 1), bodies), 0.7, 0.03)
    points = box.random_points(1000, "lattice")
    assert box.inside(points).all()
    assert all((body.distance(points) < body.length).mean() > 0.1 for body in bodies)
