"""A deck's rows as tasks of one turn: the questions of `tabletop quiz`, and prompts with a reward for fine-tuning."""

import dataclasses
import hashlib
import warnings
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from tabletop.kit import InputError, InputWarning, PathLike, answer_in, brief, find_move, one_of, whole_number
from wavelength_env.clues.typed import check_typed_clue
from wavelength_env.deck.spectra import Deck, load_deck
from wavelength_env.display import prompts
from wavelength_env.display.replies import SAY, clue_in, with_verb
from wavelength_env.reader import NO_PLACE, Reader, checked_place
from wavelength_env.rules import words
from wavelength_env.rules.scoring import wedge_points
from wavelength_env.wavelength import Wavelength

ROLES = ("guesser", "psychic")
REFUSED = -0.25  # the reward of a reply with no move. The furthest miss gets 0.

_DIALS = tuple(f"dial {place}" for place in range(words.DIAL_END + 1))


class Item(NamedTuple):
    """One row of a deck. The target is its position, from 0 to 100."""

    left: str
    right: str
    clue: str
    target: float

    def points(self, place: float) -> int:
        """What a dial there scores in a game of teams."""
        dial: Any = Fraction(round(place * words.TENTHS), words.TENTHS)
        return int(wedge_points(dial, round(self.target * words.TENTHS)))


@dataclasses.dataclass(frozen=True)
class Tasks:
    """Prompts, and the reward for a reply to one. `wavelength_env.tasks` makes them.

    Attributes:
        role: `"guesser"` or `"psychic"`.
        items: The rows of the deck, in the file's order. Each has `left`, `right`, `clue` and `target`.
    """

    role: str
    items: Sequence[Item]
    reader: Reader | None
    fingerprint: str  # of the deck
    others: Sequence[Item] = ()

    @property
    def rows(self) -> list[dict[str, Any]]:
        """For each item, its `prompt` as a list of chat messages, and the columns that `reward` reads."""
        return [{"prompt": [{"role": "user", "content": self.prompt(item)}], **item._asdict()} for item in self.items]

    @property
    def held_out(self) -> "Tasks":
        """The tasks of the spectra that `hold_out` kept out of these."""
        return dataclasses.replace(self, items=self.others, others=self.items)

    def reward(self, completions: Sequence[Any], **columns: Any) -> list[float]:
        """Pay each reply, as TRL calls a reward function.

        Args:
            completions: Each is text, or a list of chat messages that ends with the reply.
            **columns: Of `rows`, with a value for each completion. Other keywords are ignored.

        Returns:
            For each, 1 less its distance from the target in hundredths. A refused reply gets -0.25.

        Raises:
            InputError: A column is missing, or the reader gave no number from 0 to 100.
        """
        for name in Item._fields:
            if len(columns.get(name, ())) != len(completions):
                raise InputError(f"reward needs the column {name!r} of the rows, with a value for each completion")
        items = map(Item, *(columns[name] for name in Item._fields))
        return [self._pay(item, _text_of(one)) for item, one in zip(items, completions, strict=True)]

    def _pay(self, item: Item, reply: str) -> float:
        try:
            answer = self.understand(item, reply)
        except InputError:
            return REFUSED
        place = self.place(item, answer)
        if place is NO_PLACE:  # paying it as a dial at 50 would teach a model to baffle its reader
            warnings.warn("the reader could not place a clue, which is paid as refused", InputWarning, stacklevel=2)
            return REFUSED
        return 1 - abs(place - item.target) / words.DIAL_END

    def prompt(self, item: Item) -> str:
        if self.role == "guesser":
            return prompts.GUESSERS_TASK.format(left=item.left, right=item.right, clue=item.clue)
        return prompts.PSYCHICS_TASK.format(left=item.left, right=item.right, target=f"{item.target:g}")

    def understand(self, item: Item, reply: str) -> str:
        """The guesser's number or the psychic's clue. A reply that a game would refuse raises `InputError`."""
        if self.role == "guesser":
            action = find_move(reply, _DIALS, _DIALS).action
            if action not in _DIALS:
                raise InputError(f"{brief(action)} is illegal: give a whole number from 0 to {words.DIAL_END}")
            return action.removeprefix("dial ")
        found = find_move(with_verb(answer_in(reply), {}), (), (), SAY)
        clue = clue_in(found.words, item.target)
        check_typed_clue(clue, item.left, item.right)
        return clue

    def place(self, item: Item, answer: str) -> float:
        """Where an answer sets the dial."""
        if self.reader is None:
            return float(answer)
        return checked_place(self.reader(item.left, item.right, answer), "the reader must return")


def tasks(
    role: str = "guesser",
    *,
    deck: PathLike | None = None,
    reader: Reader | str | None = None,
    hold_out: float = 0.0,
    seed: int = 0,
) -> Tasks:
    """Make a task of each row of a deck.

    Args:
        role: The guesser is given the row's clue, and sets the dial. The psychic is given its position, and names a
            clue.
        deck: A file with clues. By default the shipped one.
        reader: For the psychic: a function of left, right and clue, or `llm:MODEL`, that places a clue from 0 to 100.
        hold_out: The share of the spectra to keep out of `rows`, for `held_out`.
        seed: Chooses those spectra.

    Returns:
        The tasks.

    Raises:
        InputError: An argument or the deck is wrong.
    """
    one_of("role", role, ROLES)
    if role == "psychic" and reader is None:
        raise InputError("the psychic's clues need a reader to place them: give reader=llm:MODEL, or a function")
    if role == "guesser" and reader is not None:
        raise InputError("a reader places the psychic's clues, and has nothing to do when the role is guesser")
    cards = load_deck(deck)
    if not cards.has_clues:
        raise InputError(f"{deck}: has no clues, so it has no targets to ask for: add the columns clue and position")
    held = _held_out_ends(cards, hold_out, whole_number("seed", seed, 0, 2**64 - 1))
    items = _items(cards)
    return Tasks(
        role=role,
        items=[item for item in items if (item.left, item.right) not in held],
        reader=None if reader is None else Wavelength(reader=reader).reader,
        fingerprint=cards.fingerprint,
        others=[item for item in items if (item.left, item.right) in held],
    )


def _items(deck: Deck) -> list[Item]:
    by_line = {
        clue.line: Item(spectrum.left, spectrum.right, clue.text, clue.position / words.TENTHS)
        for spectrum in deck.spectra
        for clue in spectrum.clues
    }
    return [by_line[line] for line in sorted(by_line)]


def _held_out_ends(deck: Deck, share: float, seed: int) -> set[tuple[str, str]]:
    """They are chosen by a hash, and so do not depend on the order of the file."""
    if isinstance(share, bool) or not isinstance(share, int | float) or not 0 <= share < 1:
        raise InputError(f"hold_out must be a share of the spectra, from 0 and below 1, not {brief(share)}")
    ends = [(spectrum.left, spectrum.right) for spectrum in deck.spectra]
    count = round(share * len(ends))
    if share and not 0 < count < len(ends):
        raise InputError(f"hold_out={share:g} of {len(ends)} spectra would leave one part empty")
    ends.sort(key=lambda pair: hashlib.sha256(f"{seed} {pair[0]} / {pair[1]}".encode()).digest())
    return set(ends[:count])


def _text_of(completion: Any) -> str:
    if isinstance(completion, Sequence) and not isinstance(completion, str):
        completion = completion[-1] if completion else ""
    if isinstance(completion, Mapping):
        completion = completion.get("content")
    if isinstance(completion, list):
        return "".join(part["text"] for part in completion if part.get("type") == "text")
    return completion or ""
