"""Stepping a game under bounds checks. Compiled code has none, so each rule is first run on a copy, as plain Python."""

import contextlib
import inspect
import numbers
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from tabletop.compiled import chance
from tabletop.compiled.records import NOBODY, blank
from tabletop.core.game import Game
from tabletop.core.players import HeuristicPlayer, mind_with
from tabletop.core.state import State
from tabletop.errors import brief

_MOST_LINES = 3_000_000  # in one call of a rule
_MOST_HEURISTIC_LINES = 100_000
_NUMPY = str(Path(np.__file__).parent)
_OUR_FOLDERS = (Path(chance.__file__).parents[1], Path(_NUMPY))


class RuleError(Exception):
    """A rule is at fault. The message starts with its name."""

    def __init__(self, rule: str, deed: str) -> None:
        super().__init__(f"`{rule}` {deed}")


class Luck(NamedTuple):
    """A change to one of the random numbers that a rule draws. All the others stay as they were."""

    draw: int
    counter: int  # of the stream that it is taken from instead


class _EndlessError(RuleError):
    pass


class Guarded:
    """Each method raises `RuleError` before compiled code could go astray.

    Attributes:
        lines: How many lines of the rules have run, which measures work without a clock.
        is_on: Without it, only the compiled rules run, which is far faster.
        draws: How many random numbers the last rule drew.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.lines = 0
        self.is_on = True
        self.draws = 0
        self._heuristic_lines = 0

    def new(self, seed: int, luck: Luck | None = None) -> State:
        data = blank(self.game.engine.state_type)
        self._record(data).stream.counter = chance.scramble(np.uint64(seed))
        self._move("start", data, luck=luck)
        return State(self.game, data) if luck else self.game.new(seed)

    def after(self, state: State, action: int, luck: Luck | None = None) -> State:
        data = state.data.copy()
        self._move("apply", data, action, luck=luck)
        if luck:
            return State(self.game, data)
        following = state.clone()
        following.play(action)
        return following

    def resample(self, state: State, seat: int, seed: int) -> State:
        data = state.data.copy()
        self._record(data).stream.counter = chance.derive(np.uint64(seed), 0)
        self._move("resample", data, seat)
        return state.resample(seat, seed)

    def observe(self, state: State, seat: int) -> np.ndarray:
        counts = np.zeros(1, self.game.rules.OBSERVATION.dtype)[0]
        self._read("observe", state, seat, counts)
        return state.observe(seat)

    def score(self, state: State, team: int) -> None:
        score = self._read("score", state, team)
        if not isinstance(score, numbers.Integral | np.bool_ | None):
            raise RuleError("score", f"must return a whole number, not {brief(score)}")

    def heuristic(self, state: State, style: str) -> int:
        """A script may search for long, so it is cut short in Python, and gets only a share of the work."""
        if self.is_on and self._heuristic_lines <= self.lines / 4:
            bots = self.game.engine.bots
            mind = mind_with(self.game, self.game.styles[style]).view(bots.MIND)[0]
            before = self.lines
            with contextlib.suppress(_EndlessError):
                self._run(bots.heuristic, "heuristic", state.data.copy(), mind)
            self._heuristic_lines += self.lines - before
        return int(HeuristicPlayer(self.game, style).act(state.view(0))[0])

    def _record(self, data: np.ndarray) -> Any:
        return data.view(self.game.engine.state_type)[0]

    def _read(self, name: str, state: State, *arguments: Any) -> Any:
        if not self.is_on:
            return None
        return self._run(getattr(self.game.rules, name), name, state.data.copy(), *arguments)

    def _move(self, name: str, data: np.ndarray, *arguments: Any, luck: Luck | None = None) -> None:
        """A rule that changes the state, and then the list of legal actions."""
        if not self.is_on:
            return
        self._run(getattr(self.game.rules, name), name, data, *arguments, luck=luck)
        draws = self.draws
        record = self._record(data)
        record.legal[:] = 0
        seats = self.game.num_players
        if record.to_move != NOBODY:
            if not 0 <= record.to_move < seats:
                raise RuleError(name, f"sets to_move to {record.to_move}, and the seats are 0 to {seats - 1}")
            self._run(self.game.rules.legal_actions, "legal_actions", data, record.legal[: self.game.num_actions])
        self.draws = draws

    def _run(
        self, rule: Callable[..., Any], name: str, data: np.ndarray, *arguments: Any, luck: Luck | None = None
    ) -> Any:
        board = self.game.engine.board_bytes.copy().view(self.game.rules.BOARD)[0]
        record = self._record(data)
        limit = self.lines + (_MOST_HEURISTIC_LINES if name == "heuristic" else _MOST_LINES)
        self.draws = 0

        def count_line(frame: FrameType, event: str, value: object) -> Any:
            self.lines += 1
            if self.lines > limit:
                place = f"{Path(frame.f_code.co_filename).name} line {frame.f_lineno}, in {frame.f_code.co_name}"
                raise _EndlessError(name, f"does not return: it was still at {place}")
            return count_line

        def enter(frame: FrameType, event: str, value: object) -> Any:
            if frame.f_code.co_filename.startswith(_NUMPY):
                return None
            if frame.f_code is not chance.next_bits.__code__:
                return count_line
            self.draws += 1
            if luck and self.draws == luck.draw + 1:
                return _divert(frame.f_locals["stream"], luck.counter)
            return None

        tracer = sys.gettrace()
        try:
            with np.errstate(all="ignore"):
                sys.settrace(enter)
                try:
                    return inspect.unwrap(getattr(rule, "py_func", rule))(record, board, *arguments)
                finally:
                    sys.settrace(tracer)
        except _EndlessError:
            raise
        except OverflowError:  # compiled code widens a whole number where NumPy refuses to
            return None
        except Exception as error:
            raise RuleError(name, f"raises {type(error).__name__} at {_place(error)}: {error}") from error


def _divert(stream: Any, counter: int) -> Callable[..., Any]:
    """Take this one draw from elsewhere. Returns a tracer that then moves the stream on as the true draw would have."""
    before = int(stream.counter)
    stream.counter = counter

    def restore(frame: FrameType, event: str, value: object) -> Any:
        if event == "return":
            stream.counter = (before + int(stream.counter) - counter) % (1 << 64)
        return restore

    return restore


def _place(error: Exception) -> str:
    """The innermost line that is the game's own."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not any(map(Path(frame.filename).is_relative_to, _OUR_FOLDERS))]
    frame = (own or frames)[-1]
    return f"{Path(frame.filename).name} line {frame.lineno}, in {frame.name}"
