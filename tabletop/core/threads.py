"""Sharing a kernel's rows between threads."""

import functools
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

MAX_THREADS = 256
# The fewest rows in a part that repay handing it over, for a kernel that plays games and for one that only reads them.
_LEAST_ROWS, _LEAST_LIGHT_ROWS = 512, 4096
_PARTS_A_THREAD = 8


@functools.cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One for each process, because a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, "tabletop")


def spread(
    threads: int, kernel: Callable[..., Any], rows: np.ndarray, *arguments: Any, light: bool = False
) -> list[Any]:
    """The results of `kernel(part, *arguments)` over parts of `rows`, in any order.

    Each thread takes a part whenever it is free, so one that wakes late or has a slower core holds nobody up.
    """
    count = min(threads * _PARTS_A_THREAD, len(rows) // (_LEAST_LIGHT_ROWS if light else _LEAST_ROWS))
    if threads == 1 or count <= 1:
        return [kernel(rows, *arguments)]
    size = -(-len(rows) // count)
    parts, results = deque(rows[start : start + size] for start in range(0, len(rows), size)), []

    def work(take: Callable[[], np.ndarray]) -> None:
        while True:
            try:
                part = take()
            except IndexError:
                return
            results.append(kernel(part, *arguments))

    # From opposite ends, so that a game tends to stay in one core's cache.
    helpers = [_pool(os.getpid()).submit(work, parts.pop) for _ in range(min(threads, count) - 1)]
    try:
        work(parts.popleft)
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return results
