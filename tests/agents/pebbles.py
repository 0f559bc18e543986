"""A second game with the hooks for `master`. A turn picks up to three pebbles, and only an odd handful scores."""

from typing import ClassVar

from tabletop.kit import INT, NOBODY, SimpleGame, bounded, group, rule, state_record

PICK, STOP = range(2)
ACTION_NAMES = ("pick", "stop")
STATE = state_record(2, heap=INT, hand=INT, points=(INT, 2))
OBSERVATION = BACKGROUND = group(heap=bounded(8))
FEATURES = group(hand=bounded(3), points=bounded(8))
PHASES, SEATS, TASTES = 1, 2, ()


@rule
def start(state, board):
    state.heap = 8


@rule
def legal_actions(state, board, legal):
    legal[PICK], legal[STOP] = state.hand < 3 and state.heap > 0, state.hand > 0


@rule
def apply(state, board, action):
    if action == PICK:
        state.heap -= 1
        state.hand += 1
    else:
        state.points[state.to_move] += state.hand * (state.hand % 2)
        state.hand, state.to_move = 0, 1 - state.to_move if state.heap else NOBODY


@rule
def score(state, board, team):
    return state.points[team]


@rule
def observe(state, board, seat, out):
    out.heap = state.heap


@rule
def resample(state, board, seat):
    pass


@rule
def heuristic(state, board, mind):
    return STOP if state.hand else PICK


background = observe


@rule
def features(state, board, seat, phase, out):
    out.hand, out.points = state.hand, state.points[seat]


@rule
def shortlist(state, board, phase, played, width):
    pass


@rule
def is_settled(state, action):
    return True


@rule
def may_leave(state, phase):
    return True


@rule
def niche(state):
    return state.hand


@rule
def reveals(action):
    return False


class Pebbles(SimpleGame):
    name = "pebbles"
    player_counts = range(2, 3)
    limits: ClassVar = {"heap": (0, 8), "hand": (0, 3), "points": (0, 8)}
