"""The work that is timed on the shipped players, in positions from the champion's own games."""

import itertools
from typing import Any

import numpy as np

from agents.networks.dense import Network, NeuralPlayer
from agents.players.build import load
from benchmarks.engine import typical_length
from benchmarks.timing import Work
from tabletop.core.batch import Batch
from tabletop.core.game import Game
from tabletop.core.state import State

GAMES = 256  # that a network decides in at once
_VIEWS = 8  # of those games, taken in turn
_TURNS = 16  # in one call of the work on `master`


class _InNumpy(Network):
    """The same weights, by NumPy's matrix products."""

    def __call__(self, observations: np.ndarray, masks: np.ndarray | None = None) -> np.ndarray:
        values = observations
        for weight, bias in self.layers[:-1]:
            values = values @ weight.T
            values += bias
            np.maximum(values, 0, out=values)
        weight, bias = self.layers[-1]
        outputs = values @ weight.T
        outputs += bias
        if masks is not None:
            outputs[:, :-1] = np.where(masks, outputs[:, :-1], -np.inf)
        return outputs


def in_numpy(player: NeuralPlayer) -> NeuralPlayer:
    return _InNumpy(player.network.tensors).player(sample=player.sample)


def champion_work(game: Game, *, numpy: bool = False) -> Work:
    """Only the decisions are timed, from observations that are ready. Both players skip a forced move."""
    champion: Any = load("champion", game)
    batch = _under_way(game, champion, GAMES)
    views = []
    for _ in range(_VIEWS):
        views.append(batch.view(seed=0))
        batch.step(champion.act(views[-1]))
    player = in_numpy(champion) if numpy else champion
    in_turn = itertools.cycle(views)
    return lambda: len(player.act(next(in_turn)))


def master_work(game: Game) -> Work:
    """Whole turns, one game at a time. Every call plays the same ones, as new games, so that no plan is remembered."""
    master = load("master", game)
    champion = load("champion", game)
    batch = _under_way(game, champion, _TURNS)
    starts = []
    for row in range(_TURNS):
        state = batch.state(row)
        _play_turn(state, champion)
        starts.append(game.new(row) if state.is_over else state)

    def work() -> int:
        for start in starts:
            _play_turn(State(game, start.data.copy()), master)
        return len(starts)

    return work


def _play_turn(state: State, player: Any) -> None:
    seat = state.to_move
    while state.to_move == seat:
        state.apply(player.act(state.view(0))[0])


def _under_way(game: Game, player: Any, games: int) -> Batch:
    """Games at all stages."""
    batch = Batch(game, games, seed=0)
    stops = np.random.default_rng(0).integers(2 * typical_length(game), size=games)
    for played in range(stops.max()):
        rows = np.flatnonzero(stops > played)
        batch.step(player.act(batch.view(rows, seed=0)), rows)
    return batch
