"""`tabletop compile`, tried on the manual's tiny game with a cache of its own."""

import errno
import os
import subprocess
import sys

import pytest

import experiments
from experiments.cli import main
from tabletop import InputError
from tabletop.compiled import cache
from tests.manual import ROOT

_USE = """
import experiments, pig
from tabletop import Batch

game = pig.game()
batch = Batch(game, 3, seed=0)
batch.step(batch.random_actions())
batch.restore(batch.to_dict())
tune = {"ppo": {"games": 4, "rollout_steps": 4}, "evaluation": {"games": 1}}
run = experiments.train(game, steps=1, tune=tune, out="run")
experiments.tournament(game, ["random", "heuristic", "mcts:2", "mcts:2:run", "sample:run", "greedy:run"], games=8)
"""


def _run(folder, *arguments):
    settings = os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done


def test_after_the_command_neither_training_nor_a_tournament_compiles(tmp_path, pig_source):
    (tmp_path / "pig.py").write_text(pig_source)
    done = _run(tmp_path, "-m", "experiments", "compile", "pig:game", "--workers", "2")
    assert done.stdout == "pig is compiled: rules, mcts, scripts, networks, ppo.\n"
    for subject in ("the batch (pig)", "mcts (pig)", "the scripted players (pig)", "a network's forward pass"):
        assert f"Compiling {subject}." in done.stderr
    assert "Compiling" not in _run(tmp_path, "-c", _USE).stderr


def test_a_game_with_hooks_also_gets_master_and_its_training():
    parts = ["rules", "master", "mcts", "scripts", "networks", "ppo", "td"]
    assert experiments.compile("noria", "noria", workers=1) == {"noria": parts}


def test_a_cache_that_cannot_be_written_is_an_error(tmp_path, pig_source, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "unsaved_pig.py").write_text(pig_source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(cache, "faults", [])
    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(InputError, match=r"No space left on device.*NUMBA_CACHE_DIR"):
        experiments.compile("unsaved_pig:game", workers=1)


@pytest.mark.parametrize(("arguments", "cause"), [("noira", "did you mean 'noria'"), ("--workers 0", "workers")])
def test_a_mistake_gets_one_line(arguments, cause, capsys):
    assert main(["compile", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
