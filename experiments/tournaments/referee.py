"""Playing one chunk of a tournament, in whichever process."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from agents.language import EndpointError, Limits, Transcript, play_in_words
from agents.language.transcript import Occasion
from agents.players.build import load
from experiments.tournaments import schedule
from experiments.tournaments.plan import Kind, Plan
from experiments.tournaments.results import Results
from experiments.tournaments.schedule import Chunk
from tabletop.core import watchdog
from tabletop.core.asking import PlayerError
from tabletop.core.game import Game
from tabletop.core.matches import Matches
from tabletop.core.players import Player


class Moves(NamedTuple):
    """Of one game. The dictionaries are by the number of a move, as in a record."""

    actions: list[str]
    words: dict[int, str]
    places: dict[int, float]


class Failure(NamedTuple):
    label: str
    deed: str
    row: int  # in the chunk
    moves: Moves  # of that game, until then
    traceback: str
    is_the_servers: bool


class Played(NamedTuple):
    chunk: Chunk
    results: Results  # after a failure, of the games that had finished
    moves: list[Moves]  # of each of those, if records are kept
    failure: Failure | None


@dataclass(frozen=True)
class Speech:
    """What a tournament with a language player needs. It stays in one process, as its limit and its log must."""

    limits: Limits
    log: Path | None
    on_finish: Callable[[], object]  # of each game

    @cached_property
    def transcript(self) -> Transcript:
        """Read at the first use, by when the folder is held."""
        return Transcript(self.log)


@dataclass(frozen=True, eq=False)
class Referee:
    game: Game
    plan: Plan
    players: list[list[Player | str]]  # for each entry, one or those that are pooled
    patience: float
    speech: Speech | None

    def __call__(self, chunk: Chunk) -> Played:
        labels = [label for label, pooled in zip(self.plan.labels, self.players, strict=True) for _ in pooled]
        sources = (source for pooled in self.players for source in pooled)
        players = [self._made(source, label) for source, label in zip(sources, labels, strict=True)]
        ids = chunk.first_id + np.arange(len(chunk.seeds))
        by_role = chunk.kind == Kind.CROSS_PLAY
        matches = Matches(
            self.game, players, chunk.seeds, self._line_ups(chunk), by_role=by_role, ids=ids, counting=True
        )
        failure = None

        def wait() -> watchdog.Wait | None:
            asking = min(matches.questions.copy().values(), key=lambda question: question.since, default=None)
            return asking and (f"the player {labels[asking[0]]!r}", asking[1])

        try:
            # The last digits of a matrix product depend on the number of threads.
            with threadpool_limits(1), watchdog.watching(wait, self.patience):
                rng = np.random.default_rng(chunk.stream)
                if speech := self.speech:
                    occasion = Occasion(speech.transcript, speech.limits)
                    play_in_words(
                        matches,
                        rng.spawn(len(ids)),
                        occasion,
                        labels=labels,
                        numbers=chunk.numbers.tolist(),
                        on_finish=lambda _: speech.on_finish(),
                    )
                else:
                    matches.play(rng)
        except PlayerError as error:
            trace = "".join(traceback.format_exception(error.__cause__)) if error.__cause__ else ""
            row = error.row or 0
            player = matches.questions[row].player
            is_the_servers = isinstance(error.__cause__, EndpointError)
            failure = Failure(labels[player], error.deed, row, _moves(matches, row), trace, is_the_servers)
        rows = np.flatnonzero(matches.finished)
        recorded = rows.tolist() if self.plan.records and chunk.kind == Kind.RATED else []
        results = self._results(chunk, matches).only(rows)
        return Played(chunk, results, [_moves(matches, row) for row in recorded], failure)

    def _made(self, source: Player | str, label: str) -> Player:
        """Anew for each chunk, so that no result depends on which chunks a worker played before."""
        if not isinstance(source, str):
            return source
        with watchdog.waiting_for(f"the player {label!r} to be made", self.patience):
            return load(source, self.game)

    def _line_ups(self, chunk: Chunk) -> np.ndarray:
        """As indices among all the players, where a pooled entry has several."""
        sizes = np.array([len(pooled) for pooled in self.players])
        line_ups = (sizes.cumsum() - sizes)[chunk.line_ups]
        for entry in np.flatnonzero(sizes > 1).tolist():
            line_ups += (chunk.line_ups == entry) * schedule.turns(self.plan, entry, chunk.deals)[:, None]
        return line_ups

    def _results(self, chunk: Chunk, matches: Matches) -> Results:
        scores, shares = (values[:, : self.game.num_teams] for values in matches.outcomes)
        won = shares > 0
        shares = won / np.maximum(won.sum(axis=1, keepdims=True), 1)  # the batch has thirds in single precision
        dealt = chunk.numbers, chunk.deals, chunk.seeds
        return Results(*dealt, matches.truncated, chunk.line_ups, scores.astype(np.int64), shares, matches.counts)


def _moves(matches: Matches, row: int) -> Moves:
    return Moves(
        [matches.game.action_names[action] for action in matches.actions(row)], matches.words[row], matches.places[row]
    )
