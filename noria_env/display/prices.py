"""What things cost, as counts by name, for the pictures and the wording of moves. The rules work them out."""

from noria_env.rules import words
from noria_env.rules.city import surcharge
from noria_env.rules.records import Board, State, Terms
from noria_env.rules.wheel import has

# By an item, "knowledge", one of `words.CHOICES`, such a choice after SAME, or some resources joined by OR.
Price = dict[str, int]
SAME = "same "
OR = " or "

_CHOICES = {"resources": "resource{s} of your choice", "simple": "simple good{s}", "complex": "complex good{s}"}
_CHOICES |= {SAME + name: _CHOICES[name].removesuffix(" of your choice") + " of one kind" for name in words.CHOICES}


def level_price(state: State, board: Board, seat: int, path: int) -> Price:
    """Of a seat's next level, with the surcharge for the rivals ahead."""
    price = printed_price(board, path, state.players[seat].levels[path])
    price["resources"] += surcharge(state, seat, path)
    return price


def printed_price(board: Board, path: int, level: int) -> Price:
    """Of the step up from `level`."""
    cost = board.level_costs[path, level]
    fixed = dict(zip(words.RESOURCES, cost.fixed.tolist(), strict=True))
    return _of_choice(fixed, cost.chosen.tolist(), board.level_terms[path, level])


def owed(state: State) -> Price:
    return _of_choice({}, state.turn.owed.tolist(), state.turn.terms)


def _of_choice(price: Price, counts: list[int], terms: Terms) -> Price:
    """A price with a cost of choice added, in the parts that its terms make of it."""
    mix = OR.join(name for resource, name in enumerate(words.RESOURCES) if has(terms.mix_of, resource))
    if mix:
        price[mix] = price.get(mix, 0) + int(terms.mix)
    for name, count, same in zip(words.CHOICES, counts, terms.same.tolist(), strict=True):
        price |= {SAME + name: same, name: count - same}
    price["resources"] -= int(terms.mix)
    return price


def recipe(board: Board, good: int) -> Price:
    return dict(zip(words.RESOURCES, board.recipes[good].tolist(), strict=True))


def in_words(price: Price) -> str:
    """Empty for what is free."""
    parts = [
        f"{count} {_CHOICES.get(name, name).format(s='' if count == 1 else 's')}"
        + (" in any mix" if OR in name and count > 1 else "")
        for name, count in price.items()
        if count
    ]
    return " + ".join(parts)


def warehouses(board: Board, tile: int, space: int) -> list[str]:
    """The goods that a factory on this space can hold, one name for each warehouse."""
    counts = board.tiles[tile].warehouses[space].tolist()
    return [good for good, count in zip(words.GOODS, counts, strict=True) for _ in range(count)]
