"""Tournaments: `organiser` makes a `plan` and a `schedule`, has its chunks played, and works out the `standings`."""

from experiments.tournaments.organiser import tournament

__all__ = ["tournament"]
