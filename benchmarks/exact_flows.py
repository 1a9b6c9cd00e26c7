"""Exact solutions of the Navier-Stokes equations, with density 1. Points hold space, then time."""

import numpy as np
from scipy.special import exp1

Fields = dict[str, np.ndarray]


def taylor_green(points: np.ndarray, nu: float, stream: tuple[float, float] = (0, 0)) -> Fields:
    """Decaying vortices, carried along by a uniform stream."""
    t = points[:, 2]
    x, y = points[:, 0] - stream[0] * t, points[:, 1] - stream[1] * t
    decay = np.exp(-2 * nu * t)
    return {
        "u": stream[0] - np.cos(x) * np.sin(y) * decay,
        "v": stream[1] + np.sin(x) * np.cos(y) * decay,
        "p": -(np.cos(2 * x) + np.cos(2 * y)) / 4 * decay**2,
    }


def kovasznay(points: np.ndarray, nu: float) -> Fields:
    """The steady wake of a grid."""
    x, y = points.T
    rate = 1 / (2 * nu) - np.sqrt(1 / (4 * nu**2) + 4 * np.pi**2)
    wake = np.exp(rate * x)
    return {
        "u": 1 - wake * np.cos(2 * np.pi * y),
        "v": rate / (2 * np.pi) * wake * np.sin(2 * np.pi * y),
        "p": (1 - wake**2) / 2,
    }


def rotating_round_cylinder(points: np.ndarray) -> Fields:
    """Steady Couette flow round a fixed cylinder of radius 1, at any viscosity."""
    x, y = points.T
    square = x**2 + y**2
    turn = 1 - 1 / square
    return {"u": -y * turn, "v": x * turn, "p": square / 2 - np.log(square) - 1 / (2 * square)}


def ethier_steinman(points: np.ndarray, nu: float, a: float = 1, d: float = 1) -> Fields:
    """Unsteady and fully 3D."""
    x, y, z, t = points.T

    def component(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        shape = np.exp(a * x) * np.sin(a * y + d * z) + np.exp(a * z) * np.cos(a * x + d * y)
        return -a * shape * np.exp(-nu * d**2 * t)

    u, v, w = component(x, y, z), component(y, z, x), component(z, x, y)
    return {"u": u, "v": v, "w": w, "p": -(u**2 + v**2 + w**2) / 2}


def trailing_vortex(points: np.ndarray, nu: float = 1.5e-3, swirl: float = 0.025) -> Fields:
    """Batchelor's, along x in a unit stream, 4 behind its origin at x = 0. Exact only far downstream."""
    x, y, z = points.T
    core, square = 4 * nu * (x + 4), y**2 + z**2
    bell = np.exp(-square / core)
    deficit, turn = 0.8 / (x + 4) * bell, swirl * (1 - bell) / square
    inflow = deficit / (2 * (x + 4))
    suction = (1 - bell) ** 2 / (2 * square) + (exp1(square / core) - exp1(2 * square / core)) / core
    return {
        "u": 1 - deficit,
        "v": -z * turn - y * inflow,
        "w": y * turn - z * inflow,
        "p": -(swirl**2) * suction,
    }


def at_times(places: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Every place at every time."""
    return np.column_stack([np.tile(places, (len(times), 1)), np.repeat(times, len(places))])


def errors(found: Fields, true: Fields) -> dict[str, float]:
    """Relative L2 errors of the velocity vector, and of the pressure less its mean, where they are known."""
    known = ~np.isnan(found["u"])
    velocity = np.array([[fields[name][known] for name in "uvw" if name in true] for fields in (found, true)])
    pressure = np.array([fields["p"][known] - fields["p"][known].mean() for fields in (found, true)])
    return {
        f"error_{name}": float(np.linalg.norm(pair[0] - pair[1]) / np.linalg.norm(pair[1]))
        for name, pair in (("velocity", velocity), ("p", pressure))
    }
