"""Players that learn or search, and `load`, which makes any player from its name. Playing needs no torch."""

from agents.advantages import seat_advantages
from agents.names import load

__all__ = ["load", "seat_advantages"]
