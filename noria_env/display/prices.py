"""What things cost, as counts by name, for the pictures and the wording of moves. The rules work them out."""

from noria_env.rules import words
from noria_env.rules.city import surcharge
from noria_env.rules.records import Board, State

Price = dict[str, int]  # by an item, "knowledge", or one of `words.CHOICES`

_CHOICES = {"resources": "resource{s} of your choice", "simple": "simple good{s}", "complex": "complex good{s}"}


def level_price(state: State, board: Board, seat: int, path: int) -> Price:
    """Of a seat's next level, with the surcharge for the rivals ahead."""
    cost = board.level_costs[path, state.players[seat].levels[path]]
    price = dict(zip(words.RESOURCES + words.CHOICES, cost.fixed.tolist() + cost.chosen.tolist(), strict=True))
    price["resources"] += surcharge(state, seat, path)
    return price


def recipe(board: Board, good: int) -> Price:
    return dict(zip(words.RESOURCES, board.recipes[good].tolist(), strict=True))


def in_words(price: Price) -> str:
    """Empty for what is free."""
    parts = [
        f"{count} {_CHOICES.get(name, name).format(s='' if count == 1 else 's')}"
        for name, count in price.items()
        if count
    ]
    return " + ".join(parts)


def warehouses(board: Board, tile: int, space: int) -> list[str]:
    """The goods that a factory on this space can hold, one name for each warehouse."""
    counts = board.tiles[tile].warehouses[space].tolist()
    return [good for good, count in zip(words.GOODS, counts, strict=True) for _ in range(count)]
