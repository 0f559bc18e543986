"""What a move changes, for the log and for the marks on the board."""

from noria_env.rules import words
from noria_env.rules.records import Board, State
from noria_env.rules.scoring import multiplier, score

_GISTS = {
    "start": "chose {}",
    "rotate": "turned the {} ring",
    "swap": "swapped two discs",
    "sell": "sold a {}",
    "trade": "bought {}",
    "buy": "bought a disc ({})",
    "explore": "explored an island",
    "travel": "went to island {}",
    "take": "took a ship ({})",
    "build": "built a factory",
    "upgrade": "upgraded a disc",
    "produce": "made a {}",
    "seat": "seated a politician in {}",
    "dismiss": "dismissed one of {}",
}


def gist(state: State, action: str, seat: int) -> str:
    """Gathering and paying have none: their amounts say it all."""
    verb, _, name = action.partition(" ")
    if verb == "invest":
        return f"climbed {name} to {state.players[seat].levels[words.PATHS.index(name)]}"
    return _GISTS.get(verb, "").format(name)


def holdings(state: State, board: Board, seat: int) -> dict[str, int]:
    player = state.players[seat]
    items = dict(zip(words.ITEMS, player.resources.tolist() + player.goods.tolist(), strict=True))
    return items | {"knowledge": int(player.knowledge), "points": int(score(state, board, seat))}


def parts(state: State, board: Board) -> dict[str, object]:
    """Every wheel turns in every round, so a wheel counts as changed only when its discs are other ones."""
    found: dict[str, object] = {f"market {kind}": stock for kind, stock in enumerate(state.market.tolist())}
    for chamber in range(words.NUM_CHAMBERS):
        found[f"chamber {chamber}"] = state.seated[chamber], state.waiting[chamber]
    whereabouts = state.players["island"][: board.num_players]
    for index in range(state.num_revealed):
        found[f"island {index}"] = state.islands[index].tobytes(), (whereabouts == index).tolist()
    for seat in range(board.num_players):
        player = state.players[seat]
        held = holdings(state, board, seat)
        ships_and_warehouses = player.ships.tolist() + player.empty_warehouses.tolist()
        found |= {
            f"{name} {seat}": (held[name], more) for name, more in zip(words.ITEMS, ships_and_warehouses, strict=True)
        }
        found |= {f"{name} {seat}": held[name] for name in ("knowledge", "points")}
        found |= {f"factories {seat}": player.factories_built, f"wheel {seat}": sorted(player.wheel.tolist())}
        found |= {f"level {seat} {row}": multiplier(player, row) for row in range(words.NUM_CHAMBERS)}
    return found
