"""What a game supplies. A module meets one of these protocols by defining its names."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from tabletop.compiled.layout import Layout
from tabletop.compiled.records import Record


class Rules(Protocol):
    """The rulebook. Each function is marked with `rule`, and works on a state record and a board record.

    Attributes:
        STATE: From `state_record`: all that changes in a game.
        BOARD: From `board_record`: the options and printed numbers. A game with none may leave it out.
        OBSERVATION: From `group`: the names, order and scale of what a seat sees.
    """

    STATE: np.dtype
    BOARD: np.dtype
    OBSERVATION: Layout

    @property
    def ACTION_NAMES(self) -> Sequence[str]:
        """Every action's name. Its index is its number."""

    def start(self, state: Record, board: Record) -> None:
        """Set up a state of zeros."""

    def legal_actions(self, state: Record, board: Record, legal: np.ndarray) -> None:
        """Set `legal[action]` to 1 for each legal action. There must be at least one."""

    def apply(self, state: Record, board: Record, action: int) -> None:
        """Play a legal action and set `to_move`, to `NOBODY` at the end. A limit on length also sets `truncated`."""

    def observe(self, state: Record, board: Record, seat: int, out: Record) -> None:
        """Write plain counts into a record of zeros, from that seat's side, without the secrets of others."""

    def score(self, state: Record, board: Record, team: int) -> int:
        """A team's points so far. The highest at the end wins, and both kinds of reward follow from it."""

    def resample(self, state: Record, board: Record, seat: int) -> None:
        """Draw again, from `state.stream`, all that the seat cannot see, whatever the old secrets were."""


class Bots(Protocol):
    """A game's scripted player. The states that it is given are resampled, so it cannot cheat.

    With `prepare(state, board, mind, seat)` and `evaluate(state, board, mind)`, which returns a position's value to
    that seat, `mcts` uses them in place of random play.

    Attributes:
        MIND: From `record`: the player's settings and working memory. A player with none may leave it out.
    """

    MIND: np.dtype

    def heuristic(self, state: Record, board: Record, mind: Record) -> int:
        """A legal action for the seat to move."""


@dataclass(frozen=True)
class Chart:
    """A figure of a report: some counts, each as a mean over a player's seats, or over the count `per`.

    Attributes:
        title: Above the figure.
        unit: Beside its axis.
        bars: By label, the name of a count.
        per: The count to divide by.
        scale: A factor on every bar.
        marks: By label, figures to compare with.
        note: Under the figure.
        of_winners: Show instead how often each bar is the highest count of a game's winner.
    """

    title: str
    unit: str
    bars: dict[str, str]
    per: str = ""
    scale: float = 1.0
    marks: dict[str, float] = field(default_factory=dict)
    note: str = ""
    of_winners: bool = False


class Habits(Protocol):
    """What a tournament counts about how a game is played, in plain NumPy.

    Where a team's seats have different parts to play, add two `ROLES`, `role(states, rows)` for the seats to move,
    and `CROSS_PLAY`, a chart whose one bar judges a mixed team. A chart with `marks` is then also shown by role.
    """

    @property
    def COUNTS(self) -> Sequence[str]:
        """The names of the whole numbers that are kept for each team of each game."""

    @property
    def CHARTS(self) -> Sequence[Chart]:
        """How a report shows them."""

    def count(
        self, counts: np.ndarray, states: np.ndarray, rows: np.ndarray, seats: np.ndarray, actions: np.ndarray
    ) -> None:
        """Add to `counts[row, team]`, just after `seats` have played `actions` in these `rows` of the state records."""


def missing_names(module: object, contract: type) -> list[str]:
    names = [*contract.__annotations__, *(name for name in vars(contract) if not name.startswith("_"))]
    return [name for name in names if not hasattr(module, name)]
