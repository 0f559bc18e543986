"""What a browser may choose from. A request picks among these, and never supplies a module or a path."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import agents
from experiments.games import PACKAGES, built_in_game
from experiments.playing.replaying import FILE_OPTIONS
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.errors import InputError, brief, one_of, suggestion
from tabletop.storage.files import PathLike


class Mode(NamedTuple):
    game: str
    options: dict[str, Any]
    seats: range


MODES = {
    "noria": Mode("noria", {}, range(2, 5)),
    "wavelength": Mode("wavelength", {"mode": "teams"}, range(4, 13)),
    "coop": Mode("wavelength", {"mode": "coop"}, range(2, 13)),
}
_BUILT_IN = ("heuristic", "random", "mcts", "mcts:2000", "champion")
_CHOSEN_IN_THE_BROWSER = ("num_players", "mode")


class Lobby:
    def __init__(self, players: Sequence[PathLike], options: Mapping[str, Any]) -> None:
        known = {name: built_in_game(name).options for name in PACKAGES}
        settable = sorted({key for keys in known.values() for key in keys}.difference(_CHOSEN_IN_THE_BROWSER))
        for key in options.keys() - settable:
            hint = "it is chosen in the browser" if key in _CHOSEN_IN_THE_BROWSER else suggestion(key, settable)
            raise InputError(f"the server has no option {brief(key)}: {hint}")
        self._options = {name: {key: options[key] for key in options if key in known[name]} for name in PACKAGES}
        for name, own in self._options.items():
            built_in_game(name, own)
        named = [os.fspath(one) for one in ([players] if isinstance(players, str | os.PathLike) else players)]
        self._players = list(dict.fromkeys([*named, *_BUILT_IN]))
        for name in named:
            self._check_plays_something(name)

    def _check_plays_something(self, name: str) -> None:
        tables = sorted(((mode, seats) for mode in MODES for seats in MODES[mode].seats), key=lambda t: t[1] != 4)
        errors = []
        for mode, seats in tables:
            try:
                agents.load(name, self.game(mode, seats))
            except InputError as error:
                errors.append(error)
            else:
                return
        raise errors[0]

    def game(self, mode: object, seats: object) -> Game:
        chosen = list(MODES.values())[one_of("the game", mode, list(MODES))]
        return built_in_game(chosen.game, self._options[chosen.game] | chosen.options | {"num_players": seats})

    def recorded_game(self, name: str, options: dict[str, Any]) -> Game:
        """A file that the record names is never opened. The server's own stands in, if the fingerprint agrees."""
        own = self._options.get(name, {})
        files = {key: None if options[key] is None else own.get(key) for key in FILE_OPTIONS if key in options}
        return built_in_game(name, options | files)

    def player(self, name: object, game: Game) -> Player:
        return agents.load(self._players[one_of("an opponent", name, self._players)], game)

    def opponents(self, game: Game) -> list[str]:
        """Those who can play this game at this size of table."""
        return [name for name in self._players if self._can_play(name, game)]

    def _can_play(self, name: str, game: Game) -> bool:
        try:
            self.player(name, game)
        except InputError:
            return False
        return True
