"""Compiling the games and their search players as the server starts, so that no first move has to wait for it."""

import contextlib
import threading
import time

import numpy as np

from agents.players.spec import Champion, Master, Mcts, Script, parse
from experiments.playing.web.lobby import Lobby
from tabletop.core.asking import choose
from tabletop.core.game import Game
from tabletop.errors import InputError

_COMPILED = (Script, Champion, Master, Mcts)  # the quickest first. A user's own player is never called.


class WarmUp(threading.Thread):
    """People can play meanwhile. A move that needs what is still being compiled waits for it."""

    def __init__(self, lobby: Lobby) -> None:
        super().__init__(daemon=True)
        self._lobby = lobby

    def start(self) -> None:
        print("Compiling the search players, mcts and master. The first time, this takes a few minutes.", flush=True)
        super().start()

    def run(self) -> None:
        began = time.monotonic()
        for kind in _COMPILED:
            for name in self._lobby.players:
                if isinstance(parse(name), kind) and not parse(name).factory:
                    self._try_on_each_game(name)
        print(f"Compiled in {time.monotonic() - began:.0f} s: every player is ready.", flush=True)

    def _try_on_each_game(self, name: str) -> None:
        done: set[str] = set()
        for game in self._lobby.games():
            if game.name not in done:
                with contextlib.suppress(InputError):  # it may play another size of table, or another game
                    self._try(name, game)
                    done.add(game.name)

    def _try(self, name: str, game: Game) -> None:
        player = self._lobby.player(name, game)
        state = game.new(0)
        state.scores()
        if chances := getattr(player, "chances", None):
            chances([state])
        state.apply(choose(player, state, np.random.default_rng(0)))
