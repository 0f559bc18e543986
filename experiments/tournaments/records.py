"""The records of a tournament's games. The referee knows how each ended, so none is replayed."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from experiments.tournaments.referee import Moves
from experiments.tournaments.results import Results
from tabletop.core.game import Game
from tabletop.storage.game_records import StoredRecord

RECORDS = "records"


def record(game: Game, seed: int, moves: Moves, players: Sequence[str], scores: list[int] | None) -> dict[str, Any]:
    """`players` and `scores` are by seat."""
    return StoredRecord(
        game=game.env_id,
        options=game.options,
        fingerprint=game.fingerprint,
        seed=seed,
        players=list(players),
        scores=scores,
        actions=moves.actions,
        words={str(move): words for move, words in moves.words.items()},
        places={str(move): place for move, place in moves.places.items()},
        fallbacks={str(move): fallback for move, fallback in moves.fallbacks.items()},
    ).as_data()


def write_records(folder: Path, game: Game, labels: list[str], results: Results, moves: Sequence[Moves]) -> None:
    """Each file appears whole. Waiting for the disk would cost more than the game did: see `kept_records`."""
    (folder / RECORDS).mkdir(exist_ok=True)
    stem = os.fspath(folder / RECORDS / "game")
    partial = os.fspath(folder / RECORDS / ".game.partial")
    teams = np.arange(game.num_players) % game.num_teams
    players = np.array(labels, object)[results.line_ups[:, teams]].tolist()
    scores = results.scores[:, teams].tolist()
    options = msgspec.Raw(json.dumps(game.options))  # a file's name may not be Unicode, which only `json` can write
    for row, (number, seed) in enumerate(zip(results.numbers.tolist(), results.seeds.tolist(), strict=True)):
        data = record(game, seed, moves[row], players[row], scores[row]) | {"options": options}
        _write(partial, msgspec.json.format(msgspec.json.encode(data)) + b"\n")
        os.replace(partial, f"{stem}-{number}.json")  # noqa: PTH105


def _write(path: str, content: bytes) -> None:
    """A `Path` and a buffer would be a good part of a record's cost."""
    with open(path, "wb", buffering=0) as file:  # noqa: PTH123
        while content:
            content = content[file.write(content) :]


def delete_records(folder: Path, numbers: Sequence[int]) -> None:
    for number in numbers:
        (folder / RECORDS / f"game-{number}.json").unlink(missing_ok=True)


def kept_records(folder: Path, numbers: np.ndarray) -> np.ndarray:
    """Which of these games have their record. A power cut can leave the last ones missing or empty."""
    paths = (folder / RECORDS / f"game-{number}.json" for number in numbers.tolist())
    return np.array([path.exists() and path.stat().st_size > 0 for path in paths], np.bool_)
