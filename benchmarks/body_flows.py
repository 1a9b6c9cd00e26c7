"""Flows whose bodies are in view and whose loads are known, and readings of them."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from geometry.wake.body import Body
from pinn_apps import Measurements
from pinn_apps.io.storage import write_columns

_STORED = Path(__file__).parents[1] / "data/cylinder"
_ANYTHING = [-0.5, -1], [1.5, 1]  # a spurious vector lies anywhere within a free stream of the wake's middle


@dataclass(frozen=True)
class BodyFlow:
    nu: float
    nodes: np.ndarray  # [y, x, (x, y)]
    times: np.ndarray
    velocity: np.ndarray  # [t, y, x, (u, v)], NaN in a body
    walls: list[np.ndarray]  # of each body, before it heaves
    wall_p: np.ndarray  # [t, point], of one wall after the other
    loads: np.ndarray  # [t, body, (force_x, force_y[, moment])]
    heave: np.ndarray  # [t]
    wall_shear: np.ndarray | None  # as `wall_p`

    @classmethod
    def stored(cls, name: str) -> Self:
        data = dict(np.load(_STORED / f"{name}.npz"))
        if "modes" in data:
            data["velocity"] = np.tensordot(data["coefficients"], data["modes"], 1)[..., :2]
            data |= {
                "loads": data["force"][:, None],
                "heave": 0 * data["t"],
                "body": np.zeros(len(data["wall"])),
            }
        nodes = np.stack(np.meshgrid(data["x"], data["y"]), -1)
        walls = [data["wall"][data["body"] == number] for number in np.unique(data["body"])]
        rest = data["wall_p"], data["loads"], data["heave"], data.get("wall_shear")
        return cls(float(data["nu"]), nodes, data["t"], data["velocity"].astype(float), walls, *rest)

    def settings(self) -> dict[str, Any]:
        """With the outlines and the motion in files, as a user has them."""
        folder = Path(tempfile.mkdtemp())
        bodies = [folder / f"body{number}.csv" for number in range(len(self.walls))]
        for path, wall in zip(bodies, self.walls, strict=True):
            write_columns(path, dict(zip("xy", wall.T, strict=True)))
        box = (*self.nodes[0, [0, -1], 0], *self.nodes[[0, -1], 0, 1])
        if not self.heave.any():
            return {"nu": self.nu, "box": box, "body": bodies}
        still = 0 * self.times
        write_columns(folder / "motion.csv", {"t": self.times, "x": still, "y": self.heave, "angle": still})
        return {"nu": self.nu, "box": box, "body": bodies, "motion": folder / "motion.csv"}

    def piv(
        self, stride: int = 1, clear: float = 0.06, noise: float = 0.01, spurious: float = 0.03, seed: int = 0
    ) -> Measurements:
        """Every `stride`th node, and none within `clear` of a wall."""
        chosen = np.zeros(self.nodes.shape[:2], bool)
        chosen[::stride, ::stride] = True
        return self._read(chosen, clear, noise, spurious, seed)

    def sensors(self, count: int, noise: float = 0.01, seed: int = 0) -> Measurements:
        free = np.flatnonzero(~np.isnan(self.velocity).any((0, 3)))
        chosen = np.zeros(self.nodes.shape[:2], bool)
        chosen.flat[np.random.default_rng(seed).choice(free, count, replace=False)] = True
        return self._read(chosen, 0, noise, 0, seed)

    def _read(
        self, chosen: np.ndarray, clear: float, noise: float, spurious: float, seed: int
    ) -> Measurements:
        random, places, velocity = np.random.default_rng(seed), self.nodes[chosen], self.velocity[:, chosen]
        hidden = np.isnan(velocity).any(2)
        for height in np.unique(self.heave):
            near = [Body.polygon(wall).distance(places - [0, height]) < clear for wall in self.walls]
            hidden[self.heave == height] |= np.any(near, 0)
        velocity = velocity + noise * random.standard_normal(velocity.shape)
        wild = random.random(hidden.shape) < spurious
        velocity[wild] = random.uniform(*_ANYTHING, (wild.sum(), 2))
        velocity[hidden] = np.nan
        u, v = velocity.transpose(2, 0, 1)
        return Measurements.from_arrays(
            x=places[None, :, 0], y=places[None, :, 1], t=self.times[:, None], u=u, v=v
        )

    def wall_points(self) -> np.ndarray:
        """As [t, point, (x, y, t)]."""
        wall = np.vstack(self.walls)
        return np.array(
            [
                np.c_[np.add(wall, [0, h]), np.full(len(wall), t)]
                for h, t in zip(self.heave, self.times, strict=True)
            ]
        )
