"""A Noria state as plain data, and back. Reading refuses whatever the rules could not hold."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from noria_env.rules import words
from noria_env.rules.scoring import score
from noria_env.storage.turns import read_turn, write_turn
from tabletop.kit import Document, Record

MAX_COUNT = 10**8  # of anything that never runs out; no game can take it from there past 32 bits
_DISCS = (*words.KINDS, None, *(f"{kind}+" for kind in words.KINDS))  # by number
_DISC: Any = Literal[*_DISCS]


def _named(names: Sequence[str], numbers: Iterable[Any]) -> dict[str, int]:
    return dict(zip(names, map(int, numbers), strict=True))


def _or_null(number: Any) -> int | None:
    return None if number == words.NONE else int(number)


def write_state(state: Record, board: Record) -> dict[str, Any]:
    revealed = state.islands[: state.num_revealed]
    return {
        "round": int(state.round_number),
        "players": [
            _write_player(state.players[seat]) | {"score": int(score(state, board, seat))}
            for seat in range(board.num_players)
        ],
        "chambers": {
            name: {"waiting": int(state.waiting[chamber]), "seated": int(state.seated[chamber])}
            for chamber, name in enumerate(words.CHAMBERS)
        },
        "market": _named(words.KINDS, state.market),
        **({"prices": _named(words.KINDS, state.prices)} if board.shuffle_prices else {}),
        "islands": [_write_island(island, board) for island in revealed],
        "island_stack": state.islands["tile"][state.num_revealed : state.num_islands].tolist(),
        **write_turn(state, board),
    }


def _write_player(player: Record) -> dict[str, Any]:
    return {
        "knowledge": int(player.knowledge),
        "resources": _named(words.RESOURCES, player.resources),
        "ships": _named(words.RESOURCES, player.ships),
        "goods": _named(words.GOODS, player.goods),
        "empty_warehouses": _named(words.GOODS, player.empty_warehouses),
        "factories_built": int(player.factories_built),
        "island": _or_null(player.island),
        "levels": _named(words.PATHS, player.levels),
        "wheel": {slot: _DISCS[disc] for slot, disc in zip(words.SLOTS, player.wheel, strict=True)},
    }


def _write_island(island: Record, board: Record) -> dict[str, Any]:
    return {
        "id": int(island.tile),
        "ships": _named(words.RESOURCES, island.ships),
        "factories": [_or_null(builder) for builder in island.builders[: board.tiles[island.tile].num_spaces]],
    }


def read_state(document: Document, state: Record, board: Record) -> None:
    state.round_number = document["round"].whole(1, board.rounds)
    state.market = document["market"].counts(words.KINDS, board.stock)
    _read_prices(document, state, board)
    _read_islands(document, state, board)
    for seat, player in enumerate(document["players"].items(board.num_players)):
        _read_player(player, state.players[seat], state, board)
    for chamber, name in enumerate(words.CHAMBERS):
        politicians = document["chambers"].only(*words.CHAMBERS)[name]
        state.waiting[chamber], state.seated[chamber] = politicians.counts(("waiting", "seated"), words.POLITICIANS)
        if state.waiting[chamber] + state.seated[chamber] > words.POLITICIANS:
            politicians.refuse(f"has more than {words.POLITICIANS} politicians")
    ships = state.players["ships"].sum(axis=0) + state.islands["ships"].sum(axis=0)
    if ships.max() > board.ship_supply:
        resource = words.RESOURCES[ships.argmax()]
        document.refuse(f"has {ships.max()} {resource} ships, and the supply is {board.ship_supply}")
    read_turn(document, state, board)


def _read_prices(document: Document, state: Record, board: Record) -> None:
    state.prices = board.price
    if board.shuffle_prices:
        stored = document.get("prices", _named(words.KINDS, board.price))
        state.prices = stored.counts(words.KINDS, MAX_COUNT)
        if sorted(state.prices) != sorted(board.price) or state.prices[board.price == 0].any():
            stored.refuse("must be those of the components in some order, with the free discs still free")


def _read_player(document: Document, player: Record, state: Record, board: Record) -> None:
    document.ignore("score")
    player.knowledge = document["knowledge"].whole(0, MAX_COUNT)
    player.resources = document["resources"].counts(words.RESOURCES, MAX_COUNT)
    player.ships = document["ships"].counts(words.RESOURCES, board.ship_supply)
    player.goods = document["goods"].counts(words.GOODS, MAX_COUNT)
    player.empty_warehouses = document["empty_warehouses"].counts(words.GOODS, MAX_COUNT)
    player.factories_built = document["factories_built"].whole(0, board.factories)
    if not state.num_revealed and not document["island"].is_null:
        document["island"].refuse("must be null while no island is revealed")
    player.island = document["island"].whole_or(words.NONE, 0, state.num_revealed - 1)
    player.levels = document["levels"].counts(words.PATHS, words.TOP_LEVEL)
    wheel = document["wheel"].only(*words.SLOTS)
    player.wheel = [_DISCS.index(wheel[slot].read(_DISC)) for slot in words.SLOTS]


def _read_islands(document: Document, state: Record, board: Record) -> None:
    revealed = document["islands"].items(0, words.MAX_ISLANDS)
    ids = [island["id"] for island in revealed] + document["island_stack"].items(0, words.MAX_ISLANDS)
    if len(ids) > board.islands_in_play:
        document.refuse(f"has {len(ids)} islands, and only {board.islands_in_play} are in play")
    state.num_revealed, state.num_islands = len(revealed), len(ids)
    for index, tile in enumerate(ids):
        state.islands[index].tile = tile.whole(0, board.num_tiles - 1)
        state.islands[index].builders = words.NONE
        if state.islands[index].tile in state.islands["tile"][:index]:
            tile.refuse(f"repeats island {tile.value}")
    for island, stored in zip(revealed, state.islands, strict=False):
        stored.ships = island["ships"].counts(words.RESOURCES, board.ship_supply)
        for space, builder in enumerate(island["factories"].items(board.tiles[stored.tile].num_spaces)):
            stored.builders[space] = builder.whole_or(words.NONE, 0, board.num_players - 1)
