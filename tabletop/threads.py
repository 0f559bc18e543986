"""Sharing a kernel's rows between threads."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

MAX_THREADS = 256
_ROWS_WORTH_A_THREAD = 256  # waking a thread costs about as much as stepping this many games


@functools.cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One for each process, because a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, "tabletop")


def spread(threads: int, kernel: Callable[..., Any], rows: np.ndarray, *arguments: Any) -> list[Any]:
    """The results of `kernel(part, *arguments)` over parts of `rows`."""
    parts = min(threads, len(rows) // _ROWS_WORTH_A_THREAD)
    if parts <= 1:
        return [kernel(rows, *arguments)]
    size, pool = -(-len(rows) // parts), _pool(os.getpid())
    others = [pool.submit(kernel, rows[start : start + size], *arguments) for start in range(size, len(rows), size)]
    try:
        first = kernel(rows[:size], *arguments)
    finally:
        wait(others)
    return [first, *(other.result() for other in others)]
