"""Making a player from the name that a user gives it."""

import importlib
import os
import re
from pathlib import Path

from agents.checkpoints import SUFFIX, load_checkpoint
from agents.network import Network, NeuralPlayer
from tabletop.errors import InputError, brief, suggestion
from tabletop.files import PathLike
from tabletop.game import Game
from tabletop.players import Player, built_in

CHAMPIONS = Path(__file__).with_name("champions")
_BUILT_IN = ("random", "heuristic", "mcts", "champion")
_FACTORY = re.compile(r"([A-Za-z_][\w.]*):([A-Za-z_]\w*)")


def load(name: PathLike, game: Game) -> Player:
    """The player that a name stands for.

    A name is `random`, `heuristic[:STYLE]`, `mcts[:SIMULATIONS[:CHECKPOINT]]`, `champion`, the path of a run folder
    or a checkpoint, or `module:factory`, where `factory(game)` returns a player.
    """
    if not isinstance(game, Game):
        raise InputError(f"game must be a game, such as noria_env.game(), not {brief(game)}")
    if isinstance(name, os.PathLike):
        return NeuralPlayer(load_checkpoint(name, game))
    if not isinstance(name, str):
        raise InputError(f"a player's name must be text or a path, not {brief(name)}")
    if names_code(name):
        return _from_factory(name, game)
    if name.partition(":")[0] == "mcts":
        return _search_player(name, game)
    return built_in(name, game) or NeuralPlayer(load_network(name, game))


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
    from agents.search import MAX_SIMULATIONS, SearchPlayer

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
