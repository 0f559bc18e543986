"""The scripted team, and the value of a position to a search."""

import numpy as np

from tabletop.kit import INT, NOBODY, Record, below, record, rule
from wavelength_env.rules import actions, words
from wavelength_env.rules.cards import spectrum_on
from wavelength_env.rules.records import STATE, Board, State
from wavelength_env.rules.scoring import side_of
from wavelength_env.rules.seats import is_rival, team_of
from wavelength_env.rules.turn import apply

MIND = record(
    caution=np.float64,  # what a clue's spread counts for, beside its distance from the target
    doubt=np.float64,  # how fast a reading's weight falls with its distance from a dial that others have agreed on
    pride=np.float64,  # added to the weight of its own reading, where another's is 1
    margin=INT,  # its final dial is at least this far from either end
    wobble=INT,  # its dial is off by up to this, and its heckles are random
    team=INT,
    turn=INT,
    line=(STATE, 1),
)
Mind = Record
_WIDE_GAP = 30  # in dial units. Doubt adds weight to a reading that is nearer than this to the dial

STYLES: dict[str, dict[str, float]] = {
    "": {},
    "careful": {"caution": 0.15, "margin": 9, "doubt": 0.7},
    "stubborn": {"caution": 0.05, "pride": 2},
    "meek": {"caution": 0.4, "margin": 13, "pride": -0.5},
    "wary": {"margin": 6, "doubt": 1.5},
    "sloppy": {"wobble": 6},
}


@rule
def heuristic(state: State, board: Board, mind: Mind) -> int:
    if state.stage == words.CHOOSING_SIDE:
        return actions.SIDE + (plainer_side(state, board) if mind.caution else below(state.stream, 2))
    if state.stage == words.GIVING_CLUE:
        return actions.CLUE + best_clue(state, board, mind.caution)
    if state.stage == words.VOTING:
        return actions.VOTE + side_of(state.dial, state.seats[state.to_move].reading)
    if is_rival(state, board, state.to_move):
        return actions.HECKLE + (below(state.stream, len(words.HECKLES)) if mind.wobble else words.STAY)
    slip = below(state.stream, 2 * mind.wobble + 1) - mind.wobble if mind.wobble else 0
    margin = mind.margin * (state.stage == words.SETTING_DIAL)
    return actions.DIAL + min(max(running_mean(state, board, mind) + slip, margin), words.DIAL_END - margin)


@rule
def plainer_side(state: State, board: Board) -> int:
    first, second = spectrum_on(board, state.card, 0), spectrum_on(board, state.card, 1)
    return int(board.spectra[second].mean_spread < board.spectra[first].mean_spread)


@rule
def best_clue(state: State, board: Board, caution: float) -> int:
    """With no caution that is the first, since the hand is sorted."""
    best, least = 0, np.inf
    for place in range(state.hand_count if caution else 1):
        held = state.hand[place]
        error = (held.reading - state.target) ** 2 + caution * board.clues[held.clue].spread ** 2
        if error < least:
            best, least = place, error
    return best


@rule
def running_mean(state: State, board: Board, mind: Mind) -> int:
    """The dial is taken for the mean reading of those who have moved it. Each adds its own reading once."""
    own = state.seats[state.to_move]
    if own.dial != words.NONE:
        return state.dial
    heard = 0
    for seat in range(board.num_players):
        heard += int(state.seats[seat].dial != words.NONE)
    reading = own.reading / words.TENTHS
    doubt = mind.doubt * (heard > 1)
    weight = (1 + mind.pride) * (1 + doubt) / (1 + doubt * ((reading - state.dial) / _WIDE_GAP) ** 2)
    return int((heard * state.dial + weight * reading) / (heard + weight) + 0.5)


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
