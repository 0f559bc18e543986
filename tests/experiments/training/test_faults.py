import errno
import itertools
import os
import signal
import subprocess
import sys
import time

import pytest

import experiments
from experiments.training import loop as run_module
from experiments.training.run_folder import read_metrics
from tabletop import InputError
from tabletop.core import watchdog
from tabletop.core.players import RandomPlayer
from tabletop.storage import folders
from tests.experiments.training.runs import TINY, assert_same_run, contents, interrupt_each_update, tiny_config, train


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train(tmp_path_factory.mktemp("unbroken"))


def test_ctrl_c_after_every_update_ends_on_the_same_weights(tmp_path, monkeypatch, unbroken):
    interrupt_each_update(monkeypatch)
    for _ in read_metrics(unbroken)[1:]:
        with pytest.raises(KeyboardInterrupt, match="saved at step"):
            train(tmp_path, resume=True)
    assert_same_run(train(tmp_path, resume=True), unbroken)


def test_noria_resumes_with_its_league_and_running_games(tmp_path, monkeypatch):
    config = tiny_config(
        tmp_path, TINY.replace("own_score", "score_lead").replace("games = 20", "games = 1\nheld_out = ['random']")
    )
    settings = {"config": config, "steps": 600, "resume": True}
    whole = experiments.train("noria", out=tmp_path / "whole", **settings)
    interrupt_each_update(monkeypatch)
    for _ in read_metrics(whole)[1:]:
        with pytest.raises(KeyboardInterrupt):
            experiments.train("noria", out=tmp_path / "broken", **settings)
    assert_same_run(tmp_path / "broken", whole)


@pytest.mark.parametrize("writes", [0, 2, 9, 24, 25, 26])
def test_a_full_disk_leaves_a_run_that_resumes(tmp_path, monkeypatch, unbroken, writes):
    counter = itertools.count()

    def fsync(_):
        if next(counter) >= writes:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(run_module, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(run_module, "_WORK_BETWEEN_SAVES", 0)
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(OSError, match="No space left"):
            train(tmp_path)
    assert_same_run(train(tmp_path, resume=True), unbroken)


def test_a_run_killed_in_mid_write_ends_on_the_same_weights(tmp_path, unbroken):
    program = """if True:
        import itertools, os, sys
        from experiments import cli
        from experiments.training import loop as run
        run._SECONDS_BETWEEN_SAVES, run._WORK_BETWEEN_SAVES, writes = 0, 0, itertools.count()
        os.fsync = lambda file: next(writes) < 40 or os.ftruncate(file, 10) or os.kill(os.getpid(), 9)
        cli.main(sys.argv[1:])
    """
    arguments = ["train", "wavelength", "--config", tiny_config(tmp_path), "--out", tmp_path / "run"]
    assert subprocess.run([sys.executable, "-c", program, *arguments], check=False).returncode == -signal.SIGKILL
    assert list(tmp_path.rglob("*.partial"))
    assert_same_run(train(tmp_path, resume=True), unbroken)


def test_resuming_a_finished_run_changes_nothing(unbroken):
    before = contents(unbroken)
    assert experiments.train("wavelength", out=unbroken, resume=True) == unbroken
    assert contents(unbroken) == before


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "already holds a run"),
        ({"resume": True, "seed": 1}, "has seeds"),
        ({"resume": True, "options": {"num_players": 6}}, "options.num_players = 4, not 6"),
    ],
)
def test_an_existing_run_is_never_overwritten(unbroken, settings, cause):
    before = contents(unbroken)
    with pytest.raises(InputError, match=cause):
        experiments.train("wavelength", out=unbroken, **settings)
    assert contents(unbroken) == before


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "thesis.tex").touch()
    with pytest.raises(InputError, match="not a run folder"):
        train(tmp_path, resume=True)
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["thesis.tex"]


def test_two_runs_cannot_share_a_folder(tmp_path):
    with folders.held(tmp_path / "run"), pytest.raises(InputError, match="in use by another run"):
        train(tmp_path, resume=True)


def test_checkpoints_outlive_a_damaged_or_missing_resume_file(tmp_path):
    run = train(tmp_path, steps=300)
    before = contents(run / "checkpoints")
    (run / "resume.safetensors").write_bytes((run / "resume.safetensors").read_bytes()[:-1])
    with pytest.raises(InputError, match="cut short"):
        train(tmp_path, resume=True)
    (run / "resume.safetensors").unlink()
    with pytest.raises(InputError, match="--init"):
        train(tmp_path, resume=True)
    assert contents(run / "checkpoints") == before


def test_an_opponent_that_hangs_is_named(tmp_path, monkeypatch, capsys):
    said, act = [], RandomPlayer.act

    def hang_once(player, view):
        deadline = time.monotonic() + 20
        while not any("still waiting for the player 'random'" in text for text in said) and time.monotonic() < deadline:
            time.sleep(0.01)
            said.append(capsys.readouterr().err)
        assert time.monotonic() < deadline
        return act(player, view)

    monkeypatch.setattr(watchdog, "PATIENCE", 0.05)
    monkeypatch.setattr(RandomPlayer, "act", hang_once)
    train(tmp_path, steps=1, against="random")
    assert said
