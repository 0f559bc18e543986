"""PettingZoo's turn-by-turn interface in words, for people and language models."""

import string
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from tabletop.adapters.aec import AecEnv
from tabletop.core.game import Game
from tabletop.core.names import as_player
from tabletop.core.players import Player
from tabletop.core.seeds import seed_bits
from tabletop.core.state import State
from tabletop.display.rendering import pixels
from tabletop.errors import InputError, brief, echo, true_or_false, whole_number
from tabletop.language.conversation import Conversation, Said
from tabletop.language.speaking import in_words, random_move, speak
from tabletop.storage.files import PathLike

Seated = Mapping[int, Player | PathLike]


class _Prompt(str):
    """PettingZoo's check wants every observation to have its space's `dtype`."""

    dtype = np.dtype(str)


class _AnyText(spaces.Text):
    """Gymnasium's own space would have to list every character of Unicode. A sample is a legal move, if one is due."""

    def __init__(self) -> None:
        super().__init__(100_000, charset=string.printable)
        self.legal: list[str] = []

    def sample(self, mask: Any = None, **options: Any) -> str:  # type: ignore[override]
        if self.legal and mask is None and not options:
            return self.legal[self.np_random.integers(len(self.legal))]
        return super().sample(mask, **options)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class TextEnv(AecEnv):
    """An observation is a prompt, and an action is a reply. The `players` move by themselves, and are not agents."""

    _is_numeric = False

    def __init__(self, game: Game, players: Seated, *, language: str, shuffle: bool, render_mode: str | None) -> None:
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
        self._language = language
        self._shuffle = true_or_false("shuffle", shuffle)
        self._conversation = self._seated(game.new(0))  # a table that cannot play is refused now, and not at a reset
        self.observation_spaces = {agent: _AnyText() for agent in self._names}
        self._replies = {agent: _AnyText() for agent in self._names}
        self.action_spaces = dict(self._replies)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        super().reset(seed, options)
        self._fallbacks: list[dict[str, Any]] = []
        self._rng = np.random.default_rng(self._seeds.integers(1 << 63) if self._seeds else seed_bits(None))
        self._go_on()

    def observe(self, agent: str) -> str:
        return _Prompt(self._started().prompt(self._seat(agent)))

    def step(self, action: Any) -> None:
        conversation = self._started()
        if conversation.state.is_over:
            self._retire(action)
            return
        try:
            plan = conversation.plan(action)
        except InputError:
            if not self.game.engine.forgives:
                raise
            plan = [random_move(conversation, self._rng)]
        for said in plan:
            self._play(conversation.read(said))
        self._note(self.agent_selection, bool(plan[0].fallback))
        self._go_on()
        self._show()

    def render(self) -> Any:
        """It shows what was said, which the numeric state does not know."""
        conversation = self._started()
        if self.render_mode == "rgb_array":
            scene = self.game.scene(conversation.state)
            scene.conversation = conversation
            return np.array(pixels(scene.picture(None)))
        if self.render_mode == "human":
            echo(conversation.describe())
        return conversation.describe() if self.render_mode == "ansi" else None

    def _deal(self, seed: int | None) -> State:
        state = super()._deal(seed)
        self._conversation = self._seated(state)
        return state

    def _seated(self, state: State) -> Conversation:
        conversation = self.game.conversation(state)
        conversation.seat([seat for seat, player in self._players.items() if not in_words(player)], self._language)
        conversation.listing = "renumbered" if self._shuffle else "plain"
        conversation.takes_several = True
        return conversation

    def _started(self) -> Conversation:
        if self._state is None:
            raise InputError("no game has started: call reset() first")
        return self._conversation

    def _play(self, said: Said) -> None:
        seat = self._conversation.state.seat
        self._conversation.apply(said)
        if said.fallback:
            self._fallbacks.append({"seat": seat, "fallback": said.fallback})

    def _go_on(self) -> None:
        """Play the seated players' moves and the formalities, until an agent has a choice to make."""
        conversation = self._conversation
        while (seat := conversation.state.to_move) in self._players or conversation.is_formality():
            if seat in self._players:
                self._play(speak(self._players[seat], conversation, self._rng))
            else:
                self._play(Said(conversation.legal_names()[0]))
        self._pay()
        if self._fallbacks:
            self.infos = {agent: info | {"fallbacks": list(self._fallbacks)} for agent, info in self.infos.items()}
        if seat is not None:
            self.agent_selection = self._names[seat]
            self._replies[self.agent_selection].legal = conversation.legal_names()
