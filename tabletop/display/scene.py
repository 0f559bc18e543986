"""A game in progress as people follow it: in words and in pictures."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from tabletop.core.state import State
from tabletop.display import drawing
from tabletop.errors import InputError

ONLOOKER = -1  # in place of a seat: someone who may know only what every seat knows


class Move(NamedTuple):
    """A legal action in plain words."""

    action: str
    label: str
    cost: str = ""
    effect: str = ""
    group: str = ""  # the heading to list it under
    spots: tuple[str, ...] = ()  # the places in the picture that choose it: the first, then the others in any order
    family: str = ""  # the one label of moves that are too many to list

    def __str__(self) -> str:
        return self.label + (f", for {self.cost}" if self.cost else "")


class Mode(NamedTuple):
    """A way to play a game, as the browser's lobby offers it.

    Attributes:
        name: In requests. No two modes on a server have the same.
        title: On its card.
        about: One sentence under the title.
        options: The game's options that make this mode. The lobby finds which numbers of players go with them.
        emblem: SVG parts for its card, within 50 units of the origin.
    """

    name: str
    title: str
    about: str = ""
    options: Mapping[str, Any] = {}
    emblem: str = ""


class Scene:
    """This one serves any game. A game's `scene_class` may be a subclass with pictures and wording of its own.

    Wherever a `seat` is asked for, None means all that there is to know, and ONLOOKER what is public.
    """

    modes: ClassVar[Sequence[Mode]] = ()

    def __init__(self, state: State) -> None:
        self.state = state
        self.names: Sequence[str] = [f"Seat {seat}" for seat in range(state.game.num_players)]
        self.people: frozenset[int] = frozenset()  # the seats that people are playing

    def play(self, action: str, words: str = "") -> None:
        """Play an action by name, with what a person typed for it. A refused move changes nothing."""
        self.state.check_legal(self.state.game.action_id(action))
        self._play(action, words)

    def _play(self, action: str, words: str) -> None:
        if words:
            raise InputError(f"a move of {self.state.game.name} takes no words")
        self.state.apply(action)

    def narrate(self, action: str, words: str = "") -> str:
        """Like `play`, and returns what the whole table saw of the move."""
        move = self.move(self.state.game.action_id(action)) if action in self._legal_names() else action
        self.play(action, words)
        return str(move)

    def parse(self, typed: str) -> tuple[str, str]:
        """The action and the words in a line that a person typed."""
        return " ".join(typed.lower().split()), ""

    def _legal_names(self) -> list[str]:
        return [self.state.game.action_names[action] for action in self.state.legal_actions()]

    def moves(self) -> list[Move]:
        return [self.move(action) for action in self.state.legal_actions()]

    def move(self, action: int) -> Move:
        """A legal action, as the seat to move knows it."""
        name = self.state.game.action_names[action]
        return Move(name, name)

    def advice(self) -> str:
        """What the seat to move is asked to do."""
        return "Choose a move."

    def typing(self) -> str:
        """What the seat to move may put in its own words: a "clue", a "remark" or nothing."""
        return ""

    def news(self) -> str:
        """What the last move brought to light, if it is worth a pause."""
        return ""

    def has_secrets(self, seat: int) -> bool:
        """Whether the other people must look away while this seat is shown its view."""
        return True

    def reveals(self, action: str) -> bool:
        """Whether taking this action back could leave its player knowing a secret."""
        return True

    def is_formality(self) -> bool:
        """Whether the only legal move is one that a person would not care to make by hand."""
        return False

    def suits_agents(self) -> bool:
        """Whether the state holds all that the people are playing by, so that an agent can judge it."""
        return True

    def text(self, seat: int | None) -> str:
        return "" if seat == ONLOOKER else self.state.describe(seat)

    def picture(self, seat: int | None) -> str:
        """SVG, of one size throughout a game."""
        return drawing.typewritten(self.state.game.name, self.text(seat))

    def result(self) -> str:
        """How a finished game came out."""
        shares, scores = self.state.win_shares(), self.state.scores()
        winners = [seat for seat, share in enumerate(shares) if share > 0]
        if not winners or self.state.is_truncated:
            return "The game is over, with no winner."
        names = " and ".join(self.names[seat] for seat in winners)
        return f"{'Winners' if winners[1:] else 'Winner'}: {names}, with {scores[winners[0]]} points."

    def breakdown(self) -> list[list[str]]:
        """Where the points came from, as a table: the headings first, and the totals last."""
        return [["", *self.names], ["Total", *map(str, self.state.scores())]]
