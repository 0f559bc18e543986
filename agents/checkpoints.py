"""Checkpoints: a safetensors file whose header holds JSON, so that one atomic write stores all of it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import safetensors
import safetensors.numpy
from msgspec import Meta, Struct

from agents.network import Network
from tabletop.core.game import Game
from tabletop.errors import InputError, brief
from tabletop.storage.files import MEGABYTE, PathLike, read_bytes, write_atomically
from tabletop.storage.schema import check, check_version

CHECKPOINT_FORMAT = 1
SUFFIX = ".safetensors"
MAX_BYTES = 2048 * MEGABYTE
_HEADER_KEY = "tabletop"
_ONLY_FOR_TRAINING = ("reward", "illegal")
_Size = Annotated[int, Meta(ge=1, le=1 << 20)]
_Weight = Annotated[float, Meta(ge=0, le=1e6)]


class _Dense(Struct):
    sizes: Annotated[list[_Size], Meta(min_length=2, max_length=66)]
    activation: Literal["relu"]
    value_weights: tuple[_Weight, _Weight]


class _Header(Struct):
    env_id: str
    options: dict[str, Any]
    num_teams: int
    fingerprint: str
    network: _Dense


def write_tensors(path: PathLike, tensors: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> None:
    arrays = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    write_atomically(path, safetensors.numpy.save(arrays, {_HEADER_KEY: json.dumps(header)}))


def read_tensors(path: PathLike, newest_format: int) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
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
    return tensors, header


def save_checkpoint(path: PathLike, network: Network, game: Game, steps: int) -> None:
    header = {
        "format_version": CHECKPOINT_FORMAT,
        "env_id": game.env_id,
        "options": game.options,
        "num_teams": game.num_teams,
        "fingerprint": game.fingerprint,
        "network": {"sizes": network.sizes, "activation": "relu", "value_weights": network.value_weights},
        "steps": steps,
    }
    write_tensors(path, network.tensors, header)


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


def load_checkpoint(path: PathLike, game: Game, *, any_table: bool = False) -> Network:
    """With `any_table`, the network may have been trained with other players or components, as a start to train on."""
    path = find_checkpoint(path)
    tensors, stored = read_tensors(path, CHECKPOINT_FORMAT)
    header = check(stored, _Header, path)
    if header.env_id != game.env_id:
        raise InputError(f"{path}: a checkpoint for another game: {brief(header.env_id)}, not {game.env_id!r}")
    if not any_table:
        _check_table(path, header, game)
    sizes = header.network.sizes
    if (sizes[0], sizes[-1]) != (game.observation_size, game.num_actions + 1):
        raise InputError(f"{path}: its network does not fit the observation and actions of {game.env_id}")
    return Network(checked_tensors(path, tensors, sizes), header.network.value_weights)


def _check_table(path: Path, header: _Header, game: Game) -> None:
    options = ", ".join(f"{key}={brief(one)}" for key, one in header.options.items() if key not in _ONLY_FOR_TRAINING)
    if (players := header.options.get("num_players")) != game.num_players:
        raise InputError(f"{path}: a checkpoint for {brief(players)} players, not {game.num_players}")
    if header.num_teams != game.num_teams:
        raise InputError(f"{path}: a checkpoint for another mode: it was trained with {options}")
    if header.fingerprint != game.fingerprint:
        raise InputError(f"{path}: a checkpoint for other components or another deck: it has {options}")


def checked_tensors(path: PathLike, tensors: dict[str, np.ndarray], sizes: list[int]) -> dict[str, np.ndarray]:
    shapes: dict[str, tuple[int, ...]] = {}
    for index in range(len(sizes) - 1):
        shapes |= {f"{index}.weight": (sizes[index + 1], sizes[index]), f"{index}.bias": (sizes[index + 1],)}
    if {name: tensor.shape for name, tensor in tensors.items()} != shapes:
        raise InputError(f"{path}: damaged: its weights are not those of a network of sizes {sizes}")
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise InputError(f"{path}: damaged: some weights are not finite")
    return tensors
