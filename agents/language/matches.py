"""Playing a list of games in words, each at its own pace."""

import contextlib
import dataclasses
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from agents.language.endpoint import EndpointError
from agents.language.limits import CONCURRENCY, Limits, concurrently
from agents.language.transcript import OCCASION, Occasion, Reply, Transcript
from tabletop.core.asking import PlayerError, blaming
from tabletop.core.game import Game
from tabletop.core.matches import Outcomes
from tabletop.core.players import Player
from tabletop.core.state import State
from tabletop.language.conversation import Conversation, Said
from tabletop.language.speaking import in_words, propose

READER = "(reader)"  # in the transcript, in place of a player's label


def check_field(game: Game, players: Sequence[Player]) -> bool:
    """Whether any of them plays in words. Players that could not all sit at this game raise `InputError`."""
    speaking = [in_words(player) for player in players]
    if any(speaking) or game.needs_words:
        game.conversation(game.new(0)).seat(() if all(speaking) else range(game.num_players))
    return any(speaking)


class SpokenMatches:
    """Like `Matches`, with a thread for each game under way. What is played does not depend on how many there are."""

    def __init__(
        self,
        game: Game,
        players: Sequence[Player],
        deals: np.ndarray,
        *,
        first_id: int,
        labels: Sequence[str],
        numbers: np.ndarray,
        transcript: Transcript,
        limits: Limits,
        on_finish: Callable[[], object] | None = None,
    ) -> None:
        self._game, self._players, self._deals, self._first_id = game, players, deals, int(first_id)
        self._labels, self._numbers, self._on_finish = labels, numbers, on_finish
        self._occasion = Occasion(transcript, limits)
        self._habits: Any = game.habits
        self._moves: list[list[Said]] = [[] for _ in deals]
        self._questions: dict[int, tuple[int, float]] = {}  # by row: who is being asked, and since when
        self._one_at_a_time = threading.Lock()  # for numeric players, which need not be safe in threads
        self.outcomes = Outcomes(*np.zeros((2, len(deals), game.num_players)))
        self.finished, self.truncated = np.zeros((2, len(deals)), np.bool_)
        self.counts = np.zeros((len(deals), game.num_teams, len(self._habits.COUNTS) if self._habits else 0), np.int64)
        self.culprit = 0, 0  # after a `PlayerError`: the index of its player, and its game

    @property
    def asking(self) -> tuple[int, float] | None:
        """The player that has been waited for longest, and since when."""
        return min(self._questions.copy().values(), key=lambda question: question[1], default=None)

    def play(self, line_ups: np.ndarray, rng: np.random.Generator, *, by_role: bool = False) -> None:
        """`line_ups[i, team]` is the index of a player, or with `by_role` `line_ups[i, role]`, for every team."""
        streams, stop = rng.spawn(len(line_ups)), threading.Event()
        own_limits = [getattr(player, "concurrency", CONCURRENCY) for player in self._players if in_words(player)]
        limit = self._occasion.limits.concurrency or min(own_limits, default=1)
        try:
            concurrently(
                lambda row: self._play(row, line_ups[row], streams[row], by_role, stop), len(streams), limit, stop
            )
        except PlayerError as error:
            row = error.row or 0
            self.culprit = self._questions[row][0], row
            raise
        finally:
            self._questions.clear()

    def actions(self, row: int) -> list[str]:
        """The moves of one game so far."""
        return [said.action for said in self._moves[row]]

    def words(self, row: int) -> dict[int, str]:
        return {move: said.words for move, said in enumerate(self._moves[row], 1) if said.words}

    def places(self, row: int) -> dict[int, float]:
        return {move: said.place for move, said in enumerate(self._moves[row], 1) if said.place is not None}

    def _play(
        self, row: int, line_up: np.ndarray, rng: np.random.Generator, by_role: bool, stop: threading.Event
    ) -> None:
        game, only = self._game, np.zeros(1, np.int64)
        state = State(game, game.new(int(self._deals[row])).data, self._first_id + row)
        conversation, records = game.conversation(state), game.engine.records(state.data[None])
        conversation.seat(self._numeric_seats(line_up, by_role))
        while not state.is_over:
            if stop.is_set():
                return
            seat = state.seat
            part = self._habits.role(records, only)[0] if by_role else seat
            said = self._move(row, int(line_up[part % len(line_up)]), conversation, rng)
            conversation.apply(said)
            self._moves[row].append(said)
            if self._habits:
                self._habits.count(
                    self.counts[row : row + 1], records, only, only + seat, only + game.action_id(said.action)
                )
        self.outcomes.scores[row], self.outcomes.win_shares[row] = state.scores(), state.win_shares()
        self.truncated[row], self.finished[row] = state.is_truncated, True
        if self._on_finish:
            self._on_finish()

    def _numeric_seats(self, line_up: np.ndarray, by_role: bool) -> list[int]:
        """Roles go round the table, so a numeric player of any role comes to every seat."""
        is_numeric = [not in_words(self._players[index]) for index in line_up]
        seats = range(self._game.num_players)
        return [seat for seat in seats if (any(is_numeric) if by_role else is_numeric[seat % len(line_up)])]

    def _move(self, row: int, index: int, conversation: Conversation, rng: np.random.Generator) -> Said:
        player, move = self._players[index], len(self._moves[row]) + 1
        occasion = dataclasses.replace(
            self._occasion, game=int(self._numbers[row]), game_id=self._first_id + row, move=move
        )
        with contextlib.nullcontext() if in_words(player) else self._one_at_a_time, self._waiting(row, index):
            OCCASION.set(dataclasses.replace(occasion, player=self._labels[index]))
            said = propose(player, conversation, rng, strict=False)
            return _read(conversation, said, dataclasses.replace(occasion, player=READER)) if said.words else said

    @contextlib.contextmanager
    def _waiting(self, row: int, index: int) -> Iterator[None]:
        """A question that fails stays open, to name the culprit."""
        self._questions[row] = index, time.monotonic()
        try:
            with blaming("a player"):
                yield
        except PlayerError as error:
            error.row = row
            raise
        self._questions.pop(row, None)


def _read(conversation: Conversation, said: Said, occasion: Occasion) -> Said:
    """A model logs its own replies. A function may cost as much, or answer otherwise next time, so it is logged too."""
    OCCASION.set(occasion)
    is_function = any(map(callable, conversation.state.game.live_options.values()))
    if is_function and (recalled := occasion.recall(said.words)):
        return said._replace(place=float(recalled.text))
    try:
        said = conversation.read(said)
    except Exception as error:
        cause = error if isinstance(error, EndpointError) else f"{type(error).__name__}: {str(error)[:500]}"
        raise PlayerError("a player", f"gave a clue on which the reader failed: {cause}") from error
    if is_function and said.place is not None:
        occasion.log(said.words, Reply(str(said.place)))
    return said
