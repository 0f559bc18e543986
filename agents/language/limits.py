"""How hard a language model is pressed, and the threads that press it."""

import numbers
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from tabletop.errors import InputError, brief, whole_number

CONCURRENCY, RETRIES, TIMEOUT = 8, 2, 120.0
_GRACE = 10.0  # seconds after an interruption, in which replies that are already paid for may still arrive


@dataclass(frozen=True)
class Limits:
    """None leaves a limit to the player."""

    concurrency: int | None = None  # requests at once
    retries: int | None = None  # after a refused reply
    timeout: float | None = None  # seconds for one request
    max_tokens: int | None = None  # in one reply

    def __post_init__(self) -> None:
        if self.concurrency is not None:
            whole_number("concurrency", self.concurrency, 1, 1000)
        if self.retries is not None:
            whole_number("retries", self.retries, 0, 100)
        if self.max_tokens is not None:
            whole_number("max_tokens", self.max_tokens, 1, 10_000_000)
        is_number = isinstance(self.timeout, numbers.Real) and not isinstance(self.timeout, bool)
        if self.timeout is not None and not (is_number and 0 < self.timeout <= 86_400):
            raise InputError(f"timeout must be a number of seconds, above 0 and up to a day, not {brief(self.timeout)}")


def concurrently(work: Callable[[int], None], count: int, limit: int, stop: threading.Event) -> None:
    """Call `work` on each row. The first error sets `stop`, and is raised once the calls under way have returned."""
    rows, errors = iter(range(count)), []

    def take_rows() -> None:
        try:
            while not stop.is_set() and (row := next(rows, None)) is not None:
                work(row)
        except BaseException as error:
            errors.append(error)
            stop.set()

    # An executor's threads would keep an interrupted program waiting for a server that hangs.
    threads = [threading.Thread(target=take_rows, daemon=True) for _ in range(min(limit, count))]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        stop.set()
        deadline = time.monotonic() + _GRACE
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(max(deadline - time.monotonic(), 0))
    if errors:
        raise errors[0]
