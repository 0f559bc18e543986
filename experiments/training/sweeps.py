"""Sweeps: a config's `[sweep]` lists values for keys, and each combination is trained in its own folder."""

import itertools
import math
import re
import zlib
from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any

from tabletop.errors import InputError, brief

Sweep = dict[str, list[Any]]  # by dotted key
MOST_RUNS = 1000
_FIXED = ("game", "format_version", "network", "loss", "sweep")
_LONGEST_VALUE, _LONGEST_NAME = 32, 120


def read_sweep(table: Any, source: str) -> Sweep:
    """`ppo.clip`, `"ppo.clip"` and `clip` under `[sweep.ppo]` are the same key."""
    if not isinstance(table, Mapping):
        raise InputError(f"{source}: sweep must be a table of keys, each with a list of values, not {brief(table)}")
    sweep: Sweep = {}
    for key, values in dotted(table):
        if key in _FIXED or key in sweep:
            raise InputError(f"{source}: {key} cannot be swept{' twice' * (key in sweep)}")
        if not isinstance(values, list) or not 1 <= len(values) <= MOST_RUNS:
            raise InputError(f"{source}: sweep.{key} must be a list of the values to try, not {brief(values)}")
        for value in (value for index, value in enumerate(values) if value in values[:index]):
            raise InputError(f"{source}: sweep.{key} lists {brief(value)} twice")
        sweep[key] = values
    return sweep


def dotted(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from ((f"{key}.{inner}", item) for inner, item in value.items())
        else:
            yield str(key), value


def combinations(sweep: Sweep, seeds: int) -> dict[str, dict[str, Any]]:
    """By the name of its folder, each combination's value for each key."""
    if (runs := seeds * math.prod(map(len, sweep.values()))) > MOST_RUNS:
        raise InputError(f"this sweep has {runs:,} runs, and the most is {MOST_RUNS:,}")
    axes = [list(zip(_labels(values), values, strict=True)) for values in sweep.values()]
    found = {}
    for chosen in itertools.product(*axes):
        name = ",".join(f"{_words(key)}={label}" for key, (label, _) in zip(sweep, chosen, strict=True))
        short = name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}~{zlib.crc32(name.encode()):08x}"
        found[short] = {key: value for key, (_, value) in zip(sweep, chosen, strict=True)}
    return found


def _labels(values: list[Any]) -> list[str]:
    """Values that would be written alike are numbered, so one added at the end renames none."""
    words = [_words(value)[:_LONGEST_VALUE].rstrip(".") or "none" for value in values]
    repeats = ([one.casefold() for one in words[:index]].count(word.casefold()) for index, word in enumerate(words))
    return [f"{word}~{count + 1}" if count else word for word, count in zip(words, repeats, strict=True)]


def _words(value: Any) -> str:
    """A value in letters that any file system takes. Of a path only the end counts, since a project may move."""
    if isinstance(value, list | dict):
        return "_".join(map(_words, value.values() if isinstance(value, dict) else value))
    if isinstance(value, str):
        return re.sub(r"[^\w.+-]+", "-", PureWindowsPath(value).name)
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).lower()
