"""A game being played in a browser. `view` decides what the screen is sent, and so keeps the secrets."""

import contextlib
import re
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any

from experiments.playing.sitting import HUMAN, Sitting, unplayed
from experiments.playing.web import requests
from experiments.playing.web.lobby import Lobby
from experiments.playing.web.screen import shown
from experiments.playing.web.waits import Wait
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
    """Among several people, a seat's secrets go only to the page that was handed over to it.

    That page is given a token, `screen`, which it keeps in memory. So a reload, or another tab, has none.

    Attributes:
        wait: For the next move, while it is being decided or after it has failed.
    """

    def __init__(self, lobby: Lobby, seats: Sequence[requests.Seat], begun: GameRecord, language: str = "") -> None:
        """`begun` has the game, its seed, and any moves that have been played already."""
        if len(seats) != begun.game.num_players:
            raise InputError(f"this game has {begun.game.num_players} seats, not {len(seats)}")
        self._lobby = lobby
        self._players = players = [seat.player for seat in seats]
        self._agents = {seat: lobby.player(name, begun.game) for seat, name in enumerate(players) if name != HUMAN}
        typed = [" ".join(seat.name.split())[:_NAME_LENGTH] for seat in seats]
        names = [name or _default_name(players, seat) for seat, name in enumerate(typed)]
        self._sitting = Sitting(begun, names, self._agents, hides_order=True, language=language or lobby.language)
        self._version = 0
        self._screen: str | None = None
        self._undo_points: list[int] = []
        self._lock = threading.RLock()  # held while the game changes or is viewed, and never during a wait
        self.wait: Wait | None = None

    def _phase(self, screen: str) -> str:
        sitting = self._sitting
        seat = sitting.state.to_move
        if seat is None:
            return "over"
        if seat not in sitting.people:
            return "agent"
        is_shared = len(sitting.people) > 1 and sitting.scene.has_secrets(seat)
        return "handover" if is_shared and screen != self._screen else "person"

    def _viewer(self, phase: str) -> int | None:
        """With nobody playing, there is nobody to keep a secret from."""
        people = self._sitting.people
        if len(people) < 2:
            return min(people, default=None)
        return self._sitting.state.to_move if phase == "person" else ONLOOKER

    def view(self, screen: str = "") -> dict[str, Any]:
        with self._lock:
            sitting = self._sitting
            phase = self._phase(screen)
            viewer = self._viewer(phase)
            view = shown(sitting.scene, viewer, sitting.history, None if viewer == ONLOOKER else viewer)
            view |= {"version": self._version, "phase": phase, "people": sorted(sitting.people), "screen": screen}
            view |= {"waited": None, "failure": ""}
            if self.wait:
                view |= {"waited": self.wait.seconds, "failure": self.wait.failure}
            if phase == "person":
                view |= self._choices()
            if phase == "over":
                view["seed"] = str(sitting.seed)  # JavaScript's numbers would round it
            return view

    def _choices(self) -> dict[str, Any]:
        scene = self._sitting.scene
        return {
            "advice": scene.advice(),
            "moves": [self._minding_undo(move)._asdict() for move in scene.moves()],
            "blocked": [move._asdict() for move in scene.blocked()],
            "typing": scene.typing(),
            "can_undo": bool(self._undo_points),
            "repeated": scene.repeated(),
        }

    def _minding_undo(self, move: Move) -> Move:
        if self._undo_points and self._sitting.scene.reveals(move.action):
            return move.warning("this ends undo, since it shows what was hidden")
        return move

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
        with self._lock:
            is_waiting = self.wait is not None and not self.wait.is_over
            if is_waiting or request.version != self._version or self._phase(request.screen) != phase:
                raise StaleError("the game has moved on")
            yield

    def move(self, request: requests.Play) -> None:
        with self._changing(request, "person"):
            said = self._sitting.parse(request.move, waive=request.waive)
            if not said.words:
                self._play_for_a_person(said)
                return
            sitting = self._sitting.copy()

            def read(wait: Wait) -> None:
                placed = sitting.read(said)
                with self._lock:
                    if not wait.is_over:
                        self._play_for_a_person(placed)
                        self.wait = None

            self.wait = Wait(read)

    def _play_for_a_person(self, said: Said) -> None:
        sitting = self._sitting
        seat = sitting.state.to_move
        before = len(sitting.history)
        self._play(said)
        while sitting.state.to_move == seat and sitting.scene.is_formality():
            self._play(Said(sitting.scene.moves()[0].action))
        can_undo = sitting.state.to_move == seat and not sitting.scene.reveals(said.action)
        self._undo_points = [*self._undo_points, before] if can_undo else []

    def _play(self, said: Said) -> None:
        sitting = self._sitting
        if len(sitting.history) >= MAX_MOVES:
            raise InputError(f"a game in the browser has at most {MAX_MOVES:,} moves")
        seat = sitting.state.to_move
        sitting.play(said)
        self._move_on()
        if sitting.state.to_move != seat:
            self._screen = None

    def _move_on(self) -> None:
        """A failure is forgotten with its position."""
        self._version += 1
        if self.wait and self.wait.is_over:
            self.wait = None

    def undo(self, request: requests.Change) -> None:
        with self._changing(request, "person"):
            if not self._undo_points:
                raise InputError("only a move of this turn that revealed nothing can be taken back")
            self._sitting.rewind(self._undo_points.pop())
            self._move_on()

    def take_screen(self, request: requests.Change) -> dict[str, Any]:
        with self._lock:
            if request.version != self._version or self._phase(request.screen) != "handover":
                raise StaleError("the game has moved on")
            self._screen = secrets.token_urlsafe(12)
            return self.view(self._screen)

    def advance(self, request: requests.Advance) -> None:
        """Start an agent on its move or, in a `hurry`, on several."""
        with self._changing(request, "agent"):
            deadline = time.monotonic() + _HURRY_SECONDS * request.hurry
            self.wait = Wait(lambda wait: self._let_agents_move(wait, deadline))

    def _let_agents_move(self, wait: Wait, deadline: float) -> None:
        while True:
            with self._lock:
                if wait.is_over:
                    return
                sitting = self._sitting.copy()
            said = sitting.agents_move()
            with self._lock:
                if wait.is_over:
                    return
                self._play(said)
                if self._phase("") != "agent" or self._sitting.scene.news() or time.monotonic() >= deadline:
                    self.wait = None
                    return

    def cancel(self, request: requests.Page) -> None:
        """Give up the wait. The agent may still be at work, so its seat gets a new one."""
        with self._lock:
            if self.wait is None or self.wait.is_over:
                return
            seat = self._sitting.state.seat
            if seat in self._sitting.people:
                self.wait.cancel("you stopped waiting for the reader")
                return
            self.wait.cancel(f"you stopped waiting for {self._sitting.names[seat]}")
            self._agents[seat] = self._lobby.player(self._players[seat], self._sitting.game)

    def stand_in(self, request: requests.Change) -> None:
        """Play a random move for an agent that gave none, and mark it so."""
        with self._changing(request, "agent"):
            if self.wait is None:
                raise InputError("a random move stands in only for an agent that gave none")
            self._play(self._sitting.random_move())


def new_table(lobby: Lobby, request: requests.NewTable) -> Table:
    game = lobby.game(request.mode, len(request.seats))
    return Table(lobby, request.seats, unplayed(game, _seed(request.seed.strip())), request.language)


def _default_name(players: list[str], seat: int) -> str:
    if players[seat] == HUMAN:
        return "You" if players.count(HUMAN) == 1 else f"Player {seat}"
    return players[seat] if players.count(players[seat]) == 1 else f"{players[seat]} {seat}"


def _seed(digits: str) -> int | None:
    if digits and (not re.fullmatch("[0-9]{1,20}", digits) or int(digits) >> 64):
        raise InputError(f"the seed must be a whole number from 0 to 2^64 - 1, not {brief(digits)}")
    return int(digits) if digits else None
