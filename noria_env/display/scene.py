"""Noria as people follow it."""

from noria_env.display import changes, introduction, pictures, prices
from noria_env.display.pictures import phone
from noria_env.display.wording import INTRIGUE, Wording
from noria_env.rules import words
from noria_env.rules.scoring import chamber_value, multiplier
from noria_env.rules.wheel import has_gap
from tabletop.kit import Move, Scene

_GROUPS = (
    *("Discs", "Paths", "Market", "Ships", "Factories", "Goods", "Upgrades"),
    *("Influence", INTRIGUE, "Black market", ""),
)
_ADVICE = {
    words.SET_UP: "Choose your start. At the end, each level on a path scores its chamber's value.",
    words.INFLUENCE: "Use up to three discs in your wheel's bright half, one from each ring, along a line. "
    "First you may pay to rearrange it.",
    words.ACTIONS: "Use another disc on the chain, seat a politician to raise a chamber's value, or end your turn.",
    words.POLITICS: "Seat another politician, or end your turn.",
    words.IN_CITY: "In the city: climb a path, or buy a disc for your wheel.",
    words.ON_JOURNEY: "Explore a new island, or travel to a known one. Each rival there costs a resource.",
    words.ON_ISLAND: "Take a ship, to gather more, or build a factory, to make goods and earn knowledge.",
    words.WITH_TOOL: "Produce goods for your empty warehouses, or upgrade a disc.",
    words.PRODUCING: "Produce another good, or stop.",
    words.WITH_BONUS: "Choose an action of this turn to repeat.",
    words.DISMISSING: "Now dismiss a waiting politician of another chamber, to limit its value.",
    words.PLACING: "Place your new disc on the wheel.",
}


class NoriaScene(Scene):
    modes = introduction.MODES
    help = introduction.HELP
    pause = 0.3

    def move(self, action: int) -> Move:
        game = self.state.game
        return Wording(self.state.record, game.board).move(game.action_names[action])

    def moves(self) -> list[Move]:
        """The discs come first, with their inspections after them, and the way out comes last."""
        moves = sorted(super().moves(), key=lambda one: (_GROUPS.index(one.group), one.action.startswith("inspect")))
        return [_with_warning(move) for move in moves] if moves and moves[0].group == "Discs" else moves

    def advice(self) -> str:
        state = self.state.record
        if state.stage == words.PAYING:
            return f"Choose what to pay. You owe {prices.in_words(prices.owed(state))}."
        if state.stage == words.DISMISSING and self.state.game.board.dismiss_any_chamber:
            return _ADVICE[words.DISMISSING].replace("another", "any")
        if state.stage == words.ACTIONS and has_gap(state.turn.spent):
            return "Use or inspect the disc on the middle ring, to complete the chain."
        if state.stage == words.ACTIONS and not any(move.group == "Discs" for move in self.moves()):
            return "No disc is left to use. With knowledge you may seat a politician, to raise a chamber's value."
        return _ADVICE[int(state.stage)]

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


def _with_warning(move: Move) -> Move:
    """Phases need no pass, so a later one is on offer while discs can still be used."""
    is_later = move.group == INTRIGUE or move.action == "end turn"
    return move.warning("skips your other discs") if is_later else move
