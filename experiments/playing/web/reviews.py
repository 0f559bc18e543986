"""A record opened in a browser, and what an agent makes of each of its positions."""

from typing import Any

import numpy as np

from experiments.playing.sitting import decide, dice, narrated, seat_names
from experiments.playing.web import requests
from experiments.playing.web.lobby import Lobby
from experiments.playing.web.tables import shown
from tabletop.display.replays import GameRecord
from tabletop.display.scene import Scene
from tabletop.errors import whole_number

_LIKELIEST = 8  # moves to list, besides the one that was played


class Review:
    def __init__(self, lobby: Lobby, record: GameRecord) -> None:
        self._lobby, self._record, self._history = lobby, record, narrated(record)
        self._agents = lobby.opponents(record.game)

    def _scene(self, move: int) -> Scene:
        scene = self._record.scene_after(move)
        scene.names = seat_names(self._record)
        return scene

    def position(self, request: requests.Position) -> dict[str, Any]:
        if request.seat is not None:
            whole_number("seat", request.seat, 0, self._record.game.num_players - 1)
        view = shown(self._scene(request.move), request.seat, self._history[: request.move])
        return view | {"move": request.move, "last": len(self._history), "agents": self._agents}

    def analysis(self, request: requests.Analysis) -> dict[str, Any]:
        """The agent sees what the seat to move saw. One that has no `analyse` shows only its choice."""
        move, name, scene = request.move, request.agent, self._scene(request.move)
        state, player = scene.state, self._lobby.player(name, self._record.game)
        if state.is_over or not scene.suits_agents():
            return {"moves": [], "note": "The game is over." if state.is_over else "Agents cannot read a typed clue."}
        if analyse := getattr(player, "analyse", None):
            rows, values = analyse(state.view(int(dice(self._record.seed, move).integers(1 << 63))))
            chances, value = np.nan_to_num(rows[0]), float(np.nan_to_num(values[0]))
            return {"moves": self._ranked(scene, move, chances), "value": value}
        chances = np.zeros(state.game.num_actions)
        chances[state.game.action_id(decide(player, name, state, self._record.seed, move))] = 1
        return {"moves": self._ranked(scene, move, chances), "note": "This player gives only its choice."}

    def _ranked(self, scene: Scene, move: int, chances: np.ndarray) -> list[dict[str, Any]]:
        played = scene.state.game.action_id(self._history[move].action) if move < len(self._history) else None
        ranked = sorted(scene.state.legal_actions(), key=lambda action: -chances[action])
        return [
            scene.move(action)._asdict() | {"probability": float(chances[action]), "played": action == played}
            for rank, action in enumerate(ranked)
            if action == played or (rank < _LIKELIEST and chances[action] > 0)
        ]
