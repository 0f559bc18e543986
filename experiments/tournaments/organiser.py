"""From a game and its players to their standings."""

import contextlib
import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from experiments.games import find_game
from experiments.tournaments import schedule, sheets
from experiments.tournaments.analysis import Analysis
from experiments.tournaments.entrants import Field, enter
from experiments.tournaments.folder import FAILURE, Ledger, check_free
from experiments.tournaments.plan import MAX_GAMES, Entry, Plan
from experiments.tournaments.referee import Failure, Referee
from experiments.tournaments.results import Results, joined
from experiments.tournaments.schedule import Chunk
from experiments.tournaments.standings import Standings
from experiments.versions import versions
from experiments.workers.pool import Pool, modules_behind, open_pool
from tabletop.core.game import Game
from tabletop.errors import InputError, true_or_false, whole_number
from tabletop.storage import folders
from tabletop.storage.files import PathLike
from tabletop.storage.sheets import write_sheet

GAMES = 1000
_FEWEST_CROSS_GAMES, _MOST_CROSS_GAMES = 2, 200  # for each pair, unless the user says


def tournament(
    game: str | Game,
    players: Field,
    *,
    options: Mapping[str, Any] | None = None,
    games: int = GAMES,
    seed: int = 0,
    snapshots: bool = False,
    cross_play: int | None = None,
    out: PathLike | None = None,
    records: bool = False,
    workers: int = 1,
    ray: str | None = None,
) -> Standings:
    """Play balanced games, and rate the players.

    `players` is a list of names, paths and Player objects, or a dictionary that names them. The result prints as a
    table, and has `players`, a dictionary for each, and `to_json()`. With `out` the games are kept there, and the
    same call carries on with them.
    """
    workers = whole_number("workers", workers, 1, 1024)
    if true_or_false("records", records) and out is None:
        raise InputError("--records needs --out, the folder to keep them in")
    game = find_game(game, options)
    entries, entrants = enter(game, players, true_or_false("snapshots", snapshots))
    plan = _plan(game, entries, games, seed, cross_play, bool(records))
    folder = None if out is None else Path(out).expanduser()
    if folder:
        check_free(folder, plan)
    referee, modules = Referee(game, entrants, plan.records), modules_behind(game, entrants)
    with (
        open_pool(referee, workers=workers, ray=ray, modules=modules) as pool,
        folders.held(folder) if folder else contextlib.nullcontext(),
    ):
        analysis = _play(plan, pool, Ledger(folder, plan, game) if folder else None)
        if folder:
            (folder / FAILURE).unlink(missing_ok=True)
            for name, sheet in sheets.all_sheets(analysis).items():
                write_sheet(folder / f"{name}.csv", sheet)
    return Standings(analysis)


def _plan(game: Game, entries: tuple[Entry, ...], games: int, seed: int, cross_play: int | None, records: bool) -> Plan:
    habits, pairs = game.habits, len(entries) ** 2
    games = schedule.rounded_games(whole_number("games", games, 1, MAX_GAMES), len(entries), game.num_teams)
    roles = getattr(habits, "ROLES", None)
    if cross_play is None:
        cross_play = min(max(games // pairs, _FEWEST_CROSS_GAMES), _MOST_CROSS_GAMES) if roles else 0
    cross_play = whole_number("cross_play", cross_play, 0, MAX_GAMES // pairs)
    if cross_play and not roles:
        raise InputError(f"{game.name} has no cross-play: its players have no roles to swap within a team")
    return Plan(
        env_id=game.env_id,
        options=json.loads(json.dumps(game.options, default=str)),
        fingerprint=game.fingerprint,
        num_players=game.num_players,
        num_teams=game.num_teams,
        players=entries,
        seed=whole_number("seed", seed, 0, (1 << 64) - 1),
        games=games,
        cross_play=cross_play,
        records=records,
        counts=getattr(habits, "COUNTS", ()),
        charts=getattr(habits, "CHARTS", ()),
        roles=roles,
        cross_chart=getattr(habits, "CROSS_PLAY", None),
        versions=versions(),
    )


def _play(plan: Plan, pool: Pool, ledger: Ledger | None) -> Analysis:
    chunks = schedule.chunks(plan)
    parts = ledger.recall(chunks) if ledger else {}
    missing = [one for one in chunks if one.key not in parts or len(parts[one.key].numbers) < len(one.numbers)]
    for chunk in missing:
        pool.submit(chunk)
    with (
        _saving(ledger),
        Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar,
    ):
        task = bar.add_task("Playing", total=len(chunks), completed=len(chunks) - len(missing))
        for played in pool.results():
            parts[played.chunk.key] = played.results
            if ledger:
                ledger.add(played)
            if played.failure:
                raise _blame(plan, played.chunk, played.failure, parts, ledger)
            bar.advance(task)
    games, cross = ([parts[one.key] for one in chunks if one.is_cross_play == kind] for kind in (False, True))
    return Analysis(plan, joined(games), joined(cross) if cross else None)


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


def _blame(
    plan: Plan, chunk: Chunk, failure: Failure, parts: dict[tuple[bool, int], Results], ledger: Ledger | None
) -> InputError:
    number, kept = chunk.numbers[failure.row], sum(len(part.numbers) for part in parts.values())
    message = (
        f"the player {plan.labels[failure.player]!r} {failure.deed}. This was at move {len(failure.actions) + 1} of "
        f"{'cross-play ' * chunk.is_cross_play}game {number}, dealt from seed {chunk.seeds[failure.row]}; "
        f"the same command with --seed {plan.seed} reproduces it. "
    )
    if ledger:
        message += f"{kept:,} finished games are kept, and {ledger.add_failure(chunk, failure)} replays this one"
    else:
        message += "With --out, finished games are kept, with a record of this one"
    error = InputError(message)
    if failure.traceback:
        error.add_note(failure.traceback)
    return error
