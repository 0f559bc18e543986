"""A user's networks and losses, with what makes exact resuming hard: dropout, buffers, and idle or frozen weights."""

import torch
from torch import nn

import agents


class Net(nn.Module):
    def __init__(self, game, extra_inputs=0):
        super().__init__()
        inputs = game.observation_size + extra_inputs
        self.trunk = nn.Sequential(nn.Linear(inputs, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(0.2))
        self.policy, self.value, self.idle = nn.Linear(8, game.num_actions), nn.Linear(8, 1), nn.Linear(8, 8)
        self.frozen = nn.Parameter(torch.tensor(2.0), requires_grad=False)

    def forward(self, observations):
        hidden = self.trunk(observations) * self.frozen
        return self.policy(hidden), self.value(hidden)[:, 0]


class Recurrent(nn.Module):
    def __init__(self, game):
        super().__init__()
        self.cell = nn.GRU(game.observation_size, 8, batch_first=True)
        self.head = nn.Linear(8, game.num_actions + 1)

    def forward(self, observations):
        outputs = self.head(self.cell(observations[:, None])[0][:, 0])
        return outputs[:, 1:], outputs[:, 0]


def plain(game):
    return Net(game)


def no_values(game):
    return nn.Linear(game.observation_size, game.num_actions)


def kl_penalty(batch):
    kl = (batch.old_logits.exp() * (batch.old_logits - batch.logits)).sum(dim=1).mean()
    return agents.ppo_loss(batch) + kl, {"kl": kl}


def second_side(batch):
    return -batch.logits[batch.masks[:, 1], 1].sum()
