"""What a game's `bots` must define for `master` to play it, and for `--algorithm td` to train on it."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from tabletop.compiled.jit import specialise
from tabletop.compiled.layout import Layout
from tabletop.compiled.records import Record
from tabletop.core.contracts import missing_names
from tabletop.core.game import Game
from tabletop.errors import InputError


class TurnHooks(Protocol):
    """How to search a turn, and what a value network should be told. Each function is marked with `rule`.

    A turn is a seat's run of decisions. It is searched a phase at a time, and the best lines of each phase go on to
    the next. Every seat must be a team of its own. A search makes one guess at the secrets and the dice, so it suits
    a game with little luck within a turn.

    Attributes:
        PHASES: How many phases a turn has. The last must end it.
        SEATS: The most that the game can have.
        FEATURES: From `group` and `bounded`: the whole numbers, up to 255, that a seat's own turn changes.
        BACKGROUND: Likewise, those that it hardly changes. A search reads them once.
        TASTES: Groups of features, each with the most points that a seat in training may be paid for one unit of it
            at the end. A seat with a taste favours one feature of each group.
    """

    PHASES: int
    SEATS: int
    FEATURES: Layout
    BACKGROUND: Layout

    @property
    def TASTES(self) -> Sequence[Mapping[str, float]]: ...

    def features(self, state: Record, board: Record, seat: int, phase: int, out: Record) -> None:
        """Fill in a record of zeros, as if the seat's turn ended here. Only lines of one phase are compared."""

    def background(self, state: Record, board: Record, seat: int, out: Record) -> None:
        """Fill in a record of zeros."""

    def shortlist(self, state: Record, board: Record, phase: int, played: np.ndarray, width: int) -> None:
        """Clear in `state.legal` what is of another phase, or is not worth trying after the actions `played`."""

    def is_settled(self, state: Record, action: int) -> bool:
        """Whether to judge the position that an action has led to. If not, every way of going on is tried first."""

    def may_leave(self, state: Record, phase: int) -> bool:
        """Whether a line may go on to the next phase."""

    def niche(self, state: Record) -> int:
        """A number for how far the turn has come. A line competes for room in the beam only within its niche."""

    def reveals(self, action: int) -> bool:
        """Whether an action shows a secret, so that the rest of the turn must be planned again."""


def check_hooks(game: Game) -> None:
    """Refuse a game whose turns cannot be searched."""
    if missing := missing_names(game.engine.bots, TurnHooks):
        if len(missing) == len(missing_names(None, TurnHooks)):
            raise InputError(f"master cannot play {game.name}: it is made for games with long turns, such as Noria")
        raise InputError(
            f"master cannot play {game.name}: its bots define no {missing[0]} for a search of the whole turn"
        )
    if not 2 <= game.num_teams == game.num_players:
        raise InputError(f"master cannot play {game.name} alone or in teams")


def value_kernels(game: Game) -> Any:
    return game.engine.with_bots("agents.search.value_kernels")


def with_value(game: Game, template: str) -> Any:
    """The kernels of a template that calls the value network."""
    return specialise(template, rules=game.engine.rules, bots=game.engine.bots, value=value_kernels(game))
