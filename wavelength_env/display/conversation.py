"""A game played in words: free clues and remarks, on top of a numeric state."""

from typing import Any

from tabletop.kit import InputError, State, brief, printable
from wavelength_env.clues.rules import check_clue
from wavelength_env.display import text
from wavelength_env.storage.states import as_seen_by

MAX_CHARACTERS = 500  # in a clue or a remark
_STAND_IN = "clue 0"  # what the state plays for a free clue. Its readings are shown to nobody.


class Conversation:
    """With `free_clues` false, `say` is refused: a free clue has no readings for numeric players to go by."""

    def __init__(self, state: State, *, free_clues: bool = True, language: str = "en") -> None:
        self.state = state
        self.talk: list[tuple[int, str, str]] = []  # this turn's public moves: the seat, the action and its remark
        self._free_clues, self._language = free_clues, language
        self._said: str | None = None
        self._said_last_turn: str | None = None

    def play(self, move: str) -> None:
        """An action's name, with a remark after a colon, or `say TEXT`. A refused move changes nothing."""
        if not isinstance(move, str):
            raise InputError(f"a move is text, such as 'dial 60', not {brief(move)}")
        move, before = " ".join(move.split()), self.state.to_dict()
        verb, _, rest = move.partition(" ")
        if verb.lower() in ("say", "say:"):
            self._say(rest, before)
            return
        name, _, remark = (part.strip() for part in move.partition(":"))
        action = self.state.game.action_id(name.lower())
        is_psychic = before["to_move"] == before["psychic"]
        if remark and is_psychic:
            raise InputError("the psychic may not add a remark")
        _check_words("remark", remark)
        self.state.apply(self.state.check_legal(action))
        if not is_psychic:
            self.talk.append((before["to_move"], name.lower(), remark))
        if self.state.is_over:
            self._said_last_turn = self._said
        elif self.state.record.turn != before["turn"]:
            self.talk, self._said, self._said_last_turn = [], None, self._said

    def _say(self, clue: str, position: dict[str, Any]) -> None:
        if position["stage"] != "clue":
            raise InputError("'say' is illegal now: only the psychic gives a clue, after choosing a side")
        if not self._free_clues:
            raise InputError("'say' is refused at a table with a numeric player: give a clue from the hand")
        if not clue:
            raise InputError("'say' needs a clue after it")
        _check_words("clue", clue)
        left, right = position["spectrum"]
        for breach in check_clue(clue, left, right, self._language):
            if breach.binding:
                raise InputError(f"the clue breaks rule {breach.rule}: {breach.message}")
        self.state.apply(_STAND_IN)
        self._said = clue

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
            free = ", or 'say TEXT' for a clue of your own, with no numbers and no words of the card" * self._free_clues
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
