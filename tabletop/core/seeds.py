"""Turning a user's seed into the 64 bits that compiled code takes."""

import hashlib
import numbers
import secrets

import numpy as np

from tabletop.errors import InputError, brief


def seed_bits(seed: object) -> np.uint64:
    """No seed means a fresh one from the operating system. No global random state is touched."""
    if seed is None:
        return np.uint64(secrets.randbits(63))
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral) or int(seed) < 0:
        raise InputError(f"seed must be a whole number, 0 or more, not {brief(seed)}")
    number = int(seed)
    if number >> 64:
        number = int.from_bytes(hashlib.sha256(hex(number).encode()).digest()[:8], "little")
    return np.uint64(number)
