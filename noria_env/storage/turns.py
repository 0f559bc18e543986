"""The part of a stored state that says how far the turn has come. Without it, a turn starts afresh."""

from typing import Any

import numpy as np

from noria_env.rules import words
from noria_env.rules.payment import complex_goods_held, fewest_lacking, resources_held, simple_goods_held
from noria_env.rules.wheel import CHAINS, MIDDLE, empty_slots, has, has_gap, kind_of, open_slots
from tabletop.kit import NOBODY, Document, Record

_ACTIVE = [words.SLOTS[slot] for slot in words.ACTIVE_SLOTS]
_COUNTS = {"start_choices": 2000, "influences": 28, "intrigues": 16}  # more would overflow a cost
_FLAGS = ("may_go_again", "went_again", "travelling")
_MAX_OWED = 4000
_IN_ACTION = range(words.IN_CITY, words.PAYING + 1)
_BEFORE_ADMINISTRATION = range(words.INFLUENCE, words.PLACING)
_AFTER_INFLUENCE = range(words.ACTIONS, words.PLACING)

# The stages in which a key may differ from its value at the start of a turn.
_STAGES_OF = {
    "start_choices": [words.SET_UP],
    "influences": _BEFORE_ADMINISTRATION,
    "intrigues": [words.POLITICS, words.DISMISSING],
    "may_go_again": [words.ACTIONS, *_IN_ACTION],
    "went_again": _AFTER_INFLUENCE,
    "travelling": [words.PAYING],
    "spent": _AFTER_INFLUENCE,
    "owed": [words.PAYING],
    "produced": [words.PRODUCING],
    "num_waiting": [*_AFTER_INFLUENCE, words.PLACING],
}


def write_turn(state: Record, board: Record) -> dict[str, Any]:
    turn = state.turn
    return {
        "stage": words.STAGES[state.stage],
        "this_turn": {
            **{key: int(turn[key]) for key in _COUNTS},
            **{key: bool(turn[key]) for key in _FLAGS},
            **{
                key: [name for slot, name in enumerate(words.SLOTS) if has(turn[key], slot)]
                for key in ("spent", "used")
            },
            "in_use": None if turn.in_use == words.NONE else words.SLOTS[turn.in_use],
            "owed": dict(zip(words.CHOICES, turn.owed.tolist(), strict=True)),
            **(_write_terms(turn.terms) if board.has_terms else {}),
            "produced": dict(zip(words.GOODS, turn.produced.tolist(), strict=True)),
            "waiting_discs": [words.KINDS[kind] for kind in turn.waiting[: turn.num_waiting]],
            "just_seated": None if turn.just_seated == words.NONE else words.CHAMBERS[turn.just_seated],
        },
    }


def _write_terms(terms: Record) -> dict[str, Any]:
    return {
        "owed_of_one_kind": dict(zip(words.CHOICES, terms.same.tolist(), strict=True)),
        "owed_as_mix": int(terms.mix),
        "mix_of": [name for resource, name in enumerate(words.RESOURCES) if has(terms.mix_of, resource)],
    }


def read_turn(document: Document, state: Record, board: Record) -> None:
    is_over = state.to_move == NOBODY
    state.stage = document.get("stage", "over" if is_over else "influence").choice(words.STAGES)
    if is_over != (state.stage == words.OVER):
        document["to_move"].refuse("must be null when, and only when, the stage is 'over'")
    if is_over and state.round_number != board.rounds:
        document["to_move"].refuse(f"cannot be null before round {board.rounds}")
    if state.truncated:
        document["truncated"].refuse("cannot be true: a game of Noria always ends")
    stored = document.get("this_turn", {})
    _read_fields(stored, state.turn)
    if board.has_terms:
        _read_terms(stored, state.turn, state.players[max(state.to_move, 0)])
    for key, stages in _STAGES_OF.items():
        if state.turn[key].any() and state.stage not in stages:
            stored.refuse(f"cannot have {key.removeprefix('num_')} in the stage {words.STAGES[state.stage]!r}")
    if cause := _contradiction(state, board):
        document.refuse(f"is not a position that the rules can hold: {cause}")


def _read_fields(stored: Document, turn: Record) -> None:
    for key, most in _COUNTS.items():
        turn[key] = stored.get(key, 0).whole(0, most)
    for key in _FLAGS:
        turn[key] = stored.get(key, False).flag()
    for key in ("spent", "used"):
        turn[key] = sum({1 << words.ACTIVE_SLOTS[slot.choice(_ACTIVE)] for slot in stored.get(key, []).items(0, 3)})
    in_use, just_seated = stored.get("in_use", None), stored.get("just_seated", None)
    turn.in_use = words.NONE if in_use.is_null else words.ACTIVE_SLOTS[in_use.choice(_ACTIVE)]
    turn.just_seated = words.NONE if just_seated.is_null else just_seated.choice(words.CHAMBERS)
    turn.owed = stored.get("owed", dict.fromkeys(words.CHOICES, 0)).counts(words.CHOICES, _MAX_OWED)
    turn.produced = stored.get("produced", dict.fromkeys(words.GOODS, 0)).counts(words.GOODS, 10**8)
    waiting = [disc.choice(words.KINDS) for disc in stored.get("waiting_discs", []).items(0, words.MAX_WAITING)]
    turn.num_waiting, turn.waiting[: len(waiting)] = len(waiting), waiting


def _read_terms(stored: Document, turn: Record, player: Record) -> None:
    terms = turn.terms
    terms.same = stored.get("owed_of_one_kind", dict.fromkeys(words.CHOICES, 0)).counts(words.CHOICES, _MAX_OWED)
    terms.mix = stored.get("owed_as_mix", 0).whole(0, _MAX_OWED)
    names = stored.get("mix_of", []).items(*((1, words.NUM_RESOURCES) if terms.mix else (0, 0)))
    terms.mix_of = sum({1 << name.choice(words.RESOURCES) for name in names})
    if (np.add(terms.same, (terms.mix, 0, 0)) > turn.owed).any():
        stored.refuse("owes more of one kind, or as a mix, than it owes in all")
    most_of_a_good = [goods.max() for goods in np.split(player.goods, [words.FIRST_COMPLEX])]
    if fewest_lacking(player.resources, terms) or (terms.same[words.ANY_SIMPLE :] > most_of_a_good).any():
        stored.refuse("owes more of one kind, or as a mix, than is held")


def _contradiction(state: Record, board: Record) -> str | None:
    turn, stage, player = state.turn, int(state.stage), state.players[max(state.to_move, 0)]
    spent = int(turn.spent)
    spent_discs = [player.wheel[slot] for slot in words.ACTIVE_SLOTS if has(spent, slot)]
    held = resources_held(player), simple_goods_held(player), complex_goods_held(player)
    # Each disc used and each `again` buys at most one disc, and an action that is still open has not bought yet.
    buys = int(turn.used).bit_count() + turn.went_again - (stage in _IN_ACTION and stage != words.PAYING)
    faults = {
        "the spent slots are not discs on one chain": all(spent & ~chain for chain in CHAINS)
        or words.EMPTY in spent_discs,
        "a used slot is not spent": turn.used & ~spent,
        "the small and large rings are spent and cannot be joined": has_gap(spent)
        and (stage in (words.POLITICS, words.DISMISSING) or not open_slots(player, spent) & MIDDLE),
        "in_use does not fit the stage": (turn.in_use != words.NONE) != bool(stage in _IN_ACTION or turn.may_go_again),
        "the slot in use is not among those used": turn.in_use != words.NONE and not has(turn.used, turn.in_use),
        "a second action needs an upgraded disc, and comes once a turn": turn.may_go_again
        and (turn.went_again or player.wheel[turn.in_use] < words.UPGRADED),
        "the disc in use is no bonus disc": stage == words.WITH_BONUS
        and kind_of(player.wheel[turn.in_use]) != words.BONUS,
        "more is owed than is held": (turn.owed > held).any(),
        "the stage is 'pay' and nothing is owed": stage == words.PAYING and not turn.owed.any(),
        "the ambassador is on no island": (stage == words.ON_ISLAND or turn.travelling) and player.island == words.NONE,
        "more discs wait than the wheel has room for": not board.replace_discs
        and turn.num_waiting > empty_slots(player),
        "more discs wait than this turn could have bought": stage != words.PLACING and turn.num_waiting > max(buys, 0),
        "the stage is 'place' and no disc waits": stage == words.PLACING and not turn.num_waiting,
        "just_seated does not fit the stage": (turn.just_seated != words.NONE) != (stage == words.DISMISSING),
    }
    if stage == words.SET_UP:
        steps_made = max(turn.start_choices - board.start_resources, 0)
        faults |= {
            "set-up belongs to round 1": state.round_number != 1,
            "every start choice has been made": turn.start_choices >= board.start_resources + board.start_steps,
            "a free start level would pass the top": player.levels.max() + board.start_steps - steps_made
            > words.TOP_LEVEL
            or (state.players["levels"][state.to_move + 1 :] + board.start_steps > words.TOP_LEVEL).any(),
        }
    return next((cause for cause, is_so in faults.items() if is_so), None)
