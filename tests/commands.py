"""Running the manual's shell commands, at tiny sizes."""

import io
import re
import runpy
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import numpy as np

import agents
import noria_env
from experiments import cli
from noria_env.storage.components import SHIPPED_COMPONENTS
from tests.manual import ROOT, saved_file

# These install, or run the tests or the scripts, which have tests of their own.
NOT_RUN = re.compile(r"pip |python -m venv |mkdocs |pytest |scripts/|\.ci/run|ray ")
_TINY_PPO = ["ppo.games=4", "ppo.rollout_steps=4"]
_TINY = {"ppo": _TINY_PPO, "td": ["td.games=1", "td.width=1"], "expert:Apprentice": ["apprentice.games=1"]}
_MODULE_FLAGS = {
    "experiments.sb3_self_play": ["--steps=1", "--games=4"],
    "tests.soak": ["--steps=2000"],
}


def lay_out_a_users_files(folder):
    """What the pages expect a reader to have by then, or to bring."""
    shutil.copytree(ROOT / "experiments/configs", folder / "experiments/configs")
    shutil.copy(SHIPPED_COMPONENTS, folder / "my-box.toml")
    shutil.copy(ROOT / "wavelength_env/deck.csv", folder / "my-deck.csv")
    (folder / "pig.py").write_text(saved_file("new-game.md", "pig.py"))


def run(line, monkeypatch):
    """The exit status of one line of a shell block."""
    program, *words = shlex.split(line, comments=True)
    if program == "python":
        return _run_module(words[1], words[2:], monkeypatch)
    assert program == "tabletop", line
    command = words[0]
    if command == "serve":
        _make_a_run(words)
        monkeypatch.setattr("uvicorn.Server.run", lambda *_, **__: None)
        monkeypatch.setattr("experiments.playing.web.warm_up.WarmUp.start", lambda _: None)
        monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\n" * 3 + "quit\n"))
    return cli.main(_tiny(command, words))


def _tiny(command, words):
    if command == "train":
        return _tiny_training(words)
    if command == "tournament":
        return [*words, f"--games={_few_games(words)}"]
    extra = {
        "bench": ["--rounds=1", "--seconds=0.001", "--no-training"],
        "serve": ["--port=0"],
        "check": ["--games=2"],
    }
    return [word for word in words if word not in ("--peers", "--workers")] + extra.get(command, [])


def _few_games(words):
    """Enough for every player to have a deal. A command that grows a folder must still ask for more."""
    if "wavelength" in words:
        return 12 * min(max(int(_value(words, "--games", 0)) // 50, 1), 8)
    return 8


def _tiny_training(words):
    for flag in ("--minutes", "--steps", "--workers", "--replicas", "--device"):
        if flag in words:
            del words[words.index(flag) : words.index(flag) + 2]
    config = tomllib.loads(Path(_value(words, "--config")).read_text()) if "--config" in words else {}
    tunes = [*_TINY[_value(words, "--algorithm", config.get("algorithm", "ppo"))], "evaluation.games=1"]
    if words[1] == "noria" and "--against" not in words:
        tunes.append("evaluation.held_out=[random]")
    return [*words, "--steps=1", *(f"--tune={tune}" for tune in tunes)]


def _value(words, flag, default=None):
    return words[words.index(flag) + 1] if flag in words else default


def _make_a_run(words):
    """The page on playing has its reader bring one."""
    if "runs/mine" in words and not Path("runs/mine").exists():
        game = noria_env.game()
        network = agents.Network.untrained([game.observation_size, game.num_actions + 1], np.random.default_rng(0))
        Path("runs/mine").mkdir(parents=True)
        agents.save_checkpoint("runs/mine/best.safetensors", network, game)


def _run_module(module, arguments, monkeypatch):
    monkeypatch.setattr(sys, "argv", [module, *arguments, *_MODULE_FLAGS.get(module, [])])
    monkeypatch.delitem(sys.modules, module, raising=False)
    try:
        runpy.run_module(module, run_name="__main__")
    except SystemExit as stopped:
        return stopped.code or 0
    return 0
