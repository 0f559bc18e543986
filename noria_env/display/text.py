"""A Noria position as text."""

from typing import Any

from noria_env.rules import words
from tabletop.kit import NOBODY, Record


def describe(state: dict[str, Any], to_move: int, board: Record, seat: int | None) -> str:
    """`state` is as `to_dict` gives it. Only with no `seat` is the stack shown."""
    mover = "the game is over" if to_move == NOBODY else f"seat {to_move} to move ({state['stage']})"
    lines = [f"Noria, round {state['round']} of {board.rounds}: {mover}"]
    if turn := _turn(state["this_turn"]):
        lines.append(f"This turn: {turn}")
    chambers = (
        f"{name} {board.tracks[index, chamber['seated']]} ({chamber['seated']} seated, {chamber['waiting']} waiting)"
        for index, (name, chamber) in enumerate(state["chambers"].items())
    )
    lines += [f"Chambers: {', '.join(chambers)}", f"Market: {_counts(state['market'])}"]
    if "prices" in state:
        paid = ", ".join(f"{kind} {price}" for kind, price in state["prices"].items() if price)
        lines.append(f"Prices of discs, in resources: {paid or 'all free'}")
    lines += [_island(index, island, board) for index, island in enumerate(state["islands"])]
    stack = state["island_stack"]
    lines.append(f"Islands in the stack: {len(stack)}" + (f" {stack}" if seat is None and stack else ""))
    for number, player in enumerate(state["players"]):
        lines += _player(f"Seat {number}{' (you)' if number == seat else ''}", player)
    return "\n".join(lines)


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "none"


def _turn(turn: dict[str, Any]) -> str:
    parts = []
    for key, value in turn.items():
        label = key.replace("_", " ")
        if isinstance(value, dict):
            value = any(value.values()) and _counts(value)
        if value:
            parts.append(label if value is True else f"{label} {' '.join(value) if isinstance(value, list) else value}")
    return "; ".join(parts)


def _island(index: int, island: dict[str, Any], board: Record) -> str:
    spaces = []
    for warehouses, builder in zip(board.tiles[island["id"]].warehouses, island["factories"], strict=False):
        goods = "+".join(good for good, count in zip(words.GOODS, warehouses, strict=True) for _ in range(count))
        spaces.append((goods or "no warehouse") if builder is None else f"seat {builder}'s factory")
    return f"Island {index} (tile {island['id']}): ships {_counts(island['ships'])}; spaces {', '.join(spaces)}"


def _player(title: str, player: dict[str, Any]) -> list[str]:
    island = "no island" if player["island"] is None else f"island {player['island']}"
    factories = "1 factory" if player["factories_built"] == 1 else f"{player['factories_built']} factories"
    active: list[str] = []
    inactive: list[str] = []
    for slot, (name, disc) in enumerate(player["wheel"].items()):
        (active if slot in words.ACTIVE_SLOTS else inactive).append(f"{name} {disc or '-'}")
    return [
        f"{title}: {player['score']} points, {player['knowledge']} knowledge, {factories}, on {island}",
        f"  levels: {_counts(player['levels'])}",
        f"  resources: {_counts(player['resources'])}; ships: {_counts(player['ships'])}",
        f"  goods: {_counts(player['goods'])}; empty warehouses: {_counts(player['empty_warehouses'])}",
        f"  active: {', '.join(active)}",
        f"  inactive: {', '.join(inactive)}",
    ]
