"""Noria's scripted player, and what a search needs to know of the game. It meets `tabletop.kit.Bots`."""

from noria_env.bots.appraisal import MIND, prepare
from noria_env.bots.heuristic import evaluate, heuristic

__all__ = ["MIND", "evaluate", "heuristic", "prepare"]
