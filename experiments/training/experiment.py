"""From flags and a config to a folder of runs: one for each seed, and for each combination of a sweep."""

import itertools
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from agents.players.build import find_code
from experiments.training import config as configs
from experiments.training import plans, run_folder, sweeps
from experiments.training.config import Settings
from experiments.training.job import Code, Job
from experiments.training.plans import Plan
from experiments.training.spread import spread
from tabletop.core.game import Game
from tabletop.errors import InputError, brief, require, whole_number
from tabletop.storage import folders
from tabletop.storage.files import PathLike, write_atomically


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
    replicas: int | None = None,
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
        workers: Processes that train the runs side by side.
        ray: Or the address of a Ray cluster that does.
        algorithm: `ppo`, the default, or `td`.
        network: A function from the game to a torch module, or its `module:factory`. The module turns observations
            into logits [rows, actions] and values [rows].
        loss: A function from an `agents.Minibatch` to the tensor to minimise, or its `module:function`.
        tune: Settings by dotted key, such as `{"ppo.clip": 0.1}`, laid over `config`.
        replicas: Processes that train each run together. Under `torchrun` they are the ones that it started.

    Returns:
        The run folder. With several seeds, it holds a run `seed-K` for each, and with a sweep, such a folder
        for each combination.

    Raises:
        InputError: A setting is wrong, or the folder holds something else.
    """
    if resume and out is None:
        raise InputError("--resume needs --out, the run folder to carry on with")
    workers, code = whole_number("workers", workers, 1, 1024), _find_code(network=network, loss=loss)
    group = require("experiments.training.replicas", "train").join_torchrun() if _is_launched(replicas) else None
    if group and group.rank:
        return require("experiments.training.replicas", "train").follow(group)
    flags: Settings = {"minutes": minutes, "steps": steps, "against": against, "init": init, "device": device}
    flags |= {"algorithm": algorithm, "seeds": None if seed is None else [seed], "options": options or {}}
    flags["replicas"] = group.size if group else replicas
    flags = configs.overlay(configs.from_mapping(tune or {}, "--tune"), configs.from_mapping(flags, "train"))
    own = configs.from_mapping(config, "config") if isinstance(config, Mapping) else {}
    allowed = [*configs.named_players(flags, "train"), *configs.named_players(own, "config")]
    if config is not None and not isinstance(config, Mapping):
        own = configs.anchored(configs.read_settings(config, allowed=allowed), Path(config).parent)
    folder = None if out is None else Path(out).expanduser()
    stored, own = plans.stored_settings(folder, resume, allowed), configs.overlay(own, flags)
    sweep = _sweep_config(folder, stored, own, flags)
    if sweep:
        planned = _plan_sweep(game, sweep, own, code, folder, allowed)
    else:
        planned = {"": _plan(game, own, code, folder, stored)}
    for job in (plan.jobs[0] for plan in planned.values()):
        _check(replace(job, tensorboard=tensorboard), workers, ray, is_launched=bool(group))
    folder = folder or _new_folder(next(iter(planned.values())).config.game)
    with folders.held(folder):
        plans.stored_settings(folder, resume, allowed)  # again, now that no other run can be writing
        if sweep:
            _write_config(folder, tomli_w.dumps(sweep))
        jobs = {place: job for name, plan in planned.items() for place, job in _lay_out(folder, name, plan).items()}
        jobs = {place: replace(job, tensorboard=tensorboard) for place, job in jobs.items()}
        spread(jobs, folder, workers=workers, ray=ray, group=group)
    return group.broadcast(folder) if group else folder


def _is_launched(replicas: int | None) -> bool:
    """Whether this is one of the processes that torchrun has started to train together."""
    size = os.environ.get("WORLD_SIZE", "1") if {"RANK", "MASTER_ADDR"} <= os.environ.keys() else "1"
    if size == "1" or replicas == 1 or (replicas is None and "TORCHELASTIC_RUN_ID" not in os.environ):
        return False
    if replicas is not None and str(replicas) != size:
        raise InputError(f"torchrun has started {size} processes in all, so --replicas cannot be {brief(replicas)}")
    return True


def _plan(game: str | Game, own: Settings, code: Code, folder: Path | None, stored: Settings) -> Plan:
    if folder and stored:
        return plans.resumed_plan(game, own, code, folder, stored)
    return plans.new_plan(game, own, code)


def _sweep_config(folder: Path | None, stored: Settings, own: Settings, flags: Settings) -> Settings:
    """What a sweep's folder keeps as its config, or nothing if there is no sweep. On resuming it may gain values."""
    before, now = stored.get("sweep", {}), own.get("sweep", {})
    if stored and not now.keys() <= before.keys():
        swept = f"a sweep over {', '.join(before)}" if before else "a run with no sweep"
        raise InputError(f"{folder}: holds {swept}, so it cannot sweep {', '.join(now)}: choose another --out")
    for key in (key for key, _ in sweeps.dotted(flags) if key in before | now):
        raise InputError(f"{key} is swept, so a flag cannot set it: change its values with --tune 'sweep.{key}=[...]'")
    return {"format_version": configs.CONFIG_FORMAT} | configs.overlay(stored, own) if before or now else {}


def _plan_sweep(
    game: str | Game, sweep: Settings, own: Settings, code: Code, folder: Path | None, allowed: list[str]
) -> dict[str, Plan]:
    planned = {}
    for name, values in sweeps.combinations(sweep["sweep"], len(sweep.get("seeds", [0]))).items():
        place = folder / name if folder else None
        stored = plans.stored_settings(place, True, allowed)
        given = {key: value for key, value in values.items() if not stored or key in own.get("sweep", {})}
        settings = configs.overlay(configs.without_sweep(own if stored else sweep), configs.nested(given))
        planned[name] = _plan(game, settings, code, place, stored)
    return planned


def _check(job: Job, workers: int, ray: str | None, *, is_launched: bool) -> None:
    if ray and job.config.replicas > 1:
        raise InputError("--ray spreads runs, and not the replicas of one: start those on many machines with torchrun")
    if is_launched and workers > 1:
        raise InputError("under torchrun every process trains the same run, so leave out --workers")
    if not ray:
        require("experiments.training.run", "train").check(job)


def _lay_out(folder: Path, combination: str, plan: Plan) -> dict[Path, Job]:
    """Make a config's folders, each with all that it needs to begin. Returns the job for each."""
    home = folder / combination
    is_lone = not combination and len(plan.jobs) == 1 and run_folder.runs_in(home) == [home]
    jobs = {home if is_lone else home / f"seed-{job.seed}": replace(job, combination=combination) for job in plan.jobs}
    _write_config(home, configs.to_toml(plan.config))
    for place, job in jobs.items():
        _write_config(place, configs.to_toml(job.config))
        plan.inputs.keep(place)
    return jobs


def _write_config(folder: Path, text: str) -> None:
    folder.mkdir(exist_ok=True)
    path = folder / run_folder.CONFIG
    if not path.exists() or path.read_bytes() != text.encode():
        write_atomically(path, text)


def _find_code(**given: Callable[..., Any] | str | None) -> Code:
    code = {key: find_code(one) if isinstance(one, str) else one for key, one in given.items() if one is not None}
    for key, function in code.items():
        if not callable(function) or (hasattr(function, "state_dict") and not isinstance(function, type)):
            raise InputError(f"{key} must be a function, or a class to call, not {brief(function)}")
    return code


def _new_folder(game: str) -> Path:
    stem = f"{game}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (Path("runs", stem + (f"-{count}" if count else "")) for count in itertools.count())
    return next(name for name in names if not name.exists())
