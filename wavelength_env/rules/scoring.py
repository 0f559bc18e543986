"""The wedges, the left/right call, and what follows a turn."""

from tabletop.kit import rule
from wavelength_env.rules import words
from wavelength_env.rules.records import Board, State
from wavelength_env.rules.seats import is_coop, team_of


@rule
def score(state: State, board: Board, team: int) -> int:
    return state.scores[team]


@rule
def wedge_points(dial: int, target: int) -> int:
    """A dial on a border scores the higher value."""
    wedges_out = (abs(dial * words.TENTHS - target) + words.WEDGE // 2 - 1) // words.WEDGE
    return words.CENTRE_POINTS - wedges_out if wedges_out <= 2 else 0


@rule
def side_of(dial: int, place: int) -> int:
    return words.LEFT if place < dial * words.TENTHS else words.RIGHT


@rule
def rivals_call(state: State, board: Board) -> int:
    """The majority decides, and on a tie the last vote, which is that of the seat to move."""
    balance = 0
    for seat in range(board.num_players):
        balance += int(state.seats[seat].vote == words.RIGHT) - int(state.seats[seat].vote == words.LEFT)
    if balance == 0:
        return state.seats[state.to_move].vote
    return words.RIGHT if balance > 0 else words.LEFT


@rule
def score_turn(state: State, board: Board) -> None:
    reveal = state.last_turn
    reveal.team, reveal.clue = team_of(board, state.psychic), state.hand[state.given].clue
    reveal.target, reveal.dial = state.target, state.dial
    reveal.points = wedge_points(state.dial, state.target)
    is_centre = reveal.points == words.CENTRE_POINTS
    if is_coop(board):
        reveal.points = words.COOP_CENTRE_POINTS if is_centre else reveal.points
        state.cards_left += int(is_centre) - 1
    else:
        reveal.call = rivals_call(state, board)
        reveal.rival_points = reveal.call == side_of(state.dial, state.target) and not is_centre
        state.scores[1 - reveal.team] += reveal.rival_points
    state.scores[reveal.team] += reveal.points


@rule
def next_team(state: State, board: Board) -> int:
    """The team that plays after the turn just scored, or NONE if the game has ended."""
    if is_coop(board):
        return 0 if state.cards_left else words.NONE
    team = state.last_turn.team
    own, others = state.scores[team], state.scores[1 - team]
    if state.tie_break == 1:
        state.tie_break = 2
    elif max(own, others) >= words.POINTS_TO_WIN:
        if own != others:
            return words.NONE
        state.tie_break = 1
    elif state.last_turn.points == words.CENTRE_POINTS and own < others:
        return team  # the catch-up rule
    return 1 - team
