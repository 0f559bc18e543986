"""The start of a worker process. It imports little, so as to be out of the reach of Ctrl-C at once."""

import os
import signal
import sys
import threading
from multiprocessing.connection import Connection, wait


def start(stop: Connection, end: Connection) -> None:
    """The worker gets SIGTERM when the first pipe closes, and ends with the second. A parent's death closes both."""
    if sys.platform != "win32":
        os.setsid()  # Ctrl-C then arrives once, through the pool
    os.dup2(2, 1)  # what a player prints must not mix with a command's output
    sys.stdout = sys.stderr

    def watch() -> None:
        wait([stop])
        signal.raise_signal(signal.SIGTERM)
        wait([end])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
