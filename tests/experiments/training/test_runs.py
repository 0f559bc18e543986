import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import agents
import experiments
import noria_env
import wavelength_env
from experiments.training import run_folder
from tabletop.core.matches import one_against_many
from tests.experiments.training.runs import TINY, tiny_config, train, weights

SAMPLES = Path(__file__).parents[2] / "samples"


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
    stored = agents.networks.checkpoints.read_tensors(response / "resume.safetensors", 1)[1]
    assert [opponent["name"] for opponent in stored["learner"]["league"]] == [str(run)]
    assert [name for name in stored["best"] if name.startswith("win_rate/")] == [f"win_rate/{run}"]
    with pytest.raises(ValueError, match="no rival"):
        train(tmp_path, "coop", against="heuristic", options={"mode": "coop"})


@pytest.mark.parametrize("options", [{"mode": "coop", "num_players": 2}, {"max_turns": 1}, {"reward": "win"}], ids=str)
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


def test_the_sample_run_of_version_1_carries_on(tmp_path):
    shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    before = run_folder.read_metrics(tmp_path / "run")
    after = run_folder.read_metrics(experiments.train("wavelength", out=tmp_path / "run", resume=True, steps=2000))
    assert after[: len(before)] == before
    assert before[-1]["steps"] < 2000 <= after[-1]["steps"]


def test_the_sample_sweep_of_version_2_carries_on_with_its_own_copies(tmp_path):
    sweep = shutil.copytree(SAMPLES / "sweep-v2", tmp_path / "sweep")
    run = sweep / "ppo.clip=0.1" / "seed-0"
    before = run_folder.read_metrics(run)
    experiments.train("wavelength", out=sweep, resume=True, steps=600)
    after = run_folder.read_metrics(run)
    assert after[: len(before)] == before and before[-1]["steps"] < 600 <= after[-1]["steps"]
    assert "win_rate/rival" in after[-1]
