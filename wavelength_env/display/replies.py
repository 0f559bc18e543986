"""Which part of a reply is the clue."""

import re

from tabletop.kit import InputError, brief
from wavelength_env.clues.typed import MAX_CHARACTERS, tidy

SAY = "say"

_WRAPPED = re.compile(
    r"""(?:\*\*(.+?)\*\*|\*([^*]+)\*|`([^`]+)`|"([^"]+)"|'(.+)'|\u201c([^\u201d]+)\u201d|\[([^]]+)\]|<([^>]+)>)"""
    r"(?:[.!]*| ?[-\u2013\u2014(,;.].*| (?:because|since|as|which) .*)"
)
_REASONING = re.compile(
    r" (?:because|since it|which is) |\b(?:the|my|our) target (?:is|of|at|lies|was)\b|\btarget\b.*\d"
    r"|(?:[.;] |\(| [-\u2013\u2014] )(?:it|this|that|I)(?:'s| \w)|\b(?:near|to|at|matches|fits) the target\b",
    re.IGNORECASE,
)


def bare_clue(typed: str) -> str:
    """Without quotes or emphasis, an explanation after those, or a full stop that ends no abbreviation."""
    while len(typed) <= MAX_CHARACTERS and (wrapped := _WRAPPED.fullmatch(typed)):
        typed = next(filter(None, wrapped.groups())).strip()
    is_abbreviated = typed.count(".") > 1 or re.search(r" (?:Inc|Ltd|Co|Jr|Sr|Bros|St|etc|[A-Z])\.$", typed)
    return tidy(typed if is_abbreviated else typed.removesuffix("."))


def check_no_reasoning(clue: str, target: float) -> None:
    """Everyone hears the whole line, so one that goes on to explain itself is sent back."""
    if _REASONING.search(clue[:MAX_CHARACTERS]) or re.search(rf"(?<!\d){re.escape(str(target))}(?!\d)", clue):
        raise InputError(f"everyone would hear all of {brief(clue)}: put only the clue after '{SAY}' on its line")


def filled_in(reply: str, hand: dict[str, str]) -> str:
    """Small models keep the prompt's letters: "Dial P: 75" is "dial 75", and "clue K = Soup" that clue of the hand."""
    if not isinstance(reply, str):
        return reply
    actions = {held.casefold(): action for action, held in hand.items()}
    reply = re.sub(
        r"(?im)^clue K ?[:=](.*)", lambda line: actions.get(bare_clue(line[1].strip()).casefold(), line[0]), reply
    )
    return re.sub(r"(?im)^(?:dial )?P ?[:=] ?(?=\d)", "dial ", reply)


def with_verb(reply: str, hand: dict[str, str]) -> str:
    """A reply that is only the words of a clue in the hand, or only "Clue: TEXT", as the move that it means."""
    if not isinstance(reply, str) or len(lines := reply.strip().splitlines()) != 1:
        return reply
    labelled = re.fullmatch(r"[*_]*(?:my )?clue[*_]*:[*_]* +([^\d ].*)", lines[0], re.IGNORECASE)
    clue = bare_clue(labelled[1] if labelled else lines[0])
    for action, held in hand.items():
        if held.casefold() == clue.casefold() and not clue.isdigit():
            return action
    return f"{SAY} {clue}" if labelled and not clue.isdigit() else reply


def check_echo(remark: str, listed: str) -> None:
    """The psychic may repeat what the prompt lists for the move, and no more."""
    if remark and bare_clue(remark).casefold() != bare_clue(listed).casefold():
        raise InputError("the psychic may not add a remark")
