"""What a user gives: a file, a dictionary or flags. Each becomes settings by dotted key, such as `ppo.clip`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from tabletop.errors import InputError, brief
from tabletop.storage.files import PathLike, read_toml
from tabletop.storage.schema import check_version

CONFIG_FORMAT = 3
Settings = dict[str, Any]
_LENGTHS = {"minutes", "steps"}
_DEEPEST = 8  # tables within tables


@dataclass(frozen=True)
class Config:
    """The settings from one source, not yet checked.

    Attributes:
        source: Names it in messages.
        settings: Without `format_version`.
        file: The one that it was read from, if any. A file cannot name code or a server.
        version: Of its format.
        is_anchored: Whether its paths are taken as they are, and not looked for beside its file.
        as_written: Where a run of an earlier release wrote it, its settings before their migration.
    """

    source: str
    settings: Settings
    file: Path | None = None
    version: int = CONFIG_FORMAT
    is_anchored: bool = False
    as_written: Settings = field(default_factory=dict)

    @property
    def beside(self) -> Path | None:
        """The folder in which a relative path is looked for first."""
        return self.file.parent if self.file and not self.is_anchored else None


def read_config(path: PathLike) -> Config:
    return _config(read_toml(path), str(path), Path(path).expanduser())


def from_mapping(given: Mapping[str, Any], source: str) -> Config:
    """Keys may be dotted, or within dictionaries as in a file. A value of None is as good as none."""
    if not isinstance(given, Mapping):
        raise InputError(f"{source} must be a dictionary of settings, not {brief(given)}")
    return _config(given, source, None)


def _config(given: Mapping[str, Any], source: str, file: Path | None) -> Config:
    version = check_version(source, given, CONFIG_FORMAT)
    settings = flattened(given, source)
    settings.pop("format_version", None)
    for key in ("sweep.seeds", "sweep.seed"):  # seeds are no combination of a sweep
        if key in settings:
            settings["seeds"] = settings.pop(key)
    if settings.keys() >= _LENGTHS:
        raise InputError(f"{source}: give minutes or steps, not both")
    return Config(source, settings, file, version)


def flattened(tables: Mapping[str, Any], source: str = "a config", prefix: str = "") -> Settings:
    settings: Settings = {}
    for name, value in tables.items():
        key = f"{prefix}{name}"
        if key.count(".") > _DEEPEST:
            raise InputError(f"{source}: {brief(key)} is nested too deeply")
        if value is None:
            continue
        found = flattened(value, source, f"{key}.") if isinstance(value, Mapping) else {key: _plain(value)}
        for repeated in found.keys() & settings.keys():
            raise InputError(f"{source}: {brief(repeated)} is given twice")
        settings |= found
    return settings


def nested(settings: Settings) -> dict[str, Any]:
    tables: dict[str, Any] = {}
    for key, value in settings.items():
        *names, last = key.split(".")
        table = tables
        for name in names:
            table = table.setdefault(name, {})
        table[last] = value
    return tables


def overlay(*layers: Settings) -> Settings:
    """Later settings replace earlier ones, key by key. Either length of a run replaces the other."""
    settings: Settings = {}
    for layer in layers:
        if _LENGTHS & layer.keys():
            settings = without(settings, _LENGTHS)
        settings |= layer
    return settings


def merged(configs: Iterable[Config]) -> Settings:
    return overlay(*(config.settings for config in configs))


def section(name: str, settings: Settings) -> Settings:
    """The settings under one table, such as `options`, by their keys within it."""
    prefix = f"{name}."
    return {key.removeprefix(prefix): value for key, value in settings.items() if key.startswith(prefix)}


def without(settings: Settings, keys: Iterable[str]) -> Settings:
    unwanted = set(keys)
    return {key: value for key, value in settings.items() if key not in unwanted}


def to_toml(settings: Settings) -> str:
    try:
        return tomli_w.dumps({"format_version": CONFIG_FORMAT} | nested(settings))
    except TypeError as error:
        raise InputError(f"a config holds only numbers, text, booleans and lists of them: {error}") from error


def _plain(value: Any) -> Any:
    """A value as TOML would give it. A path stays a path object, which is never taken for one of our words."""
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return Path(value)
    return value
