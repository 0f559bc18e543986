"""Many games, stepped in one compiled call."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import asdict
from numpy.typing import ArrayLike

from tabletop.compiled.chance import STREAM
from tabletop.compiled.records import NOBODY
from tabletop.core.arrays import MAX_LENGTH, whole_numbers, within
from tabletop.core.game import Game
from tabletop.core.seeds import seed_bits
from tabletop.core.state import State, View
from tabletop.core.threads import MAX_THREADS, spread
from tabletop.errors import InputError, brief, true_or_false, whole_number
from tabletop.storage.batches import BATCH_FORMAT, StoredGame, read_batch

MAX_GAMES = MAX_LENGTH
_batches = itertools.count()


@dataclass(frozen=True, eq=False)
class Step:
    """The result of a step, one row to a game. The next step writes into the same arrays: copy what you keep.

    A finished game restarts at once. The first three fields are then the new game's, and the rest the old one's.

    Attributes:
        observation: [games, entries], of the seat to move.
        action_mask: [games, actions].
        to_move: That seat.
        rewards: [games, seats], of this step.
        terminated: Whether the game ended by its rules.
        truncated: Whether it ended at a limit on its length.
        final_scores: [games, seats]. They are 0 unless the game has just ended.
        win_shares: Likewise.
        illegal: Whether a random action replaced an illegal one.
    """

    observation: np.ndarray
    action_mask: np.ndarray
    to_move: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    final_scores: np.ndarray
    win_shares: np.ndarray
    illegal: np.ndarray


class Batch:
    """Many games of one kind. Results depend on `seed` and the actions, and not on `threads`.

    Args:
        game: What to play.
        num_games: Up to 10 million.
        seed: Fixes every deal. Neighbouring seeds share no game.
        threads: More than one pays from some thousands of games.
        restart: If false, a finished game stays as it ended, with `to_move` -1, and is left out of later steps.
        observations: If false, `Step.observation` has no columns, and a step is much faster.
    """

    def __init__(
        self,
        game: Game,
        num_games: int,
        *,
        seed: int | None = None,
        threads: int = 1,
        restart: bool = True,
        observations: bool = True,
    ) -> None:
        game.check_numeric()
        self._restart = true_or_false("restart", restart)
        self._observes = true_or_false("observations", observations)
        self.game = game
        count = whole_number("num_games", num_games, 1, MAX_GAMES)
        self.num_games = count
        self._threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._seed = seed_bits(seed)
        self._every_game = np.arange(count, dtype=np.int64)
        self.states = np.zeros((count, game.engine.state_type.itemsize), np.uint8)
        self.final_states = np.zeros(self.states.shape, np.uint8)
        self._streams = np.zeros((count, STREAM.itemsize), np.uint8)  # for random actions, apart from the games' own
        self._seeds = np.zeros(count, np.uint64)
        self._game_ids = self._every_game - count
        # Ids differ between batches, so that a player with memory never takes a new game for one that it has seen.
        self._first_id = (next(_batches) % (1 << 20) + 1) << 40
        self.actions = np.zeros(count, np.int64)  # as last played, with any illegal one replaced
        self._step = Step(
            observation=np.zeros((count, game.observation_size * self._observes), np.float32),
            action_mask=np.zeros((count, game.num_actions), np.int8),
            to_move=np.zeros(count, np.int64),
            rewards=np.zeros((count, game.num_players), np.float32),
            terminated=np.zeros(count, np.bool_),
            truncated=np.zeros(count, np.bool_),
            final_scores=np.zeros((count, game.num_players), np.float32),
            win_shares=np.zeros((count, game.num_players), np.float32),
            illegal=np.zeros(count, np.bool_),
        )
        self.reset()

    def __len__(self) -> int:
        return self.num_games

    @property
    def records(self) -> np.ndarray:
        """The games in progress as state records, in the batch's own memory."""
        return self.game.engine.records(self.states)

    @property
    def seeds(self) -> np.ndarray:
        """For each row, the seed from which `game.new` deals the game in progress."""
        return self._seeds.copy()

    def reset(self, seed: int | None = None, *, seeds: Sequence[int] | np.ndarray | None = None) -> Step:
        """Start every game again.

        Args:
            seed: In place of the batch's own.
            seeds: One for each game. Row i is then `game.new(seeds[i])`.

        Returns:
            The first decisions.
        """
        deals = None if seeds is None else self._deals(seeds)
        if seed is not None:
            self._seed = seed_bits(seed)
        self.game.engine.kernels.seed_slots(self._seed, self._seeds, self._streams)
        if deals is not None:
            self._seeds[:] = deals
        self.deal(self._every_game, self._seeds)
        return self._step

    def deal(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        """Start a new game in each of these rows."""
        self._seeds[rows] = seeds
        self._game_ids[rows] += self.num_games
        self._run(rows, deal=True)
        self._clear_outcomes()

    def step(self, actions: ArrayLike, games: ArrayLike | None = None) -> Step:
        """Play one action in every game.

        Args:
            actions: One for each game that is stepped.
            games: To step only some: row numbers, or a boolean array.

        Returns:
            What came of it, in every row.

        Raises:
            InputError: An action is illegal. No game has changed.
        """
        rows = self._rows(games, distinct=True)
        given = whole_numbers("actions", actions, len(rows))
        if games is None:
            self.actions[:] = given
        else:
            self.actions[rows] = given
        check = self.game.engine.kernels.find_illegal
        illegal = self._step.illegal
        if any(spread(self._threads, check, rows, self.states, self.actions, illegal, light=True)):
            self._replace_illegal(rows[illegal[rows]], given[illegal[rows]])
        if games is not None:
            replaced = illegal[rows]
            illegal.fill(False)
            illegal[rows] = replaced
        self._clear_outcomes(but_illegal=True)
        self._run(rows, deal=False)
        return self._step

    def random_actions(self, out: np.ndarray | None = None) -> np.ndarray:
        """Draw a uniformly random legal action for each game.

        Args:
            out: An int64 array to write to, so that nothing is allocated.

        Returns:
            The actions.
        """
        fits = isinstance(out, np.ndarray) and out.shape == (self.num_games,) and out.dtype == np.int64
        if out is not None and not fits:
            raise InputError(f"out must be an int64 array of the shape ({self.num_games},), not {brief(out)}")
        kernel = self.game.engine.kernels.random_actions
        spread(self._threads, kernel, self._every_game, self.states, self._streams, self.actions, light=True)
        if out is None:
            return self.actions.copy()
        out[:] = self.actions
        return out

    def observe(self, seats: ArrayLike, games: ArrayLike | None = None) -> np.ndarray:
        """Observe from any seat.

        Args:
            seats: One seat, or one for each game.
            games: To observe only some: row numbers, or a boolean array.

        Returns:
            A fresh array, with a row for each game.
        """
        return self._observe(self.states, seats, self._rows(games))

    def final_observation(self, seats: ArrayLike, games: ArrayLike) -> np.ndarray:
        """Like `observe`, at the end of the game that last finished in each row, to bootstrap a truncation."""
        return self._observe(self.final_states, seats, self._ended(self._rows(games)))

    def state(self, game: int) -> State:
        """A copy of one game in progress."""
        row = whole_number("game", game, 0, self.num_games - 1)
        return State(self.game, self.states[row].copy(), self._first_id + int(self._game_ids[row]))

    def final_state(self, game: int) -> State:
        """The end of the game that last finished in a row."""
        row = whole_number("game", game, 0, self.num_games - 1)
        self._ended(np.array([row]))
        return State(self.game, self.final_states[row].copy())

    def view(self, games: ArrayLike | None = None, seed: int | np.random.Generator | None = None) -> View:
        """Show players the pending decisions.

        Args:
            games: To show only some: row numbers, or a boolean array.
            seed: Of the view's `rng`, or that generator itself.

        Returns:
            A view for `Player.act`.
        """
        rows = self._rows(games)
        states = self.states[rows]
        seats = self.game.engine.records(states)["to_move"].astype(np.int64)
        if not self._restart and (seats == NOBODY).any():
            raise InputError(f"game {rows[seats.argmin()]} is over, so no seat has a decision to view")
        if not isinstance(seed, np.random.Generator):
            seed = np.random.default_rng(seed_bits(seed))
        return View(
            self.game,
            states,
            observation=self._step.observation[rows] if self._observes else None,
            action_mask=self._step.action_mask[rows],
            seat=seats,
            game_id=self._first_id + self._game_ids[rows],
            rng=seed,
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain data from which `restore` carries on exactly. The games that last finished are not kept."""
        streams = self._streams.view(np.uint64)[:, 0]
        games = []
        for row in range(self.num_games):
            seed = f"{int(self._seeds[row]):x}"
            stream = f"{int(streams[row]):x}"
            stored = StoredGame(int(self._game_ids[row]), seed, stream, self.state(row).to_dict())
            games.append(asdict(stored))
        return {"format_version": BATCH_FORMAT, "seed": f"{int(self._seed):x}", "games": games}

    def restore(self, data: dict[str, Any]) -> Step:
        """Go back to a stored moment.

        Args:
            data: What `to_dict` gave, in a batch of the same game and size.

        Returns:
            The pending decisions.

        Raises:
            InputError: The data does not fit. Nothing has changed.
        """
        stored = read_batch(data, self.num_games)
        self.states[:] = [self._restored(row, one.state).data for row, one in enumerate(stored.games)]
        self._seed = np.uint64(int(stored.seed, 16))
        self._game_ids[:] = [one.id for one in stored.games]
        self._seeds[:] = np.array([int(one.seed, 16) for one in stored.games], np.uint64)
        streams = [int(one.action_stream, 16) for one in stored.games]
        self._streams.view(np.uint64)[:, 0] = np.array(streams, np.uint64)
        self.final_states[:] = self.states * (self.records["to_move"] == NOBODY)[:, None]
        self._clear_outcomes()
        self._step.to_move[:] = self.records["to_move"]
        self._step.action_mask[:] = self.states[:, self.game.engine.legal_bytes]
        if self._observes:
            self._step.observation[:] = self.observe(self._step.to_move.clip(0))
        return self._step

    def _restored(self, row: int, data: Any) -> State:
        try:
            state = self.game.from_dict(data)
        except InputError as error:
            raise InputError(f"batch: games[{row}] cannot be restored: {error}") from None
        if state.is_over and self._restart:
            raise InputError(f"batch: games[{row}].state is over, and this batch holds only games in progress")
        return state

    def _deals(self, seeds: Any) -> list[np.uint64]:
        is_vector = isinstance(seeds, np.ndarray) and seeds.ndim == 1
        is_list = is_vector or isinstance(seeds, list | tuple | range)
        if not is_list or len(seeds[: self.num_games + 1]) != self.num_games:
            raise InputError(f"seeds must be {self.num_games} seeds, one for each game, not {brief(seeds)}")
        return [seed_bits(one) for one in seeds]

    def _run(self, rows: np.ndarray, *, deal: bool) -> None:
        step = self._step
        spread(
            self._threads,
            self.game.engine.kernels.step,
            rows,
            deal,
            self._restart,
            self.game.engine.board_bytes,
            self.states,
            self.final_states,
            self._seeds,
            self._game_ids,
            self.actions,
            step.observation,
            step.action_mask,
            step.to_move,
            step.rewards,
            step.terminated,
            step.truncated,
            step.final_scores,
            step.win_shares,
        )

    def _clear_outcomes(self, *, but_illegal: bool = False) -> None:
        step = self._step
        for outcome in (step.rewards, step.terminated, step.truncated, step.final_scores, step.win_shares):
            outcome.view(np.uint8).fill(0)  # as bytes, which is several times as fast
        if not but_illegal:
            step.illegal.fill(False)

    def _replace_illegal(self, rows: np.ndarray, actions: np.ndarray) -> None:
        engine = self.game.engine
        is_unknown = (actions < 0) | (actions >= engine.num_actions)
        is_over = self.records["to_move"][rows] == NOBODY
        hopeless = is_unknown | is_over
        if engine.forgives and not hopeless.any():
            engine.kernels.random_actions(rows, self.states, self._streams, self.actions)
            return
        self._step.illegal.fill(False)
        row = int(rows[hopeless.argmax()])
        action = int(actions[hopeless.argmax()])
        raise InputError(f"game {row}: {engine.refusal(action, self.state(row).legal_actions())}")

    def _rows(self, games: ArrayLike | None, *, distinct: bool = False) -> np.ndarray:
        """Checked row numbers, from a list of them or from a mask."""
        if games is None:
            return self._every_game
        if isinstance(games, np.ndarray) and games.dtype == np.bool_ and games.shape == (self.num_games,):
            return np.flatnonzero(games)
        rows = within("games", whole_numbers("games", games), self.num_games)
        if distinct and len(rows) and np.bincount(rows).max() > 1:
            raise InputError(f"games names game {np.bincount(rows).argmax()} twice")
        return rows

    def _ended(self, rows: np.ndarray) -> np.ndarray:
        running = self.game.engine.records(self.final_states)["to_move"][rows] >= 0
        if running.any():
            raise InputError(f"no game has finished yet in row {rows[running][0]}")
        return rows

    def _observe(self, states: np.ndarray, seats: Any, rows: np.ndarray) -> np.ndarray:
        if np.isscalar(seats):
            seats = np.full(len(rows), whole_number("seat", seats, 0, self.game.num_players - 1))
        seats = within("seats", whole_numbers("seats", seats, len(rows)), self.game.num_players)
        return self.game.engine.observe(states, rows, seats)
