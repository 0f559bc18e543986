"""The player contract, and the players that every game has."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

import numpy as np

from tabletop.compiled.records import blank
from tabletop.errors import InputError, brief, suggestion
from tabletop.game import Game
from tabletop.state import State
from tabletop.view import View


@runtime_checkable
class Player(Protocol):
    """Anything that decides. It should take its random numbers from `view.rng`, so that a seed repeats its games."""

    def act(self, view: View) -> np.ndarray:
        """One legal action for each row of the view."""


class RandomPlayer(Player):
    def act(self, view: View) -> np.ndarray:
        counts = view.action_mask.cumsum(axis=1, dtype=np.int32)
        return (counts > view.rng.integers(counts[:, -1:])).argmax(axis=1)


class HeuristicPlayer(Player):
    """A game's scripted player, in one of its `styles`."""

    def __init__(self, game: Game, style: str = "") -> None:
        if style not in game.styles:
            named = [name for name in game.styles if name]
            hint = suggestion(style, named) if named else "it has only one"
            raise InputError(f"the {game.name} heuristic has no style {brief(style)}: {hint}")
        self._rules = game.env_id
        self._mind = mind_with(game, game.styles[style])

    def act(self, view: View) -> np.ndarray:
        check_same_rules(self._rules, view)
        actions = np.empty(len(view), np.int64)
        view.game._kernels.heuristic(view._states, view.game._board, self._mind.copy(), actions)
        return actions


def mind_with(game: Game, settings: Mapping[str, Any]) -> np.ndarray:
    """The bytes of the record that holds a heuristic's settings and its working memory."""
    mind = blank(game.rules.MIND)
    for field, value in settings.items():
        mind.view(game.rules.MIND)[field] = value
    return mind


def check_same_rules(env_id: str, view: View) -> None:
    if view.game.env_id != env_id:
        raise InputError(f"a player of {env_id} cannot play {view.game.env_id}")


def built_in(name: str, game: Game) -> Player | None:
    """The player that `random`, `heuristic` or `heuristic:STYLE` names, or None for any other name."""
    if name == "random":
        return RandomPlayer()
    kind, _, style = name.partition(":")
    return HeuristicPlayer(game, style) if kind == "heuristic" else None


def as_player(argument: str, value: Player | str, game: Game) -> Player:
    """A player, given as itself or by a built-in name."""
    player = built_in(value, game) if isinstance(value, str) else value
    if not isinstance(player, Player) or isinstance(player, type):
        raise InputError(f"{argument} must be a Player, 'random' or 'heuristic', not {brief(value)}")
    return player


def choose(player: Player, state: State, rng: np.random.Generator) -> int:
    """A player's action in one game."""
    actions = np.asarray(player.act(state.view(int(rng.integers(1 << 63)))))
    if actions.shape != (1,):
        raise InputError(f"a player must give one action for each row of its view, not the shape {actions.shape}")
    return state.game._action(actions[0])
