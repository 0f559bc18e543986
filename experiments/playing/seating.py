"""`play`: people against any players, in the terminal."""

import itertools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import agents
from agents.language.models import with_models
from experiments.games import find_game
from experiments.playing.sitting import HUMAN, Sitting, unplayed
from experiments.playing.terminal import Terminal, unused_path
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.core.state import State
from tabletop.display.replays import GameRecord, read_record
from tabletop.errors import InputError, whole_number
from tabletop.storage.files import PathLike

Seated = PathLike | Player


@with_models
def play(
    game: str | Game,
    players: Sequence[Seated] = (),
    *,
    options: Mapping[str, Any] | None = None,
    seat: int | None = None,
    seed: int | None = None,
    save: PathLike | None = None,
    resume: bool = False,
    models: PathLike | None = None,
    language: str = "en",
) -> State:
    """Play a game on standard input and output.

    Args:
        game: A game, its name, or `module:factory`.
        players: Who fills the other seats, in turn. With "human" among several, they are the whole table instead.
        options: The game's.
        seat: Yours, by default 0.
        seed: Of the deal, by default a new one.
        save: A file in which to keep the record up to date.
        resume: Whether to carry on with the game in `save`.
        models: A file with the server, key, system prompt and sampling of each `llm:NAME`.
        language: In which typed clues are checked: `en`, `it` or `other`.

    Returns:
        The last state.

    Raises:
        InputError: An argument is wrong, or a player failed.
    """
    given: list[Seated] = [players] if isinstance(players, str | os.PathLike) else list(players)
    has_people = len(given) > 1 and HUMAN in given
    made = _sized_game(game, dict(options or {}), len(given) + (not has_people), is_exact=has_people)
    table = _whole_table(made, given, seat) if has_people else _around(made, given, seat or 0)
    names = [os.fspath(one) if isinstance(one, str | os.PathLike) else type(one).__name__ for one in table]
    seated = {place: _player(one, made) for place, one in enumerate(table) if one != HUMAN}
    if resume and save is None:
        raise InputError("--resume needs --save, to name the record")
    path = None
    if save is not None:
        path = Path(save).expanduser() if resume else unused_path(save)
    begun = _resumed(path, made, seed) if path and resume else unplayed(made, seed)
    sitting = Sitting(begun, names, seated, language=language)
    if path:
        sitting.record().save(path)  # so that a bad path is refused before the game, not after it
    Terminal(sitting, path).run()
    return sitting.state


def _player(one: Seated, game: Game) -> Player:
    return one if isinstance(one, Player) else agents.load(one, game)


def _sized_game(game: str | Game, options: dict[str, Any], seats: int, *, is_exact: bool) -> Game:
    """Unless its size is given, the table fits the list of players."""
    if is_exact and isinstance(game, str):
        return find_game(game, {"num_players": seats} | options)
    made = find_game(game, options)
    is_small = seats > made.num_players and "num_players" not in options and isinstance(game, str)
    return find_game(game, options | {"num_players": seats}) if is_small else made


def _whole_table(game: Game, players: list[Seated], seat: int | None) -> list[Seated]:
    if seat is not None:
        raise InputError(f"--seat has no meaning when {HUMAN!r} is among the players")
    if len(players) > game.num_players:
        raise InputError(f"{len(players)} players do not fit {game.num_players} seats")
    others = [one for one in players if one != HUMAN] or ["heuristic"]
    return players + list(itertools.islice(itertools.cycle(others), game.num_players - len(players)))


def _around(game: Game, players: list[Seated], seat: int) -> list[Seated]:
    seat = whole_number("seat", seat, 0, game.num_players - 1)
    if len(players) >= game.num_players:
        raise InputError(f"{len(players)} players and you do not fit {game.num_players} seats")
    others = itertools.cycle(players or ["heuristic"])
    return [HUMAN if place == seat else next(others) for place in range(game.num_players)]


def _resumed(path: Path, game: Game, seed: int | None) -> GameRecord:
    """The game and its players come from the caller. Only the seed and the moves come from the file."""

    def same_game(name: str, options: dict[str, Any]) -> Game:
        for key, value in game.options.items():
            if name == game.name and options.get(key, value) != value:
                raise InputError(f"was played with {key}={options[key]!r}, not {value!r}")
        return game

    record = read_record(path, same_game)
    if seed not in (None, record.seed):
        raise InputError(f"{path}: was played with another seed than {seed}")
    return record
