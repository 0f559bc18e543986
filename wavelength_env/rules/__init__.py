"""Wavelength's rules, compiled. `turn` puts the other modules in order, and is the place to start reading."""

from wavelength_env.rules.actions import ACTION_NAMES
from wavelength_env.rules.heuristic import MIND, evaluate, heuristic, prepare
from wavelength_env.rules.observation import OBSERVATION, observe
from wavelength_env.rules.records import BOARD, STATE
from wavelength_env.rules.scoring import score
from wavelength_env.rules.secrets import resample
from wavelength_env.rules.turn import apply, legal_actions, start

_CONTRACT = (ACTION_NAMES, BOARD, MIND, OBSERVATION, STATE, start, legal_actions, apply, observe, score, resample)
_PLAYERS = (heuristic, prepare, evaluate)
