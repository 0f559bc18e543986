"""Processes on this machine. loky sends what a notebook defines, and never runs a user's script again."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from concurrent.futures import wait as wait_for
from multiprocessing import Pipe, resource_tracker
from typing import Any

import loky
from loky.backend import resource_tracker as loky_tracker

from experiments.workers import worker
from experiments.workers.sending import call_packed, packed

_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # a file in the current folder must not hide a module
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # a player that loads a large model is no leak
}


class Processes(Executor):
    """A worker's death breaks every task under way. The next `submit` starts new workers."""

    def __init__(self, workers: int) -> None:
        if os.name == "posix":  # loky would start these without our settings, and they fuss if we are killed
            with environment(_ENVIRONMENT | {"PYTHONWARNINGS": "ignore"}):
                resource_tracker.ensure_running()
                loky_tracker.ensure_running()
        stop, self._stop = Pipe(duplex=False)
        lifeline, self._lifeline = Pipe(duplex=False)
        self._new_executor = functools.partial(
            loky.ProcessPoolExecutor,
            workers,
            initializer=worker.start,
            initargs=(stop, lifeline),
            env=_ENVIRONMENT,
        )
        self._executor = self._new_executor()
        self._packed = functools.cache(packed)
        self._unfinished: set[Future[Any]] = set()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        call = (worker.perform, call_packed, self._packed(function), *args)
        try:
            future = self._executor.submit(*call, **kwargs)
        except BrokenExecutor:
            self._executor.shutdown(kill_workers=True)
            self._executor = self._new_executor()
            future = self._executor.submit(*call, **kwargs)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `wait`, each task under way gets SIGTERM, and time to save. A second Ctrl-C ends that time."""
        try:
            if wait:
                self._stop.close()
                wait_for(self._unfinished.copy())
        finally:
            self._executor.shutdown(kill_workers=True)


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
