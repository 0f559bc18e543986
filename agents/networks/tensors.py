"""Files of named arrays: safetensors whose header holds JSON, so that one atomic write stores all of it."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from tabletop.errors import InputError
from tabletop.storage.files import MEGABYTE, write_atomically
from tabletop.storage.schema import check_version

SUFFIX = ".safetensors"
Tensors = dict[str, np.ndarray]
_HEADER_KEY = "tabletop"
_MAX_HEADER = 80 * MEGABYTE  # safetensors reads no more than 100 million bytes


def under(prefix: str, named: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}/{name}": value for name, value in named.items()}


def within(prefix: str, named: Mapping[str, Any]) -> dict[str, Any]:
    prefix += "/"
    return {name.removeprefix(prefix): value for name, value in named.items() if name.startswith(prefix)}


def write_tensors(path: Path, tensors: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> None:
    arrays = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    text = json.dumps(header)
    if len(json.dumps(text)) > _MAX_HEADER:  # safetensors quotes it once more
        raise InputError(f"{path}: over {_MAX_HEADER // MEGABYTE} MB of what it would hold is not in arrays or tensors")
    write_atomically(path, safetensors.numpy.save(arrays, {_HEADER_KEY: text}))


def read_tensors(path: Path, newest_format: int, limit: float = math.inf) -> tuple[Tensors, dict[str, Any]]:
    """The arrays by name, and the header. A file of more than `limit` bytes is refused before it is read."""
    if not path.is_file():
        raise InputError(f"{path}: cannot be read: there is no such file")
    if path.stat().st_size > limit:
        raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get(_HEADER_KEY, "null"))
            if not isinstance(header, dict):
                raise InputError(f"{path}: a safetensors file, but not a checkpoint of this project")
            check_version(path, header, newest_format)
            return {name: file.get_tensor(name) for name in sorted(file.keys())}, header
    except InputError:
        raise
    except (safetensors.SafetensorError, OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: cut short, damaged or not a checkpoint: {error}") from error
