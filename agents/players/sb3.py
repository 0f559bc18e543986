"""A Stable-Baselines3 model as a player. The user loads the model, because SB3's `load` unpickles its file."""

from typing import Any

import numpy as np

from tabletop.core.players import Player
from tabletop.core.state import View
from tabletop.errors import InputError, brief


def from_sb3(model: Any, *, deterministic: bool = True, normalizer: Any = None) -> Player:
    """Make a player that follows a Stable-Baselines3 model, and chooses only among legal actions.

    Args:
        model: A loaded MaskablePPO, PPO, A2C or DQN.
        deterministic: If false, it draws its action from the policy.
        normalizer: The `VecNormalize` that it was trained under. A model that still has its environment needs none.

    Returns:
        The player.

    Raises:
        InputError: The model is of another kind.
    """
    policy = getattr(model, "policy", None)
    if hasattr(policy, "lstm_actor") or not (hasattr(policy, "get_distribution") or hasattr(policy, "q_net")):
        raise InputError(f"model must be a loaded MaskablePPO, PPO, A2C or DQN, not {brief(model)}")
    if not deterministic and hasattr(policy, "q_net"):
        raise InputError("a DQN has no probabilities to draw from: leave deterministic=True")
    return _Sb3Player(policy, deterministic, model.get_vec_normalize_env() if normalizer is None else normalizer)


class _Sb3Player(Player):
    def __init__(self, policy: Any, deterministic: bool, normalizer: Any) -> None:
        self._policy = policy
        self._deterministic = deterministic
        self._normalizer = normalizer

    def act(self, view: View) -> np.ndarray:
        sizes = self._policy.observation_space.shape, getattr(self._policy.action_space, "n", None)
        if sizes != ((view.game.observation_size,), view.game.num_actions):
            raise InputError(f"this model was not trained on the observations and actions of {view.game.env_id}")
        if not len(view):
            return np.empty(0, np.int64)
        preferences = self._preferences(view.observation)
        if not self._deterministic:  # Gumbel noise makes the largest a draw from the softmax, by the view's own stream
            preferences = preferences + view.rng.gumbel(size=preferences.shape)
        return np.where(view.action_mask, preferences, -np.inf).argmax(axis=1)

    def _preferences(self, observations: np.ndarray) -> np.ndarray:
        """Log-probabilities, or a DQN's action values."""
        import torch

        policy = self._policy
        if self._normalizer is not None:
            observations = self._normalizer.normalize_obs(observations)
        policy.set_training_mode(False)
        inputs, _ = policy.obs_to_tensor(observations)
        with torch.no_grad():
            if hasattr(policy, "q_net"):
                return policy.q_net(inputs).cpu().numpy()
            return policy.get_distribution(inputs).distribution.logits.cpu().numpy()
