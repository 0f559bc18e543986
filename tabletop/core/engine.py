"""A game's compiled kernels, with its board and its record types: all that it takes to step it."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from tabletop.compiled.jit import specialise
from tabletop.compiled.records import INT, Record, blank, board_record, record
from tabletop.core.contracts import Bots, Rules, missing_names
from tabletop.errors import InputError, brief, suggestion


def complete(rules: Any, bots: Any) -> None:
    """Check that a game's modules meet their contracts, and add the records that they have no use for."""
    vars(rules).setdefault("BOARD", board_record())
    vars(bots).setdefault("MIND", record(unused=INT))
    for module, contract in ((rules, Rules), (bots, Bots)):
        if not getattr(module, "__file__", None):
            raise InputError("a game's rules must be in a file, so that compiled code can be cached: import them")
        missing = missing_names(module, contract)
        if missing:
            raise InputError(f"the rules in {module.__name__} do not define {', '.join(missing)}")


class Engine:
    """Kernels take records as bytes. With `forgives`, a random action is played in place of an illegal one."""

    def __init__(self, name: str, rules: Any, bots: Any, *, forgives: bool) -> None:
        complete(rules, bots)
        self.name = name
        self.rules = rules
        self.bots = bots
        self.forgives = forgives
        self.kernels = specialise("tabletop.compiled.kernels", rules=rules)
        self.state_type: np.dtype = rules.STATE
        self.board_bytes = blank(rules.BOARD)
        self.action_names: tuple[str, ...] = tuple(rules.ACTION_NAMES)
        self.num_actions = len(self.action_names)
        self.observation_size = len(rules.OBSERVATION.names)
        self.legal_bytes = self._bytes_of("legal", self.num_actions)
        self.to_move_bytes = self._bytes_of("to_move", self.state_type["to_move"].itemsize)
        self._action_ids = {name: action for action, name in enumerate(self.action_names)}

    def _bytes_of(self, field: str, length: int) -> slice:
        offset = self.rules.STATE.fields[field][1]
        return slice(offset, offset + length)

    @property
    def board(self) -> Record:
        return self.board_bytes.view(self.rules.BOARD)[0]

    def records(self, states: np.ndarray) -> np.ndarray:
        """Rows of bytes as state records, in the same memory."""
        return states.view(self.state_type)[:, 0]

    def with_bots(self, template: str) -> Any:
        """The kernels of a template that calls the game's `bots` as well as its `rules`."""
        return specialise(template, rules=self.rules, bots=self.bots)

    def observe(self, states: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
        observations = np.empty((len(rows), self.observation_size), np.float32)
        self.kernels.observe_many(states, self.board_bytes, rows, seats, observations)
        return observations

    def action_id(self, name: str) -> int:
        if not isinstance(name, str) or name not in self._action_ids:
            raise InputError(f"{self.name} has no action {brief(name)}: {suggestion(name, self.action_names)}")
        return self._action_ids[name]

    def action(self, action: Any) -> int:
        """The number of an action, given as a number of any integer type or by name."""
        if isinstance(action, str):
            return self.action_id(action)
        try:
            number = -1 if isinstance(action, bool) else operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self.num_actions:
            raise InputError(f"an action is a whole number from 0 to {self.num_actions - 1}, not {brief(action)}")
        return number

    def refusal(self, action: int, legal: Sequence[int] | np.ndarray) -> str:
        """Why an action cannot be played."""
        if not 0 <= action < self.num_actions:
            return f"an action is from 0 to {self.num_actions - 1}, not {action}"
        if not len(legal):
            return f"{self.action_names[action]!r} is illegal: the game is over"
        some = ", ".join(repr(self.action_names[other]) for other in legal[:8])
        if len(legal) > 8:
            some += ", ..."
        return f"{self.action_names[action]!r} (action {action}) is illegal now; legal: {some}"
