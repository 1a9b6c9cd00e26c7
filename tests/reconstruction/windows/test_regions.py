import numpy as np
import pytest

from geometry.wake.body import Body
from geometry.wake.motion import Motion
from pinn_apps.reconstruction.sensors.region import Region
from pinn_apps.reconstruction.windows.regions import part_of, whole_of


def test_a_window_carries_only_its_part_of_a_motion_and_the_parts_make_the_whole():
    times = np.linspace(0, 100, 1001)
    motion = Motion(times, np.sin(np.outer(times, [1, 2, 3])), np.zeros(2))
    bodies = Body.circle(3, 0, 0.5), Body(Body.circle(0, 0, 0.5).vertices, motion)
    region = Region(np.array([-2.0, -2, 0]), np.array([5.0, 2, 100]), 2, bodies)
    parts = [part_of(region, start, start + 12) for start in np.linspace(0, 88, 10)]
    own, within = parts[4].bodies[1].motion, np.linspace(parts[4].low[-1], parts[4].high[-1], 77)
    assert len(own.times) < 200
    assert own.spline(within, 2) == pytest.approx(motion.spline(within, 2), abs=1e-8)
    np.testing.assert_equal(whole_of(parts, 0, 100).to_arrays(), region.to_arrays())
