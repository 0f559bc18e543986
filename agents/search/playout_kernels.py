"""Playing one turn in many games by a policy's outputs, for any game. This is a template: see `jit.specialise`."""

import math
from typing import Any

import numpy as np

from tabletop.compiled.chance import STREAM, Stream, uniform
from tabletop.compiled.jit import kernel_for, rule, specialise
from tabletop.compiled.lanes import lowest_bit
from tabletop.compiled.machine import WORD, count_bits, pack_flags
from tabletop.compiled.records import Record, record

Array = np.ndarray
rules: Any = globals()["rules"]
core = specialise("tabletop.compiled.kernels", rules=rules)

STATE = rules.STATE
BOARD = rules.BOARD
MASK_BYTES = STATE["legal"].itemsize
NO_ACTION = -1
MAX_ACTIONS = 64  # that a line remembers

# How a game is played on, and the actions of its latest turn. At a temperature of 0 each is the likeliest.
LINE = record(
    stream=STREAM,
    temperature=np.float64,
    seat=np.int64,
    length=np.int64,
    actions=(np.int16, MAX_ACTIONS),
)


@rule
def only_action(state: Record) -> int:
    """The legal action, where there is just one."""
    count = 0
    action = NO_ACTION
    for first in range(0, MASK_BYTES, WORD):
        options = pack_flags(state.legal, first)
        if options:
            count += count_bits(options)
            action = first + lowest_bit(options)
    return action if count == 1 else NO_ACTION


@rule
def choose(state: Record, logits: Array, temperature: float, stream: Stream) -> int:
    """The largest logit, once each has some Gumbel noise, is a draw from their softmax."""
    best = NO_ACTION
    top = -np.inf
    for first in range(0, MASK_BYTES, WORD):
        options = pack_flags(state.legal, first)
        while options:
            action = first + lowest_bit(options)
            options &= options - np.uint64(1)
            score = np.float64(logits[action])
            if temperature:
                score -= temperature * math.log(-math.log(uniform(stream)))
            if best == NO_ACTION or score > top:
                best = action
                top = score
    return best


@kernel_for("master's play-outs")
def play(
    rows: Array, states_bytes: Array, lines_bytes: Array, board_bytes: Array, outputs: Array, seen: Array, masks: Array
) -> int:
    """Play each row's chosen action, if there are `outputs` yet, and then any that are forced.

    The rows whose turn goes on move to the front of `rows`, with their observations and masks. Returns their number.
    """
    states = states_bytes.view(STATE)[:, 0]
    lines = lines_bytes.view(LINE)[:, 0]
    board = board_bytes.view(BOARD)[0]
    count = 0
    for place in range(len(rows)):
        row = rows[place]
        state = states[row]
        line = lines[row]
        if len(outputs):
            action = choose(state, outputs[place], line.temperature, line.stream)
        else:
            core.list_legal_actions(state, board)  # the beam leaves them out of date
            action = only_action(state)
        while action != NO_ACTION:
            core.advance(state, board, np.int64(action))
            if line.length < MAX_ACTIONS:
                line.actions[line.length] = action
                line.length += 1
            action = only_action(state) if state.to_move == line.seat else NO_ACTION
        if state.to_move == line.seat:
            rows[count] = row
            core.write_observation(state, board, line.seat, seen[count])
            core.write_mask(state, masks[count])
            count += 1
    return count


@kernel_for("master's play-outs")
def results(states_bytes: Array, board_bytes: Array, scores: Array, shares: Array) -> None:
    """Every seat's score so far, and its share of the win where the game is over."""
    states = states_bytes.view(STATE)[:, 0]
    for row in range(len(states)):
        core.write_results(states[row], board_bytes.view(BOARD)[0], scores[row], shares[row])
