"""The compiled entry points, written once for any game. This is a template: see `jit.specialise`.

Arguments named `*_bytes` are records, or rows of records, held as uint8. Nothing here checks bounds.
"""

from typing import Any

import numpy as np

from tabletop.compiled.chance import STREAM, Stream, below, derive, scramble
from tabletop.compiled.jit import inlined_rule, kernel_for, rule
from tabletop.compiled.machine import CACHE_LINE, WORD, copy_bytes, count_bits, nth_bit, pack_flags, prefetch, scratch
from tabletop.compiled.records import NOBODY, Record
from tabletop.compiled.scaling import scalers

Array = np.ndarray
rules: Any = globals()["rules"]

STATE = rules.STATE
BOARD = rules.BOARD
OBSERVATION = rules.OBSERVATION.dtype
NUM_ACTIONS = len(rules.ACTION_NAMES)
STATE_BYTES = STATE.itemsize
MASK_BYTES = STATE["legal"].itemsize
EMPTY_STATE = np.zeros(1, STATE)
REFUSED = -2

_ENTRIES = len(rules.OBSERVATION.names)
room_for_counts = scratch(np.int32, _ENTRIES)
scale_first_third, scale_second_third, scale_last_third = scalers(rules.OBSERVATION, 3)


# Steps that all kernels share


@rule
def list_legal_actions(state: Record, board: Record) -> None:
    for action in range(MASK_BYTES):
        state.legal[action] = 0
    if state.to_move != NOBODY:
        rules.legal_actions(state, board, state.legal)


@rule
def begin(states: Array, row: int, board: Record, seed: np.uint64) -> None:
    states[row] = EMPTY_STATE[0]
    states[row].stream.counter = scramble(seed)
    rules.start(states[row], board)
    list_legal_actions(states[row], board)


@rule
def advance(state: Record, board: Record, action: int) -> None:
    rules.apply(state, board, action)
    list_legal_actions(state, board)


@rule
def hide_secrets(state: Record, board: Record, seat: int, seed: np.uint64) -> None:
    state.stream.counter = derive(seed, 0)  # not the stream of the game that `seed` would deal
    rules.resample(state, board, seat)
    list_legal_actions(state, board)


@inlined_rule
def write_counts(state: Record, board: Record, seat: int, counts: Array) -> None:
    rules.observe(state, board, seat, counts.view(OBSERVATION)[0])


@rule
def scale_and_clear(counts: Array, out: Array) -> None:
    scale_first_third(counts, out)
    scale_second_third(counts, out)
    scale_last_third(counts, out)


@rule
def write_observation(state: Record, board: Record, seat: int, out: Array) -> None:
    counts = room_for_counts()
    write_counts(state, board, seat, counts)
    scale_and_clear(counts, out)


@inlined_rule
def write_mask(state: Record, out: Array) -> None:
    copy_bytes(state.legal, out, NUM_ACTIONS)


@rule
def random_action(state: Record, stream: Stream) -> int:
    count = 0
    for first in range(0, MASK_BYTES, WORD):
        count += count_bits(pack_flags(state.legal, first))
    chosen = below(stream, count)
    # Counting what lies before the chosen action, with no early exit, leaves no branch to mispredict.
    start = seen = skipped = 0
    for first in range(0, MASK_BYTES - WORD, WORD):
        seen += count_bits(pack_flags(state.legal, first))
        start += WORD * (seen <= chosen)
        skipped = seen if seen <= chosen else skipped
    return start + nth_bit(pack_flags(state.legal, start), chosen - skipped)


# Outcomes


@rule
def win_share(state: Record, board: Record, team: int) -> float:
    """How much of the win a team has in a finished game. A truncated game is a draw between rivals."""
    own = rules.score(state, board, team)
    if board.num_teams == 1:
        return 1.0 if own >= board.score_to_win and not state.truncated else 0.0
    if state.truncated:
        return 1 / board.num_teams
    winners = 0
    for other in range(board.num_teams):
        score = rules.score(state, board, other)
        if score > own:
            return 0.0
        winners += score == own
    return 1 / winners


@rule
def win_return(state: Record, board: Record, team: int) -> float:
    if state.to_move != NOBODY or state.truncated:
        return 0.0
    sides = max(board.num_teams, 2)
    return (sides * win_share(state, board, team) - 1) / (sides - 1)


@rule
def write_returns(state: Record, board: Record, out: Array) -> None:
    teams = board.num_teams
    if board.rewards_score:
        total = 0
        for team in range(teams):
            points = rules.score(state, board, team) - board.head_start[team]
            out[team] = points
            total += points
        for team in range(teams):
            out[team] -= (total - out[team]) / max(teams - 1, 1)
    else:
        for team in range(teams):
            out[team] = win_return(state, board, team)
    for seat in range(teams, board.num_players):
        out[seat] = out[seat - teams]


@rule
def write_results(state: Record, board: Record, scores: Array, shares: Array) -> None:
    for seat in range(board.num_players):
        team = seat % board.num_teams
        scores[seat] = rules.score(state, board, team)
        shares[seat] = win_share(state, board, team) if state.to_move == NOBODY else 0.0


# One game


@kernel_for("the deal")
def new(state_bytes: Array, board_bytes: Array, seed: np.uint64) -> None:
    begin(state_bytes.view(STATE), 0, board_bytes.view(BOARD)[0], seed)


@kernel_for("the restoring of a state")
def refresh(state_bytes: Array, board_bytes: Array) -> None:
    list_legal_actions(state_bytes.view(STATE)[0], board_bytes.view(BOARD)[0])


@kernel_for("a move")
def apply(state_bytes: Array, board_bytes: Array, action: int) -> int:
    """Returns the next seat to move, or REFUSED for an illegal action."""
    state = state_bytes.view(STATE)[0]
    if not state.legal[action]:
        return REFUSED
    advance(state, board_bytes.view(BOARD)[0], action)
    return state.to_move


@kernel_for("an observation")
def observe(state_bytes: Array, board_bytes: Array, seat: int, out: Array) -> None:
    write_observation(state_bytes.view(STATE)[0], board_bytes.view(BOARD)[0], seat, out)


@kernel_for("the returns")
def returns(state_bytes: Array, board_bytes: Array, out: Array) -> None:
    write_returns(state_bytes.view(STATE)[0], board_bytes.view(BOARD)[0], out)


@kernel_for("the scores")
def results(state_bytes: Array, board_bytes: Array, scores: Array, shares: Array) -> None:
    write_results(state_bytes.view(STATE)[0], board_bytes.view(BOARD)[0], scores, shares)


# Many games


@kernel_for("the redrawing of secrets")
def resample(states_bytes: Array, board_bytes: Array, seats: Array, seeds: Array) -> None:
    states = states_bytes.view(STATE)[:, 0]
    board = board_bytes.view(BOARD)[0]
    for row in range(len(seats)):
        hide_secrets(states[row], board, seats[row], seeds[row])


@kernel_for("observations from any seat")
def observe_many(states_bytes: Array, board_bytes: Array, games: Array, seats: Array, out: Array) -> None:
    states = states_bytes.view(STATE)[:, 0]
    board = board_bytes.view(BOARD)[0]
    for row in range(len(games)):
        write_observation(states[games[row]], board, seats[row], out[row])


@kernel_for("random rollouts")
def play_out(state_bytes: Array, board_bytes: Array, seeds: Array) -> int:
    """Play a whole random game for each seed, with no observations. Returns the number of steps."""
    states = state_bytes.view(STATE)
    board = board_bytes.view(BOARD)[0]
    steps = 0
    for seed in seeds:
        begin(states, 0, board, seed)
        while states[0].to_move != NOBODY:
            advance(states[0], board, random_action(states[0], states[0].stream))
            steps += 1
    return steps


# The batch. A kernel that takes `games` first works on those rows alone, so that threads can share a batch.


@kernel_for("the batch")
def seed_slots(seed: np.uint64, seeds: Array, streams_bytes: Array) -> None:
    streams = streams_bytes.view(STREAM)[:, 0]
    for game in range(len(seeds)):
        seeds[game] = derive(derive(seed, 0), game)
        streams[game].counter = derive(derive(seed, 1), game)


@kernel_for("random actions")
def random_actions(games: Array, states_bytes: Array, streams_bytes: Array, actions: Array) -> None:
    states = states_bytes.view(STATE)[:, 0]
    streams = streams_bytes.view(STREAM)[:, 0]
    for game in games:
        for offset in range(0, MASK_BYTES + CACHE_LINE, CACHE_LINE):
            prefetch(states_bytes, game + 8, offset)
        actions[game] = random_action(states[game], streams[game]) if states[game].to_move != NOBODY else 0


@kernel_for("the check of a batch's actions")
def find_illegal(games: Array, states_bytes: Array, actions: Array, illegal: Array) -> int:
    """Flag the games whose action is illegal, and count them."""
    states = states_bytes.view(STATE)[:, 0]
    count = 0
    for game in games:
        illegal[game] = not (0 <= actions[game] < NUM_ACTIONS and states[game].legal[actions[game]])
        count += int(illegal[game])
    return count


@kernel_for("the batch")
def step(
    games: Array,
    deal: bool,
    restart: bool,
    board_bytes: Array,
    states_bytes: Array,
    finished_bytes: Array,
    seeds: Array,
    game_ids: Array,
    actions: Array,
    observations: Array,
    masks: Array,
    to_move: Array,
    rewards: Array,
    terminated: Array,
    truncated: Array,
    final_scores: Array,
    win_shares: Array,
) -> None:
    """Play checked actions, or `deal` each game from its seed. The caller has cleared the outcomes.

    With `restart` a finished game is dealt again at once. With `observations` of no columns, none is written.

    A game's counts are scaled during the next game's move, a third at a time. Reading a vector just written in pieces
    would stall, and the divisions, which are slow, run on while the processor recovers from the rules' branches.
    """
    states = states_bytes.view(STATE)[:, 0]
    finished = finished_bytes.view(STATE)[:, 0]
    board = board_bytes.view(BOARD)[0]
    counts = room_for_counts()
    observes = observations.shape[1] > 0
    for place in range(len(games)):
        game = np.uint64(games[place])
        state = states[game]
        for offset in range(0, STATE_BYTES, CACHE_LINE):
            prefetch(states_bytes, games[place] + 2, offset)
        scales = observes and place > 0
        previous = observations[np.uint64(games[place - 1])]
        if board.rewards_score:
            write_returns(state, board, final_scores[game])  # a place to keep the returns so far
        if scales:
            scale_first_third(counts, previous)
        if not deal:
            rules.apply(state, board, actions[game])
        if scales:
            scale_second_third(counts, previous)
        if not deal:
            list_legal_actions(state, board)
        is_over = state.to_move == NOBODY and not deal
        if board.rewards_score or is_over:
            write_returns(state, board, rewards[game])
            for seat in range(board.num_players):
                rewards[game, seat] -= final_scores[game, seat]
                final_scores[game, seat] = 0
        if is_over:
            terminated[game] = not state.truncated
            truncated[game] = state.truncated != 0
            write_results(state, board, final_scores[game], win_shares[game])
            finished[game] = state
        if is_over and restart:
            seeds[game] = derive(seeds[game], 1)
            game_ids[game] += len(game_ids)
        if deal or (is_over and restart):
            begin(states, games[place], board, seeds[game])
        to_move[game] = state.to_move
        if scales:
            scale_last_third(counts, previous)
        if observes:
            write_counts(state, board, max(state.to_move, 0), counts)
        write_mask(state, masks[game])
    if observes and len(games):
        scale_and_clear(counts, observations[games[-1]])
