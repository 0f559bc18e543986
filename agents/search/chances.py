"""Every seat's chance of winning from a position.

A value network flatters the seat that has just moved. So the game is played on for whole rounds, and the forecasts
after all those turns are averaged. Every seat then has an equal say, and neighbouring positions share most of them.

A few play-outs begin with the search's best turn. With none, a strong mover's chance rises at each of its turns.
With many, a weak mover's falls.
"""

import numpy as np

from agents.networks.dense import PolicyNetwork
from agents.search.candidates import child_seeds, ends_of
from agents.search.playouts import Playouts
from agents.search.value import Planner
from tabletop.compiled.records import NOBODY
from tabletop.core.game import Game

_PLAYOUTS = 32  # with fewer, their luck makes a chance swing from turn to turn
_QUICK_PLAYOUTS = 16  # at width 1
_AFTER_THE_BEST_TURN = 3 / 16  # the share of the play-outs
_TURNS = {2: 8, 3: 9}  # by number of players; with more, two rounds
_TEMPERATURE = 0.7


def chances_of(
    planner: Planner,
    policy: PolicyNetwork | None,
    game: Game,
    states: np.ndarray,
    ends: np.ndarray,
    aims: np.ndarray,
    width: int,
) -> np.ndarray:
    """[positions, seats]. `ends` are the states after the best turns. A best turn that ends the game decides it."""
    if policy is None:
        return _by_beam(planner, game, states.copy(), aims.copy())
    count = _PLAYOUTS if width > 1 else _QUICK_PLAYOUTS
    is_last = game.engine.records(ends)["to_move"] == NOBODY
    follows_best = is_last[:, None] | (np.arange(count) < _AFTER_THE_BEST_TURN * count)
    states = np.where(follows_best[..., None], ends[:, None], states[:, None]).reshape(follows_best.size, -1)
    seeds = child_seeds(aims["seed"], (1 << 24) + np.arange(count)).ravel()
    aims = np.repeat(aims, count)
    game.engine.kernels.resample(states, game.engine.board_bytes, aims["seat"].astype(np.int64), seeds)
    playouts = Playouts(game, policy, states, np.full(len(states), _TEMPERATURE), seeds)
    forecasts = []
    for _ in range(_TURNS.get(game.num_players, 2 * game.num_players)):
        aims["seat"] = np.where(playouts.to_move == NOBODY, aims["seat"], playouts.to_move)
        playouts.play_turn(np.arange(len(states)))
        forecasts.append(planner.forecast(game, states, aims)[1])
    return np.mean(forecasts, axis=0).reshape(-1, count, game.num_players).mean(axis=1)


def _by_beam(planner: Planner, game: Game, states: np.ndarray, aims: np.ndarray) -> np.ndarray:
    forecasts = []
    for _ in range(game.num_players):
        to_move = game.engine.records(states)["to_move"]
        aims["seat"] = np.where(to_move == NOBODY, aims["seat"], to_move)
        states = ends_of(game, planner.plan(game, states, aims, 1))[:, 0].copy()
        forecasts.append(planner.forecast(game, states, aims)[1])
    return np.mean(forecasts, axis=0)
