"""A `Game` that needs only rules."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from tabletop.compiled.records import INT, NOBODY, Record, state_record
from tabletop.core.engine import complete
from tabletop.core.game import Game
from tabletop.core.state import State
from tabletop.errors import InputError, whole_number
from tabletop.storage.documents import Document

_CORE_FIELDS = state_record(1).names or ()
_LONGEST_LIST = 12  # of numbers that are all shown, zeros included


class SimpleGame(Game):
    """A game whose state is whole numbers and arrays of them. It is stored and shown field by field.

    Its rules are the module that defines the subclass, unless `rules` names another.

    Args:
        options: A subclass's own options. Each is also written to the field of `BOARD` that has its name, if any.
        num_players: By default 4, or the nearest that is allowed.
        reward: `"win"` or `"score"`.
        illegal: `"raise"` or `"random"`.

    Attributes:
        player_counts: The sizes of table.
        team_count: By default each seat is its own team.
        limits: By field, the least and the most that a stored state may hold. None of these may index past an array.
    """

    player_counts: ClassVar[range]
    team_count: ClassVar[int | None] = None
    limits: ClassVar[Mapping[str, tuple[int, int]]]

    def __init_subclass__(cls) -> None:
        cls.rules = getattr(cls, "rules", sys.modules[cls.__module__])  # type: ignore[arg-type]
        complete(cls.rules, cls.bots or cls.rules)
        for name in ("name", "player_counts", "limits"):
            if not hasattr(cls, name):
                raise InputError(f"{cls.__name__} must set {name}")
        _check_fields(cls.rules.STATE, cls.limits)

    def __init__(
        self,
        options: Mapping[str, Any] | None = None,
        /,
        *,
        num_players: int | None = None,
        reward: str = "win",
        illegal: str = "raise",
    ) -> None:
        options = options or {}
        fewest = min(self.player_counts)
        most = max(self.player_counts)
        if num_players is None:
            num_players = min(max(4, fewest), most)
        seats = whole_number("num_players", num_players, fewest, most)
        super().__init__(num_players=seats, num_teams=self.team_count, reward=reward, illegal=illegal, **options)
        for name in options.keys() & set(self.rules.BOARD.names or ()):
            self.board[name] = options[name]

    def write_state(self, state: Record) -> dict[str, Any]:
        return {field: state[field].tolist() for field in self.limits}

    def read_state(self, document: Document, state: Record) -> None:
        for field, (low, high) in self.limits.items():
            state[field] = _read_numbers(document[field], state[field].shape, low, high)

    def describe(self, state: Record, seat: int | None) -> str:
        """A seat is shown its observation, unscaled, since only the rules know what else is secret."""
        title = "the game is over" if state.to_move == NOBODY else f"seat {state.to_move} to move"
        parts = self.write_state(state) if seat is None else self._seen(state, seat)
        lines = [f"{name}: {text}".replace(" \n", "\n") for name, text in parts.items()]
        return "\n".join([f"{self.name}: {title}", *lines])

    def _seen(self, state: Record, seat: int) -> dict[str, str]:
        """By part of the observation."""
        layout = self.rules.OBSERVATION
        scaled = State(self, np.frombuffer(bytearray(state.tobytes()), np.uint8)).observe(seat)
        counts = scaled * np.array(layout.offset) / (1 - np.array(layout.slope) * abs(scaled))
        texts = {}
        for part in layout.dtype.names:
            entries = [entry for entry, name in enumerate(layout.names) if f"{name}.".startswith(f"{part}.")]
            labels = [layout.names[entry].removeprefix(f"{part}.") for entry in entries]
            are_flags = all(layout.offset[entry] == 1 and not layout.slope[entry] for entry in entries)
            texts[part] = _in_words(counts[entries], labels, layout.dtype[part].shape, are_flags)
        return texts


def _in_words(counts: np.ndarray, labels: Sequence[str], shape: tuple[int, ...], are_flags: bool) -> str:
    """A number, a short list, a grid, or else only the entries that are not 0."""
    numbers = [f"{count + 0:.5g}" for count in counts]
    if len(numbers) == 1:
        return numbers[0]
    is_numbered = all(label.replace(".", "").isdigit() for label in labels)
    if is_numbered and len(shape) == 2 and shape[1] <= _LONGEST_LIST:
        width = max(map(len, numbers))
        rows = np.reshape([number.rjust(width) for number in numbers], (shape[0], -1))
        return "".join("\n  " + " ".join(row) for row in rows)
    if is_numbered and not are_flags and len(numbers) <= _LONGEST_LIST:
        return f"[{', '.join(numbers)}]"
    items = []
    for label, number in zip(labels, numbers, strict=True):
        if are_flags and number == "1":
            items.append(label)
        elif number != "0":
            items.append(f"{label} = {number}")
    return ", ".join(items) or "none"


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
