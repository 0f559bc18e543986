"""Players that learn or search, and `load`, which makes any player from its name. Playing needs no torch."""

from agents.learning.advantages import seat_advantages
from agents.names import load
from agents.sb3 import from_sb3

__all__ = ["from_sb3", "load", "seat_advantages"]
