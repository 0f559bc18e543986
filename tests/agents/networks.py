import numpy as np

from agents.networks.dense import Network


def untrained(game, seed=0):
    return Network.untrained([game.observation_size, 4, game.num_actions + 1], np.random.default_rng(seed))


def constant(game, logits):
    """A network that gives these logits, by action name, whatever it sees. Its value is 0."""
    bias = np.zeros(game.num_actions + 1)
    for name, logit in logits.items():
        bias[game.action_id(name)] = logit
    return Network({"0.weight": np.zeros((len(bias), game.observation_size)), "0.bias": bias})
