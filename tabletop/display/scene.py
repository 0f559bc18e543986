"""A game in progress as people follow it: in words and in pictures."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from tabletop.core.state import State
from tabletop.display import drawing
from tabletop.language.conversation import Conversation, Said

ONLOOKER = -1  # in place of a seat: someone who may know only what every seat knows


class Move(NamedTuple):
    """A legal action in plain words.

    Attributes:
        action: Its name.
        label: What its button says.
        cost: What it spends, such as "2 knowledge".
        effect: What it brings about.
        group: The heading to list it under.
        spots: The names of the `drawing.spot`s that choose it in the picture: the first, then the others in any order.
        family: One label for moves that are too many to list.
        warns: Whether the effect holds a warning, which a page makes stand out.
        short: A label for a narrow button beside the move listed before it, whose warnings it shares.
    """

    action: str
    label: str
    cost: str = ""
    effect: str = ""
    group: str = ""
    spots: tuple[str, ...] = ()
    family: str = ""
    warns: bool = False
    short: str = ""

    def warning(self, words: str) -> "Move":
        """This move, with a warning after its effect."""
        return self._replace(effect=f"{self.effect}; {words}".removeprefix("; "), warns=True)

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
    """A game in progress as people follow it, in the terminal, the browser and a replay.

    This one serves any game. For pictures and wording of your own, override what you need, and name the subclass as
    the game's `scene_class`. Wherever a `seat` is asked for, None means all that there is to know, and -1 an onlooker,
    who may know only what is public. A review copies scenes with `copy.deepcopy`.

    Args:
        state: The position, which the scene then plays on.

    Attributes:
        modes: What the lobby offers. With none, it offers the game as it is, under its name.
        help: For "How to play": by topic, a paragraph.
        languages: Those in which the game can check typed words: by code, a name for the lobby.
        pause: The seconds for which a browser shows each position before an agent moves.
        conversation: Through which every move is played.
        names: Of each seat.
        people: The seats that people are playing.
        hides_order: Whether to shuffle moves whose order would give away the best.
    """

    modes: ClassVar[Sequence[Mode]] = ()
    help: ClassVar[Mapping[str, str]] = {"Your turn.": "Choose one of the listed moves."}
    languages: ClassVar[Mapping[str, str]] = {}
    pause: ClassVar[float] = 0.8

    def __init__(self, state: State) -> None:
        self.state = state
        self.conversation: Conversation = state.game.conversation(state)
        self.names: Sequence[str] = [f"Seat {seat}" for seat in range(state.game.num_players)]
        self.people: frozenset[int] = frozenset()
        self.hides_order = False

    def play(self, action: str, words: str = "", place: float | None = None) -> None:
        """Play a move.

        Args:
            action: Its name.
            words: What a person typed for it, where `typing` allows that.
            place: Where a reader put those words.

        Raises:
            InputError: It is illegal, or the words are refused. Nothing has changed.
        """
        self.conversation.apply(Said(action, words, place))

    def narrate(self, action: str, words: str = "", place: float | None = None) -> str:
        """Like `play`, and returns what the whole table saw of the move."""
        move = self.move(self.state.check_legal(self.state.game.action_id(action)))
        self.play(action, words, place)
        return str(move)

    def parse(self, typed: str) -> Said:
        """The action and the words in a line that a person typed."""
        return Said(" ".join(typed.lower().split()))

    def moves(self) -> list[Move]:
        """Every legal action, in the order to list them."""
        return [self.move(action) for action in self.state.legal_actions()]

    def move(self, action: int) -> Move:
        """A legal action, as the seat to move knows it."""
        name = self.state.game.action_names[action]
        return Move(name, name)

    def blocked(self) -> list[Move]:
        """Moves that a person would expect to find, and that are not legal now. The `effect` of each says why."""
        return []

    def advice(self) -> str:
        """What the seat to move is asked to do."""
        return "Choose a move."

    def typing(self) -> str:
        """What the seat to move may put in its own words: a "clue", a "remark" or nothing."""
        return ""

    def news(self) -> str:
        """What the last move brought to light, if it is worth a pause."""
        return ""

    def period(self) -> str:
        """The part of the game that the next move belongs to, such as "Round 3": a heading in the log."""
        return ""

    def holdings(self, seat: int) -> Mapping[str, int]:
        """What a seat is publicly known to have, by name. The log says by how much each move changed it."""
        return {}

    def gist(self, action: str, seat: int) -> str:
        """A few public words for the move just played, if a summary of its turn should name it."""
        return ""

    def parts(self) -> Mapping[str, object]:
        """What each `drawing.mark` of the picture shows now, for a page to mark those that rivals have changed."""
        return {}

    def has_secrets(self, seat: int) -> bool:
        """Whether the other people must look away while this seat is shown its view."""
        return True

    def reveals(self, action: str) -> bool:
        """Whether taking this action back could leave its player knowing a secret."""
        return True

    def is_formality(self) -> bool:
        """Whether the only legal move is one that a person would not care to make by hand."""
        return False

    def repeated(self) -> str:
        """An action that the seat to move has decided on already, and need not be asked for again."""
        return ""

    def suits_agents(self) -> bool:
        """Whether the state holds all that the people are playing by, so that an agent can judge it."""
        return True

    def text(self, seat: int | None) -> str:
        """The position for a terminal, as a seat knows it."""
        return "The position may hold secrets." if seat == ONLOOKER else self.state.describe(seat)

    def picture(self, seat: int | None) -> str:
        """The position as a seat knows it: SVG, of one size throughout a game."""
        return drawing.typewritten(self.state.game.name, self.text(seat))

    def panels(self, seat: int | None) -> list[str]:
        """For a phone: the picture in pieces that are `drawing.PHONE_WIDTH` wide, the most needed first."""
        return [self.picture(seat)]

    def result(self) -> str:
        """How a finished game came out. One that was truncated has no winner."""
        shares = self.state.win_shares()
        scores = self.state.scores()
        winners = [seat for seat, share in enumerate(shares) if share > 0]
        if not winners or self.state.is_truncated:
            return "The game is over, with no winner."
        names = " and ".join(self.names[seat] for seat in winners)
        return f"{'Winners' if winners[1:] else 'Winner'}: {names}, with {scores[winners[0]]} points."

    def breakdown(self) -> list[list[str]]:
        """Where the points came from, as a table: the headings first, and the totals last."""
        return [["", *self.names], ["Total", *map(str, self.state.scores())]]
