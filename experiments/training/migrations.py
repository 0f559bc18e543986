"""Opening what earlier releases wrote in a run folder. The rest of the code knows only today's forms."""

import contextlib
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from agents.networks.checkpoints import CHECKPOINT_FORMAT
from agents.networks.tensors import Tensors, read_tensors, under, within
from agents.players.spec import Checkpoint, Master, parse
from experiments.training import run_folder
from experiments.training.config import Config, Settings, without
from experiments.training.inputs import Inputs
from experiments.training.keys import as_list
from tabletop.errors import InputError, InputWarning

# A run spelt out all of these. A config that a person wrote keeps its keys, and gets today's defaults for the rest.
_SIGNS_OF_A_RUN = {"game", "seeds", "init", "against", "device", "threads", "league.snapshots", "evaluation.every"}

# What a run did before each of these keys was added.
_BEFORE_THE_KEY = {"champion": 1, "evaluation.held_out": [], "evaluation.sample": False, "evaluation.start": False}
_BEFORE_PPOS_KEY = {
    "ppo.normalise_value": False,
    "ppo.averaging": 0.0,
    "ppo.magnet": 0.0,
    "tastes.terms": [],
    "tastes.own_score": "",
    "reward.critic": "",
    "imitation.epochs": 1,
    "league.partners": 0.0,
}
_PLAYERS = ("against", "imitation.teacher", "league.opponents", "evaluation.opponents", "evaluation.held_out")


def migrated(config: Config) -> Config:
    """A config that says what its run did. Up to version 2, a run stored some settings that it then overruled."""
    if config.version >= 3 or not config.settings.keys() >= _SIGNS_OF_A_RUN:
        return config
    settings = _BEFORE_THE_KEY | config.settings
    if settings.get("algorithm") == "td":
        ignored = [key for key in settings if key.startswith(("reward.", "league.")) and key != "league.snapshots"]
        settings = without(settings, ignored)
    else:
        settings = _as_ppo_ran(_BEFORE_PPOS_KEY | settings)
    if config.file:
        settings = _with_folders_as_paths(settings, config.file.parent)
    return replace(config, settings=settings, as_written=config.settings)


def _as_ppo_ran(settings: Settings) -> Settings:
    if settings["init"]:
        settings = without(settings, ["ppo.hidden"]) | {"imitation.until": 0.0}  # the start gave the layers
    if settings["against"]:
        settings |= {
            "league.opponents": [settings["against"]],
            "league.self_play": 0.0,
            "league.past_selves": 0,
            "league.alone": 1.0,
            "tastes.share": 0.0,
            "evaluation.opponents": [settings["against"]],
            "evaluation.held_out": [],
        }
    if settings["reward.critic"]:
        settings["reward.win_bonus"] = 0.0
    return settings


def _with_folders_as_paths(settings: Settings, folder: Path) -> Settings:
    """A run folder that was called `master`, or by another of our words, used to take the word's place."""
    inputs = Inputs(run_folder.runs_in(folder))

    def spelt(name: Any) -> Any:
        return str(Checkpoint(name)) if isinstance(name, str) and inputs.has_copy(name) else name

    for key in settings.keys() & {"init", "reward.critic", *_PLAYERS}:
        value = settings[key]
        settings[key] = [spelt(name) for name in value] if isinstance(value, list) else spelt(value)
    return settings


def to_resume(config: Config, folder: Path) -> Config:
    """The config of a run folder, whose start may be gone."""
    config = migrated(config)
    if not config.as_written:
        return config
    _warn_of_the_new_master(config.settings, folder)
    if "ppo.hidden" in config.as_written and "ppo.hidden" not in config.settings:
        with contextlib.suppress(InputError, KeyError, TypeError):  # a run that has not begun has its start
            _, header = read_tensors(run_folder.checkpoint(run_folder.runs_in(folder)[0], "last"), CHECKPOINT_FORMAT)
            return replace(config, settings=config.settings | {"ppo.hidden": header["network"]["sizes"][1:-1]})
    return config


def _warn_of_the_new_master(settings: Settings, folder: Path) -> None:
    if not settings.get("imitation.until"):
        settings = without(settings, ["imitation.teacher"])
    names = {name for key in _PLAYERS for name in as_list(settings.get(key, [])) if isinstance(name, str)}
    for name in sorted(names):
        spec = parse(name)
        if isinstance(spec, Master) and spec.width > 1:
            message = f"{folder} began with an earlier {name}, and carries on with this release's stronger search"
            warnings.warn(message, InputWarning, stacklevel=1)


def without_overruled(config: Config, stored: Config) -> Config:
    """A job script gives the same settings each time. Those that the stored run overruled are no change to it."""
    overruled = [
        key
        for key, value in stored.as_written.items()
        if config.settings.get(key) == value and (key not in _PLAYERS or stored.settings.get(key) != value)
    ]
    kept = {"algorithm", "network", "loss", "minutes", "steps", "init", "reward.critic"}
    overruled = [key for key in overruled if key not in kept and not key.startswith("options.")]
    return replace(config, settings=without(config.settings, overruled))


def state_of_version_1(tensors: Tensors, header: dict[str, Any]) -> dict[str, Any]:
    """A resume file kept the learner's arrays at its top, and its other data in the header."""
    best = within("best", tensors)
    data = dict(header["learner"])
    learner = without(tensors, under("best", best)) | {"updates": 0}
    others = data.pop("replicas", [])
    for replica in (data, *others):
        for opponent in replica.get("league", []):
            opponent["is_past_self"] = True  # if it has weights in the file at all
    for rank, other in enumerate(others, 1):
        learner |= under(f"replica-{rank}", other)
    return {"learner": learner | data, "best": best}
