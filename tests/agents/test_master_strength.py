"""Fixed seeds, on which no master was trained, tuned or picked."""

import math

import numpy as np
import pytest

from agents.players.shipped import MASTERS
from tests.agents.calibration import chances_by_turn, foretelling
from tests.agents.standings import win_share

SEED = 20_261_226


def chance_at_par(players, games, wins):
    """That a player who is no better than its rivals wins so many games, or more."""
    par = 1 / players
    return sum(math.comb(games, won) * par**won * (1 - par) ** (games - won) for won in range(wins, games + 1))


@pytest.mark.parametrize(
    ("players", "rival", "games", "wins"), [(2, "champion", 30, 24), (4, "champion", 20, 12), (3, "master:1", 18, 13)]
)
def test_master_is_far_above_par(players, rival, games, wins):
    assert chance_at_par(players, games, wins) < 0.001
    assert win_share(players, "master", rival, games, SEED) * games >= wins


def test_the_beam_alone_beats_a_table_of_the_heuristic():
    assert win_share(4, "master:1", "heuristic", 20, SEED) >= 0.6


def test_the_chances_are_calibrated_and_one_change_does_not_foretell_the_next():
    games = chances_by_turn(["champion", "master:1"], games=24, seed=SEED, judge="master:1")
    chances = np.concatenate([game.chances.ravel() for game in games])
    shares = np.concatenate([np.tile(game.win_shares, len(game.chances)) for game in games])
    assert shares[chances > 0.7].mean() == pytest.approx(chances[chances > 0.7].mean(), abs=0.12)
    assert foretelling(games) > -0.2


def test_the_masters_are_small():
    assert sum(path.stat().st_size for path in MASTERS.iterdir()) < 4e6
