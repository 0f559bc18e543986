"""Many games, in each of which a learner has one seat and an opponent the others: the task of both vector adapters."""

from typing import Any, NamedTuple

import numpy as np

from tabletop.core.asking import ask
from tabletop.core.batch import Batch
from tabletop.core.game import Game
from tabletop.core.names import as_player
from tabletop.core.players import Player
from tabletop.core.seeds import seed_bits
from tabletop.display import rendering
from tabletop.errors import InputError
from tabletop.storage.files import PathLike


class Outcome(NamedTuple):
    """Of one move by the learner and the replies to it, by game, in fresh arrays."""

    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    illegal: np.ndarray
    seats: np.ndarray  # in which the learner made that move
    final_observations: dict[int, np.ndarray]  # by row, where the game has ended


class OneSeat:
    """A finished game is dealt again at once, with a new seat. `step` holds the learner's pending decisions."""

    def __init__(self, game: Game, count: int, opponent: Player | PathLike, seed: int | None, threads: int) -> None:
        self.game, self.batch = game, Batch(game, count, seed=0, threads=threads)
        self.step, self.every_row = self.batch.reset(), np.arange(len(self.batch))
        self.seats = np.zeros(len(self.batch), np.int64)
        self.has_started = False
        self._unpaid = np.zeros(len(self.batch), np.float32)  # earned in this game, and not yet returned
        self._opponents: list[tuple[Player, np.ndarray]] = []  # each with a flag for every game that it plays
        self.set_opponent(opponent, self.every_row)
        self.seed(seed)

    def seed(self, seed: int | None) -> None:
        self.rng = np.random.default_rng(seed_bits(seed))

    def set_opponent(self, opponent: Player | PathLike, rows: Any) -> None:
        newcomer, is_chosen = as_player("opponent", opponent, self.game), np.isin(self.every_row, rows)
        kept = [(player, left) for player, plays in self._opponents if (left := plays & ~is_chosen).any()]
        self._opponents = [*kept, (newcomer, is_chosen)]

    def opponent(self, row: int) -> Player:
        return next(player for player, plays in self._opponents if plays[row])

    def reset(self, rows: np.ndarray | None = None) -> None:
        """Deal every game again, or those in `rows`."""
        if rows is None:
            rows = self.every_row
            self.batch.reset(int(self.rng.integers(1 << 63)))
        else:
            self.batch.deal(rows, self.rng.integers(1 << 63, size=len(rows)))
        self.has_started = True
        self._take_seats(rows)
        self._let_others_move(self._blank_outcome())

    def play(self, actions: Any, rows: np.ndarray) -> Outcome:
        """Play the learner's action in each of `rows`, and then the opponents' until it is to move again."""
        if not self.has_started:
            raise InputError("no game has started: call reset() first")
        outcome = self._blank_outcome()
        self._advance(actions, rows, outcome)
        outcome.illegal[:] = self.step.illegal
        self._let_others_move(outcome)
        going_on = rows[~(outcome.terminated | outcome.truncated)[rows]]
        # What a new game has paid already comes with its first step.
        outcome.rewards[going_on], self._unpaid[going_on] = self._unpaid[going_on], 0
        return outcome

    def render(self, row: int, mode: str | None, *, final: bool = False) -> Any:
        return rendering.render(self.batch.final_state(row) if final else self.batch.state(row), mode)

    def _blank_outcome(self) -> Outcome:
        terminated, truncated, illegal = np.zeros((3, len(self.seats)), np.bool_)
        return Outcome(np.zeros_like(self._unpaid), terminated, truncated, illegal, self.seats.copy(), {})

    def _take_seats(self, rows: np.ndarray) -> None:
        self.seats[rows], self._unpaid[rows] = self.rng.integers(self.game.num_players, size=len(rows)), 0

    def _advance(self, actions: Any, rows: np.ndarray, outcome: Outcome) -> None:
        step = self.batch.step(actions, rows)
        self._unpaid[rows] += step.rewards[rows, self.seats[rows]]
        if not len(ended := np.flatnonzero(step.terminated | step.truncated)):
            return
        # A second ending in one step is that of a game in which the seat had no decision.
        first = ended[~(outcome.terminated | outcome.truncated)[ended]]
        outcome.rewards[first] = self._unpaid[first]
        outcome.terminated[first], outcome.truncated[first] = step.terminated[first], step.truncated[first]
        last_seen = self.batch.final_observation(self.seats[first], first)
        outcome.final_observations.update(zip(first.tolist(), last_seen, strict=True))
        self._take_seats(ended)

    def _let_others_move(self, outcome: Outcome) -> None:
        while (self.step.to_move != self.seats).any():
            for opponent, plays in self._opponents:
                if len(rows := np.flatnonzero(plays & (self.step.to_move != self.seats))):
                    self._advance(ask(opponent, self.batch.view(rows, self.rng), "the opponent"), rows, outcome)
