"""PettingZoo's simultaneous interface, for trainers that know no other."""

from collections.abc import Mapping
from typing import Any

import pettingzoo

from tabletop.adapters.multi_agent import MultiAgent
from tabletop.adapters.spaces import idle_mask
from tabletop.errors import InputError

ByAgent = dict[str, Any]


class ParallelEnv(MultiAgent, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """Only the mover's action is read. `info["to_move"]` flags the mover, and a waiting agent may play just 0."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByAgent, ByAgent]:
        self._deal(seed)
        return self._observe(None)

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        state = self.game_state
        if state.to_move is None:
            raise InputError("the game is over: call reset()")
        mover = self._names[state.to_move]
        if not isinstance(actions, Mapping) or mover not in actions:
            raise InputError(f"actions must be a dict with an action for {mover}, who is to move")
        observations, infos = self._observe(mover if state.play(actions[mover]) else None)
        rewards, (terminations, truncations) = self._collect_rewards(), self._endings()
        if state.is_over:
            self.agents = []
        return observations, rewards, terminations, truncations, infos

    def _observe(self, offender: str | None) -> tuple[ByAgent, ByAgent]:
        state = self.game_state
        observations: ByAgent = {}
        infos: ByAgent = {}
        for seat, agent in enumerate(self._names):
            mask = state.mask.copy() if seat == state.to_move else idle_mask(self.game)
            infos[agent] = {"to_move": seat == state.to_move, "illegal": agent == offender}
            if self._flat:
                observations[agent], infos[agent]["action_mask"] = state.observe(seat), mask
            else:
                observations[agent] = {"observation": state.observe(seat), "action_mask": mask}
        self._show()
        return observations, infos
