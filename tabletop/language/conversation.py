"""A game in progress, as someone who goes by words is told it and answers it."""

import copy
import difflib
import re
from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

from tabletop.core.state import State
from tabletop.errors import InputError, brief
from tabletop.language.replies import Found, find_move, key
from tabletop.language.sequences import split_moves

Listing = Literal["plain", "shuffled", "renumbered"]


class Said(NamedTuple):
    """A move.

    Attributes:
        action: Its name.
        words: A clue or a remark that goes with it.
        place: Where a reader put those words, from 0 to 100, for the players that cannot read them.
    """

    action: str
    words: str = ""
    place: float | None = None

    @property
    def fallback(self) -> str:
        """What stood in for an answer that a model failed to give, as a key of `FALLBACKS`. Mostly it is empty."""
        return ""


class RandomMove(Said):
    """A move that was drawn at random, since its player gave no legal one."""

    fallback = "random_move"


class MissingClue(Said):
    """The same, where the move is nothing without words, so that the others have nothing to go by."""

    fallback = "missing_clue"


class DefaultPlace(Said):
    """A move whose words the reader could not place, so that they were put in the middle."""

    fallback = "default_place"


FALLBACKS: dict[str, type[Said]] = {kind.fallback: kind for kind in (RandomMove, MissingClue, DefaultPlace)}


class Conversation:
    """This one serves any game. A game's `conversation_class` may be a subclass with prompts and words of its own.

    Args:
        state: The game, which the conversation plays on in place.

    Attributes:
        numeric: The seats of the players that read no words.
        language: Of the words that the others use.
        judges_words: False where words need not keep the game's rules on them, since the table has accepted them.
        listing: How to list moves whose order would be a hint. Only `"renumbered"` changes what a reply means.
        takes_words: False where only a move's action will reach the table.
        takes_several: Whether a reply may have several moves, in a game whose `reveals` allows that.
        public: Where `state` has been resampled, what `Game.public_words` found in the true one.
    """

    how_to_reply = "You may think first: no other player sees that. End with one move, on a line of its own."

    def __init__(self, state: State) -> None:
        self.state = state
        self.numeric: frozenset[int] = frozenset()
        self.language = "en"
        self.judges_words = True
        self.listing: Listing = "plain"
        self.takes_words = True
        self.takes_several = False
        self.public: Any = None

    def seat(self, numeric: Collection[int], language: str = "en") -> None:
        """Say who is at the table, before live play. A replay need not.

        Args:
            numeric: The seats of the players that read no words.
            language: Of the words that the others will use.

        Raises:
            InputError: This table cannot play the game.
        """
        if numeric:
            self.state.game.check_numeric()
        self.numeric = frozenset(numeric)
        self.language = language

    def rules(self) -> str:
        """The goal and the rules, in brief."""
        game = self.state.game
        if game.num_teams == 1:
            return "All the players are on one team. Score as many points as you can."
        teams = f" Seat i is on team i mod {game.num_teams}." * (game.num_teams < game.num_players)
        return f"The highest score at the end wins.{teams}"

    def facts(self, seat: int) -> str:
        """The position, as far as a seat may know it."""
        return self.state.describe(seat)

    def prompt(self, seat: int) -> str:
        """The rules, all that a seat knows, and what it may do."""
        state = self.state
        lines = [self.rules(), "", f"You are playing {state.game.name}, in seat {seat}.", self.facts(seat), ""]
        if state.is_over:
            lines.append(state.game.scene(state).result())
        elif seat != state.seat:
            lines.append(f"Waiting for seat {state.seat}.")
        else:
            lines += [self.question(), "The legal moves:", *map(_listed, self.moves())]
        return "\n".join(lines)

    def question(self) -> str:
        """What the seat to move is asked to do, and how to reply."""
        return f"{self.state.game.scene(self.state).advice()} {self.how_to_reply}"

    def moves(self) -> Sequence[Any]:
        """The `Move`s that a prompt lists."""
        return self.state.game.scene(self.state).moves()

    def describe(self) -> str:
        """The position with all its secrets."""
        return self.state.describe()

    def legal_names(self) -> list[str]:
        """The actions of the seat to move."""
        return [self.state.game.action_names[action] for action in self.state.legal_actions()]

    def is_formality(self) -> bool:
        """Whether the seat to move has no choice, and need not be asked."""
        return len(self.state.legal_actions()) == 1

    def repeated(self) -> str:
        """An action that the seat to move has decided on already, so that a model need not be asked for it again."""
        return ""

    def reveals(self, action: str) -> bool:
        """Whether a player must see what this action brings before its next move. If so, it ends a reply's moves."""
        return True

    def needs_words(self) -> bool:
        """Whether the move that is due says nothing to the others, unless words go with it."""
        return False

    def plan(self, reply: str) -> list[Said]:
        """A reply's moves, up to the first that is illegal or reveals something. This changes nothing.

        Raises:
            InputError: As `understand` does, for the first of them.
        """
        if not (self.takes_several and isinstance(reply, str) and ";" in reply):
            return [self.understand(reply)]
        first, later = split_moves(reply, self.state.game.action_names)
        plan = [self.understand(first)]
        if key(plan[0].action) not in key(first.partition("\n")[0]):  # the sequence was only a draft
            return plan
        trial = copy.copy(self)
        trial.state = self.state.clone()
        while later and trial._plays_on(plan[-1]):  # noqa: SLF001
            if later[0] in trial.legal_names():
                plan.append(Said(later.pop(0)))
            elif trial.is_formality():
                plan.append(Said(trial.legal_names()[0]))
            else:
                break
        return plan

    def _plays_on(self, said: Said) -> bool:
        """Play a move, and say whether its seat moves next and has learnt nothing by it."""
        if self.reveals(said.action):
            return False
        seat = self.state.seat
        self.apply(said)
        return self.state.seat == seat

    def understand(self, reply: str) -> Said:
        """Find the move in a reply, and leave the reasoning behind. This changes nothing.

        Args:
            reply: As a person or a model wrote it.

        Returns:
            A legal move.

        Raises:
            InputError: The reply is ambiguous, or has no legal move. The message lists the legal ones.
        """
        return Said(self.find(reply).action)

    def find(self, reply: str, free_verb: str = "") -> Found:
        """For a subclass's `understand`: a reply's legal action, or else `free_verb`, and the words after it."""
        if not (legal := self.legal_names()):
            raise InputError("the game is over")
        if not isinstance(reply, str):
            raise InputError(f"a move is text, such as {legal[0]!r}, not {brief(reply)}")
        try:
            found = find_move(reply, self.state.game.action_names, legal, free_verb)
        except InputError as error:
            raise InputError(f"{error}{_correction(reply, legal)}; legal: {self.legal_replies()}") from None
        if found.action not in (*legal, free_verb):
            raise InputError(f"{brief(found.action)} is illegal now; legal: {self.legal_replies()}")
        return found

    def legal_replies(self) -> str:
        """As a refusal lists them."""
        return _in_short(self.legal_names())

    def check(self, said: Said) -> None:
        """Raise `InputError` unless this move can be played."""
        self.state.check_legal(self.state.game.action_id(said.action))
        if said.words or said.place is not None:
            raise InputError(f"a move of {self.state.game.name} takes no words")

    def read(self, said: Said) -> Said:
        """Check a move, and have the game's reader, if it has one, fill in `place`. This changes nothing."""
        self.check(said)
        return said

    def apply(self, said: Said) -> None:
        """Play a move, without calling any reader. One that is refused raises `InputError`, and changes nothing."""
        self.check(said)
        self.state.play(said.action)


def _in_short(names: Sequence[str]) -> str:
    """Actions for a message. A long run of numbered ones is given by its ends."""
    verb, _, first = names[0].rpartition(" ")
    if len(names) > 4 and first.isdecimal() and list(names) == [f"{verb} {int(first) + n}" for n in range(len(names))]:
        return f"{names[0]!r} to {names[-1]!r}, in whole numbers"
    return ", ".join(map(repr, names))


def _listed(move: Any) -> str:
    """One of a scene's moves."""
    parts = [move.label * (move.label != move.action), move.cost and f"costs {move.cost}", move.effect]
    return " = ".join(filter(None, [move.action, "; ".join(filter(None, parts))]))


def _correction(reply: str, legal: list[str]) -> str:
    """Of a misspelt word. A move with another number is another move."""
    alike = [name for name in legal if re.findall(r"\d+", name) == re.findall(r"\d+", reply[:100])]
    close = difflib.get_close_matches(reply[:100].strip().lower(), alike, n=1, cutoff=0.75)
    return f": did you mean {close[0]!r}?" if close else ""
