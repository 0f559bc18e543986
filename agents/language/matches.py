"""Playing a referee's games in words, each at its own pace."""

import contextlib
import dataclasses
import threading
import time
from collections.abc import Callable, Sequence

import numpy as np

from agents.language.endpoint import EndpointError
from agents.language.limits import CONCURRENCY, concurrently
from agents.language.transcript import OCCASION, Occasion, Reply
from tabletop.core.asking import PlayerError, blaming
from tabletop.core.game import Game
from tabletop.core.matches import Matches, Question
from tabletop.core.players import Player
from tabletop.language.conversation import Conversation, Said
from tabletop.language.speaking import in_words, propose


def check_field(game: Game, players: Sequence[Player]) -> bool:
    """Whether any of them plays in words. Players that could not all sit at this game raise `InputError`."""
    speaking = [in_words(player) for player in players]
    if any(speaking) or game.needs_words:
        numeric_seats = () if all(speaking) else range(game.num_players)
        game.conversation(game.new(0)).seat(numeric_seats)
    return any(speaking)


def play_in_words(
    matches: Matches,
    streams: Sequence[np.random.Generator],
    occasion: Occasion,
    *,
    labels: Sequence[str],
    numbers: Sequence[int],
    on_finish: Callable[[int], object] = lambda row: None,
) -> None:
    """Give each game under way a thread. What is played does not depend on how many there are.

    Args:
        matches: The games, and their referee.
        streams: Random numbers for each game.
        occasion: The transcript and the limits.
        labels: Of the players, in the transcript.
        numbers: Of the games, in the transcript.
        on_finish: Called with the row of each game that ends, for one game at a time.
    """
    stop = threading.Event()
    one_at_a_time = threading.Lock()  # neither the referee nor a numeric player is safe in threads

    def decide(row: int, move: int, conversation: Conversation) -> Said:
        mover = int(matches.movers(np.array([row]))[0])
        player = matches.players[mover]
        now = dataclasses.replace(occasion, game=numbers[row], game_id=int(matches.ids[row]), move=move)
        with contextlib.nullcontext() if in_words(player) else one_at_a_time:
            matches.questions[row] = Question(mover, time.monotonic())
            with blaming("a player"):
                now = dataclasses.replace(now, player=labels[mover])
                OCCASION.set(now)
                said = propose(player, conversation, streams[row], strict=False)
                if said.words:
                    said = _read(conversation, said, now.for_reader())
        del matches.questions[row]
        return said

    def play(row: int) -> None:
        state = matches.state(row)
        conversation = matches.game.conversation(state)
        conversation.seat(_numeric_seats(matches, row))
        move = 0
        while not (state.is_over or stop.is_set()):
            move += 1
            seat = state.seat
            try:
                said = decide(row, move, conversation)
            except PlayerError as error:
                error.row = row
                raise
            conversation.apply(said)
            with one_at_a_time:
                _note(matches, row, move, seat, said)
                if state.is_over:
                    on_finish(row)

    own_limits = [getattr(player, "concurrency", CONCURRENCY) for player in matches.players if in_words(player)]
    limit = occasion.limits.concurrency or min(own_limits, default=1)
    concurrently(play, len(streams), limit, stop)


def _note(matches: Matches, row: int, move: int, seat: int, said: Said) -> None:
    action = matches.game.action_id(said.action)
    matches.note(np.array([row]), np.array([seat]), np.array([action]))
    if said.words:
        matches.words[row][move] = said.words
    if said.place is not None:
        matches.places[row][move] = said.place
    if said.fallback:
        matches.fallbacks[row][move] = said.fallback


def _numeric_seats(matches: Matches, row: int) -> list[int]:
    is_numeric = [not in_words(matches.players[player]) for player in matches.line_ups[row]]
    seats = range(matches.game.num_players)
    if matches.by_role:  # roles go round the table, so a numeric player of any role comes to every seat
        return [seat for seat in seats if any(is_numeric)]
    return [seat for seat in seats if is_numeric[seat % len(is_numeric)]]


def _read(conversation: Conversation, said: Said, occasion: Occasion) -> Said:
    """A model logs its own replies. A function may cost as much, or answer otherwise next time, so it is logged too."""
    OCCASION.set(occasion)
    is_function = any(map(callable, conversation.state.game.live_options.values()))
    recalled = occasion.recall(said.words) if is_function else None
    if recalled:
        return said._replace(place=float(recalled.text))
    try:
        said = conversation.read(said)
    except EndpointError as error:
        raise PlayerError("a player", f"gave a clue on which the reader failed: {error}") from error
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error)[:500]}"
        raise PlayerError("a player", f"gave a clue on which the reader failed: {cause}") from error
    if is_function and said.place is not None:
        occasion.log(said.words, Reply(str(said.place)))
    return said
