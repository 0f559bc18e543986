"""The one resolver of players' names. Higher packages add names through the entry point `tabletop.players`."""

import functools
import itertools
import os
from collections.abc import Iterator, Sequence
from importlib import metadata
from typing import Protocol

from tabletop.core.game import Game
from tabletop.core.players import HeuristicPlayer, Player, RandomPlayer
from tabletop.errors import InputError, brief, suggestion
from tabletop.storage.files import PathLike

NAMES = ("random", "heuristic")


class Provider(Protocol):
    """A module that makes some players."""

    NAMES: Sequence[str]  # to suggest, in place of a name that nobody knows

    def provide(self, name: PathLike, game: Game) -> Player | None:
        """The player of that name, or None for a name that is not this provider's."""


@functools.cache
def _entry_points() -> list[metadata.EntryPoint]:
    return list(metadata.entry_points(group="tabletop.players"))


def _providers(first: Sequence[Provider]) -> Iterator[Provider]:
    """Each is imported only when those before it do not know a name."""
    return itertools.chain(first, (provider for point in _entry_points() if (provider := point.load()) not in first))


def as_player(argument: str, value: Player | PathLike, game: Game, *providers: Provider) -> Player:
    """A player, given as itself, by name or by path. `providers` are asked before the installed ones."""
    if not isinstance(value, str | os.PathLike):
        if not isinstance(value, Player) or isinstance(value, type):
            raise InputError(f"{argument} must be a name, a path or an object with a method act, not {brief(value)}")
        return value
    if value == "random":
        return RandomPlayer()
    if isinstance(value, str) and value.partition(":")[0] == "heuristic":
        return HeuristicPlayer(game, value.partition(":")[2])
    for provider in _providers(providers):
        if (player := provider.provide(value, game)) is not None:
            return player
    known = [*NAMES, *(name for provider in _providers(providers) for name in provider.NAMES)]
    raise InputError(f"there is no player, run folder or checkpoint {brief(value)}: {suggestion(value, known)}")
