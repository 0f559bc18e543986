"""`master`: a search of the whole turn, guided and judged by learnt networks. It plays without torch."""

import hashlib
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.networks.checkpoints import StoredNetwork
from agents.networks.dense import PolicyNetwork
from agents.search.candidates import Candidates, from_beam
from agents.search.chances import chances_of
from agents.search.hooks import check_hooks
from agents.search.lookahead import beam_search
from agents.search.policy_search import PolicySearch
from agents.search.value import Planner, shapes
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.core.state import State, View
from tabletop.errors import InputError, brief

DEFAULT_WIDTH = 2
MAX_WIDTH = 1000
WIN_POINTS = 100.0  # what a win is worth, beside the lead in points
_SOFTNESS = 4.0  # points. In `analyse`, an action that is so far behind the best has 1/e of its weight
_ALTERNATIVES = 8  # turns that `analyse` weighs at width 1
_POSITIONS_AT_ONCE = 80  # at width 1. So the games that are played on side by side stay in the processor's cache
_REMEMBERED_GAMES = 1 << 15


class Turn(NamedTuple):
    """The rest of a seat's turn.

    Attributes:
        actions: In order. They stop after one that reveals a secret, such as Noria's `explore`.
        chances: Each seat's chance of winning from the position, as `chances` gives it.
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
        """The beam alone, which measures these weights and no others."""
        return MasterPlayer(self, width=1)


def load_value(stored: StoredNetwork, game: Game) -> ValueNetwork:
    check_hooks(game)
    if {name: tensor.shape for name, tensor in stored.tensors.items()} != shapes(game):
        raise InputError(f"{stored.path}: its network does not fit the features of {game.env_id}")
    return ValueNetwork(stored.tensors)


class MasterPlayer(Player):
    """Plans a turn from what its seat can see, and follows the plan while the game goes as it expected.

    A plan depends on the position alone: secrets are guessed, and actions drawn, from a hash of the rest.

    Args:
        network: The value that the beam is judged by.
        width: At 1 it plays the beam's best turn. From 2 it plays on from several, for a time about in proportion.
        policy: Plays every seat when it plays on. Without one, a narrow beam does.
    """

    reads_observation = False
    value_unit = "chance of winning"
    value_meaning = "The estimated chance that the seat to move wins, at a table of strong players."

    def __init__(self, network: ValueNetwork, width: int = DEFAULT_WIDTH, policy: PolicyNetwork | None = None) -> None:
        self.network = network
        self.width = width
        self.policy = policy
        self._planners: dict[str, Planner] = {}  # by rules, whose kernels read the weights
        self._plans: dict[int, dict[int, int]] = {}  # by game, and then by the hash of a position: the action

    def __reduce__(self) -> tuple[Any, ...]:
        return MasterPlayer, (self.network, self.width, self.policy)

    @property
    def networks(self) -> list[Any]:
        """Those that decide its moves."""
        return [self.network, self.policy] if self.policy and self.width > 1 else [self.network]

    def act(self, view: View) -> np.ndarray:
        game = view.game
        ids = view.game_id.tolist()
        states = _without_secrets(game, view.states, view.seat)
        planned = [self._plans.get(one, {}).get(_key(game, state), -1) for one, state in zip(ids, states, strict=True)]
        actions = np.array(planned, np.int64)
        rows = np.flatnonzero(actions < 0)
        for part, _, found in self._searches(game, states[rows], view.seat[rows]):
            for row, turn in zip(rows[part], _sure_actions(game, found), strict=True):
                actions[row] = turn[0]
                self._remember(game, ids[row], states[row], turn)
        while len(self._plans) > _REMEMBERED_GAMES + len(view):
            self._plans.pop(next(iter(self._plans)), None)
        return actions

    def analyse(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """For each row, a weight for each action, and the chance that the seat to move wins.

        The weights sum to 1. They are a softmax of the worth of the best candidate that begins with each action.
        """
        game = view.game
        states = _without_secrets(game, view.states, view.seat)
        behind = np.empty((len(view), game.num_actions))
        chances = np.empty((len(view), game.num_players))
        for rows, aims, found in self._searches(game, states, view.seat):
            behind[rows] = self._behind(game, states[rows], aims, found)
            chances[rows] = self._chances(game, states[rows], aims, found)
        weights = np.exp(behind / _SOFTNESS)
        return weights / weights.sum(axis=1, keepdims=True), chances[np.arange(len(view)), view.seat]

    def best_turn(self, state: State) -> Turn:
        """How the seat to move should play the rest of its turn.

        Args:
            state: Any position of a game in progress. Its secrets are not used.

        Returns:
            The actions, and every seat's chance of winning.

        Raises:
            InputError: The game is over.
        """
        if state.is_over:
            raise InputError("the game is over, so no seat has a turn to play")
        game = state.game
        seats = np.array([state.seat])
        states = _without_secrets(game, state.data[None], seats)
        ((_, aims, found),) = self._searches(game, states, seats)
        (actions,) = _sure_actions(game, found)
        after = State(game, states[0].copy())
        for action in actions:
            after.apply(action)
        return Turn(actions, self._chances(game, states, aims, found)[0], is_whole=after.to_move != state.seat)

    def chances(self, states: Sequence[State]) -> np.ndarray:
        """Every seat's chance of winning, as the seat to move can know it.

        Args:
            states: Any positions of one game, finished or not.

        Returns:
            [positions, seats]. Each row sums to 1.

        Raises:
            InputError: The positions are not of one game.
        """
        if not len(states) or any(not isinstance(one, State) or _table(one) != _table(states[0]) for one in states):
            raise InputError(f"states must be one or more positions of one game, not {brief(states)}")
        game = states[0].game
        data = np.stack([state.data for state in states])
        seats = game.engine.records(data)["to_move"].astype(np.int64).clip(0)
        data = _without_secrets(game, data, seats)
        searches = self._searches(game, data, seats)
        return np.concatenate([self._chances(game, data[rows], aims, found) for rows, aims, found in searches])

    def get_memory(self, game_ids: np.ndarray) -> np.ndarray:
        """Its plans in these games, for a run to store. Each row is an index of `game_ids`, a hash and an action."""
        plans = (self._plans.get(game_id, {}) for game_id in game_ids.tolist())
        rows = [(index, *step) for index, plan in enumerate(plans) for step in plan.items()]
        return np.array(rows, np.int64).reshape(-1, 3)

    def set_memory(self, game_ids: np.ndarray, memory: np.ndarray) -> None:
        """Take up what `get_memory` gave, in the same games under their new ids."""
        for index, key, action in memory.tolist():
            self._plans.setdefault(int(game_ids[index]), {})[key] = action

    def _planner(self, game: Game) -> Planner:
        if game.env_id not in self._planners:
            check_hooks(game)
            self._planners[game.env_id] = Planner(game, self.network.tensors)
        return self._planners[game.env_id]

    def _searches(
        self, game: Game, states: np.ndarray, seats: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray, Candidates]]:
        """For some rows at a time: the rows, what their seats aim at, and the turns that were found."""
        planner = self._planner(game)
        size = max(_POSITIONS_AT_ONCE // self.width, 1)
        for first in range(0, len(states), size):
            rows = slice(first, first + size)
            aims = planner.aims(seats[rows], [zlib.crc32(state) for state in states[rows]], WIN_POINTS)
            if self.policy and self.width > 1:
                yield rows, aims, PolicySearch(planner, self.policy, game, self.width).search(states[rows], aims)
            else:
                yield rows, aims, beam_search(planner, game, states[rows], aims, self.width)

    def _behind(self, game: Game, states: np.ndarray, aims: np.ndarray, found: Candidates) -> np.ndarray:
        """For each action, how many points it is behind the one that would be played."""
        played = found.actions[found.best][:, 0]
        if self.width == 1:
            found = from_beam(self._planner(game), game, states, aims, 1, _ALTERNATIVES)
        each = np.arange(len(states))
        behind = np.full((len(states), game.num_actions), -np.inf)
        deficits = found.worth - found.worth.max(axis=1, keepdims=True)
        np.maximum.at(behind, (each[:, None], found.actions[:, :, 0]), np.minimum(deficits, -1e-3))
        behind[each, played] = 0
        return behind

    def _chances(self, game: Game, states: np.ndarray, aims: np.ndarray, found: Candidates) -> np.ndarray:
        chances = chances_of(self._planner(game), self.policy, game, states, found.ends[found.best], aims, self.width)
        return chances / chances.sum(axis=1, keepdims=True)

    def _remember(self, game: Game, game_id: int, start: np.ndarray, actions: list[int]) -> None:
        engine = game.engine
        states = np.repeat(start[None], len(actions), axis=0)
        for index, action in enumerate(actions[:-1]):
            states[index + 1] = states[index]
            engine.kernels.apply(states[index + 1], engine.board_bytes, action)
        states = _without_secrets(game, states, engine.records(states)["to_move"].astype(np.int64))
        self._plans.pop(game_id, None)  # so that the game that was planned longest ago comes first
        self._plans[game_id] = {_key(game, state): action for state, action in zip(states, actions, strict=True)}


def _sure_actions(game: Game, found: Candidates) -> list[list[int]]:
    lines = zip(found.actions[found.best], found.lengths[found.best], strict=True)
    return [_until_a_secret(game, actions, length) for actions, length in lines]


def _until_a_secret(game: Game, remembered: np.ndarray, length: int) -> list[int]:
    """What follows an action that reveals a secret rests on a guess. A full line may have lost its last action."""
    actions = remembered[: min(length, len(remembered) - 1)].tolist()
    for index, action in enumerate(actions):
        if game.engine.bots.reveals(action):
            return actions[: index + 1]
    return actions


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
