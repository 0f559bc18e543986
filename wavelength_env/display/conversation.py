"""A game played in words: free clues and remarks, on top of a numeric state."""

from collections.abc import Collection
from typing import Any

from tabletop import kit
from tabletop.kit import InputError, Said, State, brief, printable
from wavelength_env.clues.rules import check_clue
from wavelength_env.display import text
from wavelength_env.rules.words import GIVING_CLUE
from wavelength_env.storage.states import as_seen_by

MAX_CHARACTERS = 500  # in a clue or a remark
_STAND_IN = "clue 0"  # what the state plays for a free clue. Its readings are shown to nobody.


class Conversation(kit.Conversation):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.talk: list[tuple[int, str, str]] = []  # this turn's public moves: the seat, the action and its remark
        self._said: str | None = None
        self._said_last_turn: str | None = None

    def seat(self, numeric: Collection[int], language: str = "en") -> None:
        check_clue("clue", "left", "right", language)  # refuses a language that it does not know
        super().seat(numeric, language)

    def play(self, reply: str) -> None:
        self.apply(self.understand(reply))

    def understand(self, reply: str) -> Said:
        if not isinstance(reply, str):
            raise InputError(f"a move is text, such as 'dial 60', not {brief(reply)}")
        verb, _, clue = (reply := " ".join(reply.split())).partition(" ")
        name, _, remark = (part.strip() for part in reply.partition(":"))
        said = Said(name.lower(), remark)
        if verb.lower() in ("say", "say:"):
            if self.state.record.stage != GIVING_CLUE:
                raise InputError("'say' is illegal now: only the psychic gives a clue, after choosing a side")
            if not clue:
                raise InputError("'say' needs a clue after it")
            said = Said(_STAND_IN, clue)
        elif remark and self.state.seat == self.state.record.psychic:
            raise InputError("the psychic may not add a remark")
        self.check(said)
        return said

    def check(self, said: Said) -> None:
        super().check(Said(said.action))
        is_clue = self.state.record.stage == GIVING_CLUE
        _check_words("clue" if is_clue else "remark", said.words)
        if is_clue and said.words:
            if self.numeric:
                raise InputError("'say' is refused at a table with a numeric player: give a clue from the hand")
            for breach in check_clue(said.words, *self.position(None)["spectrum"], self.language):
                if breach.binding:
                    raise InputError(f"the clue breaks rule {breach.rule}: {breach.message}")

    def apply(self, said: Said) -> None:
        record, seat = self.state.record, self.state.seat
        turn, is_psychic = record.turn, seat == record.psychic
        super().apply(said)
        if is_psychic:
            self._said = said.words
        else:
            self.talk.append((seat, said.action, said.words))
        if self.state.is_over:
            self._said_last_turn = self._said
        elif record.turn != turn:
            self.talk, self._said, self._said_last_turn = [], None, self._said

    def describe(self) -> str:
        return text.describe(self.position(None), None)

    def position(self, seat: int | None) -> dict[str, Any]:
        """`State.to_dict()` with the free clues in it, less what `seat` may not know."""
        position = as_seen_by(self.state.to_dict(), seat)
        if self._said:
            position |= {"clue": self._said, "readings": None}
        if self._said_last_turn:
            position["last_turn"] = position["last_turn"] | {"clue": self._said_last_turn}
        return position

    def prompt(self, seat: int) -> str:
        """All that a person in this seat knows, and what they may do."""
        position = self.position(seat)
        role = text.role(position, seat)
        team = f" on team {seat % 2}" if len(position["scores"]) > 1 else ""
        lines = [f"Wavelength, turn {position['turn']}. You are player_{seat}{team}, {_ROLES[role]}."]
        lines.append(text.score_line(position))
        if position["last_turn"]:
            lines.append(text.reveal_line(position["last_turn"]))
        if position["spectrum"]:
            lines.append(f"Spectrum: {text.spectrum_line(position['spectrum'])}")
        if position["target"] is not None:
            lines.append(f"Target: {position['target']}")
        if position["clue"]:
            lines.append(f"Clue: {position['clue']}")
            for speaker, action, remark in self.talk:
                lines.append(f"player_{speaker} ({text.role(position, speaker)}): {action}{remark and ': '}{remark}")
            lines.append(f"The dial is at {position['dial']}.")
        if position["to_move"] is None:
            lines.append(text.result(position))
        elif position["to_move"] == seat:
            lines += self._choices(position, role)
        else:
            lines.append(f"Waiting for player_{position['to_move']}.")
        return "\n".join(lines)

    def _choices(self, position: dict[str, Any], role: str) -> list[str]:
        if position["stage"] == "side":
            sides = [f"side {side} = {text.spectrum_line(ends)}" for side, ends in enumerate(position["card"])]
            return ["Choose a side of the card. Reply 'side 0' or 'side 1'.", *sides]
        if position["stage"] == "clue":
            free = ", or 'say TEXT' for a clue of your own, with no numbers and no words of the card"
            free *= not self.numeric
            hand = [f"clue {place} = {held['clue']}" for place, held in enumerate(position["hand"])]
            return [f"Give a clue that lies at the target. Reply 'clue K' for one of these{free}.", *hand]
        return [_ASKS[position["stage"], role] + " You may add a public remark after a colon."]


_ROLES = {"psychic": "the psychic", "teammate": "a teammate of the psychic", "rival": "a rival of the psychic"}
_ASKS = {
    ("talk", "teammate"): "Move the dial to where you think the clue lies. Reply 'dial P', with P from 0 to 100.",
    ("final", "teammate"): "Set your team's final dial. Reply 'dial P', with P from 0 to 100.",
    ("talk", "rival"): (
        "Heckle. Reply 'heckle far left', 'heckle left', 'heckle stay', 'heckle right' or 'heckle far right'."
    ),
    ("vote", "rival"): "Is the target to the left or the right of the dial? Reply 'left' or 'right'.",
}


def _check_words(kind: str, words: str) -> None:
    if len(words) > MAX_CHARACTERS:
        raise InputError(f"a {kind} has at most {MAX_CHARACTERS} characters, not {len(words):,}")
    if printable(words.replace("\u200d", "")) != words.replace("\u200d", ""):  # emoji are joined with U+200D
        raise InputError(f"a {kind} cannot hold control characters: {brief(words)}")
