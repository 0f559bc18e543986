"""The ways in which a move is written in a reply, as regular expressions.

Each pattern matches one of three groups: `name`, an action; `ending`, an action without its verb; or `free`, the verb
that takes free words. `open` has the quotes or marks of emphasis before it.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

CLOSERS = {"*": "*", "_": "_", "`": "`", '"': '"', "'": "'", "[": "]", "\u201c": "\u201d", "\u2018": "\u2019"}
_OPEN = f"(?P<open>[{re.escape(''.join(CLOSERS))}]{{0,4}}+)"
_CLOSE = f"[{re.escape(''.join(CLOSERS.values()))}]{{0,4}}+"
_GAP = r"(?:[\s:=*_`\"']{1,6}(?:to )?|(?<=[a-z])-(?=[a-z]))"  # between the words of an action
_NUMBER = r"(?>[-\u2212]?\d+(?:[.,]\d+)?(?: ?(?:[-\u2013/,]|or|to|and) ?\d+(?![\w']))?)%?"  # with what makes it vague

_SENTENCE_START = r"(?:^|(?<=[.!?] ))(?:(?:[-*+>\u2022]|#+|\d+[.)]) )?"
_SENTENCE_END = r"[.!]*$|[.!]+[*_`\"']* |,? because |,? since "
_WORD_START = r"(?<![^\W_])(?<![-.,\u2212])"
_LABEL = r"(?:my |the )?(?:final )?(?:answer|move|reply|response|action|choice|decision|guess|vote)"
_DECIDING = "so|therefore|thus|hence|with|choose|pick|select|play|vote|call|say|guess|think|go|will|would|I"
CUE = rf"(?:\b(?:{_DECIDING}|{_LABEL} (?:is|will be|would be))|['\u2019](?:ll|d))[,:]? (?:about |around )?"


class Patterns(NamedTuple):
    stated: re.Pattern[str]  # "Answer: **dial 60**", "dial 60: a remark"
    concluded: re.Pattern[str]  # "..., so I choose dial 60."
    mentioned: re.Pattern[str]  # "... dial 60 ..."


@functools.lru_cache(256)
def patterns(names: tuple[str, ...], endings: tuple[str, ...], free_verb: str) -> Patterns:
    action, verb = _any_of(names), free_verb or "(?!)"
    name, ending, free = f"(?P<name>{action})", f"(?P<ending>{_any_of(endings)})", f"(?P<free>{verb})"
    # A remark goes on to the next line only in the middle of a sentence. Free words never do.
    wrapped_lines = rf"(?:(?<![.!?])\n(?-i:(?=[a-z]))(?!because|since|reason|my |i |{action}|{verb}\b).*)*"
    stated = (
        rf"{_SENTENCE_START}(?P<label>[*_]*{_LABEL}[*_]*:[*_]*\s?)?{_OPEN}"
        rf"(?:{free}(?=[*_`]*(?:[:\s]|$))|{ending}(?={_CLOSE}(?:[.!]*$|(?<=\D)[:.!]))|{name})(?P<close>{_CLOSE})"
        rf"(?:(?(free):?\s?| ?:)(?P<words>.*(?(free)|{wrapped_lines}))|(?={_SENTENCE_END}| = ))"
    )
    concluded = (
        rf"(?:(?P<cue>{CUE})|: |(?=\*\*|`|\"{verb} )){_WORD_START}{_OPEN}"
        rf"(?:{free}:? (?P<words>(?-i:(?=[A-Z\"\u201c*])).*)|(?(cue)|(?!\d)){ending}|{name})"
        rf"(?(free)|(?:\*\*|`|{_CLOSE}(?={_SENTENCE_END}|: )))"
    )
    mentioned = rf"{_WORD_START}{_OPEN}(?P<free>(?!))?(?:{name}|\A{ending}(?={_CLOSE}(?:[.:,] | [-(])(?!.*\n\d)))"
    return Patterns(*(re.compile(one, re.IGNORECASE | re.MULTILINE) for one in (stated, concluded, mentioned)))


@functools.lru_cache(4096)
def key(name: str) -> str:
    """The same for all the ways to write one action."""
    spaced = re.sub(rf"(?<=[a-z]{{3}})(?=\d)|{_GAP}", " ", name.lower())
    return " ".join(re.sub(r"(?<![\w.,-])(?:0(?=\d))*+(\d++)(?:\.0+)?%?$", r"\1", spaced).split())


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
