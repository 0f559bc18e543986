"""Training runs, tournaments, reports and the tables to play at. Each command of `tabletop` is a function here."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.benchmark import bench
    from experiments.compiling import compile
    from experiments.playing.replaying import replay
    from experiments.playing.seating import play
    from experiments.playing.web.server import serve
    from experiments.quizzes.asking import quiz
    from experiments.reports import report
    from experiments.tournaments import tournament
    from experiments.training.experiment import train

__all__ = ["bench", "compile", "play", "quiz", "replay", "report", "serve", "tournament", "train"]


def __getattr__(name: str) -> Any:
    """Each function is imported when first used, so that none pays for the libraries of another."""
    match name:
        case "bench":
            from experiments.benchmark import bench

            return bench
        case "compile":
            from experiments.compiling import compile

            return compile
        case "play":
            from experiments.playing.seating import play

            return play
        case "quiz":
            from experiments.quizzes.asking import quiz

            return quiz
        case "replay":
            from experiments.playing.replaying import replay

            return replay
        case "report":
            from experiments.reports import report

            return report
        case "serve":
            from experiments.playing.web.server import serve

            return serve
        case "tournament":
            from experiments.tournaments import tournament

            return tournament
        case "train":
            from experiments.training.experiment import train

            return train
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
