"""Noria's tables and invariants."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from noria_env import game
from noria_env.rules import words
from noria_env.rules.wheel import CHAINS
from noria_env.storage.components import PLAYER_COUNTS, SHIPPED_COMPONENTS
from tabletop.compiled.records import NOBODY, Record
from tabletop.storage.files import read_toml
from tests.soak.columns import Columns, Invariants, are_distinct, pick, within

make_game = game

_OPTIONS = {
    "start_resources": 3,
    "start_steps": 0,
    "goods_per_kind": 0,
    "replace_discs": True,
    "intrigue_base": [0, 1, 1, 2, 3],
    "several_of_one_good": True,
    "shuffle_prices": True,
    "dismiss_any_chamber": True,
}
# Random players are poor. With this start they reach the top levels, and use up the market and the islands.
_RICH = _OPTIONS | {"start_resources": 150, "start_steps": 7, "start_knowledge": 200, "goods_per_kind": 2}


def tables(folder: Path) -> Iterator[dict[str, Any]]:
    """Every player count, with the shipped components, with each option changed alone, and with all of them."""
    variants: dict[str, Any] = {"shipped": {}, **{key: {key: value} for key, value in _OPTIONS.items()}, "rich": _RICH}
    for (name, changes), num_players in itertools.product(variants.items(), PLAYER_COUNTS):
        components, path = read_toml(SHIPPED_COMPONENTS), folder / f"{name}.toml"
        components["game"] |= changes
        path.write_text(tomli_w.dumps(components), encoding="utf-8")
        yield {"num_players": num_players, "components": path}


def invariants(state: Columns, board: Record) -> Invariants:
    players, seats = state.players, board.num_players
    stocks = players.knowledge[:, None], players.resources, players.ships, players.goods, players.empty_warehouses
    counts = *stocks, state.islands.ships, state.market, state.waiting, state.seated, state.turn.owed
    dismissed = words.POLITICIANS - state.waiting - state.seated
    in_play = np.arange(words.MAX_ISLANDS)[:, None] < state.num_islands
    return {
        "nothing is negative": np.array([count.reshape(-1, count.shape[-1]).min(axis=0) >= 0 for count in counts]),
        "levels lie on their paths": within(players.levels, 0, words.TOP_LEVEL),
        "the round is one of the game's": within(state.round_number, 1, board.rounds),
        "the game is over only after its last round": (state.to_move != NOBODY) | (state.round_number == board.rounds),
        "no chamber gains politicians": dismissed >= 0,
        "each politician dismissed made way for one seated": dismissed.sum(axis=0) <= state.seated.sum(axis=0),
        "no island is lost or repeated": (state.num_islands == board.islands_in_play)
        & are_distinct(state.islands.tile, in_play),
        "ambassadors are on revealed islands": within(players.island[:seats], words.NONE, state.num_revealed - 1),
        "ships are conserved": _ships_are_conserved(state, board),
        "discs are conserved": _discs_are_conserved(state, board),
        **_factories(state, board),
        **_turn(state),
    }


def _ships_are_conserved(state: Columns, board: Record) -> np.ndarray:
    revealed = np.arange(words.MAX_ISLANDS)[:, None] < state.num_revealed
    due = np.maximum(board.num_players + board.tiles["ships"], 0).T.take(state.islands.tile, axis=1)
    dealt = np.minimum(board.num_players + (due * revealed).sum(axis=1, dtype=np.int32), board.ship_supply)
    return state.players.ships.sum(axis=0) + state.islands.ships.sum(axis=0) == dealt


def _discs_are_conserved(state: Columns, board: Record) -> np.ndarray:
    kinds = np.arange(words.NUM_KINDS, dtype=np.int8)[:, None, None]
    is_waiting = np.arange(words.MAX_WAITING)[:, None] < state.turn.num_waiting
    on_wheels = state.players.wheel[: board.num_players].reshape(-1, len(state.to_move)) & (words.UPGRADED - 1)
    out = np.concatenate([on_wheels, np.where(is_waiting, state.turn.waiting, words.EMPTY)]).astype(np.int8)
    found = (out == kinds).view(np.int8).sum(axis=1, dtype=np.int8) + state.market
    on_a_start_wheel = np.bincount(board.start_wheel, minlength=words.NUM_KINDS)[: words.NUM_KINDS, None]
    on_a_start_wheel[: words.NUM_RESOURCES] = 1
    total = board.num_players * on_a_start_wheel + board.stock
    return found <= total if board.replace_discs else found == total


def _factories(state: Columns, board: Record) -> Invariants:
    players, seats = state.players, board.num_players
    in_play = slice(board.islands_in_play)
    builders = state.islands.builders[in_play].astype(np.int8)
    is_own = (builders == np.arange(seats, dtype=np.int8)[:, None, None, None]).view(np.int8)  # seat, island, space
    weights = 1 << 6 * np.arange(words.NUM_GOODS, dtype=np.int32)  # five counts in one number
    on_spaces = (board.tiles["warehouses"] @ weights).T.take(state.islands.tile[in_play], axis=1)
    owned = ((players.goods + players.empty_warehouses)[:seats] * weights[:, None]).sum(axis=1)
    return {
        "factories built stand on the islands": is_own.sum(axis=(1, 2), dtype=np.int8)
        == players.factories_built[:seats],
        "factories run out": players.factories_built <= board.factories,
        "warehouses come from factories": np.einsum("pisg,sig->pg", is_own, on_spaces) == owned,
    }


def _turn(state: Columns) -> Invariants:
    turn, goods = state.turn, pick(state.players.goods, state.to_move)
    held = pick(state.players.resources, state.to_move), goods[: words.FIRST_COMPLEX], goods[words.FIRST_COMPLEX :]
    return {
        "the spent slots lie on one chain": (turn.spent & ~np.array(CHAINS)[:, None] == 0).any(axis=0),
        "what is owed can be paid": turn.owed <= [items.sum(axis=0) for items in held],
    }
