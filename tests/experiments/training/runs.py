"""A run small enough to take a second, with every part of the recipe in use."""

import signal

import numpy as np

import agents
import experiments
from agents.learning.ppo.learner import Ppo
from agents.networks.tensors import read_tensors
from experiments.training.run_folder import read_metrics, snapshots

TINY = """
steps = 3000
[ppo]
hidden = [8]
games = 16
rollout_steps = 24
minibatch = 128
[reward]
shaping = [{ observation = "own_score", weight = 1 }]
[imitation]
until = 0.15
[league]
self_play = 0.3
past_selves = 2
snapshots = 4
[evaluation]
games = 20
every = 1000
"""
SMALL = {"ppo": {"hidden": [8], "games": 16, "rollout_steps": 24, "minibatch": 128}, "evaluation": {"games": 4}}


def tiny_config(folder, text=TINY):
    (folder / "tiny.toml").write_text(text)
    return folder / "tiny.toml"


def train(folder, name="run", **settings):
    text = TINY.replace("hidden = [8]", "") if "network" in settings else TINY
    return experiments.train("wavelength", config=tiny_config(folder, text), out=folder / name, **settings)


def weights(run, name="last"):
    return read_tensors(run / "checkpoints" / f"{name}.safetensors", 3)[0]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def assert_same_run(run, unbroken):
    for name in ("last", "best"):
        np.testing.assert_equal(weights(run, name), weights(unbroken, name))
    assert list(snapshots(run)) == list(snapshots(unbroken))
    assert [row | {"seconds": 0} for row in read_metrics(run)] == [
        row | {"seconds": 0} for row in read_metrics(unbroken)
    ]
    assert not list(run.rglob("*.partial"))


def interrupt_each_update(monkeypatch):
    iterate = Ppo.iterate
    monkeypatch.setattr(Ppo, "iterate", lambda *given: signal.raise_signal(signal.SIGINT) or iterate(*given))


def rival(game):
    """A user's own player, which reads a file that the trainer knows nothing of."""
    return agents.load("rival.safetensors", game)
