import json
import os
import random
import shutil
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import agents
import experiments
import noria_env
import wavelength_env
from agents.networks import checkpoints
from benchmarks import poker
from experiments.training import run_folder
from experiments.training.display import Display
from tabletop import InputError
from tabletop.core.matches import one_against_many
from tests.experiments.training.runs import SMALL, TINY, tiny_config, train, weights
from tests.manual import ROOT


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("runs"), seed=5)


def test_a_run_folder_records_its_seed_versions_and_curve(run):
    summary, rows = json.loads((run / "run.json").read_text()), run_folder.read_metrics(run)
    assert (summary["seed"], summary["finished"], summary["versions"]["numpy"]) == (5, True, np.__version__)
    assert 3000 <= summary["steps"] == rows[-1]["steps"] < 3000 + 16 * 24
    assert (rows[0]["steps"], "win_rate/heuristic" in rows[0]) == (0, True)
    assert "imitation_loss" in rows[1]
    assert "approx_kl" in rows[-1]
    assert len(run_folder.snapshots(run)) == 4


def test_a_run_folder_plays_its_best_checkpoint(run):
    best = max(row["merit"] for row in run_folder.read_metrics(run)[1:] if "merit" in row)
    assert json.loads((run / "run.json").read_text())["best"]["merit"] == best
    np.testing.assert_equal(agents.load(run, wavelength_env.game()).network.tensors, weights(run, "best"))


def test_a_runs_own_config_repeats_it_and_leaves_global_streams_alone(run, tmp_path):
    before = random.getstate(), np.random.get_state(), torch.get_rng_state().numpy()
    again = experiments.train("wavelength", config=run / "config.toml", out=tmp_path)
    np.testing.assert_equal(weights(again), weights(run))
    np.testing.assert_equal(before, (random.getstate(), np.random.get_state(), torch.get_rng_state().numpy()))


def test_each_seed_of_an_experiment_is_the_run_of_that_seed(run, tmp_path):
    out = experiments.train("wavelength", config=tiny_config(tmp_path, "seeds = [5, 6]" + TINY), out=tmp_path / "all")
    np.testing.assert_equal(weights(out / "seed-5"), weights(run))
    assert (weights(out / "seed-6")["1.weight"] != weights(run)["1.weight"]).any()


def test_a_best_response_meets_only_its_target(run, tmp_path):
    response = train(tmp_path, against=run, init=run)
    stored = tomllib.loads((response / "config.toml").read_text())
    assert stored["league"]["opponents"] == stored["evaluation"]["opponents"] == [str(run)]
    assert [name for name in run_folder.read_metrics(response)[-1] if "win_rate/" in name] == [f"win_rate/{run}"]
    with pytest.raises(ValueError, match="no rival"):
        train(tmp_path, "coop", against="heuristic", options={"mode": "coop"})


@pytest.mark.parametrize("options", [{"max_turns": 1}, {"reward": "win"}], ids=str)
def test_other_tables_train_too(tmp_path, options):
    assert np.isfinite(run_folder.read_metrics(train(tmp_path, options=options))[-1]["value_loss"])


def test_tensorboard_gets_the_curve(tmp_path):
    (events,) = (train(tmp_path, tensorboard=True, steps=300) / "tensorboard").iterdir()
    assert b"win_rate/heuristic" in events.read_bytes()


def test_self_play_alone_learns_to_beat_random_players(tmp_path):
    text = """
        ppo = { hidden = [32], games = 128, minibatch = 512, learning_rate = [0.01, 0.005] }
        evaluation = { opponents = ["random"], held_out = [], games = 4 }
    """
    run = experiments.train("noria", config=tiny_config(tmp_path, text), steps=150_000, out=tmp_path / "run")
    game = noria_env.game()
    assert one_against_many(game, agents.load(run, game), agents.load("random", game), 200, 1).win_shares.mean() > 0.8


def test_a_co_operative_table_trains(tmp_path):
    options = {"mode": "coop", "num_players": 2}
    run = experiments.train("wavelength", options=options, config=SMALL, steps=400, out=tmp_path)
    assert "win_rate/co-op" in run_folder.read_metrics(run)[-1]


@pytest.mark.parametrize("steps", [4000, 12_000])
def test_a_run_of_any_length_is_evaluated_ten_times_after_its_start_and_each_row_is_passed_on(tmp_path, steps):
    passed = []
    run = experiments.train("wavelength", config=SMALL, steps=steps, out=tmp_path, on_metrics=passed.append)
    assert passed == run_folder.read_metrics(run)
    assert sum("merit" in row for row in passed) == 1 + 10
    assert 0 < passed[-1]["habit/Distance from the target/distance"] < 100
    assert isinstance(passed[-1]["steps"], int)


def test_the_log_gives_the_time_left(run, capsys):
    job = SimpleNamespace(combination="", seed=0, tensorboard=False)
    Display(run, job).show({"steps": 1000, "seconds": 30}, progress=0.25, best="")
    assert "0:30,   1:30 left" in capsys.readouterr().err


def test_the_rows_of_runs_in_other_processes_are_passed_on_in_this_one(tmp_path):
    passed = []
    config = SMALL | {"seeds": [3, 4]}
    out = experiments.train("wavelength", config=config, steps=600, out=tmp_path, workers=2, on_metrics=passed.append)
    for seed in (3, 4):
        rows = run_folder.read_metrics(out / f"seed-{seed}")
        assert [row for row in passed if row["seed"] == seed] == [row | {"seed": seed} for row in rows]


def test_a_new_games_player_samples_by_its_bare_name_and_norias_does_not(tmp_path):
    for game, samples in ((poker.game(), True), (noria_env.game(), False)):
        config = SMALL | {"evaluation": {"games": 2, "held_out": ["random"]}}
        run = experiments.train(game, config=config, steps=1, out=tmp_path / game.name)
        assert agents.load(run, game).sample == samples


def test_a_save_of_any_size_opens(run, tmp_path, monkeypatch):
    resume = shutil.copytree(run, tmp_path / "run") / "resume.safetensors"
    monkeypatch.setattr(checkpoints, "_HEADER_ROOM", 0)
    monkeypatch.setattr(checkpoints, "MAX_BYTES", resume.stat().st_size // 2)
    assert run_folder.read_summary(train(tmp_path, resume=True, seed=5, steps=3500)).steps >= 3500


def test_a_network_too_large_for_a_checkpoint_is_refused_before_it_trains(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit is 2 GB"):
        train(tmp_path)
    assert not (tmp_path / "run").exists()


def test_training_works_without_the_compiler_where_more_actions_are_legal_than_an_int8_holds(tmp_path, pig_source):
    wide = pig_source.replace('("roll", "hold")', '("roll", "hold", *(f"roll {one}" for one in range(200)))')
    wide = wide.replace("= 50, 4", "= 6, 4").replace("legal[ROLL] = 1", "legal[:202] = 1")
    wide = wide.replace("if action == ROLL:", "if action != HOLD:")
    (tmp_path / "wide.py").write_text(wide)
    tunes = ["ppo.games=2", "ppo.rollout_steps=8", "ppo.hidden=[2]", "evaluation.games=1"]
    command = [sys.executable, "-W", "error::RuntimeWarning", "-m", "experiments", "train", "wide:game", "--steps=1"]
    command += ["--out=run", *(f"--tune={one}" for one in tunes)]
    settings = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
