"""How a team plays Wavelength: how near it dials, and who is its psychic. It meets `tabletop.kit.Habits`."""

import numpy as np

from tabletop.kit import NOBODY, Chart
from wavelength_env.rules import words
from wavelength_env.rules.scoring import wedge_points

COUNTS = ("turns", "distance_tenths", "wedge_points")
ROLES = ("psychic", "guessers")

_PEOPLE = ("one person", "mean of three people", "mean of forty people")
_SOURCE = "The figures for people are computed from the data of Qiu et al. (EMNLP 2025), who had other clues."
_CENTRE = "The centre wedge counts 4 here, in co-op too."
CHARTS = (
    Chart(
        "Distance from the target",
        "dial units (lower is better)",
        {"distance": "distance_tenths"},
        per="turns",
        scale=1 / words.TENTHS,
        marks=dict(zip(_PEOPLE, (14.3, 10.3, 7.2), strict=True)),
        note=_SOURCE,
    ),
    Chart(
        "Points from the wedges",
        "points a turn",
        {"points": "wedge_points"},
        per="turns",
        marks=dict(zip(_PEOPLE, (1.72, 2.02, 2.47), strict=True)),
        note=f"{_CENTRE} {_SOURCE}",
    ),
)
CROSS_PLAY = Chart("Cross-play", "points a turn", {"points": "wedge_points"}, per="turns", note=_CENTRE)

_POINTS_BY_DISTANCE = np.array([wedge_points(0, distance) for distance in range(words.RIGHT_END + 1)])


def role(states: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return (states["to_move"][rows] != states["psychic"][rows]).astype(np.int64)


def count(counts: np.ndarray, states: np.ndarray, rows: np.ndarray, seats: np.ndarray, actions: np.ndarray) -> None:
    scored = rows[(states["stage"][rows] == words.CHOOSING_SIDE) | (states["to_move"][rows] == NOBODY)]
    turns = states["last_turn"][scored]
    distances = np.abs(turns["dial"] * words.TENTHS - turns["target"])
    counts[scored, turns["team"]] += np.column_stack([np.ones_like(scored), distances, _POINTS_BY_DISTANCE[distances]])
