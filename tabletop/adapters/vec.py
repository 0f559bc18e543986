"""Stable-Baselines3's vectorised interface to `GymEnv`'s task, on the batch stepper. Importing it loads torch."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common import vec_env
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from tabletop.adapters.spaces import flat_space
from tabletop.core.arrays import whole_numbers
from tabletop.core.asking import ask
from tabletop.core.batch import Batch
from tabletop.core.game import Game
from tabletop.core.names import as_player
from tabletop.core.players import Player
from tabletop.core.seeds import seed_bits
from tabletop.display import rendering
from tabletop.errors import InputError, InputWarning, brief
from tabletop.storage.files import PathLike


class VecEnv(vec_env.VecEnv):
    """Every array that it returns is fresh, because SB3 stores an observation only after the next step."""

    def __init__(
        self,
        game: Game,
        num_envs: int,
        opponent: Player | PathLike = "heuristic",
        *,
        seed: int | None = None,
        threads: int = 1,
        render_mode: str | None = None,
    ) -> None:
        self.game = game
        self.render_mode = rendering.checked_mode(render_mode)
        self._batch = Batch(game, num_envs, seed=0, threads=threads)
        self._opponents = [(as_player("opponent", opponent, game), np.ones(len(self._batch), np.bool_))]  # and rows
        self._notes: dict[tuple[str, int], Any] = {}  # a user's own attributes, by name and row
        self._step = self._batch.reset()
        super().__init__(len(self._batch), flat_space(game), spaces.Discrete(game.num_actions))
        self.metadata = rendering.metadata()
        self._rng = np.random.default_rng(seed_bits(seed))
        self._seats = np.zeros(self.num_envs, np.int64)
        self._unpaid = np.zeros(self.num_envs, np.float32)  # earned in this game, and not yet returned
        self._actions: Any = None
        self._has_started = False

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """The next reset starts from this one seed. SB3's `seed + i` would make neighbouring runs share games."""
        self._rng = np.random.default_rng(seed_bits(seed))
        return [seed] * self.num_envs

    def reset(self) -> np.ndarray:
        self._batch.reset(int(self._rng.integers(1 << 63)))
        self._seats[:] = self._rng.integers(self.game.num_players, size=self.num_envs)
        self._unpaid[:] = 0
        self._has_started = True
        self._let_others_move({})
        self.reset_infos = self._infos([False] * self.num_envs)
        if self.render_mode == "human":
            self.render()
        return self._step.observation.copy()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        if not self._has_started:
            raise InputError("no game has started: call reset() first")
        endings: dict[int, tuple[float, dict[str, Any]]] = {}
        self._play(self._actions, np.arange(self.num_envs), endings)
        illegal = self._step.illegal.tolist()
        self._let_others_move(endings)
        dones = np.zeros(self.num_envs, np.bool_)
        dones[list(endings)] = True
        rewards, infos = self._unpaid.copy(), self._infos(illegal)
        self._unpaid[~dones] = 0  # what a new game has paid already comes with its first step
        for row, (reward, ending) in endings.items():
            rewards[row] = reward
            infos[row] |= ending
        if self.render_mode == "human":
            if dones[0]:
                rendering.render(self._batch.final_state(0), "human")
            self.render()
        return self._step.observation.copy(), rewards, dones, infos

    def _play(self, actions: Any, rows: np.ndarray, endings: dict[int, tuple[float, dict[str, Any]]]) -> None:
        step = self._batch.step(actions, rows)
        self._unpaid[rows] += step.rewards[rows, self._seats[rows]]
        if not len(ended := np.flatnonzero(step.terminated | step.truncated)):
            return
        for row, last in zip(ended.tolist(), self._batch.final_observation(self._seats[ended], ended), strict=True):
            ending = {"terminal_observation": last, "TimeLimit.truncated": bool(step.truncated[row])}
            # A second ending in one step is that of a game in which the seat had no decision.
            endings.setdefault(row, (self._unpaid[row], ending | {"seat": int(self._seats[row])}))
        self._seats[ended], self._unpaid[ended] = self._rng.integers(self.game.num_players, size=len(ended)), 0

    def _let_others_move(self, endings: dict[int, tuple[float, dict[str, Any]]]) -> None:
        while (self._step.to_move != self._seats).any():
            for opponent, is_its in self._opponents:
                if len(rows := np.flatnonzero(is_its & (self._step.to_move != self._seats))):
                    self._play(ask(opponent, self._batch.view(rows, self._rng), "the opponent"), rows, endings)

    def _infos(self, illegal: list[bool]) -> list[dict[str, Any]]:
        pairs = zip(self._seats.tolist(), illegal, strict=True)
        return [{"seat": seat, "illegal": flag, "TimeLimit.truncated": False} for seat, flag in pairs]

    def action_masks(self) -> np.ndarray:
        return self._step.action_mask.astype(np.bool_)

    @property
    def opponent(self) -> Player:
        """The first game's. Setting it, to a player or a name, sets it in every game."""
        return self.get_attr("opponent", 0)[0]

    @opponent.setter
    def opponent(self, opponent: Player | PathLike) -> None:
        self.set_attr("opponent", opponent)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        rows = self._rows(indices)
        if method_name == "action_masks":
            return list(self.action_masks()[rows])
        if method_name == "render":
            return [rendering.render(self._batch.state(row), self.render_mode) for row in rows]
        if method_name == "set_wrapper_attr":  # as SB3 advises, for environments that may be wrapped
            self.set_attr(*args, indices=rows)  # type: ignore[misc]
            return [True] * len(rows)
        raise AttributeError(f"the games have no method {brief(method_name)}")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        rows, notes = self._rows(indices), self._notes
        if attr_name == "opponent":
            return [player for row in rows for player, is_its in self._opponents if is_its[row]]
        return [notes[attr_name, row] if (attr_name, row) in notes else getattr(self, attr_name) for row in rows]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Change the `opponent` from the next move on, or the `render_mode`.

        Args:
            attr_name: Any other name only keeps a value for `get_attr`, with a warning.
            value: For the opponent, a player or any name that a command takes.
            indices: The games. By default all.

        Raises:
            InputError: The value is unfit, or the attribute is fixed when the games are made.
        """
        chosen = self._rows(indices)
        is_chosen = np.isin(np.arange(self.num_envs), chosen)
        if attr_name == "opponent":
            kept = [(player, rows) for player, is_its in self._opponents if (rows := is_its & ~is_chosen).any()]
            self._opponents = [*kept, (as_player("opponent", value, self.game), is_chosen)]
        elif attr_name == "render_mode":
            if not is_chosen.all():
                raise InputError("all the games have one render_mode: leave out indices")
            self.render_mode = rendering.checked_mode(value)
        elif hasattr(self, attr_name) or attr_name in self.game.options:
            raise InputError(f"{brief(attr_name)} cannot be set in games that are running: make a new vec_env")
        else:
            message = f"the games never read {brief(attr_name)}: only 'opponent' and 'render_mode' act on them"
            warnings.warn(message, InputWarning, stacklevel=2)
            self._notes |= {(attr_name, row): value for row in chosen}

    def _rows(self, indices: VecEnvIndices) -> list[int]:
        if indices is None:
            return list(range(self.num_envs))
        rows = whole_numbers("indices", list(indices) if isinstance(indices, Iterable) else [indices])
        if ((rows < -self.num_envs) | (rows >= self.num_envs)).any():
            raise InputError(f"there are {self.num_envs} games, so indices cannot be {brief(indices)}")
        return [row % self.num_envs for row in rows.tolist()]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._rows(indices)]

    def get_images(self) -> Sequence[np.ndarray | None]:
        return [rendering.render(self._batch.state(row), "rgb_array") for row in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        """The first game."""
        return rendering.render(self._batch.state(0), rendering.checked_mode(mode) or self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""
