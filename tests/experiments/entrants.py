"""Players for the tournament's tests. Those that count or kill keep their notes in files, since workers are apart."""

import os
import signal
from pathlib import Path

import numpy as np

from agents import from_text
from agents.networks.checkpoints import save_checkpoint
from agents.networks.dense import Network
from tabletop.core.players import RandomPlayer
from tests.language_models import obliging


class Hooked(RandomPlayer):
    """Plays as `random` does, after showing each view to `hook`."""

    def __init__(self, hook=len):
        self.hook = hook

    def act(self, view):
        self.hook(view)
        return super().act(view)


class AtGame:
    """A hook that does something once it has been shown this many games."""

    def __init__(self, games, deed):
        self.games, self.deed, self.seen = games, deed, set()

    def __call__(self, view):
        self.seen.update(view.game_id.tolist())
        if len(self.seen) > self.games:
            self.deed()


def kill_once(marker):
    """Kill this process, unless one has been killed for this marker already."""
    if not Path(marker).exists():
        Path(marker).write_text(str(os.getpid()))
        os.kill(os.getpid(), signal.SIGKILL)


def untrained_checkpoint(path, game, seed=0):
    network = Network.untrained([game.observation_size, 8, game.num_actions + 1], np.random.default_rng(seed))
    path.parent.mkdir(parents=True, exist_ok=True)
    save_checkpoint(path, network, game, 0)
    return path


def talker(game):
    return from_text(obliging, game)


def any_source(monkeypatch):
    """For tests in which one player takes several forms, to count or to fail. All then go by their names alone."""
    monkeypatch.setattr("experiments.tournaments.entrants.identify", lambda spec, player, limits: {"name": str(spec)})


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.csv")}
