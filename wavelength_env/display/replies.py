"""Wavelength's part in reading a reply: which words are the clue."""

import re

from tabletop.kit import InputError, brief
from wavelength_env.clues.typed import MAX_CHARACTERS, tidy

SAY = "say"

_QUOTED = re.compile(
    r"""(?:"([^"]+)"|'(.+)'|\u201c([^\u201d]+)\u201d|\[([^]]+)\]|<([^>]+)>)"""
    r"(?:[.!]*| ?[-\u2013\u2014(,;.].*| (?:because|since|as|which) .*)"
)
_EXPLAINS = re.compile(
    r" (?:because|since it|which is) |\b(?:the|my|our) target\b|\btarget\b.*\d|[(\[]\w+:"
    r"|(?:[.;] |\(| [-\u2013\u2014] )(?:it|this|that|I)(?:'s| \w)",
    re.IGNORECASE,
)


def clue_in(words: str, target: float) -> str:
    """The clue in the words after `say`. Everyone would hear them all, so any that explain themselves are refused."""
    clue = bare_clue(words)
    if not clue:
        raise InputError(f"'{SAY}' needs a clue after it")
    if _EXPLAINS.search(clue[:MAX_CHARACTERS]) or re.search(rf"(?<!\d){re.escape(str(target))}(?!\d)", clue):
        raise InputError(f"everyone would hear all of {brief(clue)}: put only the clue after '{SAY}' on its line")
    return clue


def bare_clue(typed: str) -> str:
    """Without quotes, an explanation after those, or a full stop that ends no abbreviation."""
    while len(typed) <= MAX_CHARACTERS and (quoted := _QUOTED.fullmatch(typed)):
        typed = next(filter(None, quoted.groups())).strip()
    is_abbreviated = typed.count(".") > 1 or re.search(r" (?:Inc|Ltd|Co|Jr|Sr|Bros|St|etc|[A-Z])\.$", typed)
    return tidy(typed if is_abbreviated else typed.removesuffix("."))


def with_verb(answer: str, hand: dict[str, str]) -> str:
    """An answer that is only the words of a clue in the hand, or only "Clue: TEXT", as the move that it means."""
    labelled = re.fullmatch(r"[*_]*(?:my )?clue(?: K)?[*_]* ?[:=][*_]* +([^\d ].*)", answer, re.IGNORECASE)
    clue = bare_clue(labelled[1] if labelled else answer)
    for action, held in hand.items():
        if held.casefold() == clue.casefold() and not clue.isdigit():
            return action
    return f"{SAY} {clue}" if labelled else answer


def check_echo(remark: str, listed: str) -> None:
    """The psychic may repeat what the prompt lists for the move, and no more."""
    if remark and bare_clue(remark).casefold() != bare_clue(listed).casefold():
        raise InputError("the psychic may not add a remark")
