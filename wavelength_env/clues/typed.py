"""Whether the words that a player types, as a clue or a remark, are legal."""

import re

from tabletop.kit import InputError, brief, one_of, printable
from wavelength_env.clues.languages import LANGUAGES
from wavelength_env.clues.rules import check_clue

MAX_CHARACTERS = 500  # in a clue or a remark
OTHER_LANGUAGE = "other"  # one whose small words we do not know, so that the words of the card are left to the players
_CARD_WORD_RULE = 4

_ENCLOSING_MARKS = re.compile("[\u202a-\u202c\u2066-\u2069]")  # of direction: they come along with pasted text


def tidy(typed: str) -> str:
    return " ".join(_ENCLOSING_MARKS.sub("", typed).split())


def check_characters(kind: str, typed: str) -> None:
    if len(typed) > MAX_CHARACTERS:
        raise InputError(f"a {kind} has at most {MAX_CHARACTERS} characters, not {len(typed):,}")
    if printable(typed) != typed:
        raise InputError(f"a {kind} cannot hold control characters: {brief(typed)}")


def check_language(language: str) -> None:
    one_of("language", language, [*LANGUAGES, OTHER_LANGUAGE])


def check_typed_clue(clue: str, left: str, right: str, language: str = "en") -> None:
    """Raise `InputError` unless the psychic may give this clue on this spectrum."""
    check_characters("clue", clue)
    if language == OTHER_LANGUAGE:
        breaches = [breach for breach in check_clue(clue, left, right) if breach.rule != _CARD_WORD_RULE]
    else:
        breaches = check_clue(clue, left, right, language)
    for breach in breaches:
        if breach.binding:
            raise InputError(f"the clue breaks rule {breach.rule}: {breach.message}")
