import copy
import functools
import pickle

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test
from pettingzoo.test.state_test import state_test

import wavelength_env
from tabletop import InputError
from tests.tabletop.tables import an_illegal_action, both_games, every_table, play_randomly

either_form = pytest.mark.parametrize("flat", [False, True], ids=["dict", "flat"])
either_kind = pytest.mark.parametrize("kind", ["env", "parallel_env"])


@every_table
@either_form
@pytest.mark.filterwarnings("error")
def test_pettingzoos_own_checks_pass_with_no_warning(package, options, flat):
    api_test(package.env(flat=flat, **options), num_cycles=250)
    seed_test(functools.partial(package.env, flat=flat, **options), num_cycles=20)
    parallel_api_test(package.parallel_env(flat=flat, **options), num_cycles=100)


@both_games
@pytest.mark.filterwarnings("error")
def test_pettingzoos_checks_that_ignore_masks_pass_when_illegal_actions_are_replaced(package):
    state_test(package.env(illegal="random"), package.parallel_env(), num_cycles=50)
    parallel_seed_test(functools.partial(package.parallel_env, illegal="random"), num_cycles=20)


@both_games
def test_pettingzoos_render_check_passes_and_the_human_mode_prints(package, capsys):
    render_test(package.env)
    assert capsys.readouterr().out.strip()


@both_games
@either_kind
def test_a_seed_deals_the_same_game_as_game_new_and_fixes_those_after_it(package, kind):
    def deals(env):
        for seed in (7, None, None):
            env.reset(seed=seed)
            yield env.unwrapped.game_state.to_dict()

    make = getattr(package, kind)
    first, second, third = deals(make())
    assert first == package.game().new(seed=7).to_dict()
    assert first != second != third
    assert list(deals(make())) == [first, second, third]


@both_games
@either_kind
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_keeps_the_game_in_progress_and_then_deals_its_own(package, kind, duplicate):
    env = getattr(package, kind)()
    env.reset()
    for _ in range(12):
        _step(env, env.game_state.legal_actions()[-1])
    other = duplicate(env)
    for _ in range(12):
        for table in (env, other):
            _step(table, table.game_state.legal_actions()[0])
    assert other.game_state.to_dict() == env.game_state.to_dict()
    env.reset()
    other.reset()
    assert other.game_state.to_dict() != env.game_state.to_dict()


def _step(env, action):
    """Returns the infos."""
    if isinstance(env, pettingzoo.ParallelEnv):
        return env.step({f"player_{env.game_state.to_move}": action})[-1]
    env.step(action)
    return env.infos


@both_games
def test_the_aec_env_has_no_wrappers_and_gives_fresh_arrays(package):
    env = package.env()
    env.reset(seed=0)
    assert env.unwrapped is env
    assert env.agents == ["player_0", "player_1", "player_2", "player_3"]
    seen = env.observe("player_0")
    assert {key: array.dtype for key, array in seen.items()} == {"observation": np.float32, "action_mask": np.int8}
    kept = copy.deepcopy(seen)
    for array in seen.values():
        array.fill(0)
    assert all(np.array_equal(array, kept[key]) for key, array in env.observe("player_0").items())
    assert not env.observe("player_1")["action_mask"].any()
    assert np.array_equal(env.state().reshape(4, -1), [env.observe(agent)["observation"] for agent in env.agents])


@both_games
def test_an_illegal_move_keeps_the_turn_order(package):
    env, state = package.env(reward="score"), package.game().new(0)
    env.reset(seed=0)
    for action in play_randomly(state.clone(), seed=0, steps=40):
        before = env.agent_selection, env.last(observe=False)
        with pytest.raises(ValueError, match="is illegal now"):
            env.step(an_illegal_action(state))
        assert (env.agent_selection, env.last(observe=False)) == before
        env.step(action)
        state.apply(action)
        assert env.agent_selection == f"player_{state.to_move}"


@either_kind
def test_a_replaced_action_is_flagged_for_its_agent_alone(kind):
    env = getattr(wavelength_env, kind)(illegal="random")
    env.reset(seed=0)
    assert [info["illegal"] for info in _step(env, "left").values()] == [True, False, False, False]
    assert env.game_state.to_dict()["target"] is not None
    assert not any(info["illegal"] for info in _step(env, "clue 0").values())


@both_games
@either_form
def test_a_parallel_step_reads_only_the_mover_and_suits_strict_trainers(package, flat):
    env = package.parallel_env(flat=flat)
    observations, infos = env.reset(seed=0)
    state = env.game.new(0)
    for action in play_randomly(state.clone(), seed=0):
        _check_parallel_step(state, observations, infos, flat)
        observations, *_, infos = env.step(dict.fromkeys(env.agents, "junk") | {f"player_{state.to_move}": action})
        state.apply(action)
    _check_parallel_step(state, observations, infos, flat)
    assert env.agents == []


def _check_parallel_step(state, observations, infos, flat):
    for seat, (agent, info) in enumerate(infos.items()):
        assert set(info) == {"to_move", "illegal"} | ({"action_mask"} if flat else set())
        assert (info["to_move"], info["illegal"]) == (seat == state.to_move, False)
        mask = (info if flat else observations[agent])["action_mask"]
        assert mask.nonzero()[0].tolist() == (state.legal_actions() if seat == state.to_move else [0])
        assert np.array_equal(observations[agent] if flat else observations[agent]["observation"], state.observe(seat))


@either_kind
@either_form
@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
def test_torchrl_plays_whole_games(kind, flat):
    from torchrl.envs import PettingZooWrapper

    env = PettingZooWrapper(getattr(wavelength_env, kind)(flat=flat, max_turns=1), use_mask=True, seed=0)
    rollout = env.rollout(16, break_when_any_done=False)
    assert rollout["next", "done"].flatten().tolist() == ([False] * 7 + [True]) * 2


@both_games
@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_the_id_is_registered(package):
    env_id = f"tabletop/{package.__name__.removesuffix('_env')}-v0"
    for kind, expected in (("aec", pettingzoo.AECEnv), ("parallel", pettingzoo.ParallelEnv)):
        env = pettingzoo.make(kind, env_id, reward="score")
        assert isinstance(env, expected)
        assert (env.game.env_id, env.game.options["reward"]) == (env_id, "score")


@either_kind
def test_stepping_before_a_game_or_after_it_says_to_reset(kind):
    env = getattr(wavelength_env, kind)(max_turns=1)
    with pytest.raises(InputError, match=r"call reset\(\)"):
        env.step(0)
    env.reset(seed=0)
    while not env.game_state.is_over:
        _step(env, env.game_state.legal_actions()[0])
    with pytest.raises(InputError, match="the game is over"):
        env.step(0)
