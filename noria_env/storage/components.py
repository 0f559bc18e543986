"""Reading a components file: the numbers printed on Noria's board, discs and tiles."""

import hashlib
import re
from pathlib import Path
from typing import Any

import numpy as np

from noria_env.rules import words
from noria_env.rules.records import BOARD
from tabletop.kit import Document, InputError, PathLike, Record, blank, brief, read_toml

FORMAT_VERSION = 1
SHIPPED_COMPONENTS = Path(__file__).parents[1] / "components.toml"
PLAYER_COUNTS = (2, 3, 4)
MAX_NUMBER = 1000
_DEEPEST = 5  # the level of a space's list of warehouses
_SECTIONS = ("game", "wheel", "market", "factories", "recipes", "paths", "chambers", "islands")


def load_components(path: PathLike | None, num_players: int, board: Record) -> str:
    """Write the numbers for a player count into `board`. Returns their hash, the same however the file was typed."""
    path = SHIPPED_COMPONENTS if path is None else path
    document = Document(_tidy(read_toml(path), path), str(path)).only("format_version", *_SECTIONS)
    document.check_version(FORMAT_VERSION)
    for count in PLAYER_COUNTS:  # a mistake is refused whichever player count it concerns
        numbers = blank(BOARD).view(BOARD)[0]
        _read(document, count, numbers)
        if count == num_players:
            chosen = numbers
    digest = hashlib.sha256()
    names = BOARD.names or ()
    for name in names[names.index("rounds") :]:
        board[name] = chosen[name]
        digest.update(np.asarray(chosen[name]).tobytes())
    return digest.hexdigest()[:16]


def _tidy(value: Any, path: PathLike, depth: int = 0) -> Any:
    """The file's keys and words in one spelling: `Late-Round` is `late_round`, and " Sail" is "sail"."""
    if isinstance(value, str):
        return re.sub(r"(?<=\w)[ -](?=\w)", "_", value.strip().casefold())
    if depth > _DEEPEST:
        return value
    if isinstance(value, list):
        return [_tidy(item, path, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for key, item in value.items():
        if (name := _tidy(key, path)) in table:
            raise InputError(f"{path}: the key {brief(name)} appears twice, once as {brief(key)}")
        table[name] = _tidy(item, path, depth + 1)
    return table


def _read(document: Document, num_players: int, board: Record) -> None:
    _read_game(document["game"], num_players, board)
    _read_wheel(document["wheel"], board)
    market = document["market"].only("stock", "price")
    board.stock = _by_players(market["stock"], num_players, 0, MAX_NUMBER)
    board.price = market["price"].counts(words.KINDS, MAX_NUMBER)
    factories = document["factories"].only("count", "income")
    board.factories = factories["count"].whole(0, words.MAX_FACTORIES)
    board.income[: board.factories + 1] = _numbers(factories["income"], board.factories + 1)
    for good, name in enumerate(words.GOODS):
        recipe = document["recipes"].only(*words.GOODS)[name].only(*words.RESOURCES)
        board.recipes[good] = [recipe.get(resource, 0).whole(0, MAX_NUMBER) for resource in words.RESOURCES]
    for path, name in enumerate(words.PATHS):
        _read_path(document["paths"].only(*words.PATHS)[name], board.level_costs[path])
    for chamber, name in enumerate(words.CHAMBERS):
        board.tracks[chamber] = _numbers(document["chambers"].only(*words.CHAMBERS)[name], words.POLITICIANS + 1)
    _read_islands(document["islands"], num_players, board)


def _numbers(document: Document, fewest: int, most: int | None = None) -> list[int]:
    return [item.whole(0, MAX_NUMBER) for item in document.items(fewest, most)]


def _by_players(document: Document, num_players: int, low: int, high: int) -> int:
    return document.items(len(PLAYER_COUNTS))[PLAYER_COUNTS.index(num_players)].whole(low, high)


def _read_game(game: Document, num_players: int, board: Record) -> None:
    options = ("start_resources", "start_steps", "goods_per_kind", "replace_discs", "intrigue_base")
    game.only("rounds", "late_round", "start_knowledge", *options)
    board.rounds = _by_players(game["rounds"], num_players, 1, words.MAX_ROUNDS)
    board.late_round = _by_players(game["late_round"], num_players, 1, MAX_NUMBER)
    board.start_knowledge = game["start_knowledge"].whole(0, MAX_NUMBER)
    board.start_resources = game.get("start_resources", 1).whole(0, MAX_NUMBER)
    board.start_steps = game.get("start_steps", 1).whole(0, words.TOP_LEVEL)
    board.goods_per_kind = game.get("goods_per_kind", 1).whole(0, MAX_NUMBER)
    board.replace_discs = game.get("replace_discs", False).flag()
    bases = _numbers(game.get("intrigue_base", [1]), 1, words.MAX_ROUNDS)
    board.intrigue_base = bases + bases[-1:] * (words.MAX_ROUNDS - len(bases))


def _read_wheel(wheel: Document, board: Record) -> None:
    rings = {"small": 2, "middle": 4, "large": 6}
    discs = {"": words.EMPTY, "resource": 0} | {kind: words.KINDS.index(kind) for kind in words.KINDS[words.CITY :]}
    slots = [slot for ring, size in rings.items() for slot in wheel.only(*rings)[ring].items(size)]
    board.start_wheel = [list(discs.values())[slot.choice(list(discs))] for slot in slots]
    if (count := sum(slot.value == "resource" for slot in slots)) != words.NUM_RESOURCES:
        wheel.refuse(f"must have 'resource' in exactly {words.NUM_RESOURCES} slots, not {count}")


def _read_path(path: Document, costs: np.ndarray) -> None:
    path.only(*words.RESOURCES, *words.CHOICES)
    free = [0] * words.TOP_LEVEL
    for field, names in (("fixed", words.RESOURCES), ("chosen", words.CHOICES)):
        costs[field] = np.transpose([_numbers(path.get(name, free), words.TOP_LEVEL) for name in names])


def _read_islands(islands: Document, num_players: int, board: Record) -> None:
    tiles = islands.only("in_play", "ship_supply", "tiles")["tiles"].items(0, words.MAX_TILES)
    board.num_tiles = len(tiles)
    board.islands_in_play = _by_players(islands["in_play"], num_players, 0, min(words.MAX_ISLANDS, len(tiles)))
    board.ship_supply = islands["ship_supply"].whole(words.MAX_SEATS, MAX_NUMBER)  # each player starts with one
    for tile, stored in zip(tiles, board.tiles, strict=False):
        ships = tile.only("ships", "spaces")["ships"].only(*words.RESOURCES)
        stored["ships"] = [ships[resource].whole(-MAX_NUMBER, MAX_NUMBER) for resource in words.RESOURCES]
        spaces = tile["spaces"].items(0, words.MAX_SPACES)
        stored["num_spaces"] = len(spaces)
        for index, space in enumerate(spaces):
            for warehouse in space.items(0, MAX_NUMBER):
                stored["warehouses"][index, warehouse.choice(words.GOODS)] += 1
