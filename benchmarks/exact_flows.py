"""Exact solutions of the Navier-Stokes equations, with density 1. Points hold space, then time."""

import numpy as np
from scipy.special import exp1, j0, j1, jn_zeros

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


def shaken_cylinder(points: np.ndarray, amplitude: float = 0.3) -> Fields:
    """Couette flow round a cylinder of radius 1 that spins at 0.25, all shaken along y as `amplitude` sin t.

    The force on the cylinder is pi times its acceleration, and the moment 2 pi times the viscosity.
    """
    x, t = points[:, 0], points[:, 2]
    y = points[:, 1] - amplitude * np.sin(t)
    square = x**2 + y**2
    turn = (1.5 - 1 / square) / 2
    pressure = (1.125 * square - 1.5 * np.log(square) - 1 / (2 * square)) / 4 + amplitude * np.sin(t) * y
    return {"u": -y * turn, "v": x * turn + amplitude * np.cos(t), "p": pressure}


def lamb_oseen(points: np.ndarray, nu: float, swirl: float = 0.4) -> Fields:
    """One vortex, of core radius 0.5 at t = 0, carried along x by a unit stream."""
    x, y, t = points[:, 0] - points[:, 2], points[:, 1], points[:, 2]
    core, square = 0.25 + 4 * nu * t, x**2 + y**2 + 1e-12
    turn = -swirl * np.expm1(-square / core) / square
    suction = turn**2 * square / 2 + swirl**2 * (exp1(square / core) - exp1(2 * square / core)) / core
    return {"u": 1 - y * turn, "v": x * turn, "p": -suction}


def stuart(points: np.ndarray, strength: float = 0.5, shear: float = 0.5) -> Fields:
    """The vortices of an inviscid mixing layer between streams of 1 - `shear` and 1 + `shear`."""
    x, y = points[:, 0] - points[:, 2], points[:, 1]
    spread = np.cosh(y) + strength * np.cos(x)
    return {
        "u": 1 + shear * np.sinh(y) / spread,
        "v": shear * strength * np.sin(x) / spread,
        "p": shear**2 * strength * np.cos(x) / spread,
    }


def lamb_dipole(points: np.ndarray, speed: float = 0.5) -> Fields:
    """An inviscid vortex pair of radius 1 that moves along x through fluid at rest."""
    x, y, k = points[:, 0] - speed * points[:, 2], points[:, 1], jn_zeros(1, 1)[0]
    r = np.hypot(x, y) + 1e-12
    # In the pair's frame, the stream function is y times `shape`.
    shape = -speed * np.where(r < 1, 2 * j1(k * r) / (k * j0(k) * r), 1 - 1 / r**2)
    slope = -speed * np.where(r < 1, 2 * (j0(k * r) - 2 * j1(k * r) / (k * r)) / (j0(k) * r), 2 / r**3)
    u, v = shape + slope * y**2 / r, -slope * x * y / r
    return {"u": speed + u, "v": v, "p": -(u**2 + v**2 + (r < 1) * (k * y * shape) ** 2) / 2}


def gusts_round_cylinder(points: np.ndarray) -> Fields:
    """Potential flow past a cylinder of radius 1, in a stream of 1 + 0.3 sin t. Any viscosity will do."""
    z, t = points[:, 0] + 1j * points[:, 1], points[:, 2]
    velocity = (1 + 0.3 * np.sin(t)) * np.conj(1 - 1 / z**2)
    pressure = -0.3 * np.cos(t) * (z + 1 / z).real - np.abs(velocity) ** 2 / 2
    return {"u": velocity.real, "v": velocity.imag, "p": pressure}


def burgers(points: np.ndarray, nu: float, strain: float = 0.3) -> Fields:
    """The plane z = 0 of a steady vortex that is stretched along z."""
    x, y = points.T
    age = np.full(len(x), (2 * nu / strain - 0.25) / (4 * nu))  # at which Lamb and Oseen's has this core
    swirl = lamb_oseen(np.column_stack([x + age, y, age]), nu)
    return {
        "u": swirl["u"] - 1 - strain * x,
        "v": swirl["v"] - strain * y,
        "p": swirl["p"] - strain**2 * (x**2 + y**2) / 2,
    }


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
