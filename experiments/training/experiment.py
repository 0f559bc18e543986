"""From flags and a config to a folder of runs: one for each seed, and for each combination of a sweep."""

import itertools
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs

from agents.language.models import with_models
from agents.learning.replicas import Replicas
from experiments.training import algorithms, migrations, run_folder, sweeps
from experiments.training.config import Config, from_mapping, read_config, to_toml
from experiments.training.following import OnMetrics
from experiments.training.job import Job
from experiments.training.request import Code, Request
from experiments.training.resolve import Plan, new_plan
from experiments.training.resuming import is_same_code, resumed_plan
from tabletop.core.code import code_name, find_code
from tabletop.core.game import Game
from tabletop.errors import InputError, brief, require, whole_number
from tabletop.storage import folders
from tabletop.storage.files import PathLike, write_atomically


@with_models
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
    algorithm: type | str | None = None,
    network: Callable[..., Any] | str | None = None,
    loss: Callable[..., Any] | str | None = None,
    tune: Mapping[str, Any] | None = None,
    replicas: int | None = None,
    on_metrics: OnMetrics | None = None,
    models: PathLike | None = None,
) -> Path:
    """Train a player.

    Args:
        game: A game, its name, or `module:factory`. The options that a game was made with stand.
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
        algorithm: `ppo`, the default, `td`, or your own `agents.Algorithm`, as its class or as `module:Class`.
        network: A function from the game to a torch module, or its `module:factory`. The module turns observations
            into logits [rows, actions] and values [rows].
        loss: A function from an `agents.Minibatch` to the tensor to minimise, or its `module:function`.
        tune: Settings by dotted key, such as `{"ppo.clip": 0.1}`, laid over `config`.
        replicas: Processes that train each run together. Under `torchrun` they are the ones that it started.
        on_metrics: Is called in this process with each row of the log, as a dictionary. Where there are several
            runs, a row also has its `seed` and, in a sweep, its `combination`.
        models: A file with the server, key, system prompt and sampling of each `llm:NAME`.

    Returns:
        The run folder. With several seeds, it holds a run `seed-K` for each, and with a sweep, such a folder
        for each combination.

    Raises:
        InputError: A setting is wrong or would have no effect, or the folder holds something else.
    """
    if resume and out is None:
        raise InputError("--resume needs --out, the run folder to carry on with")
    if not (on_metrics is None or callable(on_metrics)):
        raise InputError(f"on_metrics must be a function, not {brief(on_metrics)}")
    workers = whole_number("workers", workers, 1, 1024)
    require("torch", "train")
    from experiments.training.launch import launch
    from experiments.training.learner import try_out
    from experiments.training.replicas import follow, join_torchrun

    code = _find_code(algorithm=algorithm, network=network, loss=loss)
    group = join_torchrun() if _is_under_torchrun(replicas) else None
    if group and group.rank:
        return follow(group)

    flags = {
        "minutes": minutes,
        "steps": steps,
        "seeds": None if seed is None else [seed],
        "against": against,
        "init": init,
        "device": device,
        "algorithm": algorithm,
        "replicas": group.size if group else replicas,
        "options": options,
    }
    flags |= {key: code_name(function) for key, function in code.items()}
    configs = [*_configs(game, config), from_mapping(tune or {}, "--tune"), from_mapping(flags, "train")]
    folder = None if out is None else Path(out).expanduser()
    stored = run_folder.stored_config(folder, resume)
    sweep = sweeps.find_sweep(configs, stored)
    plans = _plan_sweep(game, sweep, code, folder) if sweep else {"": _plan(game, configs, code, folder, stored)}
    _refuse_ignored(plans, sweep)
    for plan in plans.values():
        _check_spread(plan.job, workers, ray, group)
        to_toml(plan.keys.in_effect(plan.job.spec))
        try_out(replace(plan.job, tensorboard=tensorboard, device="cpu" if ray else plan.job.device))

    folder = folder or _new_folder(plan.job.game.name)
    with folders.held(folder):
        run_folder.stored_config(folder, resume)  # again, now that no other run can be writing
        if sweep:
            _write_config(folder, to_toml(sweep.settings_to_store(plan.keys)))
        jobs: dict[Path, Job] = {}
        for combination, plan in plans.items():
            job = replace(plan.job, combination=combination, tensorboard=tensorboard)
            jobs |= _lay_out(folder / combination, replace(plan, job=job))
        launch(jobs, folder, workers=workers, ray=ray, group=group, on_metrics=on_metrics)
    return group.broadcast(folder) if group else folder


def _find_code(**given: Callable[..., Any] | str | None) -> Code:
    """The user's own, by key. A built-in algorithm's name is no code of theirs."""
    code = {}
    for key, value in given.items():
        is_a_word = key == "algorithm" and isinstance(value, str) and ":" not in value
        if value is None or is_a_word:
            continue
        function = find_code(value) if isinstance(value, str) else value
        is_an_instance = hasattr(function, "state_dict") and not isinstance(function, type)
        if key == "algorithm":
            algorithms.check_class(function)
        elif is_an_instance or not callable(function):
            raise InputError(f"{key} must be a function, or a class to call, not {brief(function)}")
        code[key] = function
    return code


def _is_under_torchrun(replicas: int | None) -> bool:
    """Whether this is one of the processes that torchrun has started to train together."""
    if not {"RANK", "MASTER_ADDR"} <= os.environ.keys():
        return False
    size = os.environ.get("WORLD_SIZE", "1")
    if size == "1" or replicas == 1:
        return False
    if replicas is None:
        return "TORCHELASTIC_RUN_ID" in os.environ
    if str(replicas) != size:
        raise InputError(f"torchrun has started {size} processes in all, so --replicas cannot be {brief(replicas)}")
    return True


def _configs(game: str | Game, config: PathLike | Mapping[str, Any] | None) -> list[Config]:
    """What lies under the flags: the config, and over it the options that a game was made with."""
    configs = []
    if isinstance(config, Mapping):
        configs.append(from_mapping(config, "config"))
    elif config is not None:
        configs.append(migrations.migrated(read_config(config)))
    if isinstance(game, Game):
        configs.append(from_mapping({"options": game.given_options}, "the game"))
    return configs


def _plan(game: str | Game, configs: list[Config], code: Code, folder: Path | None, stored: Config | None) -> Plan:
    if not (folder and stored):
        return new_plan(Request(game, configs, code))
    stored = migrations.to_resume(stored, folder)
    configs = [migrations.without_overruled(config, stored) for config in configs]
    before = stored.settings.get("algorithm", "ppo")
    for config in configs:
        now = config.settings.get("algorithm", before)
        if not is_same_code(str(before), str(now)):
            raise InputError(f"{folder}: this run has algorithm = {brief(before)}, not {brief(now)}")
    return resumed_plan(Request(game, configs, code, stored), stored, folder)


def _plan_sweep(game: str | Game, sweep: sweeps.Sweep, code: Code, folder: Path | None) -> dict[str, Plan]:
    plans = {}
    for name, values in sweep.combinations().items():
        place = folder / name if folder else None
        stored = run_folder.stored_config(place, resume=True)
        plans[name] = _plan(game, sweep.configs_of(values, is_new=not stored), code, place, stored)
    return plans


def _refuse_ignored(plans: dict[str, Plan], sweep: sweeps.Sweep | None) -> None:
    """A setting that the combinations of a sweep share need only take effect in one of them."""
    for plan in plans.values():
        for key, reason in plan.ignored.items():
            is_swept = sweep and key in sweep.values
            if is_swept or all(key in other.ignored for other in plans.values()):
                raise InputError(f"{key} would have no effect, because {reason}: leave it out")


def _check_spread(job: Job, workers: int, ray: str | None, group: Replicas | None) -> None:
    if ray and job.spec.replicas > 1:
        raise InputError("--ray spreads runs, and not the replicas of one: start those on many machines with torchrun")
    if group and workers > 1:
        raise InputError("under torchrun every process trains the same run, so leave out --workers")


def _lay_out(home: Path, plan: Plan) -> dict[Path, Job]:
    """Make a spec's folders, each with all that it needs to begin. Returns the job for each."""
    spec = plan.job.spec
    is_lone = not plan.job.combination and len(spec.seeds) == 1 and run_folder.runs_in(home) == [home]
    jobs = {}
    for seed in spec.seeds:
        place = home if is_lone else home / f"seed-{seed}"
        jobs[place] = replace(plan.job, spec=structs.replace(spec, seeds=(seed,)))
    for place, job in ({home: plan.job} | jobs).items():
        if not (plan.is_stored and (place / run_folder.CONFIG).exists()):
            _write_config(place, to_toml(plan.keys.in_effect(job.spec)))
    for place in jobs:
        plan.inputs.keep(place)
    return jobs


def _write_config(folder: Path, text: str) -> None:
    folder.mkdir(exist_ok=True)
    path = folder / run_folder.CONFIG
    if not path.exists() or path.read_bytes() != text.encode():
        write_atomically(path, text)


def _new_folder(game: str) -> Path:
    stem = f"{game}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = itertools.chain([stem], (f"{stem}-{count}" for count in itertools.count(1)))
    return next(Path("runs", name) for name in names if not Path("runs", name).exists())
