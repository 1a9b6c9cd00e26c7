"""Plane turbulence that never repeats, from a pseudo-spectral solver, with its pressure.

The square is periodic, with sides of 2 pi. Random stirring and a drag act only in strips along its edges,
so that in `BOX` the flow obeys the plain Navier-Stokes equations.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft

from benchmarks import exact_flows
from pinn_apps import Measurements

BOX = (np.pi - 1.5, np.pi + 1.5) * 2
INTERVAL = 0.1  # between snapshots; sensors read every second one, and the others are scored

_NODES, _SUBSTEPS = 64, 5
_STRIP = 28  # the power of the cosine that is their profile: 1e-5 at the box
_STIRRED = (2, 4)  # wave numbers
_MEMORY, _DRAG, _SPIN_UP = 1.0, 0.3, 15.0
_GUSTS = np.sqrt([[0.13, 0.7, 1.9], [0.23, 0.5, 1.3]])  # angular frequencies along x and y
_X = np.arange(_NODES) * 2 * np.pi / _NODES
_KX, _KY = np.meshgrid(fft.rfftfreq(_NODES, 1 / _NODES), fft.fftfreq(_NODES, 1 / _NODES))
_K2 = _KX**2 + _KY**2
_INVERSE = np.divide(1, _K2, out=np.zeros_like(_K2), where=_K2 > 0)
_KEPT = _K2 < (_NODES / 3) ** 2  # against aliasing


@dataclass(frozen=True, eq=False, repr=False)
class Turbulence:
    nu: float
    times: np.ndarray
    modes: np.ndarray  # [time, (u, v, p), the wave numbers that are kept]

    @classmethod
    def of(
        cls, duration: float, nu: float = 0.02, stream: float = 0, stirring: float = 1.2, seed: int = 0
    ) -> Self:
        """`stream` is a mean velocity along x, and `stirring` the rms force in the strips."""
        random, dt = np.random.default_rng(seed), INTERVAL / _SUBSTEPS
        edge = np.cos(_X / 2) ** _STRIP
        strips = edge + edge[:, None] - edge * edge[:, None]
        band = (_STIRRED[0] ** 2 <= _K2) & (_STIRRED[1] ** 2 >= _K2)
        decay = np.exp(-(nu * _K2 + 1j * stream * _KX) * dt / 2)

        def push() -> np.ndarray:
            field = fft.irfft2(band * fft.rfft2(random.standard_normal((2, _NODES, _NODES))))
            return stirring * field / field.std()

        def acceleration(vorticity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """The velocity's modes, and those of its change less the gradient of the total pressure."""
            velocity = 1j * np.array([_KY, -_KX]) * _INVERSE * vorticity
            u, v, spin = fft.irfft2(np.array([*velocity, vorticity]))
            return velocity, _KEPT * fft.rfft2(
                [v * spin, -u * spin] + strips * (force - _DRAG * np.array([u, v]))
            )

        def change(vorticity: np.ndarray) -> np.ndarray:
            x, y = acceleration(vorticity)[1]
            return dt * 1j * (_KX * y - _KY * x)

        vorticity, force, target, modes = np.zeros_like(decay), push(), push(), []
        first = round(_SPIN_UP / INTERVAL)
        for snapshot in range(first + round(duration / INTERVAL) + 1):
            if snapshot >= first:
                velocity, (x, y) = acceleration(vorticity)
                energy = fft.rfft2(np.square(fft.irfft2(velocity)).sum(0) / 2)
                # The strips' mean force is met by a uniform pressure gradient, which `fields` adds.
                pressure = -1j * (_KX * x + _KY * y) * _INVERSE - energy
                pressure[0, 0] = x[0, 0].real + 1j * y[0, 0].real
                velocity[0, 0, 0] = stream * _NODES**2
                modes.append(np.array([*velocity, pressure])[:, _KEPT])
            for _ in range(_SUBSTEPS):  # Runge-Kutta, with diffusion and the stream integrated exactly
                a = change(vorticity)
                b = change(decay * (vorticity + a / 2))
                c = change(decay * vorticity + b / 2)
                d = change(decay**2 * vorticity + decay * c)
                vorticity = decay**2 * (vorticity + a / 6) + decay * (b + c) / 3 + d / 6
                # Twice filtered noise, so that the pressure is smooth in time.
                target += -target * dt / _MEMORY + 2 * (dt / _MEMORY) ** 0.5 * push()
                force += (target - force) * dt / _MEMORY
        return cls(nu, INTERVAL * np.arange(len(modes)), np.array(modes))

    def fields(self, places: np.ndarray, snapshots: slice | np.ndarray) -> dict[str, np.ndarray]:
        """As [snapshot, place]."""
        waves = np.exp(1j * places @ [_KX[_KEPT], _KY[_KEPT]]) * np.where(_KX[_KEPT] > 0, 2, 1) / _NODES**2
        modes = self.modes[snapshots]
        u, v, p = (modes @ waves.T).real.transpose(1, 0, 2)
        slope = modes[:, 2, :1] / _NODES**2
        return {"u": u, "v": v, "p": p + slope.real * places[:, 0] + slope.imag * places[:, 1]}

    def sensors(self, duration: float, side: int = 12, noise: float = 0.01, seed: int = 0) -> Measurements:
        """A jittered grid of `side` by `side`. The `noise` is a share of the rms fluctuation."""
        random = np.random.default_rng(seed)
        places = _lattice(side) + random.uniform(-0.4, 0.4, (side**2, 2)) * np.ptp(BOX) / side
        read = slice(0, round(duration / INTERVAL) + 1, 2)
        fields = self.fields(places, read)
        size = noise * np.hypot(fields["u"].std(), fields["v"].std())
        velocity = {name: fields[name] + size * random.standard_normal(fields[name].shape) for name in "uv"}
        return Measurements.from_arrays(
            t=self.times[read, None], x=places[:, 0], y=places[:, 1], masked=None, **velocity
        )

    def errors(
        self, evaluate: Callable[[np.ndarray], Mapping[str, np.ndarray]], duration: float
    ) -> dict[str, np.ndarray]:
        """At each time `t` between two readings, the rms errors in the box, over the record's rms values."""
        places, unseen = _lattice(20), slice(1, round(duration / INTERVAL), 2)
        true, times = self.fields(places, unseen), self.times[unseen]
        found = evaluate(np.column_stack([np.tile(places, (len(times), 1)), times.repeat(len(places))]))
        pair = np.array([[found[name].reshape(len(times), -1), true[name]] for name in "uvp"])
        pair[2] -= pair[2].mean(-1, keepdims=True)
        wrong, size = np.square(pair[:, 0] - pair[:, 1]).mean(-1), np.square(pair[:, 1]).mean((1, 2))
        return {
            "t": times,
            "velocity": np.sqrt(wrong[:2].sum(0) / size[:2].sum()),
            "p": np.sqrt(wrong[2] / size[2]),
        }


def wandering_vortices(points: np.ndarray, nu: float) -> dict[str, np.ndarray]:
    """An exact flow that does not repeat: Taylor-Green vortices in a stream that speeds up and veers."""
    x, y, t = points.T
    phase = _GUSTS[..., None] * t + np.arange(_GUSTS.size).reshape(2, -1, 1)
    drift, stream = (0.6 * np.sin(phase) / _GUSTS[..., None]).sum(1), 0.6 * np.cos(phase).sum(1)
    push = (0.6 * _GUSTS[..., None] * np.sin(phase)).sum(1)
    still = exact_flows.taylor_green(np.column_stack([x - drift[0], y - drift[1], t]), nu, (0, 0))
    return {
        "u": still["u"] + stream[0],
        "v": still["v"] + stream[1],
        "p": still["p"] + push[0] * x + push[1] * y,
    }


def _lattice(side: int) -> np.ndarray:
    """The middles of the box's cells."""
    line = BOX[0] + np.ptp(BOX) * (np.arange(side) + 0.5) / side
    return np.stack(np.meshgrid(line, line), -1).reshape(-1, 2)
