"""The psychic's part of a turn: the side, the target, the hand and the clue."""

from tabletop.kit import Record, below, rule, sort_by
from wavelength_env.rules import words
from wavelength_env.rules.cards import spectrum_on
from wavelength_env.rules.readings import GUESSER_NOISE, PSYCHIC_NOISE, read
from wavelength_env.rules.records import Board, State


@rule
def choose_side(state: State, board: Board, side: int) -> None:
    state.spectrum = spectrum_on(board, state.card, side)
    state.target = words.LOWEST_TARGET + below(state.stream, words.HIGHEST_TARGET - words.LOWEST_TARGET + 1)
    deal_hand(state, board)
    sort_hand(state)


@rule
def empty_hand(state: State) -> None:
    state.hand_count = 0
    for place in range(words.MAX_HAND):
        state.hand[place].clue = state.hand[place].reading = 0


@rule
def place_in_hand(state: State, clue: int, count: int) -> int:
    found = words.NONE
    for place in range(count):
        found = place if state.hand[place].clue == clue else found
    return found


@rule
def deal_hand(state: State, board: Board) -> None:
    """Floyd's way of drawing without replacement, whose cost does not grow with the spectrum."""
    spectrum = board.spectra[state.spectrum]
    state.hand_count = min(board.hand_size, spectrum.num_clues)
    drawn = 0  # a bit for each clue, which saves searching the hand unless the spectrum has over 32
    for place in range(state.hand_count):
        last = spectrum.num_clues - state.hand_count + place
        number = below(state.stream, last + 1)
        is_held = drawn >> (number & 31) & 1 == 1
        if spectrum.num_clues > 32:
            is_held = place_in_hand(state, spectrum.first_clue + number, place) != words.NONE
        number = last if is_held else number
        drawn |= 1 << (number & 31)
        state.hand[place].clue = clue = spectrum.first_clue + number
        state.hand[place].reading = read(state.stream, board.clues[clue], PSYCHIC_NOISE)


@rule
def distance(held: Record, target: int) -> int:
    return abs(held.reading - target)


@rule
def sort_hand(state: State) -> None:
    """The reading nearest to the target comes first."""
    sort_by(state.hand, state.hand_count, distance, state.target)


@rule
def give_clue(state: State, board: Board, place: int) -> None:
    state.given = place
    for seat in range(board.num_players):
        state.seats[seat].reading = read(state.stream, board.clues[state.hand[place].clue], GUESSER_NOISE)
    state.seats[state.psychic].reading = state.hand[place].reading
