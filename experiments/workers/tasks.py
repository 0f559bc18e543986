"""What every pool shares: its interface, and how its work is sent."""

import abc
import pickle
import queue
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import cloudpickle

from tabletop.errors import InputError, InputWarning

Work = Callable[[Any], Any]
ATTEMPTS = 3  # at a task whose worker dies
WORKER_DIED = f"a worker died {ATTEMPTS} times on one task: it crashed, was killed or ran out of memory"


class Pool(abc.ABC):
    """A task may be done twice, if its worker dies. Only one result comes back."""

    pending = 0

    def submit(self, task: Any) -> None:
        self._start(task)
        self.pending += 1

    def results(self, within: float | None = None) -> Iterator[Any]:
        """In the order of finishing, until none is pending or `within` seconds have passed."""
        started = time.monotonic()
        while self.pending:
            try:
                result = self._next(within and max(started + within - time.monotonic(), 0))
            except queue.Empty:
                return
            self.pending -= 1
            yield result

    @abc.abstractmethod
    def _start(self, task: Any) -> None: ...

    @abc.abstractmethod
    def _next(self, patience: float | None) -> Any:
        """The next result. Raises what its task raised, or `queue.Empty`."""

    @abc.abstractmethod
    def close(self) -> None:
        """Stop all work, and leave no process behind."""


def packed(work: Any) -> bytes:
    try:
        return cloudpickle.dumps(work)
    except Exception as error:
        advice = "use one worker, or name the player as module:factory"
        raise InputError(f"a player or the game cannot be sent to a worker ({error}): {advice}") from error


def unpacked(work: bytes) -> Any:
    warnings.simplefilter("ignore", InputWarning)  # the parent has given each one
    try:
        return pickle.loads(work)
    except ImportError as error:
        raise InputError(f"a worker lacks the code of a player or of the game: {error}") from error
