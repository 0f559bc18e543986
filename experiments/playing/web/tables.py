"""A game being played in a browser. `view` decides what the screen is sent, and so keeps the secrets."""

import contextlib
import re
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any

from experiments.playing.sitting import HUMAN, Sitting, unplayed
from experiments.playing.web import requests
from experiments.playing.web.lobby import Lobby
from experiments.playing.web.screen import shown
from tabletop.display.replays import GameRecord
from tabletop.display.scene import ONLOOKER, Move
from tabletop.errors import InputError, brief
from tabletop.language.conversation import Said

MAX_MOVES = 20_000
_NAME_LENGTH = 24
_HURRY_SECONDS = 0.5  # for which agents play on before the screen is brought up to date


class StaleError(InputError):
    """The request was made for an earlier position: by a second click, or from another tab."""


class Table:
    def __init__(self, lobby: Lobby, seats: Sequence[requests.Seat], begun: GameRecord) -> None:
        """`begun` has the game, its seed, and any moves that have been played already."""
        if len(seats) != begun.game.num_players:
            raise InputError(f"this game has {begun.game.num_players} seats, not {len(seats)}")
        players = [seat.player for seat in seats]
        agents = {seat: lobby.player(name, begun.game) for seat, name in enumerate(players) if name != HUMAN}
        typed = [" ".join(seat.name.split())[:_NAME_LENGTH] for seat in seats]
        names = [name or _default_name(players, seat) for seat, name in enumerate(typed)]
        self._sitting = Sitting(begun, names, agents, hides_order=True)
        self._version = 0
        self._has_screen: int | None = None  # among several people, the seat that was handed the screen
        self._undo_points: list[int] = []
        self._lock = threading.RLock()  # held while the game changes or is viewed
        self._thinking = threading.Lock()  # held by whoever will change it next, who may be slow

    def _phase(self) -> str:
        sitting = self._sitting
        seat = self._sitting.state.to_move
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
            sitting = self._sitting
            scene = self._sitting.scene
            phase = self._phase()
            viewer = self._viewer()
            view = shown(scene, viewer, sitting.history, None if viewer == ONLOOKER else viewer)
            view |= {"version": self._version, "phase": phase, "people": sorted(sitting.people)}
            if phase == "person":
                view |= {"advice": scene.advice(), "moves": [move._asdict() for move in self._moves()]}
                view |= {"typing": scene.typing(), "can_undo": bool(self._undo_points), "repeated": scene.repeated()}
            if phase == "over":
                view["seed"] = str(sitting.seed)  # JavaScript's numbers would round it
            return view

    def _moves(self) -> list[Move]:
        scene = self._sitting.scene
        warning = "this ends undo, since it shows what was hidden"
        return [
            move.warning(warning) if self._undo_points and scene.reveals(move.action) else move
            for move in scene.moves()
        ]

    def save(self) -> GameRecord:
        """Even of an unfinished game, whose seed gives away its secrets."""
        with self._lock:
            return self._sitting.record()

    def record(self) -> GameRecord:
        if not self._sitting.state.is_over:
            raise InputError("the record would give away the game's secrets: it comes at the end")
        return self.save()

    @contextlib.contextmanager
    def _changing(self, request: requests.Change, phase: str) -> Iterator[None]:
        self._expect(request, phase)  # so that a stale request need not wait for a slow agent
        with self._thinking:
            self._expect(request, phase)
            yield

    def _expect(self, request: requests.Change, phase: str) -> None:
        if request.version != self._version or self._phase() != phase:
            raise StaleError("the game has moved on")

    def move(self, request: requests.Play) -> None:
        with self._changing(request, "person"):
            sitting = self._sitting
            seat = self._sitting.state.to_move
            before = len(self._sitting.history)
            said = sitting.persons_move(request.move)
            with self._lock:
                self._play(said)
                while sitting.state.to_move == seat and sitting.scene.is_formality():
                    self._play(Said(sitting.scene.moves()[0].action))
                can_undo = sitting.state.to_move == seat and not sitting.scene.reveals(said.action)
                self._undo_points = [*self._undo_points, before] if can_undo else []

    def _play(self, said: Said) -> None:
        if len(self._sitting.history) >= MAX_MOVES:
            raise InputError(f"a game in the browser has at most {MAX_MOVES:,} moves")
        self._sitting.play(said)
        self._version += 1
        if self._sitting.state.to_move != self._has_screen:
            self._has_screen = None

    def undo(self, request: requests.Change) -> None:
        with self._changing(request, "person"), self._lock:
            if not self._undo_points:
                raise InputError("only a move of this turn that revealed nothing can be taken back")
            self._sitting.rewind(self._undo_points.pop())
            self._version += 1

    def take_screen(self, request: requests.Change) -> None:
        with self._changing(request, "handover"), self._lock:
            self._has_screen = self._sitting.state.to_move
            self._version += 1

    def advance(self, request: requests.Advance) -> None:
        """Let an agent move or, in a `hurry`, several."""
        with self._changing(request, "agent"):
            deadline = time.monotonic() + _HURRY_SECONDS * request.hurry
            while True:
                said = self._sitting.agents_move()
                with self._lock:
                    self._play(said)
                    if self._phase() != "agent" or self._sitting.scene.news() or time.monotonic() >= deadline:
                        return


def new_table(lobby: Lobby, request: requests.NewTable) -> Table:
    game = lobby.game(request.mode, len(request.seats))
    return Table(lobby, request.seats, unplayed(game, _seed(request.seed.strip())))


def _default_name(players: list[str], seat: int) -> str:
    if players[seat] == HUMAN:
        return "You" if players.count(HUMAN) == 1 else f"Player {seat}"
    return players[seat] if players.count(players[seat]) == 1 else f"{players[seat]} {seat}"


def _seed(digits: str) -> int | None:
    if digits and (not re.fullmatch("[0-9]{1,20}", digits) or int(digits) >> 64):
        raise InputError(f"the seed must be a whole number from 0 to 2^64 - 1, not {brief(digits)}")
    return int(digits) if digits else None
