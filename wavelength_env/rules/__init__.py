"""Wavelength's rules, compiled. `turn` puts the other modules in order, and is the place to start reading."""

from wavelength_env.rules.actions import ACTION_NAMES
from wavelength_env.rules.observation import OBSERVATION, observe
from wavelength_env.rules.records import BOARD, STATE
from wavelength_env.rules.scoring import score
from wavelength_env.rules.secrets import resample
from wavelength_env.rules.turn import apply, legal_actions, start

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
