"""Finding a game by the name that a user gives it."""

from collections.abc import Mapping
from typing import Any

import noria_env
import wavelength_env
from tabletop.core.code import find_code
from tabletop.core.game import Game, with_options
from tabletop.errors import InputError, brief, suggestion

PACKAGES = {"noria": noria_env, "wavelength": wavelength_env}


def built_in_game(name: object, options: Mapping[str, Any] | None = None) -> Game:
    """One of the project's own games. Use this for a name from a file or a request: it imports nothing else."""
    if not isinstance(name, str) or name not in PACKAGES:
        raise InputError(f"there is no game {brief(name)}: {suggestion(name, PACKAGES)}")
    return PACKAGES[name].game(**options or {})


def find_game(game: str | Game, options: Mapping[str, Any] | None = None) -> Game:
    """A game given as itself, by name, or as `module:factory`, where `factory(**options)` returns it."""
    if isinstance(game, Game):
        return with_options(game, options or {})
    if not isinstance(game, str) or ":" not in game:
        return built_in_game(game, options)
    factory = find_code(game)
    try:
        made = factory(**options or {})
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"the game {brief(game)} could not be made: {type(error).__name__}: {error}") from error
    if not isinstance(made, Game):
        raise InputError(f"{brief(game)} must return a tabletop.Game, not {brief(made)}")
    return made
