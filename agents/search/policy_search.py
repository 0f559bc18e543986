"""Choosing a turn by playing on from each candidate with a policy, and judging what follows by two networks.

The two values err in different ways, so their mean is better than either. The beam finds turns that the policy
never tries.
"""

from typing import NamedTuple

import numpy as np

from agents.networks.dense import PolicyNetwork
from agents.search.candidates import Candidates, child_seeds, from_beam, from_policy, joined
from agents.search.playouts import Playouts
from agents.search.value import Planner
from tabletop.core.game import Game

_FURTHER_ROUNDS = 3
_FURTHER_TEMPERATURE = 0.5
_FIRST_WEIGHT = 10.0  # of a value from the play-out of likeliest actions, beside one from a further play-out


class Effort(NamedTuple):
    """How a search of one width spends its time."""

    beam_width: int
    beam_turns: int
    policy_turns: int
    survivors: tuple[int, ...]  # the candidates that go into each round of the first play-out
    finalists: tuple[int, ...]  # those that go into each stage of further play-outs
    playouts: int  # that the finalists share in each of those stages


def effort_of(width: int) -> Effort:
    """The best of very many candidates is often one that had luck, so most added time goes on further play-outs."""
    breadth = (width / 2) ** 0.5
    survivors = tuple(round(count * breadth) for count in (32, 14, 7, 4, 3))
    return Effort(
        beam_width=round(4 * breadth),
        beam_turns=round(10 * breadth),
        policy_turns=round(36 * breadth),
        survivors=survivors,
        finalists=(survivors[-1], max(survivors[-1] // 2, 2)) if width > 2 else (),
        playouts=6 * (width - 2),
    )


class PolicySearch:
    def __init__(self, planner: Planner, policy: PolicyNetwork, game: Game, width: int) -> None:
        self._planner = planner
        self._policy = policy
        self._game = game
        self._effort = effort_of(width)

    def search(self, states: np.ndarray, aims: np.ndarray) -> Candidates:
        """The best has the highest `worth`. One that was dropped stays as far behind as it then was, or further."""
        effort = self._effort
        candidates = joined(
            self._game,
            from_policy(self._planner, self._policy, self._game, states, aims, effort.policy_turns),
            from_beam(self._planner, self._game, states, aims, effort.beam_width, effort.beam_turns),
        )
        race = _Race(candidates.worth)
        self._first_playout(candidates, aims, race)
        for stage, finalists in enumerate(effort.finalists):
            race.keep(finalists)
            self._further_playouts(candidates, aims, race, stage, effort.playouts // finalists)
        candidates.worth = race.standings()
        return candidates

    def _first_playout(self, candidates: Candidates, aims: np.ndarray, race: "_Race") -> None:
        """Every seat plays its likeliest actions, and after each round fewer candidates go on."""
        race.keep(self._effort.survivors[0])
        positions, turns = np.nonzero(race.is_running)
        zeros = np.zeros(len(positions))
        playouts = Playouts(self._game, self._policy, candidates.ends[positions, turns], zeros, zeros)
        for number, survivors in enumerate(self._effort.survivors):
            race.keep(survivors)
            rows = np.flatnonzero(race.is_running[positions, turns])
            values = self._play_round(playouts, rows, aims[positions[rows]], is_first=number == 0)
            race.add(positions[rows], turns[rows], values, _FIRST_WEIGHT)

    def _further_playouts(
        self, candidates: Candidates, aims: np.ndarray, race: "_Race", stage: int, count: int
    ) -> None:
        """Each has a new guess at the secrets and draws its actions. The k-th of every finalist has the same luck."""
        engine = self._game.engine
        positions, turns = np.nonzero(race.is_running)
        seeds = child_seeds(aims["seed"][positions], ((1 + stage) << 16) + np.arange(count)).ravel()
        positions = np.repeat(positions, count)
        turns = np.repeat(turns, count)
        states = candidates.ends[positions, turns]
        engine.kernels.resample(states, engine.board_bytes, aims["seat"][positions].astype(np.int64), seeds)
        playouts = Playouts(self._game, self._policy, states, np.full(len(states), _FURTHER_TEMPERATURE), seeds)
        rows = np.arange(len(states))
        for number in range(_FURTHER_ROUNDS):
            race.add(positions, turns, self._play_round(playouts, rows, aims[positions], is_first=number == 0))

    def _play_round(self, playouts: Playouts, rows: np.ndarray, aims: np.ndarray, *, is_first: bool) -> np.ndarray:
        """The mean of two values: the beam's just after the seat's turn, and the policy's just before its next."""
        seats = aims["seat"].astype(np.int64)
        if not is_first:  # the first turn is the candidate
            playouts.play_turn(rows)
        after_its_turn = self._planner.judge(self._game, playouts.states[rows], aims)
        playouts.play_until(rows, seats)
        return (after_its_turn + playouts.values(rows, seats)) / 2


class _Race:
    """The mean of each candidate's values so far. Those that are still running have all had as many."""

    def __init__(self, first_guesses: np.ndarray) -> None:
        self._means = first_guesses.astype(np.float64)
        self._totals = np.zeros(first_guesses.shape)
        self._weights = np.zeros(first_guesses.shape)
        self._is_in = np.isfinite(first_guesses)
        self._deficits = np.full(first_guesses.shape, -np.inf)

    @property
    def is_running(self) -> np.ndarray:
        """A lone candidate has won already."""
        return self._is_in & (self._is_in.sum(axis=1, keepdims=True) > 1)

    def add(self, positions: np.ndarray, turns: np.ndarray, values: np.ndarray, weight: float = 1.0) -> None:
        np.add.at(self._totals, (positions, turns), weight * values)
        np.add.at(self._weights, (positions, turns), weight)
        np.divide(self._totals, self._weights, out=self._means, where=self._weights > 0)

    def keep(self, count: int) -> None:
        self._deficits = self.standings()
        ranks = np.argsort(-np.where(self._is_in, self._means, -np.inf), axis=1, kind="stable").argsort(axis=1)
        self._is_in &= ranks < count

    def standings(self) -> np.ndarray:
        """How far each is behind the leader, which alone has 0."""
        means = np.where(self._is_in, self._means, -np.inf)
        behind = means - means.max(axis=1, keepdims=True)
        last = np.where(self._is_in, behind, 0).min(axis=1, keepdims=True)
        return np.where(self._is_in, behind, np.minimum(self._deficits, last - 1e-3))
