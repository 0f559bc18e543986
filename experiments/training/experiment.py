"""From flags and a config to a job for each seed."""

import itertools
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from agents.names import find_code
from experiments.games import find_game
from experiments.training import config as configs
from experiments.training.config import Config, Settings, plain
from experiments.training.job import Code, Job
from experiments.training.run_folder import CONFIG
from tabletop.core.game import Game
from tabletop.errors import InputError, brief, require, whole_number
from tabletop.storage import folders
from tabletop.storage.files import PathLike, write_atomically

_MAY_CHANGE_ON_RESUMING = ("format_version", "minutes", "steps", "device", "threads")


def train(
    game: str | Game,
    *,
    options: Mapping[str, Any] | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    config: PathLike | Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    against: PathLike | None = None,
    init: PathLike | None = None,
    device: str | None = None,
    tensorboard: bool = False,
    workers: int = 1,
    ray: str | None = None,
    algorithm: str | None = None,
    network: Callable[..., Any] | str | None = None,
    loss: Callable[..., Any] | str | None = None,
    tune: Mapping[str, Any] | None = None,
) -> Path:
    """Train a player.

    Args:
        game: A game, its name, or `module:factory`.
        options: The game's options.
        minutes: How long to train, from the end of compilation.
        steps: Or how many decisions to train on, which repeats exactly.
        seed: In place of the config's seeds.
        config: The settings that differ from the game's recipe: a TOML file, or a dictionary of the same shape.
        out: The run folder. By default it is a new one in `runs/`.
        resume: Carry on with the run in `out`, or start it.
        against: Train a best response to this player.
        init: Start from `champion`, a run folder or a checkpoint.
        device: `auto`, `cpu`, `cuda`, `mps` and so on.
        tensorboard: Also log for TensorBoard.
        workers: Processes that train the seeds side by side.
        ray: Or the address of a Ray cluster that does.
        algorithm: `ppo`, the default, or `td`.
        network: A function from the game to a torch module, or its `module:factory`. The module turns observations
            into logits [rows, actions] and values [rows].
        loss: A function from an `agents.Minibatch` to the tensor to minimise, or its `module:function`.
        tune: Settings by dotted key, such as `{"ppo.clip": 0.1}`, laid over `config`.

    Returns:
        The run folder. With several seeds, it holds a run `seed-K` for each.

    Raises:
        InputError: A setting is wrong, or the folder holds something else.
    """
    if resume and out is None:
        raise InputError("--resume needs --out, the run folder to carry on with")
    workers, code = whole_number("workers", workers, 1, 1024), _find_code(network=network, loss=loss)
    flags = {"minutes": minutes, "steps": steps, "against": against, "init": init, "device": device}
    flags |= {"algorithm": algorithm, "seeds": None if seed is None else [seed], "options": options or {}}  # type: ignore[dict-item]
    flags = configs.overlay(configs.from_mapping(tune or {}, "--tune"), configs.from_mapping(flags, "train"))
    own = configs.from_mapping(config, "config") if isinstance(config, Mapping) else {}
    allowed = [*configs.named_players(flags, "train"), *configs.named_players(own, "config")]
    if config is not None and not isinstance(config, Mapping):
        own = configs.anchored(configs.read_settings(config, allowed=allowed), Path(config).parent)
    folder = None if out is None else Path(out).expanduser()
    stored = _stored_settings(folder, resume, allowed)
    table, settings = _settle(game, stored, configs.overlay(own, flags), code)
    if stored:
        _check_same_run(folder, configs.make_config(stored, str(folder)), settings)
    jobs = [Job.prepare(table, replace(settings, seeds=(one,)), tensorboard, code) for one in settings.seeds]
    if not ray:
        require("experiments.training.run", "train").check(jobs[0])
    folder = folder or _new_folder(table.name)
    with folders.held(folder):
        _stored_settings(folder, resume, allowed)  # again, now that no other run can be writing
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


def _find_code(**given: Callable[..., Any] | str | None) -> Code:
    code = {key: find_code(one) if isinstance(one, str) else one for key, one in given.items() if one is not None}
    for key, function in code.items():
        if not callable(function) or (hasattr(function, "state_dict") and not isinstance(function, type)):
            raise InputError(f"{key} must be a function, or a class to call, not {brief(function)}")
    return code


def _stored_settings(folder: Path | None, resume: bool, allowed: list[str]) -> Settings | None:
    if folder is None or folders.is_empty(folder):
        return None
    if not (folder / CONFIG).exists():
        raise InputError(f"{folder}: not empty, and not a run folder: choose another --out")
    if not resume:
        raise InputError(f"{folder}: already holds a run: add --resume to carry on with it, or choose another --out")
    return configs.read_settings(folder / CONFIG, allowed=allowed)


def _settle(game: str | Game, stored: Settings | None, own: Settings, code: Code) -> tuple[Game, Config]:
    """The game, and a config that spells out every setting."""
    name = game.name if isinstance(game, Game) else find_game(game, own["options"]).name if ":" in str(game) else game
    for source, settings in (("the config", own), ("the run folder", stored or {})):
        if settings.get("game", name) not in (name, ""):
            raise InputError(f"{source} is a config for {brief(settings['game'])}, not {brief(name)}")
    version = own.get("format_version", configs.CONFIG_FORMAT)
    base = stored or configs.default_settings(str(name), own.get("algorithm", "ppo"), version)
    if isinstance(game, Game):  # its options stand, but for the reward that the recipe was made for
        kept = {key: value for key, value in game.options.items() if key not in base.get("options", {})}
        base = configs.overlay(base, {"options": plain(kept)})
    settings = configs.overlay(base, own)
    for key in ("network", "loss"):
        if key in code:
            settings[key] = require("agents.modules", "train").code_name(code[key])
        elif settings.get(key):
            raise InputError(f"a config cannot name code to run: give the {key} {brief(settings[key])} with --{key}")
    table = find_game(game, settings["options"])
    settings |= {"format_version": configs.CONFIG_FORMAT, "game": table.name, "options": plain(table.options)}
    config = configs.make_config(settings, "train")
    for section in configs.unread_sections(config.algorithm):
        if own.get(section):
            raise InputError(f"the algorithm {config.algorithm} does not read the settings under {section}")
    if not (config.evaluation.opponents or config.evaluation.held_out):
        raise InputError("evaluation.opponents and evaluation.held_out cannot both be empty")
    return table, config


def _check_same_run(folder: Path | None, stored: Config, config: Config) -> None:
    before, now = dict(configs.flattened(stored)), dict(configs.flattened(config))
    for key in ("network", "loss"):  # the same function is in `__main__` one day, and is imported the next
        before[key], now[key] = before[key].partition(":")[2], now[key].partition(":")[2]
    for key in before | now:
        if key not in _MAY_CHANGE_ON_RESUMING and before.get(key) != now.get(key):
            raise InputError(f"{folder}: this run has {key} = {brief(before.get(key))}, not {brief(now.get(key))}")


def _new_folder(game: str) -> Path:
    stem = f"{game}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (Path("runs", stem + (f"-{count}" if count else "")) for count in itertools.count())
    return next(name for name in names if not name.exists())
