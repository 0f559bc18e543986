"""Noria's scripted player, and what a search needs to know of the game.

It meets `tabletop.kit.Bots`, and has the hooks that `master` needs.
"""

from noria_env.bots.appraisal import MIND, prepare
from noria_env.bots.features import BACKGROUND, FEATURES, SEATS, TASTES, background, features
from noria_env.bots.heuristic import evaluate, heuristic
from noria_env.bots.shortlist import PHASES, is_settled, may_leave, niche, reveals, shortlist

__all__ = [
    "BACKGROUND",
    "FEATURES",
    "MIND",
    "PHASES",
    "SEATS",
    "TASTES",
    "background",
    "evaluate",
    "features",
    "heuristic",
    "is_settled",
    "may_leave",
    "niche",
    "prepare",
    "reveals",
    "shortlist",
]
