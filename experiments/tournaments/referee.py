"""Playing one chunk of a tournament, in whichever process."""

import traceback
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from agents.names import load
from experiments.tournaments.results import Results
from experiments.tournaments.schedule import Chunk
from tabletop.core.asking import PlayerError
from tabletop.core.game import Game
from tabletop.core.matches import Matches
from tabletop.core.players import Player


class Failure(NamedTuple):
    player: int
    deed: str
    row: int  # in the chunk
    actions: list[str]  # of that game, until then
    traceback: str


class Played(NamedTuple):
    chunk: Chunk
    results: Results  # after a failure, of the games that had finished
    actions: list[list[str]]  # of each of those, if records are kept
    failure: Failure | None


@dataclass(frozen=True)
class Referee:
    game: Game
    players: list[Player | str]
    records: bool

    def __call__(self, chunk: Chunk) -> Played:
        # Made anew for each chunk, so that no result depends on which chunks a worker played before.
        players = [load(player, self.game) if isinstance(player, str) else player for player in self.players]
        matches = Matches(self.game, players, chunk.seeds, first_id=chunk.first_id, counting=True)
        failure = None
        try:
            with threadpool_limits(1):  # the last digits of a matrix product depend on the number of threads
                matches.play(chunk.line_ups, np.random.default_rng(chunk.stream), by_role=chunk.is_cross_play)
        except PlayerError as error:
            trace = "".join(traceback.format_exception(error.__cause__)) if error.__cause__ else ""
            player, row = matches.culprit
            failure = Failure(player, error.deed, row, matches.actions(row), trace)
        rows = np.flatnonzero(matches.finished)
        actions = [matches.actions(row) for row in rows.tolist()] if self.records and not chunk.is_cross_play else []
        return Played(chunk, self._results(chunk, matches).only(rows), actions, failure)

    def _results(self, chunk: Chunk, matches: Matches) -> Results:
        scores, shares = (values[:, : self.game.num_teams] for values in matches.outcomes)
        won = shares > 0
        shares = won / np.maximum(won.sum(axis=1, keepdims=True), 1)  # the batch has thirds in single precision
        dealt = chunk.numbers, chunk.deals, chunk.seeds
        return Results(*dealt, matches.truncated, chunk.line_ups, scores.astype(np.int64), shares, matches.counts)
