"""Making a player from the name that a user gives it."""

import hashlib
import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Callable
from typing import Any

from agents.language.models import with_models
from agents.networks.checkpoints import SUFFIX, Snapshot, find_checkpoint, kind_of, load_checkpoint
from agents.networks.dense import NeuralPlayer, PolicyNetwork
from agents.players import shipped
from tabletop.core.game import Game
from tabletop.core.names import as_player
from tabletop.core.players import Player
from tabletop.errors import InputError, brief, require
from tabletop.storage.files import PathLike

NAMES = ("mcts", "champion", "master", "llm:MODEL")
_FIRST_NAMES = ("random", "heuristic", "mcts", "champion")  # which no module of a user's can hide
_CODE = re.compile(r"([A-Za-z_][\w.]*):([A-Za-z_]\w*)(?::(.+))?")  # module:factory[:PATH]


@with_models
def load(name: PathLike, game: Game, *, models: PathLike | None = None) -> Player:
    """Make the player that a name stands for.

    Args:
        name: Any name that a command takes, such as `heuristic`, `mcts:200` or `sample:champion`, or the path of a
            run folder or a checkpoint.
        game: What it will play.
        models: A file with the server, key, system prompt and sampling of each `llm:NAME`.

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
        return _from_path(name, game)
    prefix = name.partition(":")[0]
    if prefix == "mcts" or (prefix in _PREFIXES and not _is_checkpoint(name) and not _is_users_factory(name)):
        return _PREFIXES[prefix](name, game)
    if code := _code(name):
        return NeuralPlayer(load_network(name, game)) if code[3] else _from_factory(name, game)
    if _is_champion(name):
        return NeuralPlayer(load_network(name, game))
    return _from_path(_existing(name), game) if _exists(name) or _looks_like_a_path(name) else None


def load_network(name: str, game: Game, factory: Any = None, *, any_table: bool = False) -> PolicyNetwork:
    """The network of a champion, a run folder, a checkpoint or `module:factory:PATH`, whose `factory` may be given."""
    is_champion = _is_champion(name)
    if (code := _code(name)) and code[3]:
        factory, name = find_code(f"{code[1]}:{code[2]}"), code[3]
    path = shipped.find_champion(name, game) if is_champion else _existing(name)
    if factory:
        return require("agents.networks.modules", "train").load_module(path, game, factory, any_table=any_table)
    return load_checkpoint(path, game, any_table=any_table, shipped=is_champion)


def find_code(name: str) -> Callable[..., Any]:
    """Import `module:function`. Such a name must never be taken from a file or a request."""
    module, colon, function = name.partition(":")
    if not colon:
        raise InputError(f"expected module:function, not {brief(name)}")
    try:
        return getattr(importlib.import_module(module), function)
    except Exception as error:
        raise InputError(f"{brief(name)} could not be imported: {type(error).__name__}: {error}") from error


def module_of(name: str) -> str | None:
    """The user's module that `load` may import for this name. Finding out imports nothing."""
    if code := _code(name):
        return code[1]
    wrapper = re.match(r"sample:|mcts:[^:]*:", name)
    return module_of(name[wrapper.end() :]) if wrapper else None


def names_code(name: str) -> bool:
    """Whether `load` may run a user's code for this name, which must then never come from a file or a request."""
    return module_of(name) is not None


def calls_out(name: str) -> bool:
    """Whether this player spends requests to an endpoint, which no file may make us do either."""
    return name.partition(":")[0] == "llm" and not _is_checkpoint(name)


def is_factory(name: str) -> bool:
    """Whether this is a bare `module:factory`, whose player may not survive pickling."""
    return bool((code := _code(name)) and not code[3])


def split_name(name: str) -> tuple[str, str]:
    """What comes before the name of the weights, and that name: `sample:nets:make:` and `runs/mine`."""
    if (code := _code(name)) and code[3]:
        return name[: code.start(3)], code[3]
    wrapper = re.match(r"sample:|(mcts|master):[^:]*:", name)
    if not wrapper or _is_checkpoint(name):
        return "", name
    before, weights = split_name(name[wrapper.end() :])
    return wrapper[0] + before, weights


def pinned(name: str, edition: int) -> str:
    """The name with any bare `champion` in it tied to one edition."""
    before, weights = split_name(name)
    return f"{name}:{edition}" if weights == "champion" and not names_code(before + weights) else name


def earlier_names(name: str) -> list[str]:
    """What a name that has `champion` in it has meant in each release, newest first."""
    return [one for edition in range(shipped.NEWEST_EDITION, 0, -1) if (one := pinned(name, edition)) != name]


def weights_hash(player: object) -> str:
    """Tells one checkpoint from another under the same name. It is empty for a player with no weights."""
    held = [one for one in getattr(player, "__dict__", {}).values() if isinstance(one, Snapshot)]
    weights = b"".join(tensor.tobytes() for snapshot in held for tensor in snapshot.tensors.values())
    return hashlib.sha256(weights).hexdigest()[:16] if weights else getattr(player, "weights_hash", "")


def _code(name: str) -> re.Match[str] | None:
    """Our later prefixes give way to a user's module of the same name, as those loaded before they were ours."""
    code = _CODE.fullmatch(name)
    if not code or code[1] in _FIRST_NAMES or _exists(name):
        return None
    return code if code[1] not in _PREFIXES or _may_define(code[1], code[2]) else None


def _may_define(module: str, function: str) -> bool:
    if module in sys.modules:
        return hasattr(sys.modules[module], function)
    return bool((spec := importlib.util.find_spec(module)) and spec.origin)


def _is_users_factory(name: str) -> bool:
    if (code := _code(name)) and code[1] not in sys.modules:
        find_code(f"{code[1]}:__name__")  # only importing the module can tell
    return bool(_code(name))


def _is_champion(name: str) -> bool:
    return name == "champion" or bool(shipped.CHAMPION.fullmatch(name) and not _is_checkpoint(name))


def _is_checkpoint(name: str) -> bool:
    try:
        return _exists(name) and bool(kind_of(find_checkpoint(name)))
    except InputError:
        return False


def _exists(name: str) -> bool:
    return os.path.exists(os.path.expanduser(name))  # noqa: PTH110, PTH111 (these never raise)


def _looks_like_a_path(name: str) -> bool:
    return os.sep in name or name.endswith(SUFFIX)


def _existing(name: str) -> str:
    if _exists(name):
        return name
    if _looks_like_a_path(name):
        raise InputError(f"there is no run folder or checkpoint {brief(name)}")
    raise InputError(
        f"{brief(name)} is not a network: name champion, a run folder, a checkpoint or module:factory:PATH"
    )


def _from_path(path: PathLike, game: Game) -> Player:
    if kind_of(path) == "value":
        return importlib.import_module("agents.search.names").from_checkpoint(path, game)
    return NeuralPlayer(load_checkpoint(path, game))


def _from_factory(name: str, game: Game) -> Player:
    module, _, factory = name.partition(":")
    try:
        player = getattr(importlib.import_module(module), factory)(game)
    except Exception as error:
        raise InputError(f"the player {brief(name)} could not be made: {type(error).__name__}: {error}") from error
    if not isinstance(player, Player) or isinstance(player, type):
        hint = f": a network plays as {name}:PATH" if hasattr(player, "state_dict") else ""
        raise InputError(f"{brief(name)} must return a player, which has a method act(view), not {brief(player)}{hint}")
    return player


def _sampling_player(name: str, game: Game) -> Player:
    network = name.partition(":")[2]
    return NeuralPlayer(load_network(network, game), sample=True)


def _search_player(name: str, game: Game) -> Player:
    from agents.search.mcts import MAX_SIMULATIONS, SearchPlayer

    _, *parts = name.split(":", 2)
    if not parts:
        return SearchPlayer(game)
    if not re.fullmatch("[0-9]{1,9}", parts[0]) or not 1 <= int(parts[0]) <= MAX_SIMULATIONS:
        raise InputError(f"{brief(name)}: the simulations must be a whole number from 1 to {MAX_SIMULATIONS}")
    return SearchPlayer(game, int(parts[0]), load_network(parts[1], game) if parts[1:] else None)


def _provided_by(module: str) -> Callable[[str, Game], Player]:
    return lambda name, game: importlib.import_module(module).provide(name, game)


_PREFIXES = {
    "mcts": _search_player,
    "sample": _sampling_player,
    "master": _provided_by("agents.search.names"),
    "llm": _provided_by("agents.language"),
}
