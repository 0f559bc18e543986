"""Doing many tasks with one function: in this process, in spawned ones, or on a Ray cluster.

`multiprocessing` would run a user's script again in each worker, and cannot send what a notebook defines.
"""

import abc
import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import cloudpickle

from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError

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


def modules_behind(game: Game, players: Iterable[Player | str]) -> list[str]:
    """Where a game and its players are defined. A player that is text is `module:factory`."""
    homes = (player.partition(":")[0] if isinstance(player, str) else type(player).__module__ for player in players)
    return [type(game).__module__, game.engine.rules.__name__, game.engine.bots.__name__, *homes]


def open_pool(
    work: Work, *, workers: int, ray: str | None, modules: Sequence[str] = (), **resources: float
) -> contextlib.closing[Pool]:
    """`modules`, which `work` will import, and the `resources` of a task matter only on a cluster."""
    if ray is not None:
        from experiments.workers.ray_pool import RayPool

        return contextlib.closing(RayPool(packed(work), ray, modules, resources))
    return contextlib.closing(_Spawned(packed(work), workers) if workers > 1 else _Here(work))


def packed(work: Work) -> bytes:
    try:
        return cloudpickle.dumps(work)
    except Exception as error:
        advice = "use one worker, or name the player as module:factory"
        raise InputError(f"a player or the game cannot be sent to a worker ({error}): {advice}") from error


def unpacked(work: bytes) -> Work:
    try:
        return pickle.loads(work)
    except ImportError as error:
        raise InputError(f"a worker lacks the code of a player or of the game: {error}") from error


class _Here(Pool):
    def __init__(self, work: Work) -> None:
        self._work, self._tasks = work, deque[Any]()

    def _start(self, task: Any) -> None:
        self._tasks.append(task)

    def _next(self, patience: float | None) -> Any:
        return self._work(self._tasks.popleft())

    def close(self) -> None:
        self._tasks.clear()


class _Spawned(Pool):
    """A thread for each worker feeds it through a pipe, and replaces it if it dies."""

    def __init__(self, work: bytes, workers: int) -> None:
        self._work, self._workers = work, workers
        self._tasks, self._answers = queue.SimpleQueue[bytes | None](), queue.SimpleQueue[tuple[Any, Any]]()
        self._threads: list[threading.Thread] = []
        self._processes: list[subprocess.Popen[bytes]] = []
        self._closed, self._spawning = False, threading.Lock()

    def _start(self, task: Any) -> None:
        self._tasks.put(pickle.dumps(task))
        if len(self._threads) < self._workers:
            self._threads.append(threading.Thread(target=self._feed, daemon=True))
            self._threads[-1].start()

    def _next(self, patience: float | None) -> Any:
        result, error = self._answers.get(timeout=patience)
        if error is not None:
            raise error
        return result

    def _feed(self) -> None:
        try:
            task = self._tasks.get()
            deaths = 0
            while task is not None and deaths < ATTEMPTS and not self._closed:
                with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), self._spawn() as process:
                    assert process.stdin and process.stdout
                    _send(process.stdin, self._work)
                    while task is not None:
                        _send(process.stdin, task)
                        self._answers.put(pickle.load(process.stdout))
                        task, deaths = self._tasks.get(), 0
                deaths += 1
            self._answers.put((None, InputError(WORKER_DIED)))
        except Exception as error:
            self._answers.put((None, error))

    def _spawn(self) -> subprocess.Popen[bytes]:
        """In a session of its own, so that Ctrl-C reaches it once, through `close`."""
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with self._spawning:
            if self._closed:
                raise EOFError
            process = subprocess.Popen(command, env=os.environ | {"PYTHONPATH": path}, start_new_session=True, **pipes)
            self._processes.append(process)
            return process

    def close(self) -> None:
        """A task may catch the signal, to save its work first."""
        with self._spawning:
            self._closed = True
        try:
            for process in self._processes:
                process.terminate()
            for _ in self._threads:
                self._tasks.put(None)
            for thread in self._threads:
                thread.join()
        finally:
            for process in self._processes:
                process.kill()


def _send(pipe: IO[bytes], message: Any) -> None:
    pipe.write(cloudpickle.dumps(message))
    pipe.flush()


def serve() -> None:
    """The life of a spawned worker. It ends as soon as its parent does."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a player prints must not mix with the answers
    sys.stdout = sys.stderr
    inbox = queue.SimpleQueue[bytes]()

    def listen() -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                inbox.put(pickle.load(requests))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    sent, work = inbox.get(), None
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        while True:
            task = pickle.loads(inbox.get())
            try:
                work = work or unpacked(sent)
                _send(answers, (work(task), None))
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                _send(answers, (None, error))
    os._exit(0)
