"""Compiled code checks no bounds, so an argument of any type, shape or size is read rightly or refused."""

import random
from decimal import Decimal

import numpy as np
import pytest

import wavelength_env
from tabletop import InputError
from tests.tabletop.tables import both_games

_NEVER_A_NUMBER = [
    *(None, True, np.True_, 1.0, np.float32(1), float("nan"), float("inf"), 1j, Decimal(1), object(), int),
    *(
        "1",
        "",
        "\x1b[2J\n",
        "x" * 100_000,
        b"\1",
        [],
        [1],
        (1,),
        {1},
        {1: 1},
        range(10**12),
        np.array([1]),
        np.ones((1, 1)),
    ),
    *(-1, 10_000, 256 + 1, 2**32 + 1, 2**63, 2**64 + 1, -(2**63), 10**5000, np.int8(-1), np.uint64(2**64 - 1)),
]
_NEVER_THREE_NUMBERS = [
    *(None, 1, True, "111", b"\1\1\1", {0, 1, 2}, {0: 1, 1: 1, 2: 1}, iter([1, 1, 1]), object(), np.array(1)),
    *([[1, 1, 1]], [[1], [1], [1]], [[1], [1, 1], 1], range(10**12), range(10**30), [range(10**12)] * 3),
    *(np.ones(3), np.ones((3, 1), int), np.ones(3, object), np.ones(3, "m8[s]"), np.ones(3, "i4,i4"), np.ones(3, "U1")),
    *([0, 1, junk] for junk in _NEVER_A_NUMBER),
]
_INTEGER_TYPES = ["i1", "u1", "i2", "u2", ">i4", "u4", "i8", ">u8"]


def _is_refused(call, value):
    with pytest.raises(InputError) as refusal:
        call(value)
    return str(refusal.value).isprintable() and len(str(refusal.value)) < 500


def _ways_to_step(package, **options):
    """For each interface to a single game, its step and its state."""
    state, aec, parallel = package.game(**options).new(0), package.env(**options), package.parallel_env(**options)
    gym = package.gym_env("random", **options)
    for env in (aec, parallel, gym):
        env.reset(seed=0)
    yield from ((state.apply, state), (aec.step, aec.game_state), (gym.step, gym.game_state))
    yield (lambda action: parallel.step(dict.fromkeys(parallel.agents, action))), parallel.game_state


@both_games
@pytest.mark.parametrize("illegal", ["raise", "random"])
def test_what_is_not_an_action_is_refused_and_changes_nothing(package, illegal):
    for step, state in _ways_to_step(package, illegal=illegal):
        before = state.to_dict()
        assert all(_is_refused(step, junk) for junk in _NEVER_A_NUMBER)
        assert state.to_dict() == before


@both_games
def test_an_action_may_be_a_name_or_an_integer_of_any_type(package):
    game = package.game()
    expected = game.new(0)
    action = expected.legal_actions()[1]
    expected.apply(action)
    for form in (game.action_name(action), np.array(action), *(np.dtype(kind).type(action) for kind in _INTEGER_TYPES)):
        state = game.new(0)
        state.apply(form)
        assert state.to_dict() == expected.to_dict()


@both_games
def test_what_is_not_a_seat_or_a_row_is_refused(package):
    batch = package.batch(3, seed=0)
    state, view = batch.state(0), batch.view()
    calls = state.observe, state.resample, batch.state, batch.final_state, view.resample, package.env().observe
    assert all(_is_refused(call, junk) for call in calls for junk in [*_NEVER_A_NUMBER, 4])


@both_games
@pytest.mark.parametrize("illegal", ["raise", "random"])
def test_what_is_not_a_list_of_actions_is_refused_and_changes_no_game(package, illegal):
    batch, envs = package.batch(3, seed=0, illegal=illegal), package.vec_env(3, "random", illegal=illegal)
    envs.reset()
    before = batch.to_dict()
    for junk in [*_NEVER_THREE_NUMBERS, [], [1, 1], [1] * 4, np.ones(3, bool), np.broadcast_to(1, 10**12)]:
        assert _is_refused(batch.step, junk)
        assert _is_refused(envs.step, junk)
    assert batch.to_dict() == before


def test_what_is_not_a_list_of_rows_seats_or_seeds_is_refused():
    batch = wavelength_env.batch(3, seed=0)
    before = batch.to_dict()
    for junk in [*_NEVER_THREE_NUMBERS[1:], np.broadcast_to(1, 10**12), np.ones(2, bool), [0, 1, 4]]:
        assert _is_refused(lambda games: batch.step([0, 0, 0], games), junk)
        assert _is_refused(batch.view, junk)
        assert _is_refused(batch.random_actions, junk)
        assert junk is _NEVER_THREE_NUMBERS[1] or _is_refused(batch.observe, junk)  # 1 alone is a seat
    assert _is_refused(lambda games: batch.step([0, 0], games), [1, 1])
    for junk in (1, "111", np.array(1), [1, 1], [1, 1, -1], [1, 1, 1.0], np.ones((3, 1), int), range(10**30)):
        assert _is_refused(lambda seeds: batch.reset(seeds=seeds), junk)
    assert batch.to_dict() == before


@pytest.mark.parametrize("size", [0, -1, 10**7 + 1, 2.0, None])
def test_a_batch_of_no_or_too_many_games_is_refused(size):
    with pytest.raises(InputError, match="num_games must be a whole number from 1 to 10000000"):
        wavelength_env.batch(size)


@both_games
def test_fuzzed_arrays_play_as_their_numbers_would_one_by_one(package):
    batch, rng, played = package.batch(3, seed=0), random.Random(0), 0
    for _ in range(300):
        states, numbers = [batch.state(row) for row in range(3)], batch.random_actions()
        numbers[rng.randrange(3)] += rng.choice([0, 0, 0, 1, -1, 256, -256, 2**32])
        actions = np.repeat(numbers.astype(rng.choice(_INTEGER_TYPES)), 2)[::2]  # not contiguous
        actions.flags.writeable = False
        if all(int(action) in state.legal_actions() for action, state in zip(actions, states, strict=True)):
            step, played = batch.step(actions), played + 1
            states[0].apply(actions[0])
            assert (batch.final_state if step.terminated[0] else batch.state)(0).to_dict() == states[0].to_dict()
        else:
            assert _is_refused(batch.step, actions)
            assert batch.state(0).to_dict() == states[0].to_dict()
    assert 100 < played < 300
