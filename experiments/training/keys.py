"""The keys that a run of one algorithm has, and the way between them and a `RunSpec`."""

import dataclasses
import os
import typing
from collections.abc import Callable, Iterable
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from agents.learning.contract import NAMES_A_PLAYER
from agents.networks.checkpoints import exists
from agents.players.spec import Checkpoint, Spec, parse
from experiments.training.config import Config, Settings, flattened, nested, without
from experiments.training.spec import RunSpec
from tabletop.errors import InputError, brief, suggestion
from tabletop.storage.schema import check

_NOT_KEYS = ("settings", "unread")


class Keys:
    """The run's own keys, and those of the algorithm's `Settings`.

    Attributes:
        prefix: What stands before a key of `Settings` in a config.
        players: The keys that name one player or a list of them.
    """

    def __init__(self, algorithm: type) -> None:
        self._name = algorithm.__name__.lower()
        self._settings_type = getattr(algorithm, "Settings", None)
        self._run_types = without(_types_of(RunSpec), _NOT_KEYS)
        self._own_types = self._find_own_types(algorithm)
        has_sections = any(key.startswith(f"{self._name}.") for key in self._own_types)
        self.prefix = "" if has_sections else f"{self._name}."
        self._types = self._run_types | {self.prefix + key: kind for key, kind in self._own_types.items()}
        self.players = [key for key, kind in self._types.items() if _names_players(kind)]

    def _find_own_types(self, algorithm: type) -> dict[str, Any]:
        if self._settings_type is None:
            return {}
        if not _is_table(self._settings_type):
            raise InputError(f"{algorithm.__name__}.Settings must be a dataclass or a msgspec Struct")
        if self._name in (*RunSpec.__struct_fields__, "sweep"):
            raise InputError(f"a config's {self._name} is taken, so give the class {algorithm.__name__} another name")
        try:
            return _types_of(self._settings_type)
        except NameError as error:
            raise InputError(f"{algorithm.__name__}.Settings has a type that cannot be found: {error}") from error

    def checked(self, config: Config) -> Config:
        """The config with each value as its key's type has it."""
        settings = {}
        for key, value in config.settings.items():
            value = check(self.spelt(key, value, config), self._type_of(key, config.source), config.source, key)
            settings[key] = _listed(msgspec.to_builtins(value))
        return dataclasses.replace(config, settings=settings)

    def spelt(self, key: str, value: Any, config: Config) -> Any:
        """A value with its paths as text. One that lies beside the config's file is made absolute."""
        if key in self.players:
            return _each(value, lambda name: _player_name(name, config.beside))
        if key.startswith("options."):
            return _option(value, config.beside)
        return _each(value, _as_text)

    def _type_of(self, key: str, source: str) -> Any:
        if key in self._types:
            return self._types[key]
        for table, kind in self._types.items():
            if key.startswith(f"{table}.") and (typing.get_origin(kind) or kind) is dict:
                return Any if key.count(".") > table.count(".") + 1 else (typing.get_args(kind) or [Any])[-1]
        raise InputError(f"{source}: {self._unknown(key)}")

    def _unknown(self, key: str) -> str:
        table, _, name = key.rpartition(".")
        homes = [known for known in self._types if known.endswith(f".{name}")]
        if homes:
            return f"unknown key {brief(key)}: did you mean {homes[0]!r}?"
        if any(known.startswith(f"{key}.") for known in self._types):
            return f"{key} must be a table of keys and values"
        hint = suggestion(key, [known for known in self._types if known.startswith(table)] or self._types)
        return f"unknown key {brief(key)}, which the algorithm {self._name} does not read: {hint}"

    def spec(self, settings: Settings, unread: Iterable[str] = ()) -> RunSpec:
        """The spec of settings that have been `checked`. The `unread` ones are left at their defaults."""
        settings = without(settings, unread)
        of_run = {key: value for key, value in settings.items() if key in self._run_types or key.startswith("options.")}
        spec = check(nested(of_run), RunSpec, "the config")
        if len(set(spec.seeds)) < len(spec.seeds):
            raise InputError("seeds must all differ")
        own = None
        if self._settings_type:
            rest = {key.removeprefix(self.prefix): value for key, value in without(settings, of_run).items()}
            own = check(nested(rest), self._settings_type, "the config", self.prefix.rstrip("."))
        return structs.replace(spec, settings=own, unread=frozenset(unread))

    def settings(self, spec: RunSpec) -> Settings:
        """Every setting of a spec, those that are unread too."""
        values = {key: attrgetter(key)(spec) for key in self._run_types}
        values |= {self.prefix + key: attrgetter(key)(spec.settings) for key in self._own_types}
        try:
            return flattened(msgspec.to_builtins(values))
        except TypeError as error:
            raise InputError(f"a config cannot hold the settings of {self._name}: {error}") from error

    def in_effect(self, spec: RunSpec) -> Settings:
        """What a run stores: its settings, without an unread one that would claim to do something."""
        return {key: value for key, value in self.settings(spec).items() if not (value and key in spec.unread)}

    def named_players(self, settings: Settings) -> dict[str, Spec]:
        """By name, each player that these settings mention."""
        values = [settings[key] for key in self.players if key in settings]
        names = [name for value in values for name in as_list(value)]
        return {name: parse(name) for name in names if name}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_table(kind: Any) -> bool:
    return isinstance(kind, type) and (issubclass(kind, Struct) or dataclasses.is_dataclass(kind))


def _types_of(table: Any) -> dict[str, Any]:
    """By dotted key, the type of each field of a dataclass or a Struct, and of the tables within it."""
    hints = typing.get_type_hints(table, include_extras=True)
    fields: Any = dataclasses.fields if dataclasses.is_dataclass(table) else structs.fields
    names = [field.name for field in fields(table)]
    types: dict[str, Any] = {}
    for name in names:
        if _is_table(hints[name]):
            types |= {f"{name}.{key}": kind for key, kind in _types_of(hints[name]).items()}
        else:
            types[name] = hints[name]
    return types


def _names_players(kind: Any) -> bool:
    return kind is NAMES_A_PLAYER or any(map(_names_players, typing.get_args(kind)))


def _each(value: Any, change: Callable[[Any], Any]) -> Any:
    return [change(item) for item in value] if isinstance(value, list) else change(value)


def _listed(value: Any) -> Any:
    """With lists for tuples, as TOML has them."""
    return [_listed(item) for item in value] if isinstance(value, list | tuple) else value


def _as_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _player_name(name: Any, beside: Path | None) -> Any:
    if isinstance(name, os.PathLike):
        return str(Checkpoint(os.fspath(name)))
    if not (isinstance(name, str) and beside):
        return name
    spec = parse(name)
    if spec.path and exists(beside / spec.path):
        return str(spec.with_path((beside / spec.path).resolve()))
    return name


def _option(value: Any, beside: Path | None) -> Any:
    if isinstance(value, str) and beside and exists(beside / value) and (beside / value).is_file():
        return str((beside / value).resolve())
    return _as_text(value)
