"""Private preferences, drawn for each team and game. The network is told of them, so it is a whole population."""

import fnmatch

import numpy as np

from agents.learning.ppo.settings import Settings
from tabletop.core.game import Game
from tabletop.errors import InputError, brief, one_of, suggestion


def matching(game: Game, key: str, pattern: str) -> list[int]:
    """The entries of the observation whose names match a pattern."""
    names = game.observation_names
    if pattern in names:  # even if it holds a bracket
        return [names.index(pattern)]
    entries = [entry for entry, name in enumerate(names) if fnmatch.fnmatchcase(name, pattern)]
    if entries:
        return entries
    raise InputError(f"{key}: {brief(pattern)} matches no entry of the observation: {suggestion(pattern, names)}")


class Tastes:
    """A taste is `size` numbers of about unit size, one for each entry that it pays for. All zeros is no taste."""

    def __init__(self, game: Game, settings: Settings) -> None:
        self._game = game
        self._settings = settings.tastes
        self._terms = settings.tastes.terms
        if self._terms and self._terms[0].follows:
            raise InputError("tastes.terms.follows: the first term has none before it to follow")
        self._groups = [matching(game, "tastes.terms.observation", term.observation) for term in self._terms]
        entries = [entry for group in self._groups for entry in group]
        units = [term.unit for term, group in zip(self._terms, self._groups, strict=True) for _ in group]
        self._has_own_score = bool(settings.tastes.own_score and game.rewards_score)
        if self._has_own_score:
            entries.append(one_of("tastes.own_score", settings.tastes.own_score, game.observation_names))
            units.append(settings.reward.scale)
        self.size = len(entries)
        self._entries = np.array(entries, np.int64)
        self._units = np.array(units, np.float32)
        layout = game.rules.OBSERVATION
        self._slopes = np.array(layout.slope, np.float32)[self._entries]
        self._offsets = np.array(layout.offset, np.float32)[self._entries]

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """[count, seats, size], for new games."""
        teams = self._game.num_teams
        parts = []
        if not self.size:
            return np.zeros((count, self._game.num_players, 0), np.float32)
        for term, group in zip(self._terms, self._groups, strict=True):
            if not term.follows:
                favourites = rng.integers(len(group), size=(count, teams, 1))
            favour = (favourites == np.arange(len(group))) * term.favourite * rng.random((count, teams, 1))
            parts.append((favour + rng.normal(0, term.noise, favour.shape)) / term.unit)
        if self._has_own_score:
            parts.append(rng.random((count, teams, 1)))
        drawn = np.concatenate(parts, axis=2, dtype=np.float32)
        tastes = drawn * (rng.random((count, teams, 1)) < self._settings.share)
        common = np.flatnonzero(rng.random(count) < self._settings.common * (self._settings.share > 0))
        tastes[common] = drawn[common, :1]
        tastes[common, rng.integers(teams, size=len(common))] = 0
        return tastes[:, np.arange(self._game.num_players) % teams]

    def potential(self, observations: np.ndarray, rows: np.ndarray, tastes: np.ndarray) -> np.ndarray:
        """What each of these rows is worth to its taste. A seat is paid each change in this."""
        scaled = observations.take(rows[:, None] * observations.shape[1] + self._entries)
        counts = scaled * self._offsets / np.maximum(1 - self._slopes * np.abs(scaled), 1e-6)  # as the rules wrote them
        return (counts * tastes) @ self._units

    def reward_shares(self, tastes: np.ndarray) -> np.ndarray | float:
        """How much of the game's own reward each seat gets, where its own score makes up the rest."""
        return 1 - tastes[..., -1] if self._has_own_score else 1.0
