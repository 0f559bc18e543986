import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import wavelength_env
from experiments import tournament
from experiments.games import built_in_game
from tabletop import InputError
from tabletop.core.players import RandomPlayer
from tabletop.display.replays import read_record
from tabletop.storage import folders
from tests.experiments.entrants import AtGame, Hooked, files_in, untrained_checkpoint
from tests.manual import ROOT


def play(player="random", **settings):
    return tournament("wavelength", {"mine": player, "heuristic": "heuristic"}, **{"games": 200} | settings)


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
    assert len(pd.read_csv(tmp_path / "games.csv")) == 128
    counter = AtGame(np.inf, None)
    play(Hooked(counter), out=tmp_path)
    assert len(counter.seen) == 72 + 3 * 50  # and the three pairs of cross-play that it is in
    assert files_in(tmp_path) == files_in(unbroken)


def test_a_finished_tournament_plays_nothing(copy):
    assert play(Hooked(AtGame(0, interrupt)), out=copy).to_json() == play().to_json()


_SCRIPT = """
import os, sys
from experiments import tournament
from tests.experiments.entrants import AtGame, Hooked, kill_once

def kill_parent_and_wait():
    os.kill(os.getppid(), 9)
    while True:
        pass

class Mine(Hooked):
    pass

print("started")
deed = (lambda: kill_once("killed")) if sys.argv[1] == "worker" else kill_parent_and_wait
tournament("wavelength", {"mine": Mine(AtGame(64, deed)), "heuristic": "heuristic"}, games=200, workers=2, out="out")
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
        ({"games": 400}, "whose games is 200, not 400"),
        ({"options": {"hand_size": 3}}, "whose option hand_size is 16, not 3"),
    ],
)
def test_a_different_tournament_is_refused(change, cause, copy, unbroken):
    with pytest.raises(InputError, match=cause):
        play(out=copy, **change)
    assert files_in(copy) == files_in(unbroken)


def test_a_checkpoint_that_has_changed_is_another_player(tmp_path):
    path = untrained_checkpoint(tmp_path / "net.safetensors", wavelength_env.game())
    play(path, games=2, out=tmp_path / "out")
    untrained_checkpoint(path, wavelength_env.game(), seed=1)
    with pytest.raises(InputError, match="hash of the weights of 'mine'"):
        play(path, games=2, out=tmp_path / "out")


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
        ("tournament.json", lambda text: json.dumps(json.loads(text) | {"format_version": 2}), "version 2 is unknown"),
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
    assert len(kept) >= 64 and kept.equals(whole.iloc[kept.game].reset_index(drop=True))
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
