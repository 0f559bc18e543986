"""What a disc could do in this position, or why it can do nothing."""

from noria_env.rules import city, tool, words
from noria_env.rules.records import Board, State, mover
from noria_env.rules.wheel import empty_slots


def has_room(state: State, board: Board) -> bool:
    """Whether the wheel could take one more disc."""
    return bool(board.replace_discs or empty_slots(mover(state)) > state.turn.num_waiting)


def effect(state: State, board: Board, kind: str, in_use: int) -> str:
    """Of an action that can be completed. `in_use` is the slot of the disc that opens it."""
    if kind in words.RESOURCES:
        return f"take {mover(state).ships[words.RESOURCES.index(kind)]} {kind}"
    if kind == "journey":
        return "visit an island"
    if kind == "bonus":
        return "repeat an action of this turn"
    if kind == "city":
        offers = {
            "climb a path": any(city.can_invest(state, board, path) for path in range(words.NUM_PATHS)),
            "buy a disc": any(city.can_buy(state, board, disc) for disc in range(words.NUM_KINDS)),
        }
    else:
        offers = {
            "produce goods": any(tool.can_produce(state, board, good) for good in range(words.NUM_GOODS)),
            "upgrade a disc": bool(tool.upgradable_slots(state, in_use)),
        }
    return ", or ".join(offer for offer, is_open in offers.items() if is_open)


def obstacle(state: State, board: Board, kind: str) -> str:
    """Why an action cannot be completed. That of a resource disc always can."""
    if kind == "city":
        if has_room(state, board):
            return "you can pay for no level, and for no disc in the market"
        return "you can pay for no level, and your wheel is full"
    if kind == "journey":
        return "no island is left to explore, and there is none that you can pay to travel to"
    if kind == "tool":
        if mover(state).empty_warehouses.any():
            return "no disc can be upgraded, and you lack the resources to fill a warehouse"
        return "no disc can be upgraded, and you have no empty warehouse"
    if state.turn.used:
        return "no action of this turn can be done once more"
    return "it repeats another disc, and you have used none in this turn"
