"""A recorded game, played through again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from tabletop.core.game import Game
from tabletop.core.seeds import seed_bits
from tabletop.display.scene import Scene
from tabletop.errors import InputError, brief, whole_number
from tabletop.storage import schema
from tabletop.storage.files import PathLike, read_json, write_json
from tabletop.storage.game_records import MAX_BYTES, MAX_MOVES, StoredRecord, stored_record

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
        scene = self.game.scene(self.game.new(self.seed))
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
        stored = StoredRecord(
            game=self.game.env_id,
            options=self.game.options,
            fingerprint=self.game.fingerprint,
            seed=int(seed_bits(self.seed)),
            players=list(self.players),
            scores=self.final_scores(),
            actions=list(self.actions),
            words={str(move): words for move, words in self.words.items()},
        )
        return msgspec.structs.asdict(stored)

    def save(self, path: PathLike) -> None:
        write_json(path, self.to_dict())


def read_record(path: PathLike, make_game: MakeGame) -> GameRecord:
    """The record in a file, checked by playing it through. `make_game(name, options)` makes its game."""
    return record_from(read_json(path, MAX_BYTES), str(path), make_game)


def record_from(data: object, source: str, make_game: MakeGame, max_moves: int = MAX_MOVES) -> GameRecord:
    """The record in parsed JSON. `source` names it in messages."""
    stored = stored_record(data, source, max_moves)
    try:
        game = _recorded_game(stored, make_game)
        words = {int(move): typed for move, typed in stored.words.items()}
        record = GameRecord(game, stored.seed, stored.actions, stored.players, words)
        scores = record.final_scores()
    except (InputError, TypeError) as error:  # an option can clash with the name of a parameter, such as `self`
        raise InputError(f"{source}: {error}") from None
    if stored.players:
        schema.check(stored.players, schema.list_of(str, game.num_players), source, "players")
    if stored.scores not in (None, scores):
        found = f"after move {len(stored.actions)} the game {'is not over' if scores is None else f'ends {scores}'}"
        raise InputError(f"{source}: scores are {brief(stored.scores)}, but {found}: it is damaged")
    return record


def _recorded_game(stored: StoredRecord, make_game: MakeGame) -> Game:
    game = make_game(stored.game_name, dict(stored.options))
    if game.env_id != stored.game:
        raise InputError(f"game is {brief(stored.game)}, and this release plays {game.env_id}")
    if stored.fingerprint not in (None, game.fingerprint):
        raise InputError("fingerprint differs: the game was played with other components or another deck")
    return game
