"""Holding an output folder, so that two commands never write to one at once."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from tabletop.errors import InputError

_LOCK, _PARTIAL = ".lock", ".*.partial"


def is_empty(folder: Path) -> bool:
    """Whether a folder is missing, or holds only what a command that was killed at its start leaves."""
    return not folder.exists() or all(path.name == _LOCK or path.match(_PARTIAL) for path in folder.iterdir())


@contextlib.contextmanager
def held(folder: Path) -> Iterator[None]:
    """Make and lock a folder, and clear away unfinished writes. The system lifts the lock if its holder dies."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: in use by another run") from None
    try:
        for partial in (*folder.glob(_PARTIAL), *folder.glob(f"checkpoints/{_PARTIAL}")):
            partial.unlink()
        yield
    finally:
        lock.release()
