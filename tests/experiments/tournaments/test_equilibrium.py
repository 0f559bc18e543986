import numpy as np
import pytest

from experiments.tournaments.equilibrium import maximal_lottery

ROCK_PAPER_SCISSORS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0.0]])


def margins_of(rng, field, levels=None):
    """With few `levels` there are many ties, and so many maximal lotteries."""
    drawn = rng.uniform(-1, 1, (field, field)) if levels is None else rng.choice(levels, (field, field))
    return np.triu(drawn, 1) - np.triu(drawn, 1).T


def with_player(margins, row):
    return np.block([[margins, -row[:, None]], [row, 0]])


def test_rock_paper_and_scissors_have_a_third_each():
    assert maximal_lottery(ROCK_PAPER_SCISSORS) == pytest.approx([1 / 3] * 3)


def test_each_of_a_cycle_weighs_as_the_margin_between_the_other_two():
    margins = np.array([[0, 0.1, -0.3], [-0.1, 0, 0.6], [0.3, -0.6, 0]])
    assert maximal_lottery(margins) == pytest.approx([0.6, 0.3, 0.1])


def test_a_player_who_beats_all_by_a_hair_has_all_the_weight():
    assert maximal_lottery(with_player(ROCK_PAPER_SCISSORS, np.full(3, 1e-5))).tolist() == [0, 0, 0, 1]


def test_it_agrees_with_open_spiel():
    import pyspiel
    from open_spiel.python.algorithms import lp_solver

    rng = np.random.default_rng(0)
    for field in (2, 3, 5, 8, 20):
        margins = margins_of(rng, field)
        theirs = lp_solver.solve_zero_sum_matrix_game(pyspiel.create_matrix_game(margins, -margins))[0]
        assert maximal_lottery(margins) == pytest.approx(np.ravel(theirs), abs=1e-5)


@pytest.mark.parametrize("levels", [None, [-1, 0, 1.0], [-0.5, 0, 0, 0, 0.2]])
def test_neither_a_copy_nor_a_hopeless_player_nor_the_order_moves_a_weight(levels):
    rng = np.random.default_rng(1)
    for field in [2, 3, 4, 5, 6, 7] * 2:
        margins, copied, order = margins_of(rng, field, levels), rng.integers(field), rng.permutation(field)
        weights = maximal_lottery(margins)
        assert weights.sum() == pytest.approx(1) and (weights @ margins).min() > -1e-7
        assert maximal_lottery(margins[np.ix_(order, order)]) == pytest.approx(weights[order], abs=1e-6)
        hopeless = with_player(margins, -rng.uniform(0.01, 1, field))
        assert maximal_lottery(hopeless) == pytest.approx([*weights, 0], abs=1e-6)
        *rest, copy = maximal_lottery(with_player(margins, margins[copied]), [*range(field), copied])
        assert rest[copied] == pytest.approx(copy)
        rest[copied] += copy
        assert rest == pytest.approx(weights, abs=1e-6)


@pytest.mark.parametrize("levels", [None, [-1, 0, 1.0], [-1, 1.0] + [0] * 200])
def test_nobody_beats_the_lottery_of_the_largest_field(levels):
    margins = margins_of(np.random.default_rng(0), 100, levels)
    weights = maximal_lottery(margins)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1) and (weights @ margins).min() > -1e-7


def test_a_copy_under_another_name_is_known_by_its_results():
    """A fourth player draws with all three, so any mixture of it and an even three is maximal."""
    margins = with_player(ROCK_PAPER_SCISSORS, np.zeros(3))
    assert maximal_lottery(margins) == pytest.approx([1 / 4] * 4)
    assert maximal_lottery(with_player(margins, margins[3])) == pytest.approx([1 / 4] * 3 + [1 / 8] * 2)
