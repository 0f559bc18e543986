"""Wavelength as people follow it. A person goes by the words, and so is shown no readings."""

from tabletop.kit import InputError, Move, Said, Scene, State, printable
from wavelength_env.display import advice, introduction, news, pictures, text
from wavelength_env.display.conversation import STAND_IN, Conversation
from wavelength_env.display.pictures import phone
from wavelength_env.display.prompts import Talk
from wavelength_env.display.text import Position
from wavelength_env.rules import words as rule_words

_TOLD = {"dial": "Move the dial to {}", "heckle": "Heckle, {}", "left": "Vote left", "right": "Vote right"}


class WavelengthScene(Scene):
    modes = introduction.MODES
    help = introduction.HELP
    languages = introduction.LANGUAGES
    conversation: Conversation

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._reveals: list[Position] = []
        self._talk_before: Talk = []  # of the turn just scored

    @property
    def _stage(self) -> str:
        return rule_words.STAGES[self.state.record.stage]

    def _is_between_turns(self) -> bool:
        return self.state.is_over or self._stage == "side"

    def _position(self, seat: int | None) -> Position:
        position = self.conversation.position(seat)
        if seat not in self.people:
            return position
        return position | {"readings": None, "hand": [held | {"reading": None} for held in position["hand"]]}

    def play(self, action: str, words: str = "", place: float | None = None) -> None:
        talk = [*self.conversation.talk, (self.state.seat, action, words)]
        super().play(action, words, place)
        if self._is_between_turns():
            self._talk_before = talk
            self._reveals.append(self._position(None)["last_turn"])

    def narrate(self, action: str, words: str = "", place: float | None = None) -> str:
        """Which side and which place in the hand were chosen stay secret."""
        stage = self._stage
        self.play(action, words, place)
        if stage == "side":
            return f"Choose {text.spectrum_line(self._position(None)['spectrum'])}"
        if stage == "clue":
            return f"Give the clue “{self._position(None)['clue']}”"
        return _told(action, words)

    def parse(self, typed: str) -> Said:
        verb, _, rest = " ".join(typed.split()).partition(" ")
        if verb.lower() in ("say", "say:"):
            if not rest:
                raise InputError("'say' needs a clue after it")
            return Said(STAND_IN, rest)
        action, _, remark = " ".join(typed.split()).partition(":")
        if self._stage == "clue" and self.state.game.needs_words:
            raise InputError("this deck has no clues, so type one: say TEXT")
        if remark and self._stage == "clue":
            raise InputError("the psychic may not add a remark")
        return Said(action.strip().lower(), remark.strip())

    def _hand_order(self) -> list[int]:
        shuffled = self.conversation.hand_order()
        return shuffled if self.hides_order else sorted(shuffled)

    def moves(self) -> list[Move]:
        if self._stage != "clue":
            return super().moves()
        hand = self._position(None)["hand"]
        return [Move(f"clue {place}", hand[place]["clue"], spots=(f"clue {place}",)) for place in self._hand_order()]

    def move(self, action: int) -> Move:
        name = self.state.game.action_names[action]
        verb, _, rest = name.partition(" ")
        if verb == "dial":
            return Move(name, f"Dial {rest}", spots=("dial",), family="Move the dial, from 0 to 100")
        if verb == "side":
            return Move(name, " \u2013 ".join(self._position(None)["card"][int(rest)]), spots=(name,))
        if verb == "clue":
            return next((move for move in self.moves() if move.action == name), Move(name, "A clue of its own"))
        if verb == "heckle":
            return Move(name, "Stay there!" if rest == "stay" else f"{rest.capitalize()}!")
        towards = self._position(None)["spectrum"][rule_words.CALLS.index(name)]
        return Move(name, f"{name.capitalize()} of the dial", effect=f"towards {towards}")

    def blocked(self) -> list[Move]:
        if self._stage != "clue" or self.conversation.free_clues:
            return []
        numeric = [self.names[seat] for seat in sorted(self.conversation.numeric)]
        why = advice.why_no_typing(numeric)
        return [Move("say", "Type a clue of your own", effect=why)]

    def advice(self) -> str:
        is_in_order = self._stage == "clue" and self._hand_order() and not self.hides_order
        return advice.for_the_mover(self._position(None)) + " Those nearest to it come first." * bool(is_in_order)

    def repeated(self) -> str:
        return self.conversation.repeated()

    def period(self) -> str:
        return f"Turn {self.state.record.turn}"

    def typing(self) -> str:
        if self._stage == "clue":
            return "clue" * self.conversation.free_clues
        return "remark" * (self._stage != "side")

    def news(self) -> str:
        if not (self._reveals and self._is_between_turns()):
            return ""
        votes = [action for _, action, _ in self._talk_before if action in rule_words.CALLS]
        return news.of_the_turn(self._position(None), votes)

    def has_secrets(self, seat: int) -> bool:
        return seat == self.state.record.psychic

    def suits_agents(self) -> bool:
        return self.conversation.has_readings

    def text(self, seat: int | None) -> str:
        position = self._position(seat)
        if seat not in self.people:
            return text.describe(position, seat)
        lines = [f"Wavelength, turn {position['turn']}. {text.score_line(position)}"]
        if len(position["scores"]) > 1:
            lines.append(f"You are on team {seat % 2}, and team {position['psychic'] % 2} is playing.")
        known = {
            "Spectrum": position["spectrum"] and text.spectrum_line(position["spectrum"]),
            "Target": position["target"],
            "Clue": position["clue"],
            "Dial": position["clue"] and position["dial"],
        }
        lines += [f"{label}: {value}" for label, value in known.items() if value is not None]
        return "\n".join(map(printable, lines))

    def picture(self, seat: int | None) -> str:
        position = self._position(seat)
        talk = self._talk_before if self._is_between_turns() else self.conversation.talk
        said = [(speaker, _told(action, remark)) for speaker, action, remark in talk]
        return pictures.draw(position, said, self.names, self._hand_order())

    def panels(self, seat: int | None) -> list[str]:
        return phone.panels(self._position(seat), self.names)

    def result(self) -> str:
        position = self._position(None)
        was_tie_break = position["tie_break"] and not position["truncated"]
        return text.result(position) + " The tie-break decided it." * bool(was_tie_break)

    def breakdown(self) -> list[list[str]]:
        teams = range(self.state.game.num_teams)
        rows = [["Turn", "Clue", "Target", "Dial", *(f"Team {team}" if teams[1:] else "Points" for team in teams)]]
        if teams[1:]:
            rows.append(["Start", "", "", "", "0", str(rule_words.SECOND_TEAM_START)])
        for turn, reveal in enumerate(self._reveals, 1):
            points = (reveal["points" if team == reveal["team"] else "rival_points"] for team in teams)
            rows.append([str(turn), reveal["clue"], f"{reveal['target']:g}", str(reveal["dial"]), *map(str, points)])
        return [*rows, ["Total", "", "", "", *(str(self.state.scores()[team]) for team in teams)]]


def _told(action: str, remark: str) -> str:
    verb, _, rest = action.partition(" ")
    return _TOLD[verb].format(rest) + (f": “{remark}”" if remark else "")
