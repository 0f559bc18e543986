"""How a player plays Noria: its paths, its discs and its politics. It meets `tabletop.kit.Habits`."""

import numpy as np

from noria_env.rules import words
from noria_env.rules.actions import DISMISS, SEAT
from tabletop.kit import NOBODY, Chart

_LEVELS = {path: f"level_{path}" for path in words.PATHS}
_TAKEN = "A winner's path is the one on which it ended highest. Equal paths share the win."
CHARTS = (
    Chart("Paths", "level at the end", _LEVELS),
    Chart("Paths of the winners", "share of wins", _LEVELS, note=_TAKEN, of_winners=True),
    Chart("Discs", "discs at the end", {kind: f"discs_{kind}" for kind in (*words.KINDS, "upgraded")}),
    Chart("Politicians seated", "seated in a game", {chamber: f"seated_{chamber}" for chamber in words.CHAMBERS}),
    Chart(
        "Politicians dismissed", "dismissed in a game", {chamber: f"dismissed_{chamber}" for chamber in words.CHAMBERS}
    ),
)
COUNTS = tuple(dict.fromkeys(name for chart in CHARTS for name in chart.bars.values()))
_DISCS, _UPGRADED, _SEATED, _DISMISSED = map(
    COUNTS.index, ("discs_obsidian", "discs_upgraded", "seated_refinement", "dismissed_refinement")
)


def count(counts: np.ndarray, states: np.ndarray, rows: np.ndarray, seats: np.ndarray, actions: np.ndarray) -> None:
    for verb, column in ((SEAT, _SEATED), (DISMISS, _DISMISSED)):
        did = np.flatnonzero((verb <= actions) & (actions < verb + words.NUM_CHAMBERS))
        counts[rows[did], seats[did], column + actions[did] - verb] += 1
    over = rows[states["to_move"][rows] == NOBODY]
    if len(over):
        players = states["players"][over, : counts.shape[1]]
        kinds = players["wheel"] % words.UPGRADED
        counts[over, :, :_DISCS] = players["levels"]
        counts[over, :, _DISCS:_UPGRADED] = (kinds[..., None] == np.arange(words.NUM_KINDS)).sum(axis=2)
        counts[over, :, _UPGRADED] = (players["wheel"] >= words.UPGRADED).sum(axis=2)
