import numpy as np
import pytest

import experiments
import noria_env
import wavelength_env
from benchmarks import poker
from tabletop import InputError
from tests.agents import own
from tests.agents.setups import ppo, ppo_settings

SMALL = {"hidden": [4], "games": 8, "rollout_steps": 16, "minibatch": 64}
GROWS = {"fresh_runs": 2, "fresh_share": 0.2, "rounds": 2, "response_share": 0.5, "past_selves": 1}
GROWS["fresh_recipes"] = [{}, {"ppo": {"hidden": [3, 3]}}]


def learner(**setup):
    return ppo(wavelength_env.game(), {"ppo": SMALL, "league": GROWS}, recipe=ppo_settings(ppo=SMALL), **setup)


def test_fresh_runs_join_first_and_then_a_response_in_each_round_while_the_learner_waits():
    growing, sizes, has_learnt = learner(), [], []
    for twentieth in range(20):
        before, steps = growing.snapshot().tensors["0.weight"], growing.steps
        growing.iterate((twentieth + 0.5) / 20)
        assert growing.steps > steps
        sizes.append(len(growing._league.opponents))
        has_learnt.append((growing.snapshot().tensors["0.weight"] != before).any())
    assert sizes == [0] * 2 + [1] * 2 + [2] * 4 + [3] * 8 + [4] * 4
    assert has_learnt == [False] * 8 + [True] * 4 + [False] * 4 + [True] * 4
    assert [one.snapshot.sizes[1:-1] for one in growing._league.opponents] == [[4], [3, 3], [4], [4]]


@pytest.mark.parametrize("network", [None, own.Net])
def test_restored_at_every_step_it_carries_on_exactly(network):
    whole = learner(network=network)
    for tenth in range(10):
        restored = learner(network=network)
        restored.load_state_dict(whole.state_dict())
        for one in (whole, restored):
            one.iterate(tenth / 10 + 0.03)
            one.admit(f"step-{tenth}", one.snapshot())
        np.testing.assert_equal(restored.state_dict(), whole.state_dict())


def test_one_command_grows_a_league_for_any_game(tmp_path):
    tune = {"league.rounds": 2, "league.fresh_runs": 1, "evaluation.games": 2}
    run = experiments.train(poker.game(), tune=tune, steps=100_000, out=tmp_path)
    assert b"league/newcomer-2" in (run / "resume.safetensors").read_bytes()


def test_a_fresh_recipe_is_checked_before_the_run_begins(tmp_path):
    tune = {"league.fresh_runs": 1, "league.fresh_recipes": [{"ppo": {"clp": 1}}]}
    with pytest.raises(InputError, match=r"league\.fresh_recipes.*did you mean 'clip'"):
        experiments.train("wavelength", tune=tune, out=tmp_path / "run")


def test_a_response_is_met_only_at_its_own_table_size_and_a_fresh_run_at_all():
    league = {"fresh_runs": 1, "fresh_share": 0.2, "rounds": 2, "response_share": 0.5, "self_play": 0.0}
    sections = {"ppo": SMALL, "league": league}
    growing, restored = (
        ppo(noria_env.game(), sections, recipe=ppo_settings(ppo=SMALL), table_sizes=(4, 3, 2)) for _ in range(2)
    )
    for progress in (0.1, 0.3, 0.7, 0.9):
        growing.iterate(progress)
    restored.load_state_dict(growing.state_dict())
    for size, met in [(4, {0}), (3, {0, 1}), (2, {0, 2})]:
        seating = restored._league.draw_seating(noria_env.game(num_players=size), 100, np.random.default_rng(0))
        assert set(seating.max(axis=1)) == met
