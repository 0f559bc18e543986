"""Stable-Baselines3's vectorised interface to `GymEnv`'s task, on the batch stepper. Importing it loads torch."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common import vec_env
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from tabletop.adapters.one_seat import OneSeat
from tabletop.adapters.spaces import flat_space
from tabletop.core.arrays import whole_numbers
from tabletop.core.game import Game
from tabletop.core.players import Player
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
        self._games = OneSeat(game, num_envs, opponent, seed, threads)
        self._notes: dict[tuple[str, int], Any] = {}  # a user's own attributes, by name and row
        self._actions: Any = None
        super().__init__(len(self._games.batch), flat_space(game), spaces.Discrete(game.num_actions))
        self.metadata = rendering.metadata()

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """The next reset starts from this one seed. SB3's `seed + i` would make neighbouring runs share games."""
        self._games.seed(seed)
        return [seed] * self.num_envs

    def reset(self) -> np.ndarray:
        self._games.reset()
        self.reset_infos = _infos(self._games.seats, *np.zeros((2, self.num_envs), np.bool_))
        if self.render_mode == "human":
            self.render()
        return self._games.step.observation.copy()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        outcome = self._games.play(self._actions, self._games.every_row)
        infos = _infos(outcome.seats, outcome.illegal, outcome.truncated)
        for row, last in outcome.final_observations.items():
            infos[row]["terminal_observation"] = last
        if self.render_mode == "human":
            if 0 in outcome.final_observations:
                self._games.render(0, "human", final=True)
            self.render()
        return self._games.step.observation.copy(), outcome.rewards, outcome.terminated | outcome.truncated, infos

    def action_masks(self) -> np.ndarray:
        return self._games.step.action_mask.astype(np.bool_)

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
            return [self._games.render(row, self.render_mode) for row in rows]
        if method_name == "set_wrapper_attr":  # as SB3 advises, for environments that may be wrapped
            self.set_attr(*args, indices=rows)  # type: ignore[misc]
            return [True] * len(rows)
        raise AttributeError(f"the games have no method {brief(method_name)}")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        rows, notes = self._rows(indices), self._notes
        if attr_name == "opponent":
            return [self._games.opponent(row) for row in rows]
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
        if attr_name == "opponent":
            self._games.set_opponent(value, chosen)
        elif attr_name == "render_mode":
            if len(set(chosen)) < self.num_envs:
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
        return [self._games.render(row, "rgb_array") for row in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        """The first game."""
        return self._games.render(0, rendering.checked_mode(mode) or self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""


def _infos(seats: np.ndarray, illegal: np.ndarray, truncated: np.ndarray) -> list[dict[str, Any]]:
    rows = zip(seats.tolist(), illegal.tolist(), truncated.tolist(), strict=True)
    return [{"seat": seat, "illegal": was_illegal, "TimeLimit.truncated": cut} for seat, was_illegal, cut in rows]
