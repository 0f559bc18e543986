"""Wavelength as people follow it. A person goes by the words, and so is shown no readings."""

from tabletop.kit import InputError, Move, Scene, State, printable
from wavelength_env.display import introduction, pictures, text
from wavelength_env.display.conversation import Conversation
from wavelength_env.display.text import Position
from wavelength_env.rules import words as rule_words

_TYPED_CLUE = "clue 0"  # the action that stands for a clue in the psychic's own words
_TOLD = {"dial": "Move the dial to {}", "heckle": "Heckle, {}", "left": "Vote left", "right": "Vote right"}
_ADVICE = {
    ("side", "psychic"): "You are the psychic. Choose the side of the card that you would rather give a clue for.",
    ("clue", "psychic"): "Give a clue that lies where the target does. Those nearest to it come first.",
    ("talk", "teammate"): "Where does the clue lie between the two ends? Show your team, with the dial.",
    ("talk", "rival"): "The other team is guessing. Heckle them, honestly or not: it changes nothing.",
    ("final", "teammate"): "Set your team's final dial. The nearer to the target, the more points.",
    ("vote", "rival"): "Is the target to the left or the right of their dial? The right call scores 1.",
}


class WavelengthScene(Scene):
    modes, help = introduction.MODES, introduction.HELP

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._conversation = Conversation(state)
        self._reveals: list[Position] = []
        self._talk_before: list[tuple[int, str, str]] = []  # of the turn just scored
        self._is_typed = False  # whether this turn's clue is

    @property
    def _stage(self) -> str:
        return rule_words.STAGES[self.state.record.stage]

    def _is_between_turns(self) -> bool:
        return self.state.is_over or self._stage == "side"

    def _position(self, seat: int | None) -> Position:
        position = self._conversation.position(seat)
        if seat not in self.people:
            return position
        return position | {"readings": None, "hand": [held | {"reading": None} for held in position["hand"]]}

    def _play(self, action: str, words: str) -> None:
        is_clue, talk = self._stage == "clue", self._conversation.talk
        if is_clue and words and action != _TYPED_CLUE:
            raise InputError(f"a typed clue goes with the action {_TYPED_CLUE!r}, not {action!r}")
        if is_clue and words and not self.typing():
            raise InputError("a typed clue needs people in every seat: agents can read only the deck's clues")
        self._conversation.play(f"say {words}" if is_clue and words else f"{action}: {words}")
        self._is_typed = bool(words) if is_clue else self._is_typed and not self._is_between_turns()
        if self._is_between_turns():
            self._talk_before = talk
            self._reveals.append(self._position(None)["last_turn"])

    def narrate(self, action: str, words: str = "") -> str:
        """Which side and which place in the hand were chosen stay secret."""
        stage = self._stage
        self.play(action, words)
        if stage == "side":
            return f"Choose {text.spectrum_line(self._position(None)['spectrum'])}"
        if stage == "clue":
            return f"Give the clue “{self._position(None)['clue']}”"
        return _told(action, words)

    def parse(self, typed: str) -> tuple[str, str]:
        verb, _, rest = " ".join(typed.split()).partition(" ")
        if verb.lower() in ("say", "say:"):
            if not rest:
                raise InputError("'say' needs a clue after it")
            return _TYPED_CLUE, rest
        action, _, remark = " ".join(typed.split()).partition(":")
        if remark and self._stage == "clue":
            raise InputError("the psychic may not add a remark")
        return action.strip().lower(), remark.strip()

    def move(self, action: int) -> Move:
        name = self.state.game.action_names[action]
        verb, _, rest = name.partition(" ")
        if verb == "dial":
            return Move(name, f"Dial {rest}", spots=("dial",), family="Move the dial, from 0 to 100")
        if verb == "side":
            return Move(name, " \u2013 ".join(self._position(None)["card"][int(rest)]), spots=(name,))
        if verb == "clue":
            return Move(name, self._position(None)["hand"][int(rest)]["clue"], spots=(name,))
        if verb == "heckle":
            return Move(name, "Stay there!" if rest == "stay" else f"{rest.capitalize()}!")
        towards = self._position(None)["spectrum"][rule_words.CALLS.index(name)]
        return Move(name, f"{name.capitalize()} of the dial", effect=f"towards {towards}")

    def advice(self) -> str:
        return _ADVICE[self._stage, text.role(self._position(None), self.state.seat)]

    def typing(self) -> str:
        if self._stage == "clue":
            return "clue" * (len(self.people) in (0, len(self.names)))
        return "remark" * (self._stage != "side")

    def news(self) -> str:
        if not (self._reveals and self._is_between_turns()):
            return ""
        reveal = self._reveals[-1]
        team = f"Team {reveal['team']}" if reveal["call"] else "The team"
        line = f"The target was {reveal['target']:g}, and the dial {reveal['dial']}. {team} scores {reveal['points']}."
        return line + (
            f" The rivals called {reveal['call']}, and score {reveal['rival_points']}." * bool(reveal["call"])
        )

    def has_secrets(self, seat: int) -> bool:
        return seat == self.state.record.psychic

    def suits_agents(self) -> bool:
        return not self._is_typed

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
        talk = self._talk_before if self._is_between_turns() else self._conversation.talk
        said = [(speaker, _told(action, remark)) for speaker, action, remark in talk or _latest_talk(position)]
        return pictures.draw(position, said, self.names)

    def result(self) -> str:
        return text.result(self._position(None))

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


def _latest_talk(position: Position) -> list[tuple[int, str, str]]:
    """For a scene that began in mid-turn. A state keeps only each seat's latest dial, heckle and vote."""
    seats = len(position["dials"])
    order = [(position["psychic"] + step) % seats for step in range(1, seats)]
    spoken = [(seat, verb, position[f"{verb}s"][seat]) for seat in order for verb in ("dial", "heckle")]
    talk = [(seat, f"{verb} {what}", "") for seat, verb, what in spoken if what is not None]
    return talk + [(seat, position["votes"][seat], "") for seat in order if position["votes"][seat]]
