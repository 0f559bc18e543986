"""A tournament's folder: its plan, and the games so far. Every file is replaced whole, so a kill damages none."""

import time
from pathlib import Path

import msgspec
import numpy as np

from experiments.tournaments.plan import TOURNAMENT_FORMAT, Plan
from experiments.tournaments.referee import Failure, Played
from experiments.tournaments.results import Results, columns, read_results, to_lines
from experiments.tournaments.schedule import Chunk
from tabletop.core.game import Game
from tabletop.display.replays import GameRecord
from tabletop.errors import InputError, brief
from tabletop.storage import folders, schema
from tabletop.storage.files import read_json, write_atomically, write_json
from tabletop.storage.sheets import csv_lines

PLAN, RECORDS, FAILURE = "tournament.json", "records", "failure.json"
GAMES = {False: "games.csv", True: "cross_play_games.csv"}  # by whether they are of cross-play
_PLAY_TO_SAVING = 20  # a long file is saved less often, to keep this ratio of times
_IDENTITY = ("env_id", "options", "fingerprint", "seed", "games", "cross_play", "records")


def read_plan(folder: Path) -> Plan:
    return schema.load(read_json(folder / PLAN), Plan, folder / PLAN, TOURNAMENT_FORMAT)


def read_games(folder: Path, plan: Plan, is_cross_play: bool) -> Results:
    return read_results(folder / GAMES[is_cross_play], plan, is_cross_play)


def check_free(folder: Path, plan: Plan) -> None:
    """Refuse a folder that holds anything but this very tournament."""
    if folders.is_empty(folder):
        return
    if not (folder / PLAN).exists():
        raise InputError(f"{folder}: not empty, and not a tournament's folder: choose another --out")
    if difference := _difference(read_plan(folder), plan):
        raise InputError(f"{folder}: holds a different tournament, {difference}: choose another --out")


def _difference(stored: Plan, plan: Plan) -> str | None:
    pairs = {f"option {name}": (stored.options.get(name), value) for name, value in plan.options.items()}
    pairs = {
        "game": (stored.env_id, plan.env_id),
        "number of players": (len(stored.players), len(plan.players)),
    } | pairs
    for number, (before, now) in enumerate(zip(stored.players, plan.players, strict=False), 1):
        pairs[f"player {number}"] = before.name, now.name
        pairs[f"hash of the weights of {brief(now.name)}"] = before.weights, now.weights
    pairs |= {name: (getattr(stored, name), getattr(plan, name)) for name in _IDENTITY}
    return next((f"whose {key} is {brief(a)}, not {brief(b)}" for key, (a, b) in pairs.items() if a != b), None)


class Ledger:
    """Keeps games as they come in. The caller holds the folder."""

    def __init__(self, folder: Path, plan: Plan, game: Game) -> None:
        check_free(folder, plan)
        if not (folder / PLAN).exists():
            write_json(folder / PLAN, msgspec.to_builtins(plan))
        self._folder, self._plan, self._game = folder, plan, game
        self._lines: dict[tuple[bool, int], str] = {}
        self._unsaved: set[bool] = set()
        self._next_save = 0.0

    def recall(self, chunks: list[Chunk]) -> dict[tuple[bool, int], Results]:
        """The stored games of each chunk: all, none, or after a failure some."""
        stored = {kind: read_games(self._folder, self._plan, kind) for kind in {one.is_cross_play for one in chunks}}
        found = {}
        for chunk in chunks:
            games, first = stored[chunk.is_cross_play], chunk.numbers[0]
            part = games.only(slice(*np.searchsorted(games.numbers, [first, chunk.numbers[-1] + 1])))
            rows = part.numbers - first
            if (part.seeds != chunk.seeds[rows]).any() or (part.line_ups != chunk.line_ups[rows]).any():
                raise InputError(f"{self._folder / GAMES[chunk.is_cross_play]}: not the games of this tournament")
            found[chunk.key], self._lines[chunk.key] = part, to_lines(part, self._plan)
        return found

    def add(self, played: Played) -> None:
        chunk, results = played.chunk, played.results
        for row, actions in enumerate(played.actions):
            path = self._folder / RECORDS / f"game-{results.numbers[row]}.json"
            path.parent.mkdir(exist_ok=True)
            GameRecord(self._game, int(results.seeds[row]), actions, self._seated(results.line_ups[row])).save(path)
        self._lines[chunk.key] = to_lines(results, self._plan)
        self._unsaved.add(chunk.is_cross_play)
        if time.monotonic() >= self._next_save:
            self.save()

    def add_failure(self, chunk: Chunk, failure: Failure) -> Path:
        names = [] if chunk.is_cross_play else self._seated(chunk.line_ups[failure.row])
        GameRecord(self._game, int(chunk.seeds[failure.row]), failure.actions, names).save(self._folder / FAILURE)
        return self._folder / FAILURE

    def save(self) -> None:
        started = time.monotonic()
        for kind in self._unsaved:
            lines = [text for (of_kind, _), text in sorted(self._lines.items()) if of_kind == kind]
            write_atomically(self._folder / GAMES[kind], csv_lines([columns(self._plan, kind)]) + "".join(lines))
        self._unsaved.clear()
        self._next_save = started + _PLAY_TO_SAVING * (time.monotonic() - started)

    def _seated(self, line_up: np.ndarray) -> list[str]:
        return [self._plan.players[player].label for player in np.resize(line_up, self._game.num_players)]
