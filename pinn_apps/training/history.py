"""The weighted losses at every step, and the events that changed them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pinn_apps.io import storage


@dataclass(repr=False)
class History:
    steps: int = 0
    losses: dict[str, list[float]] = field(default_factory=dict)  # NaN where a term was not in use
    events: list[tuple[int, str]] = field(default_factory=list)

    def __repr__(self) -> str:
        last = f", last loss {self.columns()['total'][-1]:.2e}" if self.steps else ""
        return f"<History: {self.steps} steps of {', '.join(self.losses) or 'nothing'}{last}>"

    def record(self, losses: Mapping[str, float]) -> None:
        for name in losses:
            if name not in self.losses:
                self.losses[name] = [np.nan] * self.steps
        for name, column in self.losses.items():
            column.append(losses.get(name, np.nan))
        self.steps += 1

    def columns(self) -> dict[str, np.ndarray]:
        """`step`, `total`, and each term."""
        terms = {name: np.array(column, float) for name, column in self.losses.items()}
        total = np.nansum([np.zeros(self.steps), *terms.values()], 0)
        return {"step": np.arange(1, self.steps + 1), "total": total, **terms}

    def write(self, path: storage.PathLike) -> None:
        storage.write_columns(path, self.columns())

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Entries for a model file."""
        return {
            "history.names": np.array(list(self.losses), str),
            "history.losses": np.array(list(self.losses.values()), float).reshape(
                len(self.losses), self.steps
            ),
            "history.event_steps": np.array([step for step, _ in self.events], int),
            "history.event_labels": np.array([label for _, label in self.events], str),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> History:
        names, losses, steps, labels = (
            arrays[f"history.{key}"].tolist() for key in ("names", "losses", "event_steps", "event_labels")
        )
        return cls(
            arrays["history.losses"].shape[1],
            dict(zip(names, losses, strict=True)),
            list(zip(steps, labels, strict=True)),
        )
