"""The expected errors of the loads on one body, in scaled units."""

import copy
import functools
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from geometry.wake.body import as_complex
from pinn_apps.reconstruction.fitting.equations import Equations
from pinn_apps.reconstruction.fitting.misfit import length
from pinn_apps.reconstruction.fitting.network import WakeNetwork
from pinn_apps.reconstruction.loads.wall import Wall
from pinn_apps.reconstruction.trust.pressure import PressureError

# From each sign of an error to its size:
_SPREAD, _UNMET, _MOVED, _SHRUNK = 1.5, 1.0, 0.5, 2.0
_INSTANTS = np.array([-1, -0.85, -0.45, 0, 0.45, 0.85, 1])  # of the record: the error is greatest at its ends
_SMOOTHING = 2  # in the times of the check, since a difference that passes through zero vouches for nothing
_LEAST_SIZE = 0.1  # of the whole load: a component that is smaller has its error measured against this
_MODEL = ("bias", "stresses", "record")  # the parts of the pressure's error that the loads share


@dataclass(frozen=True, eq=False, repr=False)
class LoadErrors:
    """Relative figures are those of the worst of the moment and the force's two principal components."""

    loads: np.ndarray  # [time, load]
    wall: np.ndarray  # [(pressure, shear), panel]
    relative: float
    difference: float  # between the wall's integral and the control volume's, also relative
    wall_pressure: float  # relative L2, less its mean round the wall

    @classmethod
    def of(
        cls,
        wall: Wall,
        equations: Equations,
        withheld: WakeNetwork,
        pressure: PressureError,
        times: np.ndarray,
        unmet: np.ndarray,
        seen: np.ndarray,
        shrinkage: float,
    ) -> Self:
        """`withheld` has not seen the held-out readings. `seen` picks the panels that are in view."""
        instants = times if len(times) == 1 else _INSTANTS * times[-1]
        stresses, earlier = wall.stresses(equations, times), copy.copy(equations)
        earlier.net = withheld
        loads, moved = wall.loads(stresses, times) - unmet, wall.stresses(earlier, times) - stresses
        draws = _draws(wall, equations, pressure, instants)
        drawn, lengths = wall.loads(draws, instants), abs(wall.areas) * seen

        def varying(values: np.ndarray) -> np.ndarray:
            """The mean square at each panel, of a pressure less its mean round the wall."""
            return _mean_square(values - (values @ lengths / lengths.sum())[..., None])

        size = float(np.sqrt(varying(stresses[0]) @ lengths / lengths.sum())) + 1e-30
        modelled = float(np.linalg.norm([pressure.parts[name] for name in _MODEL]))
        # A pressure that varies once round the wall gives a force of this many times its rms.
        reach = wall.body.perimeter / 2**0.5
        shared = modelled * size * reach * np.array([1, 1, wall.body.length / 4]) / 2**0.5

        def squares(axes: np.ndarray) -> np.ndarray:
            spread = np.square(drawn @ axes).mean(0)
            signs = np.square(_UNMET * unmet @ axes) + np.square(_MOVED * wall.loads(moved, times) @ axes)
            signs += np.square(_SHRUNK * shrinkage * (loads - loads.mean(0)) @ axes)
            return (
                _SPREAD**2 * np.column_stack([np.interp(times, instants, each) for each in spread.T])
                + gaussian_filter1d(signs, _SMOOTHING, 0)
                + shared**2
            )

        axes, sizes = _principal(loads, wall.body.length)
        imbalance = _UNMET * length(abs(as_complex(unmet))) / reach
        on_wall = np.array([_SPREAD**2 * varying(draws[0]), _SPREAD**2 * _mean_square(draws[2])])
        on_wall += _MOVED**2 * np.array([varying(moved[0]), _mean_square(moved[2])])
        sway = stresses - stresses.mean(1, keepdims=True)
        on_wall += (_SHRUNK * shrinkage) ** 2 * np.array([varying(sway[0]), _mean_square(sway[2])])
        on_wall += imbalance**2 + _mean_square(stresses[1])  # a true wall has no viscous normal stress
        on_wall[0] += (modelled * size) ** 2
        if equations.net.closure:  # which is no model of the layer at the wall
            on_wall[1] += _mean_square(stresses[2]) + _mean_square(stresses[2])[seen].mean()
        return cls(
            np.sqrt(squares(np.eye(3))),
            np.where(seen, np.sqrt(on_wall), np.nan),
            float((np.sqrt(squares(axes).mean(0)) / sizes).max()),
            float((np.sqrt(_mean_square(unmet @ axes)) / sizes).max()),
            float(np.sqrt(on_wall[0] @ lengths / lengths.sum())) / size,
        )


def _draws(wall: Wall, equations: Equations, pressure: PressureError, instants: np.ndarray) -> np.ndarray:
    """How the wall's stresses differ in flows that fit as well, as [3, draw, instant, panel]."""
    changes = []
    for now in instants[:, None]:
        points = wall.points(now)
        flat = points.reshape(-1, points.shape[-1])
        stresses = functools.partial(wall.stresses_in, equations, times=now)
        slopes = pressure.tangent.of(flat, stresses, True)[1]
        changes.append((slopes @ pressure.draws).reshape(3, *points.shape[1:3], -1).mean(1, dtype=float))
    return np.transpose(changes, (1, 3, 0, 2))


def _principal(loads: np.ndarray, body_length: float) -> tuple[np.ndarray, np.ndarray]:
    """Axes of the force's own, such as drag and lift, and what each load is measured against."""
    axes, arms = np.eye(3), np.array([1, 1, body_length])
    loads = np.nan_to_num(loads)
    axes[:2, :2] = np.linalg.eigh(loads[:, :2].T @ loads[:, :2])[1]
    sizes = np.sqrt(_mean_square(loads @ axes))
    return axes, np.maximum(sizes, _LEAST_SIZE * np.linalg.norm(sizes / arms) * arms + 1e-30)


def _mean_square(values: np.ndarray) -> np.ndarray:
    """Over all but the last axis."""
    return np.square(values).reshape(-1, values.shape[-1]).mean(0)
