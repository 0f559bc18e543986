"""A tournament's log of prompts and replies. It is also the cache from which a resumed one is answered."""

import contextvars
import hashlib
import json
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from agents.language.limits import Limits
from tabletop.errors import InputError
from tabletop.storage import schema

TRANSCRIPT_FORMAT = 1


class Reply(NamedTuple):
    text: str
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cut: bool = False  # at a limit on its length


class Exchange(msgspec.Struct, frozen=True, kw_only=True):
    """One line of the log."""

    format_version: int = TRANSCRIPT_FORMAT
    player: str
    game: int  # its number among the games of its kind
    game_id: int  # unlike that of any other game in the tournament
    move: int  # from 1
    prompt: str
    reply: str
    prompt_tokens: int | None
    completion_tokens: int | None
    cut: bool
    refused: str | None  # why
    gave_up: bool  # this was the last try, and it was refused too


@dataclass
class Tally:
    replies: int = 0
    invalid: int = 0
    random_moves: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def invalid_rate(self) -> float:
        """The share of replies that were refused."""
        return self.invalid / max(self.replies, 1)


class Transcript:
    """With no path it only counts. A last line that a kill or a full disk cut short is dropped."""

    def __init__(self, path: Path | None = None) -> None:
        self._path, self._lock = path, threading.Lock()
        self._earlier: dict[bytes, Reply] = {}
        self._tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self._cut_at: int | None = None  # where a last line begins that was never finished
        if path and path.exists():
            self._read(path)

    def _read(self, path: Path) -> None:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    self._cut_at = file.tell() - len(line)
                elif line.strip():
                    one = _parsed(line, f"{path}: line {number}")
                    reply = Reply(one.reply, one.prompt_tokens, one.completion_tokens, one.cut)
                    self._earlier[_key(one.player, one.game_id, one.move, one.prompt)] = reply
                    self._count(one)

    def recall(self, player: str, game_id: int, move: int, prompt: str) -> Reply | None:
        """The reply that an earlier run got."""
        return self._earlier.get(_key(player, game_id, move, prompt))

    def add(self, exchange: Exchange) -> None:
        line = json.dumps(msgspec.to_builtins(exchange)).encode() + b"\n"
        with self._lock:
            if self._path:
                with self._path.open("ab") as file:
                    self._cut_at = file.tell() if self._cut_at is None else file.truncate(self._cut_at)
                    file.write(line)
                self._cut_at = None
            self._count(exchange)

    def _count(self, exchange: Exchange) -> None:
        tally = self._tallies[exchange.player]
        tally.replies += 1
        tally.invalid += exchange.refused is not None
        tally.random_moves += exchange.gave_up
        tally.prompt_tokens += exchange.prompt_tokens or 0
        tally.completion_tokens += exchange.completion_tokens or 0

    def tally(self) -> dict[str, Tally]:
        """By player, over every run."""
        return dict(self._tallies)


@dataclass(frozen=True)
class Occasion:
    """What a question is asked for. Outside a tournament, it is for nothing that is kept."""

    transcript: Transcript = field(default_factory=Transcript)
    limits: Limits = field(default_factory=Limits)
    player: str = ""
    game: int = 0
    game_id: int = 0
    move: int = 0

    def recall(self, prompt: str) -> Reply | None:
        return self.transcript.recall(self.player, self.game_id, self.move, prompt)

    def log(self, prompt: str, reply: Reply, refused: str | None = None, gave_up: bool = False) -> None:
        exchange = Exchange(
            player=self.player,
            game=self.game,
            game_id=self.game_id,
            move=self.move,
            prompt=prompt,
            reply=reply.text,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            cut=reply.cut,
            refused=refused,
            gave_up=gave_up,
        )
        self.transcript.add(exchange)


# Not part of the view, which would then lead to every seat's prompts, and which a game's reader never sees.
OCCASION: contextvars.ContextVar[Occasion | None] = contextvars.ContextVar("occasion", default=None)


def _key(*question: object) -> bytes:
    return hashlib.sha256(json.dumps(question).encode()).digest()


def _parsed(line: bytes, source: str) -> Exchange:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError(f"{source} is damaged: delete it, and that reply will be asked for again") from None
    return schema.load(data, Exchange, source, TRANSCRIPT_FORMAT)
