"""The players that every game has, by name. Other packages add names through the entry point `tabletop.players`."""

import functools
import os
from collections.abc import Sequence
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


def as_player(argument: str, value: Player | PathLike, game: Game) -> Player:
    """A player, given as itself, by name or by path."""
    if isinstance(value, str) and is_script(value):
        return script_player(value, game)
    if isinstance(value, str | os.PathLike):
        return provided(value, game)
    if not isinstance(value, Player) or isinstance(value, type):
        raise InputError(f"{argument} must be a name, a path or an object with a method act, not {brief(value)}")
    return value


def is_script(name: str) -> bool:
    """Whether this is `random` or `heuristic[:STYLE]`."""
    return name in NAMES or name.startswith("heuristic:")


def script_player(name: str, game: Game) -> Player:
    if name == "random":
        return RandomPlayer()
    return HeuristicPlayer(game, style=name.partition(":")[2])


def provided(name: PathLike, game: Game) -> Player:
    """The player from the first provider that knows the name."""
    known = list(NAMES)
    for point in _entry_points():
        provider: Provider = point.load()
        player = provider.provide(name, game)
        if player is not None:
            return player
        known += provider.NAMES
    raise InputError(f"there is no player, run folder or checkpoint {brief(name)}: {suggestion(name, known)}")


@functools.cache
def _entry_points() -> list[metadata.EntryPoint]:
    """Ours comes first, so that no other package takes one of our words."""
    return sorted(metadata.entry_points(group="tabletop.players"), key=lambda point: point.name != "agents")
