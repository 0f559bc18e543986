"""From a game and its players to their standings."""

import contextlib
import functools
import itertools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agents.language import Limits, check_field
from agents.language.limits import RETRIES
from experiments.games import find_game
from experiments.tournaments import schedule, sheets
from experiments.tournaments.analysis import Analysis
from experiments.tournaments.entrants import Entrant, Field, enter
from experiments.tournaments.folder import FAILURE, REPLIES, Ledger, stored_plan
from experiments.tournaments.identity import carried_on
from experiments.tournaments.plan import MAX_GAMES, RANKINGS, Plan
from experiments.tournaments.playing import Bar, play
from experiments.tournaments.referee import Referee, Speech
from experiments.tournaments.standings import Standings
from experiments.versions import versions
from experiments.workers.executors import completed, modules_behind, open_executor
from tabletop.core import watchdog
from tabletop.core.game import Game
from tabletop.errors import InputError, one_of, true_or_false, whole_number
from tabletop.storage import folders
from tabletop.storage.files import PathLike
from tabletop.storage.sheets import write_sheet

GAMES = 1000
_FEWEST_DEALS, _MOST_CROSS_GAMES = 2, 200  # for each pair, unless the user says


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
    out: PathLike | None = None,
    records: bool = False,
    workers: int = 1,
    ray: str | None = None,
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
        games: In all, rounded up to whole deals.
        seed: Fixes every game.
        snapshots: Enter every snapshot of each run folder.
        cross_play: Further games for each pair of roles, in a game that has them.
        alone: Also play each player as the one seat among copies of each other.
        rank_by: `"rating"` or `"return"`. The default is the return if the game has `reward="score"`.
        out: A folder to keep the games in. The same call carries on with them.
        records: Also keep a record of each game.
        workers: Processes on this machine.
        ray: The address of a cluster to play on. With a language player, all is played in this process.
        concurrency: How many games may ask a language player at once. The default is 8, or the player's own.
        retries: How often its refused reply is asked for again, before a random move. The default is 2, or its own.
        timeout: Seconds for one request to a model's server. The default is 120.
        max_tokens: In one reply. The default is the server's.

    Returns:
        The standings, which print as a ranking, and have `players`, `cycles` and `to_json()`.

    Raises:
        InputError: An argument is wrong, `out` holds something else, or a player failed. Finished games are kept.
    """
    workers, limits = whole_number("workers", workers, 1, 1024), Limits(concurrency, retries, timeout, max_tokens)
    if true_or_false("records", records) and out is None:
        raise InputError("--records needs --out, the folder to keep them in")
    game, folder = find_game(game, options), None if out is None else Path(out).expanduser()
    if stored := stored_plan(folder) if folder else None:
        game = game.stored_as(stored.fingerprint) or game
    entrants = enter(game, players, true_or_false("snapshots", snapshots), stored.players if stored else ())
    is_spoken = check_field(game, [player for entrant in entrants for player in entrant.players])
    games = schedule.rounded_games(whole_number("games", games, 1, MAX_GAMES), len(entrants), game.num_teams)
    plan = _plan(
        game,
        entrants,
        seed=whole_number("seed", seed, 0, (1 << 64) - 1),
        games=games,
        cross_play=_cross_games(game, len(entrants), games, cross_play),
        alone=_lone_deals(game, len(entrants), games) if true_or_false("alone", alone) else 0,
        rank_by=_ranking(game, rank_by),
        records=bool(records),
        retries=(RETRIES if retries is None else int(retries)) if is_spoken else None,
    )
    if folder and stored:
        plan = carried_on(stored, plan, game, folder)
    if is_spoken:
        return Standings(_run(game, plan, entrants, folder, limits=limits))
    return Standings(_run(game, plan, entrants, folder, workers=workers, ray=ray))


def _run(
    game: Game,
    plan: Plan,
    entrants: list[Entrant],
    folder: Path | None,
    *,
    workers: int = 1,
    ray: str | None = None,
    limits: Limits | None = None,
) -> Analysis:
    bar, players = Bar(), [entrant.to_send for entrant in entrants]
    speech = Speech(limits, folder / REPLIES if folder else None, bar.advance) if limits else None
    referee = Referee(game, plan, players, watchdog.PATIENCE, speech)
    modules = modules_behind(game, itertools.chain(*players)) + [name for one in entrants for name in one.modules]
    with (
        open_executor(workers=workers, ray=ray, modules=modules) as executor,
        folders.held(folder) if folder else contextlib.nullcontext(),
    ):
        pool = functools.partial(completed, executor, referee, at_once=1024 if ray else workers)
        results = play(plan, pool, Ledger(folder, plan, game) if folder else None, bar)
        analysis = Analysis(plan, results, speech.transcript.tally() if speech else {})
        if folder:
            (folder / FAILURE).unlink(missing_ok=True)
            for name, sheet in sheets.all_sheets(analysis).items():
                write_sheet(folder / f"{name}.csv", sheet)
    return analysis


def _plan(game: Game, entrants: list[Entrant], **settings: Any) -> Plan:
    return Plan(
        env_id=game.env_id,
        options=json.loads(json.dumps(game.options | dict(game.live_options), default=_in_words)),
        fingerprint=game.fingerprint,
        num_players=game.num_players,
        num_teams=game.num_teams,
        players=tuple(entrant.entry for entrant in entrants),
        counts=tuple(getattr(game.habits, "COUNTS", ())),
        charts=tuple(getattr(game.habits, "CHARTS", ())),
        roles=getattr(game.habits, "ROLES", None),
        cross_chart=getattr(game.habits, "CROSS_PLAY", None),
        versions=versions(),
        **settings,
    )


def _in_words(option: object) -> str:
    """Of a value that JSON lacks. A function's own text has an address, which differs from run to run."""
    return getattr(option, "__qualname__", type(option).__name__) if callable(option) else str(option)


def _cross_games(game: Game, field: int, games: int, wanted: int | None) -> int:
    """For each pair."""
    has_roles = bool(getattr(game.habits, "ROLES", None))
    if wanted is None:
        wanted = min(max(games // field**2, _FEWEST_DEALS), _MOST_CROSS_GAMES) if has_roles else 0
    if whole_number("cross_play", wanted, 0, MAX_GAMES // field**2) and not has_roles:
        raise InputError(f"{game.name} has no cross-play: its players have no roles to swap within a team")
    return int(wanted)


def _lone_deals(game: Game, field: int, games: int) -> int:
    """So many that there are as many games again."""
    places = game.num_players if game.num_teams == 1 else game.num_teams
    if min(field, places) < 2:
        raise InputError("--alone needs at least two players, and a table of at least two seats")
    return max(-(-games // (field * (field - 1) * places)), _FEWEST_DEALS)


def _ranking(game: Game, wanted: str | None) -> str:
    if wanted is None:
        return "return" if game.rewards_score else "rating"
    if RANKINGS[one_of("rank_by", wanted, RANKINGS)] == "return" and not game.rewards_score:
        raise InputError("--rank-by return needs --set reward=score: under the win reward, a return is a win rate")
    return wanted
