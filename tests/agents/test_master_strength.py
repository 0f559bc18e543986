"""Fixed seeds, on which no master was trained or picked.

Each threshold is the published figure, less about two standard errors of a sample of this size.
"""

import numpy as np
import pytest

import agents
import noria_env
from tabletop import Batch
from tabletop.core.matches import one_against_many

SEED = 20_261_226


def wins(players, player, rival, games):
    game = noria_env.game(num_players=players)
    return one_against_many(game, agents.load(player, game), agents.load(rival, game), games, SEED).win_shares.mean()


@pytest.mark.parametrize(("players", "least"), [(2, 0.76), (3, 0.55), (4, 0.33)])
def test_master_beats_the_first_champion(players, least):
    assert wins(players, "master", "champion:1", 36) >= least


def test_master_beats_a_table_of_the_heuristic():
    assert wins(4, "master", "heuristic", 20) >= 0.55


def test_wider_is_stronger():
    assert wins(2, "master:8", "master:1", 32) >= 0.66


def test_the_chances_are_calibrated():
    """In each half of the range, the mean forecast is near the share of those seats that went on to win."""
    game = noria_env.game(num_players=3)
    batch, player = Batch(game, 60, seed=SEED, restart=False, observations=False), agents.load("master:1", game)
    asked, moves, shares = [], 0, np.zeros((len(batch), 3))
    while len(rows := np.flatnonzero(batch.records["to_move"] >= 0)):
        view, moves = batch.view(rows, 0), moves + 1
        if moves % 25 == 0:
            asked.append((rows, view.seat, player.analyse(view)[1]))
        shares += batch.step(player.act(view), rows).win_shares
    rows, seats, chances = map(np.concatenate, zip(*asked, strict=True))
    for half in (chances < 0.5, chances >= 0.5):
        assert shares[rows, seats][half].mean() == pytest.approx(chances[half].mean(), abs=0.1)
