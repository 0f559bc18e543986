"""PettingZoo's turn-by-turn interface, with no wrappers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pettingzoo import AECEnv

from tabletop.adapters.multi_agent import MultiAgent
from tabletop.compiled.records import NOBODY
from tabletop.errors import InputError


class AecEnv(MultiAgent, AECEnv):  # type: ignore[misc]
    """`info["illegal"]` says whether an agent's last action was replaced. A waiting agent's mask is all zeros."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        state = self._deal(seed)
        self._skip_agent_selection = None
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.terminations, self.truncations = self._endings()
        self.infos: dict[str, dict[str, Any]] = {agent: {"illegal": False} for agent in self.agents}
        self.agent_selection = self._names[state.seat]
        self._after_change()

    def observe(self, agent: str) -> Any:
        state, seat = self._state or self.game_state, self._seats.get(agent)
        if seat is None:
            seat = self._seat(agent)
        if self._flat:
            return state.observe(seat)
        return {"observation": state.observe(seat), "action_mask": self._mask(seat)}

    def _mask(self, seat: int) -> np.ndarray:
        state = self._state or self.game_state
        return state.mask.copy() if seat == state.seat else np.zeros(self.game.num_actions, np.int8)

    def step(self, action: Any) -> None:
        state = self._state or self.game_state
        if state.seat == NOBODY:
            self._retire(action)
            return
        agent = self.agent_selection
        self._note(agent, state.play(action))
        if state.seat == NOBODY or self.game.rewards_score:
            self._pay()
        if state.seat != NOBODY:
            self.agent_selection = self._names[state.seat]
        if self._flat or self.render_mode:
            self._after_change()

    def _note(self, agent: str, was_illegal: bool) -> None:
        self._cumulative_rewards[agent] = 0.0
        if was_illegal != self.infos[agent]["illegal"]:
            self.infos[agent] = {"illegal": was_illegal}

    def _pay(self) -> None:
        self.rewards = self._collect_rewards()
        self._accumulate_rewards()
        if self.game_state.is_over:
            self.terminations, self.truncations = self._endings()
            self.agent_selection = self.agents[0]

    def _after_change(self) -> None:
        if self._flat:
            self.infos = {a: self.infos[a] | {"action_mask": self._mask(self._seats[a])} for a in self.agents}
        self._show()

    def _retire(self, action: Any) -> None:
        if not self.agents:
            raise InputError("the game is over: call reset()")
        if action is not None:
            raise InputError("the game is over: each agent's last action must be None")
        self._was_dead_step(action)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise InputError("no game is in progress: call reset()")
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:  # type: ignore[override]
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection
