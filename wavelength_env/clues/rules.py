"""The rules on clues that a program can check: 4 to 8, as the rulebook numbers them."""

import functools
import re
import unicodedata
from dataclasses import dataclass

from tabletop.kit import InputError, brief, one_of
from wavelength_env.clues.families import Families
from wavelength_env.clues.languages import LANGUAGES, NUMERIC_NAMES, Language

MAX_LENGTH = 500  # characters, of a clue or an end

LAST_BINDING_RULE = 5
MAX_WORDS = 5

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_DIGIT_FRACTION = re.compile(r"(\d+) ?[/\\\u2044\u2215] ?\d+")
_ROMAN_NUMBER = re.compile(r"(?=..)(?!XL$)(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})")  # X is a letter, XL a size
_AFTERTHOUGHT = re.compile(r"(?:, |[(\[;=]|: | [-\u2013\u2014] )([^,(\[;:=]*)$")


@dataclass(frozen=True)
class Breach:
    rule: int  # 1 to 8
    binding: bool  # the other rules are advice
    message: str


def check_clue(clue: str, left: str, right: str, language: str = "en") -> list[Breach]:
    """Check a clue against the rules that a program can check.

    Args:
        clue: As it was typed.
        left: One end of the spectrum.
        right: The other.
        language: Of all three.

    Returns:
        At most one breach for each rule, in order, with its `rule`, its `message` and whether it is `binding`.

    Raises:
        InputError: A text is blank or too long, or the language is unknown.
    """
    for name, value in (("clue", clue), ("left", left), ("right", right)):
        _check_text(name, value)
    one_of("language", language, list(LANGUAGES))
    tongue = LANGUAGES[language]
    messages = {
        4: _card_word(clue, f"{left} {right}", tongue),
        5: _number(clue, tongue),
        6: _length(clue),
        7: _modifier(clue, tongue),
        8: _description(clue, tongue),
    }
    return [Breach(rule, rule <= LAST_BINDING_RULE, message) for rule, message in messages.items() if message]


def _check_text(name: str, value: object) -> None:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{name} must be text that is not blank, not {brief(value)}")
    if len(value) > MAX_LENGTH:
        raise InputError(f"{name} is longer than the limit of {MAX_LENGTH} characters")


@functools.lru_cache(maxsize=256)
def _plain(text: str) -> str:
    """Lower case, without accents or invisible characters, and with styled letters and digits made ordinary."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))


def _words(text: str) -> list[str]:
    return _WORD.findall(_plain(text))


def _content_words(text: str, language: Language) -> list[str]:
    return list(dict.fromkeys(word for word in _words(text) if word not in language.stop_words))


@functools.lru_cache(maxsize=4096)
def _card_families(card: str, language: Language) -> Families:
    return Families(_content_words(card, language), language)


def _card_word(clue: str, card: str, language: Language) -> str | None:
    """Rule 4."""
    for word in _content_words(clue, language):
        relative = _card_families(card, language).relative(word)
        if relative == word:
            return f"{brief(word)} is a word on the card"
        if relative:
            return f"{brief(word)} is of the same family as {brief(relative)} on the card"
    return None


def _number(clue: str, language: Language) -> str | None:
    """Rule 5. A number beside any other word is taken as a name or a measure, unless it is a proportion."""
    text = NUMERIC_NAMES.sub("name", _plain(clue))
    words = _words(text)
    if "%" in text or "\u2030" in text or language.percent.search(" ".join(words)):
        return "a percentage points at the dial: name a thing instead"
    if _has_ratio(words, language) or _has_fraction(words, language) or _has_digit_fraction(text, language):
        return "a proportion points at the dial: name a thing instead"
    if _is_bare(words, language) or _ends_on_a_position(text, language) or _ROMAN_NUMBER.fullmatch(clue.strip()):
        return "a bare number points at the dial: a number may only be part of a name or a measure"
    return None


def _is_cardinal(word: str, language: Language) -> bool:
    return word[0].isnumeric() or language.cardinal.fullmatch(word) is not None


def _is_bare(words: list[str], language: Language) -> bool:
    numbers = [word for word in words if word not in language.fillers]
    if numbers == ["one"] and words[0] in ("the", "no"):  # a pronoun
        return False
    return bool(numbers) and all(_is_cardinal(word, language) or word in language.halves for word in numbers)


def _ends_on_a_position(text: str, language: Language) -> bool:
    """A number set apart after the clue, as in "coffee (70)". A year is too large to be a place on the dial."""
    match = _AFTERTHOUGHT.search(text)
    return match is not None and not re.search(r"\d{4}", match[1]) and _is_bare(_words(match[1]), language)


def _has_ratio(words: list[str], language: Language) -> bool:
    """As in "7 out of 10" and "one in a million", but not "one of the Seven Dwarfs"."""
    shape = " ".join("#" if _is_cardinal(word, language) else word for word in words)
    match = re.search(rf"(?:#|\buna?\b) {language.out_of} (?:a |un |every )?#(?: #)*", shape)
    return match is not None and not _starts_with_unit(shape[match.end() :].split(), language)


def _has_digit_fraction(text: str, language: Language) -> bool:
    return any(not _starts_with_unit(_words(text[m.end() :]), language) for m in _DIGIT_FRACTION.finditer(text))


def _has_fraction(words: list[str], language: Language) -> bool:
    """As in "two thirds" and "a third of the way", but not "a third wheel" or "a quarter of an hour"."""
    for place, word in enumerate(words[1:], 1):
        before, rest = words[place - 1], words[place + 1 :]
        if not language.fraction.fullmatch(word) or _starts_with_unit(rest, language):
            continue
        if _is_cardinal(before, language):
            return True
        if (
            before in language.articles
            and (not rest or rest[0] in language.of)
            and _only_numbers(words[:place], language)
        ):
            return True
    return False


def _only_numbers(words: list[str], language: Language) -> bool:
    return all(word in language.fillers or _is_cardinal(word, language) for word in words)


def _starts_with_unit(words: list[str], language: Language) -> bool:
    nouns = [word for word in words if word not in language.of and word not in language.articles]
    return bool(nouns) and nouns[0] in language.units


def _length(clue: str) -> str | None:
    """Rule 6."""
    count = sum(any(map(str.isalnum, word)) for word in clue.split())
    return f"{count} words are a lot: try for {MAX_WORDS} or fewer" if count > MAX_WORDS else None


def _modifier(clue: str, language: Language) -> str | None:
    """Rule 7."""
    match = re.search(rf"\b{language.modifier}\b", " ".join(_words(clue)))
    return f"{brief(match[0])} is a modifier: the team will argue about it and not the clue" if match else None


def _description(clue: str, language: Language) -> str | None:
    """Rule 8."""
    match = language.description.search(" ".join(_words(clue)))
    return f"{brief(match[0])} starts a description: give a name instead" if match else None
