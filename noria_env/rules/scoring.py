"""Scoring: each chamber's value, times a level."""

import numpy as np

from noria_env.rules.records import Board, Player, State
from noria_env.rules.words import DIVISION, NUM_CHAMBERS, SPECIALIZATION
from tabletop.kit import rule


@rule
def chamber_value(state: State, board: Board, chamber: int) -> int:
    return board.tracks[chamber, np.uint32(state.seated[chamber])]


@rule
def multiplier(player: Player, chamber: int) -> int:
    """The level that a chamber pays for: that of its path, the highest or the lowest."""
    levels = player.levels
    if chamber == SPECIALIZATION:
        return max(levels[0], levels[1], levels[2], levels[3])
    if chamber == DIVISION:
        return min(levels[0], levels[1], levels[2], levels[3])
    return levels[chamber]


@rule
def score(state: State, board: Board, seat: int) -> int:
    points = 0
    for chamber in range(NUM_CHAMBERS):
        points += multiplier(state.players[seat], chamber) * chamber_value(state, board, chamber)
    return points
