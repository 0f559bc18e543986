"""What the PettingZoo environments share: agents, spaces, seeds, rewards and rendering."""

from typing import Any

import numpy as np
from gymnasium import spaces

from tabletop.adapters.spaces import flat_space, observation_space
from tabletop.core.game import Game
from tabletop.core.seeds import seed_bits
from tabletop.core.state import State
from tabletop.display import rendering
from tabletop.errors import InputError, brief, suggestion, true_or_false


class MultiAgent:
    _is_numeric = True

    def __init__(self, game: Game, *, render_mode: str | None = None, flat: bool = False) -> None:
        if self._is_numeric:
            game.check_numeric()
        self.game = game
        self.render_mode = rendering.checked_mode(render_mode)
        self.metadata = {"name": f"{game.name}_v{game.version}", "is_parallelizable": False, **rendering.metadata()}
        self.possible_agents = [f"player_{seat}" for seat in range(game.num_players)]
        self.agents: list[str] = []
        self._names = tuple(self.possible_agents)
        self._seats = {agent: seat for seat, agent in enumerate(self._names)}
        self._flat = true_or_false("flat", flat)
        self.observation_spaces = {agent: observation_space(game, flat) for agent in self._names}
        self.action_spaces: dict[str, spaces.Space] = {a: spaces.Discrete(game.num_actions) for a in self._names}
        self.state_space = flat_space(game, game.num_players)
        self._state: State | None = None
        self._seeds: np.random.Generator | None = None  # none until seeded, so that copies play different games
        self._paid = [0.0] * game.num_players

    @property
    def game_state(self) -> State:
        """The game in progress, secrets included."""
        if self._state is None:
            raise InputError("no game has started: call reset() first")
        return self._state

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[self._names[self._seat(agent)]]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[self._names[self._seat(agent)]]

    def state(self) -> np.ndarray:
        """Every seat's observation, in seat order, for a centralised critic."""
        return np.concatenate([self.game_state.observe(seat) for seat in range(self.game.num_players)])

    def render(self) -> Any:
        return rendering.render(self.game_state, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _seat(self, agent: str) -> int:
        if not isinstance(agent, str) or agent not in self._seats:
            raise InputError(f"there is no agent {brief(agent)}: {suggestion(agent, self._names)}")
        return self._seats[agent]

    def _deal(self, seed: int | None) -> State:
        if seed is not None:
            self._seeds = np.random.default_rng(seed_bits(seed))
        elif self._seeds is not None:
            seed = int(self._seeds.integers(1 << 63))
        self._state, self._paid = self.game.new(seed), [0.0] * self.game.num_players
        self.agents = list(self.possible_agents)
        return self._state

    def _collect_rewards(self) -> dict[str, float]:
        """What each agent has earned since the last call."""
        paid, self._paid = self._paid, self.game_state.returns().tolist()
        return {agent: self._paid[self._seats[agent]] - paid[self._seats[agent]] for agent in self.agents}

    def _endings(self) -> tuple[dict[str, bool], dict[str, bool]]:
        """Terminations and truncations."""
        is_over = self.game_state.is_over
        is_truncated = is_over and self.game_state.is_truncated
        return dict.fromkeys(self.agents, is_over and not is_truncated), dict.fromkeys(self.agents, is_truncated)

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()
