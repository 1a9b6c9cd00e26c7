"""Remake the stored flows that have their bodies in view, with the loads on them. It needs NGSolve.

Free stream and density are 1. A body that heaves is solved in its own frame, and stored in the laboratory's.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import ngsolve as ng
import numpy as np
from netgen.geom2d import SplineGeometry
from remake import Stepper

ORDER = 3
X, Y, TIMES = np.linspace(-1.5, 4, 45), np.linspace(-2, 2, 33), 0.1 * np.arange(61)
WALL_POINTS = 120


@dataclass(frozen=True)
class Ellipse:
    centre: complex
    length: float
    thickness: float
    incidence: float = 0  # degrees, nose up

    def placed(self, unit: np.ndarray) -> np.ndarray:
        shape = (self.length * unit.real + 1j * self.thickness * unit.imag) / 2
        return self.centre + shape * np.exp(-1j * np.radians(self.incidence))

    def outline(self) -> np.ndarray:
        return self.placed(np.exp(2j * np.pi * np.arange(WALL_POINTS) / WALL_POINTS))

    def add_to(self, geometry: SplineGeometry, name: str) -> None:
        corners = self.placed(np.array([1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j]))
        points = [geometry.AppendPoint(z.real, z.imag) for z in corners]
        for k in range(0, 8, 2):
            arc = ["spline3", points[k], points[k + 1], points[(k + 2) % 8]]
            geometry.Append(arc, leftdomain=0, rightdomain=3, bc=name, maxh=0.1 * self.thickness**0.5)


class Rectangle(Ellipse):
    def corners(self) -> np.ndarray:
        return self.placed(np.array([1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]))

    def outline(self) -> np.ndarray:
        way = abs(np.diff(self.corners()))
        counts = np.maximum(WALL_POINTS * way / way.sum(), 2).round().astype(int)
        sides = zip(self.corners(), self.corners()[1:], counts, strict=False)
        return np.concatenate([np.linspace(a, b, count, endpoint=False) for a, b, count in sides])

    def add_to(self, geometry: SplineGeometry, name: str) -> None:
        points = [geometry.AppendPoint(z.real, z.imag, maxh=0.03) for z in self.corners()[:4]]
        for k in range(4):
            side = ["line", points[k], points[(k + 1) % 4]]
            geometry.Append(side, leftdomain=0, rightdomain=3, bc=name, maxh=0.1)


@dataclass(frozen=True)
class Flow:
    reynolds: float
    bodies: tuple[Ellipse, ...]
    step: float
    spin_up: float
    heave: float = 0  # the amplitude
    frequency: float = 0.2

    def height(self, time: float, derivative: int = 0) -> float:
        """It starts smoothly from rest at time 0, half a period from its highest."""
        rate = 2 * np.pi * self.frequency
        return -self.heave * rate**derivative * np.cos(rate * time + derivative * np.pi / 2)


FLOWS = {
    "ellipse": Flow(150, (Ellipse(0, 1, 0.4, 35),), 0.005, 12),
    "heaving": Flow(100, (Ellipse(0, 1, 1),), 0.01, 15, heave=0.25),
    "pair": Flow(80, (Rectangle(-0.2 + 0.6j, 0.7, 0.7, 15), Ellipse(0.5 - 0.7j, 0.6, 0.6)), 0.005, 10),
    "plate": Flow(200, (Rectangle(0, 1.4, 0.05, 25),), 0.004, 6),
}


def make_mesh(flow: Flow) -> ng.Mesh:
    geometry = SplineGeometry()
    sides = ("side", "outlet", "side", "inlet")
    geometry.AddRectangle((-10, -10), (16, 10), leftdomain=1, rightdomain=0, bcs=sides)
    geometry.AddRectangle((-2.5, -3.2), (9, 3.2), leftdomain=2, rightdomain=1, bc="inner")
    geometry.AddRectangle((-1.2, -1.6), (4.2, 1.6), leftdomain=3, rightdomain=2, bc="inner")
    for number, body in enumerate(flow.bodies):
        body.add_to(geometry, f"body{number}")
    geometry.SetDomainMaxH(2, 0.8)
    geometry.SetDomainMaxH(3, 0.24)
    mesh = ng.Mesh(geometry.GenerateMesh(maxh=4.0, grading=0.3))
    mesh.Curve(ORDER)
    return mesh


class LoadStepper(Stepper):
    """A load is the residual of momentum, tested with a rigid motion of the body's wall."""

    def __init__(self, flow: Flow) -> None:
        super().__init__(mesh := make_mesh(flow), flow.step, ORDER, flow.reynolds)
        self.flow, self.time = flow, 0.0
        self.fixed = ~np.array(list(self.space.FreeDofs()))
        self.stream, self.rise = self._on("inlet", (1, 0)), self._on("inlet|side", (0, 1))
        self.weight = ng.LinearForm(self.space.TestFunction()[0][1] * ng.dx).Assemble().vec
        self.tests = [
            [self._on(f"body{number}", motion) for motion in ((1, 0), (0, 1), (y - ng.y, ng.x - x))]
            for number, (x, y) in enumerate((body.centre.real, body.centre.imag) for body in flow.bodies)
        ]
        self.mesh, self.explicit_part = mesh, self.now.vec.CreateVector()

    def _on(self, boundary: str, velocity: tuple) -> np.ndarray:
        field = ng.GridFunction(self.space)
        field.components[0].Set(ng.CF(velocity), definedon=self.mesh.Boundaries(boundary))
        return field.vec.FV().NumPy().copy()

    def advance(self, duration: float) -> None:
        now, old, guess = self.now.vec, self.old.vec, self.now.vec.CreateVector()
        for _ in range(round(duration / self.step)):
            self.time += self.step
            guess.data = 2 * now - old
            far = self.stream - self.flow.height(self.time, 1) * self.rise
            guess.FV().NumPy()[self.fixed] = far[self.fixed]
            self.past.vec.data = 2 * now - 0.5 * old
            self.explicit.Apply(guess, self.explicit_part)
            self.explicit_part.data += float(self.flow.height(self.time, 2)) * self.weight
            old.data = now
            now.data = guess - self.inverse * (self.system * guess + self.explicit_part).Evaluate()

    def loads(self) -> np.ndarray:
        residual = (self.system * self.now.vec + self.explicit_part).Evaluate()
        return -np.array(self.tests) @ residual.FV().NumPy()

    def sample(self, places: np.ndarray) -> np.ndarray:
        """u, v, p and the vorticity, or NaN in a body."""
        slopes = ng.Grad(self.now.components[0])
        points = self.mesh(places.real.copy(), places.imag.copy())
        found = np.full((len(places), 4), np.nan)
        found[points["nr"] >= 0] = ng.CF((*self.now.components, slopes[1, 0] - slopes[0, 1]))(
            points[points["nr"] >= 0]
        )
        return found


def record(flow: Flow) -> dict[str, np.ndarray]:
    stepper = LoadStepper(flow)
    stepper.start_with_vortex()
    stepper.advance(flow.spin_up)
    walls = [body.outline() for body in flow.bodies]
    wet = np.concatenate(
        [wall + 2e-4j * (chord := np.roll(wall, 1) - np.roll(wall, -1)) / abs(chord) for wall in walls]
    )
    velocity, at_wall, loads, heights = [], [], [], []
    for gap in np.diff(TIMES, prepend=0):
        stepper.advance(gap)
        heights.append(flow.height(stepper.time))
        relative = stepper.sample((X + 1j * (Y[:, None] - heights[-1])).ravel())[:, :2]
        velocity.append(relative + np.array([0, flow.height(stepper.time, 1)]))
        at_wall.append(stepper.sample(wet)[:, 2:] / [1, flow.reynolds])
        loads.append(stepper.loads())
    wall = np.concatenate(walls)
    return {
        "x": X,
        "y": Y,
        "t": TIMES,
        "nu": np.array(1 / flow.reynolds),
        "velocity": np.reshape(velocity, (len(TIMES), len(Y), len(X), 2)).astype(np.float16),
        "wall": np.column_stack([wall.real, wall.imag]),
        "body": np.repeat(np.arange(len(walls)), list(map(len, walls))),
        "wall_p": np.array(at_wall, np.float32)[..., 0],
        "wall_shear": np.array(at_wall, np.float32)[..., 1],
        "loads": np.array(loads),
        "heave": np.array(heights),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the new files go")
    parser.add_argument("flows", nargs="+", choices=FLOWS)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for name in args.flows:
        arrays = record(FLOWS[name])
        np.savez_compressed(args.folder / f"{name}.npz", **arrays)
        print(name, "mean loads", arrays["loads"].mean(0), "their rms variation", arrays["loads"].std(0))


if __name__ == "__main__":
    main()
