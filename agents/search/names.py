"""Making `master[:WIDTH[:CHECKPOINT]]` from its name."""

import re
from pathlib import Path

from agents.networks.checkpoints import SUFFIX, read_checkpoint
from agents.search.hooks import check_hooks
from agents.search.master import DEFAULT_WIDTH, MAX_WIDTH, MasterPlayer, ValueNetwork
from agents.search.value import shapes
from tabletop.core.game import Game
from tabletop.errors import InputError, brief
from tabletop.storage.files import PathLike

MASTERS = Path(__file__).parent.parent / "masters"


def provide(name: str, game: Game) -> MasterPlayer:
    _, *parts = name.split(":", 2)
    width = parts[0] if parts else str(DEFAULT_WIDTH)
    if not re.fullmatch("[0-9]{1,9}", width) or not 1 <= int(width) <= MAX_WIDTH:
        raise InputError(f"{brief(name)}: the width must be a whole number from 1 to {MAX_WIDTH}")
    return MasterPlayer(load_value(parts[1] if parts[1:] else "master", game), int(width))


def from_checkpoint(path: PathLike, game: Game) -> MasterPlayer:
    return MasterPlayer(load_value(Path(path), game))


def load_value(name: PathLike, game: Game, *, any_table: bool = False) -> ValueNetwork:
    """The weights of a run folder, of a checkpoint, or of the shipped `master`."""
    check_hooks(game)
    path = MASTERS / f"{game.name}{SUFFIX}" if name == "master" else Path(name).expanduser()
    if name == "master" and not path.exists():
        raise InputError(f"no master is shipped for {path.stem}: train one with --algorithm td, and name its folder")
    if not name or not path.exists():
        raise InputError(f"there is no run folder or checkpoint {brief(str(name))}")
    path, tensors, _ = read_checkpoint(path, game, "value", any_table=any_table, shipped=name == "master")
    if {key: tensor.shape for key, tensor in tensors.items()} != shapes(game):
        raise InputError(f"{path}: its network does not fit the features of {game.env_id}")
    return ValueNetwork(tensors)
