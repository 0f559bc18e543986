"""Training on an Nvidia GPU. These are skipped where there is none."""

import contextlib

import numpy as np
import pytest
import torch

import agents
import experiments
import noria_env
from experiments.training.run_folder import read_summary
from tabletop.core.matches import one_against_many
from tests.agents import own
from tests.experiments.training.runs import assert_same_run, interrupt_each_update, train, weights

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

SETTINGS = {
    "built in": {},
    "bfloat16": {"tune": {"ppo.precision": "bfloat16", "ppo.optimiser": "muon"}},
    "own code": {"network": own.Net, "loss": own.kl_penalty},
    "recurrent": {"network": own.Recurrent, "loss": own.kl_penalty},
}


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_a_run_resumes_exactly(settings, tmp_path, monkeypatch):
    unbroken = train(tmp_path, "unbroken", device="cuda", **settings)
    interrupt_each_update(monkeypatch)
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path, device="cuda", resume=True, **settings)
    monkeypatch.undo()
    assert_same_run(train(tmp_path, device="cuda", resume=True, **settings), unbroken)


def test_a_run_moves_between_the_cpu_and_the_gpu(tmp_path, monkeypatch):
    interrupt_each_update(monkeypatch)
    steps = []
    for device in ("cuda", "cpu", "cuda"):
        with contextlib.suppress(KeyboardInterrupt):
            train(tmp_path, device=device, resume=True)
        steps.append(read_summary(tmp_path / "run").steps)
    assert 0 < steps[0] < steps[1] < steps[2]


def test_one_update_comes_to_the_same_weights_as_on_the_cpu(tmp_path):
    settings = {"steps": 1, "tune": {"ppo.precision": "float32", "ppo.optimiser": "adam", "imitation.until": 0}}
    on_cpu, on_gpu = (weights(train(tmp_path, device, device=device, **settings)) for device in ("cpu", "cuda"))
    for name, tensor in on_cpu.items():
        np.testing.assert_allclose(on_gpu[name], tensor, atol=1e-4)


def test_replicas_share_one_gpu_and_repeat_exactly(tmp_path):
    assert_same_run(*(train(tmp_path, name, device="cuda", replicas=2) for name in ("first", "second")))


def test_the_default_device_is_the_gpu_and_it_learns_noria(tmp_path):
    torch.cuda.reset_peak_memory_stats()
    held = torch.cuda.memory_allocated()
    run = experiments.train("noria", steps=500_000, tune={"evaluation.held_out": ["random"]}, out=tmp_path / "run")
    assert torch.cuda.max_memory_allocated() > held
    game = noria_env.game()
    assert one_against_many(game, agents.load(run, game), agents.load("random", game), 100, 1).win_shares.mean() > 0.5
