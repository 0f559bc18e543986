"""Many games, stepped in one compiled call."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tabletop.arrays import MAX_LENGTH, whole_numbers, within
from tabletop.compiled.chance import STREAM
from tabletop.errors import InputError, brief, whole_number
from tabletop.game import Game
from tabletop.seeds import seed_bits
from tabletop.state import State
from tabletop.threads import MAX_THREADS, spread
from tabletop.view import View

MAX_GAMES = MAX_LENGTH
_batches = itertools.count()


@dataclass(frozen=True, eq=False)
class Step:
    """The result of a step, one row to a game. The next step writes into the same arrays: copy what you keep.

    A finished game restarts at once. The first three fields are then the new game's, and the rest the old one's.
    """

    observation: np.ndarray  # of the seat to move
    action_mask: np.ndarray
    to_move: np.ndarray
    rewards: np.ndarray  # by seat
    terminated: np.ndarray
    truncated: np.ndarray
    final_scores: np.ndarray  # by seat; 0 unless the game has just ended
    win_shares: np.ndarray  # likewise
    illegal: np.ndarray  # whether a random action replaced an illegal one


class Batch:
    """`num_games` games of one kind. Results depend on `seed` and the actions, and not on `threads`."""

    def __init__(self, game: Game, num_games: int, *, seed: int | None = None, threads: int = 1) -> None:
        self.game = game
        self.num_games = count = whole_number("num_games", num_games, 1, MAX_GAMES)
        self._threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._seed = seed_bits(seed)
        self._every_game = np.arange(count, dtype=np.int64)
        self._states = np.zeros((count, game.rules.STATE.itemsize), np.uint8)
        self._finished = np.zeros(self._states.shape, np.uint8)
        self._streams = np.zeros((count, STREAM.itemsize), np.uint8)  # for random actions, apart from the games' own
        self._seeds = np.zeros(count, np.uint64)
        self._game_ids = self._every_game - count
        # Ids differ between batches, so that a player with memory never takes a new game for one that it has seen.
        self._first_id = (next(_batches) % (1 << 20) + 1) << 40
        self._actions = np.zeros(count, np.int64)
        self._step = Step(
            observation=np.zeros((count, game.observation_size), np.float32),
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
    def seeds(self) -> np.ndarray:
        """For each row, the seed from which `game.new` deals the game in progress."""
        return self._seeds.copy()

    def reset(self, seed: int | None = None, *, seeds: Sequence[int] | np.ndarray | None = None) -> Step:
        """Start every game again, from the batch's seed or a new one. With `seeds`, row i is `game.new(seeds[i])`."""
        deals = None if seeds is None else self._deals(seeds)
        if seed is not None:
            self._seed = seed_bits(seed)
        self.game._kernels.seed_slots(self._seed, self._seeds, self._streams)
        if deals is not None:
            self._seeds[:] = deals
        self._game_ids += self.num_games
        self._run(self._every_game, restart=True)
        self._clear_outcomes()
        return self._step

    def step(self, actions: ArrayLike, games: ArrayLike | None = None) -> Step:
        """Play one action in every game, or in each of `games`. If any is illegal, no game changes."""
        rows = self._rows(games, distinct=True)
        given = whole_numbers("actions", actions, len(rows))
        self._actions[slice(None) if games is None else rows] = given
        check, illegal = self.game._kernels.find_illegal, self._step.illegal
        if any(spread(self._threads, check, rows, self._states, self._actions, illegal, light=True)):
            self._replace_illegal(rows[illegal[rows]], given[illegal[rows]])
        if games is not None:
            replaced = illegal[rows]
            illegal.fill(False)
            illegal[rows] = replaced
        self._clear_outcomes(but_illegal=True)
        self._run(rows, restart=False)
        return self._step

    def random_actions(self, out: np.ndarray | None = None) -> np.ndarray:
        """One uniformly random legal action for each game, in a fresh array or in `out`."""
        if out is not None and not (
            isinstance(out, np.ndarray) and out.shape == (self.num_games,) and out.dtype == np.int64
        ):
            raise InputError(f"out must be an int64 array of the shape ({self.num_games},), not {brief(out)}")
        kernel = self.game._kernels.random_actions
        spread(self._threads, kernel, self._every_game, self._states, self._streams, self._actions, light=True)
        if out is None:
            return self._actions.copy()
        out[:] = self._actions
        return out

    def observe(self, seats: ArrayLike, games: ArrayLike | None = None) -> np.ndarray:
        """A fresh observation of every game, or of each of `games`, from one seat or from a seat for each."""
        return self._observe(self._states, seats, self._rows(games))

    def final_observation(self, seats: ArrayLike, games: ArrayLike) -> np.ndarray:
        """Like `observe`, at the end of the game that last finished in each of these rows."""
        return self._observe(self._finished, seats, self._ended(self._rows(games)))

    def state(self, game: int) -> State:
        """A copy of one game in progress."""
        row = whole_number("game", game, 0, self.num_games - 1)
        return State(self.game, self._states[row].copy(), self._first_id + int(self._game_ids[row]))

    def final_state(self, game: int) -> State:
        """The end of the game that last finished in a row."""
        (row,) = self._ended(self._rows([whole_number("game", game, 0, self.num_games - 1)]))
        return State(self.game, self._finished[row].copy())

    def view(self, games: ArrayLike | None = None, seed: int | np.random.Generator | None = None) -> View:
        """The decisions pending in every game, or in each of `games`, for `Player.act`."""
        rows = self._rows(games)
        states = self._states[rows]
        return View(
            self.game,
            states,
            observation=self._step.observation[rows],
            action_mask=self._step.action_mask[rows],
            seat=states.view(self.game.rules.STATE)["to_move"][:, 0].astype(np.int64),
            game_id=self._first_id + self._game_ids[rows],
            rng=seed if isinstance(seed, np.random.Generator) else np.random.default_rng(seed_bits(seed)),
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain data from which `restore` carries on exactly. `pickle` and `deepcopy` also work, and are faster."""
        from tabletop.batch_storage import write_batch

        return write_batch(self)

    def restore(self, data: dict[str, Any]) -> Step:
        """Go back to what `to_dict` gave, in a batch of the same game and size."""
        from tabletop.batch_storage import read_batch

        read_batch(self, data)
        self._clear_outcomes()
        states = self._states.view(self.game.rules.STATE)[:, 0]
        self._step.to_move[:] = states["to_move"]
        self._step.action_mask[:] = states["legal"][:, : self.game.num_actions]
        self._step.observation[:] = self.observe(self._step.to_move)
        return self._step

    def _deals(self, seeds: Any) -> list[np.uint64]:
        is_list = seeds.ndim == 1 if isinstance(seeds, np.ndarray) else isinstance(seeds, list | tuple | range)
        if not is_list or len(seeds[: self.num_games + 1]) != self.num_games:
            raise InputError(f"seeds must be {self.num_games} seeds, one for each game, not {brief(seeds)}")
        return [seed_bits(one) for one in seeds]

    def _run(self, rows: np.ndarray, *, restart: bool) -> None:
        step = self._step
        spread(
            self._threads,
            self.game._kernels.step,
            rows,
            restart,
            self.game._board,
            *(self._states, self._finished, self._seeds, self._game_ids, self._actions),
            *(step.observation, step.action_mask, step.to_move),
            *(step.rewards, step.terminated, step.truncated, step.final_scores, step.win_shares),
        )

    def _clear_outcomes(self, *, but_illegal: bool = False) -> None:
        step = self._step
        for outcome in (step.rewards, step.terminated, step.truncated, step.final_scores, step.win_shares):
            outcome.view(np.uint8).fill(0)  # as bytes, which is several times as fast
        if not but_illegal:
            step.illegal.fill(False)

    def _replace_illegal(self, rows: np.ndarray, actions: np.ndarray) -> None:
        unknown = (actions < 0) | (actions >= self.game.num_actions)
        if self.game._forgives and not unknown.any():
            self.game._kernels.random_actions(rows, self._states, self._streams, self._actions)
            return
        self._step.illegal.fill(False)
        row, action = int(rows[unknown.argmax()]), int(actions[unknown.argmax()])
        if unknown.any():
            raise InputError(f"game {row}: an action is from 0 to {self.game.num_actions - 1}, not {action}")
        raise InputError(f"game {row}: {self.game._illegal(action, self.state(row).legal_actions())}")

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
        running = self._finished.view(self.game.rules.STATE)["to_move"][rows, 0] >= 0
        if running.any():
            raise InputError(f"no game has finished yet in row {rows[running][0]}")
        return rows

    def _observe(self, states: np.ndarray, seats: Any, rows: np.ndarray) -> np.ndarray:
        if np.isscalar(seats):
            seats = np.full(len(rows), whole_number("seat", seats, 0, self.game.num_players - 1))
        seats = within("seats", whole_numbers("seats", seats, len(rows)), self.game.num_players)
        observations = np.empty((len(rows), self.game.observation_size), np.float32)
        self.game._kernels.observe_many(states, self.game._board, rows, seats, observations)
        return observations
