"""Filling the cache of compiled code ahead of time, by using each part of a game once."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

import loky
import numba
import numpy as np

from agents.networks.actions import forced_actions
from agents.networks.dense import Network
from agents.search.hooks import check_hooks
from agents.search.master import MasterPlayer, ValueNetwork
from agents.search.mcts import SearchPlayer
from agents.search.value import shapes
from experiments.games import PACKAGES, find_game
from experiments.training.config import from_mapping
from experiments.training.request import Request
from experiments.training.resolve import new_plan
from experiments.workers.executors import completed, open_executor
from tabletop.compiled import cache
from tabletop.core.batch import Batch
from tabletop.core.game import Game
from tabletop.core.players import HeuristicPlayer
from tabletop.core.state import State
from tabletop.errors import InputError, whole_number

_MAX_WORKERS = 1024


class _Task(NamedTuple):
    part: str
    use: Callable[[Game], None]
    game: Game


def compile(*games: str | Game, workers: int | None = None) -> dict[str, list[str]]:
    """Compile now all that would otherwise be compiled on first use. What is in the cache already is only loaded.

    Args:
        *games: Each a game or its name. By default both of the project's. A game's options make no difference.
        workers: Processes. By default there is one for each core.

    Returns:
        By each game's name, the parts that are now in the cache. Training is among them if torch is installed.

    Raises:
        InputError: An argument is wrong, or the cache cannot be written.
    """
    if workers is None:
        workers = loky.cpu_count()
    workers = whole_number("workers", workers, 1, _MAX_WORKERS)
    by_name = {game.name: game for game in map(find_game, games or PACKAGES)}
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        raise InputError("nothing can be compiled while NUMBA_DISABLE_JIT is set")
    _check_cache()
    # A worker keeps the rules that it has read, so a game's parts go together. Training uses several of them.
    tasks = [task for game in by_name.values() for task in _playing_tasks(game)]
    if find_spec("torch"):
        tasks += [task for game in by_name.values() for task in _training_tasks(game)]
    workers = min(workers, len(tasks))
    with open_executor(workers=workers) as executor:
        list(completed(executor, _perform, tasks, workers))
    return {name: [task.part for task in tasks if task.game is game] for name, game in by_name.items()}


def _playing_tasks(game: Game) -> list[_Task]:
    game.check_numeric()
    tasks = [_Task("rules", _use_rules, game)]
    if _has_hooks(game):
        tasks.append(_Task("master", _use_master, game))
    tasks.append(_Task("mcts", _use_mcts, game))
    tasks.append(_Task("scripts", _use_scripts, game))
    tasks.append(_Task("networks", _use_networks, game))
    return tasks


def _training_tasks(game: Game) -> list[_Task]:
    tasks = [_Task("ppo", _use_ppo, game)]
    if _has_hooks(game):
        tasks.append(_Task("td", _use_td, game))
    return tasks


def _has_hooks(game: Game) -> bool:
    try:
        check_hooks(game)
    except InputError:
        return False
    return True


def _perform(task: _Task) -> None:
    task.use(task.game)
    _check_cache()


def _check_cache() -> None:
    if cache.faults:
        cause = cache.faults[0]
        raise InputError(f"compiled code cannot be kept ({cause}): set NUMBA_CACHE_DIR to a folder that can be written")


def _use_rules(game: Game) -> None:
    state = game.from_dict(game.new(0).to_dict())
    state.view(0)
    state.apply(state.legal_actions()[0])
    state.returns()
    state.scores()
    batch = Batch(game, 2, seed=0)
    batch.step(batch.random_actions())
    batch.observe(0)
    game.engine.kernels.play_out(state.data, game.engine.board_bytes, batch.seeds[:0])


def _use_scripts(game: Game) -> None:
    HeuristicPlayer(game, next(iter(game.styles))).act(game.new(0).view(0))


def _untrained(game: Game) -> Network:
    sizes = [game.observation_size, 2, game.num_actions + 1]
    return Network.untrained(sizes, np.random.default_rng(0))


def _use_networks(game: Game) -> None:
    _untrained(game).player(sample=True).act(game.new(0).view(0))
    forced_actions(game.new(0).view(0).action_mask)


def _use_mcts(game: Game) -> None:
    view = _first_choice(game).view(0)
    SearchPlayer(game, 2).act(view)
    SearchPlayer(game, 2, _untrained(game)).act(view)


def _use_master(game: Game) -> None:
    value = ValueNetwork({name: np.zeros(shape) for name, shape in shapes(game).items()})
    MasterPlayer(value, policy=_untrained(game)).best_turn(_first_choice(game))


def _first_choice(game: Game) -> State:
    """A search may skip a forced move."""
    state = game.new(0)
    while len(state.legal_actions()) == 1:
        following = state.clone()
        following.apply(state.legal_actions()[0])
        if following.is_over:
            break
        state = following
    return state


def _use_ppo(game: Game) -> None:
    _warm_up(game, "ppo")


def _use_td(game: Game) -> None:
    _warm_up(game, "td")


def _warm_up(game: Game, algorithm: str) -> None:
    config = from_mapping({"algorithm": algorithm}, "compile")
    job = new_plan(Request(game, [config], {})).job
    job.algorithm(replace(job.setup(), device="cpu")).warm_up()
