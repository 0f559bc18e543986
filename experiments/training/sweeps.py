"""Sweeps: a config's `[sweep]` lists values for keys, and each combination is trained in its own folder."""

import itertools
import math
import os
import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from experiments.training.config import Config, Settings, merged, overlay, section, without
from experiments.training.keys import Keys, as_list
from tabletop.errors import InputError, brief

MOST_RUNS = 1000
_FIXED = ("game", "format_version", "network", "loss", "sweep")
_LONGEST_VALUE = 32
_LONGEST_NAME = 120


def find_sweep(configs: Sequence[Config], stored: Config | None) -> "Sweep | None":
    """The sweep that the user gives, or that the folder holds. On resuming it may gain values, but no keys."""
    for config in configs:
        if "sweep" in config.settings:
            raise InputError(f"{config.source}: sweep must be a table of keys, each with a list of values")
    given = section("sweep", merged(configs))
    before = section("sweep", stored.settings) if stored else {}
    if stored and stored.file and not given.keys() <= before.keys():
        held = f"a sweep over {', '.join(before)}" if before else "a run with no sweep"
        raise InputError(
            f"{stored.file.parent}: holds {held}, so it cannot sweep {', '.join(given)}: choose another --out"
        )
    return Sweep(configs, stored) if given or before else None


class Sweep:
    """`stored` is what the sweep's folder holds: the settings that it was first given.

    Attributes:
        values: By dotted key, those to try.
    """

    def __init__(self, configs: Sequence[Config], stored: Config | None) -> None:
        self._configs = list(configs)
        self._stored = [replace(stored, as_written=stored.settings)] if stored else []
        self.values: dict[str, list[Any]] = {}
        for config in (*self._stored, *configs):
            for key in self.values.keys() & config.settings.keys() - section("sweep", config.settings).keys():
                raise InputError(f"{key} is swept, so {config.source} cannot set it: use --tune 'sweep.{key}=[...]'")
            for key, values in section("sweep", config.settings).items():
                self.values[key] = _checked_values(key, values, config.source)

    def combinations(self) -> dict[str, Settings]:
        """By the name of its folder, each combination's value for each key."""
        seeds = as_list(merged([*self._stored, *self._configs]).get("seeds", [0]))
        runs = len(seeds) * math.prod(map(len, self.values.values()))
        if runs > MOST_RUNS:
            raise InputError(f"this sweep has {runs:,} runs, and the most is {MOST_RUNS:,}")
        axes = [list(zip(_labels(values), values, strict=True)) for values in self.values.values()]
        found = {}
        for chosen in itertools.product(*axes):
            labels, values = zip(*chosen, strict=True)
            name = ",".join(f"{_words(key)}={label}" for key, label in zip(self.values, labels, strict=True))
            if len(name) > _LONGEST_NAME:
                name = f"{name[:_LONGEST_NAME]}~{zlib.crc32(name.encode()):08x}"
            found[name] = dict(zip(self.values, values, strict=True))
        return found

    def configs_of(self, chosen: Settings, *, is_new: bool) -> list[Config]:
        """The configs with one value for each swept key. A combination that has begun has a stored spec of its own."""
        configs = [*self._stored, *self._configs] if is_new else self._configs
        found = []
        for config in configs:
            swept = section("sweep", config.settings)
            shared = without(config.settings, [*chosen, *(f"sweep.{key}" for key in swept)])
            own = {key: chosen[key] for key, values in swept.items() if chosen[key] in values}
            found.append(replace(config, settings=overlay(shared, own)))
        return found

    def settings_to_store(self, keys: Keys) -> Settings:
        """With each path as it can be found from here, since it may lie beside the user's file."""
        layers = []
        for config in (*self._stored, *self._configs):
            layer = {}
            for key, value in config.settings.items():
                if key.startswith("sweep."):
                    layer[key] = [keys.spelt(key.removeprefix("sweep."), item, config) for item in value]
                else:
                    layer[key] = keys.spelt(key, value, config)
            layers.append(layer)
        return overlay(*layers)


def _checked_values(key: str, values: Any, source: str) -> list[Any]:
    if key in _FIXED:
        raise InputError(f"{source}: {key} cannot be swept")
    if not isinstance(values, list) or not 1 <= len(values) <= MOST_RUNS:
        raise InputError(f"{source}: sweep.{key} must be a list of the values to try, not {brief(values)}")
    for index, value in enumerate(values):
        if value in values[:index]:
            raise InputError(f"{source}: sweep.{key} lists {brief(value)} twice")
    return values


def _labels(values: list[Any]) -> list[str]:
    """Values that would be written alike are numbered, so one added at the end renames none."""
    labels = []
    seen: list[str] = []
    for value in values:
        word = _words(value)[:_LONGEST_VALUE].rstrip(".") or "none"
        repeats = seen.count(word.casefold())
        seen.append(word.casefold())
        labels.append(f"{word}~{repeats + 1}" if repeats else word)
    return labels


def _words(value: Any) -> str:
    """A value in letters that any file system takes. Of a path only the end counts, since a project may move."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "_".join(map(_words, value))
    if isinstance(value, str | os.PathLike):
        return re.sub(r"[^\w.+-]+", "-", PureWindowsPath(value).name)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).lower()
