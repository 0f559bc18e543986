"""Playing any game in action names, and the properties that every game must have."""

import copy
import json
import random

import numpy as np
import pytest

from tabletop import InputError
from tabletop.core.players import HeuristicPlayer


def play(state, *moves):
    for move in moves:
        state.apply(move)
    return state


def legal(state, verb=None):
    """The legal actions' names or, for one verb, what may follow it."""
    names = {state.game.action_name(action) for action in state.legal_actions()}
    return names if verb is None else {name[len(verb) + 1 :] for name in names if name.split()[0] == verb}


def seen(state, seat):
    return dict(zip(state.game.observation_names, state.observe(seat).tolist(), strict=True))


def merged(data, changes):
    """Nested dicts and lists with some values replaced. A dict with numbers for keys changes items of a list."""
    if not isinstance(changes, dict) or not isinstance(data, dict | list):
        return changes
    result = copy.copy(data)
    for key, change in changes.items():
        result[key] = merged(data.get(key) if isinstance(data, dict) else data[key], change)
    return result


def edited(state, **changes):
    return state.game.from_dict(merged(state.to_dict(), changes))


def walk(state, seed, heuristic_share=0.5):
    """Plays a state to its end, by heuristic and at random, and yields it before each move and after the last."""
    rng = random.Random(seed)
    heuristic = HeuristicPlayer(state.game, rng.choice(list(state.game.styles)))
    for step in range(100_000):
        yield state
        if state.is_over:
            return
        by_heuristic = rng.random() < heuristic_share
        state.apply(heuristic.act(state.view(step))[0] if by_heuristic else rng.choice(state.legal_actions()))
    pytest.fail("the game does not end")


def check_it_plays_to_the_end(state, seed):
    lowest, players = np.array(state.game.rules.OBSERVATION.low), state.game.num_players
    assert str(state) and state.game.from_dict(state.to_dict()).to_dict() == state.to_dict()
    for step, _ in enumerate(walk(state, seed, heuristic_share=0.25)):
        observation = state.observe(step % players)
        assert (lowest <= observation).all() and (observation <= 1).all()
    assert str(state) and np.isfinite(state.returns()).all() and min(state.scores()) >= 0


def check_only_legal_actions_apply(state):
    before, allowed = state.to_dict(), state.legal_actions()
    for action in range(state.game.num_actions):
        if action in allowed:
            assert play(state.clone(), action).data.tobytes() != state.data.tobytes()
        else:
            with pytest.raises(ValueError, match="is illegal"):
                state.apply(action)
    assert (state.to_dict(), state.legal_actions()) == (before, allowed)


def check_a_restored_state_plays_on_alike(state, seed):
    restored = state.game.from_dict(json.loads(json.dumps(state.to_dict())))
    for _, one, other in zip(range(12), walk(state.clone(), seed, 0), walk(restored, seed, 0), strict=False):
        assert one.data.tobytes() == other.data.tobytes()


def check_seat_cannot_tell(one, other, seat):
    """Not by its observation, nor by any byte of its resampled state."""
    assert one.to_dict() != other.to_dict()
    assert np.array_equal(one.observe(seat), other.observe(seat))
    assert one.resample(seat, 7).data.tobytes() == other.resample(seat, 7).data.tobytes()
    if seat == one.to_move:
        assert one.legal_actions() == other.legal_actions()


_ODD_VALUES = [-1, 2**31, 2**32 + 1, 2**63, 10**30, 0.5, float("nan"), float("inf"), True, "", "1", "\x1b[2J", [], {}]


def damaged(data, rng, *, donor, numbers):
    """A copy with a few values changed. Half the changes are plausible: a nearby number, or what `donor` has there."""
    data = copy.deepcopy(data)
    for _ in range(rng.randint(1, 3)):
        # Going down from the top gives each key a fair chance against those with many values.
        holder, key, given = data, rng.choice(list(data)), donor
        while True:
            given = given[key] if _has(given, key) else None
            if not (holder[key] and isinstance(holder[key], dict | list)) or rng.random() < 0.15:
                break
            holder = holder[key]
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        kind = rng.random()
        if kind < 0.05:
            del holder[key]
        elif kind < 0.2:
            holder[key] = copy.deepcopy(rng.choice(_ODD_VALUES))
        elif kind < 0.6 and type(holder[key]) is int:
            holder[key] = rng.choice([holder[key] - 1, holder[key] + 1, *numbers])
        else:
            holder[key] = copy.deepcopy(given)
    return data


def _has(data, key):
    return key in data if isinstance(data, dict) else isinstance(data, list) and key in range(len(data))


def accepts(reader, *arguments, **options):
    """What a reader makes of its input, or None if it refuses it properly."""
    try:
        return reader(*arguments, **options)
    except InputError as error:
        assert str(error).isprintable() and len(str(error)) < 500
        return None


def misreadings(given, read, path=""):
    """The places where what was read differs from what was given."""
    if isinstance(given, dict) and isinstance(read, dict):
        return [place for key in given for place in misreadings(given[key], read[key], f"{path}.{key}")]
    if isinstance(given, list) and isinstance(read, list) and len(given) == len(read):
        return [place for pair in zip(given, read, strict=True) for place in misreadings(*pair, path)]
    return [] if given == read and isinstance(given, bool) == isinstance(read, bool) else [path]


def fuzz_from_dict(game, tries, *, numbers, may_differ):
    """Returns how many damaged states were accepted. `may_differ` are the keys that reading puts in order."""
    rng, accepted = random.Random(0), 0
    positions = [state.to_dict() for step, state in enumerate(walk(game.new(0), 0)) if step % 3 == 0 or state.is_over]
    for seed in range(tries):
        data = damaged(rng.choice(positions), rng, donor=rng.choice(positions), numbers=numbers)
        if state := accepts(game.from_dict, data):
            assert set(misreadings(data, state.to_dict())) <= may_differ
            check_it_plays_to_the_end(state, seed)
            accepted += 1
    return accepted
