"""Whom the learner meets: itself, its past selves and other players, most often those that it loses to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from agents.learning.ppo import settings as sections
from agents.networks.checkpoints import Snapshot
from agents.networks.tensors import under, within
from tabletop.core.game import Game
from tabletop.core.players import Player

LEARNER = -1  # in a seating, in place of an opponent's index
_MEMORY = 500  # games, for an opponent's record
_LEAST_WEIGHT = 0.02
_STORED = ("name", "record", "is_past_self", "table_size")


@dataclass
class Opponent:
    name: str
    player: Player
    record: float = 0.5  # the recent share of games in which the learner outscored it
    snapshot: Snapshot | None = None  # of one that the run itself has trained
    is_past_self: bool = False
    table_size: int | None = None  # the only one at which it is met

    def weight(self, game: Game, focus: float) -> float:
        """In proportion to which it is met."""
        if self.table_size not in (None, game.num_players):
            return 0.0
        return (1 - self.record) ** focus + _LEAST_WEIGHT


class League:
    def __init__(self, settings: sections.League, players: dict[str, Player]) -> None:
        self._settings = settings
        self.opponents = [Opponent(name, player) for name, player in players.items()]

    def admit(self, name: str, snapshot: Snapshot) -> None:
        """Add a past self. Once there are enough, it takes over from the one that is easiest to beat."""
        newcomer = Opponent(name, snapshot.player(sample=True), snapshot=snapshot, is_past_self=True)
        past = [index for index, opponent in enumerate(self.opponents) if opponent.is_past_self]
        if len(past) < self._settings.past_selves:
            self.opponents.append(newcomer)
        elif past:
            self.opponents[max(past, key=lambda index: self.opponents[index].record)] = newcomer

    def add(self, name: str, snapshot: Snapshot, table_size: int | None = None) -> None:
        """Add an opponent that stays to the end of the run."""
        self.opponents.append(Opponent(name, snapshot.player(sample=True), snapshot=snapshot, table_size=table_size))

    def draw_seating(self, game: Game, count: int, rng: np.random.Generator) -> np.ndarray:
        """Who has each seat of `count` new games. A game has at most one kind of opponent."""
        teams = game.num_teams
        seats = game.num_players
        settings = self._settings
        weights = np.array([opponent.weight(game, settings.focus) for opponent in self.opponents])
        if not weights.any() or (teams == 1 and not settings.partners):
            return np.full((count, seats), LEARNER)
        opponents = rng.choice(len(weights), count, p=weights / weights.sum())
        learners = np.where(rng.random(count) < settings.alone, 1, rng.integers(1, max(teams, 2), count))
        learners[rng.random(count) < settings.self_play] = teams
        is_learner = _chosen(learners, teams, rng)[:, np.arange(seats) % teams]
        if settings.partners:
            is_mixed = rng.random(count) < settings.partners
            is_learner[is_mixed] = _chosen(rng.integers(1, max(seats, 2), is_mixed.sum()), seats, rng)
        return np.where(is_learner, LEARNER, opponents[:, None])

    def note_results(self, seating: np.ndarray, scores: np.ndarray) -> None:
        is_mixed = seating.max(axis=1) != LEARNER
        for seats, points in zip(seating[is_mixed], scores[is_mixed], strict=True):
            margins = points[seats == LEARNER, None] - points[seats != LEARNER]
            opponent = self.opponents[seats.max()]
            opponent.record += (float(np.sign(margins).mean() + 1) / 2 - opponent.record) / _MEMORY

    def state_dict(self) -> dict[str, Any]:
        state: dict[str, Any] = {"league": []}
        for opponent in self.opponents:
            state["league"].append({key: getattr(opponent, key) for key in _STORED})
            if opponent.snapshot:
                state |= under(f"league/{opponent.name}", opponent.snapshot.tensors)
        return state

    def load_state_dict(self, state: dict[str, Any], like: Snapshot) -> None:
        """Those that the run has trained are networks `like` this one."""
        for stored in state["league"]:
            tensors = within(f"league/{stored['name']}", state)
            if tensors and stored["is_past_self"]:
                self.admit(stored["name"], like.with_tensors(tensors))
            elif tensors:
                self.add(stored["name"], like.with_tensors(tensors), stored.get("table_size"))
        for opponent, stored in zip(self.opponents, state["league"], strict=False):  # one never met may be gone
            opponent.record = float(stored["record"])


def _chosen(counts: np.ndarray, places: int, rng: np.random.Generator) -> np.ndarray:
    """A row of flags for each count, with that many set at random."""
    return rng.random((len(counts), places)).argsort(axis=1) < counts[:, None]
