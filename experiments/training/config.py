"""A training config: the game's own recipe, then a user's file over it, then the flags."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
import tomli_w
from msgspec import Meta, field

from agents.learning.recipe import Recipe
from agents.names import names_code
from tabletop.errors import InputError, brief
from tabletop.storage.files import PathLike, read_toml
from tabletop.storage.schema import check, check_version

CONFIG_FORMAT = 1
CONFIGS = Path(__file__).parent.parent / "configs"
Settings = dict[str, Any]


class Config(Recipe, frozen=True, kw_only=True):
    format_version: int = CONFIG_FORMAT
    game: str = ""
    seeds: Annotated[tuple[Annotated[int, Meta(ge=0)], ...], Meta(min_length=1, max_length=1000)] = (0,)
    minutes: Annotated[float, Meta(gt=0, le=1e7)] | None = None
    steps: Annotated[int, Meta(ge=1, le=1 << 53)] | None = None
    init: str = ""  # a checkpoint to start from
    against: str = ""  # the one opponent of a best response
    device: str = "auto"
    threads: Annotated[int, Meta(ge=1, le=1024)] = 1
    options: dict[str, bool | int | float | str] = field(default_factory=dict)


def default_settings(game: str) -> Settings:
    path = CONFIGS / f"{game}.toml"
    return read_settings(path) if path.exists() else {"minutes": 1}


def read_settings(path: PathLike, *, allowed_code: str | None = None) -> Settings:
    """A config file's checked settings. It may name no module to import, unless the user has named it too."""
    settings = read_toml(path)
    check_version(path, settings, CONFIG_FORMAT)
    config = make_config(settings, str(path))
    for name in (config.against, *config.player_names):
        if names_code(name) and name != allowed_code:
            raise InputError(f"{path}: a config cannot name code to run: give {brief(name)} with --against")
    return settings


def anchored(value: Any, folder: Path) -> Any:
    """Settings in which each path that exists beside the config file has been made absolute."""
    if isinstance(value, dict):
        return {key: anchored(item, folder) for key, item in value.items()}
    if isinstance(value, list):
        return [anchored(item, folder) for item in value]
    is_path = isinstance(value, str) and re.fullmatch(r"[^\0]{0,200}[./][^\0]{1,50}", value)
    return str((folder / value).resolve()) if is_path and (folder / value).exists() else value


def overlay(base: Mapping[str, Any], top: Mapping[str, Any]) -> Settings:
    """Tables are merged key by key, and anything else is replaced. Either length of run replaces the other."""
    merged = {key: value for key, value in base.items() if not (key in _LENGTHS and _LENGTHS & top.keys())}
    for key, value in top.items():
        merged[key] = base[key] | value if isinstance(base.get(key), dict) else value
    return merged


_LENGTHS = {"minutes", "steps"}


def make_config(settings: Mapping[str, Any], source: str) -> Config:
    for key in settings.keys() - Config.__struct_fields__:
        for home in (name for name, _ in flattened(Config()) if name.endswith(f".{key}")):
            raise InputError(f"{source}: unknown key {brief(key)}: did you mean {home!r}?")
    config = check(settings, Config, source)
    if config.minutes and config.steps:
        raise InputError(f"{source}: give minutes or steps, not both")
    if len(set(config.seeds)) < len(config.seeds) or max(config.seeds) >> 63:
        raise InputError(f"{source}: seeds must all differ, and be below 2^63")
    return config


def to_settings(config: Config) -> Settings:
    return {key: value for key, value in msgspec.to_builtins(config).items() if value is not None}


def to_toml(config: Config) -> str:
    return tomli_w.dumps(to_settings(config))


def flattened(config: Config) -> Iterator[tuple[str, Any]]:
    for key, value in msgspec.to_builtins(config).items():
        if isinstance(value, dict):
            yield from ((f"{key}.{name}", item) for name, item in value.items())
        else:
            yield key, value
