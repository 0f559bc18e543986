"""Whom the learner meets: itself, its past selves and other players, most often those that it loses to."""

from dataclasses import dataclass

import numpy as np

from agents.checkpoints import Snapshot
from agents.learning import recipe
from tabletop.core.game import Game
from tabletop.core.players import Player

LEARNER = -1  # in a seating, in place of an opponent's index
_MEMORY = 500  # games, for an opponent's record
_LEAST_WEIGHT = 0.02


@dataclass
class Opponent:
    name: str
    player: Player
    record: float = 0.5  # the recent share of games in which the learner outscored it
    past_self: Snapshot | None = None


class League:
    def __init__(self, game: Game, settings: recipe.League, players: dict[str, Player]) -> None:
        self._game, self._settings = game, settings
        self.opponents = [Opponent(name, player) for name, player in players.items()]

    def admit(self, name: str, snapshot: Snapshot) -> None:
        """Add a past self. Once there are enough, it takes over from the one that is easiest to beat."""
        newcomer = Opponent(name, snapshot.player(sample=True), past_self=snapshot)
        past = [index for index, opponent in enumerate(self.opponents) if opponent.past_self]
        if len(past) < self._settings.past_selves:
            self.opponents.append(newcomer)
        elif past:
            self.opponents[max(past, key=lambda index: self.opponents[index].record)] = newcomer

    def draw_seating(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Who has each seat of `count` new games. A game has at most one kind of opponent, which takes whole teams."""
        teams, settings = self._game.num_teams, self._settings
        if teams == 1 or not self.opponents:
            return np.full((count, self._game.num_players), LEARNER)
        weights = np.array([(1 - opponent.record) ** settings.focus + _LEAST_WEIGHT for opponent in self.opponents])
        opponents = rng.choice(len(weights), count, p=weights / weights.sum())
        learners = np.where(rng.random(count) < settings.alone, 1, rng.integers(1, teams, count))
        learners[rng.random(count) < settings.self_play] = teams
        is_learner = rng.random((count, teams)).argsort(axis=1) < learners[:, None]
        return np.where(is_learner, LEARNER, opponents[:, None])[:, np.arange(self._game.num_players) % teams]

    def note_results(self, seating: np.ndarray, scores: np.ndarray) -> None:
        is_mixed = seating.max(axis=1) != LEARNER
        for seats, points in zip(seating[is_mixed], scores[is_mixed], strict=True):
            margins = points[seats == LEARNER, None] - points[seats != LEARNER]
            opponent = self.opponents[seats.max()]
            opponent.record += (float(np.sign(margins).mean() + 1) / 2 - opponent.record) / _MEMORY
