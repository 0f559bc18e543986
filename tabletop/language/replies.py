"""Finding the move in a reply.

Marked reasoning is dropped. The rest must name one move, though prose before a move that stands alone may weigh
others. A reply that denies its move, or takes it back, is refused.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tabletop.errors import InputError, brief
from tabletop.language.markup import answer_in

_MAX_CHARACTERS = 20_000  # of an answer's end, which are searched
_CLOSERS = {"*": "*", "_": "_", "`": "`", '"': '"', "'": "'", "[": "]", "\u201c": "\u201d", "\u2018": "\u2019"}
_OPEN = f"(?P<open>[{re.escape(''.join(_CLOSERS))}]{{0,4}}+)"
_CLOSE = f"(?P<close>[{re.escape(''.join(_CLOSERS.values()))}]{{0,4}}+)"
_EMPHASIS = re.compile(r"`|\*\*|(?<![\w*])[*_]+(?=\w)|(?<=[^\s*_])[*_]+(?![\w*])")
_GAP = r"(?:[\s:=*_`\"']{1,6}(?:to )?|(?<=[a-z])-(?=[a-z]))"  # between the words of an action
_NUMBER = r"(?>[-\u2212]?\d+(?:[.,]\d+)?(?: ?(?:[-\u2013/,]|or|to|and) ?\d+(?![\w']))?)%?"  # with what makes it vague
_STARTS = re.compile(r"(?:\A|\n|[.!?] )(?:(?:[-*+>\u2022]|#+|\d+[.)]) )?(?:[\w *]{1,24}:[*_]* ?)?\Z")
_ENDS = re.compile(r"[.!]*(?:\n|\Z)|(?:(?<!^\d)\.|!)+ | [=\u2013\u2014-] | \(|,? because ", re.MULTILINE)  # not "1. It"
_CHOOSES = re.compile(r"(?i)\b(?:say|guess|choose|pick|answer is) (?:about |around )?\Z")
_DENIES = re.compile(r"(?i)\b(?:not|never|no|too|wrong|avoid|than|instead|or|if)\b|n['\u2019]t|\?")
_SECOND_THOUGHTS = r"no,|no[.!]\s|(?:\w+ )?wait[,.!]|actually|hmm|on second|make (?:that|it)|or (?:\d|not|maybe)"
RETRACTS = re.compile(rf"(?im)(?:^|[.!?,;(\u2014-]) ?(?:{_SECOND_THOUGHTS})")


class Found(NamedTuple):
    action: str  # not always a legal one, nor any at all: "dial 60.5"
    words: str  # what followed a colon, or the verb that takes free words


class _Mention(NamedTuple):
    found: Found
    span: tuple[int, int]
    stands_alone: bool  # as a line or a sentence
    is_meant: bool  # an action of one word, such as "right" or "done", is also an ordinary word


def find_move(reply: str, names: Sequence[str], legal: Sequence[str], free_verb: str = "") -> Found:
    """A reply's one move: among the `names`, or `free_verb` and the rest of its line. In doubt, raise `InputError`."""
    if reply.strip() in legal:
        return Found(reply.strip(), "")
    text = answer_in(reply)[-_MAX_CHARACTERS:]
    verbs = {_verb(name) for name in legal}
    mentions = list(_mentions(text, tuple(names), tuple(legal), free_verb))
    due = [one for one in mentions if _verb(one.found.action) in verbs or one.found.action == free_verb]
    alone = [one for one in due if one.stands_alone]
    if alone:
        due = [one for one in due if one.span >= alone[0].span and one.is_meant]
    if not any(one.is_meant for one in due):
        due = [one for one in mentions if one.stands_alone][-1:]  # so that the refusal can name it
    if not due:
        raise InputError(f"{brief(text)} names no move")
    moves = [" ".join(one.found).rstrip(".") if one.found.action == free_verb else one.found.action for one in due]
    for move in moves:
        if move != moves[-1]:
            raise InputError(f"the reply is ambiguous between {brief(move)} and {brief(moves[-1])}")
    chosen = (alone or due)[-1]
    if _is_doubted(chosen, text):
        raise InputError(f"the reply leaves {brief(moves[-1])} in doubt: end with one move, on a line of its own")
    if re.search(r"<[|/]|~~|###|\\\w+\{", chosen.found.words):
        raise InputError(f"{brief(chosen.found.words)} holds markup, which everyone would see")
    return chosen.found


def _is_doubted(mention: _Mention, text: str) -> bool:
    before = text[: mention.span[0]]
    after = text[mention.span[1] :]
    if RETRACTS.search(after.lstrip(": ")):
        return True
    if mention.stands_alone:
        return False
    own = set(re.findall(r"\b\d+\b", mention.found.action))
    if own and not own.issuperset(re.findall(r"\b\d+\b", after)):  # "They said dial 55, but 70 is better"
        return True
    sentence = re.split(r"[.!?,;] |\n", before)[-1] + re.split(r"[.!] |\n| because ", after)[0]
    return bool(_DENIES.search(sentence))


def _mentions(text: str, names: tuple[str, ...], legal: tuple[str, ...], free_verb: str) -> Iterator[_Mention]:
    verbs = {_verb(name) for name in legal}
    # Where all the legal moves have one verb, it may be left out: "60" for "dial 60".
    implied = _verb(legal[0]) if len(verbs) == 1 and all(" " in name for name in legal) else ""
    by_key = {key(name): name for name in (*names, *legal)}
    # A remark goes on to the next line only in the middle of a sentence.
    next_line = rf"(?<![.!?])\n(?=[a-z])(?!because|since|reason|my |i |(?:{'|'.join(map(re.escape, verbs))})\b).*"
    remark = re.compile(rf" ?:.*(?:{next_line})*")
    end = 0
    pattern = _pattern(names, implied, free_verb)
    for match in pattern.finditer(text):
        if match.start() < end:
            continue
        before = text[max(match.start() - 60, 0) : match.start()]
        starts = bool(_STARTS.search(before))
        tail = None
        if match["free"] and (starts or re.match(r":? [A-Z\"\u201c*]", text[match.end() :])):
            tail = re.compile(r":?\s?.*").match(text, match.end())
        elif starts:
            tail = remark.match(text, match.end())
        ends = bool(tail or _ENDS.match(text, match.end()))
        if (match["free"] and not tail) or (match["ending"] and not (ends and (starts or _CHOOSES.search(before)))):
            continue
        end = (tail or match).end()
        written = key(match["free"] or match["name"] or f"{implied} {match['ending']}")
        if starts and ends and f"{implied} {written}" in legal:
            written = f"{implied} {written}"
        found = Found(by_key.get(written, written), _words(match, tail[0]) if tail else "")
        is_meant = " " in written or ends or bool(match["open"]) or text.startswith(" of ", end)
        is_mere_remark = tail and not match["free"] and not pattern.search(tail[0])  # it may start "No, ..."
        yield _Mention(found, (match.start(), end if is_mere_remark else match.end()), starts and ends, is_meant)


def _words(match: re.Match[str], tail: str) -> str:
    """Without markup, and only up to the mark that closes what was opened before the move."""
    words = tail.strip().removeprefix(":")
    closer = "".join(_CLOSERS[mark] for mark in reversed(match["open"]))
    if closer and not match["close"] and closer in words:
        could_be_apostrophe = closer in "'\u2019"
        inside, _, outside = words.rpartition(closer) if could_be_apostrophe else words.partition(closer)
        words = inside.strip() or outside
    return " ".join(_EMPHASIS.sub("", words).split())


@functools.lru_cache(4096)
def key(name: str) -> str:
    """The same for all the ways to write one action."""
    spaced = re.sub(rf"(?<=[a-z]{{3}})(?=\d)|{_GAP}", " ", name.lower())
    return " ".join(re.sub(r"(?<![\w.,-])(?:0(?=\d))*+(\d++)(?:\.0+)?%?$", r"\1", spaced).split())


def _verb(name: str) -> str:
    """Empty for an action that is only a number."""
    return key(name).partition(" ")[0].strip("0123456789.,-")


@functools.lru_cache(256)
def _pattern(names: tuple[str, ...], implied: str, free_verb: str) -> re.Pattern[str]:
    """It matches an action's `name`, its `ending` without the implied verb, or the `free` verb, in any quotes."""
    endings = [name.partition(" ")[2] for name in names if implied and _verb(name) == implied]
    free = rf"(?P<free>{free_verb or '(?!)'})(?=[*_`]*(?:[:\s]|$))"
    move = rf"{free}|(?P<name>{_any_of(names)})|(?P<ending>{_any_of(endings)})"
    return re.compile(rf"(?<![^\W_])(?<![-.,\u2212]){_OPEN}(?:{move}){_CLOSE}", re.IGNORECASE)


def _any_of(names: Sequence[str]) -> str:
    """These actions and their like, such as the same verb with any number, so that a wrong one is noticed."""
    shapes = defaultdict(list)
    for words in filter(None, (key(name).split() for name in names)):
        shapes[len(words), words[0] if words[1:] else "", words[-1].isdecimal()].append(words)
    forms = []
    for (length, _, is_numbered), alike in sorted(shapes.items(), reverse=True):
        *first, last = (_one_of(set(words)) for words in zip(*alike, strict=True))
        start = "".join(word + _GAP for word in first)
        forms.append(start + "?" * (length > 1) + _NUMBER if is_numbered else start + last)
    return rf"(?:{'|'.join(forms) or '(?!)'})(?![^\W_])"


def _one_of(words: set[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"
