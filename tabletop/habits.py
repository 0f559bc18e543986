"""What a game may tell a tournament about how it is played, in an optional module `habits` beside its `rules`.

That module has `RULES`, the rules that it is for; `COUNTS`, the names of whole numbers kept for each team of each
game; `count(counts, states, rows, seats, actions)`, called with the state records after each step of a batch; and
`CHARTS`. Where a team's seats have different parts to play, it adds two `ROLES`, `role(states, rows)` for the seats
to move, and `CROSS_PLAY`, a chart whose one bar judges a mixed team.
"""

import importlib
import importlib.util
from dataclasses import dataclass, field
from types import ModuleType

from tabletop.game import Game


@dataclass(frozen=True)
class Chart:
    """Some counts, each as a mean over a player's seats, or over the count `per`."""

    title: str
    unit: str
    bars: dict[str, str]  # by label, the name of a count
    per: str = ""
    scale: float = 1.0
    marks: dict[str, float] = field(default_factory=dict)  # by label, figures to compare with
    note: str = ""


def find_habits(game: Game) -> ModuleType | None:
    package = game.rules.__name__.rpartition(".")[0]
    if not package or not importlib.util.find_spec(f"{package}.habits"):
        return None
    habits = importlib.import_module(f"{package}.habits")
    return habits if getattr(habits, "RULES", None) is game.rules else None
