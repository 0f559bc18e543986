"""How hard a language model is pressed, and the threads that press it."""

import contextvars
import numbers
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from tabletop.errors import InputError, brief, whole_number

CONCURRENCY = 8
RETRIES = 2
TIMEOUT = 120.0

_STOP: contextvars.ContextVar[threading.Event | None] = contextvars.ContextVar("stop", default=None)


class _Stopped(BaseException):
    """Ends a thread whose work has been called off. It is no error of a player's."""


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


def pause(seconds: float) -> None:
    """Wait before a request. In a thread of `concurrently` that has been told to stop, none is made."""
    stop = _STOP.get()
    if stop is None:
        time.sleep(seconds)
    elif stop.wait(seconds):
        raise _Stopped


def concurrently(work: Callable[[int], None], count: int, limit: int, stop: threading.Event) -> None:
    """Call `work` on each row. An error or an interruption sets `stop`, and is raised once the calls have returned.

    The replies under way are paid for, so only a second interruption gives them up.
    """
    rows = iter(range(count))
    errors: list[BaseException] = []

    def take_rows(done: threading.Event) -> None:
        _STOP.set(stop)
        try:
            while not stop.is_set() and (row := next(rows, None)) is not None:
                work(row)
        except _Stopped:
            pass
        except BaseException as error:
            errors.append(error)
            stop.set()
        finally:
            done.set()

    # An executor's threads would keep a program waiting after a second interruption. And an interrupted `join` takes
    # its thread for finished, so each thread says so itself.
    started = []
    try:
        for _ in range(min(limit, count)):
            done = threading.Event()
            thread = threading.Thread(target=take_rows, args=(done,), daemon=True)
            started.append((thread, done))
            thread.start()
        for _, done in started:
            done.wait()
    except BaseException:
        stop.set()
        under_way = [done for thread, done in started if thread.ident is not None]
        if not all(done.wait(0.5) for done in under_way):
            print("Waiting for the replies that are under way. Ctrl-C again gives them up.", file=sys.stderr)
        for done in under_way:
            done.wait()
        raise
    if errors:
        raise errors[0]
