"""From a game and its players to their standings."""

import contextlib
import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from agents.language import Limits, Transcript, check_field
from agents.language.limits import RETRIES
from agents.language.models import with_models
from agents.language.player import warn_of_shared_models
from agents.language.transcript import Occasion
from agents.networks.dense import NeuralPlayer
from agents.search.master import MasterPlayer
from experiments.games import find_game
from experiments.tournaments import folder as files
from experiments.tournaments import growth, migrations, referee, request, roster, sheets
from experiments.tournaments.analysis import Analysis
from experiments.tournaments.entrants import Entrant, Field, enter
from experiments.tournaments.growth import Pace
from experiments.tournaments.identity import identify_reader
from experiments.tournaments.ledger import Ledger
from experiments.tournaments.plan import Kind
from experiments.tournaments.playing import Session
from experiments.tournaments.standings import Call, Standings
from experiments.workers.executors import completed, modules_behind, open_executor
from experiments.workers.signals import sigterm_as_interrupt
from tabletop.core import watchdog
from tabletop.core.game import Game
from tabletop.core.players import HeuristicPlayer, RandomPlayer
from tabletop.errors import InputError, true_or_false, whole_number
from tabletop.storage import folders
from tabletop.storage.files import PathLike
from tabletop.storage.sheets import write_sheet

GAMES = 1000
_PAUSABLE_PLAYERS = {RandomPlayer, HeuristicPlayer, NeuralPlayer, MasterPlayer}
_TASKS_ON_A_CLUSTER = 1024  # at once
_TASKS_AHEAD_OF_A_TEST = 32


@with_models
def tournament(
    game: str | Game,
    players: Field,
    *,
    options: Mapping[str, Any] | None = None,
    games: int = GAMES,
    seed: int = 0,
    snapshots: bool = False,
    cross_play: int | None = None,
    alone: bool = False,
    rank_by: str | None = None,
    anchor: request.AnchorGiven | None = None,
    until_decided: bool = False,
    out: PathLike | None = None,
    retire: Sequence[str] | str = (),
    records: bool = False,
    workers: int = 1,
    ray: str | None = None,
    models: PathLike | None = None,
    concurrency: int | None = None,
    retries: int | None = None,
    timeout: float | None = None,
    max_tokens: int | None = None,
) -> Standings:
    """Play balanced games, and rate the players.

    Args:
        game: A `Game`, its name, or `module:factory`.
        players: A list of names, paths and `Player` objects, or a dictionary that names them. A folder of seeds is
            one player, whose runs take turns, and a sweep's folder is one such for each config.
        options: The game's.
        games: In all, with those that `out` holds, rounded up to whole deals.
        seed: Fixes every game.
        snapshots: Enter every snapshot of each run folder.
        cross_play: Further games for each pair of roles, in a game that has them.
        alone: Also play each player as the one seat among copies of each other.
        rank_by: `"rating"` or `"return"`. The default is the return if the game has `reward="score"`.
        anchor: One player and its rating, such as `{"heuristic": 1000}`, which fixes the scale.
        until_decided: With two players, stop as soon as one is shown to be better. `games` is then the limit.
        out: A folder to keep the games in. A later call carries on with them, and may add games and players.
        retire: The labels of players in `out` that keep their games, and play no more.
        records: Also keep a record of each game.
        workers: Processes on this machine.
        ray: The address of a cluster to play on. With a language player, all is played in this process.
        models: A file with the server, key, system prompt and sampling of each `llm:NAME`.
        concurrency: How many games may ask a language player at once. The default is 8, or the player's own.
        retries: How often its refused reply is asked for again, before a random move. The default is 2, or its own.
        timeout: Seconds for one request to a model's server. The default is 120.
        max_tokens: In one reply. The default is the server's.

    Returns:
        The standings, which print as a ranking, and have `players`, `to_pandas()` and `to_json()`.

    Raises:
        InputError: An argument is wrong, `out` holds something else, or a player failed. Finished games are kept.
    """
    workers = whole_number("workers", workers, 1, 1024)
    limits = Limits(concurrency, retries, timeout, max_tokens)
    retire = [retire] if isinstance(retire, str) else list(retire)
    if true_or_false("records", records) and out is None:
        raise InputError("--records needs --out, the folder to keep them in")
    game = find_game(game, options)
    folder = None if out is None else Path(out).expanduser()
    until_decided = true_or_false("until_decided", until_decided)
    with sigterm_as_interrupt(), contextlib.ExitStack() as stack:
        stored = None
        if folder and files.has_tournament(folder):
            stack.enter_context(folders.held(folder))
            stored = files.read_folder(folder)
            game = game.stored_as(stored.plan.fingerprint) or game
            stored = stored._replace(plan=migrations.with_editions(stored.plan, game))
        elif retire:
            raise InputError("--retire needs --out, with a stored tournament that has this player")
        entrants = enter(game, players, true_or_false("snapshots", snapshots), _editions(stored, retire), limits)
        is_spoken = check_field(game, [player for entrant in entrants for player in entrant.players])

        entries = [entrant.entry for entrant in entrants]
        field = roster.first_roster(entries)
        plan = request.bare_plan(game, field.entries, seed=seed, games=games, rank_by=rank_by, records=bool(records))
        if is_spoken:
            plan = replace(plan, retries=RETRIES if retries is None else int(retries))
            if "reader" in game.live_options:
                plan = replace(plan, reader=identify_reader(game.live_options["reader"], limits))
        if folder and stored:
            roster.check_same_tournament(stored.plan, plan, game, folder)
            field = roster.later_roster(stored.plan, entries, retire, stored.have_played, folder)
            plan = replace(plan, players=field.entries)
        plan = request.for_its_field(plan, game, cross_play, alone, anchor, until_decided)

        ledger = Ledger(folder, plan, game)
        if stored:
            ledger.recall(stored, field.dropped)
        begun = {kind: ledger.begun(kind) for kind in Kind}
        pace = _pace(entrants, is_spoken, until_decided)
        plan = growth.grown(plan, stored.plan if stored else None, begun, pace)

        if is_spoken:
            workers = 1
            ray = None
        executor = stack.enter_context(open_executor(workers=workers, ray=ray, modules=_modules(game, entrants)))
        if folder and not stored:  # only now, so that a mistake makes no folder
            stack.enter_context(folders.held(folder))
            if files.has_tournament(folder):
                raise InputError(f"{folder}: another command has just begun a tournament there")
        if folder:
            files.drop_replies(folder, field.dropped)
        ledger.open(plan)

        session = Session(ledger, is_spoken=is_spoken, until_decided=until_decided)
        transcript = Transcript(folder / files.REPLIES if folder else None)
        speech = referee.Speech(Occasion(transcript, limits), session.keep) if is_spoken else None
        to_send = [entrant.to_send for entrant in entrants]
        play = referee.Referee(game, plan, to_send, watchdog.PATIENCE, referee.SECONDS_TO_PAUSE, speech)
        at_once = _at_once(workers, ray, until_decided)
        session.play(functools.partial(completed, executor, play, at_once=at_once))
        by_label = {label: entrant.players[0] for label, entrant in zip(plan.labels, entrants, strict=False)}
        warn_of_shared_models(by_label, transcript.tally())
        return _standings(ledger, transcript, session.winner, until_decided)


def _editions(stored: files.Stored | None, retire: Sequence[str]) -> dict[str, int]:
    """By name, the edition to which the folder has pinned each bare `champion`."""
    if stored is None:
        return {}
    return {entry.name: entry.edition for entry in stored.plan.active if entry.edition and entry.label not in retire}


def _modules(game: Game, entrants: Sequence[Entrant]) -> list[str]:
    players = [player for entrant in entrants for player in entrant.players]
    return modules_behind(game, players) + [module for entrant in entrants for module in entrant.modules]


def _at_once(workers: int, ray: str | None, until_decided: bool) -> int:
    if ray is None:
        return workers
    return _TASKS_AHEAD_OF_A_TEST if until_decided else _TASKS_ON_A_CLUSTER


def _pace(entrants: Sequence[Entrant], is_spoken: bool, until_decided: bool) -> Pace:
    kinds = {type(player) for entrant in entrants for player in entrant.players}
    if is_spoken or kinds <= _PAUSABLE_PLAYERS:
        return Pace.WATCHFUL if until_decided else Pace.STEADY
    return Pace.GRADUAL


def _standings(ledger: Ledger, transcript: Transcript, winner: int | None, until_decided: bool) -> Standings:
    plan = ledger.plan
    analysis = Analysis(plan, {kind: ledger.games(kind) for kind in plan.kinds}, transcript.tally())
    if ledger.folder:
        (ledger.folder / files.FAILURE).unlink(missing_ok=True)
        for name, sheet in sheets.all_sheets(analysis).items():
            write_sheet(ledger.folder / f"{name}.csv", sheet)
    played = len(ledger.played[Kind.RATED])
    further = sum(map(len, ledger.played.values())) - played
    return Standings(analysis, Call(played, further, until_decided, winner))
