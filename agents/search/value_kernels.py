"""The value network's forward pass, for any game with `TurnHooks`. This is a template: see `jit.specialise`.

Each feature picks one row of a table, and the first layer is the sum of those rows. A position then costs only the
rows in which it differs from one already summed (NNUE: Nasu, 2018).
"""

import math
from typing import Any

import numpy as np

from tabletop.compiled.chance import derive, scramble
from tabletop.compiled.jit import rule, specialise
from tabletop.compiled.lanes import LANES, add_scaled, load, lowest_bit, positive, store
from tabletop.compiled.machine import WORD, pack_flags
from tabletop.compiled.records import INT, NOBODY, Record, record

Array = np.ndarray
rules: Any = globals()["rules"]
bots: Any = globals()["bots"]
core = specialise("tabletop.compiled.kernels", rules=rules)

REAL = np.float32
SEATS, FEATURES, BACKGROUND = bots.SEATS, bots.FEATURES.whole().dtype, bots.BACKGROUND.whole().dtype
HIDDEN = 4 * LANES  # units in the first layer. The second has `LANES`

# A goal is a feature that a taste may pay for. The network forecasts its final count.
GOALS = np.array([bots.FEATURES.names.index(name) for group in bots.TASTES for name in group], np.int64)
NUM_GOALS, STRONGEST = len(GOALS), 4
GOAL_POINTS = np.array([points / STRONGEST for group in bots.TASTES for points in group.values()], REAL)

# The outputs: what each seat's score will still gain, from the seat's own on; the same for each goal; and the
# logarithm of how sharply a lead in points decides the game.
NUM_OUTPUTS = SEATS + NUM_GOALS + 1
assert NUM_OUTPUTS <= LANES, f"a game's seats and tastes must be fewer than {LANES} in all"
SCORE_UNIT, GOAL_UNIT, SHARPEST = 40.0, 4.0, 5.0

# A position's codes: the features, padded to whole words, then the background, the taste and the carelessness.
NUM_FEATURES, NUM_BACKGROUND = len(bots.FEATURES.names), len(bots.BACKGROUND.names)
FIRST_BACKGROUND = -(-NUM_FEATURES // WORD) * WORD
FIRST_TASTE = FIRST_BACKGROUND + NUM_BACKGROUND
NUM_CODES = -(-(FIRST_TASTE + NUM_GOALS + 1) // WORD) * WORD
TOP_CODES = np.zeros(NUM_CODES, np.int32)
TOP_CODES[:NUM_FEATURES] = bots.FEATURES.offset
TOP_CODES[FIRST_BACKGROUND:FIRST_TASTE] = bots.BACKGROUND.offset
TOP_CODES[FIRST_TASTE : FIRST_TASTE + NUM_GOALS + 1] = STRONGEST
FIRST_ROWS = np.cumsum(TOP_CODES + 1) - (TOP_CODES + 1)
_KEYS = np.array([derive(np.uint64(0), word) for word in range(FIRST_BACKGROUND // 4)], np.uint64)

NETWORK = record(
    table=(REAL, (int((TOP_CODES + 1).sum()), HIDDEN)),
    first_bias=(REAL, HIDDEN),
    second=(REAL, (HIDDEN, LANES)),
    second_bias=(REAL, LANES),
    last=(REAL, (LANES, LANES)),
    last_bias=(REAL, LANES),
)

# What a seat plays for. A careless one misjudges each position by up to `noise` points.
AIM = record(
    seed=np.uint64,
    seat=INT,
    win_points=REAL,
    noise=REAL,
    carelessness=np.uint8,
    taste=(np.uint8, NUM_GOALS),
)

# How a game will end. Seats are in order of play, from the one whose turn has just ended.
FORECAST = record(scores=(REAL, SEATS), goals=(REAL, NUM_GOALS), chances=(REAL, SEATS))

JUDGE = record(
    base_sums=(REAL, HIDDEN),  # the first layer, for `base_codes`
    sums=(REAL, HIDDEN),
    second=(REAL, LANES),
    outputs=(REAL, LANES),
    base_codes=(np.uint8, NUM_CODES),
    codes=(np.uint8, NUM_CODES),
    differences=(np.uint8, NUM_CODES),
    counts=(INT, NUM_CODES),  # the codes, before they are cut to their bounds
    rows=(np.uint32, (NUM_CODES, 2)),  # to add, and to take away
    scores=(REAL, SEATS),  # so far
    forecast=FORECAST,
    key=np.uint64,  # a hash of the features
)


@rule
def read_features(judge: Record, state: Record, board: Record, seat: int, phase: int) -> None:
    for code in range(FIRST_BACKGROUND):
        judge.counts[code] = 0
    bots.features(state, board, seat, phase, judge.counts[:NUM_FEATURES].view(FEATURES)[0])
    for code in range(FIRST_BACKGROUND):
        judge.codes[code] = min(max(judge.counts[code], INT(0)), TOP_CODES[code])
    key, words = np.uint64(0), judge.codes[:FIRST_BACKGROUND].view(np.uint32)
    for word in range(FIRST_BACKGROUND // 4):
        key = np.add(key, np.multiply(np.uint64(words[word]), _KEYS[word]))
    judge.key = scramble(key)


@rule
def read_background(judge: Record, network: Record, state: Record, board: Record, aim: Record) -> None:
    """Start afresh, so that no rounding is carried over from another search."""
    for code in range(NUM_CODES):
        judge.counts[code] = judge.base_codes[code] = 0
    bots.background(state, board, aim.seat, judge.counts[FIRST_BACKGROUND:FIRST_TASTE].view(BACKGROUND)[0])
    for code in range(NUM_CODES):
        judge.codes[code] = min(max(judge.counts[code], INT(0)), TOP_CODES[code])
    for goal in range(NUM_GOALS):
        judge.codes[FIRST_TASTE + goal] = aim.taste[goal]
    judge.codes[FIRST_TASTE + NUM_GOALS] = aim.carelessness
    for unit in range(HIDDEN):
        judge.base_sums[unit] = network.first_bias[unit]
    rebase(judge, network)


@rule
def sum_rows(judge: Record, network: Record, out: Array) -> None:
    """The first layer, from the base and the codes that differ from it."""
    for code in range(NUM_CODES):
        judge.differences[code] = judge.codes[code] ^ judge.base_codes[code]
    count = 0
    for first in range(0, NUM_CODES, WORD):
        changed = pack_flags(judge.differences, first)
        while changed:
            entry = np.uint64(first + lowest_bit(changed))
            judge.rows[count, 0] = FIRST_ROWS[entry] + judge.codes[entry]
            judge.rows[count, 1] = FIRST_ROWS[entry] + judge.base_codes[entry]
            count += 1
            changed &= changed - np.uint64(1)
    for first in range(0, HIDDEN, LANES):
        sums = load(judge.base_sums, first)
        for index in range(count):
            new, old = network.table[judge.rows[index, 0]], network.table[judge.rows[index, 1]]
            sums = add_scaled(sums, 1.0, add_scaled(load(new, first), -1.0, load(old, first)))
        store(sums, out, first)


@rule
def rebase(judge: Record, network: Record) -> None:
    """Make the position last read the one from which others are summed."""
    sum_rows(judge, network, judge.base_sums)
    for code in range(NUM_CODES):
        judge.base_codes[code] = judge.codes[code]


@rule
def layer(inputs: Array, weights: Array, bias: Array, out: Array) -> None:
    """ReLU and then a dense layer, which skips the inputs that ReLU zeroes."""
    sums = load(bias, 0)
    for first in range(0, len(inputs), LANES):
        active = positive(load(inputs, first))
        while active:
            unit = np.uint64(first + lowest_bit(active))
            sums = add_scaled(sums, inputs[unit], load(weights[unit], 0))
            active &= active - np.uint64(1)
    store(sums, out, 0)


@rule
def make_forecast(judge: Record, network: Record, state: Record, board: Record, seat: int) -> None:
    """For the position last read. That of a finished game is its result."""
    sum_rows(judge, network, judge.sums)
    layer(judge.sums, network.second, network.second_bias, judge.second)
    layer(judge.second, network.last, network.last_bias, judge.outputs)
    forecast, outputs, seats = judge.forecast, judge.outputs, board.num_players
    to_come, top = REAL(state.to_move != NOBODY), REAL(-np.inf)
    for goal in range(NUM_GOALS):
        forecast.goals[goal] = judge.codes[GOALS[goal]] + to_come * REAL(GOAL_UNIT) * outputs[SEATS + goal]
    for place in range(seats):
        judge.scores[place] = rules.score(state, board, seat + place - seats * (seat + place >= seats))
        forecast.scores[place] = judge.scores[place] + to_come * REAL(SCORE_UNIT) * outputs[place]
        top = max(top, forecast.scores[place])
    sharpness, total = math.exp(min(outputs[NUM_OUTPUTS - 1], REAL(SHARPEST))) / REAL(SCORE_UNIT), REAL(0)
    for place in range(seats):
        forecast.chances[place] = math.exp(sharpness * (forecast.scores[place] - top))
        total += forecast.chances[place]
    for place in range(seats):
        forecast.chances[place] /= total
        if state.to_move == NOBODY:
            forecast.chances[place] = core.win_share(state, board, (seat + place) % seats)


@rule
def value_of(forecast: Record, board: Record, aim: Record) -> float:
    """In points: the lead over the rivals' mean, the chance of winning, and what the seat's taste pays."""
    rivals = for_taste = REAL(0)
    for place in range(1, board.num_players):
        rivals += forecast.scores[place]
    for goal in range(NUM_GOALS):
        for_taste += REAL(aim.taste[goal]) * GOAL_POINTS[goal] * forecast.goals[goal]
    return forecast.scores[0] - rivals / REAL(board.num_players - 1) + aim.win_points * forecast.chances[0] + for_taste
