import json
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from experiments import tournament
from experiments.games import built_in_game
from experiments.tournaments import progress, referee
from tabletop import InputError
from tabletop.core.players import RandomPlayer
from tabletop.display.replays import read_record
from tabletop.storage import folders
from tests.experiments.entrants import AtGame, Hooked, any_source, files_in
from tests.manual import ROOT


def play(player=None, **settings):
    field = {"mine": player or Hooked(), "heuristic": "heuristic"}
    with pytest.MonkeyPatch.context() as patch:
        any_source(patch)
        return tournament("wavelength", field, **{"games": 200, "cross_play": 4} | settings)


def interrupt():
    raise KeyboardInterrupt


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    play(out=folder)
    return folder


@pytest.fixture
def copy(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "copy")


def test_an_interrupted_tournament_plays_only_what_is_left(unbroken, tmp_path):
    with pytest.raises(KeyboardInterrupt, match="same command carries on"):
        play(Hooked(AtGame(128, interrupt)), out=tmp_path)
    kept = len(pd.read_csv(tmp_path / "games.csv"))
    assert 128 * 7 / 8 <= kept <= 128
    counter = AtGame(np.inf, None)
    result = play(Hooked(counter), out=tmp_path)
    assert (result.played, result.reused) == (200 - kept, kept)
    assert len(counter.seen) == 200 - kept + 3 * 4  # and the three pairs of cross-play that it is in
    assert files_in(tmp_path) == files_in(unbroken)


def test_a_finished_tournament_plays_nothing(copy):
    again = play(Hooked(AtGame(0, interrupt)), out=copy)
    assert again.players == play().players
    assert "0 games were played now, and 200 were reused" in str(again)


_SCRIPT = """
import os, sys, pytest
from experiments import tournament
from tests.experiments.entrants import AtGame, Hooked, any_source, kill_once

def kill_parent_and_wait():
    os.kill(os.getppid(), 9)
    while True:
        pass

class Mine(Hooked):
    pass

print("started")
any_source(pytest.MonkeyPatch())
deed = (lambda: kill_once("killed")) if sys.argv[1] == "worker" else kill_parent_and_wait
field = {"mine": Mine(AtGame(64, deed)), "heuristic": "heuristic"}
tournament("wavelength", field, games=200, cross_play=4, workers=2, out="out")
"""


def run_script(folder, victim):
    """It has no guard for `__main__`. The pipes close only once every worker has gone too."""
    (folder / "script.py").write_text(f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{_SCRIPT}")
    return subprocess.run([sys.executable, "script.py", victim], cwd=folder, capture_output=True, text=True)


def test_workers_give_the_same_results_from_a_plain_script_though_one_is_killed(unbroken, tmp_path):
    done = run_script(tmp_path, "worker")
    assert (done.returncode, done.stdout) == (0, "started\n"), done.stderr
    assert (tmp_path / "killed").exists() and files_in(tmp_path / "out") == files_in(unbroken)


def test_a_killed_tournament_leaves_no_worker_and_resumes(unbroken, tmp_path):
    assert run_script(tmp_path, "parent").returncode == -9
    play(out=tmp_path / "out")
    assert files_in(tmp_path / "out") == files_in(unbroken)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 1}, "whose seed is 0, not 1"),
        ({"options": {"hand_size": 3}}, "whose option hand_size is 16, not 3"),
    ],
)
def test_a_different_tournament_is_refused(change, cause, copy, unbroken):
    with pytest.raises(InputError, match=cause):
        play(out=copy, **change)
    assert files_in(copy) == files_in(unbroken)


def test_sigterm_keeps_the_games_as_ctrl_c_does(tmp_path):
    with pytest.raises(KeyboardInterrupt, match="interrupted: 10 finished games are kept"):
        play(Hooked(AtGame(10, lambda: signal.raise_signal(signal.SIGTERM))), out=tmp_path)
    assert len(pd.read_csv(tmp_path / "games.csv")) == 10


class Counting:
    """Counts its decisions, and never asks which game they are in."""

    def __init__(self, limit=np.inf):
        self.decisions = 0
        self.limit = limit

    def __call__(self, view):
        view.rng.spawn(1)[0].random()
        if self.decisions >= self.limit:
            interrupt()
        self.decisions += len(view)


def test_a_stop_in_the_middle_of_slow_games_loses_only_the_moves_since_the_last_pause(tmp_path, monkeypatch):
    settings = {"games": 2, "cross_play": 0}
    whole = Counting()
    play(Hooked(whole), out=tmp_path / "whole", **settings)
    monkeypatch.setattr(referee, "SECONDS_TO_PAUSE", 0)
    first = Counting(limit=7)
    with pytest.raises(KeyboardInterrupt, match="0 finished games"):
        play(Hooked(first), out=tmp_path / "cut", **settings)
    rest = Counting()
    play(Hooked(rest), out=tmp_path / "cut", **settings)
    assert first.decisions + rest.decisions == whole.decisions
    assert files_in(tmp_path / "cut") == files_in(tmp_path / "whole")
    assert not (tmp_path / "cut/under_way.json").exists()


def test_the_games_of_a_player_with_memory_are_never_paused(tmp_path, monkeypatch):
    monkeypatch.setattr(referee, "SECONDS_TO_PAUSE", 0)
    counter = Counting(limit=7)
    with pytest.raises(KeyboardInterrupt):
        play(Hooked(lambda view: counter(view) or view.game_id), out=tmp_path, games=2)
    assert not (tmp_path / "under_way.json").exists()


def test_masters_games_are_paused_in_the_middle_of_its_turns_and_end_alike(tmp_path, monkeypatch):
    def against_master(hook, name):
        with pytest.MonkeyPatch.context() as patch:
            any_source(patch)
            field = {"mine": Hooked(hook), "master:1": "master:1"}
            tournament("noria", field, options={"num_players": 2}, games=4, out=tmp_path / name)

    against_master(Counting(), "whole")
    monkeypatch.setattr(referee, "SECONDS_TO_PAUSE", 0)
    with pytest.raises(KeyboardInterrupt):
        against_master(Counting(limit=31), "cut")
    assert (tmp_path / "cut/under_way.json").exists()
    against_master(Counting(), "cut")
    assert files_in(tmp_path / "cut") == files_in(tmp_path / "whole")


def test_a_log_is_told_the_progress_and_the_time_left(monkeypatch, capsys):
    monkeypatch.setattr(progress, "SECONDS_TO_FIRST_LINE", 0)
    play(games=8, cross_play=0)
    assert re.match(r"tabletop: 2 of 8 games, about 0:\d\d:\d\d left\n", capsys.readouterr().err)


def test_a_folder_of_other_things_or_in_use_is_refused(copy):
    with pytest.raises(InputError, match="not a tournament's folder"):
        play(out=copy.parent)
    with folders.held(copy), pytest.raises(InputError, match="in use"):
        play(out=copy)


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("games.csv", lambda text: text[:-20], "line 201 is damaged"),
        ("games.csv", lambda text: text.replace("mine", "yours", 1), "line 2: there is no player 'yours'"),
        ("games.csv", lambda text: text + text.splitlines()[1], "a game is there twice"),
        ("games.csv", lambda text: text.replace("mine,heuristic", "heuristic,mine"), "not the games of this"),
        ("games.csv", lambda text: text.replace(",1\n", ",2\n"), "format version 2 is unknown"),
        ("tournament.json", lambda text: json.dumps(json.loads(text) | {"format_version": 3}), "version 3 is unknown"),
        ("tournament.json", lambda text: text.replace('"drawn": 200', '"drawn": 2'), "a stage is damaged"),
        ("tournament.json", lambda text: json.dumps(json.loads(text) | {"counts": []}), "what was not counted"),
    ],
)
def test_a_damaged_file_is_named(name, damage, cause, copy):
    (copy / name).write_text(damage((copy / name).read_text()))
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        play(out=copy)


class Faulty(RandomPlayer):
    """Goes wrong in its 71st game, after 15 decisions."""

    def __init__(self, fault):
        self.fault, self.first, self.calls = fault, 1 << 62, 0

    def act(self, view):
        self.first = min(self.first, view.game_id.min())
        actions, rows = super().act(view), view.game_id == self.first + 70
        self.calls += rows.any()
        return self.fault(actions, rows, view) if rows.any() and self.calls > 15 else actions


@pytest.mark.parametrize(
    ("fault", "deed"),
    [
        (lambda actions, rows, view: {}["oops"], "raised KeyError: 'oops'"),
        (lambda actions, rows, view: sys.exit(3), "raised SystemExit: 3"),
        (lambda actions, rows, view: np.where(rows, view.action_mask.argmin(axis=1), actions), "is illegal now"),
        (lambda actions, rows, view: np.where(rows, -1, actions), "from 0 to 141, not -1"),
    ],
)
def test_a_failing_player_is_named_with_its_seed_and_finished_games_are_kept(fault, deed, unbroken, tmp_path):
    with pytest.raises(InputError, match=f"the player 'mine' .*{re.escape(deed)}") as caught:
        play(Faulty(fault), out=tmp_path)
    whole, kept = (pd.read_csv(folder / "games.csv") for folder in (unbroken, tmp_path))
    assert f"game 70, dealt from seed {whole.seed[70]}" in str(caught.value) and "--seed 0" in str(caught.value)
    assert len(kept) >= 62 and kept.equals(whole.iloc[kept.game].reset_index(drop=True))
    record = read_record(tmp_path / "failure.json", built_in_game)
    assert record.players[record.scene_after(len(record.actions)).state.to_move] == "mine"
    play(out=tmp_path)
    assert files_in(tmp_path) == files_in(unbroken) and not (tmp_path / "failure.json").exists()


@pytest.mark.parametrize("answer", [None, [0], "left", np.zeros((2, 2), int), [0.0, 1.0]])
def test_an_answer_of_the_wrong_kind_is_refused(answer):
    player = RandomPlayer()
    player.act = lambda view: answer
    with pytest.raises(InputError, match="'mine' must give one whole number for each"):
        play(player, games=4)
