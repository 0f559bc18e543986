"""Reading a components file: the numbers printed on Noria's board, discs and tiles."""

import hashlib
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, defstruct
from msgspec.structs import astuple

from noria_env.rules import words
from noria_env.rules.records import BOARD
from tabletop.kit import InputError, PathLike, Record, Stored, brief, load_stored, read_toml

SHIPPED_COMPONENTS = Path(__file__).parents[1] / "components.toml"
PLAYER_COUNTS = (2, 3, 4)
MAX_NUMBER = 1000
_DEEPEST = 5  # the level of a space's list of warehouses
_DISCS = {"": words.EMPTY, "resource": 0} | {kind: words.KINDS.index(kind) for kind in words.KINDS[words.CITY :]}


def _whole(low: int, high: int = MAX_NUMBER) -> Any:
    return Annotated[int, Meta(ge=low, le=high)]


def _list(item: Any, fewest: int, most: int | None = None) -> Any:
    return Annotated[tuple[item, ...], Meta(min_length=fewest, max_length=most or fewest)]


def _each(keys: tuple[str, ...], kind: Any, *default: Any) -> Any:
    return _section(**dict.fromkeys(keys, (kind, *default)))


def _section(**keys: Any) -> Any:
    """Each key has a type or, if it is optional, a type and a default."""
    fields: Any = [(key, *kind) if isinstance(kind, tuple) else (key, kind) for key, kind in keys.items()]
    return defstruct("Section", fields, bases=(Stored,), kw_only=True)


_COUNT = _whole(0)
_BY_PLAYERS = len(PLAYER_COUNTS)
_DISC: Any = Literal[*_DISCS]
_SPACE = _list(Literal[*words.GOODS], 0, MAX_NUMBER)
_TILE = _section(ships=_each(words.RESOURCES, _whole(-MAX_NUMBER)), spaces=_list(_SPACE, 0, words.MAX_SPACES))
_SAME = ("same_resource", "same_simple", "same_complex")  # in the order of `words.CHOICES`
_BY_LEVEL = _list(_COUNT, words.TOP_LEVEL), (0,) * words.TOP_LEVEL
_PATH = _section(
    **dict.fromkeys((*words.RESOURCES, *words.CHOICES, *_SAME, "mix"), _BY_LEVEL),
    mix_of=(_list(Literal[*words.RESOURCES], 1, words.NUM_RESOURCES), ()),
)
_SWITCHES = ("replace_discs", "several_of_one_good", "shuffle_prices", "dismiss_any_chamber")

_COMPONENTS = _section(
    format_version=(int, 1),
    game=_section(
        rounds=_list(_whole(1, words.MAX_ROUNDS), _BY_PLAYERS),
        late_round=_list(_whole(1), _BY_PLAYERS),
        start_knowledge=_COUNT,
        start_resources=(_COUNT, 1),
        start_steps=(_whole(0, words.TOP_LEVEL), 1),
        goods_per_kind=(_COUNT, 1),
        intrigue_base=(_list(_COUNT, 1, words.MAX_ROUNDS), (1,)),
        **dict.fromkeys(_SWITCHES, (bool, False)),
    ),
    wheel=_section(small=_list(_DISC, 2), middle=_list(_DISC, 4), large=_list(_DISC, 6)),
    market=_section(stock=_list(_COUNT, _BY_PLAYERS), price=_each(words.KINDS, _COUNT)),
    factories=_section(count=_whole(0, words.MAX_FACTORIES), income=_list(_COUNT, 1, words.MAX_FACTORIES + 1)),
    recipes=_each(words.GOODS, _each(words.RESOURCES, _COUNT, 0)),
    paths=_each(words.PATHS, _PATH),
    chambers=_each(words.CHAMBERS, _list(_COUNT, words.POLITICIANS + 1)),
    islands=_section(
        in_play=_list(_whole(0, words.MAX_ISLANDS), _BY_PLAYERS),
        ship_supply=_whole(words.MAX_SEATS),  # each player starts with one
        tiles=_list(_TILE, 0, words.MAX_TILES),
    ),
)


def load_components(path: PathLike | None, num_players: int, board: Record) -> str:
    """Write the numbers for a player count into `board`. Returns their hash, the same however the file was typed."""
    path = SHIPPED_COMPONENTS if path is None else path
    box = load_stored(_tidy(read_toml(path), path), _COMPONENTS, path)
    wheel = box.wheel.small + box.wheel.middle + box.wheel.large
    if (count := wheel.count("resource")) != words.NUM_RESOURCES:
        raise InputError(f"{path}: wheel must have 'resource' in exactly {words.NUM_RESOURCES} slots, not {count}")
    if len(box.factories.income) != (count := box.factories.count + 1):
        raise InputError(f"{path}: factories.income must be a list of {count} items, one more than the factories")
    if max(box.islands.in_play) > (count := len(box.islands.tiles)):
        raise InputError(f"{path}: islands.in_play must be numbers from 0 to {count}, the number of tiles")
    for name in words.PATHS:
        if any((costs := getattr(box.paths, name)).mix) != bool(costs.mix_of):
            raise InputError(f"{path}: paths.{name} needs both mix, how many by level, and mix_of, which resources")
    board.start_wheel = [_DISCS[disc] for disc in wheel]
    _lay_out(box, PLAYER_COUNTS.index(num_players), board)
    return _fingerprint(board)


def _fingerprint(board: Record) -> str:
    """The optional settings count only if they are set, so that a file without them keeps its fingerprint."""
    names = BOARD.names or ()
    first_option = names.index("several_of_one_good")
    first_number = names.index("rounds")
    numbers = b"".join(board[name].tobytes() for name in names[first_number:])
    options = b"".join(board[name].tobytes() for name in names[first_option:first_number])
    return hashlib.sha256(numbers + options.rstrip(b"\0")).hexdigest()[:16]


def _tidy(value: Any, path: PathLike, depth: int = 0) -> Any:
    """The file's keys and words in one spelling: `Late-Round` is `late_round`, and " Sail" is "sail"."""
    if isinstance(value, str):
        return re.sub(r"(?<=\w)[\s-](?=\w)", "_", value.strip().casefold())
    if depth > _DEEPEST or not isinstance(value, list | dict):
        return value
    if isinstance(value, list):
        return [_tidy(item, path, depth + 1) for item in value]
    tidied = {}
    for key, item in value.items():
        if (name := _tidy(key, path)) in tidied:
            raise InputError(f"{path}: the key {brief(name)} appears twice, once as {brief(key)}")
        tidied[name] = _tidy(item, path, depth + 1)
    return tidied


def _lay_out(box: Any, size: int, board: Record) -> None:
    """`size` is the index in the lists by players."""
    game = box.game
    islands = box.islands
    board.rounds = game.rounds[size]
    board.late_round = game.late_round[size]
    for key in ("start_knowledge", "start_resources", "start_steps", "goods_per_kind", *_SWITCHES):
        board[key] = getattr(game, key)
    board.intrigue_base = np.pad(game.intrigue_base, (0, words.MAX_ROUNDS - len(game.intrigue_base)), "edge")
    board.stock = box.market.stock[size]
    board.price = astuple(box.market.price)
    board.factories = box.factories.count
    board.income[: box.factories.count + 1] = box.factories.income
    board.recipes = [astuple(recipe) for recipe in astuple(box.recipes)]
    for path, costs, terms in zip(astuple(box.paths), board.level_costs, board.level_terms, strict=True):
        _lay_out_path(path, costs, terms)
    board.has_terms = any(board.level_terms.tobytes())
    board.tracks = astuple(box.chambers)
    board.islands_in_play = islands.in_play[size]
    board.ship_supply = islands.ship_supply
    board.num_tiles = len(islands.tiles)
    for tile, laid in zip(islands.tiles, board.tiles, strict=False):
        laid["ships"] = astuple(tile.ships)
        laid["num_spaces"] = len(tile.spaces)
        for space, warehouses in zip(tile.spaces, laid["warehouses"], strict=False):
            warehouses[:] = [space.count(good) for good in words.GOODS]


def _lay_out_path(path: Any, costs: np.ndarray, terms: np.ndarray) -> None:
    def by_level(keys: tuple[str, ...]) -> np.ndarray:
        return np.transpose([getattr(path, key) for key in keys])

    terms["same"] = by_level(_SAME)
    terms["mix"] = path.mix
    terms["mix_of"][terms["mix"] > 0] = sum({1 << words.RESOURCES.index(name) for name in path.mix_of})
    costs["fixed"] = by_level(words.RESOURCES)
    costs["chosen"] = by_level(words.CHOICES) + terms["same"]
    costs["chosen"][:, words.ANY_RESOURCE] += terms["mix"]
