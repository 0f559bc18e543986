"""The stored form of a game: a seed and a list of action names, which replay it exactly."""

import re
from typing import Annotated, Any

from msgspec import Meta, field, structs

from tabletop.errors import InputError, brief, whole_number
from tabletop.storage import schema
from tabletop.storage.files import MEGABYTE

RECORD_FORMAT = 4  # version 1 has no `places`, version 2 no `fallbacks`, and version 3 no `people`
MAX_MOVES = 100_000
MAX_BYTES = 8 * MEGABYTE
_ENV_ID = re.compile(r"tabletop/(.+)-v[0-9]+")


class StoredRecord(schema.Stored, frozen=True, kw_only=True):
    format_version: int = RECORD_FORMAT
    game: str
    options: dict[str, Any] = field(default_factory=dict)
    fingerprint: str | None = None
    seed: Any  # a whole number, and never a float, which has lost digits
    players: list[str] = field(default_factory=list)
    people: list[int] = field(default_factory=list)  # the seats that no agent played, whatever their names
    scores: Any = None
    actions: list[Any]
    words: dict[str, str] = field(default_factory=dict)
    places: dict[str, Annotated[float, Meta(ge=0, le=100)]] = field(default_factory=dict)  # of typed clues, as read
    fallbacks: dict[str, str] = field(default_factory=dict)

    def as_data(self) -> dict[str, Any]:
        return structs.asdict(self)

    @property
    def game_name(self) -> str:
        return game_name(self.game)


def game_name(env_id: str) -> str:
    return _ENV_ID.sub(r"\1", env_id)


def stored_record(data: Any, source: str, max_moves: int = MAX_MOVES) -> StoredRecord:
    """All that can be checked without playing the game."""
    stored = schema.load(data, StoredRecord, source, RECORD_FORMAT)
    schema.check(stored.actions, schema.list_of(Any, 0, max_moves), source, "actions")
    whole_number(f"{source}: seed", stored.seed, 0, (1 << 64) - 1)
    if not _ENV_ID.fullmatch(stored.game):
        raise InputError(f"{source}: game must be an id such as 'tabletop/NAME-v0', not {brief(stored.game)}")
    for name in ("words", "places", "fallbacks"):
        for key in getattr(stored, name):
            if not re.fullmatch("[1-9][0-9]{0,8}", key) or int(key) > len(stored.actions):
                moves = f"a move from 1 to {len(stored.actions)}"
                raise InputError(f"{source}: {name} has the key {brief(key)}, which is not the number of {moves}")
    return stored
