import numpy as np
import pytest

import agents
import noria_env
import wavelength_env
from agents.networks.dense import Network
from agents.search.mcts import SearchPlayer
from tabletop.core.matches import one_against_many
from tests.agents.networks import constant


def at_the_final_dial(**edits):
    game = wavelength_env.game(mode="coop", num_players=2, talk_rounds=0)
    state = game.new(3)
    for action in ("side 0", "clue 0"):
        state.apply(action)
    return game.from_dict(state.to_dict() | edits)


def test_more_simulations_score_more_in_noria():
    game = noria_env.game(num_players=2)
    players = (agents.load(name, game) for name in ("random", "mcts:10", "mcts:100"))
    scores = [one_against_many(game, one, agents.load("random", game), 16, 0).scores.mean() for one in players]
    assert scores[0] + 20 < scores[1] < scores[2] - 20


def test_more_simulations_win_more_in_wavelength():
    game = wavelength_env.game()
    outcomes = one_against_many(game, agents.load("mcts:200", game), agents.load("mcts:5", game), 60, 0)
    assert outcomes.win_shares.mean() > 0.75


@pytest.mark.parametrize("guided", [False, True])
def test_search_cannot_see_the_target(guided):
    states = [at_the_final_dial(target=target, readings=[target, 30.0]) for target in (5.0, 95.0)]
    player = SearchPlayer(states[0].game, 120, constant(states[0].game, {}) if guided else None)
    np.testing.assert_equal(*(player.analyse(state.view(1)) for state in states))


@pytest.mark.parametrize("reading", [20.0, 80.0])
def test_search_dials_near_its_own_reading(reading):
    state = at_the_final_dial(readings=[50.0, reading])
    name = state.game.action_name(agents.load("mcts:5000", state.game).act(state.view(0))[0])
    assert abs(int(name.removeprefix("dial ")) - reading) <= 15


def test_one_simulation_follows_the_networks_prior():
    state = at_the_final_dial()
    player = SearchPlayer(state.game, 1, constant(state.game, {"dial 77": 5}))
    assert state.game.action_name(player.act(state.view(0))[0]) == "dial 77"


def test_many_simulations_overrule_a_wrong_prior():
    state = at_the_final_dial(readings=[50.0, 20.0], cards_left=1)
    network = Network(constant(state.game, {"dial 90": 21, "dial 20": 20}).tensors, value_weights=(1.0, 0.0))
    player = SearchPlayer(state.game, 200, network)
    assert state.game.action_name(player.act(state.view(0))[0]) == "dial 20"


def test_search_takes_its_values_from_the_network():
    game = wavelength_env.game()
    state = game.new(0)
    state.apply("side 0")
    tensors = constant(game, {"clue 0": 20, "clue 1": 20}).tensors
    tensors["0.bias"][-1] = 0.25  # the value, of every position
    _, values = SearchPlayer(game, 10, Network(tensors)).analyse(state.view(0))
    assert values == pytest.approx([0.25])


@pytest.mark.parametrize("name", ["mcts:1", "mcts:3:champion"])
@pytest.mark.parametrize("package", [noria_env, wavelength_env])
def test_search_plays_whole_games_that_a_seed_repeats(package, name):
    game = package.game()
    player = agents.load(name, game)
    np.testing.assert_equal(*(one_against_many(game, player, agents.load("random", game), 4, 0) for _ in range(2)))
