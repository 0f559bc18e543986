"""Checkpoints: a safetensors file whose header holds JSON, so that one atomic write stores all of it."""

import contextlib
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, runtime_checkable

import numpy as np
import safetensors
import safetensors.numpy
from msgspec import Meta, Struct

from agents.networks.dense import Network
from tabletop.core.game import Game, with_options
from tabletop.core.players import Player
from tabletop.errors import InputError, InputWarning, brief
from tabletop.storage.files import MEGABYTE, PathLike, read_bytes, write_atomically
from tabletop.storage.schema import check, check_version

CHECKPOINT_FORMAT = 2  # adds `table_sizes` and the kinds other than `dense`. A file with neither is still version 1
SUFFIX = ".safetensors"
MAX_BYTES = 2048 * MEGABYTE
Tensors = dict[str, np.ndarray]
ValueWeight = Annotated[float, Meta(ge=0, le=1e6)]
_HEADER_KEY = "tabletop"
_ONLY_FOR_TRAINING = ("reward", "illegal")
_KINDS = {"dense": "the built-in policy network", "module": "a user's own network", "value": "a value for `master`"}


@runtime_checkable
class Snapshot(Protocol):
    """Weights that no longer change, and can play and be saved."""

    tensors: Tensors

    @property
    def description(self) -> dict[str, Any]:
        """The `network` of a checkpoint's header, which names its `kind` unless that is `dense`."""

    def player(self, *, sample: bool = False) -> Player: ...


class _Dense(Struct):
    sizes: Annotated[list[Annotated[int, Meta(ge=1, le=1 << 20)]], Meta(min_length=2, max_length=66)]
    activation: Literal["relu"]
    value_weights: tuple[ValueWeight, ValueWeight]


class _Header(Struct):
    env_id: str
    options: dict[str, Any]
    num_teams: int
    fingerprint: str
    network: dict[str, Any]
    table_sizes: tuple[int, ...] = ()  # that it was trained at, besides that of its options


def under(prefix: str, tensors: Mapping[str, np.ndarray]) -> Tensors:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def within(prefix: str, tensors: Mapping[str, np.ndarray]) -> Tensors:
    prefix += "/"
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def write_tensors(path: PathLike, tensors: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> None:
    arrays = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    write_atomically(path, safetensors.numpy.save(arrays, {_HEADER_KEY: json.dumps(header)}))


def read_tensors(path: PathLike, newest_format: int) -> tuple[Tensors, dict[str, Any]]:
    data = read_bytes(path, MAX_BYTES)
    try:
        tensors = safetensors.numpy.load(data)
        metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")]).get("__metadata__") or {}
        header = json.loads(metadata.get(_HEADER_KEY, "null"))
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: cut short, damaged or not a checkpoint: {error}") from error
    if not isinstance(header, dict):
        raise InputError(f"{path}: a safetensors file, but not a checkpoint of this project")
    check_version(path, header, newest_format)
    return dict(sorted(tensors.items())), header


def save_checkpoint(
    path: PathLike, snapshot: Snapshot, game: Game, steps: int, table_sizes: Sequence[int] = ()
) -> None:
    header = {
        "format_version": CHECKPOINT_FORMAT if "kind" in snapshot.description or table_sizes else 1,
        "env_id": game.env_id,
        "options": game.options,
        "num_teams": game.num_teams,
        "fingerprint": game.fingerprint,
        "network": snapshot.description,
        "steps": steps,
    }
    write_tensors(path, snapshot.tensors, header | ({"table_sizes": sorted(set(table_sizes))} if table_sizes else {}))


def find_checkpoint(path: PathLike) -> Path:
    """A checkpoint itself, or a run folder's best one."""
    path = Path(path).expanduser()
    if not path.is_dir():
        return path
    for name in ("checkpoints/best", "checkpoints/last", "best", "last"):
        if (found := path / f"{name}{SUFFIX}").exists():
            return found
    if seeds := sorted(path.glob("seed-*")):
        raise InputError(f"{path}: holds a run for each seed: name one, such as {seeds[0]}")
    raise InputError(f"{path}: not a run folder, or one that has no checkpoint yet")


def kind_of(path: PathLike) -> str:
    path = find_checkpoint(path)
    return _kind(check(read_tensors(path, CHECKPOINT_FORMAT)[1], _Header, path))


def _kind(header: _Header) -> str:
    return str(header.network.get("kind", "dense"))


def read_checkpoint(
    path: PathLike, game: Game, kind: str = "dense", *, any_table: bool = False, shipped: bool = False
) -> tuple[Path, Tensors, dict[str, Any]]:
    """The file, its tensors and its `network`.

    With `any_table`, it may have been trained with other players or components, as a start to train on. One that is
    `shipped` may have been trained with other components, at the cost of a warning.
    """
    given, path = path, find_checkpoint(path)
    tensors, stored = read_tensors(path, CHECKPOINT_FORMAT)
    header = check(stored, _Header, path)
    if header.env_id != game.env_id:
        raise InputError(f"{path}: a checkpoint for another game: {brief(header.env_id)}, not {game.env_id!r}")
    if _kind(header) != kind:
        message = f"{path}: holds {_KINDS.get(_kind(header), 'an unknown kind of network')}, not {_KINDS[kind]}"
        if _kind(header) == "module":
            factory = brief(header.network.get("factory"))
            message += f": it was made by {factory}, so name it as MODULE:FACTORY:{given}, or train with --network"
        raise InputError(message)
    if not any_table:
        _check_table(path, header, game, shipped)
    for tensor in tensors.values():  # a user's module may hold infinities on purpose, as a mask
        if np.isnan(tensor).any() or (kind != "module" and np.isinf(tensor).any()):
            raise InputError(f"{path}: damaged: some weights are not finite")
    return path, tensors, header.network


def load_checkpoint(path: PathLike, game: Game, *, any_table: bool = False, shipped: bool = False) -> Network:
    """The built-in network of a checkpoint or a run folder."""
    path, tensors, description = read_checkpoint(path, game, any_table=any_table, shipped=shipped)
    dense = check(description, _Dense, path, "network")
    if (dense.sizes[0], dense.sizes[-1]) != (game.observation_size, game.num_actions + 1):
        raise InputError(f"{path}: its network does not fit the observation and actions of {game.env_id}")
    return Network(checked_tensors(path, tensors, dense.sizes), dense.value_weights)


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
    if game.stored_as(header.fingerprint) is None:
        if not shipped:
            raise InputError(f"{path}: a checkpoint for other components or another deck: it has {options}")
        message = f"the shipped {game.name} players were trained on other components or another deck"
        warnings.warn(f"{message}, and may play worse with yours", InputWarning, stacklevel=1)


def checked_tensors(path: PathLike, tensors: Tensors, sizes: list[int]) -> Tensors:
    shapes: dict[str, tuple[int, ...]] = {}
    for index in range(len(sizes) - 1):
        shapes |= {f"{index}.weight": (sizes[index + 1], sizes[index]), f"{index}.bias": (sizes[index + 1],)}
    if {name: tensor.shape for name, tensor in tensors.items()} != shapes:
        raise InputError(f"{path}: damaged: its weights are not those of a network of sizes {sizes}")
    return tensors
