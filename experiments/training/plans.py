"""From a user's settings, and what a folder already holds, to a config that spells out every setting."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from agents.players.build import is_factory, split_name, weights_hash
from experiments.games import find_game
from experiments.training import config as configs
from experiments.training import run_folder
from experiments.training.config import Config, Settings, plain
from experiments.training.inputs import Inputs, is_gone
from experiments.training.job import Code, Job, load_players
from experiments.training.sweeps import dotted
from tabletop.core.game import Game
from tabletop.errors import InputError, brief, require
from tabletop.storage import folders

_MAY_CHANGE_ON_RESUMING = ("format_version", "minutes", "steps", "device", "threads", "network", "loss")
_PLAYERS = ("init", "against", "imitation.teacher", "league.opponents", "evaluation.opponents", "evaluation.held_out")


@dataclass(frozen=True)
class Plan:
    """One config, with a job for each of its seeds."""

    config: Config
    jobs: list[Job]
    inputs: Inputs


def stored_settings(folder: Path | None, resume: bool, allowed: Collection[str]) -> Settings:
    """Those of the run that a folder holds, if any."""
    if folder is None or folders.is_empty(folder):
        return {}
    if not (folder / run_folder.CONFIG).exists():
        raise InputError(f"{folder}: not empty, and not a run folder: choose another --out")
    if not resume:
        raise InputError(f"{folder}: already holds a run: add --resume to carry on with it, or choose another --out")
    return configs.read_settings(folder / run_folder.CONFIG, allowed=allowed)


def new_plan(game: str | Game, own: Settings, code: Code) -> Plan:
    name = game.name if isinstance(game, Game) else find_game(game, own["options"]).name if ":" in str(game) else game
    version = own.get("format_version", configs.CONFIG_FORMAT)
    base = configs.default_settings(str(name), own.get("algorithm", "ppo"), version)
    if isinstance(game, Game):  # its options stand, but for the reward that the recipe was made for
        base = configs.overlay({"options": plain(game.options)}, base)
    _check_game(str(name), own, "the config")
    settings = configs.overlay(base, own)
    made = find_game(game, settings["options"])
    return _plan(made, _spelt_out(made, settings, own, code), code, Inputs())


def resumed_plan(game: str | Game, own: Settings, code: Code, folder: Path, stored: Settings) -> Plan:
    """The stored config keeps its spelling of every path. What the user gives again must only have the same content."""
    before, runs = configs.make_config(stored, str(folder)), run_folder.runs_in(folder)
    inputs = Inputs(runs)
    if isinstance(game, Game):
        own = configs.overlay({"options": plain({key: game.options.get(key) for key in game.file_options})}, own)
    elif ":" not in str(game):
        _check_game(game, stored, "the run folder")
    made = find_game(game, _found_options(before.options, own["options"], inputs))
    for source, settings in (("the config", own), ("the run folder", stored)):
        _check_game(made.name, settings, source)
    now = _spelt_out(made, configs.overlay(stored, own), own, code)
    given, fingerprint = dict(dotted(own)), run_folder.fingerprint_of(runs)
    old, new = dict(configs.flattened(before)), dict(configs.flattened(now))
    for key in old | new:
        is_file = key.removeprefix("options.") in made.file_options
        if is_file and (fingerprint or key not in given):
            continue
        if not _is_same(key, old.get(key), new.get(key), inputs, is_file=is_file, is_given=key in given):
            raise InputError(f"{folder}: {_difference(key, old.get(key), new.get(key))}")
    if fingerprint and not (made := made.stored_as(fingerprint)):  # type: ignore[assignment]
        raise InputError(f"{folder}: the game's components or its deck are not those that this run began with")
    config = structs.replace(before, **{key: getattr(now, key) for key in _MAY_CHANGE_ON_RESUMING})
    return _plan(made, config, code, inputs, runs)


def _plan(game: Game, config: Config, code: Code, inputs: Inputs, runs: Sequence[Path] = ()) -> Plan:
    job = _with_stand_in(game, config, code, runs) if config.init else None
    if job is None:
        job = Job.prepare(game, config, code, inputs.find_player(config.init))
        inputs.note_players([config.init])
    players = load_players(job, inputs.find_player)
    inputs.note_players(players)
    inputs.note_files(
        {str(config.options[key]): game.options[key] for key in game.file_options if key in config.options}
    )
    for name in filter(is_factory, players):
        inputs.note_weights(name, weights_hash(players[name]))
    job = replace(job, players={name: None if is_factory(name) else player for name, player in players.items()})
    return Plan(config, [replace(job, config=structs.replace(config, seeds=(one,))) for one in config.seeds], inputs)


def _with_stand_in(game: Game, config: Config, code: Code, runs: Sequence[Path]) -> Job | None:
    """Once every seed has begun, only the shape of the start matters, and a run's own checkpoint has that."""
    if sum((run / run_folder.RESUME).exists() for run in runs) == len(config.seeds):
        with contextlib.suppress(InputError):
            return Job.prepare(
                game, config, code, f"{split_name(config.init)[0]}{run_folder.checkpoint(runs[0], 'last')}"
            )
    return None


def _spelt_out(game: Game, settings: Settings, own: Settings, code: Code) -> Config:
    for key in ("network", "loss"):
        if key in code:
            settings[key] = require("agents.networks.modules", "train").code_name(code[key])
        elif settings.get(key):
            raise InputError(f"a config cannot name code to run: give the {key} {brief(settings[key])} with --{key}")
    settings |= {"format_version": configs.CONFIG_FORMAT, "game": game.name, "options": plain(game.options)}
    config = configs.make_config(settings, "train")
    for section in configs.unread_sections(config.algorithm):
        if own.get(section):
            raise InputError(f"the algorithm {config.algorithm} does not read the settings under {section}")
    if not (config.evaluation.opponents or config.evaluation.held_out):
        raise InputError("evaluation.opponents and evaluation.held_out cannot both be empty")
    return config


def _check_game(name: str, settings: Settings, source: str) -> None:
    if settings.get("game", name) not in (name, ""):
        raise InputError(f"{source} is a config for {brief(settings['game'])}, not {brief(name)}")


def _found_options(stored: Settings, given: Settings, inputs: Inputs) -> Settings:
    """The game's options, with each file where it can be read now."""
    options = stored | given
    for key, path in stored.items():
        again = given.get(key)
        if isinstance(path, str) and (again is None or is_gone(path, str(again))):
            options[key] = inputs.find(path)
    return options


def _is_same(key: str, old: Any, new: Any, inputs: Inputs, *, is_file: bool, is_given: bool) -> bool:
    if key in ("network", "loss"):  # the same function is in `__main__` one day, and is imported the next
        return old.partition(":")[2] == new.partition(":")[2]
    if is_file:
        return bool(old) and inputs.is_same(old, new)
    if key not in _PLAYERS or not is_given or (key == "init" and old == new):  # a start is read only once
        return old == new or key in _MAY_CHANGE_ON_RESUMING
    olds, news = ([names] if isinstance(names, str) else names for names in (old, new))
    return len(olds) == len(news) and all(map(inputs.is_same_player, olds, news))


def _difference(key: str, old: Any, new: Any) -> str:
    if old == new:
        return f"{key} = {brief(old)} has changed since this run began: leave it out, and the run uses its own copy"
    return f"this run has {key} = {brief(old)}, not {brief(new)}"
