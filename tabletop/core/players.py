"""The player contract, and the players that every game has."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

import numpy as np

from tabletop.compiled.records import blank
from tabletop.core.game import Game
from tabletop.core.state import View
from tabletop.errors import InputError, brief, suggestion


@runtime_checkable
class Player(Protocol):
    """Anything that decides. It should take its random numbers from `view.rng`, so that a seed repeats its games.

    One that never reads `view.observation` may set `reads_observation = False`, and its tournaments are faster.

    One that remembers games by their `game_id` may add `get_memory(game_ids)`, which returns an array of whole
    numbers, and `set_memory(game_ids, array)`. A tournament or a training run can then stop in the middle of a game,
    and carry on exactly.
    One may have `identity`, a dictionary of texts. If any of them changes, a stored tournament knows it for another.
    """

    def act(self, view: View) -> np.ndarray:
        """Decide.

        Args:
            view: A decision in each row.

        Returns:
            One legal action for each row.
        """


class RandomPlayer(Player):
    reads_observation = False

    def act(self, view: View) -> np.ndarray:
        counts = view.action_mask.cumsum(axis=1, dtype=np.int32)
        return (counts > view.rng.integers(counts[:, -1:])).argmax(axis=1)


class HeuristicPlayer(Player):
    """A game's scripted player, in one of its `styles`."""

    reads_observation = False

    def __init__(self, game: Game, style: str = "") -> None:
        if style not in game.styles:
            named = [name for name in game.styles if name]
            hint = suggestion(style, named) if named else "it has only one"
            raise InputError(f"the {game.name} heuristic has no style {brief(style)}: {hint}")
        self.style = style
        self._rules = game.env_id
        self._mind = mind_with(game, game.styles[style])

    def act(self, view: View) -> np.ndarray:
        check_same_rules(self._rules, view)
        engine = view.game.engine
        actions = np.empty(len(view), np.int64)
        kernels = engine.with_bots("tabletop.compiled.bot_kernels")
        kernels.heuristic(view.states, engine.board_bytes, self._mind.copy(), actions)
        return actions


def mind_with(game: Game, settings: Mapping[str, Any]) -> np.ndarray:
    """The bytes of the record that holds a heuristic's settings and its working memory."""
    mind = blank(game.engine.bots.MIND)
    for field, value in settings.items():
        mind.view(game.engine.bots.MIND)[field] = value
    return mind


def check_same_rules(env_id: str, view: View) -> None:
    if view.game.env_id != env_id:
        raise InputError(f"a player of {env_id} cannot play {view.game.env_id}")


def hands_over_memory(player: object) -> bool:
    return hasattr(player, "get_memory") and hasattr(player, "set_memory")


def reads_observation(player: Player) -> bool:
    return bool(getattr(player, "reads_observation", True))
