import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_env_for_sb3

import noria_env
import wavelength_env
from tabletop import InputError
from tests.tabletop.tables import an_illegal_action, both_games


@both_games
@pytest.mark.filterwarnings("error")
def test_the_registered_env_passes_gymnasiums_and_sb3s_checks(package):
    env = gymnasium.make(f"tabletop/{package.__name__.removesuffix('_env')}-v0", illegal="random").unwrapped
    check_env(env)
    check_env_for_sb3(env)


@both_games
def test_masks_reach_through_gymnasiums_wrappers_and_vectors(package):
    env_id = package.game().env_id
    env = gymnasium.make(env_id, opponent="random")
    _, info = env.reset(seed=0)
    legal = env.unwrapped.game_state.legal_actions()
    assert env.get_wrapper_attr("action_masks")().nonzero()[0].tolist() == legal
    assert env.action_space.sample(info["action_mask"]) in legal
    _, infos = gymnasium.make_vec(env_id, 2, opponent="random").reset(seed=0)
    assert infos["action_mask"][0].nonzero()[0].tolist() == legal


def test_each_game_has_a_new_seat():
    env = noria_env.gym_env("random")
    seats = [env.reset(seed=None if game else 0)[1]["seat"] for game in range(200)]
    assert abs(np.bincount(seats, minlength=4) - 50).max() < 4 * (200 * 3 / 16) ** 0.5


def test_a_seed_names_the_deal_even_where_some_seats_never_decide():
    # In one turn with no talk, only the psychic and the first teammate decide.
    env = wavelength_env.gym_env("random", mode="coop", num_players=12, max_turns=1, talk_rounds=0)
    for seed in range(10):
        _, info = env.reset(seed=seed)
        sides = [env.game.new(seed) for _ in range(2)]
        for side, state in enumerate(sides):
            state.apply(side)
        if info["seat"] == 0:
            env.step(0)
        assert info["seat"] in (0, 1)
        assert env.game_state.to_dict()["target"] in [state.to_dict()["target"] for state in sides]


@both_games
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("seed", [None, 0])
def test_a_copy_keeps_the_game_in_progress_and_repeats_later_ones_only_if_seeded(package, duplicate, seed):
    env = package.gym_env("random")
    env.reset(seed=seed)
    other = duplicate(env)
    for table in (env, other) * 5:
        table.step(table.action_masks().argmax())
    assert other.game_state.to_dict() == env.game_state.to_dict()
    env.reset()
    other.reset()
    assert (other.game_state.to_dict() == env.game_state.to_dict()) == (seed is not None)


def test_a_replaced_action_is_flagged():
    env = noria_env.gym_env("random", illegal="random")
    env.reset(seed=0)
    assert env.step(an_illegal_action(env.game_state))[-1]["illegal"]
    assert not env.step(env.action_masks().argmax())[-1]["illegal"]


def test_an_opponent_that_gives_the_wrong_number_of_actions_is_refused():
    class Chatty:
        def act(self, view):
            return [0, 0]

    env = wavelength_env.gym_env(Chatty())
    with pytest.raises(InputError, match="the opponent must give one whole number for each"):
        env.reset(seed=0)
        env.step(0)
        env.step(2)
