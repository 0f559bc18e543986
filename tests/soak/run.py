"""The soak of one game: all its tables in turn, while memory is watched."""

import mmap
import tempfile
from pathlib import Path
from types import ModuleType

import numpy as np

from tabletop import Batch, Game, InputError
from tabletop.storage.files import MEGABYTE
from tests.soak import noria, wavelength
from tests.soak.inspection import SELDOM, Breach, Inspection

GAMES = {"noria": noria, "wavelength": wavelength}
MAX_GROWTH = 32 * MEGABYTE  # a third of what one byte a step would leak in a full soak

_CORE_OPTIONS = [
    {"reward": reward, "illegal": illegal} for illegal in ("raise", "random") for reward in ("win", "score")
]
_MOST_GAMES, _FEWEST_STEPS = 256, 2000  # of a batch: in a short soak it narrows, so that its games still end


def games_of(module: ModuleType, folder: Path) -> list[Game]:
    tables = enumerate(module.tables(folder))
    return [module.make_game(**options, **_CORE_OPTIONS[number % len(_CORE_OPTIONS)]) for number, options in tables]


def has_bounds_checks(game: Game) -> bool:
    """Asks for the second row of an array of one. The row does exist, so without checks no harm is done."""
    states, one = Batch(game, 2, seed=0).states, np.ones(1, np.int64)
    try:
        game.engine.kernels.observe_many(
            states[:1], game.engine.board_bytes, one, one, np.empty((1, game.observation_size), np.float32)
        )
    except IndexError:
        return True
    return False


def resident_memory() -> int:
    """In bytes: as it stands on Linux, and at its peak on macOS."""
    try:
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
    except OSError:
        import resource  # Windows has none

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def soak(name: str, steps: int, seed: int) -> None:
    """Play at least this many steps, and print a line for each table. Raises `Breach`."""
    with tempfile.TemporaryDirectory() as folder:
        games = games_of(GAMES[name], Path(folder))
    if not has_bounds_checks(games[0]):
        raise Breach("the rules were compiled without bounds checks")
    width = min(max(steps // (len(games) * _FEWEST_STEPS), 1), _MOST_GAMES)
    length = max(-(-steps // (len(games) * width)), SELDOM)  # so that the first table compiles all that is needed
    memory: list[int] = []
    finished = 0
    for number, game in enumerate(games):
        inspection = Inspection(game, GAMES[name].invariants, width, seed * len(games) + number)
        try:
            inspection.play(length)
        except (Breach, IndexError, InputError) as error:
            raise Breach(f"{game!r}: {error}") from error
        memory.append(resident_memory())
        finished += inspection.games_finished
        print(f"{name} {number + 1}/{len(games)}: {finished:,} games, {memory[-1] / MEGABYTE:.0f} MB", flush=True)
        if memory[-1] - memory[0] > MAX_GROWTH:
            raise Breach(f"memory has grown by {(memory[-1] - memory[0]) / MEGABYTE:.0f} MB")
    growth = (memory[-1] - memory[0]) / MEGABYTE
    print(f"{name}: no breach in {len(games) * width * length:,} steps, and memory changed by {growth:+.1f} MB")
