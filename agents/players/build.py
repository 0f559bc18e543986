"""Making the player that a name stands for."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from agents.language import model_player
from agents.language.models import with_models
from agents.networks import checkpoints
from agents.networks.checkpoints import Snapshot
from agents.networks.dense import NeuralPlayer, PolicyNetwork, load_dense
from agents.networks.tensors import SUFFIX
from agents.players import shipped
from agents.players.spec import (
    Champion,
    Checkpoint,
    Factory,
    Llm,
    Master,
    Mcts,
    OwnNetwork,
    Policy,
    Script,
    Spec,
    parse,
)
from agents.search.hooks import check_hooks
from agents.search.master import MasterPlayer, ValueNetwork, load_value
from agents.search.mcts import SearchPlayer
from tabletop.core.code import find_code
from tabletop.core.game import Game
from tabletop.core.names import provided, script_player
from tabletop.core.players import Player
from tabletop.errors import InputError, brief, require
from tabletop.storage.files import PathLike

NAMES = ("mcts", "champion", "master", "llm:MODEL")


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
    player = provide(name, game)
    return provided(name, game) if player is None else player


def provide(name: PathLike, game: Game) -> Player | None:
    """With `NAMES`, this makes the module a `tabletop.core.names.Provider`."""
    spec = parse(name)
    if isinstance(spec, Checkpoint) and isinstance(name, str):
        looks_like_a_path = os.sep in name or name.endswith(SUFFIX)
        if not (looks_like_a_path or checkpoints.exists(name)):
            return None  # it may be another package's word
    return build(spec, game)


def build(spec: Spec, game: Game) -> Player:
    match spec:
        case Script(name):
            return script_player(name, game)
        case Factory():
            return _own_player(spec, game)
        case Llm(model):
            return model_player(model, game)
        case Policy(sample, network=Spec() as network):
            return NeuralPlayer(_policy(network, game), sample=sample)
        case Mcts(simulations, network=None):
            return SearchPlayer(game, simulations)
        case Mcts(simulations, network=Spec() as network):
            return SearchPlayer(game, simulations, _policy(network, game))
        case Master(width, network=network):
            return _master(game, width, network)
    weights = load_weights(spec, game)
    if isinstance(weights, ValueNetwork):
        return MasterPlayer(weights, policy=_shipped_policy(game))
    return weights.player()


def load_weights(
    spec: Spec, game: Game, factory: Callable[..., Any] | None = None, *, any_table: bool = False
) -> Snapshot:
    """The network that a name stands for, of whatever kind.

    Args:
        spec: `champion`, `master`, a run folder, a checkpoint or `module:factory:PATH`.
        game: What it will play.
        factory: Makes the module whose weights these are, where the name does not say.
        any_table: Take weights that were trained with other players or components, as a start to train on.
    """
    if spec.factory:
        factory = find_code(str(spec.factory))
    is_shipped = spec.path is None
    stored = checkpoints.read_checkpoint(_file_of(spec, game), game, any_table=any_table, shipped=is_shipped)
    if factory:
        require("torch", "train")
        from agents.networks.modules import load_module

        return load_module(stored, game, factory)
    if stored.kind == "value":
        return load_value(stored, game)
    return load_dense(stored, game)


def weights_hash(player: object) -> str:
    """Tells one checkpoint from another under the same name. It is empty for a player with no weights."""
    held = player.networks if isinstance(player, MasterPlayer) else getattr(player, "__dict__", {}).values()
    held = [one for one in held if isinstance(one, Snapshot)]
    weights = b"".join(tensor.tobytes() for snapshot in held for tensor in snapshot.tensors.values())
    if not weights:
        return getattr(player, "weights_hash", "")
    return hashlib.sha256(weights).hexdigest()[:16]


def _file_of(spec: Spec, game: Game) -> Path:
    if isinstance(spec, Champion):
        return shipped.find_champion(game, spec.edition)
    if spec == Master():
        check_hooks(game)
        return shipped.find_master(game)
    if not isinstance(spec, Checkpoint | OwnNetwork):
        networks = "champion, master, a run folder, a checkpoint or module:factory:PATH"
        raise InputError(f"{brief(str(spec))} is not a network: name {networks}")
    if not checkpoints.exists(spec.path):
        raise InputError(f"there is no run folder or checkpoint {brief(spec.path)}")
    return Path(spec.path)


def _policy(spec: Spec, game: Game) -> PolicyNetwork:
    network = load_weights(spec, game)
    if not isinstance(network, PolicyNetwork):
        raise InputError(f"{spec}: holds a value for `master`, not a policy network: play it as master:WIDTH:{spec}")
    return network


def _master(game: Game, width: int, spec: Spec | None) -> MasterPlayer:
    """The shipped players supply whichever network `spec` lacks."""
    check_hooks(game)
    network = load_weights(spec or Master(), game)
    if isinstance(network, ValueNetwork):
        return MasterPlayer(network, width, _shipped_policy(game))
    if width == 1:
        raise InputError(
            f"{spec} is a policy network, which the beam of master:1 cannot use: name a width of 2 or more"
        )
    return MasterPlayer(cast("ValueNetwork", load_weights(Master(), game)), width, cast("PolicyNetwork", network))


def _shipped_policy(game: Game) -> PolicyNetwork | None:
    """Without the warning at other components, since it only helps a value network, which gives its own."""
    if shipped.newest_edition(game) is None:
        return None
    return cast("PolicyNetwork", load_weights(Champion(), game, any_table=True))


def _own_player(spec: Factory, game: Game) -> Player:
    name = str(spec)
    factory = find_code(name)
    try:
        player = factory(game)
    except Exception as error:
        raise InputError(f"the player {brief(name)} could not be made: {type(error).__name__}: {error}") from error
    if not isinstance(player, Player) or isinstance(player, type):
        hint = f": a network plays as {name}:PATH" if hasattr(player, "state_dict") else ""
        raise InputError(f"{brief(name)} must return a player, which has a method act(view), not {brief(player)}{hint}")
    return player
