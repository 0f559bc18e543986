import numpy as np
import pytest

import noria_env
import wavelength_env
from agents.learning.contract import Setup
from agents.learning.ppo.learner import Ppo
from agents.learning.ppo.tastes import Tastes
from tabletop import InputError
from tests.agents.setups import ppo_settings

LEVELS = {"observation": "players.self.levels.*", "favourite": 1.0}


def recipe(terms, ppo=None, **tastes):
    settings = {"tastes": {"terms": terms, **tastes}, "reward": {"scale": 0.02}, "ppo": ppo or {}}
    return ppo_settings(**settings)


def test_the_configs_share_of_seats_has_one_favourite():
    drawn = Tastes(noria_env.game(), recipe([LEVELS], common=0)).draw(20_000, np.random.default_rng(0))
    has_one = drawn.any(axis=2)
    assert has_one.mean() == pytest.approx(0.7, abs=0.01)
    assert ((drawn != 0).sum(axis=2) == has_one).all()
    assert drawn[has_one].mean(axis=0) == pytest.approx(1 / 4, abs=0.01)  # 0 to 2 units, for one path in four


@pytest.mark.parametrize(("follows", "expected"), [(True, 1), (False, 1 / 6)])
def test_a_term_can_follow_the_favourite_of_the_one_before(follows, expected):
    chambers = {"observation": "chambers.*.seated", "favourite": 1.0, "follows": follows}
    drawn = Tastes(noria_env.game(), recipe([LEVELS, chambers], share=1, common=0)).draw(5000, np.random.default_rng(0))
    assert (drawn[..., :4].argmax(axis=2) == drawn[..., 4:].argmax(axis=2)).mean() == pytest.approx(expected, abs=0.01)


def test_the_first_term_cannot_follow():
    with pytest.raises(InputError, match="the first term has none before it"):
        Tastes(noria_env.game(), recipe([LEVELS | {"follows": True}]))


@pytest.mark.parametrize(("share", "expected"), [(0.7, 0.4), (0, 0)])
def test_at_some_tables_one_seat_has_none_and_the_rest_agree(share, expected):
    tastes = Tastes(noria_env.game(), recipe([LEVELS], share=share, common=0.4))
    strengths = np.sort(tastes.draw(10_000, np.random.default_rng(0)).sum(axis=2))
    agree = (strengths[:, 0] == 0) & (strengths[:, 1] == strengths[:, 3]) & (strengths[:, 1] > 0)
    assert agree.mean() == pytest.approx(expected, abs=0.015)


def test_partners_have_the_same_taste():
    tastes = Tastes(wavelength_env.game(), recipe([{"observation": "own_score", "noise": 2}], share=1, common=0))
    drawn = tastes.draw(5000, np.random.default_rng(0))
    assert (drawn[:, :2] == drawn[:, 2:]).all()
    assert (drawn[:, 0] != drawn[:, 1]).all()
    assert drawn.std() == pytest.approx(1, abs=0.03)


def test_a_taste_pays_for_units_as_the_rules_count_them():
    game = noria_env.game(reward="score")
    tastes = Tastes(game, recipe([LEVELS], own_score="players.self.score"))
    observation = np.zeros((1, game.observation_size), np.float32)
    observation[0, game.observation_names.index("players.self.levels.research")] = 3 / 9
    observation[0, game.observation_names.index("players.self.score")] = 60 / (60 + 100)
    taste = np.float32([[0, 0, 0, 2, 0.25]])
    assert tastes.potential(observation, np.array([0]), taste) == pytest.approx([3 * 1.0 + 0.25 * 60 * 0.02])
    assert tastes.reward_shares(taste) == [0.75]


def test_a_seats_return_is_its_lead_and_its_score_and_levels_by_its_taste():
    game = noria_env.game(num_players=2, reward="score")
    ppo = {"games": 1, "rollout_steps": 500, "gae_lambda": 1, "hidden": [2]}
    learner = Ppo(Setup(game, recipe([LEVELS], ppo, own_score="players.self.score", share=1, common=0)))
    games, rollout = learner._rollout.games, learner._rollout
    games.batch.reset(seed=1)
    seat, taste, ends, reseat = games.step.to_move[0], games.seat_tastes[0].copy(), [], games.reseat
    games.reseat = lambda *given: ends.append(games.batch.final_states[:1].copy()) or reseat(*given)
    rollout.collect(0.0)
    levels = game.engine.records(ends[0])["players"]["levels"][0, seat]
    own, rival = rollout.scores[seat], rollout.scores[1 - seat]
    assert levels.any()
    expected = 0.02 * (own - (1 - taste[seat, 4]) * rival) + 0.5 * taste[seat, :4] @ levels
    assert rollout._values[0] + rollout._advantages[0] == pytest.approx(expected, abs=1e-4)


def test_a_snapshot_is_the_network_with_no_taste():
    import torch

    game = noria_env.game()
    learner = Ppo(Setup(game, recipe([LEVELS], {"games": 4, "hidden": [8], "precision": "float32"})))
    observations = learner._rollout.games.step.observation
    with torch.no_grad():
        expected = torch.column_stack(learner._policy.outputs(torch.tensor(np.pad(observations, ((0, 0), (0, 4))))))
    np.testing.assert_allclose(learner.snapshot()(observations), expected, atol=1e-6)


def test_a_pattern_that_matches_nothing_is_refused():
    with pytest.raises(InputError, match=r"tastes\.terms\.observation: 'level\.\*' matches no entry"):
        Tastes(noria_env.game(), recipe([{"observation": "level.*"}]))
