"""What a page shows of any position, played or replayed."""

from collections.abc import Sequence
from typing import Any

from experiments.playing.history import Played, changed_since, fallback_counts, in_words, turns
from tabletop.display.scene import Scene


def shown(scene: Scene, viewer: int | None, history: Sequence[Played], returning: int | None = None) -> dict[str, Any]:
    """The marks on the board are for a `returning` seat, which has yet to see what the others did."""
    game = scene.state.game
    view = {
        "game": game.name,
        "names": list(scene.names),
        "teams": game.num_teams,
        "help": scene.help,
        "pause": scene.pause,
        "to_move": scene.state.to_move,
        "period": scene.period(),
        "picture": scene.picture(viewer),
        "panels": scene.panels(viewer),
        "changed": changed_since(history, returning),
        "news": scene.news(),
        "log": [_entry(played) for played in history],
        "turns": [turn._asdict() for turn in turns(history)],
    }
    if scene.state.is_over:
        view |= {"result": scene.result(), "breakdown": scene.breakdown()}
        view["fallbacks"] = fallback_counts(history, scene.names)
    return view


def _entry(played: Played) -> dict[str, Any]:
    said = {"seat": played.seat, "told": played.told, "news": played.news, "fallback": played.fallback}
    return said | {"period": played.period, "amounts": in_words(played.amounts), "has_remark": played.has_remark}
