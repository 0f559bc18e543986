"""A recorded game, played through again."""

import collections
import copy
import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from tabletop.core.game import Game
from tabletop.core.seeds import seed_bits
from tabletop.display.scene import Scene
from tabletop.errors import InputError, brief, one_of, whole_number
from tabletop.language.conversation import FALLBACKS, Said
from tabletop.storage import schema
from tabletop.storage.files import PathLike, read_json, write_json
from tabletop.storage.game_records import MAX_BYTES, MAX_MOVES, StoredRecord, stored_record

MakeGame = Callable[[str, dict[str, Any]], Game]
_SNAPSHOT_EVERY = 32  # moves


@dataclass(frozen=True)
class GameRecord:
    """A game, finished or not. Its moves are numbered from 1."""

    game: Game
    seed: int
    actions: Sequence[str]
    players: Sequence[str] = ()  # by seat
    words: Mapping[int, str] = field(default_factory=dict)  # by move, what a person typed: a clue or a remark
    places: Mapping[int, float] = field(default_factory=dict)  # by move, where a reader put a typed clue
    fallbacks: Mapping[int, str] = field(default_factory=dict)  # by move, what stood in for a model's answer
    people: Collection[int] = ()  # the seats that are known to have been people's

    @classmethod
    def of(
        cls, game: Game, seed: int, moves: Sequence[Said], players: Sequence[str], people: Collection[int] = ()
    ) -> Self:
        words = {move: said.words for move, said in enumerate(moves, 1) if said.words}
        places = {move: said.place for move, said in enumerate(moves, 1) if said.place is not None}
        fallbacks = {move: said.fallback for move, said in enumerate(moves, 1) if said.fallback}
        return cls(game, seed, [said.action for said in moves], players, words, places, fallbacks, people)

    @functools.cached_property
    def moves(self) -> list[Said]:
        moves = []
        for move, action in enumerate(self.actions, 1):
            kind = FALLBACKS.get(self.fallbacks.get(move, ""), Said)
            moves.append(kind(action, self.words.get(move, ""), self.places.get(move)))
        return moves

    def scenes(self) -> Iterator[Scene]:
        """The scene at the start and after each move. It is one object, which changes."""
        scene = self.game.scene(self.game.new(self.seed))
        scene.conversation.judges_words = False  # the table has accepted them, by its own language or by a waiver
        yield scene
        for move in range(1, len(self.actions) + 1):
            self._play(scene, move)
            yield scene

    def _play(self, scene: Scene, move: int) -> None:
        try:
            scene.play(*self.moves[move - 1])
        except InputError as error:
            raise InputError(f"move {move}: {error}") from None

    @functools.cached_property
    def _snapshots(self) -> list[Scene]:
        return [copy.deepcopy(scene) for move, scene in enumerate(self.scenes()) if move % _SNAPSHOT_EVERY == 0]

    def scene_after(self, moves: int) -> Scene:
        """A new scene, played on from the nearest snapshot."""
        snapshot, further = divmod(whole_number("the move", moves, 0, len(self.actions)), _SNAPSHOT_EVERY)
        scene = copy.deepcopy(self._snapshots[snapshot])
        for move in range(moves - further + 1, moves + 1):
            self._play(scene, move)
        return scene

    def until(self, moves: int) -> "GameRecord":
        """The record of the first moves."""
        moves = whole_number("the move", moves, 0, len(self.actions))
        return self.of(self.game, self.seed, self.moves[:moves], self.players, self.people)

    def last_scene(self) -> Scene:
        return collections.deque(self.scenes(), maxlen=1)[0]

    def final_scores(self) -> list[int] | None:
        """By seat, or None if the game is unfinished."""
        state = self.last_scene().state
        return state.scores() if state.is_over else None

    def to_dict(self) -> dict[str, Any]:
        stored = StoredRecord(
            game=self.game.env_id,
            options=self.game.options,
            fingerprint=self.game.fingerprint,
            seed=int(seed_bits(self.seed)),
            players=list(self.players),
            people=sorted(self.people),
            scores=self.final_scores(),
            actions=list(self.actions),
            words={str(move): words for move, words in self.words.items()},
            places={str(move): place for move, place in self.places.items()},
            fallbacks={str(move): fallback for move, fallback in self.fallbacks.items()},
        )
        return stored.as_data()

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
        places = {int(move): place for move, place in stored.places.items()}
        fallbacks = {int(move): fallback for move, fallback in stored.fallbacks.items()}
        for move, fallback in fallbacks.items():
            one_of(f"fallbacks.{move}", fallback, list(FALLBACKS))
        people = [whole_number("a seat in people", seat, 0, game.num_players - 1) for seat in stored.people]
        record = GameRecord(game, stored.seed, stored.actions, stored.players, words, places, fallbacks, people)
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
    for option in game.live_options.keys() & stored.options.keys():
        raise InputError(f"options holds {brief(option)}, which only a flag or an argument may give")
    if game.env_id != stored.game:
        raise InputError(f"game is {brief(stored.game)}, and this release plays {game.env_id}")
    as_played = game if stored.fingerprint is None else game.stored_as(stored.fingerprint)
    if as_played is None:
        raise InputError("fingerprint differs: the game was played with other components or another deck")
    return as_played
