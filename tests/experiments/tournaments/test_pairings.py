import json

import numpy as np
import pytest

from experiments.tournaments import schedule
from experiments.tournaments.analysis import Analysis
from experiments.tournaments.pairings import Pairings
from experiments.tournaments.plan import Kind
from experiments.tournaments.results import Results, joined
from experiments.tournaments.standings import Call, Standings
from tests.experiments.tournaments.plans import planned

ROCK_PAPER_SCISSORS = np.array([[0.5, 0, 1], [1, 0.5, 0], [0, 1, 0.5]])


def standings(chances, games, names):
    """Of two-seat games in which the row beats the column with this chance. An even chance is a tie."""
    plan = planned(names, 2, games)
    rng = np.random.default_rng(0)
    parts = []
    for chunk in schedule.chunks(plan, Kind.RATED):
        chance = chances[tuple(chunk.line_ups.T)]
        first = np.where(chance == 0.5, 0.5, rng.random(len(chance)) < chance)
        shares, never = np.column_stack([first, 1 - first]), np.zeros(len(chance), bool)
        parts.append(Results(*chunk[1:4], never, chunk.line_ups, 2 * shares, shares, np.empty((len(chance), 2, 0))))
    return Standings(Analysis(plan, {Kind.RATED: joined(parts)}, {}), Call())


def duels(chances, deals, rng, luck=0.0):
    """Each pair plays each of its deals twice. With chance `luck`, the second game goes as the first did."""
    pairs = np.repeat(np.transpose(np.triu_indices(len(chances), 1)), 2 * deals, axis=0)
    draws = rng.random((len(pairs) // 2, 2))
    draws = np.where(rng.random((len(draws), 1)) < luck, draws[:, :1], draws).ravel()
    wins = draws < chances[tuple(pairs.T)]
    return Pairings(len(chances), pairs, np.column_stack([wins, ~wins]).astype(int), np.arange(len(pairs)) // 2)


def logistic(strengths):
    return 1 / (1 + np.exp(strengths - strengths[:, None]))


def test_rock_paper_scissors_is_named_as_a_cycle_that_equal_ratings_fit_badly():
    result = standings(ROCK_PAPER_SCISSORS, 60, ["rock", "paper", "scissors"])
    data = json.loads(result.to_json())
    assert data["cycles"] == result.cycles == [["rock", "scissors", "paper"]]
    assert [row["equilibrium"] for row in data["players"]] == pytest.approx([1 / 3] * 3)
    rock = data["players"][0]
    assert rock["head_to_head"] == [None, 0, 1] and rock["head_to_head_expected"] == [None, 0.5, 0.5]
    assert 0 < rock["head_to_head_high"][1] < 0.5 < rock["head_to_head_low"][2] < 1
    assert sorted(rock["misfits"]) == ["paper", "scissors"]
    assert "Cycle: rock beats scissors (100%), scissors beats paper (100%), paper beats rock (100%)." in str(result)
    assert "they give rock 50% against paper, and it made 0% (0% to" in str(result)


def test_a_second_rock_and_a_hopeless_player_leave_paper_and_scissors_their_thirds():
    chances = np.pad(ROCK_PAPER_SCISSORS[np.ix_([0, 1, 2, 0], [0, 1, 2, 0])], ((0, 1), (0, 1)))
    chances[:, 4] = 1
    rows = standings(chances, 200, ["rock", "paper", "scissors", "stone", "nothing"]).players
    assert [row["equilibrium"] for row in rows] == pytest.approx([1 / 6, 1 / 3, 1 / 3, 1 / 6, 0])


def test_too_few_games_support_no_cycle():
    result = standings(ROCK_PAPER_SCISSORS, 12, "abc")
    assert result.cycles == [] and "support no cycle" in str(result) and "badly" not in str(result)


def test_players_who_never_met_are_weighed_by_their_ratings():
    chances = np.triu(np.ones((8, 8)), 1)
    rows = standings(chances, 28, "abcdefgh").players
    assert None in rows[0]["head_to_head"][1:] and [row["equilibrium"] for row in rows] == [1] + [0] * 7


def test_a_ring_of_four_with_no_ring_of_three_is_found():
    ring = np.roll(np.eye(4), 1, axis=1)
    assert duels(0.5 + 0.3 * (ring - ring.T), 50, np.random.default_rng(0)).cycles() == [[0, 1, 2, 3]]


@pytest.mark.parametrize("luck", [0, 1])
def test_luck_among_many_equals_makes_no_cycle(luck):
    """Of 435 pairs, about 20 have an interval that leaves out 50%."""
    pairings = duels(np.full((30, 30), 0.5), 60, np.random.default_rng(luck), luck)
    assert 10 < (pairings.ahead[..., 1] > 0.5).sum() < 35
    assert pairings.cycles() == pairings.misfits(np.full((30, 30), 0.5)) == []


def test_only_the_pairing_that_leaves_the_model_is_a_misfit():
    expected = logistic(np.linspace(2, -2, 8))
    chances = expected.copy()
    chances[2, 3] = 0.38
    assert duels(chances, 200, np.random.default_rng(0)).misfits(expected) == [(2, 3)]
