"""One game in progress, and what a player is shown of it. Each hands out the other."""

import copy
import itertools
import zlib
from typing import Any

import numpy as np

from tabletop.compiled.records import INT, NOBODY, Record
from tabletop.core.engine import Engine
from tabletop.core.seeds import seed_bits
from tabletop.errors import InputError, whole_number

STATE_FORMAT = 1
AGame = Any  # a `Game`, which is built on this module
_game_ids = itertools.count()


class State:
    """A position with all its secrets and its random stream. `Game.new` and `Game.from_dict` make one."""

    __slots__ = ("_engine", "_is_legal", "data", "game", "game_id", "mask", "seat")

    def __init__(self, game: AGame, data: np.ndarray, game_id: int | None = None) -> None:
        self.game = game
        self.data = data
        self._engine: Engine = game.engine
        self.mask = data[self._engine.legal_bytes].view(np.int8)
        self._is_legal = self.mask.view(np.bool_)  # NumPy finds the true ones among these much faster
        self.seat: int = data[self._engine.to_move_bytes].view(INT).item()  # to move, or NOBODY
        self.game_id = next(_game_ids) if game_id is None else game_id

    @property
    def to_move(self) -> int | None:
        """The seat that decides next, or None once the game is over."""
        return None if self.seat == NOBODY else self.seat

    @property
    def is_over(self) -> bool:
        """Whether the game has ended, by its rules or at a limit on its length."""
        return self.seat == NOBODY

    @property
    def is_truncated(self) -> bool:
        """Whether a limit on its length stopped the game, which then has no winner."""
        return bool(self.record.truncated)

    @property
    def record(self) -> Record:
        """The fields that the rules keep, for a game's own `Scene` to read."""
        return self.data.view(self._engine.state_type)[0]

    def legal_actions(self) -> list[int]:
        """Their numbers, in order. There are none once the game is over."""
        return self._is_legal.nonzero()[0].tolist()

    def apply(self, action: int | str) -> None:
        """Play an action.

        Args:
            action: Its number or its name.

        Raises:
            InputError: It is illegal. Nothing has changed.
        """
        if self.game.needs_words:
            self.game.check_numeric()
        self.play(action)

    def play(self, action: Any) -> bool:
        """Like `apply`, and returns whether a random action was played in place of an illegal one."""
        engine = self._engine
        if type(action) is not int or not 0 <= action < engine.num_actions:
            action = engine.action(action)
        seat = engine.kernels.apply(self.data, engine.board_bytes, action)
        if seat >= NOBODY:
            self.seat = seat
            return False
        legal = self.legal_actions()
        if not (engine.forgives and legal):
            raise InputError(engine.refusal(action, legal))
        # Drawn from the position, not from its stream, so that the legal actions played replay the same game.
        rng = np.random.default_rng([zlib.crc32(self.data.data), action])
        self.play(legal[rng.integers(len(legal))])
        return True

    def check_legal(self, action: int | str) -> int:
        """The number of an action. An illegal one raises `InputError`, even where `apply` would forgive it."""
        number = self._engine.action(action)
        if not self.mask[number]:
            raise InputError(self._engine.refusal(number, self.legal_actions()))
        return number

    def observe(self, seat: int) -> np.ndarray:
        """What a seat may know, as a fresh array. `game.observation_names` names its entries."""
        engine = self._engine
        if type(seat) is not int or not 0 <= seat < self.game.num_players:
            seat = self._checked(seat)
        observation = np.empty(engine.observation_size, np.float32)
        engine.kernels.observe(self.data, engine.board_bytes, seat, observation)
        return observation

    def returns(self) -> np.ndarray:
        """Each seat's rewards so far, added up."""
        returns = np.empty(self.game.num_players)
        self._engine.kernels.returns(self.data, self._engine.board_bytes, returns)
        return returns

    def scores(self) -> list[int]:
        """Each seat's points as they stand. Teammates have the same."""
        return [int(score) for score in self._results()[0]]

    def win_shares(self) -> list[float]:
        """Each seat's share of the win: 1 for a sole winner or a winning team, and 0 before the end."""
        return self._results()[1].tolist()

    def _results(self) -> np.ndarray:
        results = np.empty((2, self.game.num_players))
        self._engine.kernels.results(self.data, self._engine.board_bytes, *results)
        return results

    def clone(self) -> "State":
        """A new state that plays on alike, with the same luck."""
        return State(self.game, self.data.copy(), self.game_id)

    def resample(self, seat: int, seed: int | None = None) -> "State":
        """Draw the secrets and the luck again.

        Args:
            seat: Whose knowledge to keep.
            seed: Fixes the draw.

        Returns:
            A new state that `seat` could not tell from this one. It depends only on what that seat knows and `seed`.
        """
        seats = np.array([self._checked(seat)], np.int64)
        seeds = np.array([seed_bits(seed)])
        data = self.data.copy()
        self._engine.kernels.resample(data[None], self._engine.board_bytes, seats, seeds)
        return State(self.game, data, self.game_id)

    def view(self, seed: int | None = None) -> "View":
        """Show the seat to move its decision.

        Args:
            seed: Of the view's `rng`.

        Returns:
            A view of one row, for `Player.act`.

        Raises:
            InputError: The game is over.
        """
        if self.is_over:
            raise InputError("the game is over, so no seat has a decision to view")
        return View(
            self.game,
            self.data[None].copy(),
            observation=self.observe(self.seat)[None],
            action_mask=self.mask[None].copy(),
            seat=np.array([self.seat], np.int64),
            game_id=np.array([self.game_id], np.int64),
            rng=np.random.default_rng(seed_bits(seed)),
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain data, secrets included, that `Game.from_dict` restores."""
        return {
            "format_version": STATE_FORMAT,
            "game": self.game.env_id,
            "fingerprint": self.game.fingerprint,
            "to_move": self.to_move,
            "truncated": self.is_truncated,
            **self.game.write_state(self.record),
            "random_stream": f"{int(self.record.stream.counter):016x}",
        }

    def describe(self, seat: int | None = None) -> str:
        """The position as text: all of it, or what one seat may know."""
        if seat is not None:
            seat = self._checked(seat)
        return self.game.describe(self.record, seat)

    def to_svg(self, seat: int | None = None) -> str:
        """The position as a picture: all of it, or what one seat may know."""
        if seat is not None:
            seat = self._checked(seat)
        return self.game.scene(self).picture(seat)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _checked(self, seat: object) -> int:
        return whole_number("seat", seat, 0, self.game.num_players - 1)

    def __str__(self) -> str:
        return self.describe()

    def __repr__(self) -> str:
        if self.is_over:
            return f"<{self.game.name} state, over>"
        return f"<{self.game.name} state, seat {self.seat} to move>"

    def __copy__(self) -> "State":
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self.game, self.data, self.game_id)


class View:
    """Decisions in many games at once, one to a row. `State.view` and `Batch.view` make one.

    A view keeps only states whose secrets have been redrawn, so nothing in it leads to the true ones.

    Attributes:
        game: The `Game`, with its names and options.
        observation: Float32, [rows, entries].
        action_mask: Int8, [rows, actions].
        seat: Who decides in each row.
        rng: Take all random numbers from it, and one seed repeats your games.
    """

    observation: np.ndarray
    is_identified = False  # whether `game_id` has been read
    table: Any = None  # the `Conversation` of the only row, where a game is played in words

    def __init__(
        self,
        game: AGame,
        states: np.ndarray,
        *,
        observation: np.ndarray | None,
        action_mask: np.ndarray,
        seat: np.ndarray,
        game_id: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self.game = game
        self.action_mask = action_mask
        self.seat = seat
        self.rng = rng
        self._game_id = game_id
        self._public = game.public_words(states)
        self.words: dict[int, str] = {}  # by row, what a language player says with its action
        self.fallbacks: dict[int, str] = {}  # by row, what stood in where a language player gave no legal move
        seeds = rng.bit_generator.random_raw(len(seat))
        game.engine.kernels.resample(states, game.engine.board_bytes, seat, seeds)
        self.states = states
        if observation is not None:
            self.observation = observation

    def __getattr__(self, name: str) -> np.ndarray:
        """A batch that skips observations leaves them to be made here, for the player that does read them."""
        if name != "observation":
            raise AttributeError(f"a view has no attribute {name!r}")
        seats = self.game.engine.records(self.states)["to_move"].astype(np.int64)
        self.observation = self.game.engine.observe(self.states, np.arange(len(self)), seats)
        return self.observation

    @property
    def game_id(self) -> np.ndarray:
        """For players with memory: the same throughout a game, and different for other games in the process."""
        self.is_identified = True
        return self._game_id

    @game_id.setter
    def game_id(self, ids: np.ndarray) -> None:
        self._game_id = ids

    def __len__(self) -> int:
        return len(self.states)

    def prompt(self, row: int) -> str:
        """Put a decision into words, for a language model.

        Args:
            row: Which decision.

        Returns:
            The rules in brief, all that the seat knows, and its legal actions by name. It holds no secret.
        """
        conversation = self.conversation(row)
        conversation.listing = "shuffled"
        conversation.takes_words = False
        conversation.takes_several = False
        return conversation.prompt(conversation.state.seat)

    def conversation(self, row: int) -> Any:
        """A `Conversation` about one row, which knows what was said in public, and none of the true secrets."""
        row = whole_number("row", row, 0, len(self) - 1)
        state = State(self.game, self.states[row].copy(), int(self._game_id[row]))
        conversation = copy.copy(self.table or self.game.conversation(state))
        conversation.state = state
        conversation.takes_words = self.table is not None
        conversation.public = None if self._public is None else self._public[row]
        return conversation

    def resample(self, row: int, seed: int | None = None) -> State:
        """Guess at a whole game, for search.

        Args:
            row: Which decision.
            seed: Fixes the guess. Without one, it is drawn from `rng`.

        Returns:
            A state that the row's seat could not tell from the true one.
        """
        row = whole_number("row", row, 0, len(self) - 1)
        state = State(self.game, self.states[row], int(self._game_id[row]))
        if seed is None:
            seed = int(self.rng.integers(1 << 63))
        return state.resample(state.seat, seed)
