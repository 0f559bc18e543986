"""A record opened in a browser, and the questions that are put to agents about it."""

import re
import threading
from collections.abc import Callable, Hashable
from typing import Any

from experiments.playing.sitting import HUMAN, narrated, seat_names
from experiments.playing.web import requests
from experiments.playing.web.lobby import Lobby
from experiments.playing.web.mistakes import JUDGE, judged
from experiments.playing.web.opinions import opinion
from experiments.playing.web.screen import shown
from experiments.playing.web.tables import Table
from experiments.playing.web.waits import Awaited, Wait
from tabletop.display.replays import GameRecord
from tabletop.display.scene import Scene
from tabletop.errors import InputError, whole_number

_ANSWERS_KEPT = 1000


class Review:
    def __init__(self, lobby: Lobby, record: GameRecord) -> None:
        self.record = record
        self._lobby = lobby
        self._history = narrated(record)
        self._seating = lobby.seating(record.game)
        self._waits: dict[Hashable, Wait] = {}  # by question, so that a reload asks nobody twice
        self._lock = threading.Lock()

    def _scene(self, move: int) -> Scene:
        scene = self.record.scene_after(move)
        scene.names = seat_names(self.record)
        scene.conversation.language = self._lobby.language
        return scene

    def position(self, request: requests.Position) -> dict[str, Any]:
        if request.seat is not None:
            whole_number("seat", request.seat, 0, self.record.game.num_players - 1)
        view = shown(self._scene(request.move), request.seat, self._history[: request.move])
        return view | {"move": request.move, "last": len(self._history), "agents": self._seating["opponents"]}

    def analysis(self, request: requests.Analysis) -> Awaited:
        def work(_: Wait) -> dict[str, Any]:
            player = self._lobby.player(request.agent, self.record.game)
            return opinion(player, request.agent, self.record, self._scene(request.move), request.move)

        return self._ask((request.move, request.agent), work)

    def cancel(self, request: requests.Analysis) -> dict[str, Any]:
        with self._lock:
            wait = self._waits.pop((request.move, request.agent), None)
        if wait:
            wait.cancel(f"you stopped waiting for {request.agent}")
        return {}

    def chances(self) -> Awaited | dict[str, Any]:
        if why := self._seating["missing"].get(JUDGE):
            return {"note": f"There is no graph of chances: {why}."}
        record = self.record
        return self._ask("chances", lambda _: judged(self._lobby.player(JUDGE, record.game), record, self._history))

    def _ask(self, question: Hashable, work: Callable[[Wait], dict[str, Any]]) -> Awaited:
        with self._lock:
            wait = self._waits.pop(question, None)
            if wait is None:
                wait = Wait(work)
            self._waits[question] = wait
            if len(self._waits) > _ANSWERS_KEPT:
                self._waits.pop(next(iter(self._waits))).cancel("too many questions are open")
        return Awaited(wait, lambda: self._answer(question, wait))

    def _answer(self, question: Hashable, wait: Wait) -> dict[str, Any]:
        """A failure is told once, and the question may then be put afresh."""
        seconds = wait.seconds
        if seconds is not None:
            return {"waited": seconds}
        if wait.failure:
            with self._lock:
                if self._waits.get(question) is wait:
                    del self._waits[question]
            raise InputError(wait.failure)
        return dict(wait.result)

    def seating(self) -> dict[str, Any]:
        """For playing on."""
        game = self.record.game
        seats = [self._seat(seat, name) for seat, name in enumerate(seat_names(self.record))]
        return self._seating | {"seats": seats, "teams": game.num_teams, "last": len(self._history)}

    def _seat(self, seat: int, name: str) -> dict[str, str]:
        """A person stays a person. Any other seat goes back to the opponent that its name stands for, if it is here."""
        if seat not in self.record.people:
            for player in (name, re.sub(r" \d+$", "", name)):
                if player in self._seating["opponents"]:
                    return {"player": player, "name": ""}
        return {"player": HUMAN, "name": name}

    def play_on(self, request: requests.PlayOn) -> Table:
        return Table(self._lobby, request.seats, self.record.until(request.move), request.language)
