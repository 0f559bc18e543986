"""Playing a list of games to their ends, in one batch."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tabletop.core.asking import PlayerError, ask, blaming
from tabletop.core.batch import Batch
from tabletop.core.game import Game
from tabletop.core.players import Player, reads_observation
from tabletop.core.state import View


class Outcomes(NamedTuple):
    """By game and seat."""

    scores: np.ndarray
    win_shares: np.ndarray


class Matches:
    """Game i is `game.new(deals[i])`, and players know it as `first_id + i`. A failure loses no finished game."""

    def __init__(
        self,
        game: Game,
        players: Sequence[Player],
        deals: np.ndarray,
        *,
        first_id: int | None = None,
        counting: bool = False,
    ) -> None:
        self._game, self._players = game, players
        self._habits: Any = game.habits if counting else None
        self._batch = Batch(game, len(deals), seed=0, restart=False, observations=False)
        self._step = self._batch.reset(seeds=deals)
        self._ids = np.arange(len(deals)) + (self._batch.state(0).game_id if first_id is None else first_id)
        self._moves = np.zeros((len(deals), 0), np.int32)  # by game and move, with room to spare
        self._lengths = np.zeros(len(deals), np.int64)
        self.outcomes = Outcomes(*np.zeros((2, len(deals), game.num_players)))
        self.finished, self.truncated = np.zeros((2, len(deals)), np.bool_)
        self.counts = np.zeros((len(deals), game.num_teams, len(self._habits.COUNTS) if self._habits else 0), np.int64)
        self.culprit = 0, 0  # after a `PlayerError`: the index of its player, and its game
        self.asking: tuple[int, float] | None = None  # the index of a player, and since when by `time.monotonic`

    def play(self, line_ups: np.ndarray, rng: np.random.Generator, *, by_role: bool = False) -> None:
        """`line_ups[i, team]` is the index of a player, or with `by_role` `line_ups[i, role]`, for every team."""
        while len(running := np.flatnonzero(~self.finished)):
            seats = self._step.to_move[running]
            parts = self._habits.role(self._batch.records, running) if by_role else seats
            movers = line_ups[running, parts % line_ups.shape[1]]
            actions = np.empty(len(running), np.int64)
            for mover in np.bincount(movers).nonzero()[0].tolist():
                (own,) = (movers == mover).nonzero()
                actions[own] = self._ask(mover, running[own], rng)
            self._advance(running, seats, actions)

    def actions(self, row: int) -> list[str]:
        """The moves of one game so far."""
        names = self._game.action_names
        return [names[action] for action in self._moves[row, : self._lengths[row]].tolist()]

    def words(self, row: int) -> dict[int, str]:
        """What was typed with them. Only language players type, and they play in a class like this one."""
        return {}

    def places(self, row: int) -> dict[int, float]:
        """Where a reader placed the typed clues."""
        return {}

    def _view(self, player: Player, rows: np.ndarray, rng: np.random.Generator) -> View:
        view = self._batch.view(rows, rng)
        view.game_id = self._ids[rows]
        if reads_observation(player):
            view.observation = self._game.engine.observe(self._batch.states, rows, view.seat)
        return view

    def _ask(self, index: int, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        player, self.asking = self._players[index], (index, time.monotonic())
        view = self._view(player, rows, rng)
        try:
            with blaming("a player"):
                return ask(player, view)
        except PlayerError as error:
            row = self._first_to_fail(player, rows, rng, type(error.__cause__)) if error.row is None else error.row
            self.culprit = index, int(rows[row])
            raise

    def _first_to_fail(self, player: Player, rows: np.ndarray, rng: np.random.Generator, kind: type) -> int:
        """The first of these games that raises the same kind of error when it is shown alone, or else the first."""
        for place, row in enumerate(rows[:, None]):
            try:
                ask(player, self._view(player, row, rng))
            except (Exception, SystemExit) as error:
                if isinstance(error, kind):
                    return place
        return 0

    def _advance(self, rows: np.ndarray, seats: np.ndarray, actions: np.ndarray) -> None:
        batch = self._batch
        step = batch.step(actions, rows)
        if (move := self._lengths[rows[0]]) == self._moves.shape[1]:  # all the running games are at the same move
            self._moves = np.pad(self._moves, ((0, 0), (0, move + 32)))
        self._moves[:, move] = batch.actions
        self._lengths[rows] += 1
        if len(ended := np.flatnonzero(step.terminated | step.truncated)):
            self.outcomes.scores[ended] = step.final_scores[ended]
            self.outcomes.win_shares[ended] = step.win_shares[ended]
            self.finished[ended], self.truncated[ended] = True, step.truncated[ended]
        if self._habits:
            self._habits.count(self.counts, batch.records, rows, seats, batch.actions[rows])


def one_against_many(game: Game, player: Player, rival: Player, games: int, seed: int) -> Outcomes:
    """`player` takes each team in turn on each deal, and `rival` the rest. The outcomes are `player`'s, by game."""
    rng, teams = np.random.default_rng(seed), game.num_teams
    deals = np.repeat(rng.integers(1 << 63, size=-(-games // teams)), teams)
    own = np.arange(len(deals)) % teams
    matches = Matches(game, (player, rival), deals)
    matches.play((np.arange(teams) != own[:, None]).astype(np.int64), rng)
    return Outcomes(*(values[np.arange(len(deals)), own] for values in matches.outcomes))
