"""`replay`: stepping through a record in the terminal, or making a GIF of it."""

import io
import math
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from experiments.games import built_in_game, find_game
from experiments.playing.output import say, show_result, tell
from experiments.playing.sitting import narrated, seat_names
from tabletop.core.game import Game
from tabletop.core.state import State
from tabletop.display.rendering import pixels
from tabletop.display.replays import GameRecord, read_record
from tabletop.errors import InputError, brief, whole_number
from tabletop.storage.files import PathLike, write_atomically

_MAX_FRAMES, _GIF_WIDTH = 600, 900
_FRAME_TIME, _LAST_FRAME_TIME = 800, 4000  # in milliseconds
_HELP = "Enter: next move. b: back. A number: go to that move. e: the end. q: quit."


def replay(
    record: PathLike,
    *,
    gif: PathLike | None = None,
    seat: int | None = None,
    every_move: bool = False,
    options: Mapping[str, Any] | None = None,
    game: str | Game | None = None,
) -> State:
    """Step through a record, or print it whole where there is no terminal, or write it to `gif`.

    Args:
        record: A file that `play`, the browser or a tournament saved.
        gif: Where to write an animated picture, with a frame whenever another seat is to move.
        seat: Leave out what this seat could not know.
        every_move: Whether a GIF has a frame for each move.
        options: Where a deck or components file has moved to.
        game: For a game of your own: itself, or `module:factory`.

    Returns:
        The last state.

    Raises:
        InputError: The record is damaged, or a file that it needs is missing.
    """

    def make_game(name: str, recorded: dict[str, Any]) -> Game:
        plain = built_in_game(name) if game is None else find_game(game)
        settings = _with_files_found(plain, recorded, Path(record).parent, dict(options or {}))
        return find_game(name if game is None else game, settings)

    loaded = read_record(record, make_game)
    seat = None if seat is None else whole_number("seat", seat, 0, loaded.game.num_players - 1)
    if gif is not None:
        _write_gif(loaded, Path(gif).expanduser(), seat, every_move)
    elif sys.stdin is not None and sys.stdin.isatty():
        _step_through(loaded, seat)
    else:
        for move, played in enumerate(narrated(loaded), 1):
            tell(played, seat_names(loaded), f"{move}. ")
        _show(loaded, len(loaded.actions), seat)
    return loaded.last_scene().state


def _with_files_found(game: Game, recorded: dict[str, Any], folder: Path, given: dict[str, Any]) -> dict[str, Any]:
    """A file is looked for where it was, and then beside the record. Only a plain file will do: a pipe would hang."""
    found: dict[str, str | None] = {}
    for option in game.file_options:
        if option not in given and isinstance(name := recorded.get(option), str):
            places = os.path.expanduser(name), str(folder / Path(name).name)  # noqa: PTH111 (this never raises)
            found[option] = next(filter(os.path.isfile, places), None)
            if found[option] is None:
                raise InputError(f"needs the file {brief(name)}: point to it with --set {option}=PATH")
    return recorded | found | given


def _show(record: GameRecord, move: int, seat: int | None) -> None:
    scene = record.scene_after(move)
    scene.names = seat_names(record)
    say("", scene.text(seat))
    if scene.state.is_over:
        show_result(scene)


def _step_through(record: GameRecord, seat: int | None) -> None:
    history, move, last = narrated(record), 0, len(record.actions)
    say(_HELP)
    while True:
        _show(record, move, seat)
        if move:
            tell(history[move - 1], seat_names(record), "Just played: ")
        try:
            line = input(f"[move {move} of {last}] ").strip().lower()
        except EOFError:
            return
        if line in ("q", "quit") or (not line and move == last):
            return
        steps = {"": move + 1, "b": move - 1, "e": last}
        if line.isdecimal() and len(line) < 10:
            steps[line] = int(line)
        if line not in steps:
            say(_HELP)
        move = min(max(steps.get(line, move), 0), last)


def _write_gif(record: GameRecord, path: Path, seat: int | None, every_move: bool) -> None:
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"{path}: cannot be written: it must be a file in a folder that exists")
    frames = [pixels(svg, _GIF_WIDTH).quantize(255) for svg in _pictures(record, seat, every_move)]
    times, file = [_FRAME_TIME] * (len(frames) - 1) + [_LAST_FRAME_TIME], io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=times, loop=0)
    write_atomically(path, file.getvalue())


def _pictures(record: GameRecord, seat: int | None, every_move: bool) -> Iterator[str]:
    movers = [scene.state.to_move for scene in record.scenes()]
    moves = [move for move, mover in enumerate(movers) if every_move or not move or mover != movers[move - 1]]
    shown = {*moves[:: math.ceil(len(moves) / _MAX_FRAMES)], len(record.actions)}
    for move, scene in enumerate(record.scenes()):
        if move in shown:
            scene.names = seat_names(record)
            yield scene.picture(seat)
