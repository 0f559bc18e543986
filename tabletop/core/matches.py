"""The referee: it keeps a list of games, knows whose move it is in each, and notes what is played."""

import math
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tabletop.compiled.records import NOBODY
from tabletop.core.asking import PlayerError, ask, blaming
from tabletop.core.batch import Batch
from tabletop.core.game import Game
from tabletop.core.players import Player, hands_over_memory, reads_observation
from tabletop.core.state import State, View


class Outcomes(NamedTuple):
    """By game and seat."""

    scores: np.ndarray
    win_shares: np.ndarray


class Question(NamedTuple):
    """A decision that is being waited for."""

    player: int
    since: float  # by `time.monotonic`


class Matches:
    """Row i is `game.new(seeds[i])`. A failure loses no finished game.

    `play` steps all the games together. A caller that sets its own pace plays on `state(row)`, and then calls `note`.

    Args:
        game: What is played.
        players: Those that `line_ups` refers to.
        seeds: One for each game.
        line_ups: By game and team, the index of a player.
        by_role: Whether `line_ups` is by game and role instead, for every team.
        ids: The `game_id` of each game. By default they are unlike any others in the process.
        counting: Whether to count the game's habits.

    Attributes:
        questions: By row, the open ones. After a `PlayerError`, that of its row names the culprit.
        words: By row and then by the number of a move, what was typed with it.
        places: Likewise, where a reader placed those words.
        fallbacks: Likewise, what stood in for a model's answer.
        is_remembered: Whether a player has read a `game_id`, and so may remember what it cannot hand over.
    """

    def __init__(
        self,
        game: Game,
        players: Sequence[Player],
        seeds: np.ndarray,
        line_ups: np.ndarray,
        *,
        by_role: bool = False,
        ids: np.ndarray | None = None,
        counting: bool = False,
    ) -> None:
        size = len(seeds)
        self.game = game
        self.players = players
        self.line_ups = line_ups
        self.by_role = by_role
        self._seeds = seeds
        self._states = np.stack([game.new(seed).data for seed in seeds.tolist()])
        self._records = game.engine.records(self._states)
        self.ids = self._batch.state(0).game_id + np.arange(size) if ids is None else ids
        self._habits: Any = game.habits
        self._is_counting = counting and game.habits is not None
        self._moves = np.zeros((size, 0), np.int32)  # by game and move, with room to spare
        self._lengths = np.zeros(size, np.int64)
        self.words: list[dict[int, str]] = [{} for _ in range(size)]
        self.places: list[dict[int, float]] = [{} for _ in range(size)]
        self.fallbacks: list[dict[int, str]] = [{} for _ in range(size)]
        self.outcomes = Outcomes(*np.zeros((2, size, game.num_players)))
        self.finished = np.zeros(size, np.bool_)
        self.truncated = np.zeros(size, np.bool_)
        habits = len(getattr(game.habits, "COUNTS", ())) * counting
        self.counts = np.zeros((size, game.num_teams, habits), np.int64)
        self.questions: dict[int, Question] = {}
        self.is_remembered = False

    def state(self, row: int) -> State:
        """One game, in the referee's own memory."""
        return State(self.game, self._states[row], int(self.ids[row]))

    def actions(self, row: int) -> list[int]:
        """The moves of one game so far."""
        return self._moves[row, : self._lengths[row]].tolist()

    def movers(self, rows: np.ndarray) -> np.ndarray:
        """The index of the player to move in each of these games."""
        if self.by_role:
            return self.line_ups[rows, self._habits.role(self._records, rows)]
        seats = self._records["to_move"][rows]
        return self.line_ups[rows, seats % self.line_ups.shape[1]]

    def note(self, rows: np.ndarray, seats: np.ndarray, actions: np.ndarray) -> None:
        """Note that these seats have just played these actions."""
        lengths = self._lengths[rows]
        if lengths.max() == self._moves.shape[1]:
            self._moves = np.pad(self._moves, ((0, 0), (0, self._moves.shape[1] + 32)))
        self._moves[rows, lengths] = actions
        self._lengths[rows] = lengths + 1
        if self._is_counting:
            self._habits.count(self.counts, self._records, rows, seats, actions)
        engine = self.game.engine
        scores, win_shares = self.outcomes
        for row in rows[self._records["to_move"][rows] == NOBODY].tolist():
            engine.kernels.results(self._states[row], engine.board_bytes, scores[row], win_shares[row])
            self.truncated[row] = self._records["truncated"][row]
            self.finished[row] = True

    def play(self, rng: np.random.Generator, seconds: float = math.inf) -> None:
        """Play to the end, or pause after `seconds`. Games that a player may remember are never paused."""
        deadline = time.monotonic() + seconds
        while not self.finished.all():
            rows = np.flatnonzero(~self.finished)
            movers = self.movers(rows)
            actions = np.empty(len(rows), np.int64)
            for mover in np.bincount(movers).nonzero()[0].tolist():
                (own,) = (movers == mover).nonzero()
                actions[own] = self._ask(mover, rows[own], rng)
            self._step(rows, actions)
            if time.monotonic() > deadline and not self.is_remembered:
                return

    def memories(self) -> list[tuple[int, list[Any]]]:
        """The index of each player that hands over its memory, and what it has kept of these games."""
        players: Any = self.players
        indices = [index for index, player in enumerate(players) if hands_over_memory(player)]
        return [(index, players[index].get_memory(self.ids).tolist()) for index in indices]

    def replay(self, games: Sequence[Sequence[int]], memories: Sequence[tuple[int, list[Any]]]) -> None:
        """Go back to where `play` paused, given the `actions` of each game and the players' `memories`."""
        players: Any = self.players
        for index, memory in memories:
            players[index].set_memory(self.ids, np.array(memory, np.int64))
        for move in range(max(map(len, games))):
            rows = [row for row, actions in enumerate(games) if move < len(actions)]
            self._step(np.array(rows), np.array([games[row][move] for row in rows]))

    @cached_property
    def _batch(self) -> Batch:
        """Made only when it is needed, since a game that is played only in words has none."""
        batch = Batch(self.game, len(self._seeds), seed=0, restart=False, observations=False)
        batch.reset(seeds=self._seeds)
        self._states = batch.states
        self._records = batch.records
        return batch

    def _step(self, rows: np.ndarray, actions: np.ndarray) -> None:
        seats = self._records["to_move"][rows].astype(np.int64)
        self._batch.step(actions, rows)
        self.note(rows, seats, self._batch.actions[rows])

    def _view(self, player: Player, rows: np.ndarray, rng: np.random.Generator) -> View:
        view = self._batch.view(rows, rng)
        view.game_id = self.ids[rows]
        if reads_observation(player):
            view.observation = self.game.engine.observe(self._states, rows, view.seat)
        return view

    def _ask(self, mover: int, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        player = self.players[mover]
        view = self._view(player, rows, rng)
        question = Question(mover, time.monotonic())
        self.questions = {int(rows[0]): question}
        try:
            with blaming("a player"):
                actions = ask(player, view)
        except PlayerError as error:
            if error.row is None:
                error.row = self._first_to_fail(player, rows, rng, type(error.__cause__))
            error.row = int(rows[error.row])
            self.questions = {error.row: question}
            raise
        self.is_remembered |= view.is_identified and not hands_over_memory(player)
        return actions

    def _first_to_fail(self, player: Player, rows: np.ndarray, rng: np.random.Generator, kind: type) -> int:
        """The first of these games that raises the same kind of error when it is shown alone, or else the first."""
        for place, row in enumerate(rows[:, None]):
            try:
                ask(player, self._view(player, row, rng))
            except (Exception, SystemExit) as error:
                if isinstance(error, kind):
                    return place
        return 0


def one_against_many(game: Game, player: Player, rival: Player, games: int, seed: int) -> Outcomes:
    """`player` takes each team in turn on each deal, and `rival` the rest. The outcomes are `player`'s, by game."""
    matches = alone_among(game, player, rival, games, seed)
    return Outcomes(*(values[:, : game.num_teams][matches.line_ups == 0] for values in matches.outcomes))


def alone_among(game: Game, player: Player, rival: Player, games: int, seed: int, *, counting: bool = False) -> Matches:
    """Those same games, finished. `player` has the team whose line-up is 0."""
    rng = np.random.default_rng(seed)
    teams = game.num_teams
    seeds = np.repeat(rng.integers(1 << 63, size=-(-games // teams)), teams)
    own = np.arange(len(seeds)) % teams
    line_ups = (np.arange(teams) != own[:, None]).astype(np.int64)
    matches = Matches(game, (player, rival), seeds, line_ups, counting=counting)
    matches.play(rng)
    return matches
