"""A game being played in a browser. `view` decides what the screen is sent, and so keeps the secrets."""

import re
import threading
import time
from collections.abc import Sequence
from typing import Any

from experiments.playing.sitting import HUMAN, Played, Sitting
from experiments.playing.web import requests
from experiments.playing.web.lobby import Lobby
from tabletop.display.replays import GameRecord
from tabletop.display.scene import ONLOOKER, Scene
from tabletop.errors import InputError, brief

MAX_MOVES = 20_000
_LOG_LINES, _NAME_LENGTH = 120, 24
_HURRY_SECONDS = 0.5  # for which agents play on before the screen is brought up to date


class StaleError(InputError):
    """The request was made for an earlier position: by a second click, or from another tab."""


class Table:
    def __init__(self, lobby: Lobby, request: requests.NewTable) -> None:
        game, players = lobby.game(request.mode, len(request.seats)), [seat.player for seat in request.seats]
        agents = {seat: lobby.player(name, game) for seat, name in enumerate(players) if name != HUMAN}
        typed = [" ".join(seat.name.split())[:_NAME_LENGTH] for seat in request.seats]
        names = [name or _default_name(players, seat) for seat, name in enumerate(typed)]
        self._sitting = Sitting(game, _seed(request.seed.strip()), names, agents)
        self._version = 0
        self._has_screen: int | None = None  # among several people, the seat that was handed the screen
        self._undo_points: list[int] = []
        self._lock, self._thinking = threading.RLock(), threading.Lock()

    def _phase(self) -> str:
        sitting, seat = self._sitting, self._sitting.state.to_move
        if seat is None:
            return "over"
        if seat not in sitting.people:
            return "agent"
        is_shared = len(sitting.people) > 1 and sitting.scene.has_secrets(seat)
        return "handover" if is_shared and self._has_screen != seat else "person"

    def _viewer(self) -> int | None:
        """With nobody playing, there is nobody to keep a secret from."""
        people = self._sitting.people
        if len(people) < 2:
            return min(people, default=None)
        return self._sitting.state.to_move if self._phase() == "person" else ONLOOKER

    def view(self) -> dict[str, Any]:
        with self._lock:
            sitting, scene, phase = self._sitting, self._sitting.scene, self._phase()
            view = shown(scene, self._viewer(), sitting.history)
            view |= {"version": self._version, "phase": phase, "people": sorted(sitting.people)}
            if phase == "person":
                view |= {"advice": scene.advice(), "moves": [move._asdict() for move in scene.moves()]}
                view |= {"typing": scene.typing(), "can_undo": bool(self._undo_points)}
            if phase == "over":
                view["seed"] = str(sitting.seed)  # JavaScript's numbers would round it
            return view

    def record(self) -> GameRecord:
        with self._lock:
            if not self._sitting.state.is_over:
                raise InputError("the record would give away the game's secrets: it comes at the end")
            return self._sitting.record()

    def _expect(self, request: requests.Change, phase: str) -> None:
        if request.version != self._version or self._phase() != phase:
            raise StaleError("the game has moved on")

    def move(self, request: requests.Play) -> None:
        with self._lock:
            self._expect(request, "person")
            sitting, seat, before = self._sitting, self._sitting.state.to_move, len(self._sitting.history)
            action, words = sitting.scene.parse(request.move)
            self._play(action, words)
            while sitting.state.to_move == seat and sitting.scene.is_formality():
                self._play(sitting.scene.moves()[0].action)
            can_undo = sitting.state.to_move == seat and not sitting.scene.reveals(action)
            self._undo_points = [*self._undo_points, before] if can_undo else []

    def _play(self, action: str, words: str = "") -> None:
        if len(self._sitting.history) >= MAX_MOVES:
            raise InputError(f"a game in the browser has at most {MAX_MOVES:,} moves")
        self._sitting.play(action, words)
        self._version += 1
        if self._sitting.state.to_move != self._has_screen:
            self._has_screen = None

    def undo(self, request: requests.Change) -> None:
        with self._lock:
            self._expect(request, "person")
            if not self._undo_points:
                raise InputError("only a move of this turn that revealed nothing can be taken back")
            self._sitting.rewind(self._undo_points.pop())
            self._version += 1

    def take_screen(self, request: requests.Change) -> None:
        with self._lock:
            self._expect(request, "handover")
            self._has_screen = self._sitting.state.to_move
            self._version += 1

    def advance(self, request: requests.Advance) -> None:
        """Let an agent move or, in a `hurry`, several. Only this changes a game on an agent's turn, so it can think
        without the lock, and the table can be viewed meanwhile."""
        with self._thinking:
            with self._lock:
                self._expect(request, "agent")
            deadline = time.monotonic() + _HURRY_SECONDS * request.hurry
            while True:
                action = self._sitting.agents_move()
                with self._lock:
                    self._play(action)
                    if self._phase() != "agent" or self._sitting.scene.news() or time.monotonic() >= deadline:
                        return


def shown(scene: Scene, viewer: int | None, history: Sequence[Played]) -> dict[str, Any]:
    """What a page shows of any position, played or replayed."""
    game = scene.state.game
    view = {
        "game": game.name,
        "names": list(scene.names),
        "teams": game.num_teams,
        "to_move": scene.state.to_move,
        "help": scene.help,
        "pause": scene.pause,
        "picture": scene.picture(viewer),
        "news": scene.news(),
        "log": [{"seat": played.seat, "told": played.told, "news": played.news} for played in history[-_LOG_LINES:]],
    }
    return view | ({"result": scene.result(), "breakdown": scene.breakdown()} if scene.state.is_over else {})


def _default_name(players: list[str], seat: int) -> str:
    if players[seat] == HUMAN:
        return "You" if players.count(HUMAN) == 1 else f"Player {seat}"
    return players[seat] if players.count(players[seat]) == 1 else f"{players[seat]} {seat}"


def _seed(digits: str) -> int | None:
    if digits and (not re.fullmatch("[0-9]{1,20}", digits) or int(digits) >> 64):
        raise InputError(f"the seed must be a whole number from 0 to 2^64 - 1, not {brief(digits)}")
    return int(digits) if digits else None
