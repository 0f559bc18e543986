import copy
import json
import pickle
import random

import numpy as np
import pytest

import noria_env
import wavelength_env
from tabletop import InputError
from tests.tabletop.tables import an_illegal_action, both_games, every_table, mid_game, play_randomly


@both_games
def test_every_action_and_every_entry_has_a_name_of_its_own(package):
    game = package.game()
    assert [game.action_id(game.action_name(action)) for action in range(game.num_actions)] == [
        *range(game.num_actions)
    ]
    assert len(set(game.observation_names)) == len(game.new(0).observe(0))


def test_an_entry_holds_what_its_name_says():
    state = wavelength_env.game().new(0)
    for action in ("side 0", "clue 0", "heckle far right", "dial 80"):
        state.apply(action)
    seen = dict(zip(state.game.observation_names, state.observe(1), strict=True))
    # Seat 1 heckled, and counts seat 2, which dialled, as the next after its own.
    assert (seen["role.rival"], seen["seats.0.heckle"], seen["seats.1.dial"]) == pytest.approx((1, 1, 0.8))
    assert seen["own_score"] == pytest.approx(1 / (1 + 10))


@both_games
def test_a_clone_plays_on_alike_and_apart(package):
    state = mid_game(package.game())
    clone, before = state.clone(), state.to_dict()
    actions = play_randomly(clone, seed=1)
    assert state.to_dict() == before
    assert play_randomly(state, seed=1) == actions
    assert state.to_dict() == clone.to_dict()


@both_games
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda state: pickle.loads(pickle.dumps(state))])
def test_a_copy_keeps_the_game_in_progress(package, duplicate):
    state = mid_game(package.game())
    other = duplicate(state)
    assert play_randomly(other, seed=1) == play_randomly(state, seed=1)
    assert str(other) == str(state)


@every_table
def test_a_state_survives_json_from_start_to_end(package, options):
    game = package.game(**options)
    for steps in (0, 9, 10**6):
        state = mid_game(game, steps=steps)
        other = game.from_dict(json.loads(json.dumps(state.to_dict())))
        assert play_randomly(other, seed=2) == play_randomly(state, seed=2)
        assert other.to_dict() == state.to_dict()


@both_games
def test_an_illegal_action_is_named_with_a_legal_one_and_changes_nothing(package):
    game = package.game()
    state = mid_game(game)
    before, action = state.to_dict(), an_illegal_action(state)
    with pytest.raises(ValueError, match="illegal") as refusal:
        state.apply(action)
    assert repr(game.action_name(action)) in str(refusal.value)
    assert repr(game.action_name(state.legal_actions()[0])) in str(refusal.value)
    assert state.to_dict() == before


@both_games
def test_a_finished_game_has_no_mover_and_takes_no_action(package):
    state = mid_game(package.game(illegal="random"), steps=10**6)
    assert (state.is_over, state.to_move, state.legal_actions()) == (True, None, [])
    for call in (lambda: state.apply(0), state.view):
        with pytest.raises(InputError, match="the game is over"):
            call()


@both_games
def test_a_resampled_state_looks_the_same_to_its_seat_and_forgets_the_stream(package):
    game = package.game()
    state = mid_game(game)
    before = state.to_dict()
    other_stream = game.from_dict(before | {"random_stream": "1234"})
    for seat in range(game.num_players):
        sample = state.resample(seat, 5)
        assert np.array_equal(sample.observe(seat), state.observe(seat))
        assert sample.to_dict() == other_stream.resample(seat, 5).to_dict() != state.resample(seat, 6).to_dict()
        assert sample.to_dict() == state.resample(seat, 6).resample(seat, 5).to_dict()
    assert state.to_dict() == before


def test_a_secret_reaches_neither_a_guessers_observation_nor_its_resampled_state():
    game = wavelength_env.game()
    data = mid_game(game, steps=2).to_dict()
    low, high = (game.from_dict(data | {"target": target}) for target in (11.1, 88.8))
    assert not np.array_equal(low.observe(0), high.observe(0))
    for guesser in (1, 2, 3):
        assert np.array_equal(low.observe(guesser), high.observe(guesser))
        assert low.resample(guesser, 0).to_dict() == high.resample(guesser, 0).to_dict()


def test_resampling_with_the_games_own_seed_does_not_deal_its_secret_again():
    states = [mid_game(wavelength_env.game(), seed, steps=2) for seed in range(50)]
    hits = [
        state.resample(2, seed).to_dict()["target"] == state.to_dict()["target"] for seed, state in enumerate(states)
    ]
    assert sum(hits) <= 3  # chance alone hits about one in 300


@every_table
def test_observations_stay_inside_their_bounds(package, options):
    env = package.env(**options)
    state, space = env.game.new(0), env.observation_space("player_0")["observation"]
    while play_randomly(state, seed=0, steps=5):
        assert all(state.observe(seat) in space for seat in range(env.game.num_players))


@both_games
def test_no_global_random_state_is_read_or_written(package):
    def play(global_seed):
        random.seed(global_seed)
        np.random.seed(global_seed)
        env, batch = package.gym_env("random"), package.batch(4, seed=0)
        env.reset(seed=0)
        seeded = env.game_state.to_dict(), batch.random_actions().tolist()
        env.reset()
        unseeded = package.game().new().to_dict(), package.batch(1).seeds.tolist()
        assert random.random() == random.Random(global_seed).random()
        assert np.random.random() == np.random.RandomState(global_seed).random_sample()
        return seeded, unseeded

    first, again, other = play(1), play(1), play(2)
    assert first[0] == other[0]
    assert all(one != two for one, two in zip(first[1], again[1], strict=True))


@both_games
@pytest.mark.parametrize("seed", [-1, 1.5, "1", True, [1]])
def test_a_bad_seed_is_refused(package, seed):
    with pytest.raises(InputError, match="seed must be a whole number"):
        package.game().new(seed)


def test_seeds_beyond_64_bits_do_not_wrap_round():
    game = noria_env.game()
    assert len({game.new(seed).to_dict()["random_stream"] for seed in (0, 1 << 64, 1 << 128, 10**5000)}) == 4


@both_games
@pytest.mark.parametrize("constructor", ["game", "env", "parallel_env", "gym_env", "vec_env", "batch"])
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"num_player": 4}, "no option 'num_player': did you mean 'num_players'"),
        ({"num_players": 13}, "num_players.* not 13"),
        ({"num_players": "4"}, "num_players.* not '4'"),
        ({"reward": "scores"}, "did you mean 'score'"),
        ({"illegal": None}, "illegal cannot be None"),
    ],
)
def test_every_constructor_refuses_a_bad_option(package, constructor, options, cause):
    size = [2] if constructor in ("vec_env", "batch") else []
    with pytest.raises(InputError, match=cause):
        getattr(package, constructor)(*size, **options)
