"""The games that the learner is in the middle of. They are stored as seeds and actions, and restored by replay."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from agents.learning.ppo.league import LEARNER, League, Opponent
from agents.learning.ppo.tastes import Tastes
from agents.networks.actions import FREE, forced_actions
from agents.networks.dense import act_without_view, is_plain
from agents.networks.tensors import Tensors
from tabletop.core.asking import ask
from tabletop.core.batch import Batch
from tabletop.core.game import Game
from tabletop.core.players import hands_over_memory
from tabletop.errors import InputError

_MOST_WARM_UP = 10_000  # steps


class Games:
    def __init__(self, game: Game, count: int, league: League, tastes: Tastes, rng: np.random.Generator) -> None:
        self._league = league
        self._rng = rng
        self.tastes = tastes
        self.batch = Batch(game, count, seed=int(rng.integers(1 << 63)))
        self.step = self.batch.reset()
        self.seating = league.draw_seating(game, count, rng)
        self.seat_tastes = tastes.draw(count, rng)
        self._rows = np.arange(count)
        self._history = np.zeros((count, 64), np.int32)
        self._lengths = np.zeros(count, np.int64)

    def stagger(self) -> None:
        """Play into each game at random for a different while, so that a rollout sees every part of a game."""
        probe = Batch(self.batch.game, 1, seed=0)
        length = 1
        while length < _MOST_WARM_UP and not probe.step(probe.random_actions()).terminated[0]:
            length += 1
        stops = self._rng.integers(length, size=len(self._rows))
        for played in range(stops.max()):
            rows = np.flatnonzero(stops > played)
            self.play(self.batch.random_actions()[rows], rows)

    def others_move(self) -> tuple[np.ndarray, np.ndarray]:
        """Actions for the forced moves and the opponents' moves, and the rows that are left for the learner."""
        actions = forced_actions(self.step.action_mask)
        free = np.flatnonzero(actions == FREE)
        movers = self.seating[free, self.step.to_move[free]]
        for index, opponent in enumerate(self._league.opponents):
            rows = free[movers == index]
            if len(rows):
                actions[rows] = self._ask(opponent, rows)
        return actions, free[movers == LEARNER]

    def _ask(self, opponent: Opponent, rows: np.ndarray) -> np.ndarray:
        if is_plain(opponent.player):
            return act_without_view(opponent.player, self.batch.game, self.step, rows, self._rng)
        return ask(opponent.player, self.batch.view(rows, self._rng), f"the player {opponent.name!r}")

    def every_seat(self, games: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and the seat of each seat in these games."""
        num_players = self.batch.game.num_players
        return np.repeat(games, num_players), np.tile(np.arange(num_players), len(games))

    def reseat(self, ended: np.ndarray) -> np.ndarray:
        """Seat new players, with new tastes, where a game has just ended. Returns the learner's final scores."""
        seating = self.seating[ended]
        scores = self.step.final_scores[ended]
        self._league.note_results(seating, scores)
        self.seating[ended] = self._league.draw_seating(self.batch.game, len(ended), self._rng)
        self.seat_tastes[ended] = self.tastes.draw(len(ended), self._rng)
        return scores[seating == LEARNER]

    def play(self, actions: np.ndarray, games: np.ndarray | None = None) -> np.ndarray:
        """Step every game, or each of `games`. Returns the rows in which one ended."""
        self.batch.step(actions, games)
        if self._lengths.max() == self._history.shape[1]:
            self._history = np.pad(self._history, ((0, 0), (0, self._history.shape[1])))
        rows = self._rows if games is None else games
        self._history[rows, self._lengths[rows]] = actions
        self._lengths[rows] += 1
        ended = np.flatnonzero(self.step.terminated | self.step.truncated)
        self._history[ended] = 0
        self._lengths[ended] = 0
        return ended

    def to_tensors(self, players: Mapping[str, Any]) -> Tensors:
        """With what the `players` remember of these games, such as the turn that `master` has planned."""
        tensors = {
            "seeds": self.batch.seeds,
            "seating": self.seating,
            "history": self._history[:, : max(self._lengths.max(), 1)],
            "lengths": self._lengths,
        }
        if self.tastes.size:
            tensors["tastes"] = self.seat_tastes
        for index, player in enumerate(players.values()):
            if hands_over_memory(player):
                tensors[f"memory-{index}"] = player.get_memory(self._game_ids())
        return tensors

    def restore(self, tensors: Tensors, players: Mapping[str, Any]) -> None:
        seating = tensors["seating"]
        is_seated = (seating >= LEARNER) & (seating < len(self._league.opponents))
        if seating.shape != self.seating.shape or not is_seated.all():
            raise InputError("the stored games do not fit the config")
        self.seating = seating.copy()
        if self.tastes.size:
            self.seat_tastes[:] = tensors["tastes"]
        self.batch.reset(seeds=tensors["seeds"])
        self._history[:] = 0
        self._lengths[:] = 0
        for played in range(tensors["lengths"].max()):
            rows = np.flatnonzero(tensors["lengths"] > played)
            self.play(tensors["history"][rows, played], rows)
        for index, player in enumerate(players.values()):
            if f"memory-{index}" in tensors:
                player.set_memory(self._game_ids(), tensors[f"memory-{index}"])

    def _game_ids(self) -> np.ndarray:
        return self.batch.view(seed=0).game_id
