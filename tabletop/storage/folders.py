"""Holding an output folder, so that two commands never write to one at once."""

import contextlib
import errno
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from tabletop.errors import InputError

_LOCK = ".lock"
_PARTIAL = ".*.partial"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOTSUP)  # as on NFS or Lustre without locking


def is_empty(folder: Path) -> bool:
    """Whether a folder is missing, or holds only what a command that was killed at its start leaves."""
    return not folder.exists() or all(path.name == _LOCK or path.match(_PARTIAL) for path in folder.iterdir())


@contextlib.contextmanager
def held(folder: Path) -> Iterator[None]:
    """Make and lock a folder, and clear away unfinished writes. The system lifts the lock if its holder dies."""
    folder.mkdir(parents=True, exist_ok=True)
    # The soft lock is a marker file, which a killed run would leave behind for ever.
    lock = FileLock(folder / _LOCK, blocking=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: in use by another run") from None
    except (OSError, NotImplementedError) as error:
        if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
            raise
        cause = "its file system gives no locks, which keep two runs out of one folder"
        raise InputError(f"{folder}: {cause}: choose another --out, or mount it with locking on") from error
    try:
        for partial in (*folder.glob(_PARTIAL), *folder.glob(f"*/{_PARTIAL}")):
            if partial.parent == folder or not (partial.parent / _LOCK).exists():  # a seed's run clears its own
                partial.unlink()
        yield
    finally:
        lock.release()
