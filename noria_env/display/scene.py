"""Noria as people follow it."""

from collections.abc import Collection

from noria_env.display import advice, changes, introduction, pictures
from noria_env.display.pictures import phone
from noria_env.display.wording import INTRIGUE, Wording
from noria_env.rules import words
from noria_env.rules.scoring import chamber_value, multiplier
from tabletop.kit import Move, Scene

_GROUPS = (
    *("Discs", "Paths", "Market", "Ships", "Factories", "Goods", "Upgrades"),
    *("Influence", INTRIGUE, "Black market", ""),
)


class NoriaScene(Scene):
    modes = introduction.MODES
    help = introduction.HELP
    pause = 0.3

    def move(self, action: int) -> Move:
        game = self.state.game
        return Wording(self.state.record, game.board).move(game.action_names[action])

    def moves(self) -> list[Move]:
        """The discs come first, each with its inspection after it, and the way out comes last."""
        moves = sorted(super().moves(), key=_rank)
        verbs = {move.action.split()[0] for move in moves}
        return [_with_warnings(move, verbs) for move in moves]

    def blocked(self) -> list[Move]:
        """The discs that can only be inspected."""
        legal = self.conversation.legal_names()
        wording = Wording(self.state.record, self.state.game.board)
        slots = [slot for slot in words.SLOTS if f"inspect {slot}" in legal and f"use {slot}" not in legal]
        return [wording.unusable(slot) for slot in slots]

    def advice(self) -> str:
        return advice.for_the_mover(self.state.record, self.state.game.board, self.conversation.legal_names())

    def period(self) -> str:
        state = self.state.record
        return "Set-up" if state.stage == words.SET_UP else f"Round {state.round_number}"

    def holdings(self, seat: int) -> dict[str, int]:
        return changes.holdings(self.state.record, self.state.game.board, seat)

    def gist(self, action: str, seat: int) -> str:
        return changes.gist(self.state.record, action, seat)

    def parts(self) -> dict[str, object]:
        return changes.parts(self.state.record, self.state.game.board)

    def has_secrets(self, seat: int) -> bool:
        return False  # the stack is hidden from all alike

    def reveals(self, action: str) -> bool:
        return self.conversation.reveals(action)

    def is_formality(self) -> bool:
        return self.state.record.stage in (words.PAYING, words.PRODUCING) and len(self.state.legal_actions()) == 1

    def text(self, seat: int | None) -> str:
        return self.state.game.describe(self.state.record, seat)

    def picture(self, seat: int | None) -> str:
        return pictures.draw(self.state.record, self.state.game.board, seat, self.names)

    def panels(self, seat: int | None) -> list[str]:
        return phone.panels(self.state.record, self.state.game.board, seat, self.names)

    def breakdown(self) -> list[list[str]]:
        state = self.state.record
        headings, totals = super().breakdown()
        rows = []
        for chamber, name in enumerate(words.CHAMBERS):
            value = chamber_value(state, self.state.game.board, chamber)
            levels = (multiplier(state.players[seat], chamber) for seat in range(len(self.names)))
            rows.append([name.capitalize(), *(f"{level} \xd7 {value} = {level * value}" for level in levels)])
        return [["Level \xd7 value", *headings[1:]], *rows, totals]


def _rank(move: Move) -> tuple[int, int]:
    verb, _, slot = move.action.partition(" ")
    if verb in ("use", "inspect"):
        return _GROUPS.index(move.group), words.SLOTS.index(slot)
    return _GROUPS.index(move.group), words.NONE


def _with_warnings(move: Move, verbs: Collection[str]) -> Move:
    """Phases need no pass, so a move may give up others that are on offer, whose `verbs` are given."""
    verb = move.action.split()[0]
    if "again" in verbs and verb in ("use", "inspect", "seat", "end"):
        move = move.warning("gives up the upgraded disc's second action")
    if "inspect" in verbs and verb in ("seat", "end"):
        move = move.warning("skips your other discs")
    return move
