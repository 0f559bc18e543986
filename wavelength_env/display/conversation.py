"""A game played in words: typed clues and remarks, on top of a numeric state."""

import re
from collections.abc import Collection

import numpy as np

from tabletop import kit
from tabletop.kit import DefaultPlace, InputError, Record, Said, State, answer_in
from wavelength_env.clues.typed import check_characters, check_language, check_typed_clue, tidy
from wavelength_env.display import advice, prompts, text
from wavelength_env.display.prompts import Talk
from wavelength_env.display.replies import SAY, check_echo, clue_in, with_verb
from wavelength_env.reader import NO_PLACE, checked_place, give_readings
from wavelength_env.rules import words

STAND_IN = "clue 0"  # what the state plays for a typed clue


class Conversation(kit.Conversation):
    """A typed clue is the action `STAND_IN` with words. Its readings mean something only once a reader has placed it.

    Attributes:
        talk: This turn's public moves: the seat, the action and its remark.
        has_readings: Whether numeric players have something to go by in this turn.
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.talk = _latest_talk(state.record, state.game.num_players)
        self.has_readings = True
        self._typed = ""
        self._typed_last_turn = ""

    def seat(self, numeric: Collection[int], language: str = "en") -> None:
        check_language(language)
        self.state.game.reader  # noqa: B018 (a model with no endpoint is refused now, and not at the first clue)
        super().seat(numeric, language)

    @property
    def free_clues(self) -> bool:
        """Whether the psychic may type a clue."""
        return self.takes_words and (not self.numeric or "reader" in self.state.game.live_options)

    @property
    def _is_clue_due(self) -> bool:
        return bool(self.state.record.stage == words.GIVING_CLUE)

    def position(self, seat: int | None) -> text.Position:
        """`State.to_dict()` with the typed clues in it, less what `seat` may not know."""
        position = self.state.game.position(self.state.record, seat, self.public)
        if self._typed:
            position |= {"clue": self._typed, "readings": position["readings"] if self.has_readings else None}
        if self._typed_last_turn:
            position["last_turn"] |= {"clue": self._typed_last_turn}
        return position

    def hand_order(self) -> list[int]:
        """The places of the hand, shuffled. The order depends only on what the psychic knows."""
        record = self.state.record
        clues = [] if self.state.game.needs_words else record.hand["clue"][: record.hand_count].tolist()
        return np.random.default_rng([record.turn, abs(record.target), *clues]).permutation(len(clues)).tolist()

    def _offered(self) -> dict[str, int]:
        """By the action that the prompt gives for it, each clue's place in the hand."""
        places = sorted(self.hand_order()) if self.listing == "plain" else self.hand_order()
        return {f"clue {row if self.listing == 'renumbered' else place}": place for row, place in enumerate(places)}

    def _offered_words(self, position: text.Position) -> dict[str, str]:
        return {action: position["hand"][place]["clue"] for action, place in self._offered().items()}

    def rules(self) -> str:
        return prompts.COOP_RULES if self.state.game.num_teams == 1 else prompts.TEAM_RULES

    def prompt(self, seat: int) -> str:
        position = self.position(seat)
        lines = [prompts.heading(position, seat), self.rules(), *prompts.facts(position, self.talk)]
        if position["to_move"] is None:
            lines.append(text.result(position))
        elif position["to_move"] != seat:
            lines.append(f"Waiting for player_{position['to_move']}.")
        else:
            lines += [self.how_to_reply, *self._choices(position)]
        return "\n".join(lines)

    def _choices(self, position: text.Position) -> list[str]:
        if position["stage"] == "side":
            return prompts.sides(position)
        if position["stage"] == "clue":
            return prompts.clues(self._offered_words(position), self.free_clues)
        return prompts.guess(position, self.takes_words)

    def describe(self) -> str:
        return text.describe(self.position(None), None)

    def is_formality(self) -> bool:
        return False  # a psychic with one clue in hand may still type another

    def repeated(self) -> str:
        """A lone guesser has nobody to talk it over with."""
        position = self.position(self.state.seat)
        dial = position["dials"][self.state.seat]
        if dial is None or not advice.guesses_alone(position):
            return ""
        return f"dial {dial}"

    def needs_words(self) -> bool:
        return self._is_clue_due and bool(self.state.game.needs_words)

    def legal_replies(self) -> str:
        if self.needs_words():
            return f"'{SAY} TEXT'"
        return super().legal_replies() + f", or '{SAY} TEXT'" * (self._is_clue_due and self.free_clues)

    def understand(self, reply: str) -> Said:
        said = self._clue_in(reply) if self._is_clue_due else self._action_in(reply)
        self.check(said)
        return said

    def _action_in(self, reply: str) -> Said:
        try:
            action, remark = self.find(reply)
        except InputError:
            if not self.state.is_over and isinstance(reply, str) and re.match(rf"\W*{SAY}\b", reply, re.IGNORECASE):
                cause = "only the psychic gives a clue, after choosing a side"
                raise InputError(f"'{SAY}' is illegal now: {cause}; legal: {self.legal_replies()}") from None
            raise
        if self.state.record.stage == words.CHOOSING_SIDE:
            check_echo(remark, text.spectrum_line(self.position(None)["card"][int(action[-1])]))
            return Said(action)
        return Said(action, tidy(remark) if self.takes_words else "")

    def _clue_in(self, reply: str) -> Said:
        position = self.position(None)
        hand = self._offered_words(position)
        if isinstance(reply, str):
            reply = with_verb(answer_in(reply), hand)
        action, rest = self.find(reply, SAY)
        if action == SAY:
            return Said(STAND_IN, clue_in(rest, position["target"]))
        if not hand:
            raise InputError(f"this deck has no clues, so there is no hand; legal: {self.legal_replies()}")
        check_echo(rest, hand[action])
        return Said(f"clue {self._offered()[action]}")

    def check(self, said: Said) -> None:
        super().check(Said(said.action))
        typed = tidy(said.words)
        if said.place is not None and not (typed and self._is_clue_due):
            raise InputError("only a typed clue has a place on the dial")
        if typed and self._is_clue_due:
            self._check_clue(said.action, typed)
        elif typed and self.state.seat == self.state.record.psychic:
            raise InputError("the psychic may not add a remark")
        else:
            check_characters("remark", typed)

    def _check_clue(self, action: str, clue: str) -> None:
        if action != STAND_IN:
            raise InputError(f"a typed clue goes with the action {STAND_IN!r}, not {action!r}")
        if not self.free_clues:
            cause = "at a table with a numeric player, unless the option reader places the clue"
            raise InputError(f"'{SAY}' is refused {cause}: give a clue from the hand; legal: {self.legal_replies()}")
        check_characters("clue", clue)
        if self.judges_words:
            check_typed_clue(clue, *self._ends(), self.language)

    def _ends(self) -> tuple[str, str]:
        return self.state.game.ends(self.state.record.spectrum)

    def read(self, said: Said) -> Said:
        self.check(said)
        clue = tidy(said.words)
        reader = self.state.game.reader if clue and self._is_clue_due else None
        if reader is None:
            return said
        place = checked_place(reader(*self._ends(), clue), "the reader must return")
        if place is NO_PLACE:
            return DefaultPlace(said.action, said.words, float(words.DIAL_START))
        return said._replace(place=place)

    def apply(self, said: Said) -> None:
        self.check(said)
        record = self.state.record
        seat = self.state.seat
        turn = record.turn
        is_psychic = seat == record.psychic
        typed = tidy(said.words)
        place = None if said.place is None else checked_place(said.place, "a clue's place must be")
        self.state.play(said.action)
        if place is not None:
            give_readings(record, self.state.game.num_players, place)
        if is_psychic:
            self._typed = typed
            self.has_readings = not typed or place is not None
        else:
            self.talk = [*self.talk, (seat, said.action, typed)]
        if self.state.is_over:
            self._typed_last_turn = self._typed
        elif record.turn != turn:
            self.talk = []
            self._typed_last_turn = self._typed
            self._typed = ""
            self.has_readings = True


def _latest_talk(record: Record, seats: int) -> Talk:
    """For a conversation that begins in mid-turn. A state keeps only each seat's latest dial, heckle and vote."""
    if record.stage <= words.GIVING_CLUE:
        return []
    talk: Talk = []
    votes: Talk = []
    for step in range(1, seats):
        latest = record.seats[seat := int(record.psychic + step) % seats]
        if latest.dial != words.NONE:
            talk.append((seat, f"dial {latest.dial}", ""))
        if latest.heckle != words.NONE:
            talk.append((seat, f"heckle {words.HECKLES[latest.heckle]}", ""))
        if latest.vote != words.NONE:
            votes.append((seat, words.CALLS[latest.vote], ""))
    return talk + votes
