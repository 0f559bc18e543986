"""Kuhn poker (Harold Kuhn, 1950). Two players put in a chip each, and get one of three cards, face down.

Each may bet one chip more. A pass that answers a bet gives up the pot. Otherwise the higher card takes it.
"""

import numpy as np

from tabletop.kit import INT, NOBODY, Record, SimpleGame, below, bounded, group, rule, state_record

CARDS = ("jack", "queen", "king")
JACK, QUEEN, KING = range(len(CARDS))
PASS, BET = range(2)

ACTION_NAMES = ("pass", "bet")
STATE = state_record(len(ACTION_NAMES), cards=(INT, 2), bets=(INT, 2))
OBSERVATION = group(
    to_move=bounded(), card=bounded().each(CARDS), first=bounded(), own_bet=bounded(), rival_bet=bounded()
)


@rule
def another_card(state: Record, held: int) -> int:
    return (held + 1 + below(state.stream, len(CARDS) - 1)) % len(CARDS)


@rule
def start(state: Record, board: Record) -> None:
    state.cards[0] = below(state.stream, len(CARDS))
    state.cards[1] = another_card(state, state.cards[0])
    state.to_move = 0


@rule
def legal_actions(state: Record, board: Record, legal: np.ndarray) -> None:
    legal[PASS] = legal[BET] = 1


@rule
def apply(state: Record, board: Record, action: int) -> None:
    seat, rival = state.to_move, 1 - state.to_move
    state.bets[seat] = action == BET
    answers_a_bet, both_passed = state.bets[rival] == 1, seat == 1 and action == PASS
    state.to_move = NOBODY if answers_a_bet or both_passed else rival


@rule
def observe(state: Record, board: Record, seat: int, out: Record) -> None:
    out.to_move, out.first = state.to_move == seat, seat == 0
    out.card[state.cards[seat]] = 1
    out.own_bet, out.rival_bet = state.bets[seat], state.bets[1 - seat]


@rule
def score(state: Record, board: Record, seat: int) -> int:
    """The chips taken from the rival. The score reward is the lead, so the loser's is as far below 0."""
    rival = 1 - seat
    if state.to_move != NOBODY:
        return 0
    if state.bets[seat] != state.bets[rival]:
        return state.bets[seat]
    return 1 + state.bets[rival] if state.cards[seat] > state.cards[rival] else 0


@rule
def resample(state: Record, board: Record, seat: int) -> None:
    """The seat cannot see its rival's card."""
    state.cards[1 - seat] = another_card(state, state.cards[seat])


@rule
def heuristic(state: Record, board: Record, mind: Record) -> int:
    """It never bluffs: it bets on the king, and calls with the queen too."""
    seat = state.to_move
    lowest = QUEEN if state.bets[1 - seat] else KING
    return BET if state.cards[seat] >= lowest else PASS


class KuhnPoker(SimpleGame):
    """Poker is played for chips and not for the most pots, so the default reward is the score."""

    name = "kuhn"
    player_counts = range(2, 3)
    limits = {"cards": (JACK, KING), "bets": (0, 1)}  # noqa: RUF012

    def __init__(self, *, num_players: int = 2, reward: str = "score", illegal: str = "raise") -> None:
        super().__init__(num_players=num_players, reward=reward, illegal=illegal)
