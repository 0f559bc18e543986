"""A pool of processes on this machine. loky sends what a notebook defines, and never runs a user's script again."""

import contextlib
import functools
import os
import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing import Pipe, resource_tracker
from typing import Any

from loky.backend import resource_tracker as loky_tracker
from loky.process_executor import ProcessPoolExecutor, TerminatedWorkerError

from experiments.workers import worker
from experiments.workers.tasks import ATTEMPTS, WORKER_DIED, Pool, unpacked
from tabletop.errors import InputError

_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # a file in the current folder must not hide a module
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # a player that loads a large model is no leak
}
_unpacked_once = functools.cache(unpacked)
_kept = b""  # in a worker: the work, which is sent once


class Processes(Pool):
    """Each worker has an executor to itself, and a thread to wait on it, since one death ends a whole executor."""

    def __init__(self, work: bytes, workers: int, attempts: int = ATTEMPTS) -> None:
        self._work, self._attempts, self._threads = work, attempts, ThreadPoolExecutor(workers)
        self._executors: dict[int, ProcessPoolExecutor] = {}  # by thread
        self._done = queue.SimpleQueue[Future[Any]]()
        (stop, self._stop), (end, self._end) = Pipe(duplex=False), Pipe(duplex=False)
        self._start_worker = functools.partial(worker.start, stop, end)
        if os.name == "posix":  # helpers that loky would start without our settings, and that fuss if we are killed
            with environment(_ENVIRONMENT | {"PYTHONWARNINGS": "ignore"}):
                resource_tracker.ensure_running()
                loky_tracker.ensure_running()

    def _start(self, task: Any) -> None:
        self._threads.submit(self._attempt, task).add_done_callback(self._done.put)

    def _next(self, patience: float | None) -> Any:
        return self._done.get(timeout=patience).result()

    def _attempt(self, task: Any) -> Any:
        thread = threading.get_ident()
        for _ in range(self._attempts):
            with contextlib.suppress(TerminatedWorkerError):
                if thread not in self._executors:
                    self._executors[thread] = ProcessPoolExecutor(1, initializer=self._start_worker, env=_ENVIRONMENT)
                    self._executors[thread].submit(_keep, self._work).result()
                return self._executors[thread].submit(_perform, task).result()
            del self._executors[thread]
            if self._stop.closed:
                break
        raise InputError(WORKER_DIED)

    def close(self) -> None:
        """A task may catch SIGTERM, to save its work first. A second Ctrl-C does not wait for that."""
        try:
            self._stop.close()
            self._threads.shutdown(cancel_futures=True)
        finally:
            for executor in list(self._executors.values()):
                executor.shutdown(kill_workers=True)

    def kill(self) -> None:
        """Close, without waiting for any task."""
        self._end.close()
        self.close()


@contextlib.contextmanager
def environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def _keep(work: bytes) -> None:
    global _kept
    _kept = work


def _perform(task: Any) -> Any:
    return _unpacked_once(_kept)(task)
