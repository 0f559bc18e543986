"""Naming an opponent that keeps a run waiting."""

import contextlib
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from tabletop.core import watchdog
from tabletop.core.players import Player, reads_observation
from tabletop.core.state import View
from tabletop.errors import brief


class Watched:
    """A player that notes when it was asked, until it answers."""

    def __init__(self, name: str, player: Player) -> None:
        self._who = f"the player {brief(name)}"
        self._player = player
        self.reads_observation = reads_observation(player)
        self.wait: watchdog.Wait | None = None

    def act(self, view: View) -> np.ndarray:
        self.wait = self._who, time.monotonic()
        try:
            return self._player.act(view)
        finally:
            self.wait = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._player, name)


def watching(players: Mapping[str, Watched]) -> contextlib.AbstractContextManager[None]:
    return watchdog.watching(
        lambda: next(filter(None, (one.wait for one in players.values())), None), watchdog.PATIENCE
    )
