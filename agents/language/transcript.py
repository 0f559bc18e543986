"""A tournament's log of prompts and replies. It is also the cache from which a resumed one is answered."""

import contextvars
import hashlib
import json
import threading
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from agents.language.limits import Limits
from tabletop.errors import InputError
from tabletop.storage import schema

TRANSCRIPT_FORMAT = 2  # version 1 has no `model`, `rejected`, `fallback` or `clue_of`
READER = "(reader)"  # in place of a player's label
FIGURES = (
    "invalid_rate",
    "replies",
    "random_moves",
    "missing_clues",
    "default_places",
    "prompt_tokens",
    "completion_tokens",
)


class Reply(NamedTuple):
    text: str
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cut: bool = False  # at a limit on its length
    model: str | None = None  # as the server names it
    rejected: str | None = None  # why the server would not have the model answer this prompt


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
    model: str | None = None
    rejected: str | None = None
    fallback: str | None = None  # what then stood in for an answer
    clue_of: str | None = None  # in a line of the reader's, the player whose clue it read


@dataclass
class Tally:
    """A count of tokens is None if that of any reply is not known."""

    replies: int = 0
    invalid: int = 0
    random_moves: int = 0
    prompt_tokens: int | None = 0
    completion_tokens: int | None = 0
    missing_clues: int = 0  # these are among the random moves
    default_places: int = 0  # of its clues, or for the reader of all
    served_by: set[str] = field(default_factory=set)

    @property
    def invalid_rate(self) -> float:
        """The share of replies that were refused."""
        return self.invalid / max(self.replies, 1)

    def figures(self) -> dict[str, Any]:
        """As every result has them."""
        return {name: getattr(self, name) for name in FIGURES}


class Transcript:
    """With no path it only counts. A last line that a kill or a full disk cut short is dropped."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._earlier: dict[bytes, Reply] = {}
        self._tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self._cut_at: int | None = None  # where a last line begins that was never finished
        self.added = 0  # replies, since the log was opened
        self.recalled = 0
        if path and path.exists():
            self._read(path)

    def _read(self, path: Path) -> None:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    self._cut_at = file.tell() - len(line)
                elif line.strip():
                    one = _parsed(line, f"{path}: line {number}")
                    self._remember(one)
                    self._count(one)

    def _remember(self, one: Exchange) -> None:
        if one.format_version == 1 and not (one.reply or one.cut):
            return  # version 1 logged a server's fault as an empty reply
        reply = Reply(one.reply, one.prompt_tokens, one.completion_tokens, one.cut, one.model, one.rejected)
        self._earlier[_key(one.player, one.game_id, one.move, one.prompt)] = reply

    def recall(self, player: str, game_id: int, move: int, prompt: str) -> Reply | None:
        """The reply that an earlier run got."""
        reply = self._earlier.get(_key(player, game_id, move, prompt))
        with self._lock:
            self.recalled += reply is not None
        return reply

    def add(self, exchange: Exchange) -> None:
        line = json.dumps(msgspec.to_builtins(exchange)).encode() + b"\n"
        with self._lock:
            if self._path:
                with self._path.open("ab") as file:
                    self._cut_at = file.tell() if self._cut_at is None else file.truncate(self._cut_at)
                    file.write(line)
                self._cut_at = None
            self._count(exchange)
            self.added += 1

    def _count(self, exchange: Exchange) -> None:
        tally = self._tallies[exchange.player]
        tally.replies += 1
        tally.invalid += exchange.refused is not None
        tally.random_moves += exchange.fallback in ("random_move", "missing_clue")
        tally.missing_clues += exchange.fallback == "missing_clue"
        if exchange.fallback == "default_place":
            for label in {exchange.player, exchange.clue_of or exchange.player}:
                self._tallies[label].default_places += 1
        if exchange.model:
            tally.served_by.add(exchange.model)
        if exchange.prompt_tokens is not None or not exchange.rejected:  # a prompt that is turned away uses none
            tally.prompt_tokens = _sum(tally.prompt_tokens, exchange.prompt_tokens)
            tally.completion_tokens = _sum(tally.completion_tokens, exchange.completion_tokens)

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
    clue_of: str | None = None

    def for_reader(self) -> "Occasion":
        """The same move, when the reader places this player's clue."""
        return replace(self, player=READER, clue_of=self.player)

    def recall(self, prompt: str) -> Reply | None:
        return self.transcript.recall(self.player, self.game_id, self.move, prompt)

    def log(self, prompt: str, reply: Reply, refused: str | None = None, fallback: str | None = None) -> None:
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
            gave_up=fallback is not None,
            model=reply.model,
            rejected=reply.rejected,
            fallback=fallback,
            clue_of=self.clue_of,
        )
        self.transcript.add(exchange)


# Not part of the view, which would then lead to every seat's prompts, and which a game's reader never sees.
OCCASION: contextvars.ContextVar[Occasion | None] = contextvars.ContextVar("occasion", default=None)


def _sum(total: int | None, count: int | None) -> int | None:
    return None if total is None or count is None else total + count


def _key(*question: object) -> bytes:
    return hashlib.sha256(json.dumps(question).encode()).digest()


def _parsed(line: bytes, source: str) -> Exchange:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError(f"{source} is damaged: delete it, and that reply will be asked for again") from None
    exchange = schema.load(data, Exchange, source, TRANSCRIPT_FORMAT)
    if exchange.gave_up and not exchange.fallback:  # as in version 1
        fallback = "default_place" if exchange.player == READER else "random_move"
        return msgspec.structs.replace(exchange, fallback=fallback)
    return exchange
