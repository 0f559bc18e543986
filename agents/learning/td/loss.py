"""The value network in torch, and its loss. `agents/search/value_kernels.py` is the same network, for play."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from agents.learning.td.games import Positions
from agents.search.value import fill_table
from tabletop.compiled.jit import kernel_for
from tabletop.compiled.lanes import LANES, add_scaled, load, lowest_bit, store
from tabletop.compiled.machine import WORD, pack_flags

_SHARED_ERROR = 0.25  # the weight of an error that all seats' scores share, which changes no choice
_GOAL_WEIGHT = 0.25
_CHANCE_WEIGHT = 0.5


@kernel_for("the loss of td")
def _sum_rows(codes: np.ndarray, first_rows: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    for position in range(len(codes)):
        for unit in range(0, table.shape[1], LANES):
            total = load(sums[position], unit)
            for first in range(0, codes.shape[1], WORD):
                present = pack_flags(codes[position], first)
                while present:
                    code = first + lowest_bit(present)
                    total = add_scaled(total, 1.0, load(table[first_rows[code] + codes[position, code]], unit))
                    present &= present - np.uint64(1)
            store(total, sums[position], unit)


@kernel_for("the loss of td")
def _spread_rows(codes: np.ndarray, first_rows: np.ndarray, gradients: np.ndarray, table: np.ndarray) -> None:
    for unit in range(0, table.shape[1], LANES):
        for position in range(len(codes)):
            gradient = load(gradients[position], unit)
            for first in range(0, codes.shape[1], WORD):
                present = pack_flags(codes[position], first)
                while present:
                    code = first + lowest_bit(present)
                    row = table[first_rows[code] + codes[position, code]]
                    store(add_scaled(load(row, unit), 1.0, gradient), row, unit)
                    present &= present - np.uint64(1)


@kernel_for("the loss of td")
def _empty_table(table: np.ndarray, top_codes: np.ndarray, weights: np.ndarray) -> None:
    """The transpose of `fill_table`."""
    for unit in range(0, table.shape[1], LANES):
        row = len(table) - 1
        for code in range(len(top_codes) - 1, -1, -1):
            for _ in range(top_codes[code]):
                total = load(table[row], unit)
                store(total, weights[row - code - 1], unit)
                store(add_scaled(load(table[row - 1], unit), 1.0, total), table[row - 1], unit)
                row -= 1
            row -= 1


class _FirstLayer(torch.autograd.Function):
    """The product of the weights and the inputs that the codes turn on, in a quarter of `embedding_bag`'s time."""

    @staticmethod
    def forward(context: Any, weights: torch.Tensor, codes: np.ndarray, kernels: Any) -> torch.Tensor:
        context.codes = codes
        context.kernels = kernels
        context.shape = weights.shape
        table = torch.zeros(kernels.NETWORK["table"].shape)
        sums = torch.zeros(len(codes), weights.shape[1])
        fill_table(weights.numpy(force=True), kernels.TOP_CODES, table.numpy())
        _sum_rows(codes, kernels.FIRST_ROWS, table.numpy(), sums.numpy())
        return sums

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        kernels = context.kernels
        table = torch.zeros(kernels.NETWORK["table"].shape)
        weights = torch.empty(context.shape)
        _spread_rows(context.codes, kernels.FIRST_ROWS, gradients[0].contiguous().numpy(), table.numpy())
        _empty_table(table.numpy(), kernels.TOP_CODES, weights.numpy())
        return weights, None, None


def outputs_of(weights: Mapping[str, torch.Tensor], codes: np.ndarray, kernels: Any) -> torch.Tensor:
    activations = _FirstLayer.apply(weights["0.weight"], np.ascontiguousarray(codes), kernels) + weights["0.bias"]
    for index in (1, 2):
        activations = torch.addmm(weights[f"{index}.bias"], activations.relu(), weights[f"{index}.weight"])
    return activations


def td_loss(outputs: torch.Tensor, positions: Positions, kernels: Any) -> tuple[torch.Tensor, dict[str, float]]:
    """Squared errors of the scores and goals, and the cross-entropy of the chances. The figures are for the log."""
    sizes = kernels.SEATS, kernels.NUM_GOALS
    score_gains, goal_gains, log_sharpness = outputs.split([*sizes, 1], dim=1)
    final_scores, final_goals, winners = torch.from_numpy(positions.targets).split([*sizes, kernels.SEATS], dim=1)
    num_players = torch.from_numpy(positions.num_players)[:, None]
    is_seated = torch.arange(kernels.SEATS) < num_players

    scores = score_gains + torch.from_numpy(positions.scores) / kernels.SCORE_UNIT
    errors = (scores - final_scores / kernels.SCORE_UNIT) * is_seated / num_players.sqrt()
    shared_loss = (errors.sum(1, keepdim=True).square() / num_players).mean()
    lead_loss = errors.square().sum(1).mean() - shared_loss

    goals_so_far = torch.from_numpy(positions.codes[:, kernels.GOALS])
    goal_loss = (goal_gains - (final_goals - goals_so_far) / kernels.GOAL_UNIT).square().sum() / len(outputs)

    logits = (scores * log_sharpness.clamp(max=kernels.SHARPEST).exp()).masked_fill(~is_seated, -1e9)
    chance_loss = torch.nn.functional.cross_entropy(logits, winners)

    loss = lead_loss + _SHARED_ERROR * shared_loss + _CHANCE_WEIGHT * chance_loss
    loss += _GOAL_WEIGHT * goal_loss / max(kernels.NUM_GOALS, 1)
    return loss, {"loss": loss.item(), "lead_error": kernels.SCORE_UNIT * abs(lead_loss.item()) ** 0.5}
