import numpy as np
import pytest
import torch

from agents.learning.ppo import head


def layer(rows):
    rng = np.random.default_rng(0)
    arrays = rng.normal(size=(rows, 19)), rng.normal(size=(8, 19)) / 3, rng.normal(size=8)
    return [torch.tensor(array, dtype=torch.float32, requires_grad=True) for array in arrays]


def in_plain_torch(hidden, weight, bias, masks, actions):
    outputs = hidden @ weight.T + bias
    policy = torch.distributions.Categorical(logits=outputs[:, :-1].masked_fill(~masks, -1e9))
    return policy.log_prob(actions), policy.entropy(), outputs[:, -1]


def test_the_outputs_and_their_gradients_are_torchs():
    rng, inputs = np.random.default_rng(1), layer(50)
    actions, masks = torch.tensor(rng.integers(7, size=50)), torch.tensor(rng.random((50, 7)) < 0.4)
    masks[range(50), actions] = masks[0] = True
    weights = torch.tensor(rng.normal(size=(3, 50)))
    results = []
    for judge in (head.Judge.apply, in_plain_torch):
        outputs = torch.stack(judge(*inputs, masks, actions))
        results.append((outputs, *torch.autograd.grad((weights * outputs).sum(), inputs)))
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


def test_drawn_actions_follow_the_masked_softmax():
    (hidden, weight, bias), masks = layer(1), np.tile(np.int8([1, 0, 1, 1, 0, 0, 1]), (20_000, 1))
    hidden = hidden.repeat(20_000, 1)
    actions, log_probs, values = head.draw(hidden, weight, bias, masks, np.random.default_rng(0))
    with torch.no_grad():
        expected = in_plain_torch(hidden, weight, bias, torch.tensor(masks == 1), torch.tensor(actions))
    np.testing.assert_allclose([log_probs, values], [expected[0], expected[2]], atol=1e-5)
    assert np.bincount(actions)[actions] / 20_000 == pytest.approx(np.exp(log_probs), abs=0.01)
