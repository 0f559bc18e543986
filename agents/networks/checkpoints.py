"""Checkpoints: a network's weights, with the table that it was trained for and how it is meant to be played."""

import contextlib
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
from msgspec import Meta, Struct

from agents.networks.tensors import SUFFIX, Tensors, read_tensors, write_tensors
from tabletop.core.game import Game, with_options
from tabletop.core.players import Player
from tabletop.errors import InputError, InputWarning, brief, true_or_false, whole_number
from tabletop.storage.files import MEGABYTE, PathLike
from tabletop.storage.schema import check

CHECKPOINT_FORMAT = 3
MAX_BYTES = 2048 * MEGABYTE
ValueWeight = Annotated[float, Meta(ge=0, le=1e6)]
_HEADER_ROOM = 8 * MEGABYTE
_ONLY_FOR_TRAINING = ("reward", "illegal")
_KINDS = {"dense": "the built-in policy network", "module": "a user's own network", "value": "a value for `master`"}


@runtime_checkable
class Snapshot(Protocol):
    """Weights that no longer change, and can play and be saved."""

    tensors: Tensors

    @property
    def description(self) -> dict[str, Any]:
        """The `network` of a checkpoint's header, which names its `kind` unless that is `dense`."""

    def with_tensors(self, tensors: Tensors) -> Self:
        """The same network with other weights."""

    def player(self, *, sample: bool | None = None) -> Player:
        """By default it plays as its checkpoint says."""


class _Header(Struct):
    env_id: str
    options: dict[str, Any]
    num_teams: int
    fingerprint: str
    network: dict[str, Any]
    table_sizes: tuple[int, ...] = ()  # that it was trained at, besides that of its options
    sample: bool = False


class StoredNetwork(NamedTuple):
    """What a checkpoint holds. The module of each kind of network makes one of it."""

    given: PathLike  # the checkpoint, or its run folder
    path: Path
    tensors: Tensors
    description: dict[str, Any]
    sample: bool

    @property
    def kind(self) -> str:
        return str(self.description.get("kind", "dense"))

    def check_kind(self, wanted: str) -> None:
        if self.kind == wanted:
            return
        message = f"{self.path}: holds {_KINDS.get(self.kind, 'an unknown kind of network')}, not {_KINDS[wanted]}"
        if self.kind == "module":
            factory = brief(self.description.get("factory"))
            message += f": it was made by {factory}, so name it as MODULE:FACTORY:{self.given}, or train with --network"
        raise InputError(message)


def save_checkpoint(
    path: PathLike,
    network: Snapshot,
    game: Game,
    steps: int = 0,
    table_sizes: Sequence[int] = (),
    *,
    sample: bool | None = None,
) -> None:
    """Write a checkpoint, whose path then names a player in every command.

    Args:
        path: Of the file, which should end in `.safetensors`.
        network: An `agents.Network`.
        game: What it plays.
        steps: How long it has trained.
        table_sizes: The numbers of players that it plays at, besides the game's own.
        sample: Whether its bare name draws from its policy, in place of playing its likeliest action. By default
            this is the network's own `sample`.

    Raises:
        InputError: The network does not fit the game, or is too large to be read back.
    """
    check_snapshot(network, game)
    if sample is None:
        sample = getattr(network, "sample", False)
    header = {
        "format_version": CHECKPOINT_FORMAT,
        "env_id": game.env_id,
        "options": game.options,
        "num_teams": game.num_teams,
        "fingerprint": game.fingerprint,
        "network": network.description,
        "steps": whole_number("steps", steps, 0, 1 << 62),
        "table_sizes": sorted(set(table_sizes)),
        "sample": true_or_false("sample", sample),
    }
    write_tensors(Path(path).expanduser(), network.tensors, header)


def check_snapshot(network: Snapshot, game: Game) -> None:
    """Refuse a network whose checkpoint we would not open."""
    if not isinstance(network, Snapshot):
        raise InputError(f"expected an agents.Network, not {brief(network)}")
    size = sum(tensor.nbytes for tensor in network.tensors.values())
    if size > MAX_BYTES - _HEADER_ROOM:
        raise InputError(f"this network takes {size // MEGABYTE:,} MB, and a checkpoint's limit is 2 GB")
    if not _is_finite(network.tensors, network.description.get("kind")):
        raise InputError("some of the network's weights are not finite: its training has diverged")
    sizes = network.description.get("sizes")
    if sizes and (sizes[0], sizes[-1]) != (game.observation_size, game.num_actions + 1):
        wanted = f"{game.observation_size} inputs, and {game.num_actions} logits and a value as outputs"
        raise InputError(f"a network for {game.name} has {wanted}, but this one's sizes are {sizes}")


def exists(path: PathLike) -> bool:
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111 (these never raise)


def find_checkpoint(path: PathLike) -> Path:
    """A checkpoint itself, or a run folder's best one."""
    path = Path(path).expanduser()
    if not path.is_dir():
        return path
    for name in ("checkpoints/best", "checkpoints/last", "best", "last"):
        found = path / f"{name}{SUFFIX}"
        if found.exists():
            return found
    seeds = sorted(path.glob("seed-*"))
    if seeds:
        raise InputError(f"{path}: holds a run for each seed: name one, such as {seeds[0]}")
    raise InputError(f"{path}: not a run folder, or one that has no checkpoint yet")


def read_checkpoint(given: PathLike, game: Game, *, any_table: bool = False, shipped: bool = False) -> StoredNetwork:
    """Read a checkpoint, or a run folder's best one, that suits the game.

    With `any_table`, it may have been trained with other players or components, as a start to train on. One that is
    `shipped` may have been trained with other components, at the cost of a warning.
    """
    path = find_checkpoint(given)
    tensors, stored = read_tensors(path, CHECKPOINT_FORMAT, MAX_BYTES)
    header = check(stored, _Header, path)
    if header.env_id != game.env_id:
        raise InputError(f"{path}: a checkpoint for another game: {brief(header.env_id)}, not {game.env_id!r}")
    if not any_table:
        _check_table(path, header, game, shipped)
    if not _is_finite(tensors, header.network.get("kind")):
        raise InputError(f"{path}: damaged: some weights are not finite")
    return StoredNetwork(given, path, tensors, header.network, header.sample)


def _is_finite(tensors: Tensors, kind: object) -> bool:
    if kind == "module":  # it may hold infinities on purpose, as a mask
        return not any(np.isnan(tensor).any() for tensor in tensors.values())
    return all(np.isfinite(tensor).all() for tensor in tensors.values())


def _check_table(path: Path, header: _Header, game: Game, shipped: bool) -> None:
    options = ", ".join(f"{key}={brief(one)}" for key, one in header.options.items() if key not in _ONLY_FOR_TRAINING)
    players = header.options.get("num_players")
    if game.num_players not in (players, *header.table_sizes):
        sizes = ", ".join(map(brief, header.table_sizes or [players]))
        raise InputError(f"{path}: a checkpoint for {sizes} players, not {game.num_players}")
    with contextlib.suppress(InputError):  # files that cannot seat so many are not those that it was trained with
        game = with_options(game, {"num_players": players})
    if header.num_teams != game.num_teams and game.num_players == players:
        raise InputError(f"{path}: a checkpoint for another mode: it was trained with {options}")
    if game.stored_as(header.fingerprint) is not None:
        return
    if not shipped:
        raise InputError(f"{path}: a checkpoint for other components or another deck: it has {options}")
    message = f"the shipped {game.name} players were trained on other components or another deck"
    warnings.warn(f"{message}, and may play worse with yours", InputWarning, stacklevel=1)
