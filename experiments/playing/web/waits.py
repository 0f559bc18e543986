"""Work that may be slow, or may never end: an agent's move, a model's reply.

Each has a thread of its own, so one that hangs holds up no other, and a request only looks in on it.
"""

import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from agents.language.limits import concurrently
from tabletop.errors import InputError


class Wait:
    """Starts `work`, and gives it this wait.

    Attributes:
        result: What the work returned.
        failure: Why there is no result, as a player may read it.
        is_over: Whether the work has returned, has failed or has been cancelled.
    """

    def __init__(self, work: Callable[["Wait"], Any]) -> None:
        self.result: Any = None
        self.failure = ""
        self.is_over = False
        self._began = time.monotonic()
        self._stop = threading.Event()
        self._ending = threading.Lock()
        threading.Thread(target=self._run, args=(work,), name="wait", daemon=True).start()

    @property
    def seconds(self) -> int | None:
        """For how long it has lasted, or None once it is over."""
        return None if self.is_over else int(time.monotonic() - self._began)

    def cancel(self, why: str) -> None:
        """A thread cannot be killed, but a language model in it makes no further request."""
        self._end(failure=why)
        self._stop.set()

    def _run(self, work: Callable[["Wait"], Any]) -> None:
        try:
            concurrently(lambda _: self._end(work(self)), 1, 1, self._stop)
        except InputError as error:
            self._end(failure=str(error))
        except Exception:
            traceback.print_exc()
            self._end(failure="the server failed: its terminal says why")

    def _end(self, result: Any = None, failure: str = "") -> None:
        with self._ending:
            if not self.is_over:
                self.result = result
                self.failure = failure
                self.is_over = True


class Awaited(NamedTuple):
    """A route's answer: give the wait a moment to end, and then `reply` either way."""

    wait: Wait | None
    reply: Callable[[], Any]
