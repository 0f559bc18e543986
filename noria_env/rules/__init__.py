"""Noria's rules, compiled. `turn` puts the other modules in order, and is the place to start reading."""

from noria_env.rules.actions import ACTION_NAMES
from noria_env.rules.appraisal import MIND, prepare
from noria_env.rules.heuristic import evaluate, heuristic
from noria_env.rules.observation import OBSERVATION, observe
from noria_env.rules.records import BOARD, STATE
from noria_env.rules.scoring import score
from noria_env.rules.set_up import resample, start
from noria_env.rules.turn import apply, legal_actions

_CONTRACT = (ACTION_NAMES, BOARD, MIND, OBSERVATION, STATE, start, legal_actions, apply, observe, score, resample)
_PLAYERS = (heuristic, prepare, evaluate)
