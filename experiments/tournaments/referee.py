"""Playing one chunk of a tournament, in whichever process."""

import traceback
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta, Struct
from threadpoolctl import threadpool_limits

from agents.language import EndpointError, play_in_words
from agents.language.transcript import Occasion
from agents.players.build import build
from agents.players.spec import Factory
from experiments.tournaments import schedule
from experiments.tournaments.plan import Kind, Plan
from experiments.tournaments.results import Results
from experiments.tournaments.schedule import Chunk
from tabletop.core import watchdog
from tabletop.core.asking import PlayerError
from tabletop.core.game import Game
from tabletop.core.matches import Matches
from tabletop.core.players import Player
from tabletop.storage import schema

SECONDS_TO_PAUSE = 4.0
_Count = Annotated[int, Meta(ge=0, lt=1 << 32)]


class Pause(Struct, frozen=True):
    """How far the games of a chunk have come. Playing on from it gives the games that no pause would have."""

    kind: Kind
    numbers: Annotated[list[_Count], Meta(min_length=1)]
    actions: list[list[_Count]]  # by game
    random_state: Annotated[str, schema.hexadecimal(32)]  # this and the next two are of the players' generator
    spare_bits: _Count | None
    spawned: _Count
    memories: list[tuple[_Count, list[Any]]] = []  # each with the index of its player in the chunk


class Task(NamedTuple):
    chunk: Chunk
    rows: np.ndarray  # those of the chunk that are played
    pause: Pause | None = None


class Moves(NamedTuple):
    """Of one game. The dictionaries are by the number of a move, as in a record."""

    actions: list[str]
    words: dict[int, str]
    places: dict[int, float]
    fallbacks: dict[int, str]


class Failure(NamedTuple):
    player: int
    deed: str
    row: int  # in the chunk
    moves: Moves  # of that game, until then
    traceback: str
    is_the_servers: bool


class Played(NamedTuple):
    task: Task  # with a pause, if there is more to play
    results: Results  # of the games that have finished
    moves: list[Moves]  # of each of those, if records are kept
    failure: Failure | None = None


class Speech(NamedTuple):
    """What a tournament with a language player needs. It stays in one process, as its limit and its log must."""

    occasion: Occasion
    on_finish: Callable[[Played], object]  # of each game


@dataclass(frozen=True, eq=False)
class Referee:
    game: Game
    plan: Plan
    players: list[list[Player | Factory]]  # for each entry that plays, one or those that are pooled
    patience: float
    seconds_to_pause: float
    speech: Speech | None = None
    token: uuid.UUID = field(default_factory=uuid.uuid4)  # so that no worker reuses the players of an earlier call

    def __call__(self, task: Task) -> Played:
        matches, entries = self._matches(task)
        labels = [self.plan.labels[entry] for entry in entries]

        def longest_wait() -> watchdog.Wait | None:
            question = min(matches.questions.copy().values(), key=lambda one: one.since, default=None)
            return question and (f"the player {labels[question.player]!r}", question.since)

        pause = None
        failure = None
        try:
            # The last digits of a matrix product depend on the number of threads.
            with threadpool_limits(1), watchdog.watching(longest_wait, self.patience):
                if self.speech:
                    self._play_in_words(task, matches, labels, self.speech)
                else:
                    pause = self._play_in_a_batch(task, matches)
        except PlayerError as error:
            failure = _failure(error, task, matches, entries)
        played = self._played(task._replace(pause=pause), matches, np.flatnonzero(matches.finished))
        return played._replace(failure=failure)

    def _play_in_a_batch(self, task: Task, matches: Matches) -> Pause | None:
        stream = schedule.play_stream(self.plan, task.chunk)
        bits = np.random.PCG64(stream)
        if task.pause:
            matches.replay(task.pause.actions, task.pause.memories)
            _restore(bits, stream, task.pause)
        matches.play(np.random.Generator(bits), self.seconds_to_pause)
        if matches.finished.all():
            return None
        state = bits.state
        return Pause(
            kind=task.chunk.kind,
            numbers=task.chunk.numbers[task.rows].tolist(),
            actions=[matches.actions(row) for row in range(len(task.rows))],
            random_state=f"{state['state']['state']:x}",
            spare_bits=state["uinteger"] if state["has_uint32"] else None,
            spawned=stream.n_children_spawned,
            memories=matches.memories(),
        )

    def _play_in_words(self, task: Task, matches: Matches, labels: list[str], speech: Speech) -> None:
        chunk = task.chunk
        streams = np.random.default_rng(schedule.play_stream(self.plan, chunk)).spawn(len(chunk.numbers))
        play_in_words(
            matches,
            [streams[row] for row in task.rows],
            speech.occasion,
            labels=labels,
            numbers=chunk.numbers[task.rows].tolist(),
            on_finish=lambda row: speech.on_finish(self._played(task, matches, np.array([row]))),
        )

    def _matches(self, task: Task) -> tuple[Matches, list[int]]:
        """With the entry of each of its players, since a pooled entry has several."""
        chunk = task.chunk
        by_entry = chunk.line_ups[task.rows]
        line_ups = np.zeros_like(by_entry)
        players: list[Player] = []
        entries: list[int] = []
        seated = np.unique(by_entry).tolist()
        for entry in sorted(seated, key=self.plan.numbers.__getitem__):  # whatever their order in the command
            turns = np.zeros(len(by_entry), np.int64)
            if len(self.players[entry]) > 1:
                turns = schedule.turns(self.plan, entry, chunk.deals[task.rows])
            line_ups += (by_entry == entry) * (len(players) + turns[:, None])
            players += [self._made(source, entry) for source in self.players[entry]]
            entries += [entry] * len(self.players[entry])
        matches = Matches(
            self.game,
            players,
            chunk.seeds[task.rows],
            line_ups,
            by_role=chunk.kind == Kind.CROSS_PLAY,
            ids=chunk.ids[task.rows],
            counting=True,
        )
        return matches, entries

    def _made(self, source: Player | Factory, entry: int) -> Player:
        """Anew for each task, so that no result depends on which tasks a worker did before."""
        if not isinstance(source, Factory):
            return source
        with watchdog.waiting_for(f"the player {self.plan.labels[entry]!r} to be made", self.patience):
            return build(source, self.game)

    def _played(self, task: Task, matches: Matches, finished: np.ndarray) -> Played:
        chunk = task.chunk
        rows = task.rows[finished]
        teams = self.game.num_teams
        won = matches.outcomes.win_shares[finished, :teams] > 0
        results = Results(
            numbers=chunk.numbers[rows],
            deals=chunk.deals[rows],
            seeds=chunk.seeds[rows],
            truncated=matches.truncated[finished],
            line_ups=chunk.line_ups[rows],
            scores=matches.outcomes.scores[finished, :teams].astype(np.int64),
            win_shares=won / np.maximum(won.sum(axis=1, keepdims=True), 1),
            counts=matches.counts[finished],
        )
        moves = []
        if self.plan.records and chunk.kind == Kind.RATED:
            moves = [_moves(matches, row) for row in finished.tolist()]
        return Played(task, results, moves)


def _restore(bits: np.random.PCG64, stream: np.random.SeedSequence, pause: Pause) -> None:
    stream.spawn(pause.spawned)
    state = bits.state
    state["state"]["state"] = int(pause.random_state, 16)
    state["has_uint32"] = int(pause.spare_bits is not None)
    state["uinteger"] = pause.spare_bits or 0
    bits.state = state


def _failure(error: PlayerError, task: Task, matches: Matches, entries: list[int]) -> Failure:
    row = error.row or 0
    cause = error.__cause__
    return Failure(
        player=entries[matches.questions[row].player],
        deed=error.deed,
        row=int(task.rows[row]),
        moves=_moves(matches, row),
        traceback="".join(traceback.format_exception(cause)) if cause else "",
        is_the_servers=isinstance(cause, EndpointError),
    )


def _moves(matches: Matches, row: int) -> Moves:
    names = matches.game.action_names
    actions = [names[action] for action in matches.actions(row)]
    return Moves(actions, matches.words[row], matches.places[row], matches.fallbacks[row])
