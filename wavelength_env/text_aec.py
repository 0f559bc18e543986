"""Wavelength in words, as a PettingZoo AEC environment for people and language models."""

import string
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from tabletop.kit import AecEnv, InputError, Player, as_player, brief, choose, seed_bits, whole_number
from wavelength_env.clues.rules import check_clue
from wavelength_env.display.conversation import Conversation
from wavelength_env.display.text import describe
from wavelength_env.wavelength import Wavelength


class _AnyText(spaces.Text):
    """Gymnasium's own space would have to list every character of Unicode."""

    def __init__(self) -> None:
        super().__init__(100_000, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class TextEnv(AecEnv):
    def __init__(
        self, game: Wavelength, players: Mapping[int, Player | str], language: str, render_mode: str | None
    ) -> None:
        super().__init__(game, render_mode=render_mode)
        if not isinstance(players, Mapping):
            raise InputError(f"players must be a dict from seats to players, not {brief(players)}")
        self._players = {
            whole_number("a seat in players", seat, 0, game.num_players - 1): as_player("a player", player, game)
            for seat, player in players.items()
        }
        self.possible_agents = [agent for seat, agent in enumerate(self._names) if seat not in self._players]
        if not self.possible_agents:
            raise InputError("players fills every seat: leave one to play in words")
        check_clue("clue", "left", "right", language)  # refuses a language that it does not know
        self._language = language
        self.observation_spaces = {agent: _AnyText() for agent in self._names}
        self.action_spaces = {agent: _AnyText() for agent in self._names}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        super().reset(seed, options)
        self._conversation = Conversation(self.game_state, free_clues=not self._players, language=self._language)
        self._rng = np.random.default_rng(self._seeds.integers(1 << 63) if self._seeds else seed_bits(None))
        self._go_on()

    def observe(self, agent: str) -> str:
        return self._talk().prompt(self._seat(agent))

    def step(self, action: Any) -> None:
        conversation, was_illegal = self._talk(), False
        if conversation.state.is_over:
            self._retire(action)
            return
        try:
            conversation.play(action)
        except InputError:
            if not self.game.engine.forgives:
                raise
            was_illegal = True
            conversation.play(self.game.action_name(self._rng.choice(conversation.state.legal_actions())))
        self._note(self.agent_selection, was_illegal)
        self._go_on()
        self._show()

    def render(self) -> Any:
        """As text, the position shows a free clue, which the numeric state does not know."""
        if self.render_mode not in ("ansi", "human"):
            return super().render()
        shown = describe(self._talk().position(None), None)
        return shown if self.render_mode == "ansi" else print(shown)

    def _talk(self) -> Conversation:
        if self._state is None:
            raise InputError("no game has started: call reset() first")
        return self._conversation

    def _go_on(self) -> None:
        """Let the numeric players move, until it is an agent's turn."""
        state = self.game_state
        while (seat := state.to_move) in self._players:
            self._conversation.play(self.game.action_name(choose(self._players[seat], state, self._rng)))
        self._pay()
        if seat is not None:
            self.agent_selection = self._names[seat]


def text_env(
    *,
    players: Mapping[int, Player | str] | None = None,
    language: str = "en",
    render_mode: str | None = None,
    **options: Any,
) -> TextEnv:
    """An observation is text, and an action is an action's name, with a remark after a colon, or `say TEXT`.

    `players` seats numeric players, which move by themselves and are not agents. `language` is that of `check_clue`.
    """
    return TextEnv(Wavelength.from_options(**options), {} if players is None else players, language, render_mode)
