"""What a seat sees, with the seats counted on from its own. Nothing in it tells a guesser which clue was given."""

import numpy as np

from tabletop.kit import NOBODY, Record, amount, bounded, group, inlined_rule, rule
from wavelength_env.rules import words
from wavelength_env.rules.cards import spectrum_on
from wavelength_env.rules.records import Board, State
from wavelength_env.rules.seats import is_coop, is_rival, seat_after, team_of

_BIN_WIDTH = 50
_FLAG, _SIGN = bounded(), bounded(signed=True)
_PLACE, _SPREAD = bounded(words.RIGHT_END), amount(220)
_POINT = group(known=_FLAG, at=_PLACE, near=bounded(_BIN_WIDTH).each(range(0, words.DIAL_END + 1, 5)))
_PSYCHIC, _TEAMMATE, _RIVAL = range(3)

OBSERVATION = group(
    role=_FLAG.each(("psychic", "teammate", "rival")),
    stage=_FLAG.each(words.STAGES),
    talk_round=bounded(words.MAX_TALK_ROUNDS),
    progress=_FLAG,
    own_score=amount(10),
    rival_score=amount(10),
    lead=amount(3, signed=True),
    cards_left=amount(4),
    tie_break=bounded(2),
    reading=_POINT,
    dial=_POINT,
    reading_from_dial=amount(100, signed=True),
    seats=group(
        team=_SIGN,
        psychic=_FLAG,
        to_move=_FLAG,
        has_dialled=_FLAG,
        dial=bounded(words.DIAL_END),
        has_heckled=_FLAG,
        heckle=bounded(words.STAY, signed=True),
        vote=_SIGN,
    ).each(range(words.MAX_SEATS)),
    last_turn=group(
        team=_SIGN,
        target=_PLACE,
        dial=bounded(words.DIAL_END),
        call=_SIGN,
        points=bounded(words.CENTRE_POINTS),
        rival_points=_FLAG,
    ),
    side_spreads=_SPREAD.each(range(2)),
    target=_POINT,
    hand_count=bounded(words.MAX_HAND),
    given_code=bounded(words.MAX_HAND),
    hand=group(reading=_PLACE, from_target=amount(50, signed=True), spread=_SPREAD).each(range(words.MAX_HAND)),
).whole(but=["progress"])


@inlined_rule
def observe(state: State, board: Board, seat: int, out: Record) -> None:
    team = team_of(board, seat)
    out.role[_PSYCHIC if seat == state.psychic else _RIVAL if is_rival(state, board, seat) else _TEAMMATE] = 1
    out.stage[state.stage] = state.to_move != NOBODY
    out.talk_round, out.progress = state.talk_round, state.turn / board.max_turns
    out.own_score, out.rival_score = state.scores[team], state.scores[1 - team]
    out.lead = state.scores[team] - (words.COOP_POINTS_TO_WIN if is_coop(board) else state.scores[1 - team])
    out.cards_left, out.tie_break = state.cards_left, state.tie_break
    observe_point(state.dial * words.TENTHS, out.dial)
    if state.stage > words.GIVING_CLUE:
        observe_point(state.seats[seat].reading, out.reading)
        out.reading_from_dial = state.seats[seat].reading - state.dial * words.TENTHS
    observe_seats(state, board, seat, out.seats)
    if state.last_turn.team != words.NONE:
        observe_reveal(state.last_turn, team, out.last_turn)
    if seat == state.psychic:
        observe_secrets(state, board, out)


@inlined_rule
def observe_point(place: int, out: Record) -> None:
    """A place on the dial as a number, and shared between the two bins on either side of it."""
    out.known, out.at = 1, place
    lower = min(place, words.RIGHT_END - 1) // _BIN_WIDTH
    past = place - lower * _BIN_WIDTH
    out.near[lower], out.near[lower + 1] = _BIN_WIDTH - past, past


@rule
def signed(call: int) -> int:
    return int(call == words.RIGHT) - int(call == words.LEFT)


@inlined_rule
def observe_seats(state: State, board: Board, seat: int, out: np.ndarray) -> None:
    other = seat
    for place in range(board.num_players):
        said, seen = state.seats[other], out[place]
        seen.team = 1 if team_of(board, other) == team_of(board, seat) else -1
        seen.psychic, seen.to_move = other == state.psychic, other == state.to_move
        seen.has_dialled, seen.dial = said.dial != words.NONE, max(said.dial, 0)
        seen.has_heckled = said.heckle != words.NONE
        seen.heckle = (said.heckle - words.STAY) * (said.heckle != words.NONE)
        seen.vote = signed(said.vote)
        other = seat_after(board, other)


@inlined_rule
def observe_reveal(reveal: Record, team: int, out: Record) -> None:
    out.team = 1 if reveal.team == team else -1
    out.target, out.dial, out.call = reveal.target, reveal.dial, signed(reveal.call)
    out.points, out.rival_points = reveal.points, reveal.rival_points


@inlined_rule
def observe_secrets(state: State, board: Board, out: Record) -> None:
    if state.stage == words.CHOOSING_SIDE:
        for side in range(2):
            out.side_spreads[side] = board.spectra[spectrum_on(board, state.card, side)].mean_spread
        return
    observe_point(state.target, out.target)
    out.hand_count, out.given_code = state.hand_count, state.given + 1
    for place in range(state.hand_count):
        held, seen = state.hand[place], out.hand[place]
        seen.reading, seen.from_target = held.reading, held.reading - state.target
        seen.spread = board.clues[held.clue].spread
