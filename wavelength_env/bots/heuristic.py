"""The scripted team, and the value of a position to a search."""

from tabletop.kit import INT, NOBODY, Record, below, record, rule
from wavelength_env.rules import actions, words
from wavelength_env.rules.records import STATE, Board, State
from wavelength_env.rules.scoring import side_of
from wavelength_env.rules.seats import is_rival, team_of
from wavelength_env.rules.turn import apply

MIND = record(team=INT, turn=INT, line=(STATE, 1))
Mind = Record


@rule
def heuristic(state: State, board: Board, mind: Mind) -> int:
    if state.stage == words.CHOOSING_SIDE:
        return actions.SIDE + below(state.stream, 2)
    if state.stage == words.GIVING_CLUE:
        return actions.CLUE  # the nearest, since the hand is sorted
    if state.stage == words.VOTING:
        return actions.VOTE + side_of(state.dial, state.seats[state.to_move].reading)
    if is_rival(state, board, state.to_move):
        return actions.HECKLE + words.STAY
    return actions.DIAL + running_mean(state, board)


@rule
def running_mean(state: State, board: Board) -> int:
    """The dial is taken for the mean reading of those who have moved it. Each adds its own reading once."""
    own = state.seats[state.to_move]
    if own.dial != words.NONE:
        return state.dial
    heard = 0
    for seat in range(board.num_players):
        heard += int(state.seats[seat].dial != words.NONE)
    return int((heard * state.dial + own.reading / words.TENTHS) / (heard + 1) + 0.5)


@rule
def prepare(state: State, board: Board, mind: Mind, seat: int) -> None:
    mind.team, mind.turn = team_of(board, seat), state.turn


@rule
def evaluate(state: State, board: Board, mind: Mind) -> float:
    """The team's lead once scripted play has finished the turn. A card in co-op is worth about 2 points."""
    mind.line[0] = state
    line = mind.line[0]
    while line.turn == mind.turn and line.to_move != NOBODY:
        apply(line, board, heuristic(line, board, mind))
    return line.scores[mind.team] - line.scores[1 - mind.team] + 2.0 * line.cards_left
