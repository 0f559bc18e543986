"""A game with its options fixed."""

import abc
import inspect
import pkgutil
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from tabletop.compiled.records import MAX_PLAYERS, NOBODY, Record, blank
from tabletop.core.contracts import Bots, Habits, Rules
from tabletop.core.engine import Engine
from tabletop.core.seeds import seed_bits
from tabletop.core.state import STATE_FORMAT, State
from tabletop.errors import InputError, brief, one_of, suggestion, whole_number
from tabletop.storage.documents import Document


class Game(abc.ABC):
    """A game with its options fixed. It never changes, so any number of states and batches may share it.

    A subclass names its `rules`, fills in `board` in its constructor, and says how a state is stored and shown.

    Args:
        num_players: Seats at the table.
        num_teams: Seat i is on team i mod this. By default each seat is its own team, and 1 is co-operative.
        reward: `"win"` or `"score"`.
        illegal: `"raise"`, or `"random"` to play a random action in place of an illegal one.
        fingerprint: A hash of what the game's files say.
        **options: The subclass's own options, as plain values.

    Attributes:
        name: In ids and messages.
        version: Rises when a seed and a list of actions would play or be observed differently.
        rules: A module or package that meets `Rules`.
        bots: One that meets `Bots`. By default it is `rules`.
        styles: By style of heuristic, the fields of `bots.MIND`.
        habits: What tournaments count.
        scene_class: A subclass of `Scene`, or its `module:name`, which is imported only when people watch.
            Without one, the game gets the plain `Scene`.
        conversation_class: Likewise, a subclass of `Conversation`, for those who play in words.
        file_options: The options that name a file.
        live_options: Those given that name code or an endpoint. They are kept out of `options`, so that no file holds
            them, and the constructor only notes them.
        needs_words: If numeric players cannot play with these options, the reason.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 0
    rules: ClassVar[Rules]
    bots: ClassVar[Bots | None] = None
    styles: ClassVar[Mapping[str, Mapping[str, Any]]] = {"": {}}
    habits: ClassVar[Habits | None] = None
    scene_class: ClassVar[type | str | None] = None
    conversation_class: ClassVar[type | str | None] = None
    file_options: ClassVar[tuple[str, ...]] = ()
    live_options: Mapping[str, Any] = {}
    needs_words = ""
    _given: tuple[str, ...] | None = None  # the names of the options, where `from_options` was told them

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
        self.fingerprint = fingerprint
        self._options = {"num_players": self.num_players, "reward": reward, "illegal": illegal, **options}
        self.rewards_score = bool(one_of("reward", reward, ("win", "score")))
        self._start_engine()
        board = self.board
        board.num_players = self.num_players
        board.num_teams = self.num_teams
        board.rewards_score = self.rewards_score
        self.action_names: tuple[str, ...] = self.engine.action_names
        self.observation_names: tuple[str, ...] = self.rules.OBSERVATION.names
        self.num_actions = len(self.action_names)
        self.observation_size = len(self.observation_names)

    def _start_engine(self) -> None:
        forgives = bool(one_of("illegal", self._options["illegal"], ("raise", "random")))
        self.engine = Engine(self.name, self.rules, self.bots or self.rules, forgives=forgives)

    @classmethod
    def from_options(cls, /, **options: Any) -> Self:
        """Like the constructor, but an unknown option raises `InputError`, with a suggestion."""
        parameters = inspect.signature(cls).parameters.values()
        if not any(one.kind is one.VAR_KEYWORD for one in parameters):
            known = [one.name for one in parameters if one.kind is not one.POSITIONAL_ONLY]
            unknown = [name for name in options if name not in known]
            if unknown:
                name = unknown[0]
                raise InputError(f"{cls.name} has no option {brief(name)}: {suggestion(name, known)}")
        game = cls(**options)
        game._given = tuple(options)
        return game

    @abc.abstractmethod
    def write_state(self, state: Record) -> dict[str, Any]:
        """Plain data for every field that the rules added to the state record."""

    @abc.abstractmethod
    def read_state(self, document: Document, state: Record) -> None:
        """Fill in a state, whose `to_move` is set, from what `write_state` gave. Refuse what the rules cannot hold."""

    @abc.abstractmethod
    def describe(self, state: Record, seat: int | None) -> str:
        """The state as text: all of it, or what one seat may know."""

    def public_words(self, rows: np.ndarray) -> np.ndarray | None:
        """Find what everyone has heard, if `resample` draws it again because numeric players must not know it.

        Args:
            rows: True states, as rows of bytes.

        Returns:
            A row for each, which a view's conversations get as `public`. Most games have nothing of the kind.
        """
        return None

    def check_numeric(self) -> None:
        """Raise `InputError` if only those who play in words can play this game."""
        if self.needs_words:
            raise InputError(self.needs_words)

    @property
    def board(self) -> Record:
        """The record that the rules read. A subclass fills it in once, in its constructor."""
        return self.engine.board

    @property
    def env_id(self) -> str:
        """Such as `tabletop/noria-v0`."""
        return f"tabletop/{self.name}-v{self.version}"

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments that make this game again, but for its `live_options`."""
        return dict(self._options)

    @property
    def given_options(self) -> dict[str, Any]:
        """Those of its `options` that were asked for, and not left at their defaults. A training recipe keeps them."""
        if self._given is None:
            return self.options
        return {name: value for name, value in self._options.items() if name in self._given}

    def action_name(self, action: int) -> str:
        """The name of an action. An unknown one raises `InputError`."""
        return self.action_names[self.engine.action(action)]

    def action_id(self, name: str) -> int:
        """The number of an action. An unknown name raises `InputError`."""
        return self.engine.action_id(name)

    def new(self, seed: int | None = None) -> State:
        """Deal a game.

        Args:
            seed: Any whole number from 0. Without one, the game is fresh from the operating system.

        Returns:
            Its first state.
        """
        bits = seed_bits(seed)
        data = blank(self.engine.state_type)
        self.engine.kernels.new(data, self.engine.board_bytes, bits)
        return State(self, data)

    def from_dict(self, data: Mapping[str, Any]) -> State:
        """Restore a state.

        Args:
            data: What `State.to_dict` gave, edited or not.

        Returns:
            That state.

        Raises:
            InputError: The data is of another game, or the rules cannot hold it.
        """
        document = Document(data, "state")
        state_bytes = blank(self.engine.state_type)
        document.check_version(STATE_FORMAT)
        if document.get("game", self.env_id).text() != self.env_id:
            document["game"].refuse(f"is from another game: expected {self.env_id!r}")
        as_stored = self.stored_as(document.get("fingerprint", self.fingerprint).text())
        if as_stored is None:
            cause = f"is from another game, deck or set of components: expected {self.fingerprint!r}"
            document["fingerprint"].refuse(cause)
        if as_stored.needs_words and as_stored.fingerprint != self.fingerprint:  # its words are not this game's
            return as_stored.from_dict(data)
        state = state_bytes.view(self.engine.state_type)[0]
        state.to_move = document["to_move"].whole_or(NOBODY, 0, self.num_players - 1)
        state.truncated = document.get("truncated", False).flag()
        if state.truncated and state.to_move != NOBODY:
            document["truncated"].refuse("cannot be true while a seat is to move")
        state.stream.counter = document.get("random_stream", "0").hexadecimal(16)
        self.read_state(document, state)
        document.check_all_read()
        self.engine.kernels.refresh(state_bytes, self.engine.board_bytes)
        if state.to_move != NOBODY and not state.legal.any():
            document.refuse("leaves the seat to move with no legal action")
        return State(self, state_bytes)

    def stored_as(self, fingerprint: str) -> Self | None:
        """Find the game under which something was stored. Override it where a release read the same files otherwise.

        Args:
            fingerprint: As it was stored.

        Returns:
            This game, or this game as it was then read, or None if the fingerprint is of other files.
        """
        return self if fingerprint == self.fingerprint else None

    @property
    def scene_type(self) -> Any:
        """The class that `scene_class` is or names."""
        from tabletop.display.scene import Scene  # which is built on this module

        return _class(self.scene_class or Scene)

    def scene(self, state: State) -> Any:
        """The `Scene` by which people follow a state."""
        return self.scene_type(state)

    def conversation(self, state: State) -> Any:
        """The `Conversation` in which a state is played in words."""
        from tabletop.language.conversation import Conversation  # which is built on this module

        return _class(self.conversation_class or Conversation)(state)

    def __repr__(self) -> str:
        options = ", ".join(f"{key}={value!r}" for key, value in self._options.items())
        return f"{type(self).__name__}({options})"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        # A board has room for the largest deck or components, and is mostly zeros.
        return vars(self) | {"engine": self.engine.board_bytes.tobytes().rstrip(b"\0")}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        vars(self).update(stored)
        self._start_engine()
        board = np.frombuffer(stored["engine"], np.uint8)
        self.engine.board_bytes[: len(board)] = board


def _class(given: type | str) -> Any:
    """A class, given as itself or as `module:name`."""
    return pkgutil.resolve_name(given) if isinstance(given, str) else given


def with_options(game: Game, changes: Mapping[str, Any]) -> Game:
    """The same game but for these options. It keeps its `live_options`."""
    options = game.options | dict(game.live_options)
    if changes.items() <= options.items():
        return game
    return game.from_options(**options | dict(changes))
