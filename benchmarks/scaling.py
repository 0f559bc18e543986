"""What a batch costs as it grows, and what a game costs to start."""

import functools
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc

from benchmarks.engine import batch_work
from benchmarks.timing import Case
from tabletop.core.batch import Batch
from tabletop.core.game import Game

SIZES = (1_000, 10_000, 100_000)


def scaling_cases(game: Game) -> list[Case]:
    names = {size: f"{game.name} batch of {size:,}" for size in SIZES}
    cases = [Case(name, functools.partial(batch_work, game, size)) for size, name in names.items()]
    return cases + [
        Case(f"{names[size]}, 2 threads", functools.partial(batch_work, game, size, 2), (names[size],), cores=2)
        for size in SIZES[1:]
    ]


def costs(game: Game) -> dict[str, float]:
    found = {f"{game.name} bytes a game, batch of {size:,}": _bytes_a_game(game, size) for size in SIZES}
    with tempfile.TemporaryDirectory() as cache:
        for start in ("cold", "warm"):
            found[f"{game.name} seconds to the first step, {start}"] = _start_seconds(game, cache)
    return found


def _bytes_a_game(game: Game, size: int) -> float:
    tracemalloc.start()
    try:
        batch = Batch(game, size, seed=0)
        batch.step(batch.random_actions())
        return tracemalloc.get_traced_memory()[1] / size
    finally:
        tracemalloc.stop()


def _start_seconds(game: Game, cache: str) -> float:
    """From the start of Python to a batch's first step, with this folder for numba's cache."""
    program = (
        f"from tabletop import Batch; from {type(game).__module__} import {type(game).__name__} as Game;"
        "batch = Batch(Game(), 1024); batch.step(batch.random_actions())"
    )
    settings = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": os.pathsep.join(sys.path)}
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", program], env=settings, check=True, capture_output=True)
    return time.perf_counter() - start
