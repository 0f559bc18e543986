"""Self-play for TD learning: whole games, and the target of the position after each turn."""

from typing import NamedTuple

import numpy as np

from agents.learning.td.settings import Settings
from agents.search.hooks import value_kernels
from agents.search.value import Planner
from tabletop.compiled.records import NOBODY
from tabletop.core.batch import Batch
from tabletop.core.game import Game

_Ply = tuple[np.ndarray, np.ndarray, np.ndarray]  # the games in which a turn was finished, their seats, and the turns


class Positions(NamedTuple):
    """One to a row. Seats are in order of play, from the one whose turn has just ended."""

    codes: np.ndarray
    num_players: np.ndarray
    scores: np.ndarray  # so far
    targets: np.ndarray  # the numbers of a forecast: scores, goals and chances


def self_play(game: Game, planner: Planner, settings: Settings, rng: np.random.Generator) -> tuple[Positions, float]:
    """The positions of `settings.games` games, and the mean of the final scores."""
    batch = Batch(game, settings.games, seed=int(rng.integers(1 << 63)), restart=False, observations=False)
    aims = _draw_aims(game, planner, settings, rng)
    history = []
    while len(rows := np.flatnonzero(batch.records["to_move"] != NOBODY)):
        seats = batch.records["to_move"][rows]
        aims["seed"][rows, seats] = rng.bit_generator.random_raw(len(rows))
        turns = planner.plan(game, batch.states[rows], aims[rows, seats], settings.width)[:, 0]
        for index in range(turns["length"].max()):
            going = turns["length"] > index
            batch.step(turns["line"]["actions"][going, index], rows[going])
        whole = turns["is_whole"]
        history.append((rows[whole], seats[whole], turns[whole]))
    ends = planner.plan(game, np.repeat(batch.states, game.num_players, axis=0), aims.ravel(), 1)
    results = _numbers(ends["forecast"]).reshape(*aims.shape, -1)
    return _with_targets(history, results, settings.td_lambda), float(ends["scores"][..., 0].mean())


def _numbers(forecasts: np.ndarray) -> np.ndarray:
    return forecasts.copy()[..., None].view(np.float32)


def _with_targets(history: list[_Ply], results: np.ndarray, td_lambda: float) -> Positions:
    """Lambda-returns (Sutton, 1988), backwards along each seat's own turns. `results` is by game and seat."""
    ahead = results.copy()
    parts = []
    for rows, seats, turns in reversed(history):
        targets = ahead[rows, seats]
        parts.append((turns["codes"], np.full(len(rows), results.shape[1], np.uint8), turns["scores"], targets))
        ahead[rows, seats] = td_lambda * targets + (1 - td_lambda) * _numbers(turns["forecast"])
    return Positions(*map(np.concatenate, zip(*parts, strict=True)))


def _draw_aims(game: Game, planner: Planner, settings: Settings, rng: np.random.Generator) -> np.ndarray:
    """By game and seat. Plain self-play would settle on one way to play, and never learn to meet the others."""
    strongest = value_kernels(game).STRONGEST
    shape = (settings.games, game.num_players)
    aims = planner.aims(np.broadcast_to(np.arange(game.num_players), shape), 0, settings.win_points)
    aims["taste"] = _draw_tastes(game, shape, settings.tastes, rng)
    common = np.flatnonzero(rng.random(settings.games) < settings.common_tastes)
    aims["taste"][common] = _draw_tastes(game, (len(common), 1), 2 * settings.tastes, rng)
    aims["taste"][common, rng.integers(game.num_players, size=len(common))] = 0
    aims["carelessness"] = rng.integers(1, strongest + 1, shape) * (rng.random(shape) < settings.careless)
    aims["noise"] = np.interp(aims["carelessness"], (0, strongest), settings.noise)
    return aims


def _draw_tastes(game: Game, shape: tuple[int, int], chance: float, rng: np.random.Generator) -> np.ndarray:
    kernels = value_kernels(game)
    groups = [np.zeros((*shape, 0))]
    for group in kernels.bots.TASTES:
        strengths = rng.integers(1, kernels.STRONGEST + 1, (*shape, 1)) * (rng.random((*shape, 1)) < chance)
        groups.append(strengths * (rng.integers(len(group), size=(*shape, 1)) == np.arange(len(group))))
    return np.concatenate(groups, axis=-1)
