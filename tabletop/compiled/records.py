"""The fixed-size records that rules work on, and the fields that every game's records start with."""

from typing import Any

import numpy as np

from tabletop.compiled.chance import STREAM
from tabletop.compiled.machine import WORD

MAX_PLAYERS = 16
NOBODY = -1  # the seat to move once a game is over
INT = np.int32

Record = Any  # a NumPy record: its fields are known to numba, not to a type checker


def record(**fields: Any) -> np.dtype:
    """Describe a record.

    Args:
        **fields: Each a dtype, such as `INT` or another record, or a pair of a dtype and a shape.

    Returns:
        Its dtype.

    Raises:
        TypeError: A field has a name that NumPy's records use.
    """
    if taken := [name for name in fields if hasattr(np.record, name)]:
        raise TypeError(f"NumPy records have an attribute {taken[0]!r}, so no field can have that name")
    return np.dtype((np.record, list(fields.items())), align=True)


def state_record(num_actions: int, **fields: Any) -> np.dtype:
    """Describe a game in progress. The rules also keep `to_move` and `truncated`, and draw from `stream`.

    Args:
        num_actions: For the field `legal`, which the core keeps.
        **fields: The game's own, as in `record`.

    Returns:
        The game's `STATE`.
    """
    whole_words = -(-num_actions // WORD) * WORD
    return record(stream=STREAM, to_move=INT, truncated=INT, legal=(np.int8, whole_words), **fields)


def board_record(**fields: Any) -> np.dtype:
    """Describe what stays the same through a game. It also has `num_players`, `num_teams` and `score_to_win`.

    Args:
        **fields: The game's own, as in `record`.

    Returns:
        The game's `BOARD`.
    """
    return record(
        num_players=INT,
        num_teams=INT,
        rewards_score=INT,
        score_to_win=INT,  # for a lone team, which has no rival to beat
        head_start=(INT, MAX_PLAYERS),  # by team: points that a game starts with, which earn no reward
        **fields,
    )


def blank(dtype: np.dtype) -> np.ndarray:
    """The bytes of a record of zeros. Python holds records as bytes, which numba takes thirty times as fast."""
    return np.zeros(dtype.itemsize, np.uint8)
