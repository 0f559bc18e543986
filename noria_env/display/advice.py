"""What the seat to move is asked to do. It is worked out from the legal actions, and names no other."""

from collections.abc import Collection, Sequence

from noria_env.display import prices
from noria_env.display.discs import has_room
from noria_env.rules import words
from noria_env.rules.records import Board, State
from noria_env.rules.wheel import has_gap

_OFFERS = {  # by verb, in the order to name them
    "again": "use the upgraded disc again",
    "use": "use a disc",
    "inspect": "inspect a disc",
    "sell": "sell a good",
    "trade": "buy a resource",
    "seat": "seat a politician",
    "end": "end your turn",
    "invest": "climb a path",
    "buy": "buy a disc for your wheel",
    "explore": "explore a new island",
    "travel": "travel to a known island, for a resource for each rival there",
    "take": "take a ship to gather more",
    "build": "build a factory for warehouses and knowledge",
    "produce": "produce a good",
    "upgrade": "upgrade a disc",
    "repeat": "repeat an action of this turn",
    "place": "place your new disc on the wheel",
}
_INFLUENCE = {"rotate": "turn a ring", "swap": "swap two discs"}
_CHAIN = "A turn takes up to three active discs, of one chain."


def for_the_mover(state: State, board: Board, legal: Sequence[str]) -> str:
    if state.stage == words.PAYING:
        return f"Choose what to pay. You owe {prices.in_words(prices.owed(state))}."
    if state.stage == words.DISMISSING:
        which = "any" if board.dismiss_any_chamber else "another"
        return f"Now dismiss a waiting politician of {which} chamber, to limit its value."
    if state.stage == words.SET_UP:
        return _start(legal)
    verbs = {action.split()[0] for action in legal}
    return " ".join(filter(None, (_situation(state, board, verbs), _choices(state, verbs), _beforehand(verbs))))


def _start(legal: Sequence[str]) -> str:
    if legal[0].split()[1] in words.RESOURCES:
        return "Choose a resource to start with."
    return "Choose a path to start on. At the end, each level on a path scores its chamber's value."


def _situation(state: State, board: Board, verbs: Collection[str]) -> str:
    if state.stage == words.INFLUENCE and "inspect" in verbs:
        return _CHAIN
    if state.stage == words.ACTIONS and has_gap(state.turn.spent):
        return "The chain still needs its disc on the middle ring."
    if state.stage == words.IN_CITY and not has_room(state, board):
        return "Your wheel is full."
    return ""


def _choices(state: State, verbs: Collection[str]) -> str:
    offers = [offer for verb, offer in _OFFERS.items() if verb in verbs]
    if "done" in verbs:
        offers.append("leave with nothing" if state.stage == words.ON_ISLAND else "stop producing")
    if len(offers) < 2:
        return "".join(f"{offer.capitalize()}." for offer in offers)
    return f"{', '.join(offers[:-1]).capitalize()}, or {offers[-1]}."


def _beforehand(verbs: Collection[str]) -> str:
    offers = " or ".join(offer for verb, offer in _INFLUENCE.items() if verb in verbs)
    return offers and f"First you may {offers}."
