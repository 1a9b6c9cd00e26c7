"""From a record's region to a window's, and back. Light to import."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from geometry.wake.body import Body
from pinn_apps.reconstruction.sensors.region import Region

_SPARE_POSES = 20  # on each side of a window: a cubic spline forgets its end by a factor of 3.7 at each


def part_of(region: Region, start: float, end: float) -> Region:
    """It holds only its own part of each motion, so that a record's size grows no faster than its length."""

    def cut(body: Body) -> Body:
        if (motion := body.motion) is None:
            return body
        first, last = np.searchsorted(motion.times, [start, end])
        rows = slice(max(first - _SPARE_POSES, 0), last + _SPARE_POSES)
        return replace(body, motion=replace(motion, times=motion.times[rows], poses=motion.poses[rows]))

    return _spanning(region, start, end, tuple(map(cut, region.bodies)))


def whole_of(parts: Sequence[Region], start: float, end: float) -> Region:
    def joined(*bodies: Body) -> Body:
        motions = [body.motion for body in bodies if body.motion is not None]
        if not motions:
            return bodies[0]
        times, rows = np.unique(np.concatenate([motion.times for motion in motions]), return_index=True)
        poses = np.vstack([motion.poses for motion in motions])[rows]
        return replace(bodies[0], motion=replace(motions[0], times=times, poses=poses))

    return _spanning(parts[0], start, end, tuple(map(joined, *(part.bodies for part in parts), strict=True)))


def _spanning(region: Region, start: float, end: float, bodies: tuple[Body, ...]) -> Region:
    low, high = np.append(region.low[:-1], start), np.append(region.high[:-1], end)
    return replace(region, low=low, high=high, bodies=bodies)
