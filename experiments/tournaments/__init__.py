"""Tournaments: `organiser` makes or grows a `plan`, has its `schedule` played, and works out the `standings`."""

from experiments.tournaments.organiser import tournament

__all__ = ["tournament"]
