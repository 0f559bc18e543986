"""Having a tournament's missing games played, and stopping so that nothing is lost."""

import contextlib
import itertools
from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from experiments.tournaments import growth, records, schedule, sequential
from experiments.tournaments.folder import FAILURE
from experiments.tournaments.ledger import Ledger
from experiments.tournaments.plan import Kind
from experiments.tournaments.progress import Progress
from experiments.tournaments.referee import Failure, Played, Task
from experiments.tournaments.schedule import Chunk
from tabletop.errors import InputError
from tabletop.storage.files import write_json

_GAME = {Kind.RATED: "game", Kind.CROSS_PLAY: "cross-play game", Kind.ALONE: "--alone game"}
Perform = Callable[[deque[Task]], Iterator[Played]]  # it sees the tasks that are added meanwhile


class Session:
    """One command's play.

    Attributes:
        winner: With `until_decided`, the index of the better player, once that is known.
    """

    def __init__(self, ledger: Ledger, *, is_spoken: bool, until_decided: bool) -> None:
        self._ledger = ledger
        self._is_spoken = is_spoken
        self._until_decided = until_decided
        self._chunks = {kind: schedule.chunks(ledger.plan, kind) for kind in ledger.plan.kinds}
        missing = sum(len(self._missing(chunk)) for chunks in self._chunks.values() for chunk in chunks)
        self._progress = Progress(ledger.size, ledger.size + missing)
        self.winner: int | None = None

    def play(self, perform: Perform) -> None:
        with self._saving(), self._progress:
            for kind, chunks in self._chunks.items():
                is_tested = self._until_decided and kind == Kind.RATED
                if is_tested and self._is_decided():
                    continue
                newcomers_first = sorted(chunks, key=lambda chunk: -chunk.newest)
                tasks = deque(filter(None, map(self._task, newcomers_first)))
                for played in perform(tasks):
                    self.keep(played)
                    if played.failure:
                        raise self._blame(played.task.chunk, played.failure)
                    if played.task.pause:
                        tasks.appendleft(played.task)
                    elif is_tested and self._is_decided():
                        break
            self._ledger.pauses.clear()
            plan = self._ledger.plan
            self._ledger.open(replace(plan, players=tuple(replace(entry, failed=False) for entry in plan.players)))

    def keep(self, played: Played) -> None:
        self._ledger.add(played)
        self._progress.show(self._ledger.size)

    def _missing(self, chunk: Chunk) -> np.ndarray:
        is_playable = growth.playable(self._ledger.plan, chunk.line_ups)
        return np.flatnonzero(is_playable & ~self._ledger.has(chunk.kind, chunk.numbers))

    def _task(self, chunk: Chunk) -> Task | None:
        plan = self._ledger.plan
        missing = self._missing(chunk)
        if not len(missing):
            return None
        if self._is_spoken:
            return Task(chunk, missing)
        playable = np.flatnonzero(growth.playable(plan, chunk.line_ups))
        for pause in self._ledger.pauses.values():
            rows = np.array(pause.numbers) - chunk.numbers[0]
            if pause.kind == chunk.kind and np.isin(rows, playable).all() and np.isin(missing, rows).all():
                return Task(chunk, rows, pause)
        if any(plan.players[player].mended for player in np.unique(chunk.line_ups[missing])):
            return Task(chunk, missing)
        # The games of a batch share their random numbers, so only the whole batch repeats an unbroken tournament.
        return Task(chunk, playable)

    def _is_decided(self) -> bool:
        """If so, the schedule is ended with the deciding chunk, whichever later ones other workers have finished."""
        ledger = self._ledger
        games = ledger.games(Kind.RATED)
        whole = itertools.takewhile(lambda chunk: not len(self._missing(chunk)), self._chunks[Kind.RATED])
        ends = np.array([chunk.numbers[-1] + 1 for chunk in whole], np.int64)
        in_order = games.only(games.numbers < ends.max(initial=0))
        verdict = sequential.decide(sequential.leads(ledger.plan, in_order))
        if verdict is None:
            return False
        self.winner = verdict.winner
        last = in_order.numbers[sequential.deal_ranks(in_order) < verdict.deals].max()
        reused = set(games.numbers.tolist()) - ledger.played[Kind.RATED]
        end = int(max(ends[ends > last][0], max(reused, default=0) + 1))
        plan = growth.cut_short(ledger.plan, Kind.RATED, end)
        ledger.drop(Kind.RATED, games.numbers[games.numbers >= end])
        ledger.pauses = {key: pause for key, pause in ledger.pauses.items() if pause.kind != Kind.RATED}
        ledger.open(replace(plan, games=sum(stage.games for stage in plan.stages_of(Kind.RATED))))
        return True

    @contextlib.contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            if not self._ledger.folder:
                raise
            kept = f"{self._ledger.size:,} finished games are kept"
            raise KeyboardInterrupt(f"interrupted: {kept}, and the same command carries on") from None
        finally:
            self._ledger.save()

    def _blame(self, chunk: Chunk, failure: Failure) -> InputError:
        ledger = self._ledger
        plan = ledger.plan
        message = f"the player {plan.labels[failure.player]!r} {failure.deed}. "
        if failure.is_the_servers:
            kept = (
                f"{ledger.size:,} finished games and every reply" if ledger.folder else "With --out, games and replies"
            )
            return InputError(f"{message}{kept} are kept, and the same command carries on")
        message += (
            f"This was at move {len(failure.moves.actions) + 1} of {_GAME[chunk.kind]} {chunk.numbers[failure.row]}, "
            f"dealt from seed {chunk.seeds[failure.row]}; the same command with --seed {plan.seed} reproduces it. "
        )
        if ledger.folder:
            self._store_failure(chunk, failure)
            message += f"{ledger.size:,} finished games are kept, and {ledger.folder / FAILURE} replays this one"
        else:
            message += "With --out, finished games are kept, with a record of this one"
        error = InputError(message)
        if failure.traceback:
            error.add_note(failure.traceback)
        return error

    def _store_failure(self, chunk: Chunk, failure: Failure) -> None:
        ledger = self._ledger
        assert ledger.folder
        players = list(ledger.plan.players)
        players[failure.player] = replace(players[failure.player], failed=True)
        ledger.open(replace(ledger.plan, players=tuple(players)))
        names = []
        if chunk.kind != Kind.CROSS_PLAY:
            seated = np.resize(chunk.line_ups[failure.row], ledger.game.num_players)
            names = [players[player].label for player in seated]
        record = records.record(ledger.game, int(chunk.seeds[failure.row]), failure.moves, names, None)
        write_json(ledger.folder / FAILURE, record)
