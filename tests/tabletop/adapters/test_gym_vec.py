"""The native vector environment behaves as Gymnasium's own do."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

import noria_env
import wavelength_env
from tabletop import InputError


def _first_legal(infos):
    return infos["action_mask"].argmax(axis=1)


def _until_an_end(envs):
    _, infos = envs.reset(seed=0)
    for _ in range(1000):
        step = envs.step(_first_legal(infos))
        infos = step[4]
        if (step[2] | step[3]).any():
            return step
    raise AssertionError("no game ended")


@pytest.mark.parametrize("mode", AutoresetMode)
def test_its_spaces_and_infos_have_the_form_of_gymnasiums_own(mode):
    ours = wavelength_env.gym_vec_env(3, "random", autoreset_mode=mode)
    theirs = SyncVectorEnv([lambda: wavelength_env.gym_env("random")] * 3, autoreset_mode=mode)
    assert isinstance(ours, VectorEnv) and ours.metadata["autoreset_mode"] is mode
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)

    def form(infos):
        return {key: form(one) if isinstance(one, dict) else one.shape for key, one in infos.items()}

    assert form(_until_an_end(ours)[4]) == form(_until_an_end(theirs)[4])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_each_game_pays_its_seats_return_and_ends_on_its_last_observation(mode):
    envs = wavelength_env.gym_vec_env(4, autoreset_mode=mode, reward="score")
    (_, infos), totals, games = envs.reset(seed=1), np.zeros(4), 0
    for _ in range(120):
        seats = infos["seat"]
        observations, rewards, terminated, _, infos = envs.step(_first_legal(infos))
        totals += rewards
        for row in np.flatnonzero(terminated):
            end = envs._games.batch.final_state(row)
            last = (infos["final_obs"] if mode is AutoresetMode.SAME_STEP else observations)[row]
            assert (last == end.observe(seats[row])).all()
            assert totals[row] == end.returns()[seats[row]]
            totals[row], games = 0, games + 1
    assert games > 8


def test_by_default_the_step_after_an_end_only_deals():
    envs = wavelength_env.gym_vec_env(4, "random")
    _, _, ended, _, infos = _until_an_end(envs)
    assert infos["action_mask"][ended].sum() == ended.sum()
    observations, rewards, terminated, _, infos = envs.step(np.where(ended, 50, _first_legal(infos)))
    row = ended.argmax()
    state = envs._games.batch.state(row)
    assert (rewards[row], terminated[row], state.to_dict()["turn"]) == (0, False, 1)
    assert (observations[row] == state.observe(infos["seat"][row])).all()
    assert np.flatnonzero(envs.action_masks()[row]).tolist() == state.legal_actions()


def test_with_autoreset_disabled_only_the_chosen_games_are_dealt_again():
    envs = wavelength_env.gym_vec_env(8, "random", autoreset_mode="Disabled")
    before, _, ended, _, infos = _until_an_end(envs)
    with pytest.raises(InputError, match=f"game {ended.argmax()} is over"):
        envs.step(_first_legal(infos))
    chosen = ended.copy()
    chosen[ended.argmin()] = True
    after, infos = envs.reset(options={"reset_mask": chosen})
    assert ((after != before).any(axis=1) == chosen).all() and not chosen.all()
    assert all(envs._games.batch.state(row).to_dict()["turn"] == 1 for row in np.flatnonzero(chosen))
    envs.step(_first_legal(infos))


def test_a_limit_on_length_truncates():
    _, rewards, terminated, truncated, _ = _until_an_end(wavelength_env.gym_vec_env(2, "random", max_turns=1))
    assert truncated.any() and not terminated.any() and not rewards.any()


def test_a_seed_repeats_the_games_and_gymnasiums_wrappers_work():
    def run(seed):
        envs = DictInfoToList(RecordEpisodeStatistics(wavelength_env.gym_vec_env(2, "random")))
        (_, infos), episodes = envs.reset(seed=seed), []
        for _ in range(100):
            *_, infos = envs.step([info["action_mask"].argmax() for info in infos])
            episodes += [(info["episode"]["r"], info["episode"]["l"]) for info in infos if "episode" in info]
        return episodes

    assert run(3) == run(3) != run(4)
    assert {reward for reward, _ in run(3)} <= {-1, 1}


def test_opponents_are_set_by_name_and_nothing_else_is():
    envs = noria_env.gym_vec_env(3, "champion")
    envs.set_attr("opponent", ["random", "heuristic", "random"])
    assert [type(one).__name__ for one in envs.get_attr("opponent")] == [
        "RandomPlayer",
        "HeuristicPlayer",
        "RandomPlayer",
    ]
    with pytest.raises(InputError, match="only 'opponent'"):
        envs.set_attr("reward", "score")
    with pytest.raises(InputError, match=r"call reset\(\) first"):
        envs.step([0, 0, 0])


def test_make_vec_still_gives_gymnasiums_own():
    assert type(gymnasium.make_vec("tabletop/noria-v0", 2, opponent="random")) is SyncVectorEnv


@pytest.mark.parametrize("mode", ["rgb_array_list", "ansi_list"])
def test_gymnasium_collects_frames(mode):
    env = gymnasium.make("tabletop/wavelength-v0", opponent="random", render_mode=mode)
    _, info = env.reset(seed=0)
    env.step(info["action_mask"].argmax())
    assert len(env.render()) == 2
