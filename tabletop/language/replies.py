"""Finding the move in a reply as language models write them: decorated, labelled, or among reasoning.

A move that stands alone, as a line or a sentence, counts before one that ends a sentence ("so I choose dial 60"), and
that before one that is only mentioned. Different moves of the same standing make a reply ambiguous.
"""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from tabletop.errors import InputError, brief
from tabletop.language.reply_patterns import CLOSERS, CUE, key, patterns

Match = re.Match[str]

_MAX_CHARACTERS = 20_000  # of a reply's end, which are searched
_THOUGHTS = re.compile(r"(?s)\A.*</think(?:ing)?>|<think(?:ing)?>.*")
_BOXED = re.compile(r"<(?:answer|move)>([^<]*)</\w+>|\\boxed\{(?:\\text\{)?([^{}]*)\}+")
_DENIAL = re.compile(r"(?:\bnot|n['\u2019]t|never|than|instead of|avoid)(?: \w+){0,2} \W*$", re.IGNORECASE)
_VERDICT = re.compile(r"\W{0,4} (?:is|was|would be|seems) (?:too|not|wrong|bad)\b", re.IGNORECASE)
_REJECTION = re.compile(r"(?:too|not|no|wrong|bad)\b", re.IGNORECASE)
_DOUBT = re.compile(r"\b(?:actually|wait|instead|or|maybe|second thoughts?)\b", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"\bor\b[^.!?\n]*$", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.!]*$|[.!]+ | of ", re.MULTILINE)


class Found(NamedTuple):
    action: str  # not always a legal one, nor any at all: "dial 60.5"
    words: str  # what followed a colon, or the verb that takes free words


class Replies:
    """Reads the replies to one decision. `free_verb`, if there is one, takes the rest of its line as words."""

    def __init__(self, names: Sequence[str], legal: Sequence[str], free_verb: str = "") -> None:
        self._legal, self._free_verb = legal, free_verb
        self._names = {key(name): name for name in (*names, *legal)}
        self._verbs = {_verb(name) for name in legal}
        # Where all the legal moves have one verb, it may be left out: "60" for "dial 60".
        self._implied = _verb(legal[0]) if len(self._verbs) == 1 and all(" " in name for name in legal) else ""
        endings = tuple(name.partition(" ")[2] for name in names if self._implied and _verb(name) == self._implied)
        self._patterns = patterns(tuple(names), endings, free_verb)

    def find(self, reply: str) -> Found:
        """The one move in a reply. With none, or several, it raises `InputError`."""
        if reply.strip() in self._legal:
            return Found(reply.strip(), "")
        text = _tidy(reply)
        stated = list(self._patterns.stated.finditer(text))
        matches = self._firmest(stated, text) or self._conclusions(text) or self._mentions(text) or stated
        moves = list(dict.fromkeys(self._identity(match) for match in matches))
        if len(moves) > 1:
            raise InputError(f"the reply is ambiguous between {brief(moves[0])} and {brief(moves[1])}")
        if not moves:
            raise InputError(f"{brief(text)} names no move")
        return Found(self._action(matches[-1]), _words(matches[-1]))

    def _action(self, match: Match) -> str:
        if match["free"]:
            return self._free_verb
        written = key(match["name"] or f"{self._implied} {match['ending']}")
        return self._names.get(written, written)

    def _identity(self, match: Match) -> str:
        return f"{self._free_verb} {_words(match)}" if match["free"] else self._action(match)

    def _is_due(self, match: Match) -> bool:
        return bool(match["free"]) or _verb(self._action(match)) in self._verbs

    def _affirmed(self, pattern: re.Pattern[str], text: str) -> list[Match]:
        return [match for match in pattern.finditer(text) if self._is_due(match) and not _is_denied(match)]

    def _firmest(self, stated: list[Match], text: str) -> list[Match]:
        """The moves that stand alone, and any that the text after them offers in their place."""
        matches = [match for match in stated if self._is_due(match)]
        if any(match["free"] for match in matches):  # a number beside free words is part of the reasoning
            matches = [match for match in matches if not match["ending"]]
        matches = [match for match in matches if not _is_supposing(match)] or matches
        matches = [match for match in matches if match["label"]] or matches
        if not matches:
            return []
        *earlier, last = matches
        if not last["words"] and all(match["words"] and not match["free"] for match in earlier):
            matches = [last]  # the others were candidates, each with a comment
        rest = text[last.end() :]
        if _DOUBT.search(rest) or (not last["free"] and _REJECTION.match(_words(last))):
            others = self._affirmed(self._patterns.mentioned, rest)
            return [match for match in others if match["name"] and _could_be_meant(match)] + matches
        return matches

    def _conclusions(self, text: str) -> list[Match]:
        matches = self._affirmed(self._patterns.concluded, text)
        return [] if any(_ALTERNATIVE.search(_before(match)) for match in matches) else matches

    def _mentions(self, text: str) -> list[Match]:
        matches = self._affirmed(self._patterns.mentioned, text)
        if len(matches) == 1 and matches[0].start() and _another_number_follows(matches[0]):
            return []
        return matches if any(map(_could_be_meant, matches)) else []


def in_short(names: Sequence[str]) -> str:
    """Actions for a message. A long run of numbered ones is given by its ends."""
    verb, _, first = names[0].rpartition(" ")
    if len(names) > 4 and first.isdecimal() and list(names) == [f"{verb} {int(first) + n}" for n in range(len(names))]:
        return f"{names[0]!r} to {names[-1]!r}, in whole numbers"
    return ", ".join(map(repr, names))


def _tidy(reply: str) -> str:
    text = _BOXED.sub(r"\nAnswer: \1\2\n", _THOUGHTS.sub("", reply)[-_MAX_CHARACTERS:])
    lines = (" ".join(line.split()).lstrip("\u200e\u200f\ufeff") for line in text.splitlines())
    return "\n".join(filter(None, lines))


@functools.lru_cache(4096)
def _verb(name: str) -> str:
    """Empty for an action that is only a number."""
    return key(name).partition(" ")[0].strip("0123456789.,-")


def _words(match: Match) -> str:
    """Without the marks that close what was opened before the move, and without what follows those."""
    parts = match.groupdict()
    words, closer = parts.get("words") or "", "".join(CLOSERS[mark] for mark in reversed(match["open"]))
    if closer and not parts.get("close"):
        could_be_apostrophe = closer in "'\u2019"
        inside, found, outside = words.rpartition(closer) if could_be_apostrophe else words.partition(closer)
        words = (inside.strip() or outside) if found else words
    return " ".join(words.split())


def _before(match: Match) -> str:
    start = max(match.start(group) for group in ("name", "ending", "free"))
    return match.string[max(start - 100, 0) : start]


def _is_denied(match: Match) -> bool:
    return bool(_DENIAL.search(_before(match)) or _VERDICT.match(match.string, match.end()))


def _is_supposing(match: Match) -> bool:
    """As in "Say we aim high"."""
    return bool(match["free"]) and match["free"].istitle() and match["words"][:1].islower()


def _could_be_meant(match: Match) -> bool:
    """An action of one word, such as "right" or "done", is also an ordinary word."""
    if match["ending"] or " " in key(match["name"]) or match["open"] or not match.start():
        return True
    return bool(_CLAUSE_END.match(match.string, match.end()) or re.search(f"{CUE}$", _before(match), re.IGNORECASE))


def _another_number_follows(match: Match) -> bool:
    """As in "they said dial 55, but 70 is better"."""
    own = key(match["name"]).rpartition(" ")[2]
    return own.isdecimal() and any(number != own for number in re.findall(r"\b\d+\b", match.string[match.end() :]))
