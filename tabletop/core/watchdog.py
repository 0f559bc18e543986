"""Saying who is being waited for, when a player takes long over one decision."""

import contextlib
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator

from numba.core import event

PATIENCE = 20.0  # seconds
Wait = tuple[str, float]  # for whom, and since when by `time.monotonic`


class _Compiler(event.Listener):
    """The time that numba takes is no player's."""

    depth, ended = 0, -math.inf

    def on_start(self, _: event.Event) -> None:
        self.depth += 1

    def on_end(self, _: event.Event) -> None:
        self.depth, self.ended = max(self.depth - 1, 0), time.monotonic()


@contextlib.contextmanager
def watching(current: Callable[[], Wait | None], patience: float) -> Iterator[None]:
    """Poll `current` from a thread. A wait of `patience` gets a line on stderr, then one twice as long, and so on."""
    done, compiler = threading.Event(), _Compiler()

    def watch() -> None:
        told: dict[str, float] = {}
        while not done.wait(patience / 20):
            if (wait := current()) is None or compiler.depth:
                continue
            who, seconds = wait[0], time.monotonic() - max(wait[1], compiler.ended)
            if seconds >= max(patience, 2 * told.get(who, 0)):
                print(f"tabletop: still waiting for {who}, after {seconds:.0f} s", file=sys.stderr, flush=True)
                told[who] = seconds

    threading.Thread(target=watch, daemon=True).start()
    try:
        with event.install_listener("numba:compile", compiler):
            yield
    finally:
        done.set()


def waiting_for(who: str, patience: float) -> contextlib.AbstractContextManager[None]:
    """Like `watching`, for one wait that starts now."""
    wait = who, time.monotonic()
    return watching(lambda: wait, patience)
