"""A user's algorithms. They lean on the global random streams and on torch's own optimiser, as people's do."""

import random
from dataclasses import dataclass

import msgspec
import numpy as np
import torch

import agents


class Drift:
    """Its weights only wander, but all that makes exact resuming hard goes into them."""

    @dataclass
    class Settings:
        rate: float = 0.01
        widths: tuple[int, ...] = (3,)
        teacher: agents.PlayerName = "random"

    def __init__(self, setup):
        self.setup = setup
        self.layer = torch.nn.Linear(setup.game.observation_size, setup.game.num_actions + 1)
        if setup.start:
            self.layer.load_state_dict({name[2:]: torch.tensor(one) for name, one in setup.start.tensors.items()})
        self.optimiser = torch.optim.Adam(self.layer.parameters(), setup.settings.rate)
        self.rng = np.random.default_rng(setup.seed)
        self.teacher = setup.players[setup.settings.teacher]
        self.steps = 0

    def iterate(self, progress):
        target = random.random() + np.random.rand() + self.rng.random()
        loss = (self.layer(torch.randn(4, self.layer.in_features)) - target).square().mean()
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        self.steps += 10
        return {"loss": loss, "steps": 1}

    def snapshot(self):
        return agents.Network({"0.weight": self.layer.weight, "0.bias": self.layer.bias})

    def state_dict(self):
        return {
            "layer": self.layer.state_dict(),
            "adam": self.optimiser.state_dict(),
            "rng": self.rng.bit_generator.state,
        }

    def load_state_dict(self, state):
        self.layer.load_state_dict(state["layer"])
        self.optimiser.load_state_dict(state["adam"])
        self.rng.bit_generator.state = state["rng"]


class Still:
    """It has the user's own network as its snapshot."""

    class Settings(msgspec.Struct):
        stride: int = 7

    def __init__(self, setup):
        self.module = setup.network(setup.game)
        self.stride = setup.settings.stride
        self.steps = 0

    def iterate(self, progress):
        self.steps += self.stride

    def snapshot(self):
        return self.module

    def state_dict(self):
        return self.module.state_dict()

    def load_state_dict(self, tensors):
        self.module.load_state_dict(tensors)
