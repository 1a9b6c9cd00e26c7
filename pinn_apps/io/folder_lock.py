"""One writer at a time in a run folder."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from pinn_apps.errors import InputError

LOCK = ".run-lock"


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Refuses a folder that another run holds. The system frees the lock however its holder ends."""
    try:
        with contextlib.ExitStack() as stack:
            _take(folder / LOCK, stack)
            held = stack.pop_all()
    except BlockingIOError, FileExistsError:
        raise InputError(
            f"the folder {folder} is in use by another run: wait for it to end, or give another --out"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write to the folder {folder}: {error.strerror}") from None
    with held:
        yield


def _take(path: Path, stack: contextlib.ExitStack) -> None:
    if sys.platform == "win32":
        stack.callback(os.close, os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_TEMPORARY))
        return

    import fcntl

    while True:
        handle = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        stack.callback(os.close, handle)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:  # some cluster file systems have no locks, and runs must still work there
            break
        # Its last holder may have removed the file between our opening and locking it.
        with contextlib.suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(handle), path.stat()):
                break
    stack.callback(path.unlink, missing_ok=True)
