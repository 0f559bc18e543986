"""From flags and a config to a job for each seed."""

import itertools
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from experiments.games import find_game
from experiments.training import config as configs
from experiments.training.config import Config, Settings
from experiments.training.job import Job
from experiments.training.run_folder import CONFIG
from tabletop.core.game import Game
from tabletop.errors import InputError, brief, require, whole_number
from tabletop.storage import folders
from tabletop.storage.files import PathLike, write_atomically

_MAY_CHANGE_ON_RESUMING = ("minutes", "steps", "device", "threads")


def train(
    game: str | Game,
    *,
    options: Mapping[str, Any] | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    config: PathLike | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    against: PathLike | None = None,
    init: PathLike | None = None,
    device: str | None = None,
    tensorboard: bool = False,
    workers: int = 1,
    ray: str | None = None,
) -> Path:
    """Train a player, and return its run folder. With several seeds, the folder holds a run `seed-K` for each."""
    if resume and out is None:
        raise InputError("--resume needs --out, the run folder to carry on with")
    workers = whole_number("workers", workers, 1, 1024)
    flags = {"minutes": minutes, "steps": steps, "against": against, "init": init, "device": device}
    flags |= {"seeds": None if seed is None else [seed], "options": _plain(options or {})}  # type: ignore[dict-item]
    folder = None if out is None else Path(out).expanduser()
    stored = _stored_settings(folder, resume, _plain(flags).get("against"))
    table, settings = _settle(game, stored, config, _plain(flags))
    if stored:
        _check_same_run(folder, configs.make_config(stored, str(folder)), settings)
    jobs = [Job.prepare(table, msgspec.structs.replace(settings, seeds=(one,)), tensorboard) for one in settings.seeds]
    if not ray:
        require("experiments.training.run", "train").check(jobs[0])
    folder = folder or _new_folder(table.name)
    with folders.held(folder):
        _stored_settings(folder, resume, settings.against)  # again, now that no other run can be writing
        write_atomically(folder / CONFIG, configs.to_toml(settings))
        places = [folder] if len(jobs) == 1 else [folder / f"seed-{job.seed}" for job in jobs]
        if ray or min(workers, len(jobs)) > 1:
            from experiments.training.spread import spread

            spread(jobs, places, workers=workers, ray=ray)
        else:
            _run_in_turn(jobs, places, folder)
    return folder


def _run_in_turn(jobs: list[Job], places: list[Path], held: Path) -> None:
    from experiments.training.run import Run

    for job, place in zip(jobs, places, strict=True):
        if place == held:
            Run(job, place).carry_on()
        else:
            with folders.held(place):
                Run(job, place).carry_on()


def _plain(values: Mapping[str, Any]) -> Settings:
    """The values that were given, with paths as text."""
    given = {key: value for key, value in values.items() if value is not None}
    return {key: os.fspath(value) if isinstance(value, os.PathLike) else value for key, value in given.items()}


def _stored_settings(folder: Path | None, resume: bool, against: str | None) -> Settings | None:
    if folder is None or folders.is_empty(folder):
        return None
    if not (folder / CONFIG).exists():
        raise InputError(f"{folder}: not empty, and not a run folder: choose another --out")
    if not resume:
        raise InputError(f"{folder}: already holds a run: add --resume to carry on with it, or choose another --out")
    return configs.read_settings(folder / CONFIG, allowed_code=against)


def _settle(game: str | Game, stored: Settings | None, path: PathLike | None, flags: Settings) -> tuple[Game, Config]:
    """The game, and a config that spells out every setting."""
    own: Settings = {}
    if path is not None:
        own = configs.anchored(configs.read_settings(path, allowed_code=flags.get("against")), Path(path).parent)
    name = game.name if isinstance(game, Game) else find_game(game, flags["options"]).name if ":" in str(game) else game
    for source, settings in ((path, own), ("the run folder", stored or {})):
        if settings.get("game", name) not in (name, ""):
            raise InputError(f"{source}: a config for {brief(settings['game'])}, not {brief(name)}")
    base = stored or configs.default_settings(str(name))
    if isinstance(game, Game):  # its options stand, but for the reward that the recipe was made for
        kept = {key: value for key, value in game.options.items() if key not in base.get("options", {})}
        base = configs.overlay(base, {"options": _plain(kept)})
    settings = configs.overlay(configs.overlay(base, own), flags)
    table = find_game(game, settings["options"])
    return table, configs.make_config(settings | {"game": table.name, "options": _plain(table.options)}, "train")


def _check_same_run(folder: Path | None, stored: Config, config: Config) -> None:
    before, now = dict(configs.flattened(stored)), dict(configs.flattened(config))
    for key in before | now:
        if key not in _MAY_CHANGE_ON_RESUMING and before.get(key) != now.get(key):
            raise InputError(f"{folder}: this run has {key} = {brief(before.get(key))}, not {brief(now.get(key))}")


def _new_folder(game: str) -> Path:
    stem = f"{game}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (Path("runs", stem + (f"-{count}" if count else "")) for count in itertools.count())
    return next(name for name in names if not name.exists())
