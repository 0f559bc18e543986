import pickle

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

import agents
import noria_env
import wavelength_env
from tabletop import InputError
from tests.tabletop.tables import advance


def _model(kind, envs=None, **settings):
    small = {"buffer_size": 1} if kind is DQN else {"n_steps": 32}
    return kind("MlpPolicy", envs or wavelength_env.vec_env(2, "random"), seed=0, device="cpu", **small, **settings)


def _view(games=64, steps=30):
    batch = wavelength_env.batch(games, seed=0)
    if steps:
        advance(batch, steps)
    return batch.view(seed=0)


def test_a_loaded_maskable_model_plays_what_it_would_predict(tmp_path):
    _model(MaskablePPO).save(tmp_path / "model.zip")
    model, view = MaskablePPO.load(tmp_path / "model.zip", device="cpu"), _view()
    expected, _ = model.predict(view.observation, action_masks=view.action_mask, deterministic=True)
    player = agents.from_sb3(model)
    assert player.act(view).tolist() == expected.tolist()
    assert pickle.loads(pickle.dumps(player)).act(view).tolist() == expected.tolist()  # as a worker gets it


def _prefer(layer, preferences):
    with torch.no_grad():
        layer.weight.zero_()
        layer.bias.copy_(torch.as_tensor(preferences))


@pytest.mark.parametrize("kind", [PPO, DQN])
def test_a_model_that_knows_no_masks_plays_its_best_legal_action(kind):
    model, view = _model(kind), _view()
    _prefer(model.policy.q_net.q_net[-1] if kind is DQN else model.policy.action_net, range(view.game.num_actions))
    assert agents.from_sb3(model).act(view).tolist() == [mask.nonzero()[0][-1] for mask in view.action_mask]


def test_drawn_actions_follow_the_policy_and_the_views_seed():
    model = _model(MaskablePPO)
    _prefer(model.policy.action_net, np.log([1, 3] + [100] * (model.action_space.n - 2)))
    player = agents.from_sb3(model, deterministic=False)
    actions = player.act(_view(4000, steps=0))  # `side 0` or `side 1`
    assert abs(np.bincount(actions) - [1000, 3000]).max() < 4 * (4000 * 3 / 16) ** 0.5
    assert np.array_equal(actions, player.act(_view(4000, steps=0)))


def test_observations_are_normalised_as_in_training():
    envs, view = VecNormalize(wavelength_env.vec_env(2, "random")), _view()
    envs.obs_rms.update(view.observation)
    model = _model(MaskablePPO, envs)
    expected, _ = model.predict(envs.normalize_obs(view.observation), action_masks=view.action_mask, deterministic=True)
    assert agents.from_sb3(model).act(view).tolist() == expected.tolist()
    twin = _model(MaskablePPO)
    assert agents.from_sb3(twin, normalizer=envs).act(view).tolist() == expected.tolist()
    assert agents.from_sb3(twin).act(view).tolist() != expected.tolist()


def test_a_path_is_never_unpickled_and_an_unfit_model_is_refused():
    recurrent = RecurrentPPO("MlpLstmPolicy", wavelength_env.vec_env(2, "random"), device="cpu")
    for unfit in ("model.zip", recurrent):
        with pytest.raises(InputError, match="must be a loaded MaskablePPO"):
            agents.from_sb3(unfit)
    with pytest.raises(InputError, match="no probabilities"):
        agents.from_sb3(_model(DQN), deterministic=False)
    with pytest.raises(InputError, match=r"not trained on .* tabletop/noria-v0"):
        agents.from_sb3(_model(PPO)).act(noria_env.game().new(0).view())
