"""A training config: the game's own recipe, then a user's settings over it, then the flags."""

import contextlib
import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import tomli_w
from msgspec import Meta, field

from agents.learning.contract import ALGORITHMS, OWN_SECTIONS
from agents.learning.recipe import Recipe
from agents.players.build import calls_out, names_code, split_name
from agents.players.shipped import NEWEST_EDITION
from experiments.training.sweeps import dotted, read_sweep
from tabletop.errors import InputError, brief, one_of
from tabletop.storage.files import PathLike, read_toml
from tabletop.storage.schema import check, check_version

CONFIG_FORMAT = 2
CONFIGS = Path(__file__).parent.parent / "configs"
Settings = dict[str, Any]
_LENGTHS = {"minutes", "steps"}
_SCHEDULES = ("learning_rate", "entropy")


class Config(Recipe, frozen=True, kw_only=True):
    format_version: int = CONFIG_FORMAT
    game: str = ""
    algorithm: str = "ppo"
    seeds: Annotated[tuple[Annotated[int, Meta(ge=0)], ...], Meta(min_length=1, max_length=1000)] = (0,)
    minutes: Annotated[float, Meta(gt=0, le=1e7)] | None = None
    steps: Annotated[int, Meta(ge=1, le=1 << 53)] | None = None
    init: str = ""  # a checkpoint to start from
    against: str = ""  # the one opponent of a best response
    network: str = ""  # these two only record a user's code: a flag or an argument must give it each time
    loss: str = ""
    champion: Annotated[int, Meta(ge=1, le=NEWEST_EDITION)] = NEWEST_EDITION  # the edition that `champion` means
    device: str = "auto"
    threads: Annotated[int, Meta(ge=1, le=1024)] = 1
    replicas: Annotated[int, Meta(ge=1, le=1024)] = 1
    options: dict[str, bool | int | float | str] = field(default_factory=dict)


def default_settings(game: str, algorithm: str = "ppo", version: int = CONFIG_FORMAT) -> Settings:
    """The recipe that a config of this version is laid over."""
    one_of("algorithm", algorithm, list(ALGORITHMS))
    if algorithm != "ppo":
        paths = [CONFIGS / f"{game}-{algorithm}.toml"]
    elif version == 1:
        paths = [CONFIGS / "first" / f"{game}.toml"]
    else:
        paths = [CONFIGS / f"{game}.toml", CONFIGS / "any-game.toml"]
    recipe = next((read_settings(path) for path in paths if path.exists()), {"minutes": 1})
    return recipe | {"algorithm": algorithm}


def read_settings(path: PathLike, *, allowed: Collection[str] = ()) -> Settings:
    """A config file's checked settings. It may name no module or endpoint, unless the user has named it too."""
    settings = read_toml(path)
    if check_version(path, settings, CONFIG_FORMAT) == 1 and "format_version" in settings:
        settings.setdefault("champion", 1)
    settings = _with_sweep(settings, str(path))
    for name in named_players(settings, str(path)):
        if (names_code(name) or calls_out(name)) and _code_in(name) not in map(_code_in, allowed):
            advice = f"give {brief(name)} with --against, --init or --tune"
            raise InputError(f"{path}: a config cannot name code to run, or a language model to call: {advice}")
    return settings


def _code_in(name: str) -> str:
    """A name without the path of its weights, which may be spelt in many ways."""
    before = split_name(name)[0]
    return before if names_code(f"{before}PATH") else name


def named_players(settings: Settings, source: str) -> list[str]:
    """All that these settings name, with those in their sweep. It checks every setting on the way."""
    swept = ({key: value} for key, values in settings.get("sweep", {}).items() for value in values)
    configs = [make_config(without_sweep(settings), source)]
    configs += [make_config(nested(one), f"{source}: sweep") for one in swept]
    return [name for one in configs for name in (one.against, one.init, one.imitation.teacher, *one.player_names)]


def from_mapping(given: Mapping[str, Any], source: str) -> Settings:
    """Checked settings from a dictionary, in which a key such as `ppo.clip` stands for one within a table."""
    if not isinstance(given, Mapping):
        raise InputError(f"{source} must be a dictionary of settings, not {brief(given)}")
    settings = _with_sweep(nested(plain(given)), source)
    check_version(source, settings, CONFIG_FORMAT)
    named_players(settings, source)
    return settings


def nested(given: Mapping[str, Any]) -> Settings:
    settings: Settings = {}
    for key, value in given.items():
        table, dot, inner = str(key).partition(".")
        value = {inner: value} if dot else value
        is_table = isinstance(value, dict) and isinstance(settings.get(table), dict)
        settings[table] = settings[table] | value if is_table else value
    return settings


def _with_sweep(settings: Settings, source: str) -> Settings:
    """Settings whose sweep has dotted keys. Seeds that it lists are the config's seeds, and no combination."""
    sweep = read_sweep(settings.get("sweep", {}), source)
    seeds = sweep.pop("seeds", None) or sweep.pop("seed", None)
    return without_sweep(settings) | ({"seeds": seeds} if seeds else {}) | ({"sweep": sweep} if sweep else {})


def without_sweep(settings: Settings) -> Settings:
    return {key: value for key, value in settings.items() if key != "sweep"}


def parse_value(text: str) -> Any:
    """A value as a config would have it, except that text needs no quotes."""
    with contextlib.suppress(tomllib.TOMLDecodeError, ValueError, RecursionError):
        return tomllib.loads(f"value = {text}")["value"]
    if text.startswith("[") and text.endswith("]"):  # the shell has taken the quotes off its items
        return [parse_value(item.strip()) for item in text[1:-1].split(",") if item.strip()]
    with contextlib.suppress(ValueError):
        return float(text)  # such as .5
    return {"true": True, "false": False}.get(text.lower(), text)


def plain(value: Any) -> Any:
    """A value as TOML can hold it: without the keys that are None, and with paths as text."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def anchored(value: Any, folder: Path) -> Any:
    """Settings in which each path that exists beside the config file has been made absolute."""
    if isinstance(value, dict):
        return {key: anchored(item, folder) for key, item in value.items()}
    if isinstance(value, list):
        return [anchored(item, folder) for item in value]
    before, path = split_name(value) if isinstance(value, str) else ("", "")
    is_path = re.fullmatch(r"[^\0]{0,200}[./][^\0]{1,50}", path)
    return before + str((folder / path).resolve()) if is_path and (folder / path).exists() else value


def overlay(base: Mapping[str, Any], top: Mapping[str, Any]) -> Settings:
    """Tables are merged key by key, and anything else is replaced. Either length of run replaces the other."""
    merged = {key: value for key, value in base.items() if not (key in _LENGTHS and _LENGTHS & top.keys())}
    for key, value in top.items():
        merged[key] = base[key] | value if isinstance(base.get(key), dict) else value
    return merged


def make_config(settings: Mapping[str, Any], source: str) -> Config:
    for key in settings.keys() - Config.__struct_fields__:
        for home in (name for name, _ in flattened(Config()) if name.endswith(f".{key}")):
            raise InputError(f"{source}: unknown key {brief(key)}: did you mean {home!r}?")
    if isinstance(ppo := settings.get("ppo"), dict):  # one number is a schedule that stays level
        level = {key: [ppo[key]] * 2 for key in _SCHEDULES if isinstance(ppo.get(key), int | float)}
        settings = {**settings, "ppo": ppo | level}
    config = check(settings, Config, source)
    one_of(f"{source}: algorithm", config.algorithm, list(ALGORITHMS))
    if config.minutes and config.steps:
        raise InputError(f"{source}: give minutes or steps, not both")
    if len(set(config.seeds)) < len(config.seeds) or max(config.seeds) >> 63:
        raise InputError(f"{source}: seeds must all differ, and be below 2^63")
    return config


def unread_sections(algorithm: str) -> list[str]:
    return [section for other, sections in OWN_SECTIONS.items() if other != algorithm for section in sections]


def to_settings(config: Config) -> Settings:
    settings, unread = msgspec.to_builtins(config), unread_sections(config.algorithm)
    return {key: value for key, value in settings.items() if value is not None and key not in unread}


def to_toml(config: Config) -> str:
    return tomli_w.dumps(to_settings(config))


def flattened(config: Config) -> Iterator[tuple[str, Any]]:
    return dotted(msgspec.to_builtins(config))
