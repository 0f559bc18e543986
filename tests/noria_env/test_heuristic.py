import collections

import numpy as np
import pytest

import noria_env
from noria_env.rules.words import PATHS
from tabletop import Batch
from tabletop.core.matches import one_against_many
from tabletop.core.players import HeuristicPlayer, RandomPlayer
from tests.noria_env.positions import position

GAME = noria_env.game()


def test_the_heuristic_averages_120_points_against_random_players():
    outcomes = one_against_many(GAME, HeuristicPlayer(GAME), RandomPlayer(), games=100, seed=0)
    assert outcomes.scores.mean() >= 120 and outcomes.win_shares.mean() >= 0.95


def self_play(game, style, games):
    """The verbs that copies of a style use, and the players as the games end."""
    batch, player, running = Batch(game, games, seed=0), HeuristicPlayer(game, style), np.arange(games)
    counts, rng = np.zeros(game.num_actions, int), np.random.default_rng(0)
    while len(running):
        actions = player.act(batch.view(running, rng))
        np.add.at(counts, actions, 1)
        running = running[~batch.step(actions, running).terminated[running]]
    verbs = collections.Counter(np.repeat([name.split()[0] for name in game.action_names], counts))
    return verbs, [player for row in range(games) for player in batch.final_state(row).to_dict()["players"]]


@pytest.fixture(scope="module")
def copies():
    return self_play(GAME, "", 40)


def test_the_heuristic_averages_120_points_against_copies_of_itself(copies):
    assert np.mean([player["score"] for player in copies[1]]) >= 120


@pytest.mark.parametrize("verb", ["buy", "take", "build", "upgrade", "produce", "invest", "seat"])
def test_the_heuristic_builds_an_engine_and_uses_goods_and_politics(copies, verb):
    verbs, players = copies
    assert verbs[verb] >= len(players)


@pytest.mark.parametrize("path", PATHS)
def test_a_specialist_goes_furthest_on_its_own_path(path):
    _, players = self_play(noria_env.game(num_players=2), path, 4)
    assert max(PATHS, key=lambda other: sum(player["levels"][other] for player in players)) == path


def test_the_heuristic_gathers_before_it_spends_in_the_last_round():
    table = {"round": 14, "chambers": {"refinement": {"waiting": 0, "seated": 4}}}
    state = position("s0=city m0=obsidian", table=table)
    for expected in ("use m0", "use s0", "invest refinement"):
        (action,) = HeuristicPlayer(GAME).act(state.view(0))
        assert GAME.action_name(action) == expected
        state.apply(action)
