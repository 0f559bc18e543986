import itertools
import math

import numpy as np
import pytest

import noria_env
import wavelength_env
from agents.networks.actions import FREE, draw_actions, forced_actions
from agents.networks.dense import Network, NeuralPlayer, act_without_view, is_plain
from tabletop.core.batch import Batch
from tests.agents.networks import constant


def test_a_network_is_dense_layers_with_relu_between():
    tensors = {"0.weight": [[1, -1], [2, 0]], "0.bias": [0, 1], "1.weight": [[10, -1]], "1.bias": [0.5]}
    assert Network(tensors)(np.array([[1, 3]], np.float32)).tolist() == [[10 * 0 - 1 * 3 + 0.5]]


def test_a_player_takes_its_likeliest_legal_action():
    game = wavelength_env.game()
    player = NeuralPlayer(constant(game, {"dial 50": 99, "side 1": math.log(3)}))
    view = game.new(0).view(0)
    assert game.action_name(player.act(view)[0]) == "side 1"
    probabilities, _ = player.analyse(view)
    assert probabilities[0, :2] == pytest.approx([0.25, 0.75])


def test_drawn_actions_follow_the_masked_softmax():
    logits = np.tile(np.array([0, 50, math.log(3), 0], np.float32), (8000, 1))
    actions, log_probs = draw_actions(logits, np.tile(np.int8([1, 0, 1]), (8000, 1)), np.random.default_rng(0))
    assert np.bincount(actions) / 8000 == pytest.approx([0.25, 0, 0.75], abs=0.02)
    assert np.exp(log_probs) == pytest.approx(np.where(actions == 0, 0.25, 0.75))


def test_a_move_is_forced_where_only_one_action_is_legal():
    masks = np.zeros((4, 300), np.int8)
    masks[0, 0] = masks[1, 299] = masks[2, [0, 7]] = masks[3, :257] = 1
    assert forced_actions(masks).tolist() == [0, 299, FREE, FREE]


@pytest.mark.parametrize("sample", [False, True])
def test_without_a_view_a_player_acts_and_draws_as_with_one(sample):
    game = noria_env.game()
    player = random_network([game.observation_size, 8, game.num_actions + 1], np.random.default_rng(0))
    player = player.player(sample=sample)
    batch = Batch(game, 50, seed=0)
    batch.reset()
    for _ in range(60):
        step = batch.step(batch.random_actions())
    rows = np.arange(49, 0, -3)
    one, other = np.random.default_rng(1), np.random.default_rng(1)
    assert act_without_view(player, game, step, rows, one).tolist() == player.act(batch.view(rows, other)).tolist()
    assert one.random() == other.random()


def test_a_player_with_any_code_of_its_own_is_not_plain():
    network = constant(wavelength_env.game(), {})
    assert is_plain(network.player())
    assert not is_plain(type("Own", (NeuralPlayer,), {})(network))
    assert not is_plain(type("Own", (Network,), {})(network.tensors).player())


def test_a_network_refuses_another_game():
    with pytest.raises(ValueError, match="not trained on tabletop/noria-v0"):
        NeuralPlayer(constant(wavelength_env.game(), {})).act(noria_env.game().new(0).view(0))


def random_network(sizes, rng):
    tensors = {}
    for layer, (inputs, outputs) in enumerate(itertools.pairwise(sizes)):
        tensors[f"{layer}.weight"] = rng.normal(0, inputs**-0.5, (outputs, inputs))
        tensors[f"{layer}.bias"] = rng.normal(0, 0.1, outputs)
    return Network(tensors)


@pytest.mark.parametrize("sizes", [(5, 3), (458, 256, 256, 190), (70, 17, 33, 2), (64, 64, 65), (1, 1, 1, 1, 2)])
def test_the_compiled_pass_is_the_plain_one_and_a_row_has_the_same_bits_in_any_company(sizes):
    rng = np.random.default_rng(0)
    network = random_network(sizes, rng)
    seen = (rng.normal(size=(37, sizes[0])) * (rng.random((37, sizes[0])) < 0.3)).astype(np.float32)
    masks = (rng.random((37, sizes[-1] - 1)) < 0.3).astype(np.int8)
    plain = seen.astype(np.float64)
    for layer in range(len(sizes) - 1):
        inputs = np.maximum(plain, 0) if layer else plain
        plain = inputs @ network.tensors[f"{layer}.weight"].T + network.tensors[f"{layer}.bias"]
    is_wanted = np.c_[masks, np.ones(37)] == 1
    together = network(seen, masks)
    assert network(seen) == pytest.approx(plain, abs=1e-4)
    assert together[is_wanted] == pytest.approx(plain[is_wanted], abs=1e-4)
    for rows in ([0], [36, 1], [9, 8, 7, 6, 5]):
        np.testing.assert_equal(network(seen[rows], masks[rows])[is_wanted[rows]], together[rows][is_wanted[rows]])
