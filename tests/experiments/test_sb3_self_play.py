import numpy as np
import pytest
import torch

import agents
import wavelength_env
from experiments import cli, sb3_self_play, tournament
from experiments.training.run_folder import snapshots
from tabletop import InputError


def test_the_checkpoint_is_the_model_and_its_snapshots_are_its_opponents(tmp_path):
    game = wavelength_env.game()
    model = sb3_self_play.train(game, tmp_path, steps=1280, games=4, swap_every=256, seed=0, device="cpu")
    saved = [agents.load(path, game).network.tensors for path in snapshots(tmp_path).values()]
    assert list(snapshots(tmp_path)) == [256, 512, 768, 1024, 1280]
    opponents = [player.network.tensors for player in model.get_env().get_attr("opponent")]
    np.testing.assert_equal(opponents, [saved[4], *saved[1:4]])
    assert not np.array_equal(saved[0]["0.weight"], saved[4]["0.weight"])

    view = wavelength_env.batch(16, seed=0).view(seed=0)
    probabilities, values = agents.load(tmp_path, game).analyse(view)
    with torch.no_grad():
        seen = torch.tensor(view.observation)
        expected = model.policy.get_distribution(seen, view.action_mask.astype(bool)).distribution.probs
        np.testing.assert_allclose(probabilities, expected, atol=1e-6)
        np.testing.assert_allclose(values, model.policy.predict_values(seen)[:, 0], atol=1e-5)


def test_the_command_writes_a_player_and_never_overwrites_one(tmp_path):
    arguments = ["wavelength", "--players", "6", "--steps", "1", "--games", "1", "--out", str(tmp_path)]
    assert cli.guarded(sb3_self_play.run, arguments) == 0
    assert len(tournament("wavelength", [tmp_path, "random"], options={"num_players": 6}, games=2).players) == 2
    with pytest.raises(InputError, match="not empty"):
        sb3_self_play.run(arguments)
