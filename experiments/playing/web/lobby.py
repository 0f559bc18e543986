"""What a browser may choose from. A request picks among these, and never supplies a module or a path."""

import contextlib
import inspect
import os
from collections.abc import Mapping, Sequence
from typing import Any

import agents
from agents.players.spec import parse
from experiments.games import PACKAGES, find_game
from tabletop.compiled.records import MAX_PLAYERS
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.display.scene import Mode
from tabletop.errors import InputError, brief, one_of, suggestion
from tabletop.language.speaking import in_words
from tabletop.storage.files import PathLike

_BUILT_IN = ("heuristic", "random", "mcts", "mcts:2000", "champion", "master")


class Lobby:
    """Every game on offer is made at the start, so that a request reads none of their files."""

    def __init__(
        self,
        players: Sequence[PathLike],
        options: Mapping[str, Any],
        games: Sequence[str | Game] = (),
        language: str = "en",
    ) -> None:
        self._modes: dict[str, Mode] = {}
        self._games: dict[str, dict[int, Game]] = {}  # by mode and number of players
        found = [(source, find_game(source)) for source in (*_listed(games), *PACKAGES)]
        _check_options(options, [game for _, game in found])
        for source, game in found:
            own = {key: value for key, value in options.items() if key in _option_names(game)}
            for mode in _modes_of(game):
                if mode.name not in self._modes:
                    self._modes[mode.name] = mode
                    self._games[mode.name] = _every_size(source, own | dict(mode.options))
        one_of("language", language, list({code: None for game in self.games() for code in game.scene_type.languages}))
        self.language = language
        named = [one if isinstance(one, str) else str(parse(one)) for one in _listed(players)]
        self.players = list(dict.fromkeys([*named, *_BUILT_IN]))
        for name in named:
            self._check_plays_something(name)

    def games(self) -> list[Game]:
        """Those for four players come first, since most of the shipped networks play them."""
        every = (game for sizes in self._games.values() for game in sizes.values())
        return sorted(every, key=lambda game: game.num_players != 4)

    def _check_plays_something(self, name: str) -> None:
        if all(self._objection(name, game) for game in self.games()):
            raise InputError(self._objection(name, self.games()[0]))

    def modes(self) -> list[dict[str, Any]]:
        """For the lobby's page. `teams` has the number of teams for each number of players."""
        return [
            mode._asdict() | {"options": None, "teams": {size: game.num_teams for size, game in sizes.items()}}
            for mode, sizes in zip(self._modes.values(), self._games.values(), strict=True)
        ]

    def game(self, mode: str, seats: int) -> Game:
        one_of("the game", mode, list(self._games))
        if seats not in (sizes := self._games[mode]):
            raise InputError(f"{mode} is for {min(sizes)} to {max(sizes)} players, not {brief(seats)}")
        return sizes[seats]

    def recorded_game(self, name: str, options: dict[str, Any]) -> Game:
        """A file that the record names is never opened. The server's own stands in, if the fingerprint agrees."""
        alike = [game for game in self.games() if game.name == name]
        if not alike:
            raise InputError(f"there is no game {brief(name)} here: start the server with --game module:factory")
        own = alike[0].options
        options |= {key: own[key] for key in alike[0].file_options if options.get(key) is not None}
        same = (game for game in alike if game.options == options)
        return next(same, None) or alike[0].from_options(**options | dict(alike[0].live_options))

    def player(self, name: str, game: Game) -> Player:
        one_of("an opponent", name, self.players)
        return agents.load(name, game)

    def seating(self, game: Game) -> dict[str, Any]:
        """Who can play, and why each of the others cannot."""
        objections = {name: self._objection(name, game) for name in self.players}
        missing = {name: why for name, why in objections.items() if why}
        opponents = [name for name in objections if name not in missing]
        languages = dict(game.scene_type.languages)
        return {"opponents": opponents, "missing": missing, "languages": languages, "language": self.language}

    def _objection(self, name: str, game: Game) -> str:
        try:
            if not in_words(self.player(name, game)):
                game.check_numeric()
        except InputError as error:
            return str(error)
        return ""


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike | Game) else list(given)


def _modes_of(game: Game) -> Sequence[Mode]:
    return game.scene_type.modes or [Mode(game.name, game.name.capitalize())]


def _option_names(game: Game) -> set[str]:
    parameters = inspect.signature(type(game)).parameters.values()
    return {*game.options, *(one.name for one in parameters if one.kind is one.KEYWORD_ONLY)}


def _check_options(options: Mapping[str, Any], games: Sequence[Game]) -> None:
    chosen = {"num_players", *(key for game in games for mode in _modes_of(game) for key in mode.options)}
    settable = sorted({key for game in games for key in _option_names(game)} - chosen)
    for key in options.keys() - settable:
        hint = "it is chosen in the browser" if key in chosen else suggestion(key, settable)
        raise InputError(f"the server has no option {brief(key)}: {hint}")


def _every_size(source: str | Game, options: dict[str, Any]) -> dict[int, Game]:
    games = [find_game(source, options)]
    if games[0].live_options:
        games[0].conversation(games[0].new(0)).seat([])  # so that a model with no endpoint is refused at the start
    for size in range(1, MAX_PLAYERS + 1):
        with contextlib.suppress(InputError):
            games.append(find_game(source, options | {"num_players": size}))
    return dict(sorted({game.num_players: game for game in games}.items()))
