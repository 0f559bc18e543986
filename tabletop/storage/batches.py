"""The stored form of a batch. Each game goes through `Game.from_dict`, so stored bytes never reach compiled code."""

from typing import Annotated, Any

from msgspec import Meta

from tabletop.errors import InputError
from tabletop.storage import schema

BATCH_FORMAT = 1
_Bits = Annotated[str, schema.hexadecimal(16)]


class StoredGame(schema.Stored, frozen=True):
    id: Annotated[int, Meta(ge=0, le=1 << 61)]
    seed: _Bits
    action_stream: _Bits
    state: Any


class StoredBatch(schema.Stored, frozen=True, kw_only=True):
    format_version: int = BATCH_FORMAT
    seed: _Bits
    games: list[StoredGame]


def read_batch(data: Any, num_games: int) -> StoredBatch:
    stored = schema.load(data, StoredBatch, "batch", BATCH_FORMAT)
    schema.check(data["games"], schema.list_of(Any, num_games), "batch", "games")
    for row, game in enumerate(stored.games):
        if game.id % num_games != row:  # each new game in a row adds `num_games`, so no two ever share an id
            raise InputError(f"batch: games[{row}].id must be {row} plus a multiple of {num_games}, not {game.id}")
    return stored
