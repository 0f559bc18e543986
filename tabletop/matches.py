"""Playing a list of games to their ends, in one batch."""

from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple

import numpy as np

from tabletop.batch import Batch
from tabletop.errors import InputError, brief
from tabletop.game import Game
from tabletop.players import Player
from tabletop.view import View


class Outcomes(NamedTuple):
    """By game and seat."""

    scores: np.ndarray
    win_shares: np.ndarray


class PlayerError(InputError):
    """A player raised an error, or gave no legal action."""

    def __init__(self, player: int, row: int, deed: str) -> None:
        super().__init__(player, row, deed)
        self.player, self.row, self.deed = player, row, deed

    def __str__(self) -> str:
        return f"a player {self.deed}"


class Matches:
    """Game i is `game.new(deals[i])`, and players know it as `first_id + i`. A failure loses no finished game."""

    def __init__(
        self, game: Game, deals: np.ndarray, *, first_id: int | None = None, habits: ModuleType | None = None
    ) -> None:
        self._game, self._habits = game, habits
        self._batch = Batch(game, len(deals), seed=0)
        self._step = self._batch.reset(seeds=deals)
        self._ids = np.arange(len(deals)) + (self._batch.state(0)._game_id if first_id is None else first_id)
        self._states = self._batch._states.view(game.rules.STATE)[:, 0]
        self._moves: list[np.ndarray] = []
        self._lengths = np.zeros(len(deals), np.int64)
        self.outcomes = Outcomes(*np.zeros((2, len(deals), game.num_players)))
        self.finished, self.truncated = np.zeros((2, len(deals)), np.bool_)
        self.counts = np.zeros((len(deals), game.num_teams, len(habits.COUNTS) if habits else 0), np.int64)

    def play(
        self, players: Sequence[Player], line_ups: np.ndarray, rng: np.random.Generator, *, by_role: bool = False
    ) -> None:
        """`line_ups[i, team]` is the index of a player, or with `by_role` `line_ups[i, role]`, for every team."""
        running = np.flatnonzero(~self.finished)
        while len(running):
            seats = self._step.to_move[running]
            parts = self._habits.role(self._states, running) if by_role and self._habits else seats
            movers = line_ups[running, parts % line_ups.shape[1]]
            actions = np.empty(len(running), np.int64)
            for mover in np.bincount(movers).nonzero()[0].tolist():
                (own,) = (movers == mover).nonzero()
                actions[own] = self._ask(players[mover], mover, running[own], rng)
            self._check(actions, running, movers)
            self._advance(running, seats, actions)
            running = running[~self.finished[running]]

    def actions(self, row: int) -> list[str]:
        """The moves of one game so far."""
        return [self._game.action_names[moves[row]] for moves in self._moves[: self._lengths[row]]]

    def _view(self, rows: np.ndarray, rng: np.random.Generator) -> View:
        step = self._step
        return View(
            self._game,
            self._batch._states[rows],
            observation=step.observation[rows],
            action_mask=step.action_mask[rows],
            seat=step.to_move[rows],
            game_id=self._ids[rows],
            rng=rng,
        )

    def _ask(self, player: Player, index: int, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        view = self._view(rows, rng)
        try:
            actions = np.asarray(answer := player.act(view))
        except (Exception, SystemExit) as error:
            deed = f"raised {type(error).__name__}: {str(error)[:500]}".removesuffix(": ")
            raise PlayerError(index, self._culprit(player, rows, rng, type(error)), deed) from error
        if actions.shape != rows.shape or actions.dtype.kind not in "iu":
            deed = f"must give one whole number for each of its view's {len(rows)} rows, but gave {brief(answer)}"
            raise PlayerError(index, int(rows[0]), deed)
        return actions

    def _culprit(self, player: Player, rows: np.ndarray, rng: np.random.Generator, kind: type) -> int:
        """The first of these games that raises the same error when it is shown alone, or else the first."""
        for row in rows[:, None]:
            try:
                player.act(self._view(row, rng))
            except (Exception, SystemExit) as error:
                if type(error) is kind:
                    return int(row[0])
        return int(rows[0])

    def _check(self, actions: np.ndarray, rows: np.ndarray, movers: np.ndarray) -> None:
        game, masks = self._game, self._step.action_mask
        known = (actions >= 0) & (actions < game.num_actions)
        allowed = known if game._forgives else known & (masks[rows, actions * known] != 0)
        if not allowed.all():
            first = allowed.argmin()
            cause = f"{actions[first]} is not from 0 to {game.num_actions - 1}"
            cause = game._illegal(actions[first], np.flatnonzero(masks[rows[first]])) if known[first] else cause
            raise PlayerError(int(movers[first]), int(rows[first]), f"played an illegal action: {cause}")

    def _advance(self, rows: np.ndarray, seats: np.ndarray, actions: np.ndarray) -> None:
        batch = self._batch
        step = batch.step(actions, rows)
        self._moves.append(batch._actions.astype(np.int32))  # with any illegal action replaced
        self._lengths[rows] += 1
        ended = np.flatnonzero(step.terminated | step.truncated)
        if len(ended):
            self.outcomes.scores[ended] = step.final_scores[ended]
            self.outcomes.win_shares[ended] = step.win_shares[ended]
            self.finished[ended], self.truncated[ended] = True, step.truncated[ended]
            batch._states[ended] = batch._finished[ended]  # in place of the next deal, which is never played
        if self._habits:
            self._habits.count(self.counts, self._states, rows, seats, batch._actions[rows])


def one_against_many(game: Game, player: Player, rival: Player, games: int, seed: int) -> Outcomes:
    """`player` takes each team in turn on each deal, and `rival` the rest. The outcomes are `player`'s, by game."""
    rng, teams = np.random.default_rng(seed), game.num_teams
    deals = np.repeat(rng.integers(1 << 63, size=-(-games // teams)), teams)
    own = np.arange(len(deals)) % teams
    matches = Matches(game, deals)
    matches.play((player, rival), (np.arange(teams) != own[:, None]).astype(np.int64), rng)
    return Outcomes(*(values[np.arange(len(deals)), own] for values in matches.outcomes))
