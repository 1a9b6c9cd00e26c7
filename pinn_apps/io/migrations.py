"""How a stored model of an earlier format becomes one of today's.

Each kind of model has a chain: its first step turns format 1 into 2, the next 2 into 3, and so on. Adding a
step raises the format that the kind is written in. A step changes the facts and the arrays in place. It
uses no class of the package, since those change and the old format does not.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Facts = dict[str, Any]
Arrays = dict[str, np.ndarray]


def _separate_verdicts(facts: Facts, arrays: Arrays) -> None:
    """Format 1 had one verdict for velocity and pressure, no figure for the pressure, and no screening."""
    result = facts["result"]
    doubt = result["doubt"] or "these readings and equations do not determine it"
    result |= {
        "pressure_error": None,
        "pressure_error_parts": {},
        "pressure_doubt": None if result["pressure_trusted"] else doubt,
        "pressure_trusted_share": None,
        "pressure_includes_turbulence": bool(result["pressure_gauge"])
        and result["closure"] in ("field", "constant"),
        "outliers": 0,
        "pooled_frames": None,
    }


def _more_shock_inputs(facts: Facts, arrays: Arrays) -> None:
    """The transonic network of format 1 lacked the last four of its inputs."""
    if "weights.layer.entropy" in arrays:
        arrays["weights.layers.0"] = np.insert(arrays["weights.layers.0"], [-1] * 4, 0, axis=0)


CHAINS: dict[str, list[Callable[[Facts, Arrays], None]]] = {
    "cascade": [_more_shock_inputs],
    "placement": [],  # its pilot is a reconstruction, with a format of its own
    "reconstruction": [_separate_verdicts],
}


def current_format(kind: str) -> int:
    return 1 + len(CHAINS.get(kind, ()))


def migrate(facts: Facts, arrays: Arrays) -> None:
    """Bring a model up to the current format of its kind."""
    if facts["format"] < 1:
        raise ValueError(f"there is no format {facts['format']}")
    for step in CHAINS.get(facts["kind"], [])[facts["format"] - 1 :]:
        step(facts, arrays)
        facts["format"] += 1
