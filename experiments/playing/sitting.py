"""People and agents at one game, in a terminal or a browser."""

import copy
from collections.abc import Mapping, Sequence

import numpy as np

from agents.language.endpoint import EndpointError
from experiments.playing.history import Played, play_and_note
from tabletop.core.asking import PlayerError, blaming
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.core.seeds import seed_bits
from tabletop.core.state import State
from tabletop.display.replays import GameRecord
from tabletop.display.scene import Scene
from tabletop.errors import InputError, brief
from tabletop.language.conversation import Conversation, RandomMove, Said
from tabletop.language.speaking import in_words, propose, random_move

HUMAN = "human"


class WaivableError(InputError):
    """Words break a rule that goes by spelling, and so may be wrong. The table may accept them all the same."""


class Sitting:
    """Goes on from the end of a record, which may have no moves. A seat with no agent is a person's.

    Only `play` and `rewind` change it.
    """

    def __init__(
        self,
        begun: GameRecord,
        names: Sequence[str],
        agents: Mapping[int, Player],
        *,
        hides_order: bool = False,
        language: str = "en",
    ) -> None:
        self.game = begun.game
        self.seed = begun.seed
        self.names = list(names)
        self._agents = agents
        self._hides_order = hides_order
        self._language = language
        self.people = frozenset(range(self.game.num_players)) - set(agents)
        self.history = narrated(begun)
        self.rewind(len(self.history))

    @property
    def state(self) -> State:
        return self.scene.state

    def copy(self) -> "Sitting":
        """For another thread to ask the same agents in, while this one may move on."""
        other = copy.copy(self)
        other.scene = copy.deepcopy(self.scene)
        other.history = list(self.history)
        return other

    def play(self, said: Said) -> None:
        self.history.append(play_and_note(self.scene, said))

    def parse(self, line: str, *, waive: bool = False) -> Said:
        """The legal move that a person's line stands for. With `waive`, its words may break the rules on words."""
        said = self.scene.parse(line)
        self.scene.conversation.check(said)
        if not waive:
            try:
                _judging(self.scene).check(said)
            except InputError as error:
                raise WaivableError(str(error)) from None
        return said

    def read(self, said: Said) -> Said:
        """The move, once any reader has placed its words. This may have to wait for a model."""
        self.scene.conversation.check(said)
        with blaming("the reader"):
            try:
                return self.scene.conversation.read(said)
            except EndpointError as error:
                raise PlayerError("the reader", f"got no reply: {error}") from None
            except InputError as error:
                raise PlayerError("the reader", f"failed: {error}") from None

    def agents_move(self) -> Said:
        seat = self.state.seat
        said = decide(self._agents[seat], self.names[seat], self.scene, self.seed, len(self.history))
        if said.action == self.scene.repeated() and self._last_move(seat).fallback and in_words(self._agents[seat]):
            return RandomMove(said.action)  # a model is not asked again, so this is no more its own than that was
        return self.read(said)

    def _last_move(self, seat: int) -> Said:
        return next((played.said for played in reversed(self.history) if played.seat == seat), Said(""))

    def random_move(self) -> Said:
        return random_move(self.scene.conversation, dice(self.seed, len(self.history)))

    def rewind(self, moves: int) -> None:
        """Keep only the first moves."""
        del self.history[moves:]
        self.scene = scene = self.record().last_scene()
        scene.names = self.names
        scene.people = self.people
        scene.hides_order = self._hides_order
        numeric = [seat for seat, agent in self._agents.items() if not in_words(agent)]
        scene.conversation.seat(numeric, self._language)
        if numeric and not scene.suits_agents():
            raise InputError(f"{brief(self.names[numeric[0]])} cannot read the typed clue that is in play")

    def record(self) -> GameRecord:
        moves = [played.said for played in self.history]
        return GameRecord.of(self.game, self.seed, moves, self.names, self.people)


def dice(seed: int, move: int) -> np.random.Generator:
    """An agent's random numbers for one move, so that one seed and history give one answer."""
    return np.random.default_rng([seed, move])


def decide(player: Player, name: str, scene: Scene, seed: int, move: int) -> Said:
    """A player's legal move. A failure of the player's own is reported under its name."""
    with blaming(f"at move {move + 1}, the player {brief(name)}"):
        return propose(player, _judging(scene), dice(seed, move))


def _judging(scene: Scene) -> Conversation:
    """A record's scene takes any words. This conversation is for new ones, which are held to the rules."""
    conversation = copy.copy(scene.conversation)
    conversation.judges_words = True
    return conversation


def unplayed(game: Game, seed: int | None) -> GameRecord:
    return GameRecord(game, int(seed_bits(seed)), [])


def narrated(record: GameRecord) -> list[Played]:
    """Each move of a record, with what the table saw of it."""
    scene = next(record.scenes())
    scene.names = seat_names(record)
    return [play_and_note(scene, said) for said in record.moves]


def seat_names(record: GameRecord) -> list[str]:
    return [name[:100] for name in record.players] or [f"Seat {seat}" for seat in range(record.game.num_players)]
