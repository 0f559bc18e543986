"""Redrawing what a seat cannot know.

To a guesser that includes the card and the clue: a player that knew the clue could look up its position in the deck.
The draw takes the psychic to give a clue that it reads near the target, and takes no hint from the talk.
"""

from tabletop.kit import NOBODY, below, rule, uniform
from wavelength_env.rules import words
from wavelength_env.rules.cards import cards_drawn, shuffle, spectrum_on, take_unused_card, use
from wavelength_env.rules.psychic import choose_side, deal_hand, empty_hand, give_clue, place_in_hand, sort_hand
from wavelength_env.rules.readings import PSYCHIC_NOISE, likelihood, read
from wavelength_env.rules.records import Board, State

_CANDIDATES = 32  # clues weighed against a reading


@rule
def resample(state: State, board: Board, seat: int) -> None:
    reading = state.seats[seat].reading
    if seat != state.psychic:
        empty_hand(state)  # a smaller hand would leave some of the true one behind
        state.card = below(state.stream, board.num_cards)
        if state.stage == words.GIVING_CLUE:
            choose_side(state, board, below(state.stream, 2))
        elif state.stage > words.GIVING_CLUE:
            imagine_psychic(state, board, imagine_clue(state, board, reading))
    if state.stage > words.GIVING_CLUE:
        give_clue(state, board, state.given)
        state.seats[seat].reading = reading
    state.last_turn.clue = words.NONE
    drawn = cards_drawn(state, board)
    shuffle(state, board)
    use(state, state.card)
    for _ in range(drawn - 1):
        take_unused_card(state, board)


@rule
def imagine_clue(state: State, board: Board, reading: int) -> int:
    """A clue, in proportion to the chance that it is read so. Its card and spectrum go into the state."""
    chosen, total = 0, 0.0
    for _ in range(_CANDIDATES):
        face = below(state.stream, 2 * board.num_cards)
        spectrum = spectrum_on(board, face // 2, face % 2)
        clue = board.spectra[spectrum].first_clue + below(state.stream, board.spectra[spectrum].num_clues)
        weight = likelihood(board.clues[clue], reading)
        total += weight
        if uniform(state.stream) * total <= weight:
            chosen, state.card, state.spectrum = clue, face // 2, spectrum
    return chosen


@rule
def imagine_psychic(state: State, board: Board, clue: int) -> None:
    """A hand and a target for which the psychic might have given this clue."""
    deal_hand(state, board)
    place = place_in_hand(state, clue, state.hand_count)
    if place == words.NONE:
        place = below(state.stream, state.hand_count)
        state.hand[place].clue = clue
        state.hand[place].reading = read(state.stream, board.clues[clue], PSYCHIC_NOISE)
    gap = words.RIGHT_END // state.hand_count  # between neighbouring clues in a hand
    target = state.hand[place].reading + below(state.stream, gap + 1) - gap // 2
    state.target = min(max(target, words.LOWEST_TARGET), words.HIGHEST_TARGET)
    if state.to_move == NOBODY:  # the screen is open
        state.target = state.last_turn.target
    sort_hand(state)
    state.given = place_in_hand(state, clue, state.hand_count)
