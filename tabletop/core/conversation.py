"""A game in progress, as someone who goes by words is told it and answers it."""

from collections.abc import Collection
from typing import NamedTuple

from tabletop.core.state import State
from tabletop.errors import InputError


class Said(NamedTuple):
    """A move.

    Attributes:
        action: Its name.
        words: A clue or a remark that goes with it.
    """

    action: str
    words: str = ""


class Conversation:
    """This one serves any game. A game's `conversation_class` may be a subclass with prompts and words of its own.

    Args:
        state: The game, which the conversation plays on in place.
    """

    def __init__(self, state: State) -> None:
        self.state = state
        self.numeric: frozenset[int] = frozenset()
        self.language = "en"

    def seat(self, numeric: Collection[int], language: str = "en") -> None:
        """Say who is at the table.

        Args:
            numeric: The seats of the players that read no words.
            language: Of the words that the others will use.
        """
        self.numeric, self.language = frozenset(numeric), language

    def prompt(self, seat: int) -> str:
        """All that a seat knows, and what it may do."""
        legal = [self.state.game.action_names[action] for action in self.state.legal_actions()]
        return "\n".join([self.state.describe(seat), *legal * (seat == self.state.seat)])

    def describe(self) -> str:
        """The position with all its secrets."""
        return self.state.describe()

    def understand(self, reply: str) -> Said:
        """The legal move that a reply stands for. Any other reply raises `InputError`."""
        self.check(said := Said(reply.strip()))
        return said

    def check(self, said: Said) -> None:
        """Raise `InputError` unless this move can be played."""
        self.state.check_legal(self.state.game.action_id(said.action))
        if said.words:
            raise InputError(f"a move of {self.state.game.name} takes no words")

    def apply(self, said: Said) -> None:
        """Play a move. One that is refused raises `InputError`, and changes nothing."""
        self.check(said)
        self.state.play(said.action)
