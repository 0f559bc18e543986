"""What a GPU needs, as far as a CPU can show it."""

from types import SimpleNamespace

import pytest
import torch

import agents
import wavelength_env
from agents.learning.optimiser import orthogonalise
from agents.learning.replicas import Replicas
from agents.networks.devices import seeded
from tests.agents import own
from tests.agents.setups import ppo


def test_every_gradient_is_taken_in_training_mode_as_cudnn_needs_for_a_recurrent_layer():
    modes = []

    def watched(game):
        module = own.plain(game)
        module.register_forward_hook(
            lambda module, _, outputs: modes.append((outputs[0].requires_grad, module.training))
        )
        return module

    sections = {"ppo": {"games": 4, "rollout_steps": 16}}
    learner = ppo(wavelength_env.game(), sections, network=watched, loss=agents.ppo_loss)
    before = learner.snapshot().tensors
    learner.warm_up()
    assert learner.snapshot().tensors["trunk.1.running_mean"].tolist() == before["trunk.1.running_mean"].tolist()
    learner.iterate(0)
    assert set(modes) == {(True, True), (False, False)}


def test_gloo_gets_a_tensor_of_another_gpu_than_nvidias_on_the_cpu(monkeypatch):
    class OnApple(torch.Tensor):
        def cpu(self):
            return self.as_subclass(torch.Tensor).clone()

    def all_reduce(tensor):
        if isinstance(tensor, OnApple):
            raise RuntimeError("No backend type associated with device type mps")
        tensor += 4

    monkeypatch.setattr(torch.distributed, "all_reduce", all_reduce)
    tensor = torch.tensor([2.0, 6.0]).as_subclass(OnApple)
    Replicas(0, 2).average([tensor])
    assert tensor.tolist() == [3, 5]


def test_muon_needs_no_hardshrink(monkeypatch):
    monkeypatch.delattr(torch, "hardshrink")
    assert orthogonalise(torch.diag(torch.tensor([1.0, 1e-9]))).diag().tolist() == [pytest.approx(1, abs=0.35), 0]


def test_apples_random_numbers_are_seeded_and_put_back(monkeypatch):
    states = ["before"]
    backend = SimpleNamespace(
        get_rng_state=lambda device: states[-1],
        manual_seed=states.append,
        set_rng_state=lambda state, device: states.append(state),
    )
    monkeypatch.setattr(torch, "get_device_module", {"mps": backend}.get)
    with seeded(7, torch.device("mps")):
        assert states[-1] == 7
    assert states[-1] == "before"
