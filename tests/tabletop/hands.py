"""A small game of secrets, with a switch for each mistake, so that it is compiled only once.

Each seat gets two cards from a shuffled pack. Seat 0 picks a hand in secret, and seat 1 guesses which.
"""

from tabletop.kit import INT, NOBODY, SimpleGame, below, board_record, bounded, group, rule, state_record

FAULTS = (
    *("none", "keeps_cards", "shuffles_only_the_rivals", "keeps_pick", "redraws_own", "no_action", "endless"),
    *("large_observation", "past_the_end", "past_the_limits", "bad_seat", "bad_script", "stuck"),
)
(
    NONE,
    KEEPS_CARDS,
    SHUFFLES_ONLY_THE_RIVALS,
    KEEPS_PICK,
    REDRAWS_OWN,
    NO_ACTION,
    ENDLESS,
    LARGE_OBSERVATION,
    PAST_THE_END,
    PAST_THE_LIMITS,
    BAD_SEAT,
    BAD_SCRIPT,
    STUCK,
) = range(len(FAULTS))
PACK = 30

ACTION_NAMES = ("left", "right")
BOARD = board_record(fault=INT)
STATE = state_record(2, cards=(INT, PACK), picks=(INT, 2), last_draw=INT)
OBSERVATION = group(
    to_move=bounded(),
    hand=bounded().each(range(PACK)),
    pick=bounded().each(ACTION_NAMES),
    spots=bounded(PACK).each(range(2), range(2)),
)


@rule
def shuffle(state, first, end, own):
    """In place, leaving the cards of the seat `own` where they are."""
    for place in range(first, end):
        other = place + below(state.stream, end - place)
        while other // 2 == own and place // 2 != own:
            other = place + below(state.stream, end - place)
        if place // 2 != own:
            state.cards[place], state.cards[other] = state.cards[other], state.cards[place]


@rule
def start(state, board):
    for place in range(PACK):
        state.cards[place] = place
    shuffle(state, 0, PACK, -1)
    state.last_draw = below(state.stream, 9)  # nobody sees it, and nothing depends on it


@rule
def legal_actions(state, board, legal):
    legal[0] = board.fault != NO_ACTION or state.to_move == 0
    legal[1] = legal[0] and board.fault != BAD_SCRIPT


@rule
def apply(state, board, action):
    seat = state.to_move
    state.picks[seat + (board.fault == PAST_THE_END)] = 1 + action + (board.fault == PAST_THE_LIMITS) * seat
    while board.fault == STUCK:
        state.last_draw = 0
    if seat == 0:
        state.to_move = 1 + (board.fault == BAD_SEAT)
    else:
        state.to_move = 0 if board.fault == ENDLESS else NOBODY


@rule
def observe(state, board, seat, out):
    out.to_move = (state.to_move == seat) * (1 + (board.fault == LARGE_OBSERVATION))
    for place in range(2):
        out.hand[state.cards[2 * seat + place]] = 1
        out.pick[place] = state.picks[seat] == 1 + place
        out.spots[place, place] = state.cards[2 * seat + place]


@rule
def score(state, board, team):
    if state.to_move != NOBODY:
        return 0
    return state.cards[2 * team] + PACK * team * (state.picks[0] == state.picks[1])


@rule
def resample(state, board, seat):
    if board.fault == SHUFFLES_ONLY_THE_RIVALS:
        shuffle(state, 2 - 2 * seat, 4 - 2 * seat, seat)
    elif board.fault != KEEPS_CARDS:
        shuffle(state, 0, PACK, -1 if board.fault == REDRAWS_OWN else seat)
    if state.picks[1 - seat] and board.fault != KEEPS_PICK:
        state.picks[1 - seat] = 1 + below(state.stream, 2)


@rule
def heuristic(state, board, mind):
    return 1


class Hands(SimpleGame):
    name = "hands"
    player_counts = range(2, 3)
    limits = {"cards": (0, PACK - 1), "picks": (0, 2), "last_draw": (0, 8)}  # noqa: RUF012

    def __init__(self, *, fault="none", **options):
        super().__init__({"fault": FAULTS.index(fault)}, **options)
