"""Asking a player for a move at a table that plays in words."""

import copy
from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from tabletop.core.asking import ask
from tabletop.core.game import Game
from tabletop.core.names import as_player
from tabletop.core.players import Player
from tabletop.core.state import State
from tabletop.errors import InputError, brief
from tabletop.language.conversation import FALLBACKS, Conversation, MissingClue, RandomMove, Said

Meaning = TypeVar("Meaning")


class LanguageModel(Protocol):
    """What a language player can do besides playing."""

    def answer(self, prompt: str, understand: Callable[[str], Meaning]) -> Meaning | None:
        """What `understand` makes of the reply. After an `InputError` the model tries again, and in the end is None."""


def in_words(player: object) -> bool:
    """Whether a player reads prompts, so that typed words mean something to it."""
    return bool(getattr(player, "in_words", False))


def language_model(name: str, game: Game) -> LanguageModel:
    """Find a language model for a game's own use, such as Wavelength's reader.

    Args:
        name: `llm:MODEL`.
        game: Which asks for it.

    Returns:
        An object whose `answer(prompt, understand)` gives what `understand` makes of the reply, or None if that
        raised `InputError` at every try.

    Raises:
        InputError: The name is of something else, or the endpoint is not set.
    """
    model = as_player("a model", name, game)
    if not in_words(model):
        raise InputError(f"{brief(name)} is not a language model")
    return model  # type: ignore[return-value]


def speak(
    player: Player, conversation: Conversation, rng: np.random.Generator, who: str = "a player", *, strict: bool = True
) -> Said:
    """A player's legal move, ready to apply. Unless `strict`, a game may forgive an illegal one, with a random one."""
    return conversation.read(propose(player, conversation, rng, who, strict=strict))


def propose(
    player: Player, conversation: Conversation, rng: np.random.Generator, who: str = "a player", *, strict: bool = True
) -> Said:
    """Like `speak`, before the game's reader has been asked."""
    state = conversation.state
    view = state.view(int(rng.integers(1 << 63)))
    view.table = copy.copy(conversation)
    view.table.state = State(state.game, view.states[0], state.game_id)  # nothing in a view leads to the true one
    action = int(ask(player, view, who, strict=strict)[0])
    if not state.mask[action]:
        return random_move(conversation, rng)
    kind = FALLBACKS.get(view.fallbacks.get(0, ""), Said)
    return kind(state.game.action_names[action], view.words.get(0, ""))


def random_move(conversation: Conversation, rng: np.random.Generator) -> Said:
    """In place of an illegal one, and marked as such."""
    state = conversation.state
    kind = MissingClue if conversation.needs_words() else RandomMove
    return kind(state.game.action_names[rng.choice(state.legal_actions())])
