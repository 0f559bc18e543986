"""An algorithm's `state_dict` as JSON and named arrays, and back again as it was. Nothing is pickled."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from agents.networks.modules import to_array
from agents.networks.tensors import Tensors
from tabletop.errors import InputError, brief


def packed(state: Mapping[str, Any]) -> tuple[Any, Tensors]:
    """Its structure, in which each array or tensor is a name, and those arrays."""
    tensors: Tensors = {}

    def keep(array: np.ndarray, name: str) -> str:
        while name in tensors:
            name += "'"
        tensors[name] = array
        return name

    def pack(value: Any, name: str) -> Any:
        if isinstance(value, torch.Tensor):
            return {"tensor": keep(to_array(value), name), "bfloat16": value.dtype == torch.bfloat16}
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
            return {"array" if isinstance(value, np.ndarray) else "scalar": keep(np.asarray(value), name)}
        if isinstance(value, Mapping) and all(isinstance(key, str | int) for key in value):
            return {"dict": [[key, pack(item, f"{name}/{key}".lstrip("/"))] for key, item in value.items()]}
        if isinstance(value, list | tuple):
            items = [pack(item, f"{name}/{index}") for index, item in enumerate(value)]
            return items if isinstance(value, list) else {"tuple": items}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        kinds = "arrays of numbers, tensors, numbers, text, and lists and dictionaries of those"
        raise InputError(f"state_dict may hold {kinds}, but {name.removeprefix('learner/')} is {brief(value)}")

    return pack(state, ""), tensors


def unpacked(structure: Any, tensors: Tensors) -> Any:
    """Tensors come back on the CPU."""
    match structure:
        case {"tensor": name, "bfloat16": is_bfloat16}:
            return torch.tensor(tensors[name], dtype=torch.bfloat16 if is_bfloat16 else None)
        case {"array": name}:
            return np.require(tensors[name], requirements="W")
        case {"scalar": name}:
            return tensors[name][()]
        case {"dict": pairs}:
            return {key: unpacked(item, tensors) for key, item in pairs}
        case {"tuple": items}:
            return tuple(unpacked(items, tensors))
        case list():
            return [unpacked(item, tensors) for item in structure]
    return structure
