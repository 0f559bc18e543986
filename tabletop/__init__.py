"""What every game shares: the game contract, states, the batch stepper, players and the adapters. It knows no game."""

from typing import TYPE_CHECKING

from tabletop.adapters.constructors import Constructors
from tabletop.checking import check_game
from tabletop.core.batch import Batch, Step
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.core.state import State, View
from tabletop.errors import InputError, InputWarning, brief, require

if TYPE_CHECKING:
    from tabletop.adapters.openspiel import SpielGame

__all__ = [
    "Batch",
    "Constructors",
    "Game",
    "InputError",
    "InputWarning",
    "Player",
    "State",
    "Step",
    "View",
    "check_game",
    "to_openspiel",
]


def to_openspiel(game: Game) -> "SpielGame":
    """Hand a game to OpenSpiel's bots and learners. It needs the extra `openspiel`.

    Args:
        game: Such as `noria_env.game(num_players=2)`.

    Returns:
        A `pyspiel.Game`. Its `wrap(state)` turns one of our states into OpenSpiel's, whose `unwrap()` turns it back.
        An exact solver raises `InputError` on it, since its chance is sampled and not listed.

    Raises:
        InputError: It is not a game, or OpenSpiel is not installed.
    """
    if not isinstance(game, Game):
        raise InputError(f"game must be a game, such as noria_env.game(), not {brief(game)}")
    require("pyspiel", "openspiel")
    from tabletop.adapters.openspiel import as_openspiel

    return as_openspiel(game)
