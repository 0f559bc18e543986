"""A tournament's folder: its plan, and the games so far. Every file is replaced whole, so a kill damages none."""

import time
from pathlib import Path

import msgspec
import numpy as np

from experiments.tournaments import records
from experiments.tournaments.identity import carried_on
from experiments.tournaments.plan import TOURNAMENT_FORMAT, Kind, Plan
from experiments.tournaments.referee import Failure, Played
from experiments.tournaments.results import Results, columns, read_results, to_lines
from experiments.tournaments.schedule import Chunk, Key
from tabletop.core.game import Game
from tabletop.errors import InputError
from tabletop.storage import folders, schema
from tabletop.storage.files import read_json, write_atomically, write_json
from tabletop.storage.sheets import csv_lines

PLAN, FAILURE, REPLIES = "tournament.json", "failure.json", "replies.jsonl"
GAMES = {Kind.RATED: "games.csv", Kind.CROSS_PLAY: "cross_play_games.csv", Kind.ALONE: "alone_games.csv"}
_PLAY_TO_SAVING = 20  # a long file is saved less often, to keep this ratio of times


def read_plan(folder: Path) -> Plan:
    return schema.load(read_json(folder / PLAN), Plan, folder / PLAN, TOURNAMENT_FORMAT)


def read_games(folder: Path, plan: Plan) -> dict[Kind, Results]:
    return {kind: read_results(folder / GAMES[kind], plan, kind) for kind in plan.kinds}


def stored_plan(folder: Path) -> Plan | None:
    """None for an empty folder. One that holds anything but a tournament is refused."""
    if folders.is_empty(folder):
        return None
    if not (folder / PLAN).exists():
        raise InputError(f"{folder}: not empty, and not a tournament's folder: choose another --out")
    return read_plan(folder)


class Ledger:
    """Keeps games as they come in. The caller holds the folder."""

    def __init__(self, folder: Path, plan: Plan, game: Game) -> None:
        stored, to_store = stored_plan(folder), plan
        if stored:  # checked again, now that no other command can be writing
            plan = carried_on(stored, plan, game, folder)
            to_store = msgspec.structs.replace(stored, alone=max(stored.alone, plan.alone), rank_by=plan.rank_by)
        if to_store != stored:
            write_json(folder / PLAN, msgspec.to_builtins(to_store))
        self._folder, self._plan, self._game = folder, plan, game
        self._lines: dict[Key, str] = {}
        self._unsaved: set[Kind] = set()
        self._next_save = 0.0

    def recall(self, chunks: list[Chunk]) -> dict[Key, Results]:
        """The stored games of each chunk: all, none, or after a failure some."""
        stored, found = read_games(self._folder, self._plan), {}
        for chunk in chunks:
            games, first = stored[chunk.kind], chunk.numbers[0]
            part = games.only(slice(*np.searchsorted(games.numbers, [first, chunk.numbers[-1] + 1])))
            rows = part.numbers - first
            if (part.seeds != chunk.seeds[rows]).any() or (part.line_ups != chunk.line_ups[rows]).any():
                raise InputError(f"{self._folder / GAMES[chunk.kind]}: not the games of this tournament")
            self._lines[chunk.key] = to_lines(part, self._plan)
            has_records = self._plan.records and chunk.kind == Kind.RATED
            found[chunk.key] = part.only(records.kept_records(self._folder, part.numbers)) if has_records else part
        return found

    def add(self, played: Played) -> None:
        chunk, results = played.chunk, played.results
        if played.moves:
            records.write_records(self._folder, self._game, self._plan.labels, results, played.moves)
        lines = to_lines(results, self._plan)
        if played.failure and len(lines) < len(self._lines[chunk.key]):
            return  # an earlier attempt came further
        self._lines[chunk.key] = lines
        self._unsaved.add(chunk.kind)
        if time.monotonic() >= self._next_save:
            self.save()

    def add_failure(self, chunk: Chunk, failure: Failure) -> Path:
        seated = () if chunk.kind == Kind.CROSS_PLAY else np.resize(chunk.line_ups[failure.row], self._game.num_players)
        names, seed = [self._plan.labels[player] for player in seated], int(chunk.seeds[failure.row])
        write_json(self._folder / FAILURE, records.record(self._game, seed, failure.moves, names, None))
        return self._folder / FAILURE

    def save(self) -> None:
        started = time.monotonic()
        for kind in self._unsaved:
            lines = [text for (of_kind, _), text in sorted(self._lines.items()) if of_kind == kind]
            write_atomically(self._folder / GAMES[kind], csv_lines([columns(self._plan, kind)]) + "".join(lines))
        self._unsaved.clear()
        self._next_save = started + _PLAY_TO_SAVING * (time.monotonic() - started)

    @property
    def games_kept(self) -> int:
        return sum(lines.count("\n") for lines in self._lines.values())
