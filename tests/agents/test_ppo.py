import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import agents
import wavelength_env
from agents.learning.ppo.settings import PpoSection
from agents.networks.devices import find_device
from tests.agents.setups import ppo

SMALL = {"hidden": [4], "games": 8, "rollout_steps": 40, "minibatch": 64}


def minibatch(**settings):
    """Two decisions, whose actions have become twice as likely. The normalised advantages are ±1/√2."""
    columns = {"advantages": [5, 1], "old_log_probs": [-2, -2], "log_probs": [math.log(2) - 2] * 2}
    columns |= {"values": [1, 1], "returns": [0, 4], "entropies": [1, 3]}
    columns |= {"logits": np.log([[0.5, 0.5]] * 2), "average_logits": np.log([[0.2, 0.8]] * 2)}
    tensors = {name: torch.tensor(column, dtype=torch.float64) for name, column in columns.items()}
    return SimpleNamespace(**tensors, settings=PpoSection(**settings), entropy_weight=0.1)


PLAIN = -(1.2 - 2) / math.sqrt(2) / 2 + 0.5 * (1 + 9) / 2 - 0.1 * 2  # the gain is clipped, and the loss is not


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, PLAIN),
        ({"normalise_value": True}, PLAIN - 2.5 + 2.5 / 8),
        ({"magnet": 3}, PLAIN + 3 * (0.5 * math.log(0.5 / 0.2) + 0.5 * math.log(0.5 / 0.8))),
    ],
)
def test_the_loss_by_hand(settings, expected):
    assert agents.ppo_loss(minibatch(**settings)).item() == pytest.approx(expected)


def learner(loss=None, **settings):
    return ppo(wavelength_env.game(), {"ppo": SMALL | settings}, loss=loss)


def test_averaging_over_the_whole_run_is_the_mean_of_the_weights():
    averaged, each = learner(averaging=1), []
    for _ in range(3):
        averaged.iterate(0.0)
        each.append(averaged.state_dict()["policy/0.weight"])
    assert averaged.snapshot().tensors["0.weight"] == pytest.approx(np.mean(each, axis=0), abs=1e-6)
    assert np.abs(each[0] - each[2]).max() > 1e-3


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-5), ("bfloat16", 0.02)])
def test_a_minibatchs_whole_rows_agree_with_its_actions(precision, tolerance):
    moved = []

    def loss(batch):
        if not batch.observations.any():  # the trial of the loss
            return agents.ppo_loss(batch)
        for whole, own in ((batch.logits, batch.log_probs), (batch.old_logits, batch.old_log_probs)):
            torch.testing.assert_close(whole.gather(1, batch.actions[:, None])[:, 0], own, atol=tolerance, rtol=0)
        assert (batch.logits.exp()[~batch.masks] == 0).all()
        moved.append((batch.log_probs - batch.old_log_probs).abs().max().item())
        return agents.ppo_loss(batch)

    trained = learner(loss, precision=precision)
    for _ in range(2):
        trained.iterate(0.0)
    assert moved[0] < 1e-5 < moved[-1]


def test_tables_of_each_size_are_taken_in_turn_and_a_restored_learner_carries_on_exactly():
    seventh, widest = wavelength_env.game().observation_names.index("seats.6.team"), []

    def loss(batch):
        widest.append(bool(batch.observations[:, seventh].any()))
        return agents.ppo_loss(batch)

    first, second = (ppo(wavelength_env.game(), {"ppo": SMALL}, loss=loss, table_sizes=(4, 7)) for _ in range(2))
    for has_seven in (False, True, False):
        first.iterate(0)
        assert widest[-1] == has_seven
    second.load_state_dict(first.state_dict())
    for _ in range(2):
        assert first.iterate(0.5) == second.iterate(0.5)
    np.testing.assert_equal(first.state_dict(), second.state_dict())


def test_a_loss_that_is_not_finite_stops_the_run():
    with pytest.raises(ValueError, match="diverged"):
        learner(lambda batch: batch.values.mean() * math.inf).iterate(0.0)


def test_auto_takes_apples_gpu_where_there_is_no_other(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch, "zeros", lambda *_, device: torch.ones(1))
    assert find_device("auto").type == "mps"
