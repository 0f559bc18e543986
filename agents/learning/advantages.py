"""Generalised advantage estimation for turn-based games, run along each seat's own decisions."""

import numpy as np
from numpy.typing import ArrayLike

from tabletop.compiled.jit import kernel_for
from tabletop.errors import InputError


def seat_advantages(
    seats: ArrayLike,
    values: ArrayLike,
    rewards: ArrayLike,
    ended: ArrayLike,
    *,
    gamma: float = 1.0,
    gae_lambda: float = 0.9,
    final_values: ArrayLike | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Estimate advantages along each seat's own decisions, in a rollout of T steps in N games of P seats.

    A seat's rewards are added up until its next decision. Its last decision in an unfinished game only bootstraps
    those before it, and is not usable.

    Args:
        seats: [T, N]: the seat that decided, or -1 for a step that is not the learner's.
        values: [T, N]: that seat's value before it did.
        rewards: [T, N, P], as the step returned them.
        ended: [T, N]: whether the step ended the game.
        gamma: Discounts once for each of a seat's decisions.
        gae_lambda: Likewise.
        final_values: [T, N, P]: each seat's value where a game was truncated, and 0 elsewhere.

    Returns:
        The advantages, and which of them are usable. Both are [T, N].

    Raises:
        InputError: The shapes do not agree, or a seat is unknown.
    """
    seats = np.ascontiguousarray(seats, np.int64)
    ended = np.ascontiguousarray(ended, np.bool_)
    values = np.ascontiguousarray(values, np.float32)
    rewards = np.ascontiguousarray(rewards, np.float32)
    finals = np.zeros_like(rewards) if final_values is None else np.ascontiguousarray(final_values, np.float32)
    if (
        rewards.ndim != 3
        or finals.shape != rewards.shape
        or {seats.shape, values.shape, ended.shape} != {rewards.shape[:2]}
    ):
        shapes = ", ".join(str(array.shape) for array in (seats, values, ended, rewards, finals))
        raise InputError(
            f"seats, values and ended must be [T, N], and rewards and final_values [T, N, P]: got {shapes}"
        )
    if seats.size and not -1 <= seats.min() <= seats.max() < rewards.shape[2]:
        raise InputError(f"seats must be from -1 to {rewards.shape[2] - 1}")
    advantages = np.zeros(seats.shape, np.float32)
    usable = np.zeros(seats.shape, np.bool_)
    ahead = np.zeros((*rewards.shape[1:], 4))
    _run_backwards(seats, values, rewards, ended, finals, float(gamma), float(gae_lambda), ahead, advantages, usable)
    return advantages, usable


_REWARD, _VALUE, _ADVANTAGE, _IS_KNOWN = range(4)  # what lies ahead of a seat, up to and at its next decision


@kernel_for("the advantages of training")
def _run_backwards(
    seats: np.ndarray,
    values: np.ndarray,
    rewards: np.ndarray,
    ended: np.ndarray,
    final_values: np.ndarray,
    gamma: float,
    gae_lambda: float,
    ahead: np.ndarray,
    advantages: np.ndarray,
    usable: np.ndarray,
) -> None:
    steps, games, players = rewards.shape
    for step in range(steps - 1, -1, -1):
        for game in range(games):
            for seat in range(players):
                next_up = ahead[game, seat]
                if ended[step, game]:
                    next_up[_REWARD] = next_up[_ADVANTAGE] = 0
                    next_up[_VALUE] = final_values[step, game, seat]
                    next_up[_IS_KNOWN] = 1
                next_up[_REWARD] += rewards[step, game, seat]
                if seat == seats[step, game]:
                    if next_up[_IS_KNOWN]:
                        td_error = next_up[_REWARD] + gamma * next_up[_VALUE] - values[step, game]
                        advantages[step, game] = td_error + gamma * gae_lambda * next_up[_ADVANTAGE]
                        usable[step, game] = True
                    next_up[_REWARD] = 0
                    next_up[_VALUE] = values[step, game]
                    next_up[_ADVANTAGE] = advantages[step, game]
                    next_up[_IS_KNOWN] = 1
