"""Doing many tasks with one function: in this process, in others on this machine, or on a Ray cluster."""

import contextlib
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from experiments.workers.cluster import Cluster
from experiments.workers.processes import Processes
from experiments.workers.tasks import Pool, Work, packed
from tabletop.core.game import Game
from tabletop.core.players import Player


def modules_behind(game: Game, players: Iterable[Player | str]) -> list[str]:
    """Where a game and its players are defined. A player that is text is `module:factory`."""
    homes = (player.partition(":")[0] if isinstance(player, str) else type(player).__module__ for player in players)
    return [type(game).__module__, game.engine.rules.__name__, game.engine.bots.__name__, *homes]


def open_pool(
    work: Work, *, workers: int, ray: str | None, modules: Sequence[str] = (), threads: int = 1, device: str = "cpu"
) -> contextlib.closing[Pool]:
    """`modules`, which `work` will import, and the `threads` and `device` of a task matter only on a cluster."""
    if ray is not None:
        return contextlib.closing(Cluster(packed(work), ray, modules, threads, device))
    return contextlib.closing(Processes(packed(work), workers) if workers > 1 else _Here(work))


class _Here(Pool):
    def __init__(self, work: Work) -> None:
        self._work, self._tasks = work, deque[Any]()

    def _start(self, task: Any) -> None:
        self._tasks.append(task)

    def _next(self, patience: float | None) -> Any:
        return self._work(self._tasks.popleft())

    def close(self) -> None:
        self._tasks.clear()
