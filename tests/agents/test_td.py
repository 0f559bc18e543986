import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import agents
import experiments
import noria_env
from agents.learning.contract import Setup
from agents.learning.td.games import Positions, self_play
from agents.learning.td.learner import Td
from agents.learning.td.loss import outputs_of
from agents.learning.td.memory import Memory
from agents.learning.td.settings import Settings
from agents.networks.tensors import read_tensors
from agents.search.hooks import value_kernels
from agents.search.master import MasterPlayer
from agents.search.value import Planner, shapes
from experiments.training.run_folder import read_metrics
from noria_env.storage.components import SHIPPED_COMPONENTS
from tabletop import InputError
from tabletop.core.matches import one_against_many
from tests.agents.pebbles import Pebbles

GAME = noria_env.game(num_players=2)
TINY = {"games": 2, "width": 1, "memory": 100, "minibatch": 64, "reuse": 2}
CONFIG = {"td": TINY, "evaluation": {"held_out": ["random"], "games": 2}}


def random_weights():
    rng = np.random.default_rng(0)
    return {name: rng.normal(0, 0.05, shape).astype(np.float32) for name, shape in shapes(GAME).items()}


def played(**settings):
    return self_play(GAME, Planner(GAME, random_weights()), Settings(games=1, **settings), np.random.default_rng(0))


def test_the_sparse_first_layer_has_the_outputs_and_gradients_of_a_dense_one():
    codes, kernels = played()[0].codes, value_kernels(GAME)
    inputs = np.concatenate([codes[:, [code]] > np.arange(top) for code, top in enumerate(kernels.TOP_CODES)], axis=1)
    weights = {name: torch.tensor(array, requires_grad=True) for name, array in random_weights().items()}
    dense = torch.tensor(inputs, dtype=torch.float32)
    for index in range(3):
        dense = dense.relu() @ weights[f"{index}.weight"] + weights[f"{index}.bias"]
    sparse = outputs_of(weights, codes, kernels)
    torch.testing.assert_close(sparse, dense)
    gradients = [torch.autograd.grad(one.square().sum(), weights["0.weight"])[0] for one in (sparse, dense)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_with_lambda_1_every_target_is_the_result():
    positions, mean_score = played(td_lambda=1)
    assert len(positions.codes) == 2 * (1 + 16)  # the set-up, and the rounds
    last_scores = positions.scores[0, :2]  # the latest position comes first
    assert last_scores.mean() == mean_score
    np.testing.assert_equal(positions.targets[0::2, :2], np.tile(last_scores, (17, 1)))
    np.testing.assert_equal(positions.targets[1::2, :2], np.tile(last_scores[::-1], (17, 1)))


def test_with_lambda_0_a_target_is_what_torch_forecasts_after_the_seats_next_turn():
    (positions, _), kernels = played(td_lambda=0), value_kernels(GAME)
    weights = {name: torch.tensor(array) for name, array in random_weights().items()}
    gains = outputs_of(weights, positions.codes, kernels).numpy()[:, :2] * kernels.SCORE_UNIT
    assert positions.targets[3:, :2] == pytest.approx((positions.scores[:, :2] + gains)[1:-2], abs=1e-3)


def test_the_memory_forgets_the_oldest_positions():
    memory = Memory(10)
    for first in range(0, 42, 7):
        memory.add(Positions(*[np.arange(first, first + 7)] * 4))
    assert set(memory.sample(500, 1, np.random.default_rng(0)).codes) == set(range(32, 42))


def test_a_restored_learner_carries_on_exactly():
    setup = Setup(GAME, Settings(**TINY), table_sizes=(2, 3))
    first, second = Td(setup), Td(setup)
    for _ in range(3):
        first.iterate(0)
    second.warm_up()
    second.load_state_dict(first.state_dict())
    assert first.iterate(0.5) == second.iterate(0.5)
    np.testing.assert_equal(first.state_dict(), second.state_dict())


def test_a_few_hundred_games_beat_the_untrained_network():
    learner = Td(Setup(GAME, Settings(games=24, width=1, minibatch=512, reuse=4)))
    before = MasterPlayer(learner.snapshot(), 1)
    for _ in range(8):
        learner.iterate(0)
    after = MasterPlayer(learner.snapshot(), 1)
    assert one_against_many(GAME, after, before, 40, 0).win_shares.mean() > 0.8


def test_a_run_with_a_users_components_starts_from_another_table_and_plays(tmp_path):
    components = tmp_path / "mine.toml"
    components.write_text(SHIPPED_COMPONENTS.read_text().replace("rounds = [16, 15, 14]", "rounds = [12, 12, 12]"))
    settings = {"algorithm": "td", "config": CONFIG, "steps": 100}
    first = experiments.train("noria", options={"num_players": 2}, init="master", out=tmp_path / "first", **settings)
    game = noria_env.game(num_players=3, components=components)
    second = experiments.train(game, init=first, out=tmp_path / "next", **settings)
    assert read_tensors(second / "checkpoints/last.safetensors", 3)[1]["steps"] == 2 * 2 * 3 * (1 + 12)
    player = agents.load(f"master:1:{second}", game)
    assert one_against_many(game, player, agents.load("random", game), 3, 0).win_shares.all()


def test_the_sample_run_carries_on_with_its_own_settings(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "samples" / "td-run-v1", tmp_path / "run")
    before = read_metrics(run)
    experiments.train(Pebbles(), out=run, resume=True, steps=100)
    after = read_metrics(run)
    assert after[: len(before)] == before and before[-1]["steps"] < 100 <= after[-1]["steps"] < 100 + 2 * 8


@pytest.mark.parametrize(
    ("game", "settings", "message"),
    [
        ("wavelength", {}, "master cannot play wavelength"),
        ("noria", {"against": "random"}, "against would have no effect"),
        ("noria", {"init": "champion"}, "champion"),
        ("noria", {"config": {"table_sizes": [5]}}, "table_sizes"),
    ],
)
def test_what_td_cannot_do_is_refused_before_a_folder_is_made(tmp_path, game, settings, message):
    with pytest.raises(InputError, match=message):
        experiments.train(game, algorithm="td", out=tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()
