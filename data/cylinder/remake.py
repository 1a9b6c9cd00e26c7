"""Remake the stored cylinder wakes with NGSolve, and print how far the new ones are from them.

Diameter, free stream and density are 1. Taylor-Hood elements on curved triangles, and BDF2 with
extrapolated convection, so that velocity and pressure belong to the same instant.
"""

import argparse
from pathlib import Path

import ngsolve as ng
import numpy as np
from netgen.geom2d import SplineGeometry

REYNOLDS = 100
ORDER = 4  # of velocity; pressure is one lower
STEP = 0.005
GRAD_DIV = 0.05
MODES = 22
X, Y = np.linspace(1, 8, 100), np.linspace(-2, 2, 100)
SHORT, LONG = 0.01 * np.arange(701), 0.25 * np.arange(141)


def make_mesh() -> ng.Mesh:
    geometry = SplineGeometry()
    sides = ("side", "outlet", "side", "inlet")
    geometry.AddRectangle((-25, -30), (35, 30), leftdomain=1, rightdomain=0, bcs=sides)
    geometry.AddRectangle((-2.5, -4), (25, 4), leftdomain=2, rightdomain=1, bc="inner")
    geometry.AddRectangle((-1, -2.6), (9, 2.6), leftdomain=3, rightdomain=2, bc="inner")
    geometry.AddCircle((0, 0), 0.5, leftdomain=0, rightdomain=3, bc="body", maxh=0.14)
    geometry.SetDomainMaxH(2, 1.3)
    geometry.SetDomainMaxH(3, 0.36)
    mesh = ng.Mesh(geometry.GenerateMesh(maxh=7.0, grading=0.3))
    mesh.Curve(ORDER)
    return mesh


class Stepper:
    """One factorisation, for a given time step and order. The sides slip and the outlet is free."""

    def __init__(self, mesh: ng.Mesh, step: float, order: int, reynolds: float = REYNOLDS) -> None:
        self.mesh, self.step = mesh, step
        velocity = ng.VectorH1(mesh, order=order, dirichletx="inlet|body.*", dirichlety="inlet|side|body.*")
        self.space = space = velocity * ng.H1(mesh, order=order - 1)
        (u, p), (v, q) = space.TnT()
        dx = ng.dx(bonus_intorder=2)
        viscous = ng.InnerProduct(ng.Grad(u), ng.Grad(v)) / reynolds
        stokes = viscous + GRAD_DIV * ng.div(u) * ng.div(v) - ng.div(v) * p - ng.div(u) * q
        # The tiny pressure mass lets the factorisation run without pivoting.
        implicit = ng.BilinearForm((1.5 / step * u * v + stokes - 1e-9 * p * q) * dx, symmetric=True)
        self.system = implicit.Assemble().mat
        self.inverse = self.system.Inverse(space.FreeDofs(), inverse="sparsecholesky")
        self.now, self.old, self.past = (ng.GridFunction(space) for _ in range(3))
        self.explicit = ng.BilinearForm(space, nonassemble=True)
        self.explicit += ((ng.Grad(u) * u - self.past.components[0] / step) * v).Compile() * dx

    def start_with_vortex(self) -> None:
        """Off the axis, so that shedding starts soon."""
        blob = ng.exp(-((ng.x - 2) ** 2 + ng.y**2))
        self.now.components[0].Set(ng.CF((1 - ng.y * blob, (ng.x - 1.5) * blob)))
        self.old.vec.data = self.now.vec
        self._impose_boundary_values()

    def start_from(self, other: Stepper) -> None:
        for part, now in enumerate(other.now.components):
            self.now.components[part].Set(now)
            self.old.components[part].Set(now + (other.old.components[part] - now) * self.step / other.step)
        self._impose_boundary_values()

    def _impose_boundary_values(self) -> None:
        """Needed after any projection, as stepping extrapolates errors on the boundary."""
        exact = ng.GridFunction(self.space)
        exact.components[0].Set(ng.CF((1, 0)), definedon=self.mesh.Boundaries("inlet"))
        fixed = ~np.array(list(self.space.FreeDofs()))
        for state in (self.now, self.old):
            state.vec.FV().NumPy()[fixed] = exact.vec.FV().NumPy()[fixed]

    def advance(self, duration: float) -> None:
        now, old = self.now.vec, self.old.vec
        guess, residual = now.CreateVector(), now.CreateVector()
        for _ in range(round(duration / self.step)):
            guess.data = 2 * now - old
            self.past.vec.data = 2 * now - 0.5 * old
            self.explicit.Apply(guess, residual)
            residual.data += self.system * guess
            old.data = now
            now.data = guess - self.inverse * residual

    def record(self, times: np.ndarray) -> np.ndarray:
        """As [t, y, x, (u, v, p)], with t = 0 now."""
        points = self.mesh(*(axis.ravel() for axis in np.meshgrid(X, Y)))
        fields, snapshots = ng.CF(tuple(self.now.components)), []
        for gap in np.diff(times, prepend=0):
            self.advance(gap)
            snapshots.append(fields(points).reshape(len(Y), len(X), 3))
        return np.array(snapshots)


def store(path: Path, times: np.ndarray, fields: np.ndarray) -> None:
    left, sizes, right = np.linalg.svd(fields.reshape(len(times), -1), full_matrices=False)
    coefficients, modes = (left * sizes)[:, :MODES], right[:MODES].reshape(MODES, *fields.shape[1:])
    np.savez_compressed(
        path, x=X, y=Y, t=times, coefficients=coefficients.astype(np.float32), modes=modes.astype(np.float32)
    )
    with np.load(Path(__file__).with_name(path.name)) as old:
        difference = np.tensordot(old["coefficients"], old["modes"], 1) - fields
    relative = np.sqrt(np.square(difference).sum((0, 1, 2)) / np.square(fields).sum((0, 1, 2)))
    print(f"{path}: relative L2 difference from the stored u, v, p:", *(f"{part:.1e}" for part in relative))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the new files go")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)

    mesh = make_mesh()
    coarse = Stepper(mesh, 2 * STEP, ORDER - 1)
    coarse.start_with_vortex()
    coarse.advance(90)
    fine = Stepper(mesh, STEP, ORDER)
    fine.start_from(coarse)
    fine.advance(25)
    short = fine.record(SHORT)
    rest = fine.record(LONG[SHORT[-1] < LONG - STEP] - SHORT[-1])
    store(folder / "re100.npz", SHORT, short)
    store(folder / "re100_long.npz", LONG, np.concatenate([short[::25], rest]))


if __name__ == "__main__":
    main()
