"""The games that the learner is in the middle of. They are stored as seeds and actions, and restored by replay."""

import numpy as np

from agents.learning.ppo.league import LEARNER, League
from agents.learning.ppo.tastes import Tastes
from tabletop.core.asking import ask
from tabletop.core.batch import Batch
from tabletop.core.game import Game
from tabletop.errors import InputError

_MOST_WARM_UP = 10_000  # steps


class Games:
    def __init__(self, game: Game, count: int, league: League, tastes: Tastes, rng: np.random.Generator) -> None:
        self._league, self.tastes, self._rng = league, tastes, rng
        self.batch = Batch(game, count, seed=int(rng.integers(1 << 63)))
        self.step = self.batch.reset()
        self.seating, self.seat_tastes = league.draw_seating(game, count, rng), tastes.draw(count, rng)
        self._rows = np.arange(count)
        self._history, self._lengths = np.zeros((count, 64), np.int32), np.zeros(count, np.int64)

    def stagger(self) -> None:
        """Play into each game at random for a different while, so that a rollout sees every part of a game."""
        probe, length = Batch(self.batch.game, 1, seed=0), 1
        while length < _MOST_WARM_UP and not (probe.step(probe.random_actions()).terminated[0]):
            length += 1
        stops = self._rng.integers(length, size=len(self._rows))
        for played in range(stops.max()):
            rows = np.flatnonzero(stops > played)
            self.play(self.batch.random_actions()[rows], rows)

    def others_move(self) -> tuple[np.ndarray, np.ndarray]:
        """Actions for the forced moves and the opponents' moves, and the rows that are left for the learner."""
        masks = self.step.action_mask
        actions = masks.view(np.bool_).argmax(axis=1)
        has_choice = masks.sum(axis=1, dtype=np.int16) > 1
        movers = self.seating[self._rows, self.step.to_move]
        for index, opponent in enumerate(self._league.opponents):
            if len(rows := np.flatnonzero(has_choice & (movers == index))):
                actions[rows] = ask(opponent.player, self.batch.view(rows, self._rng), f"the player {opponent.name!r}")
        return actions, np.flatnonzero(has_choice & (movers == LEARNER))

    def reseat(self, ended: np.ndarray) -> np.ndarray:
        """Seat new players, with new tastes, where a game has just ended. Returns the learner's final scores."""
        seating, scores = self.seating[ended], self.step.final_scores[ended]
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
        self._history[ended] = self._lengths[ended] = 0
        return ended

    def to_tensors(self) -> dict[str, np.ndarray]:
        history = self._history[:, : max(self._lengths.max(), 1)]
        tensors = {"seeds": self.batch.seeds, "seating": self.seating, "history": history, "lengths": self._lengths}
        return tensors | ({"tastes": self.seat_tastes} if self.tastes.size else {})

    def restore(self, tensors: dict[str, np.ndarray]) -> None:
        seating, history, lengths = tensors["seating"], tensors["history"], tensors["lengths"]
        is_seated = (seating >= LEARNER) & (seating < len(self._league.opponents))
        if seating.shape != self.seating.shape or not is_seated.all():
            raise InputError("the stored games do not fit the config")
        if self.tastes.size:
            self.seat_tastes[:] = tensors["tastes"]
        self.batch.reset(seeds=tensors["seeds"])
        self.seating, self._history[:], self._lengths[:] = seating.copy(), 0, 0
        for played in range(lengths.max()):
            rows = np.flatnonzero(lengths > played)
            self.play(history[rows, played], rows)
