"""Sending a function, with the game and the players that it holds, to another process."""

import functools
import pickle
import warnings
from typing import Any

import cloudpickle

from tabletop.errors import InputError, InputWarning

ATTEMPTS = 3  # at a task whose worker dies
WORKER_DIED = f"a worker died {ATTEMPTS} times on one task: it crashed, was killed or ran out of memory"


def packed(work: Any) -> bytes:
    try:
        return cloudpickle.dumps(work)
    except Exception as error:
        advice = "use one worker, or name the player as module:factory"
        raise InputError(f"a player or the game cannot be sent to a worker ({error}): {advice}") from error


def unpacked(work: bytes) -> Any:
    warnings.simplefilter("ignore", InputWarning)  # the parent has given each one
    try:
        return pickle.loads(work)
    except ImportError as error:
        raise InputError(f"a worker lacks the code of a player or of the game: {error}") from error


_unpacked_once = functools.lru_cache(maxsize=1)(unpacked)


def call_packed(function: bytes, /, *args: Any, **kwargs: Any) -> Any:
    return _unpacked_once(function)(*args, **kwargs)
