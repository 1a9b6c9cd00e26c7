"""Finished jobs on disk, each under a key made from everything that decides its result."""

import contextlib
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pinn_apps.errors import InputError
from pinn_apps.io import storage
from pinn_apps.io.folder_lock import locked
from pinn_apps.io.own_inputs import require_spared
from pinn_apps.studies.code_digest import libraries, own_code

FAILED = "failed"
_KIND = "study job"
_JOBS = "finished-jobs"


@dataclass(frozen=True)
class Outcome:
    """What a job gives: plain values for its row of the table, and any arrays for figures or other jobs."""

    row: Mapping[str, Any]
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def failure(cls, reason: str) -> Outcome:
        return cls({"status": FAILED, "reason": reason})

    @property
    def failed(self) -> bool:
        return self.row.get("status") == FAILED


def key_of(*parts: Any) -> str:
    """A digest of plain values, arrays and bytes. Any change to the code that computes gives another."""

    def digest(value: Any) -> str:
        return hashlib.sha256(value if isinstance(value, bytes) else np.asarray(value).tobytes()).hexdigest()

    return digest(json.dumps([own_code(), libraries(), *parts], sort_keys=True, default=digest).encode())[:24]


def default_folder(name: str, identity: object) -> Path:
    """Under runs/, and the same for the same `identity`, so that the same command resumes."""
    return Path("runs") / f"{name}-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:6]}"


class Store:
    """The finished jobs of the study in `folder`."""

    def __init__(self, folder: storage.PathLike) -> None:
        self.folder = Path(folder)

    @contextlib.contextmanager
    def claimed(
        self,
        files: Sequence[str],
        overwrite: bool = False,
        keys: Iterable[str] = (),
        inputs: Iterable[storage.PathLike] = (),
    ) -> Iterator[None]:
        """Hold the folder. Unless it is a study's already, refuse to replace any of `files`.

        `overwrite` allows that, and drops the stored jobs among `keys`. `inputs` are never replaced.
        """
        require_spared(inputs, self.folder, files)
        jobs = self.folder / _JOBS
        taken = [name for name in files if (self.folder / name).exists()]
        if taken and not (overwrite or jobs.is_dir()):
            raise InputError(
                f"the folder {self.folder} holds a {taken[0]} that no study wrote: "
                "add --overwrite, or give another --out"
            )
        with contextlib.ExitStack() as stack:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(locked(self.folder))
                jobs.mkdir(exist_ok=True)
            except OSError as error:
                raise InputError(f"cannot write to the folder {self.folder}: {error.strerror}") from None
            for key in keys if overwrite else ():
                (jobs / key / storage.MODEL_FILE).unlink(missing_ok=True)
            yield

    def put(self, key: str, outcome: Outcome) -> None:
        storage.write_model(self.folder / _JOBS / key, _KIND, {"row": outcome.row}, outcome.arrays)

    def get(self, key: str) -> Outcome | None:
        """None if the job has not finished, or its file is damaged: either way it is to be done."""
        try:
            facts, arrays = storage.read_model(self.folder / _JOBS / key, _KIND)
        except InputError:
            return None
        return Outcome(facts["row"], arrays)

    def rows(
        self, keys: Iterable[str], usable: Callable[[Outcome], bool] = bool
    ) -> dict[str, Mapping[str, Any]]:
        """Of those that are finished."""
        return {key: outcome.row for key in keys if (outcome := self.get(key)) and usable(outcome)}
