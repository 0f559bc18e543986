"""Whether two words belong to one family: the stemmer's verdict, widened by affixes and compounds."""

import functools
import re
from collections.abc import Iterable, Iterator

import snowballstemmer

from wavelength_env.clues.languages import ENGLISH, Language

_SHORTEST_BASE = 3  # letters left once a suffix is off: "hot" of "hotter", but not "be" of "best"
_TELLING_PREFIX = 4  # a shorter prefix needs a longer base: "superhot" is built on "hot", "salto" not on "alto"
_TELLING_START = 6  # a word this long does not begin a much longer one by chance
_LONGEST_WORD = 40
_CACHED_WORDS = 1 << 16


class Families:
    """Some words, indexed so that finding a relative among them costs the same however many they are."""

    def __init__(self, words: Iterable[str], language: Language) -> None:
        self._language = language
        self._words = dict.fromkeys(words)
        self._by_root = {root: word for word in self._words for root in _roots(word, language)}
        self._by_part = {part: word for word in self._words for part in _parts(word, language)}

    def relative(self, word: str) -> str | None:
        """One of the words that is `word`, shares a root with it, is built on it or is a part of it."""
        if word in self._words:
            return word
        by_root = (self._by_root[root] for root in _roots(word, self._language) if root in self._by_root)
        by_part = (part for part in _parts(word, self._language) if part in self._words)
        return min((*by_root, *by_part), default=self._by_part.get(word))


def _lookalike(word: str, language: Language) -> str | None:
    forms = word, word.removesuffix("s"), re.sub("ies$", "y", word)
    return next((form for form in forms if form in language.lookalikes), None)


@functools.lru_cache(maxsize=_CACHED_WORDS)
def _parts(word: str, language: Language) -> tuple[str, ...]:
    """The words that a compound may be made of: "light" for both "lighthouse" and "sunlight"."""
    if len(word) > _LONGEST_WORD or _lookalike(word, language):
        return ()
    parts = []
    for cut in range(_SHORTEST_BASE, len(word) - _SHORTEST_BASE + 1):
        start, end = word[:cut], word[cut:]
        if start in language.compound_parts:
            parts.append(end)
        telling = cut >= _TELLING_START and len(end) > _SHORTEST_BASE
        if telling or end in language.compound_parts or end.removesuffix("s") in language.compound_parts:
            parts.append(start)
    return tuple(parts)


@functools.lru_cache(maxsize=_CACHED_WORDS)
def _roots(word: str, language: Language) -> frozenset[str]:
    """The stems of a word and of each word that it may be built on."""
    if len(word) > _LONGEST_WORD:
        return frozenset()
    if lookalike := _lookalike(word, language):
        return frozenset({f"={lookalike}"})  # no stem starts like this
    if word in language.irregular:
        return frozenset({_stem(word, language), _stem(language.irregular[word], language)})
    bases = {word, *_unprefixed(word, language)}
    bases |= {base for form in bases for base in _unsuffixed(form, language)}
    roots = {_stem(base, language) for base in bases}
    heads = {language.irregular[form] for form in bases | roots if form in language.irregular}
    roots |= {_stem(head, language) for head in heads}
    return frozenset(roots | {f"={base}" for base in bases | heads if base in language.lookalikes})


def _stem(word: str, language: Language) -> str:
    # A stemmer holds the word that it is working on, so threads cannot share one.
    stem: str = snowballstemmer.stemmer(language.stemmer).stemWord(word)
    if language is ENGLISH:
        return stem
    trimmed = stem.rstrip("aeio").removesuffix("h")  # Snowball leaves "alto" and "alta" apart
    return trimmed if len(trimmed) >= _SHORTEST_BASE else stem


def _unprefixed(word: str, language: Language) -> Iterator[str]:
    if match := language.prefix.match(word):
        base = word[match.end() :]
        shortest = _SHORTEST_BASE if len(match[0]) >= _TELLING_PREFIX else _SHORTEST_BASE + 1
        if len(base if language is ENGLISH else _stem(base, language)) >= shortest:
            yield base


def _unsuffixed(word: str, language: Language) -> Iterator[str]:
    for suffix in language.suffixes:
        base = word.removesuffix(suffix)
        if base != word and len(base) >= _SHORTEST_BASE:
            yield from _english_spellings(base, suffix) if language is ENGLISH else (base.removesuffix("h") + "o",)


def _english_spellings(base: str, suffix: str) -> Iterator[str]:
    """Undo the spelling that an ending brings: hott-er, nic-est, happi-ness."""
    if re.fullmatch("(?:qu|[^aeiouy])*e", base):  # no word: "grey" and "green" are not built on "gre"
        yield from [base + "e"] if suffix in ("er", "est") else []
        return
    if base.endswith("i"):
        yield base[:-1] + "y"
    if suffix[0] not in "eiy":
        yield base
        return
    if base[-1] == base[-2]:
        yield base[:-1]
    yield base + "e"
    one_short_syllable = sum(letter in "aeiou" for letter in base) == 1 and base[-2] in "aeiou"
    if not one_short_syllable or base[-1] in "wxy":  # "later" is not from "lat": that would double the t
        yield base
