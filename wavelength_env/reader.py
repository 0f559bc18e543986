"""The reader, which places a typed clue on its spectrum, so that numeric players can have readings of it."""

import numbers
import re
from collections.abc import Callable
from types import SimpleNamespace

from tabletop.kit import Game, InputError, Record, answer_in, brief, find_move, language_model
from wavelength_env.deck.spectra import DEFAULT_SPREAD
from wavelength_env.rules import words
from wavelength_env.rules.readings import GUESSER_NOISE, PSYCHIC_NOISE, read

Reader = Callable[[str, str, str], float]  # from the two ends and the clue, to a place from 0 to 100

_PROMPT = """A scale runs from {left} (0) to {right} (100). Where on it does this clue lie?
Clue: {clue}
You may think first. End with one number from 0 to 100, on a line of its own."""
_NUMBER = r"-?\d+(?:[.,]\d+)?"
_DIALS = ("dial 0",)  # the reading of replies takes any other number with this verb


class _NoPlace(float):
    """A number like any other, which `is` tells from a reader's own 50."""


NO_PLACE = _NoPlace(words.DIAL_START)  # of a clue that a model could not place


def check_reader(reader: object) -> None:
    if not (callable(reader) or (isinstance(reader, str) and reader.startswith("llm:"))):
        raise InputError(f"reader must be a function of left, right and clue, or llm:MODEL, not {brief(reader)}")


class ModelReader:
    """A clue that the model cannot place is taken to lie in the middle."""

    def __init__(self, name: str, game: Game) -> None:
        self._model = language_model(name, game)

    def __call__(self, left: str, right: str, clue: str) -> float:
        place = self._model.answer(_PROMPT.format(left=left, right=right, clue=clue), _place_in)
        return NO_PLACE if place is None else place


def _place_in(reply: str) -> float:
    """The reply is read as a guesser's is, but that the number needs no verb, and need not be whole."""
    text = re.sub(r"\((?:0|100)\)|\b0(?: to |-)100\b|(?:/|out of )100\b", "", answer_in(reply))
    text = re.sub(rf"(?i)(?:dial )?(?<![\w.,-])({_NUMBER})", r"dial \1", text)
    if "dial" not in text:
        raise InputError("the reply has no number: give one from 0 to 100")
    number = find_move(text, _DIALS, _DIALS).action.removeprefix("dial ")
    if not re.fullmatch(_NUMBER, number):
        raise InputError("the reply has several numbers: give one from 0 to 100")
    return checked_place(float(number.replace(",", ".")), "the reply must be")


def checked_place(place: object, demand: str) -> float:
    if isinstance(place, bool) or not isinstance(place, numbers.Real) or not 0 <= float(place) <= words.DIAL_END:
        raise InputError(f"{demand} a number from 0 to {words.DIAL_END}, not {brief(place)}")
    return NO_PLACE if place is NO_PLACE else float(place)


def give_readings(state: Record, seats: int, place: float) -> None:
    """Every seat reads the clue as it would one of the deck that lay there, with the usual spread."""
    clue = SimpleNamespace(position=round(place * words.TENTHS), spread=DEFAULT_SPREAD)
    for seat in range(seats):
        state.seats[seat].reading = read(state.stream, clue, PSYCHIC_NOISE if seat == state.psychic else GUESSER_NOISE)
