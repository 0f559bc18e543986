"""A batch as plain data. Each game goes through `from_dict`, so stored bytes never reach compiled code."""

from typing import TYPE_CHECKING, Any

import numpy as np

from tabletop.documents import Document
from tabletop.errors import InputError
from tabletop.game import Game
from tabletop.state import State

if TYPE_CHECKING:
    from tabletop.batch import Batch

BATCH_FORMAT = 1


def write_batch(batch: "Batch") -> dict[str, Any]:
    streams = batch._streams.view(np.uint64)[:, 0]
    return {
        "format_version": BATCH_FORMAT,
        "seed": f"{int(batch._seed):x}",
        "games": [
            {
                "id": int(batch._game_ids[row]),
                "seed": f"{int(batch._seeds[row]):x}",
                "action_stream": f"{int(streams[row]):x}",
                "state": batch.state(row).to_dict(),
            }
            for row in range(batch.num_games)
        ],
    }


def read_batch(batch: "Batch", data: dict[str, Any]) -> None:
    """Changes the batch only once all the data has been checked."""
    document = Document(data, "batch")
    document.check_version(BATCH_FORMAT)
    seed = document.only("format_version", "seed", "games")["seed"].hexadecimal(16)
    rows = [row.only("id", "seed", "action_stream", "state") for row in document["games"].items(batch.num_games)]
    ids = [_game_id(row["id"], index, batch.num_games) for index, row in enumerate(rows)]
    seeds = [row["seed"].hexadecimal(16) for row in rows]
    streams = [row["action_stream"].hexadecimal(16) for row in rows]
    states = [_game_in_progress(batch.game, row) for row in rows]
    batch._seed = np.uint64(seed)
    batch._game_ids[:] = ids
    batch._seeds[:] = np.array(seeds, np.uint64)
    batch._streams.view(np.uint64)[:, 0] = np.array(streams, np.uint64)
    batch._states[:] = [state._bytes for state in states]
    batch._finished.fill(0)


def _game_id(document: Document, row: int, num_games: int) -> int:
    """Each new game in a row adds `num_games` to its id, so no two games ever share one."""
    game_id = document.whole(0, 1 << 61)
    if game_id % num_games != row:
        document.refuse(f"must be {row} plus a multiple of {num_games}, not {game_id}")
    return game_id


def _game_in_progress(game: Game, row: Document) -> State:
    data = row["state"].value
    try:
        state = game.from_dict(data)
    except InputError as error:
        row.refuse(f"cannot be restored: {error}")
    if state.is_over:
        row["state"].refuse("is over, and a batch holds only games in progress")
    return state
