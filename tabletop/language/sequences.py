"""Several moves in one reply, separated by semicolons."""

import re
from collections.abc import Sequence

from tabletop.errors import InputError
from tabletop.language.markup import answer_in
from tabletop.language.replies import RETRACTS, key


def split_moves(reply: str, names: Sequence[str]) -> tuple[str, list[str]]:
    """A reply with only the first move of its sequence, and the moves after that, up to any that is no action."""
    by_key = {key(name): name for name in names}
    lines = answer_in(reply).replace(";\n", "; ").split("\n")
    for index in reversed(range(len(lines))):
        _, *parts = lines[index].split(";")
        moves = [_bare(part) for part in parts]
        if not any(move in by_key for move in moves):
            continue
        first, _, rest = lines[index].partition(";")
        if RETRACTS.search(f";{rest}"):
            raise InputError("the reply leaves its moves in doubt: end with one line of moves")
        later = []
        for move in moves:
            if move not in by_key:
                break
            later.append(by_key[move])
        # The sequence is the answer: what comes before its line is reasoning, and may hold drafts of it.
        return "\n".join([first, *lines[index + 1 :]]), later
    return reply, []


def _bare(written: str) -> str:
    name = re.split(r"[.!:(]| = ", written)[0]
    return key(name.strip(" *_`'\"[]").removeprefix("then "))
