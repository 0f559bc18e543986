"""Making a player from the name that a user gives it."""

import importlib
import os
import re
import sys
from pathlib import Path

from agents.checkpoints import SUFFIX, load_checkpoint
from agents.network import Network, NeuralPlayer
from tabletop.core.game import Game
from tabletop.core.names import as_player
from tabletop.core.players import Player
from tabletop.errors import InputError, brief, suggestion
from tabletop.storage.files import PathLike

CHAMPIONS = Path(__file__).with_name("champions")
NAMES = ("mcts", "champion")
_BUILT_IN = ("random", "heuristic", *NAMES)
_FACTORY = re.compile(r"([A-Za-z_][\w.]*):([A-Za-z_]\w*)")


def load(name: PathLike, game: Game) -> Player:
    """Make the player that a name stands for.

    Args:
        name: Any name that a command takes, such as `heuristic`, `mcts:200` or `champion`, or the path of a run
            folder or a checkpoint.
        game: What it will play.

    Returns:
        The player.

    Raises:
        InputError: There is no such player, or it cannot play this game.
    """
    if not isinstance(game, Game):
        raise InputError(f"game must be a game, such as noria_env.game(), not {brief(game)}")
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"a player's name must be text or a path, not {brief(name)}")
    return as_player("name", name, game, sys.modules[__name__])


def provide(name: PathLike, game: Game) -> Player | None:
    """With `NAMES`, this makes the module a `tabletop.core.names.Provider`."""
    if not isinstance(name, str):
        return NeuralPlayer(load_checkpoint(name, game))
    if names_code(name):
        return _from_factory(name, game)
    if name.partition(":")[0] == "mcts":
        return _search_player(name, game)
    is_network = name == "champion" or _exists(name) or os.sep in name or name.endswith(SUFFIX)
    return NeuralPlayer(load_network(name, game)) if is_network else None


def names_code(name: str) -> bool:
    """Whether `load` would import a module for this name. Such a name must never be taken from a file or a request."""
    return bool(_FACTORY.fullmatch(name)) and name.partition(":")[0] not in _BUILT_IN and not _exists(name)


def load_network(name: str, game: Game, *, any_table: bool = False) -> Network:
    """The network of `champion`, a run folder or a checkpoint."""
    if name == "champion":
        return load_checkpoint(_find_champion(game), game, any_table=any_table)
    if not _exists(name):
        if os.sep in name or name.endswith(SUFFIX):
            raise InputError(f"there is no run folder or checkpoint {brief(name)}")
        raise InputError(f"there is no player, run folder or checkpoint {brief(name)}: {suggestion(name, _BUILT_IN)}")
    return load_checkpoint(name, game, any_table=any_table)


def _exists(name: str) -> bool:
    return os.path.exists(os.path.expanduser(name))  # noqa: PTH110, PTH111 (these never raise)


def _find_champion(game: Game) -> Path:
    mode = "-coop" if game.num_teams == 1 else ""
    path = CHAMPIONS / f"{game.name}{mode}-{game.num_players}{SUFFIX}"
    if not path.exists():
        shipped = ", ".join(sorted(other.stem for other in CHAMPIONS.glob(f"*{SUFFIX}")))
        raise InputError(f"there is no champion {path.stem}: by game and number of players, there are {shipped}")
    return path


def _search_player(name: str, game: Game) -> Player:
    from agents.search.mcts import MAX_SIMULATIONS, SearchPlayer

    _, *parts = name.split(":", 2)
    if not parts:
        return SearchPlayer(game)
    if not re.fullmatch("[0-9]{1,9}", parts[0]) or not 1 <= int(parts[0]) <= MAX_SIMULATIONS:
        raise InputError(f"{brief(name)}: the simulations must be a whole number from 1 to {MAX_SIMULATIONS}")
    return SearchPlayer(game, int(parts[0]), load_network(parts[1], game) if parts[1:] else None)


def _from_factory(name: str, game: Game) -> Player:
    module, _, factory = name.partition(":")
    try:
        player = getattr(importlib.import_module(module), factory)(game)
    except Exception as error:
        raise InputError(f"the player {brief(name)} could not be made: {type(error).__name__}: {error}") from error
    if not isinstance(player, Player) or isinstance(player, type):
        raise InputError(f"{brief(name)} must return a player, which has a method act(view), not {brief(player)}")
    return player
