"""Any game as a `pyspiel.Game`. Importing this needs the extra `openspiel`."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel

from tabletop.core.game import Game
from tabletop.core.state import State
from tabletop.errors import InputError

_DIGITS = 10  # chance nodes at the start of a game, which spell its seed
_BASE = 16
_LONGEST_GAME = 100_000  # moves
_LARGEST_SCORE = float(1 << 32)
# A solver that walks the tree depth first reaches one of these before any other. Sampling does once in 500 billion.
_FIRST_AND_LAST_SEED = (0, _BASE**_DIGITS - 1)
_games: dict[str, Game] = {}  # by the name under which OpenSpiel knows each


def as_openspiel(game: Game) -> "SpielGame":
    """It is registered under a name of its own, since OpenSpiel copies a game by loading its name."""
    game.check_numeric()
    board = game.engine.board_bytes.tobytes()
    digest = hashlib.sha256(repr([game.env_id, game.engine.rules.__name__, game.options]).encode() + board)
    name = f"tabletop_{game.name}_{digest.hexdigest()[:8]}"
    is_new = name not in _games
    _games[name] = game
    if is_new:
        pyspiel.register_game(_game_type(game, name), type(name, (SpielGame,), {"short_name": name}))
    return pyspiel.load_game(name)


def _game_type(game: Game, name: str) -> Any:
    kind = pyspiel.GameType
    if game.num_teams == 1:
        utility = kind.Utility.IDENTICAL
    elif game.num_players % game.num_teams:
        utility = kind.Utility.GENERAL_SUM
    else:
        utility = kind.Utility.ZERO_SUM
    return kind(
        short_name=name,
        long_name=game.env_id,
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,  # the seed is, and it fixes all the rest
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=utility,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=game.num_players,
        min_num_players=game.num_players,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
    )


class SpielGame(pyspiel.Game):
    short_name: str

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        game = _games[self.short_name]
        game_type = _game_type(game, self.short_name)
        largest = _LARGEST_SCORE if game.rewards_score else 1.0
        info = pyspiel.GameInfo(
            num_distinct_actions=game.num_actions,
            max_chance_outcomes=_BASE,
            num_players=game.num_players,
            min_utility=-largest,
            max_utility=largest,
            utility_sum=0.0 if game_type.utility == pyspiel.GameType.Utility.ZERO_SUM else None,
            max_game_length=_LONGEST_GAME,
        )
        super().__init__(game_type, info, params or {})

    def new_initial_state(self) -> "SpielState":
        """Its first chance nodes choose the deal."""
        return SpielState(self, self.short_name)

    def wrap(self, state: State) -> "SpielState":
        """A copy of one of our states, for an OpenSpiel bot to play on. It has no history."""
        wrapped = self.new_initial_state()
        wrapped.begin(state.clone())
        return wrapped

    def __reduce__(self) -> tuple[Any, ...]:
        return as_openspiel, (_games[self.short_name],)

    def max_chance_nodes_in_history(self) -> int:
        return _DIGITS

    def make_py_observer(self, iig_obs_type: Any = None, params: dict[str, Any] | None = None) -> "_Observer":
        if params:
            raise InputError("an observer of this game takes no parameters")
        if iig_obs_type and not (
            iig_obs_type.public_info and iig_obs_type.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            raise InputError("this game is observed only as one seat sees it, with its public and private parts")
        return _Observer(_games[self.short_name], recalls=bool(iig_obs_type and iig_obs_type.perfect_recall))


class SpielState(pyspiel.State):
    """OpenSpiel copies and pickles its attributes, so they are plain data.

    Attributes:
        data: The bytes of our state, once it has been dealt.
        memories: For each seat, a hash of all that it has seen and done.
    """

    def __init__(self, spiel_game: SpielGame, short_name: str) -> None:
        super().__init__(spiel_game)
        self.short_name = short_name
        self.digits: tuple[int, ...] = ()
        self.data = b""
        self.seat = int(pyspiel.PlayerId.CHANCE)
        self.memories = (b"",) * spiel_game.num_players()

    def unwrap(self) -> State:
        """A copy of our own state."""
        if not self.data:
            raise InputError("the game has not been dealt: play its chance nodes first")
        return State(_games[self.short_name], np.frombuffer(self.data, np.uint8).copy())

    def begin(self, state: State) -> None:
        self._become(state, None)

    def current_player(self) -> int:
        return self.seat

    def is_terminal(self) -> bool:
        return self.seat == pyspiel.PlayerId.TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(digit, 1 / _BASE) for digit in range(_BASE)]

    def returns(self) -> list[float]:
        if not self.is_terminal():
            return [0.0] * len(self.memories)
        return self.unwrap().returns().tolist()

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """The secrets and the luck are drawn again. The other seats remember nothing of the true game."""
        other = SpielState(self.get_game(), self.short_name)
        other.begin(self.unwrap().resample(player, int(sampler() * 2**53)))
        other.memories = (*other.memories[:player], self.memories[player], *other.memories[player + 1 :])
        return other

    def _legal_actions(self, player: int) -> list[int]:
        return self.unwrap().legal_actions()

    def _apply_action(self, action: int) -> None:
        if self.data:
            state = self.unwrap()
            state.apply(state.check_legal(action))
            self._become(state, action)
            return
        digits = (*self.digits, action)
        if len(digits) == _DIGITS:
            self.begin(_games[self.short_name].new(_seed(digits)))
        self.digits = digits

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"seed digit {action:x}"
        return _games[self.short_name].action_names[action]

    def _become(self, state: State, action: int | None) -> None:
        memories = []
        for seat, memory in enumerate(self.memories):
            deed = str(action) if seat == self.seat else ""
            legal = state.mask.tobytes() if seat == state.seat else b""
            news = deed.encode() + state.observe(seat).tobytes() + legal
            memories.append(hashlib.blake2b(memory + news, digest_size=16).digest())
        self.memories = tuple(memories)
        self.data = state.data.tobytes()
        self.seat = int(pyspiel.PlayerId.TERMINAL) if state.is_over else state.seat

    def __str__(self) -> str:
        if not self.data:
            return "dealing: " + "".join(f"{digit:x}" for digit in self.digits)
        return self.unwrap().describe()


def _seed(digits: tuple[int, ...]) -> int:
    seed = sum(digit * _BASE**place for place, digit in enumerate(reversed(digits)))
    if seed in _FIRST_AND_LAST_SEED:
        raise InputError(
            "this game's chance is sampled, and not listed, so an exact solver such as CFR or a best response cannot "
            "walk its tree: use a method that samples, and draw each chance outcome at random"
        )
    return seed


class _Observer:
    """OpenSpiel's `PyObserver`. With `recalls` it gives information states, which are only strings."""

    def __init__(self, game: Game, *, recalls: bool) -> None:
        self._recalls = recalls
        self.tensor = None if recalls else np.zeros(game.observation_size, np.float32)
        self.dict = {} if recalls else {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = state.unwrap().observe(player) if state.data else 0

    def string_from(self, state: SpielState, player: int) -> str:
        if self._recalls:
            return f"seat {player}: {state.memories[player].hex()}"
        if not state.data:
            return "dealing"
        return state.unwrap().describe(player)
