"""`master`: a search of the whole turn, judged by a learnt value. It plays without torch."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.networks.checkpoints import StoredNetwork
from agents.search.hooks import check_hooks
from agents.search.lookahead import best_turns, ends_of
from agents.search.value import Planner, shapes
from tabletop.compiled.records import NOBODY
from tabletop.core.arrays import whole_numbers, within
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.core.state import State, View
from tabletop.errors import InputError, brief

DEFAULT_WIDTH, MAX_WIDTH = 2, 1000
WIN_POINTS = 100.0  # what a win is worth, beside the lead in points
# A network learns among rivals with tastes and careless moments, so among equals it overrates the odds of the seat
# that has just played by about this factor, as fitted to the shipped one. It is taken out of what is reported.
_OPTIMISM = 1.3
_TURNS_AT_ONCE = 1 << 14  # they take 2 kB each
_REMEMBERED_GAMES = 1 << 15


class Turn(NamedTuple):
    """The rest of a seat's turn.

    Attributes:
        actions: In order. They stop after one that reveals a secret, such as Noria's `explore`.
        chances: Each seat's chance of winning, once the turn is over.
        is_whole: Whether the actions end the turn.
    """

    actions: list[int]
    chances: np.ndarray
    is_whole: bool


class ValueNetwork:
    """A `Snapshot` of the weights that `master` judges by."""

    def __init__(self, tensors: Mapping[str, np.ndarray]) -> None:
        self.tensors = {name: np.array(tensors[name], np.float32, order="C") for name in sorted(tensors)}

    @property
    def description(self) -> dict[str, Any]:
        return {"kind": "value"}

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> "ValueNetwork":
        return ValueNetwork(tensors)

    def player(self, *, sample: bool | None = None) -> "MasterPlayer":
        return MasterPlayer(self)


def load_value(stored: StoredNetwork, game: Game) -> ValueNetwork:
    check_hooks(game)
    if {name: tensor.shape for name, tensor in stored.tensors.items()} != shapes(game):
        raise InputError(f"{stored.path}: its network does not fit the features of {game.env_id}")
    return ValueNetwork(stored.tensors)


class MasterPlayer(Player):
    """Plans a turn from what its seat can see, and follows the plan while the game goes as it expected.

    A plan depends on the position alone: secrets are guessed from a hash of the rest.
    """

    reads_observation = False
    value_unit = "chance of winning"
    value_meaning = "The estimated chance that the seat to move wins, if it plays the best turn found."

    def __init__(self, network: ValueNetwork, width: int = DEFAULT_WIDTH) -> None:
        self.network, self.width = network, width
        self._planners: dict[str, Planner] = {}  # by rules, whose kernels read the weights
        self._plans: dict[int, dict[int, int]] = {}  # by game, and then by the hash of a position: the action

    def __reduce__(self) -> tuple[Any, ...]:
        return MasterPlayer, (self.network, self.width)

    def act(self, view: View) -> np.ndarray:
        game, ids = view.game, view.game_id.tolist()
        states = _without_secrets(game, view.states, view.seat)
        planned = (self._plans.get(one, {}).get(_key(game, state), -1) for one, state in zip(ids, states, strict=True))
        actions = np.fromiter(planned, np.int64, len(view))
        if len(rows := np.flatnonzero(actions < 0)):
            for row, turn in zip(rows, self._best_turns(game, states[rows], view.seat[rows], self.width), strict=True):
                actions[row] = turn["line"]["actions"][0]
                self._remember(game, ids[row], states[row], turn)
        while len(self._plans) > _REMEMBERED_GAMES + len(view):
            self._plans.pop(next(iter(self._plans)), None)
        return actions

    def get_memory(self, game_ids: np.ndarray) -> np.ndarray:
        """Its plans in these games, for a run to store. Each row is an index of `game_ids`, a hash and an action."""
        plans = (self._plans.get(game_id, {}) for game_id in game_ids.tolist())
        rows = [(index, *step) for index, plan in enumerate(plans) for step in plan.items()]
        return np.array(rows, np.int64).reshape(-1, 3)

    def set_memory(self, game_ids: np.ndarray, memory: np.ndarray) -> None:
        """Take up what `get_memory` gave, in the same games under their new ids."""
        for index, key, action in memory.tolist():
            self._plans.setdefault(int(game_ids[index]), {})[key] = action

    def analyse(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """For each row, a weight of 1 on the action that it would play, and the chance that the seat to move wins."""
        turns = self._best_turns(view.game, view.states, view.seat, self.width)
        weights = np.arange(view.game.num_actions) == turns["line"]["actions"][:, :1]
        return weights.astype(np.float64), _chances(view.game, turns)[:, 0]

    def best_turn(self, state: State) -> Turn:
        """How the seat to move should play the rest of its turn.

        Args:
            state: Any position of a game in progress. Its secrets are not used.

        Returns:
            The actions, and every seat's chance of winning after them.

        Raises:
            InputError: The game is over.
        """
        if state.is_over:
            raise InputError("the game is over, so no seat has a turn to play")
        seats = np.array([state.seat])
        (turn,) = turns = self._best_turns(state.game, state.data[None], seats, self.width)
        actions = turn["line"]["actions"][: turn["length"]].tolist()
        return Turn(actions, _by_seat(state.game, turns, seats)[0], bool(turn["is_whole"]))

    def chances(self, states: Sequence[State], after: Sequence[int] | None = None) -> np.ndarray:
        """Every seat's chance of winning. The turn in hand is first finished by a narrow search.

        Args:
            states: Any positions of one game, finished or not.
            after: For positions just after a turn, the seat that played each. They then need no search, and can be
                set against the chances of `best_turn`.

        Returns:
            [positions, seats]. Each row sums to 1.

        Raises:
            InputError: The positions are not of one game, or a seat is not at the table.
        """
        if not len(states) or any(not isinstance(one, State) or _table(one) != _table(states[0]) for one in states):
            raise InputError(f"states must be one or more positions of one game, not {brief(states)}")
        game, data = states[0].game, np.stack([state.data for state in states])
        seats = game.engine.records(data)["to_move"].astype(np.int64).clip(0)
        if after is not None:
            seats = within("after", whole_numbers("after", after, len(states)), game.num_players)
        return _by_seat(game, self._best_turns(game, data, seats, 1), seats)

    def _best_turns(self, game: Game, states: np.ndarray, seats: np.ndarray, width: int) -> np.ndarray:
        if game.env_id not in self._planners:
            check_hooks(game)
            self._planners[game.env_id] = Planner(game, self.network.tensors)
        planner, states = self._planners[game.env_id], _without_secrets(game, states, seats)
        aims = planner.aims(seats, [zlib.crc32(state) for state in states], WIN_POINTS)
        parts = np.array_split(np.arange(len(states)), len(states) * width // _TURNS_AT_ONCE + 1)
        return np.concatenate([best_turns(planner, game, states[rows], aims[rows], width) for rows in parts])

    def _remember(self, game: Game, game_id: int, start: np.ndarray, turn: np.ndarray) -> None:
        actions, engine = turn["line"]["actions"][: turn["length"]].tolist(), game.engine
        states = np.repeat(start[None], len(actions), axis=0)
        for index, action in enumerate(actions[:-1]):
            states[index + 1] = states[index]
            engine.kernels.apply(states[index + 1], engine.board_bytes, action)
        states = _without_secrets(game, states, engine.records(states)["to_move"].astype(np.int64))
        self._plans.pop(game_id, None)  # so that the game that was planned longest ago comes first
        self._plans[game_id] = {_key(game, state): action for state, action in zip(states, actions, strict=True)}


def _without_secrets(game: Game, states: np.ndarray, seats: np.ndarray) -> np.ndarray:
    """Copies that are alike wherever the seats could not tell the states apart."""
    states = states.copy()
    game.engine.kernels.resample(states, game.engine.board_bytes, seats, np.zeros(len(states), np.uint64))
    return states


def _key(game: Game, state: np.ndarray) -> int:
    """A hash of a position, which is the same in every process."""
    digest = hashlib.blake2b(state.tobytes() + f"{game.fingerprint} {game.num_players}".encode(), digest_size=7)
    return int.from_bytes(digest.digest())


def _table(state: State) -> tuple[str, str, int]:
    return state.game.env_id, state.game.fingerprint, state.game.num_players


def _chances(game: Game, turns: np.ndarray) -> np.ndarray:
    """The seats are listed from the one that played the turn."""
    chances = turns["forecast"]["chances"][:, : game.num_players].astype(np.float64)
    chances[game.engine.records(ends_of(game, turns).copy())["to_move"] != NOBODY, 0] /= _OPTIMISM
    return chances / chances.sum(axis=1, keepdims=True)


def _by_seat(game: Game, turns: np.ndarray, seats: np.ndarray) -> np.ndarray:
    places = (np.arange(game.num_players) - seats[:, None]) % game.num_players
    return np.take_along_axis(_chances(game, turns), places, axis=1)
