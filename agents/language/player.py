"""A player that reads prompts and writes replies."""

import itertools
import threading
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from agents.language.endpoint import Endpoint, EndpointError
from agents.language.limits import CONCURRENCY, RETRIES, Limits, concurrently, pause
from agents.language.models import Model, find_model
from agents.language.transcript import OCCASION, Occasion, Reply, Tally
from tabletop.core.asking import PlayerError
from tabletop.core.game import Game
from tabletop.core.players import Player, RandomPlayer, check_same_rules
from tabletop.core.state import State, View
from tabletop.errors import InputError, InputWarning, brief
from tabletop.language.conversation import Conversation, DefaultPlace, MissingClue, RandomMove, Said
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


def model_player(name: str, game: Game) -> Player:
    """The player `llm:NAME`."""
    model = find_model(name)
    return LanguagePlayer(Endpoint(model), game, Limits(), model)


@dataclass(frozen=True)
class _Function:
    ask: Callable[[str], str | None]

    def __call__(self, prompt: str, limits: Limits) -> Reply:
        if not isinstance(text := self.ask(prompt), str | None):
            raise InputError(f"ask must return the text of a reply, not {brief(text)}")
        return Reply((text or "").encode(errors="replace").decode())  # a lone surrogate could not be read back


class LanguagePlayer(Player):
    """With a server, `model` is the one that it asks for, and `identity` has its settings."""

    in_words = True
    reads_observation = False

    def __init__(
        self, ask: Callable[[str, Limits], Reply], game: Game, limits: Limits, model: Model | None = None
    ) -> None:
        self._ask = ask
        self._rules = game.env_id
        self.retries = RETRIES if limits.retries is None else limits.retries
        self._plans: dict[tuple[int, int], list[tuple[bytes, Said]]] = {}  # by game and seat: a position, and its move
        self.concurrency = limits.concurrency or CONCURRENCY
        self.model = model.model if model else ""
        self.identity = model.identity if model else {}

    def act(self, view: View) -> np.ndarray:
        check_same_rules(self._rules, view)
        actions = RandomPlayer().act(view)  # for the rows that get no usable reply, whichever thread is first
        if len(view) == 1:
            self._decide(view, 0, actions)
        else:
            concurrently(lambda row: self._decide(view, row, actions), len(view), self.concurrency, threading.Event())
        if view.fallbacks and view.table is None:  # a table counts and marks them
            warnings.warn("a language model gave no legal move, so a random one was played", InputWarning, stacklevel=2)
        return actions

    def _decide(self, view: View, row: int, actions: np.ndarray) -> None:
        conversation = view.conversation(row)
        conversation.listing = "renumbered"
        conversation.takes_several = True
        fallback = MissingClue.fallback if conversation.needs_words() else RandomMove.fallback
        try:
            said = self._known_move(conversation) or self._asked_move(conversation, fallback)
        except EndpointError as error:
            raise PlayerError("a player", f"got no reply: {error}", row) from error
        if said is None:
            view.fallbacks[row] = fallback
        else:
            actions[row] = view.game.action_id(said.action)
            view.words[row] = said.words

    def _known_move(self, conversation: Conversation) -> Said | None:
        """One that needs no request. A plan holds only in the position that it foresaw, and not after an undo."""
        state = conversation.state
        plan = self._plans.pop((state.game_id, state.seat), None)
        if plan and plan[0][0] == _position(state):
            if plan[1:]:
                self._plans[state.game_id, state.seat] = plan[1:]
            return plan[0][1]
        if conversation.is_formality():
            return Said(conversation.legal_names()[0])
        repeated = conversation.repeated()
        return Said(repeated) if repeated else None

    def _asked_move(self, conversation: Conversation, fallback: str) -> Said | None:
        state = conversation.state
        plan = self.answer(conversation.prompt(state.seat), conversation.plan, fallback)
        if plan is None:
            return None
        if plan[1:]:
            ahead = state.clone()
            later = []
            for before, said in itertools.pairwise(plan):
                ahead.play(before.action)
                later.append((_position(ahead), said))
            self._plans[state.game_id, state.seat] = later
        return plan[0]

    def answer(
        self, prompt: str, understand: Callable[[str], Meaning], fallback: str = DefaultPlace.fallback
    ) -> Meaning | None:
        """What `understand` makes of the reply. After an `InputError` the model tries again, and in the end is None.

        `fallback` is for the log, and says what the caller will then do.
        """
        occasion = OCCASION.get() or Occasion()
        retries = self.retries if occasion.limits.retries is None else occasion.limits.retries
        for attempt in range(retries + 1):
            reply = occasion.recall(prompt)
            is_new = reply is None
            if reply is None:
                pause(0)
                reply = self._ask(prompt, occasion.limits)
            try:
                meaning = understand(_whole_text(reply))
            except InputError as error:
                if is_new:
                    occasion.log(prompt, reply, str(error), fallback if attempt == retries else None)
                # A server's own words are no help to the model, and may differ from one try to the next.
                prompt += f"\nRefused: {'there was no reply' if reply.rejected else error}"
            else:
                if is_new:
                    occasion.log(prompt, reply)
                return meaning
        return None


def warn_of_shared_models(players: Mapping[str, object], tallies: Mapping[str, Tally]) -> None:
    """A local server may answer with the one model that it has, whichever is asked for. Both are by label."""
    asked = {label: one.model for label, one in players.items() if isinstance(one, LanguagePlayer) and label in tallies}
    for one, other in itertools.combinations(asked, 2):
        shared = tallies[one].served_by & tallies[other].served_by
        if shared and asked[one] != asked[other]:
            cause = f"{brief(one)} and {brief(other)} were both answered by the same model, {brief(min(shared))}"
            warnings.warn(f"{cause}: check which models the server has", InputWarning, stacklevel=2)


def _whole_text(reply: Reply) -> str:
    if reply.rejected:
        raise InputError(reply.rejected)
    if reply.cut:  # any move in it may be one that the model was only weighing
        raise InputError("the reply was too long, and was cut: give the move sooner")
    return reply.text


def _position(state: State) -> bytes:
    return state.observe(state.seat).tobytes() + state.mask.tobytes()
