"""A player that reads prompts and writes replies."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from agents.language.endpoint import Endpoint, EndpointError
from agents.language.limits import CONCURRENCY, RETRIES, Limits, concurrently
from agents.language.transcript import OCCASION, Occasion, Reply
from tabletop.core.asking import PlayerError
from tabletop.core.game import Game
from tabletop.core.players import Player, RandomPlayer, check_same_rules
from tabletop.core.state import View
from tabletop.errors import InputError, brief
from tabletop.language.speaking import Meaning


def from_text(
    ask: Callable[[str], str], game: Game, *, retries: int = RETRIES, concurrency: int = CONCURRENCY
) -> Player:
    """Make a player of any function from a prompt to a reply.

    Args:
        ask: Called with a whole prompt each time. It needs no memory.
        game: What it will play.
        retries: How often a refused reply is asked for again, with the reason. Then a random move is played.
        concurrency: How many threads may be in `ask` at once, each for another game.

    Returns:
        The player.

    Raises:
        InputError: An argument is wrong.
    """
    if not callable(ask):
        raise InputError(f"ask must be a function from a prompt to a reply, not {brief(ask)}")
    if not isinstance(game, Game):
        raise InputError(f"game must be a game, such as wavelength_env.game(), not {brief(game)}")
    return LanguagePlayer(_Function(ask), game, Limits(concurrency, retries))


def provide(name: str, game: Game) -> Player:
    """The player `llm:MODEL`."""
    if not (model := name.partition(":")[2].strip()):
        raise InputError("llm needs the name that its server knows the model by: llm:MODEL")
    return LanguagePlayer(Endpoint(model), game, Limits())


@dataclass(frozen=True)
class _Function:
    ask: Callable[[str], str | None]

    def __call__(self, prompt: str, limits: Limits) -> Reply:
        if not isinstance(text := self.ask(prompt), str | None):
            raise InputError(f"ask must return the text of a reply, not {brief(text)}")
        return Reply((text or "").encode(errors="replace").decode())  # a lone surrogate could not be read back


class LanguagePlayer(Player):
    in_words, reads_observation = True, False

    def __init__(self, ask: Callable[[str, Limits], Reply], game: Game, limits: Limits) -> None:
        self._ask, self._rules = ask, game.env_id
        self.concurrency = limits.concurrency or CONCURRENCY
        self._retries = RETRIES if limits.retries is None else limits.retries

    def act(self, view: View) -> np.ndarray:
        check_same_rules(self._rules, view)
        actions = RandomPlayer().act(view)  # for the rows that get no usable reply, whichever thread is first
        if len(view) == 1:
            self._decide(view, 0, actions)
        else:
            concurrently(lambda row: self._decide(view, row, actions), len(view), self.concurrency, threading.Event())
        return actions

    def _decide(self, view: View, row: int, actions: np.ndarray) -> None:
        conversation = view.conversation(row)
        if conversation.is_formality():
            return
        conversation.listing = "renumbered"
        try:
            said = self.answer(conversation.prompt(conversation.state.seat), conversation.understand)
        except EndpointError as error:
            raise PlayerError("a player", f"got no reply: {error}", row) from error
        if said:
            actions[row], view.words[row] = view.game.action_id(said.action), said.words

    def answer(self, prompt: str, understand: Callable[[str], Meaning]) -> Meaning | None:
        """What `understand` makes of the reply. After an `InputError` the model tries again, and in the end is None."""
        occasion = OCCASION.get() or Occasion()
        retries = self._retries if occasion.limits.retries is None else occasion.limits.retries
        for attempt in range(retries + 1):
            reply = (recalled := occasion.recall(prompt)) or self._ask(prompt, occasion.limits)
            try:  # the "dial 6" at the end of a cut reply may have been "dial 60"
                meaning, refusal = understand(reply.text.rpartition("\n")[0] if reply.cut else reply.text), None
            except InputError as error:
                meaning, refusal = None, "the reply was too long, and was cut: " * reply.cut + str(error)
            if not recalled:
                occasion.log(prompt, reply, refusal, gave_up=bool(refusal) and attempt == retries)
            if not refusal:
                return meaning
            prompt += f"\nRefused: {refusal}"
        return None
