"""Choosing where tasks are done, and trying a task again when its worker dies."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import Any, TypeVar

from experiments.workers.cluster import Cluster
from experiments.workers.processes import Processes
from experiments.workers.sending import ATTEMPTS, WORKER_DIED
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError

_SECONDS_TO_WAIT = 5
Task = TypeVar("Task")
Result = TypeVar("Result")


class _ThisProcess(Executor):
    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*args, **kwargs))
        return future


@contextlib.contextmanager
def open_executor(
    *,
    workers: int = 1,
    ray: str | None = None,
    modules: Sequence[str] = (),
    threads: int = 1,
    device: str = "cpu",
    tasks_save: bool = False,
) -> Iterator[Executor]:
    """Leaving it stops all work, and leaves no process behind.

    Args:
        workers: Processes on this machine. One means this process itself.
        ray: The address of a cluster, to use instead.
        modules: Those that the tasks will import. This and the next two matter only on a cluster.
        threads: What one task needs.
        device: What one task needs.
        tasks_save: Whether a task on this machine saves its work when it gets SIGTERM, and so is waited for.
    """
    executor: Executor
    if ray is not None:
        executor = Cluster(ray, modules, threads, device)
    elif workers > 1:
        executor = Processes(workers)
    else:
        executor = _ThisProcess()
    try:
        yield executor
    finally:
        executor.shutdown(wait=tasks_save)


def completed(
    executor: Executor,
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    at_once: int,
    meanwhile: Callable[[], object] | None = None,
) -> Iterator[Result]:
    """The result of each task, in the order of finishing. If `tasks` is a deque, the caller may add to it meanwhile.

    `meanwhile` is called every few seconds, and whenever a task has finished.
    """
    waiting = tasks if isinstance(tasks, deque) else deque(tasks)
    running: dict[Future[Result], tuple[Task, int]] = {}  # with the number of the attempt
    while True:
        while waiting and len(running) < at_once:
            task = waiting.popleft()
            running[executor.submit(work, task)] = (task, 1)
        if not running:
            return
        done = wait(running, _SECONDS_TO_WAIT, FIRST_COMPLETED).done
        if meanwhile:
            meanwhile()
        for future in done:
            task, attempt = running.pop(future)
            if not isinstance(future.exception(), BrokenExecutor):
                yield future.result()
            elif attempt < ATTEMPTS:
                running[executor.submit(work, task)] = (task, attempt + 1)
            else:
                raise InputError(WORKER_DIED) from future.exception()


def modules_behind(game: Game, players: Iterable[Player]) -> list[str]:
    """Where a game and these players are defined."""
    homes = [type(player).__module__ for player in players]
    return [type(game).__module__, game.engine.rules.__name__, game.engine.bots.__name__, *homes]
