"""Every interface pays the same rewards, and they add up to `returns()`."""

import numpy as np
import pytest

import wavelength_env
from tests.tabletop.tables import FirstLegal, every_table, play_randomly


def _ending(pig, banked, **options):
    game = pig.game(num_players=len(banked), **options)
    return game.from_dict({"to_move": None, "banked": [*banked, 0, 0][:4], "stake": 0})


@pytest.mark.parametrize(
    ("banked", "rewards", "shares"),
    [
        ([3, 50], [-1, 1], [0, 1]),
        ([50, 50], [0, 0], [1 / 2, 1 / 2]),
        ([1, 50, 2], [-1 / 2, 1, -1 / 2], [0, 1, 0]),
        ([1, 2, 3, 50], [-1 / 3, -1 / 3, -1 / 3, 1], [0, 0, 0, 1]),
        ([50, 2, 3, 50], [(1 - 1 / 3) / 2, -1 / 3, -1 / 3, (1 - 1 / 3) / 2], [1 / 2, 0, 0, 1 / 2]),
        ([50, 50, 3, 50], [(1 - 2 / 3) / 3] * 2 + [-1 / 3, (1 - 2 / 3) / 3], [1 / 3, 1 / 3, 0, 1 / 3]),
    ],
)
def test_tied_winners_split_their_places_rewards(pig, banked, rewards, shares):
    state = _ending(pig, banked)
    assert state.returns() == pytest.approx(rewards)
    assert state.win_shares() == pytest.approx(shares)


def test_the_score_reward_is_own_score_less_the_rivals_mean(pig):
    assert _ending(pig, [50, 10, 30], reward="score").returns() == pytest.approx([50 - 20, 10 - 40, 30 - 30])


def test_teams_win_and_lose_together_and_the_starting_point_earns_nothing():
    won, scored = (wavelength_env.game(num_players=5, reward=reward).new(0) for reward in ("win", "score"))
    assert scored.scores() == [0, 1, 0, 1, 0]
    assert not scored.returns().any()
    assert play_randomly(won, 0) == play_randomly(scored, 0)
    first, second = won.scores()[:2]
    signs = np.array([1, -1, 1, -1, 1])
    assert won.returns().tolist() == (signs * np.sign(first - second)).tolist()
    assert scored.returns().tolist() == (signs * (first - (second - 1))).tolist()


@pytest.mark.parametrize(("points", "reward"), [(16, 1), (0, -1)])
def test_a_lone_team_wins_or_loses_against_the_game(points, reward):
    game = wavelength_env.game(mode="coop", num_players=2)
    state = game.from_dict(game.new(0).to_dict() | {"scores": [points], "cards_left": 1})
    play_randomly(state, 0)
    assert state.returns().tolist() == [reward, reward]


def test_a_truncated_game_pays_nothing():
    state = wavelength_env.game(max_turns=1).new(0)
    play_randomly(state, 0)
    assert state.is_truncated
    assert state.returns().tolist() == [0, 0, 0, 0]


def _reference(game, seed):
    """A game's actions, the rewards of each by seat, and its end."""
    actions, state = play_randomly(game.new(seed), seed), game.new(seed)
    returns = [state.returns()]
    for action in actions:
        state.apply(action)
        returns.append(state.returns())
    return actions, np.diff(returns, axis=0), state


@every_table
def test_an_aec_agent_collects_its_own_rewards_since_its_last_move(package, options):
    env = package.env(**options)
    actions, _, end = _reference(env.game, 3)
    env.reset(seed=3)
    collected, script = dict.fromkeys(env.agents, 0.0), iter(actions)
    for agent in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last()
        collected[agent] += reward
        assert collected[agent] == pytest.approx(env.game_state.returns()[env.possible_agents.index(agent)])
        env.step(None if terminated or truncated else next(script))
    assert list(collected.values()) == pytest.approx(end.returns())
    assert (terminated, truncated) == (not end.is_truncated, end.is_truncated)


@every_table
def test_the_parallel_env_and_the_batch_pay_each_seat_at_each_step(package, options):
    env, batch = package.parallel_env(**options), package.batch(1, **options)
    actions, rewards, end = _reference(env.game, 3)
    env.reset(seed=3)
    batch.reset(seeds=[3])
    for action, expected in zip(actions, rewards, strict=True):
        _, paid, terminations, truncations, _ = env.step(dict.fromkeys(env.agents, action))
        assert np.allclose([list(paid.values()), batch.step([action]).rewards[0]], expected, atol=1e-4)
    assert (set(terminations.values()), set(truncations.values())) == ({not end.is_truncated}, {end.is_truncated})


@every_table
def test_the_gym_env_pays_the_learners_seat_and_not_the_opponents(package, options):
    env = package.gym_env(FirstLegal(), **options)
    for seed in range(2):
        _, info = env.reset(seed=seed)
        total, is_over = 0.0, False
        while not is_over:
            assert env.game_state.to_move == info["seat"]
            _, reward, terminated, truncated, info = env.step(info["action_mask"].nonzero()[0][-1])
            total, is_over = total + reward, terminated or truncated
        assert total == pytest.approx(env.game_state.returns()[info["seat"]])
        assert truncated == env.game_state.is_truncated != terminated
