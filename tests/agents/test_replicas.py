"""Two replicas as threads, whose exchanges go through a barrier. Real processes are tested with the run loop."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import wavelength_env
from agents.learning.replicas import Replicas
from agents.networks.tensors import within
from tests.agents.setups import ppo

PPO = {"hidden": [4], "games": 8, "rollout_steps": 40, "minibatch": 64, "optimiser": "muon", "averaging": 0.5}


@pytest.fixture
def on_both(monkeypatch):
    barrier, posted, local = threading.Barrier(2, timeout=60), [None, None], threading.local()

    def gather(items, item):
        posted[local.rank] = item
        barrier.wait()
        items[:] = posted
        barrier.wait()

    def add_up(tensor):
        gather(parts := [], tensor.clone())
        tensor.copy_(sum(parts))

    monkeypatch.setattr(torch.distributed, "all_gather_object", gather)
    monkeypatch.setattr(torch.distributed, "all_reduce", add_up)

    def run(work):
        def as_rank(rank):
            local.rank = rank
            return work(Replicas(rank, 2))

        with ThreadPoolExecutor(2) as pool, torch.random.fork_rng([]):
            return list(pool.map(as_rank, range(2)))

    return run


def test_gradients_are_averaged_even_where_one_replica_has_none(on_both):
    def work(replicas):
        shared, lone = torch.nn.Parameter(torch.zeros(2, 1)), torch.nn.Parameter(torch.zeros(()))
        (shared.sum() * (1 + replicas.rank) + (4 * lone if replicas.rank else 0)).backward()
        replicas.average_gradients([shared, lone])
        return shared.grad.tolist(), lone.grad.item(), replicas.total(replicas.rank, 10)

    assert on_both(work) == [([[1.5], [1.5]], 2, [1, 20])] * 2


def test_replicas_play_their_own_games_keep_one_network_and_resume_exactly(on_both):
    def work(replicas):
        whole, resumed = (ppo(wavelength_env.game(), {"ppo": PPO}, replicas=replicas) for _ in range(2))
        whole.iterate(0.0)
        resumed.load_state_dict(whole.state_dict())
        for learner in (whole, resumed):
            learner.iterate(0.5)
        np.testing.assert_equal(resumed.state_dict(), saved := whole.state_dict())
        return saved

    tensors, second = on_both(work)
    np.testing.assert_equal(tensors, second)
    assert not set(tensors["tables/seeds"]) & set(within("replica-1", tensors)["tables/seeds"])
    assert 2 * 8 * 40 < tensors["steps"] <= 2 * 2 * 8 * 40
