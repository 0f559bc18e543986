"""Having a tournament's missing chunks played, and stopping so that nothing is lost."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import Progress

from experiments.tournaments import schedule
from experiments.tournaments.folder import Ledger
from experiments.tournaments.plan import Kind, Plan
from experiments.tournaments.referee import Failure, Played
from experiments.tournaments.results import Results, joined
from experiments.tournaments.schedule import Chunk
from tabletop.errors import InputError

_GAME = {Kind.RATED: "game", Kind.CROSS_PLAY: "cross-play game", Kind.ALONE: "--alone game"}


class Bar:
    """The games that have been played, shown on a terminal."""

    def __init__(self) -> None:
        self.progress = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
        self._task = self.progress.add_task("Playing")

    def show(self, played: int, total: int) -> None:
        self.progress.update(self._task, completed=played, total=total)

    def advance(self) -> None:
        self.progress.advance(self._task)


def play(
    plan: Plan, pool: Callable[[list[Chunk]], Iterator[Played]], ledger: Ledger | None, bar: Bar
) -> dict[Kind, Results]:
    chunks = schedule.chunks(plan)
    parts = ledger.recall(chunks) if ledger else {}
    missing = [one for one in chunks if one.key not in parts or len(parts[one.key].numbers) < len(one.numbers)]
    total, left = (sum(len(chunk.numbers) for chunk in some) for some in (chunks, missing))
    bar.show(total - left, total)
    with _saving(ledger), bar.progress:
        for played in pool(missing):
            parts[played.chunk.key] = played.results
            if ledger:
                ledger.add(played)
            if played.failure:
                raise _blame(plan, played.chunk, played.failure, ledger)
            left -= len(played.chunk.numbers)
            bar.show(total - left, total)
    return {kind: joined([parts[one.key] for one in chunks if one.kind == kind]) for kind in plan.kinds}


@contextlib.contextmanager
def _saving(ledger: Ledger | None) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if ledger:
            raise KeyboardInterrupt("interrupted: finished games are kept, and the same command carries on") from None
        raise
    finally:
        if ledger:
            ledger.save()


def _blame(plan: Plan, chunk: Chunk, failure: Failure, ledger: Ledger | None) -> InputError:
    if failure.is_the_servers:
        kept = f"{ledger.games_kept:,} finished games and every reply" if ledger else "With --out, games and replies"
        return InputError(
            f"the player {failure.label!r} {failure.deed}. {kept} are kept, and the same command carries on"
        )
    message = (
        f"the player {failure.label!r} {failure.deed}. This was at move {len(failure.moves.actions) + 1} of "
        f"{_GAME[chunk.kind]} {chunk.numbers[failure.row]}, dealt from seed {chunk.seeds[failure.row]}; "
        f"the same command with --seed {plan.seed} reproduces it. "
    )
    if ledger:
        record = ledger.add_failure(chunk, failure)
        message += f"{ledger.games_kept:,} finished games are kept, and {record} replays this one"
    else:
        message += "With --out, finished games are kept, with a record of this one"
    error = InputError(message)
    if failure.traceback:
        error.add_note(failure.traceback)
    return error
