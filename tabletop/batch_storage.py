"""A batch as plain data. Each game goes through `from_dict`, so stored bytes never reach compiled code."""

from typing import TYPE_CHECKING, Any

import numpy as np

from tabletop.documents import Document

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
    seed = document["seed"].hexadecimal(16)
    rows = document["games"].items(batch.num_games)
    ids = [row["id"].whole(0, 1 << 62) for row in rows]
    seeds = [row["seed"].hexadecimal(16) for row in rows]
    streams = [row["action_stream"].hexadecimal(16) for row in rows]
    states = [batch.game.from_dict(row["state"].value) for row in rows]
    for row, state in zip(rows, states, strict=True):
        if state.is_over:
            row["state"].refuse("is over, and a batch holds only games in progress")
    batch._seed = np.uint64(seed)
    batch._game_ids[:] = ids
    batch._seeds[:] = np.array(seeds, np.uint64)
    batch._streams.view(np.uint64)[:, 0] = np.array(streams, np.uint64)
    batch._states[:] = [state._bytes for state in states]
    batch._finished.fill(0)
