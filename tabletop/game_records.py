"""The record of a game: a seed and a list of action names, which replay it exactly."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tabletop.documents import Document
from tabletop.errors import InputError, brief, whole_number
from tabletop.files import MEGABYTE, PathLike, read_json, write_json
from tabletop.game import Game
from tabletop.scene import Scene
from tabletop.seeds import seed_bits

FORMAT_VERSION = 1
MAX_MOVES = 100_000
MAX_BYTES = 8 * MEGABYTE
_KEYS = ("format_version", "game", "options", "fingerprint", "seed", "players", "scores", "actions", "words")
_ENV_ID = re.compile(r"tabletop/(.+)-v[0-9]+")

MakeGame = Callable[[str, dict[str, Any]], Game]


@dataclass(frozen=True)
class GameRecord:
    """A game, finished or not. Its moves are numbered from 1."""

    game: Game
    seed: int
    actions: Sequence[str]
    players: Sequence[str] = ()  # by seat
    words: Mapping[int, str] = field(default_factory=dict)  # by move, what a person typed: a clue or a remark

    def scenes(self) -> Iterator[Scene]:
        """The scene at the start and after each move. It is one object, which changes."""
        scene = self.game._scene(self.game.new(self.seed))
        yield scene
        for move, action in enumerate(self.actions, 1):
            try:
                scene.play(action, self.words.get(move, ""))
            except InputError as error:
                raise InputError(f"move {move}: {error}") from None
            yield scene

    def scene_after(self, moves: int) -> Scene:
        moves = whole_number("the move", moves, 0, len(self.actions))
        return next(scene for move, scene in enumerate(self.scenes()) if move == moves)

    def final_scores(self) -> list[int] | None:
        """By seat, or None if the game is unfinished."""
        state = self.scene_after(len(self.actions)).state
        return state.scores() if state.is_over else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "game": self.game.env_id,
            "options": self.game.options,
            "fingerprint": self.game.fingerprint,
            "seed": int(seed_bits(self.seed)),
            "players": list(self.players),
            "scores": self.final_scores(),
            "actions": list(self.actions),
            "words": {str(move): words for move, words in self.words.items()},
        }

    def save(self, path: PathLike) -> None:
        write_json(path, self.to_dict())


def read_record(path: PathLike, make_game: MakeGame) -> GameRecord:
    """The record in a file, checked by playing it through. `make_game(name, options)` makes its game."""
    return record_from(read_json(path, MAX_BYTES), str(path), make_game)


def record_from(data: object, source: str, make_game: MakeGame, max_moves: int = MAX_MOVES) -> GameRecord:
    """The record in parsed JSON. `source` names it in messages."""
    document = Document(data, source)
    document.check_version(FORMAT_VERSION)
    game = _read_game(document.only(*_KEYS), source, make_game)
    seed = whole_number(f"{source}: seed", document["seed"].value, 0, (1 << 64) - 1)  # a float has lost digits
    actions = [action.value for action in document["actions"].items(0, max_moves)]
    players = document.get("players", [])
    names = [name.text() for name in players.items(0 if players.value == [] else game.num_players)]
    record = GameRecord(game, seed, actions, names, _read_words(document.get("words", {}), len(actions)))
    try:
        scores = record.final_scores()
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    stated = document.get("scores", None)
    if not stated.is_null and stated.value != scores:
        found = "is not over" if scores is None else f"ends {scores}"
        stated.refuse(f"are {brief(stated.value)}, but after move {len(actions)} the game {found}: it is damaged")
    return record


def _read_game(document: Document, source: str, make_game: MakeGame) -> Game:
    env_id, options = document["game"], document.get("options", {})
    if not (named := _ENV_ID.fullmatch(env_id.text())):
        env_id.refuse(f"must be an id such as 'tabletop/NAME-v0', not {brief(env_id.value)}")
    settings = dict(options._table())
    try:
        game = make_game(named[1], settings)
    except (InputError, TypeError) as error:  # an option can clash with the name of a parameter, such as `self`
        raise InputError(f"{source}: {error}") from None
    if game.env_id != env_id.value:
        env_id.refuse(f"is {brief(env_id.value)}, and this release plays {game.env_id}")
    fingerprint = document.get("fingerprint", game.fingerprint)
    if fingerprint.text() != game.fingerprint:
        fingerprint.refuse("differs: the game was played with other components or another deck")
    return game


def _read_words(document: Document, moves: int) -> dict[int, str]:
    for key in document._table():
        if not re.fullmatch("[1-9][0-9]{0,8}", key) or int(key) > moves:
            document.refuse(f"has the key {brief(key)}, which is not the number of a move from 1 to {moves}")
    return {int(key): document[key].text() for key in document.value}
