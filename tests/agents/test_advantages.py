import numpy as np
import pytest

from agents import seat_advantages


def one_game(seats, values, rewards, ended, **settings):
    columns = (np.array(column)[:, None] for column in (seats, values, rewards, ended))
    advantages, usable = seat_advantages(*columns, **settings)
    return advantages[:, 0].tolist(), usable[:, 0].tolist()


def test_each_seat_learns_from_its_own_reward_and_not_its_rivals():
    advantages, usable = one_game([0, 1], [0.25, 0.5], [[0, 0], [1, -1]], [False, True])
    assert advantages == [1 - 0.25, -1 - 0.5]
    assert usable == [True, True]


def test_rewards_add_up_until_a_seats_next_decision_and_are_discounted_once():
    rewards = [[1, 0], [2, 0], [4, 0], [8, 0]]
    advantages, _ = one_game([0, 1, -1, 0], [3, 0, 0, 6], rewards, [0, 0, 0, 1], gamma=0.5, gae_lambda=0.5)
    last = 8 - 6
    assert advantages[3] == last
    assert advantages[0] == (1 + 2 + 4) + 0.5 * 6 - 3 + 0.5 * 0.5 * last


def test_a_seats_last_decision_in_a_running_game_only_bootstraps():
    advantages, usable = one_game([0, 1, 0], [1, 5, 3], [[1, 0], [0, 0], [100, 100]], [0, 0, 0])
    assert usable == [True, False, False]
    assert advantages[0] == 1 + 3 - 1


def test_nothing_flows_back_from_the_next_game():
    advantages, _ = one_game([0, 0], [0.5, 9], [[1, -1], [7, -7]], [True, True])
    assert advantages == [0.5, -2]


def test_a_truncated_game_bootstraps_from_each_seats_final_value():
    finals = np.array([[[0, 0]], [[2, 3]]])
    advantages, _ = one_game([0, 1], [1, 1], [[0, 0], [0, 0]], [False, True], final_values=finals)
    assert advantages == [2 - 1, 3 - 1]


@pytest.mark.parametrize(("seats", "cause"), [([[2]], "from -1 to 1"), ([[-2]], "from -1 to 1"), ([0], r"\[T, N\]")])
def test_bad_seats_never_reach_compiled_code(seats, cause):
    with pytest.raises(ValueError, match=cause):
        seat_advantages(seats, [[0]], [[[0, 0]]], [[True]])
