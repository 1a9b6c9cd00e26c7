"""The optimisers that a recipe's stage can name. Each is built from the model and the stage's options."""

import math
from collections.abc import Callable
from typing import Any

import torch

from pinn_apps.training.optimisers.lbfgs import Lbfgs
from pinn_apps.training.optimisers.levenberg_marquardt import LevenbergMarquardt
from pinn_apps.training.optimisers.soap import Soap


def _adam(model: Any, rate: float = 1e-3) -> torch.optim.Optimizer:
    return torch.optim.Adam(model.trainable(), lr=rate)


def _soap(
    model: Any,
    rate: float = 3e-3,
    momentum: float = 0.95,
    memory: float = 0.99,
    refresh: int = 10,
    recent: float | None = None,
    newest: float = 0.0,
    limit: float = math.inf,
    first: float = 1.0,
) -> torch.optim.Optimizer:
    return Soap(model.trainable(), rate, momentum, memory, refresh, recent, newest, limit, first)


OPTIMISERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": _adam,
    "l-bfgs": Lbfgs,
    "levenberg-marquardt": LevenbergMarquardt,
    "soap": _soap,
}
