"""A tournament's folder: its plan, and the games so far. Every file is replaced whole, so a kill damages none."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from agents.language import Transcript
from experiments.tournaments import migrations, records, schedule
from experiments.tournaments.plan import Kind, Plan
from experiments.tournaments.referee import Pause
from experiments.tournaments.results import Results, read_results
from tabletop.errors import InputError
from tabletop.storage import folders, schema
from tabletop.storage.files import MEGABYTE, read_json, write_atomically, write_json

PLAN = "tournament.json"
FAILURE = "failure.json"
REPLIES = "replies.jsonl"
UNDER_WAY = "under_way.json"
GAMES = {Kind.RATED: "games.csv", Kind.CROSS_PLAY: "cross_play_games.csv", Kind.ALONE: "alone_games.csv"}


class _UnderWay(msgspec.Struct, kw_only=True):
    format_version: int = 1
    chunks: list[Pause]


class Stored(NamedTuple):
    plan: Plan
    games: dict[Kind, Results]
    pauses: list[Pause]
    have_played: set[str]  # the labels of those that have a game or a reply


def read_plan(folder: Path) -> Plan:
    return migrations.load_plan(read_json(folder / PLAN), folder / PLAN)


def write_plan(folder: Path, plan: Plan) -> None:
    write_json(folder / PLAN, msgspec.to_builtins(plan))


def read_games(folder: Path, plan: Plan) -> dict[Kind, Results]:
    return {kind: read_results(folder / GAMES[kind], plan, kind) for kind in plan.kinds}


def has_tournament(folder: Path) -> bool:
    """False for an empty folder. One that holds anything but a tournament is refused."""
    if folders.is_empty(folder):
        return False
    if not (folder / PLAN).exists():
        raise InputError(f"{folder}: not empty, and not a tournament's folder: choose another --out")
    return True


def read_folder(folder: Path) -> Stored:
    """All that carrying on needs. A game that has lost its record counts as not played."""
    plan = read_plan(folder)
    games = read_games(folder, plan)
    have_played = set(Transcript(folder / REPLIES).tally())
    for kind, results in games.items():
        _check_scheduled(folder / GAMES[kind], results, schedule.chunks(plan, kind))
        have_played |= {plan.labels[player] for player in np.unique(results.line_ups)}
    if plan.records:
        rated = games[Kind.RATED]
        games[Kind.RATED] = rated.only(records.kept_records(folder, rated.numbers))
    return Stored(plan, games, _read_pauses(folder / UNDER_WAY, plan), have_played)


def _check_scheduled(path: Path, games: Results, chunks: list[schedule.Chunk]) -> None:
    if not len(games.numbers):
        return
    seeds = np.concatenate([chunk.seeds for chunk in chunks])
    line_ups = np.concatenate([chunk.line_ups for chunk in chunks])
    rows = games.numbers.clip(0, len(seeds) - 1)
    if (rows != games.numbers).any() or (seeds[rows] != games.seeds).any() or (line_ups[rows] != games.line_ups).any():
        raise InputError(f"{path}: not the games of this tournament")


def _read_pauses(path: Path, plan: Plan) -> list[Pause]:
    if not path.exists():
        return []
    pauses = schema.load(read_json(path, 1024 * MEGABYTE), _UnderWay, path).chunks
    for pause in pauses:
        scheduled = sum(stage.games for stage in plan.stages_of(pause.kind))
        if len(pause.actions) != len(pause.numbers) or max(pause.numbers) >= scheduled:
            raise InputError(f"{path}: damaged: delete it, and the games under way start again")
    return pauses


def write_pauses(folder: Path, pauses: Iterable[Pause]) -> None:
    under_way = _UnderWay(chunks=list(pauses))
    if under_way.chunks:
        write_atomically(folder / UNDER_WAY, msgspec.json.encode(under_way))
    else:
        (folder / UNDER_WAY).unlink(missing_ok=True)


def drop_replies(folder: Path, labels: Collection[str]) -> None:
    """Or another player of the same label would be answered with them."""
    path = folder / REPLIES
    if labels and path.exists():
        *lines, _ = path.read_bytes().split(b"\n")  # what follows the last line was cut short
        kept = [line + b"\n" for line in lines if line.strip() and _owner(json.loads(line)) not in labels]
        write_atomically(path, b"".join(kept))


def _owner(exchange: dict[str, str]) -> str:
    """The reader's lines go with the player whose clue it read."""
    return exchange.get("clue_of") or exchange["player"]
