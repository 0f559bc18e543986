"""A beam search of one whole turn, for any game with `TurnHooks`. This is a template: see `jit.specialise`.

Each line that enters a phase grows a beam of its own, with room for the square root of `width` lines in each niche.
The best `width` of all the lines met in a phase enter the next, or more if more turns are asked for.
"""

import math
from typing import Any

import numpy as np

from tabletop.compiled.chance import derive
from tabletop.compiled.jit import kernel_for, rule, specialise
from tabletop.compiled.lanes import lowest_bit
from tabletop.compiled.machine import WORD, pack_flags
from tabletop.compiled.records import INT, Record, record

Array = np.ndarray
rules: Any = globals()["rules"]
bots: Any = globals()["bots"]
value: Any = globals()["value"]
core = specialise("tabletop.compiled.kernels", rules=rules)

STATE = rules.STATE
BOARD = rules.BOARD
NETWORK = value.NETWORK
AIM = value.AIM
LAST_PHASE = bots.PHASES - 1
MASK_BYTES = STATE["legal"].itemsize
NO_ACTION = -1
MAX_ACTIONS = 64  # that a line remembers. A longer turn is planned again from there
_MAX_FORKS = 24  # between one settled position and the next. Beyond them, only the first action is tried
_POOL_LINES = 512
_SEEN_KEYS = 4096

LINE = record(state=STATE, length=np.int64, actions=(np.int16, MAX_ACTIONS))
POOL = record(
    count=INT,
    values=(np.float32, _POOL_LINES),
    niches=(np.int64, _POOL_LINES),
    keys=(np.uint64, _POOL_LINES),
    lines=(LINE, _POOL_LINES),
)
SEARCH = record(
    judge=value.JUDGE,  # first, where its lanes are aligned
    trail=(LINE, _MAX_FORKS),
    beams=(POOL, 2),  # of this ply and the next, by parity
    finalists=(POOL, 2),  # likewise, by phase
    seen=(np.uint64, _SEEN_KEYS),  # of positions already judged, each mixed with the `stamp` of its search
    stamp=np.uint64,
    width=INT,
    phase=INT,
    ply=INT,
    beam_room=INT,
    finalist_room=INT,
)

# A turn that was found. Only its first `length` actions are sure; they end the turn if `is_whole`.
TURN = record(
    line=LINE,
    start_key=np.uint64,  # a hash of the features that it began with
    value=np.float32,
    length=np.int64,
    is_whole=np.bool_,
    codes=(np.uint8, value.NUM_CODES),
    scores=(np.float32, value.SEATS),
    forecast=value.FORECAST,
)


@rule
def keep(pool: Record, room: int, lines: Array, index: int, estimate: float, niche: int, key: np.uint64) -> None:
    """Put `lines[index]` in a pool, if it is new there and among the best of its niche."""
    members = 0
    place = 0
    worst = np.inf
    for other in range(pool.count):
        if pool.niches[other] == niche:
            if pool.keys[other] == key:
                return
            members += 1
            if pool.values[other] < worst:
                place = other
                worst = pool.values[other]
    if members < room and pool.count < _POOL_LINES:
        place = pool.count
        pool.count += 1
    elif estimate <= worst:
        return
    pool.lines[place] = lines[index]
    pool.values[place] = estimate
    pool.niches[place] = niche
    pool.keys[place] = key


@rule
def consider(search: Record, network: Record, board: Record, aim: Record, depth: int) -> None:
    """Judge the line at this depth of the trail, and offer it to the next ply and to the next phase."""
    state = search.trail[depth].state
    judge = search.judge
    phase = search.phase
    value.read_features(judge, state, board, aim.seat, phase)
    key = judge.key
    is_over = state.to_move != aim.seat
    niche = -1 if is_over else bots.niche(state)
    place = derive(key, niche * bots.PHASES + phase + bots.PHASES)
    if search.seen[place % np.uint64(_SEEN_KEYS)] == place ^ search.stamp:
        return
    search.seen[place % np.uint64(_SEEN_KEYS)] = place ^ search.stamp
    value.make_forecast(judge, network, state, board, aim.seat)
    error = np.int64(derive(key ^ aim.seed, 0) >> np.uint64(40)) * 2.0**-23 - 1  # from -1 to 1
    estimate = value.value_of(judge.forecast, board, aim) + aim.noise * error
    if not is_over:
        keep(search.beams[search.ply % 2], search.beam_room, search.trail, depth, estimate, niche, key)
    if is_over or (phase < LAST_PHASE and bots.may_leave(state, phase)):
        keep(search.finalists[phase % 2], search.finalist_room, search.trail, depth, estimate, 0, key)


@rule
def first_option(state: Record) -> int:
    for first in range(0, MASK_BYTES, WORD):
        options = pack_flags(state.legal, first)
        if options:
            return first + lowest_bit(options)
    return NO_ACTION


@rule
def expand(search: Record, network: Record, board: Record, aim: Record) -> None:
    """Consider every settled position that follows the first line of the trail, depth first.

    A line's `legal` holds the options that are still to be tried from it.
    """
    trail = search.trail
    depth = 0
    is_new = True
    value.read_features(search.judge, trail[0].state, board, aim.seat, search.phase)
    value.rebase(search.judge, network)
    while depth >= 0:
        line = trail[depth]
        if is_new:
            core.list_legal_actions(line.state, board)
            bots.shortlist(line.state, board, search.phase, line.actions[: line.length], search.width)
        action = first_option(line.state)
        if action == NO_ACTION:
            depth -= 1
            is_new = False
            continue
        line.state.legal[action] = 0
        if first_option(line.state) != NO_ACTION and depth + 1 < _MAX_FORKS:
            trail[depth + 1] = trail[depth]
            depth += 1
            line = trail[depth]
        rules.apply(line.state, board, action)
        line.length = min(line.length + 1, MAX_ACTIONS)
        line.actions[line.length - 1] = action
        is_new = line.state.to_move == aim.seat and not bots.is_settled(line.state, action)
        if not is_new:
            consider(search, network, board, aim, depth)
            depth -= 1


@rule
def search_phase(search: Record, network: Record, board: Record, aim: Record) -> None:
    entrants = search.finalists[(search.phase + 1) % 2]
    for entrant in range(entrants.count):
        search.trail[0] = entrants.lines[entrant]
        search.ply = search.beams[0].count = 0
        consider(search, network, board, aim, 0)
        if search.phase == 0 < LAST_PHASE:  # the best of many noisy values would too often crowd out doing nothing
            search.finalists[0].values[0] = np.inf
        while search.beams[search.ply % 2].count:
            beam = search.beams[search.ply % 2]
            search.ply += 1
            search.beams[search.ply % 2].count = 0
            for index in range(beam.count):
                search.trail[0] = beam.lines[index]
                expand(search, network, board, aim)


@rule
def report(search: Record, network: Record, board: Record, aim: Record, line: Record, turn: Record) -> None:
    """Judge a finished turn again, against the background that it leaves."""
    judge = search.judge
    value.read_background(judge, network, line.state, board, aim)
    value.read_features(judge, line.state, board, aim.seat, LAST_PHASE)
    value.make_forecast(judge, network, line.state, board, aim.seat)
    turn.line = line
    turn.forecast = judge.forecast
    turn.value = value.value_of(judge.forecast, board, aim)
    for code in range(value.NUM_CODES):
        turn.codes[code] = judge.codes[code]
    for place in range(board.num_players):
        turn.scores[place] = judge.scores[place]
    turn.length = 0
    turn.is_whole = line.length < MAX_ACTIONS
    for action in line.actions[: min(line.length, MAX_ACTIONS - 1)]:
        turn.length += 1
        if bots.reveals(action):
            turn.is_whole = False
            break


@rule
def repeat(line: Record, board: Record, seat: int, earlier: Record) -> bool:
    """Play the actions of an earlier line. Returns whether they were all legal, and ended the turn."""
    for action in earlier.actions[: earlier.length]:
        if line.state.to_move != seat or not line.state.legal[action]:
            return False
        core.advance(line.state, board, np.int64(action))
        line.actions[line.length] = action
        line.length += 1
    return line.state.to_move != seat


@rule
def find_twin(aims: Array, turns: Array, row: int) -> int:
    """The first of the neighbouring rows with this one's seed, seat and features. It may be this row."""
    twin = other = row
    while other >= 0 and aims[other].seed == aims[row].seed:
        if aims[other].seat == aims[row].seat and turns[other, 0].start_key == turns[row, 0].start_key:
            twin = other
        other -= 1
    return twin


@kernel_for("master's search of a turn")
def plan(
    states_bytes: Array,
    aims_bytes: Array,
    board_bytes: Array,
    network_bytes: Array,
    search_bytes: Array,
    width: int,
    turns_bytes: Array,
) -> None:
    """Write each row's best turns, in no order. A seat that is not to move gets a turn of no actions.

    Secrets are redrawn from the aim's seed. Where there are fewer turns than room, the rest are left as they were.
    Neighbouring rows with one seed are variations of one game, and those that a seat sees alike share one search.
    """
    states = states_bytes.view(STATE)[:, 0]
    aims = aims_bytes.view(AIM)[:, 0]
    turns = turns_bytes.view(TURN)
    board = board_bytes.view(BOARD)[0]
    network = network_bytes.view(NETWORK)[0]
    search = search_bytes.view(SEARCH)[0]
    search.width = width
    search.beam_room = int(math.sqrt(width))
    count = turns.shape[1]
    for row in range(len(states)):
        aim = aims[row]
        root = search.finalists[1].lines[0]
        root.state = states[row]
        root.length = 0
        search.finalists[1].count = 1
        core.hide_secrets(root.state, board, aim.seat, aim.seed)
        search.stamp = derive(search.stamp, 0)
        value.read_background(search.judge, network, root.state, board, aim)
        value.read_features(search.judge, root.state, board, aim.seat, 0)
        turns[row, 0].start_key = search.judge.key
        search.trail[0] = root
        twin = find_twin(aims, turns, row) if count == 1 else row
        if twin != row and repeat(search.trail[0], board, aim.seat, turns[twin, 0].line):
            report(search, network, board, aim, search.trail[0], turns[row, 0])
            continue
        for phase in range(LAST_PHASE + 1):
            search.phase = phase
            search.finalists[phase % 2].count = 0
            search.finalist_room = count if phase == LAST_PHASE else max(width, count) if phase else width + 1
            search_phase(search, network, board, aim)
        finalists = search.finalists[LAST_PHASE % 2]
        for index in range(finalists.count):
            report(search, network, board, aim, finalists.lines[index], turns[row, index])
