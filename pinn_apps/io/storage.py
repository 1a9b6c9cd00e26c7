"""Files of a run folder: written whole or not at all, and read without pickle."""

import contextlib
import csv
import json
import math
import os
import uuid
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pydantic_core

from geometry.files import MOST_BYTES, PathLike
from pinn_apps.errors import InputError
from pinn_apps.io import migrations

MODEL_FILE, RESULT_FILE = "model.npz", "result.json"
PARTIAL = ".partial-"  # begins the name of anything that is still being written

_BLOCK_ROWS = 10_000


@contextlib.contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """A temporary path with the same suffix, which replaces `path` once the block ends without error."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL}{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def to_json(value: Any) -> str:
    """Strict JSON: NumPy values become plain ones, and NaN and infinities become null."""
    return json.dumps(_plain(value), indent=2, allow_nan=False)


def write_json(path: PathLike, value: Any) -> None:
    write_text(path, to_json(value) + "\n")


def write_columns(path: PathLike, columns: Mapping[str, np.ndarray]) -> None:
    """A CSV file of numeric columns, each number in the fewest digits that read back exactly."""
    write_parts(path, list(columns), [columns.values()])


def write_parts(path: PathLike, names: Sequence[str], parts: Iterable[Iterable[np.ndarray]]) -> None:
    """As `write_columns`, for a table too large to hold. Each part has a column for each of the names."""
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(names)
        for part in parts:
            arrays = [np.asarray(column) for column in part]
            for start in range(0, max(map(len, arrays)), _BLOCK_ROWS):
                rows = zip(*(array[start : start + _BLOCK_ROWS].tolist() for array in arrays), strict=True)
                # This JSON encoder spells numbers five times faster than Python, pandas or numpy.savetxt.
                text = pydantic_core.to_json(rows).decode()[2:-2].replace("],[", "\n")
                file.write(text.replace("NaN", "nan").replace("Infinity", "inf") + "\n")


def write_model(folder: PathLike, kind: str, facts: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    """All that `pinn_apps.load` needs, in one file, so that its parts cannot come from different runs."""
    header = to_json({"format": migrations.current_format(kind), "kind": kind, **facts})
    with atomic(Path(folder) / MODEL_FILE) as partial:
        # The header comes last, so that a damaged list of contents cannot lose an array and keep it.
        np.savez(partial, allow_pickle=False, **arrays, header=np.array(header))


def read_model(folder: PathLike, kind: str | None = None) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The facts and arrays that `write_model` stored, in the current format.

    They are refused unless they are of `kind`, if one is given.
    """
    path = Path(folder) / MODEL_FILE
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {MODEL_FILE}")
    arrays = read_arrays(path)
    try:
        facts = json.loads(str(arrays.pop("header")))
        found = facts.get("kind")
        current = migrations.current_format(found)
        newer = facts["format"] > current
        if not newer:
            migrations.migrate(facts, arrays)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged or is not a pinn-apps model") from error
    if newer:
        raise InputError(
            f"{path} has format {facts['format']}, and this release reads up to {current}: upgrade pinn-apps"
        )
    if kind is not None and found not in (kind, f"windowed {kind}"):
        raise InputError(f"{folder} holds a {found} run, not a {kind} run")
    return facts, arrays


def read_arrays(path: PathLike) -> dict[str, np.ndarray]:
    """The arrays in an `.npz` file, each checked against its checksum."""
    arrays = {}
    try:
        with zipfile.ZipFile(path) as archive:
            require_unpackable(path, sum(member.file_size for member in archive.infolist()))
            for name in archive.namelist():
                with archive.open(name) as file:
                    if name.endswith(".npy"):
                        arrays[name[:-4]] = np.lib.format.read_array(file, allow_pickle=False)
                    file.read()  # zipfile checks only on reaching the end, which a damaged shape may not
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and NumPy's header parser each raise several kinds
        raise InputError(f"{path} is damaged or is not an .npz file of plain arrays: {error}") from None
    return arrays


def require_unpackable(path: PathLike, size: int) -> None:
    """Refuse a compressed file that would unpack to `size` bytes, if that is over the limit."""
    if size > MOST_BYTES:
        raise InputError(f"{path} unpacks to more than {MOST_BYTES // 10**6:,} MB, which is the limit")


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
