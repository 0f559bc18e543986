"""The deck of two-sided cards. Each card is picked when it is drawn, so the deck has no order to leak."""

from tabletop.kit import below, rule
from wavelength_env.rules.records import CARDS_TO_A_WORD, Board, State


@rule
def spectrum_on(board: Board, card: int, side: int) -> int:
    """An odd last spectrum is on both sides of its card."""
    return min(2 * card + side, board.num_spectra - 1)


@rule
def words_in_use(board: Board) -> int:
    return (board.num_cards - 1) // CARDS_TO_A_WORD + 1


@rule
def cards_drawn(state: State, board: Board) -> int:
    """Since the last shuffle."""
    count = 0
    for word in range(words_in_use(board)):
        bits = state.used_cards[word]
        while bits:
            bits &= bits - 1
            count += 1
    return count


@rule
def is_used(state: State, card: int) -> bool:
    return state.used_cards[card // CARDS_TO_A_WORD] >> card % CARDS_TO_A_WORD & 1 == 1


@rule
def use(state: State, card: int) -> None:
    state.used_cards[card // CARDS_TO_A_WORD] |= 1 << card % CARDS_TO_A_WORD


@rule
def shuffle(state: State, board: Board) -> None:
    for word in range(words_in_use(board)):
        state.used_cards[word] = 0


@rule
def take_unused_card(state: State, board: Board) -> int:
    card = below(state.stream, board.num_cards)
    while is_used(state, card):
        card = below(state.stream, board.num_cards)
    use(state, card)
    return card


@rule
def draw_card(state: State, board: Board) -> None:
    if cards_drawn(state, board) == board.num_cards:
        shuffle(state, board)
    state.card = take_unused_card(state, board)
