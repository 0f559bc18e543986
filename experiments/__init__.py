"""Training runs, tournaments, reports and the tables to play at. Each command of `tabletop` is a function here."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.benchmark import bench
    from experiments.playing.replaying import replay
    from experiments.playing.seating import play
    from experiments.playing.web.server import serve
    from experiments.reports import report
    from experiments.tournaments import tournament
    from experiments.training.experiment import train

__all__ = ["bench", "play", "replay", "report", "serve", "tournament", "train"]

_HOMES = {
    "bench": "experiments.benchmark",
    "play": "experiments.playing.seating",
    "replay": "experiments.playing.replaying",
    "report": "experiments.reports",
    "serve": "experiments.playing.web.server",
    "tournament": "experiments.tournaments",
    "train": "experiments.training.experiment",
}


def __getattr__(name: str) -> Any:
    """Each function is imported when first used, so that none pays for the libraries of another."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
