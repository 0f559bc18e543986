"""Keeping a tournament's games as they come in, in memory and in its folder."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from experiments.tournaments import folder as files
from experiments.tournaments import records
from experiments.tournaments.plan import Kind, Plan
from experiments.tournaments.referee import Pause, Played
from experiments.tournaments.results import Results, columns, joined, no_results, to_lines
from tabletop.core.game import Game
from tabletop.storage.files import write_atomically
from tabletop.storage.sheets import csv_lines

_PLAY_TO_SAVING = 10  # a long file is saved less often, to keep this ratio of times


class Ledger:
    """The caller holds the folder, if there is one. Nothing is written to it before `open`.

    Attributes:
        pauses: By the kind and the number of the first of their games.
        played: By kind, the numbers of the games that have been added, as opposed to recalled.
    """

    def __init__(self, folder: Path | None, plan: Plan, game: Game) -> None:
        self.folder = folder
        self.plan = plan
        self.game = game
        self.pauses: dict[tuple[Kind, int], Pause] = {}
        self.played: dict[Kind, set[int]] = {kind: set() for kind in Kind}
        self._parts = {kind: [no_results(plan, kind)] for kind in Kind}
        self._lines: dict[Kind, dict[int, str]] = {kind: {} for kind in Kind}  # by number
        self._unsaved: set[Kind] = set()
        self._dropped_records: list[int] = []
        self._next_save = 0.0

    def recall(self, stored: files.Stored, dropped: Sequence[str]) -> None:
        """Take in the stored games, but for those of the players with the `dropped` labels."""
        by_number = {entry.number: index for index, entry in enumerate(self.plan.players)}
        index = np.array([by_number.get(entry.number, -1) for entry in stored.plan.players])
        for kind, games in stored.games.items():
            self._keep(kind, games._replace(line_ups=index[games.line_ups]))
        playing = {entry.number for entry in self.plan.active if entry.label not in dropped}
        if all(entry.number in playing for entry in stored.plan.active):
            self.pauses = {(pause.kind, pause.numbers[0]): pause for pause in stored.pauses}
        if dropped:
            players = [self.plan.labels.index(label) for label in dropped]
            for kind in stored.games:
                games = self.games(kind)
                self.drop(kind, games.numbers[np.isin(games.line_ups, players).any(axis=1)])

    def open(self, plan: Plan) -> None:
        """Store the plan, once the folder has no game that it does not account for."""
        self.plan = plan
        self.save()
        if self.folder:
            files.write_plan(self.folder, plan)

    def games(self, kind: Kind) -> Results:
        """In the order of their numbers."""
        games = joined(self._parts[kind])
        self._parts[kind] = [games.only(np.argsort(games.numbers, kind="stable"))]
        return self._parts[kind][0]

    def has(self, kind: Kind, numbers: np.ndarray) -> np.ndarray:
        return np.array([number in self._lines[kind] for number in numbers.tolist()], np.bool_)

    def begun(self, kind: Kind) -> np.ndarray:
        """The numbers of the games that are finished or under way."""
        paused = [number for pause in self.pauses.values() if pause.kind == kind for number in pause.numbers]
        return np.unique(np.array([*self._lines[kind], *paused], np.int64))

    @property
    def size(self) -> int:
        return sum(map(len, self._lines.values()))

    def add(self, played: Played) -> None:
        """A game that is here already stays as it is."""
        task = played.task
        kind = task.chunk.kind
        rows = np.flatnonzero(~self.has(kind, played.results.numbers))
        results = played.results.only(rows)
        if self.folder and played.moves:
            moves = [played.moves[row] for row in rows]
            records.write_records(self.folder, self.game, self.plan.labels, results, moves)
        self._keep(kind, results)
        self.played[kind].update(results.numbers.tolist())
        self._unsaved.add(kind)
        key = (kind, int(task.chunk.numbers[task.rows[0]]))
        if task.pause:
            self.pauses[key] = task.pause
        elif not played.failure:
            self.pauses.pop(key, None)
        if time.monotonic() >= self._next_save:
            self.save()

    def drop(self, kind: Kind, numbers: np.ndarray) -> None:
        games = self.games(kind)
        self._parts[kind] = [games.only(~np.isin(games.numbers, numbers))]
        for number in numbers.tolist():
            del self._lines[kind][number]
            self.played[kind].discard(number)
        if kind == Kind.RATED and self.plan.records:
            self._dropped_records += numbers.tolist()
        self._unsaved.add(kind)

    def save(self) -> None:
        if not self.folder:
            return
        started = time.monotonic()
        for kind in sorted(self._unsaved):
            lines = self._lines[kind]
            header = csv_lines([columns(self.plan, kind)])
            write_atomically(self.folder / files.GAMES[kind], header + "".join(map(lines.__getitem__, sorted(lines))))
        self._unsaved.clear()
        files.write_pauses(self.folder, self.pauses.values())
        records.delete_records(self.folder, self._dropped_records)
        self._dropped_records = []
        self._next_save = started + _PLAY_TO_SAVING * (time.monotonic() - started)

    def _keep(self, kind: Kind, results: Results) -> None:
        lines = to_lines(results, self.plan) if self.folder else [""] * len(results.numbers)
        self._parts[kind].append(results)
        self._lines[kind].update(zip(results.numbers.tolist(), lines, strict=True))
