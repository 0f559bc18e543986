"""A record opened in a browser, and what an agent makes of each of its positions."""

import re
import threading
from typing import Any

import numpy as np

from agents.networks.dense import NeuralPlayer
from experiments.playing.sitting import HUMAN, decide, dice, narrated, seat_names
from experiments.playing.web import requests
from experiments.playing.web.lobby import Lobby
from experiments.playing.web.mistakes import JUDGE, judged
from experiments.playing.web.screen import shown
from experiments.playing.web.tables import Table
from tabletop.core.asking import blaming
from tabletop.core.players import Player
from tabletop.display.replays import GameRecord
from tabletop.display.scene import Scene
from tabletop.errors import brief, whole_number
from tabletop.language.speaking import in_words

_LIKELIEST = 8  # moves to list, besides the one that was played
_CRITIC = "The network's guess at the training reward still to come. It is not a chance of winning."
_UNKNOWN = "This player does not say what its value measures: give it a value_meaning."


class Review:
    def __init__(self, lobby: Lobby, record: GameRecord) -> None:
        self._lobby = lobby
        self._record = record
        self._history = narrated(record)
        self._seating = lobby.seating(record.game)
        self._judged: dict[str, Any] = {}
        self._judging = threading.Lock()

    def _scene(self, move: int) -> Scene:
        scene = self._record.scene_after(move)
        scene.names = seat_names(self._record)
        return scene

    def position(self, request: requests.Position) -> dict[str, Any]:
        if request.seat is not None:
            whole_number("seat", request.seat, 0, self._record.game.num_players - 1)
        view = shown(self._scene(request.move), request.seat, self._history[: request.move])
        return view | {"move": request.move, "last": len(self._history), "agents": self._seating["opponents"]}

    def analysis(self, request: requests.Analysis) -> dict[str, Any]:
        """The agent sees what the seat to move saw. One that has no `analyse` shows only its choice."""
        move = request.move
        name = request.agent
        scene = self._scene(request.move)
        state = scene.state
        player = self._lobby.player(name, self._record.game)
        if state.is_over or not (scene.suits_agents() or in_words(player)):
            return {"moves": [], "note": "The game is over." if state.is_over else "It cannot read a typed clue."}
        if analyse := getattr(player, "analyse", None):
            with blaming(f"the player {brief(name)}"):
                rows, values = analyse(state.view(int(dice(self._record.seed, move).integers(1 << 63))))
            chances = np.nan_to_num(rows[0])
            value = float(np.nan_to_num(values[0]))
            return {"moves": self._ranked(scene, move, chances), "value": value} | _meanings(player)
        chances = np.zeros(state.game.num_actions)
        chances[state.game.action_id(decide(player, name, scene, self._record.seed, move).action)] = 1
        return {"moves": self._ranked(scene, move, chances), "note": "This player gives only its choice."}

    def chances(self) -> dict[str, Any]:
        if why := self._seating["missing"].get(JUDGE):
            return {"chances": [], "mistakes": [], "note": f"There is no graph of chances: {why}."}
        with self._judging:
            if not self._judged:
                self._judged = judged(self._lobby.player(JUDGE, self._record.game), self._record, self._history)
            return self._judged

    def seating(self) -> dict[str, Any]:
        """For playing on. A seat goes back to the opponent that its name stands for, and any other to a person."""
        seats = []
        for name in seat_names(self._record):
            player = re.sub(r" \d+$", "", name)
            is_agent = player in self._seating["opponents"]
            seats.append({"player": player, "name": ""} if is_agent else {"player": HUMAN, "name": name})
        return self._seating | {"seats": seats, "teams": self._record.game.num_teams, "last": len(self._history)}

    def play_on(self, request: requests.PlayOn) -> Table:
        return Table(self._lobby, request.seats, self._record.until(request.move))

    def _ranked(self, scene: Scene, move: int, chances: np.ndarray) -> list[dict[str, Any]]:
        said = self._record.moves[move] if move < len(self._history) else None
        is_listed = said and not (said.words and scene.typing() == "clue")
        played = scene.state.game.action_id(said.action) if said and is_listed else None
        ranked = sorted(scene.state.legal_actions(), key=lambda action: -chances[action])
        return [
            scene.move(action)._asdict() | {"probability": float(chances[action]), "played": action == played}
            for rank, action in enumerate(ranked)
            if action == played or (rank < _LIKELIEST and chances[action] > 0)
        ]


def _meanings(player: Player) -> dict[str, str]:
    is_network = isinstance(player, NeuralPlayer)
    return {
        "unit": str(getattr(player, "value_unit", "training reward" if is_network else "")),
        "meaning": str(getattr(player, "value_meaning", _CRITIC if is_network else _UNKNOWN)),
    }
