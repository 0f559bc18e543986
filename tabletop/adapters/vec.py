"""Stable-Baselines3's vectorised interface to `GymEnv`'s task, on the batch stepper. Importing it loads torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common import vec_env
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from tabletop.adapters.spaces import flat_space
from tabletop.core.asking import ask
from tabletop.core.batch import Batch
from tabletop.core.game import Game
from tabletop.core.names import as_player
from tabletop.core.players import Player
from tabletop.core.seeds import seed_bits
from tabletop.display import rendering
from tabletop.errors import InputError, brief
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
        self._opponent = as_player("opponent", opponent, game)
        self._batch = Batch(game, num_envs, seed=0, threads=threads)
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
        while len(rows := np.flatnonzero(self._step.to_move != self._seats)):
            self._play(ask(self._opponent, self._batch.view(rows, self._rng), "the opponent"), rows, endings)

    def _infos(self, illegal: list[bool]) -> list[dict[str, Any]]:
        pairs = zip(self._seats.tolist(), illegal, strict=True)
        return [{"seat": seat, "illegal": flag, "TimeLimit.truncated": False} for seat, flag in pairs]

    def action_masks(self) -> np.ndarray:
        return self._step.action_mask.astype(np.bool_)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        rows = list(self._get_indices(indices))
        if method_name == "action_masks":
            return list(self.action_masks()[rows])
        if method_name == "render":
            return [rendering.render(self._batch.state(row), self.render_mode) for row in rows]
        raise AttributeError(f"the games have no method {brief(method_name)}")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[np.ndarray | None]:
        return [rendering.render(self._batch.state(row), "rgb_array") for row in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        """The first game."""
        return rendering.render(self._batch.state(0), rendering.checked_mode(mode) or self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""
