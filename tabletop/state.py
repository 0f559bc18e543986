"""One game in progress, for search and analysis."""

import itertools
import zlib
from typing import TYPE_CHECKING, Any

import numpy as np

from tabletop.compiled.records import NOBODY, Record
from tabletop.errors import InputError, whole_number
from tabletop.seeds import seed_bits

if TYPE_CHECKING:
    from tabletop.game import Game
    from tabletop.view import View

STATE_FORMAT = 1
_TO_MOVE, _TRUNCATED, _LEGAL = 8, 12, 16  # where `state_record` puts these fields, in bytes
_game_ids = itertools.count()


class State:
    """A position with all its secrets and its random stream. `Game.new` and `Game.from_dict` make one."""

    __slots__ = ("_bytes", "_game_id", "_is_legal", "_legal", "_seat", "game")

    def __init__(self, game: "Game", data: np.ndarray, game_id: int | None = None) -> None:
        self.game = game
        self._bytes = data
        self._legal = data[_LEGAL : _LEGAL + game.num_actions].view(np.int8)
        self._is_legal = self._legal.view(np.bool_)  # NumPy finds the true ones among these much faster
        self._seat: int = data[_TO_MOVE:_TRUNCATED].view(np.int32).item()
        self._game_id = next(_game_ids) if game_id is None else game_id

    @property
    def to_move(self) -> int | None:
        """The seat that decides next, or None once the game is over."""
        return None if self._seat == NOBODY else self._seat

    @property
    def is_over(self) -> bool:
        return self._seat == NOBODY

    @property
    def is_truncated(self) -> bool:
        """Whether a limit on its length stopped the game, which then has no winner."""
        return bool(self._record.truncated)

    @property
    def _record(self) -> Record:
        return self._bytes.view(self.game.rules.STATE)[0]

    def legal_actions(self) -> list[int]:
        return self._is_legal.nonzero()[0].tolist()

    def apply(self, action: int | str) -> None:
        """Play an action, given by number or by name. An illegal one raises ValueError and changes nothing."""
        self._play(action)

    def _play(self, action: Any) -> bool:
        """Returns whether a random action was played in place of an illegal one."""
        game = self.game
        if type(action) is not int or not 0 <= action < game.num_actions:
            action = game._action(action)
        seat = game._kernels.apply(self._bytes, game._board, action)
        if seat >= NOBODY:
            self._seat = seat
            return False
        legal = self.legal_actions()
        if not (game._forgives and legal):
            raise InputError(game._illegal(action, legal))
        # Drawn from the position, not from its stream, so that the legal actions played replay the same game.
        self._play(legal[np.random.default_rng([zlib.crc32(self._bytes.data), action]).integers(len(legal))])
        return True

    def observe(self, seat: int) -> np.ndarray:
        """What a seat may know, as a fresh array. `game.observation_names` names its entries."""
        game = self.game
        if type(seat) is not int or not 0 <= seat < game.num_players:
            seat = self._checked(seat)
        observation = np.empty(game.observation_size, np.float32)
        game._kernels.observe(self._bytes, game._board, seat, observation)
        return observation

    def returns(self) -> np.ndarray:
        """Each seat's rewards so far, added up."""
        returns = np.empty(self.game.num_players)
        self.game._kernels.returns(self._bytes, self.game._board, returns)
        return returns

    def scores(self) -> list[int]:
        """Each seat's points as they stand. Teammates have the same."""
        return [int(score) for score in self._results()[0]]

    def win_shares(self) -> list[float]:
        """Each seat's share of the win: 1 for a sole winner or a winning team, and 0 before the end."""
        return self._results()[1].tolist()

    def _results(self) -> np.ndarray:
        results = np.empty((2, self.game.num_players))
        self.game._kernels.results(self._bytes, self.game._board, *results)
        return results

    def clone(self) -> "State":
        return State(self.game, self._bytes.copy(), self._game_id)

    def resample(self, seat: int, seed: int | None = None) -> "State":
        """A new state that `seat` could not tell from this one. It depends only on what that seat knows and `seed`."""
        seats, seeds = np.array([self._checked(seat)], np.int64), np.array([seed_bits(seed)])
        data = self._bytes.copy()
        self.game._kernels.resample(data[None], self.game._board, seats, seeds)
        return State(self.game, data, self._game_id)

    def view(self, seed: int | None = None) -> "View":
        """What the seat to move is shown, as a view of one row for `Player.act`."""
        from tabletop.view import View  # a view hands out states

        if self.is_over:
            raise InputError("the game is over, so no seat has a decision to view")
        return View(
            self.game,
            self._bytes[None].copy(),
            observation=self.observe(self._seat)[None],
            action_mask=self._legal[None].copy(),
            seat=np.array([self._seat], np.int64),
            game_id=np.array([self._game_id], np.int64),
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
            **self.game.write_state(self._record),
            "random_stream": f"{int(self._record.stream.counter):016x}",
        }

    def describe(self, seat: int | None = None) -> str:
        """The position as text: all of it, or what one seat may know."""
        return self.game.describe(self._record, None if seat is None else self._checked(seat))

    def to_svg(self, seat: int | None = None) -> str:
        """The position as a picture: all of it, or what one seat may know."""
        return self.game._scene(self).picture(None if seat is None else self._checked(seat))

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _checked(self, seat: object) -> int:
        return whole_number("seat", seat, 0, self.game.num_players - 1)

    def __str__(self) -> str:
        return self.describe()

    def __repr__(self) -> str:
        return f"<{self.game.name} state, {'over' if self.is_over else f'seat {self._seat} to move'}>"

    def __copy__(self) -> "State":
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self.game, self._bytes, self._game_id)
