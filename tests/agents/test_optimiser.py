import math

import numpy as np
import pytest
import torch

from agents.learning.optimiser import Optimiser, orthogonalise


def by_singular_values(matrix):
    """Jordan et al.'s five steps, taken on each singular value alone."""
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    values = values / math.sqrt((values**2).sum())
    for _ in range(5):
        values = 3.4445 * values - 4.7750 * values**3 + 2.0315 * values**5
    return left * values @ right


@pytest.mark.parametrize("shape", [(3, 7), (7, 3), (5, 5)])
def test_orthogonalising_keeps_the_singular_vectors_and_brings_the_values_near_one(shape):
    matrix = np.random.default_rng(0).normal(size=shape)
    result = orthogonalise(torch.tensor(matrix)).numpy()
    assert result == pytest.approx(by_singular_values(matrix))
    assert np.linalg.svd(result, compute_uv=False) == pytest.approx(1, abs=0.33)


def test_a_faded_column_counts_as_zero_so_that_no_product_is_subnormal():
    matrix = torch.tensor([[3.0, 1e-25, 0.0], [0.0, -1e-30, 4.0]])
    assert orthogonalise(matrix)[:, 1].tolist() == [0, 0]


def test_muon_takes_a_nesterov_step_of_adams_size_and_adam_takes_the_rest():
    matrix, bias = torch.nn.Parameter(torch.zeros(4, 9)), torch.nn.Parameter(torch.zeros(2))
    optimiser = Optimiser([matrix, bias], [matrix], torch.float32)
    first, second = np.random.default_rng(0).normal(size=(2, 4, 9)).astype(np.float32)
    for gradient in (first, second):
        matrix.grad, bias.grad = torch.tensor(gradient), torch.tensor([3.0, -5.0])
        optimiser.step(0.01)
    momentum = 0.9 * 0.1 * first + 0.1 * second
    directions = by_singular_values(first) + by_singular_values(0.9 * momentum + 0.1 * second)
    assert matrix.detach().numpy() == pytest.approx(-0.01 * 0.2 * math.sqrt(9) * directions, abs=1e-6)
    assert bias.tolist() == pytest.approx([-0.02, 0.02], abs=1e-6)  # a steady gradient moves Adam by the rate
