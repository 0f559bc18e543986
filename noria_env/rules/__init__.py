"""Noria's rules, compiled. `turn` puts the other modules in order, and is the place to start reading."""

from noria_env.rules.actions import ACTION_NAMES
from noria_env.rules.observation import OBSERVATION, observe
from noria_env.rules.records import BOARD, STATE
from noria_env.rules.scoring import score
from noria_env.rules.set_up import resample, start
from noria_env.rules.turn import apply, legal_actions

__all__ = [
    "ACTION_NAMES",
    "BOARD",
    "OBSERVATION",
    "STATE",
    "apply",
    "legal_actions",
    "observe",
    "resample",
    "score",
    "start",
]
