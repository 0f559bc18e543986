"""All that a new game imports: the parts that compiled rules are made of, and a `Game` that needs only rules."""

import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from tabletop.compiled.chance import below, uniform
from tabletop.compiled.jit import rule
from tabletop.compiled.layout import amount, bounded, group
from tabletop.compiled.records import INT, NOBODY, Record, board_record, record, state_record
from tabletop.constructors import Constructors
from tabletop.documents import Document
from tabletop.errors import InputError, whole_number
from tabletop.game import Game

__all__ = [
    "INT",
    "NOBODY",
    "Constructors",
    "SimpleGame",
    "amount",
    "below",
    "board_record",
    "bounded",
    "group",
    "record",
    "rule",
    "state_record",
    "uniform",
]

_TABLES = ("ACTION_NAMES", "STATE", "OBSERVATION")
_FUNCTIONS = ("start", "legal_actions", "apply", "observe", "score", "resample", "heuristic")
_CORE_FIELDS = state_record(1).names or ()


class SimpleGame(Game):
    """A game whose state is whole numbers and arrays of them. It is stored and shown field by field.

    Its rules are the module that defines the subclass, unless `rules` names another.
    """

    player_counts: ClassVar[range]
    limits: ClassVar[Mapping[str, tuple[int, int]]]  # by field: the least and the most that the rules can hold

    def __init_subclass__(cls) -> None:
        cls.rules = getattr(cls, "rules", sys.modules[cls.__module__])
        _complete(cls.rules)
        for name in ("name", "player_counts", "limits"):
            if not hasattr(cls, name):
                raise InputError(f"{cls.__name__} must set {name}")
        _check_fields(cls.rules.STATE, cls.limits)

    def __init__(self, *, num_players: int | None = None, reward: str = "win", illegal: str = "raise") -> None:
        fewest, most = min(self.player_counts), max(self.player_counts)
        seats = min(max(4, fewest), most) if num_players is None else num_players
        super().__init__(num_players=whole_number("num_players", seats, fewest, most), reward=reward, illegal=illegal)

    def write_state(self, state: Record) -> dict[str, Any]:
        return {field: state[field].tolist() for field in self.limits}

    def read_state(self, document: Document, state: Record) -> None:
        for field, (low, high) in self.limits.items():
            state[field] = _read_numbers(document[field], state[field].shape, low, high)

    def describe(self, state: Record, seat: int | None) -> str:
        """A seat is shown its observation, unscaled, since only the rules know what else is secret."""
        values = self.write_state(state) if seat is None else self._seen(state, seat)
        title = "the game is over" if state.to_move == NOBODY else f"seat {state.to_move} to move"
        return "\n".join([f"{self.name}: {title}", *(f"{name}: {value}" for name, value in values.items())])

    def _seen(self, state: Record, seat: int) -> dict[str, str]:
        scaled, layout = np.empty(self.observation_size, np.float32), self.rules.OBSERVATION
        self._kernels.observe(np.frombuffer(bytearray(state.tobytes()), np.uint8), self._board, seat, scaled)
        counts = scaled * np.array(layout.offset) / (1 - np.array(layout.slope) * abs(scaled))
        return {name: f"{count:.5g}" for name, count in zip(layout.names, counts, strict=True)}


def _complete(rules: ModuleType) -> None:
    """Check that the rules have all that the core calls, and add the records that they have no use for."""
    if not getattr(rules, "__file__", None):
        raise InputError("a game's rules must be in a file, so that compiled code can be cached: import them from one")
    if missing := [name for name in (*_TABLES, *_FUNCTIONS) if not hasattr(rules, name)]:
        raise InputError(f"the rules in {rules.__name__} do not define {', '.join(missing)}")
    vars(rules).setdefault("BOARD", board_record())
    vars(rules).setdefault("MIND", record(unused=INT))


def _check_fields(state: np.dtype, limits: Mapping[str, tuple[int, int]]) -> None:
    fields = [field for field in state.names or () if field not in _CORE_FIELDS]
    if set(fields) != set(limits):
        raise InputError(f"limits must give the least and the most of exactly these fields: {', '.join(fields)}")
    for field in fields:
        if state[field].base != INT:
            raise InputError(f"the field {field} must be INT, or an array of INT")


def _read_numbers(document: Document, shape: tuple[int, ...], low: int, high: int) -> Any:
    if not shape:
        return document.whole(low, high)
    return [_read_numbers(item, shape[1:], low, high) for item in document.items(shape[0])]
