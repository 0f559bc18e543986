"""Wavelength's scripted team, and what a search needs to know of the game. It meets `tabletop.kit.Bots`."""

from wavelength_env.bots.heuristic import MIND, evaluate, heuristic, prepare

__all__ = ["MIND", "evaluate", "heuristic", "prepare"]
