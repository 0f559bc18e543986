"""The life of a worker process. It imports little, so as to be out of the reach of Ctrl-C at once."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from typing import Any

from experiments.workers.signals import sigterm_as_interrupt

_stopping = threading.Event()


def start(stop: Connection, lifeline: Connection) -> None:
    """The worker gets SIGTERM when the first pipe closes, and ends with the second. A parent's death closes both."""
    if sys.platform != "win32":
        os.setsid()  # Ctrl-C then arrives once, through the parent
    os.dup2(2, 1)  # what a player prints must not mix with a command's output
    sys.stdout = sys.stderr
    # An idle worker must outlive SIGTERM, or loky would kill the others while they save.
    signal.signal(signal.SIGTERM, lambda *_: None)

    def watch() -> None:
        wait([stop])
        _stopping.set()
        signal.raise_signal(signal.SIGTERM)
        wait([lifeline])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def perform(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    with sigterm_as_interrupt():
        if _stopping.is_set():
            raise KeyboardInterrupt
        return function(*args, **kwargs)
