"""From masks and a network's logits to actions."""

import math

import numpy as np

from tabletop.compiled.jit import kernel_for

FREE = -1  # in place of a forced action, where there is a choice


def forced_actions(masks: np.ndarray) -> np.ndarray:
    """For each row, its only legal action, or `FREE`."""
    actions = np.full(len(masks), FREE)
    _find_forced(masks, actions)
    return actions


@kernel_for("the search for forced moves")
def _find_forced(masks: np.ndarray, actions: np.ndarray) -> None:
    for row in range(len(masks)):
        count = np.int32(0)
        total = np.int32(0)  # of the legal actions' numbers
        for action in range(masks.shape[1]):
            count = np.int32(count + masks[row, action])
            total = np.int32(total + np.int32(masks[row, action]) * action)
        if count <= 1:
            actions[row] = total


def likeliest_actions(outputs: np.ndarray) -> np.ndarray:
    """The best legal action for each row of a network's outputs, whose values are overwritten."""
    outputs[:, -1] = -np.inf  # NumPy would copy the logits, to search them without the last column
    return outputs.argmax(axis=1)


def masked_softmax(logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
    logits = np.where(masks, logits, -np.inf)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def draw_actions(outputs: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A legal action for each row of a network's outputs, and its log-probability."""
    actions = np.empty(len(outputs), np.int64)
    log_probs = np.empty(len(outputs), np.float32)
    _draw(outputs, masks, rng.random(len(outputs)), actions, log_probs)
    return actions, log_probs


@kernel_for("a network's draw of an action")
def _draw(logits: np.ndarray, masks: np.ndarray, draws: np.ndarray, actions: np.ndarray, log_probs: np.ndarray) -> None:
    """Few actions are legal, so this takes far fewer exponentials than a softmax of whole rows."""
    for row in range(len(actions)):
        top = -np.inf
        total = 0.0
        for action in range(masks.shape[1]):
            if masks[row, action]:
                top = max(top, logits[row, action])
        for action in range(masks.shape[1]):
            if masks[row, action]:
                total += math.exp(logits[row, action] - top)
        left = draws[row] * total
        for action in range(masks.shape[1]):
            if masks[row, action]:
                actions[row] = action
                left -= math.exp(logits[row, action] - top)
                if left < 0:
                    break
        log_probs[row] = logits[row, actions[row]] - top - math.log(total)
