import numpy as np
import pytest
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.vec_env import VecMonitor

import noria_env
import wavelength_env
from tabletop import InputError
from tabletop.errors import InputWarning
from tests.tabletop.tables import FirstLegal, both_games, every_table


def _last_legal(masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def _let_others_move(state, seat):
    while state.to_move not in (seat, None):
        state.apply(state.legal_actions()[0])


@every_table
def test_a_row_is_one_seats_game_with_its_own_rewards_and_last_observation(package, options):
    envs = package.vec_env(3, FirstLegal(), seed=0, **options)
    observations, seat = envs.reset(), envs.reset_infos[0]["seat"]
    for _ in range(2):
        state, total, dones = envs.game.new(int(envs._games.batch.seeds[0])), 0.0, [False]
        _let_others_move(state, seat)
        while not dones[0]:
            assert np.array_equal(observations[0], state.observe(seat))
            observations, rewards, dones, infos = envs.step(_last_legal(envs.action_masks()))
            state.apply(state.legal_actions()[-1])
            _let_others_move(state, seat)
            total += rewards[0]
            assert (dones[0], infos[0]["seat"]) == (state.is_over, seat)
        assert total == pytest.approx(state.returns()[seat], abs=1e-3)
        assert np.array_equal(infos[0]["terminal_observation"], state.observe(seat))
        assert infos[0]["TimeLimit.truncated"] == state.is_truncated
        seat = envs._games.batch.state(0).to_move


@both_games
def test_a_step_leaves_the_arrays_of_the_last_one_alone(package):
    envs = package.vec_env(4, "random", seed=0)
    given = [envs.reset(), envs.action_masks()]
    given += envs.step(_last_legal(envs.action_masks()))[:3]
    kept = [array.copy() for array in given]
    for _ in range(30):
        envs.step(_last_legal(envs.action_masks()))
    assert all(np.array_equal(*pair) for pair in zip(given, kept, strict=True))


@both_games
def test_sb3_contrib_finds_the_masks_through_a_wrapper(package):
    envs = VecMonitor(package.vec_env(4, "heuristic", seed=0))
    envs.reset()
    assert is_masking_supported(envs)
    assert not envs.has_attr("no_such_attribute")
    legal = [envs.unwrapped._games.batch.state(row).legal_actions() for row in range(4)]
    assert [mask.nonzero()[0].tolist() for mask in get_action_masks(envs)] == legal
    assert envs.env_method("action_masks", indices=2)[0].nonzero()[0].tolist() == legal[2]


def test_sb3s_seed_repeats_a_run_and_its_neighbour_shares_no_game():
    def start(seed):
        envs = noria_env.vec_env(32, "random")
        envs.seed(seed)
        return envs.reset().tolist(), set(envs._games.batch.seeds.tolist())

    assert start(1) == start(1)
    assert not start(1)[1] & start(2)[1]


def test_a_replaced_action_is_flagged_in_its_row():
    envs = wavelength_env.vec_env(2, "random", seed=0, illegal="random")
    envs.reset()
    masks = envs.action_masks()
    *_, infos = envs.step(np.array([masks[0].argmax(), masks[1].argmin()]))
    assert [info["illegal"] for info in infos] == [False, True]


class Watched(FirstLegal):
    def __init__(self):
        self.rows = set()

    def act(self, view):
        self.rows |= set((view.game_id % 4).tolist())
        return super().act(view)


def _play(envs, steps=12):
    for _ in range(steps):
        envs.step(_last_legal(get_action_masks(envs)))


def test_a_new_opponent_plays_in_just_the_games_that_it_is_given():
    first, second, third = Watched(), Watched(), Watched()
    envs = VecMonitor(wavelength_env.vec_env(4, first, seed=0))
    envs.reset()
    first.rows.clear()
    envs.set_attr("opponent", second, np.array([1, -1]))
    envs.env_method("set_wrapper_attr", "opponent", third, indices=np.int64(1))
    _play(envs)
    assert envs.get_attr("opponent") == [first, third, first, second]
    assert (first.rows, second.rows, third.rows) == ({0, 2}, {3}, {1})


def test_an_opponent_set_by_name_plays_as_if_it_had_been_given_at_first():
    given, swapped, assigned = (noria_env.vec_env(3, name, seed=0) for name in ("heuristic", "random", "random"))
    swapped.set_attr("opponent", "heuristic")
    assigned.opponent = "heuristic"
    assert given.reset().tolist() == swapped.reset().tolist() == assigned.reset().tolist()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["opponent", "heuristc"], "did you mean 'heuristic'"),
        (["opponent", 3], "must be a name, a path or an object"),
        (["opponent", "random", [2]], "there are 2 games"),
        (["reward", "score"], "make a new vec_env"),
        (["game", None], "make a new vec_env"),
        (["render_mode", "ansi", 0], "leave out indices"),
        (["render_mode", "text"], "render_mode cannot be 'text'"),
    ],
)
def test_what_cannot_be_set_is_refused(arguments, cause):
    envs = wavelength_env.vec_env(2, opponent := FirstLegal())
    with pytest.raises(InputError, match=cause):
        envs.set_attr(*arguments)
    assert envs.get_attr("opponent") == [opponent] * 2


def test_an_attribute_that_no_game_reads_is_kept_with_a_warning():
    envs = wavelength_env.vec_env(2, "random")
    with pytest.warns(InputWarning, match="never read 'oponent'"):
        envs.set_attr("oponent", 7, 1)
    assert envs.get_attr("oponent", 1) == [7] and not envs.has_attr("oponent")


def test_human_mode_prints_the_first_game_as_it_goes(capsys):
    envs = wavelength_env.vec_env(2, "random", seed=0, render_mode="human")
    envs.reset()
    assert capsys.readouterr().out == f"{envs._games.batch.state(0)}\n"
    while not envs.step(_last_legal(envs.action_masks()))[2][0]:
        assert capsys.readouterr().out == f"{envs._games.batch.state(0)}\n"
    assert capsys.readouterr().out == f"{envs._games.batch.final_state(0)}\n{envs._games.batch.state(0)}\n"
