"""With `--init`, the best checkpoint is never weaker than the start."""

import json
import signal

import numpy as np
import pytest

import agents
import experiments
import noria_env
import wavelength_env
from experiments.training import run_folder
from experiments.training.config import from_mapping
from experiments.training.evaluation import Evaluator
from experiments.training.request import Request
from experiments.training.resolve import new_plan
from tests.experiments.training.runs import assert_same_run, interrupt_each_update, weights

QUICK = {"ppo": {"games": 16, "rollout_steps": 24, "minibatch": 128}, "evaluation": {"games": 10}}


def job_of(game, **settings):
    return new_plan(Request(game, [from_mapping(settings, "test")], {})).job


def untrained(folder, game):
    network = agents.Network.untrained([game.observation_size, 32, game.num_actions + 1], np.random.default_rng(0))
    agents.save_checkpoint(folder / "start.safetensors", network, game)
    return folder / "start.safetensors"


def test_the_defaults_suit_a_trained_network():
    fresh, trained = job_of("noria").spec.settings, job_of("noria", init="champion").spec.settings
    assert (trained.reward.shaping, trained.tastes.share, trained.imitation.until) == ((), 0, 0)
    assert trained.ppo.learning_rate[0] <= fresh.ppo.learning_rate[0] / 10
    assert max(trained.ppo.entropy) <= min(fresh.ppo.entropy)
    fresh, trained = (job_of("noria", algorithm="td", init=init).spec.settings for init in ("", "master"))
    assert trained.learning_rate[0] <= fresh.learning_rate[0] / 10


def test_the_start_keeps_the_inputs_that_it_reads(tmp_path):
    start = untrained(tmp_path, wavelength_env.game())
    assert job_of("wavelength", init=start).spec.settings.ppo.ignore == ()
    assert (
        job_of("wavelength", init="champion").spec.settings.ppo.ignore == job_of("wavelength").spec.settings.ppo.ignore
    )


@pytest.mark.parametrize(
    "given",
    [{}, {"against": "heuristic"}, {"options": {"mode": "coop"}}, {"tune": {"evaluation.opponents": []}}],
    ids=str,
)
def test_best_stays_the_start_while_training_only_does_harm(tmp_path, capsys, given):
    config = QUICK | {"ppo.learning_rate": 0.05}
    run = experiments.train("wavelength", init="champion", config=config, steps=1500, out=tmp_path, **given)
    start = agents.load("champion", wavelength_env.game(**given.get("options", {}))).network.tensors
    np.testing.assert_equal(weights(run, "best"), start)
    assert (weights(run, "last")["1.weight"] != start["1.weight"]).any()
    assert json.loads((run / "run.json").read_text())["best"]["steps"] == 0
    assert "best is still the start" in capsys.readouterr().err
    assert ("win_rate/champion" in run_folder.read_metrics(run)[-1]) == ("options" not in given)


def test_a_snapshot_that_beats_the_start_replaces_it_and_such_a_run_resumes_exactly(tmp_path, monkeypatch, capsys):
    config = QUICK | {"ppo.learning_rate": 0.01, "imitation.until": 1, "imitation.epochs": 4, "evaluation.every": 3000}
    settings = {"init": untrained(tmp_path, wavelength_env.game()), "config": config, "steps": 12_000, "resume": True}
    whole = experiments.train("wavelength", out=tmp_path / "whole", **settings)
    assert json.loads((whole / "run.json").read_text())["best"]["steps"] > 0
    assert "which beat the start" in capsys.readouterr().err
    interrupt_each_update(monkeypatch)
    with pytest.raises(KeyboardInterrupt):  # while the start is still the best
        experiments.train("wavelength", out=tmp_path / "run", **settings)
    monkeypatch.undo()

    def interrupt_at_evaluations(row):
        if "merit" in row:
            signal.raise_signal(signal.SIGINT)

    for _ in range(4):
        with pytest.raises(KeyboardInterrupt):
            experiments.train("wavelength", out=tmp_path / "run", on_metrics=interrupt_at_evaluations, **settings)
    assert_same_run(tmp_path / "run", whole)


def test_the_starts_equal_does_not_beat_it_by_luck():
    """A bare majority would do so in half of these matches."""
    job = job_of("wavelength", init="champion", evaluation={"games": 4, "sample": True})
    start = agents.Network(job.start.tensors, sample=True)
    evaluator = Evaluator(job.spec, agents.Setup(job.game, players=job.players, start=start))
    assert sum(evaluator.beats_the_start(start, steps) for steps in range(20)) <= 1


def test_td_keeps_the_master_that_it_started_from(tmp_path):
    config = {"td": {"games": 2, "width": 1, "learning_rate": 0.1}, "evaluation": {"games": 2, "held_out": []}}
    game = noria_env.game(num_players=2)
    run = experiments.train(game, algorithm="td", init="master", config=config, steps=100, out=tmp_path)
    np.testing.assert_equal(weights(run, "best"), agents.load("master:1", game).network.tensors)
