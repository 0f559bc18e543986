"""Fixed seeds, on which no master was trained or picked.

Each threshold is the published figure, less about two standard errors of a sample of this size.
"""

import pytest

import agents
import noria_env
from agents.players.shipped import MASTERS
from tabletop.core.matches import one_against_many
from tests.agents.calibration import forecasts

SEED = 20_261_226


def wins(players, player, rival, games):
    game = noria_env.game(num_players=players)
    return one_against_many(game, agents.load(player, game), agents.load(rival, game), games, SEED).win_shares.mean()


@pytest.mark.parametrize(("players", "least"), [(2, 0.86), (3, 0.65), (4, 0.33)])
def test_master_beats_the_first_champion(players, least):
    assert wins(players, "master", "champion:1", 36) >= least


def test_master_beats_a_table_of_the_heuristic():
    assert wins(4, "master", "heuristic", 20) >= 0.8


def test_wider_is_stronger():
    assert wins(2, "master:8", "master:1", 32) >= 0.66


def test_the_chances_are_calibrated():
    """In each half of the range, the mean forecast is near the share of those seats that went on to win."""
    chances, shares = forecasts(players=3, games=60, seed=SEED)
    for half in (chances < 0.5, chances >= 0.5):
        assert shares[half].mean() == pytest.approx(chances[half].mean(), abs=0.1)


def test_the_masters_are_small():
    assert sum(path.stat().st_size for path in MASTERS.iterdir()) < 4e6
