"""Checking a game's rules, by playing it at random."""

from tabletop.checking.checks import Checked, check_game

__all__ = ["Checked", "check_game"]
