"""The contract between a game and everything else."""

import abc
import inspect
import operator
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any, ClassVar, Self

import numpy as np

from tabletop.compiled.jit import specialise
from tabletop.compiled.records import MAX_PLAYERS, NOBODY, Record, blank
from tabletop.documents import Document
from tabletop.errors import InputError, brief, one_of, suggestion, whole_number
from tabletop.scene import Scene
from tabletop.seeds import seed_bits
from tabletop.state import STATE_FORMAT, State


class Game(abc.ABC):
    """A game with its options fixed. It never changes, so any number of states and batches may share it.

    A subclass names its compiled `rules`, fills in `board`, and says how a state is stored and shown.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 0  # rises when a seed and a list of actions would play or be observed differently
    rules: ClassVar[ModuleType]
    styles: ClassVar[Mapping[str, Mapping[str, Any]]] = {"": {}}  # by style of heuristic, the fields of `rules.MIND`

    def __init__(
        self,
        *,
        num_players: int,
        num_teams: int | None = None,
        reward: str = "win",
        illegal: str = "raise",
        fingerprint: str = "",
        **options: Any,
    ) -> None:
        self.num_players = whole_number("num_players", num_players, 1, MAX_PLAYERS)
        self.num_teams = whole_number("num_teams", num_teams or num_players, 1, self.num_players)
        self.fingerprint = fingerprint  # a hash of the components or deck
        self._options = {"num_players": self.num_players, "reward": reward, "illegal": illegal, **options}
        self._rewards_score = bool(one_of("reward", reward, ("win", "score")))
        self._forgives = bool(one_of("illegal", illegal, ("raise", "random")))
        self._board = blank(self.rules.BOARD)
        self.board.num_players, self.board.num_teams = self.num_players, self.num_teams
        self.board.rewards_score = self._rewards_score
        self.action_names: tuple[str, ...] = tuple(self.rules.ACTION_NAMES)
        self.observation_names: tuple[str, ...] = self.rules.OBSERVATION.names
        self.num_actions, self.observation_size = len(self.action_names), len(self.observation_names)
        self._action_ids = {name: action for action, name in enumerate(self.action_names)}
        self._kernels = specialise("tabletop.compiled.kernels", self.rules)

    @classmethod
    def from_options(cls, /, **options: Any) -> Self:
        """Like the constructor, but an unknown option gets a suggestion."""
        known = inspect.signature(cls).parameters
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values()):
            for name in options.keys() - known.keys():
                raise InputError(f"{cls.name} has no option {brief(name)}: {suggestion(name, known)}")
        return cls(**options)

    @abc.abstractmethod
    def write_state(self, state: Record) -> dict[str, Any]:
        """Plain data for every field that the rules added to the state record."""

    @abc.abstractmethod
    def read_state(self, document: Document, state: Record) -> None:
        """Fill in a state, whose `to_move` is set, from what `write_state` gave. Refuse what the rules cannot hold."""

    @abc.abstractmethod
    def describe(self, state: Record, seat: int | None) -> str:
        """The state as text: all of it, or what one seat may know."""

    @property
    def board(self) -> Record:
        """The record that the rules read. A subclass fills it in once, in its constructor."""
        return self._board.view(self.rules.BOARD)[0]

    @property
    def env_id(self) -> str:
        return f"tabletop/{self.name}-v{self.version}"

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments that make this game again."""
        return dict(self._options)

    def action_name(self, action: int) -> str:
        return self.action_names[self._action(action)]

    def action_id(self, name: str) -> int:
        if not isinstance(name, str) or name not in self._action_ids:
            raise InputError(f"{self.name} has no action {brief(name)}: {suggestion(name, self.action_names)}")
        return self._action_ids[name]

    def new(self, seed: int | None = None) -> State:
        bits, data = seed_bits(seed), blank(self.rules.STATE)
        self._kernels.new(data, self._board, bits)
        return State(self, data)

    def from_dict(self, data: Mapping[str, Any]) -> State:
        """The state that `State.to_dict` described, edited or not."""
        document, state_bytes = Document(data, "state"), blank(self.rules.STATE)
        document.check_version(STATE_FORMAT)
        for key, expected in (("game", self.env_id), ("fingerprint", self.fingerprint)):
            if document.get(key, expected).text() != expected:
                document[key].refuse(f"is from another game, deck or set of components: expected {expected!r}")
        state = state_bytes.view(self.rules.STATE)[0]
        state.to_move = NOBODY if document["to_move"].is_null else document["to_move"].whole(0, self.num_players - 1)
        state.truncated = document.get("truncated", False).flag()
        if state.truncated and state.to_move != NOBODY:
            document["truncated"].refuse("cannot be true while a seat is to move")
        state.stream.counter = document.get("random_stream", "0").hexadecimal(16)
        self.read_state(document, state)
        document.check_all_read()
        self._kernels.refresh(state_bytes, self._board)
        if state.to_move != NOBODY and not state.legal.any():
            document.refuse("leaves the seat to move with no legal action")
        return State(self, state_bytes)

    def _scene(self, state: State) -> Scene:
        """How people follow a game. Without a subclass of `Scene`, they see its text and its action names."""
        return Scene(state)

    def _action(self, action: Any) -> int:
        """The number of an action, given as a number of any integer type or by name."""
        if isinstance(action, str):
            return self.action_id(action)
        try:
            number = -1 if isinstance(action, bool) else operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self.num_actions:
            raise InputError(f"an action is a whole number from 0 to {self.num_actions - 1}, not {brief(action)}")
        return number

    def _illegal(self, action: int, legal: Sequence[int] | np.ndarray) -> str:
        """Why an action was refused."""
        if not len(legal):
            return f"{self.action_names[action]!r} is illegal: the game is over"
        some = ", ".join(repr(self.action_names[other]) for other in legal[:8]) + (", ..." if len(legal) > 8 else "")
        return f"{self.action_names[action]!r} (action {action}) is illegal now; legal: {some}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self._options.items())})"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        # A board has room for the largest deck or components, and is mostly zeros.
        return vars(self) | {"_kernels": None, "_board": self._board.tobytes().rstrip(b"\0")}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        vars(self).update(stored)
        self._board = blank(self.rules.BOARD)
        self._board[: len(stored["_board"])] = np.frombuffer(stored["_board"], np.uint8)
        self._kernels = specialise("tabletop.compiled.kernels", self.rules)
