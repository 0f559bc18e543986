"""Gymnasium's vectorised interface to `GymEnv`'s task, on the batch stepper."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces, vector
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from tabletop.adapters.one_seat import OneSeat, Outcome
from tabletop.adapters.spaces import flat_space, idle_mask
from tabletop.core.arrays import whole_numbers
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.core.seeds import seed_bits
from tabletop.display import rendering
from tabletop.errors import InputError, brief, one_of
from tabletop.storage.files import PathLike

Infos = dict[str, Any]


class GymVecEnv(vector.VectorEnv):
    """Every array that it returns is fresh. `infos` has `GymEnv`'s keys, in Gymnasium's vector form."""

    def __init__(
        self,
        game: Game,
        num_envs: int,
        opponent: Player | PathLike = "heuristic",
        *,
        seed: int | None = None,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
    ) -> None:
        modes, name = list(AutoresetMode), getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = modes[one_of("autoreset_mode", name, [mode.value for mode in modes])]
        self.metadata = rendering.metadata() | {"autoreset_mode": self.autoreset_mode}
        self.game, self.render_mode = game, rendering.checked_mode(render_mode)
        self._games = OneSeat(game, num_envs, opponent, seed, threads)
        self.num_envs = len(self._games.batch)
        self.single_observation_space, self.single_action_space = flat_space(game), spaces.Discrete(game.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        # By row, the last observation and the seat of a game that has ended, while its successor is held back.
        self._ended: dict[int, tuple[np.ndarray, int]] = {}

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Infos | None = None
    ) -> tuple[np.ndarray, Infos]:
        """Deal every game again, or those in `options["reset_mask"]`. A list of seeds is mixed into one."""
        chosen = (options or {}).get("reset_mask")
        if chosen is not None and (np.shape(chosen) != (self.num_envs,) or np.asarray(chosen).dtype != np.bool_):
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {brief(chosen)}")
        if chosen is not None and not self._games.has_started:
            raise InputError("no game has started: call reset() without a reset_mask first")
        seeds = [one for one in (seed if isinstance(seed, list | tuple) else [seed]) if one is not None]
        if seeds:
            self._games.rng = self.np_random = np.random.default_rng([int(seed_bits(one)) for one in seeds])
        self._games.reset(None if chosen is None else np.flatnonzero(chosen))
        self._ended = {row: end for row, end in self._ended.items() if chosen is not None and not chosen[row]}
        return self._decisions(np.zeros(self.num_envs, np.bool_))

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Infos]:
        """In the mode `NextStep`, the action for a game that has just ended is not read."""
        if self._ended and self.autoreset_mode is AutoresetMode.DISABLED:
            raise InputError(f"game {min(self._ended)} is over: call reset(options={{'reset_mask': ...}})")
        rows = np.delete(self._games.every_row, list(self._ended))
        outcome = self._games.play(whole_numbers("actions", actions, self.num_envs)[rows], rows)
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            observations, infos = self._decisions(outcome.illegal & ~(outcome.terminated | outcome.truncated))
            infos |= self._final_infos(outcome) if outcome.final_observations else {}
        else:
            self._ended = {row: (last, outcome.seats[row]) for row, last in outcome.final_observations.items()}
            observations, infos = self._decisions(outcome.illegal)
        return observations, outcome.rewards, outcome.terminated, outcome.truncated, infos

    def action_masks(self) -> np.ndarray:
        """The legal actions, as booleans. A game that has ended allows just action 0."""
        masks = self._games.step.action_mask.astype(np.bool_)
        masks[list(self._ended)] = idle_mask(self.game)
        return masks

    def call(self, name: str) -> tuple[Any, ...]:
        """As in Gymnasium's own vector environments: `action_masks`, `render` or an attribute, for each game."""
        if name == "opponent":
            return tuple(map(self._games.opponent, range(self.num_envs)))
        value = getattr(self, name)
        return tuple(value()) if name in ("action_masks", "render") else (value,) * self.num_envs

    get_attr = call

    def set_attr(self, name: str, values: Any) -> None:
        """Change the `opponent`: to one player or name, or to one for each game."""
        if name != "opponent":
            raise InputError(f"only 'opponent' can be set in games that are running, not {brief(name)}")
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(f"give one opponent, or {self.num_envs}, not {len(values)}")
        for opponent in {id(value): value for value in values}.values():
            self._games.set_opponent(opponent, [row for row, value in enumerate(values) if value is opponent])

    def render(self) -> tuple[Any, ...]:
        """Each game, as its last observation shows it."""
        rows = range(self.num_envs)
        return tuple(self._games.render(row, self.render_mode, final=row in self._ended) for row in rows)

    def _decisions(self, illegal: np.ndarray) -> tuple[np.ndarray, Infos]:
        observations, seats = self._games.step.observation.copy(), self._games.seats.copy()
        for row, end in self._ended.items():
            observations[row], seats[row] = end
        if self.render_mode == "human":
            self._games.render(0, "human", final=0 in self._ended)
        infos = {"seat": seats, "illegal": illegal, "action_mask": self.action_masks().view(np.int8)}
        return observations, _present_in(np.ones(self.num_envs, np.bool_), infos)

    def _final_infos(self, outcome: Outcome) -> Infos:
        ended, observations = outcome.terminated | outcome.truncated, np.full(self.num_envs, None, object)
        for row, last in outcome.final_observations.items():
            observations[row] = last
        masks = ended[:, None] * idle_mask(self.game)
        infos = {"seat": outcome.seats * ended, "illegal": outcome.illegal & ended, "action_mask": masks}
        return _present_in(ended, {"final_obs": observations, "final_info": _present_in(ended, infos)})


def _present_in(rows: np.ndarray, infos: Infos) -> Infos:
    """Gymnasium puts beside each key, with an underscore, the flags of the games that have it."""
    return infos | {f"_{key}": rows.copy() for key in infos}
