"""People and agents at one game, in a terminal or a browser."""

from collections.abc import Mapping, Sequence

import numpy as np

from experiments.playing.history import Played, play_and_note
from tabletop.core.asking import blaming
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.core.seeds import seed_bits
from tabletop.core.state import State
from tabletop.display.replays import GameRecord
from tabletop.display.scene import Scene
from tabletop.errors import InputError, brief
from tabletop.language.conversation import Said
from tabletop.language.speaking import in_words, propose

HUMAN = "human"


class Sitting:
    """Goes on from the end of a record, which may have no moves. A seat with no agent is a person's."""

    def __init__(
        self, begun: GameRecord, names: Sequence[str], agents: Mapping[int, Player], *, hides_order: bool = False
    ) -> None:
        self.game = begun.game
        self.seed = begun.seed
        self.names = list(names)
        self._agents = agents
        self._hides_order = hides_order
        self.people = frozenset(range(self.game.num_players)) - set(agents)
        self.history = narrated(begun)
        self.rewind(len(self.history))

    @property
    def state(self) -> State:
        return self.scene.state

    def play(self, said: Said) -> None:
        self.history.append(play_and_note(self.scene, said))

    def persons_move(self, line: str) -> Said:
        """What a line stands for. Like `agents_move`, this changes nothing, and may have to wait for a model."""
        return self._read(self.scene.parse(line))

    def agents_move(self) -> Said:
        seat = self.state.seat
        return self._read(decide(self._agents[seat], self.names[seat], self.scene, self.seed, len(self.history)))

    def _read(self, said: Said) -> Said:
        self.scene.conversation.check(said)
        with blaming("the reader"):
            return self.scene.conversation.read(said)

    def rewind(self, moves: int) -> None:
        """Keep only the first moves."""
        del self.history[moves:]
        self.scene = scene = self.record().last_scene()
        scene.names = self.names
        scene.people = self.people
        scene.hides_order = self._hides_order
        numeric = [seat for seat, agent in self._agents.items() if not in_words(agent)]
        scene.conversation.seat(numeric)
        if numeric and not scene.suits_agents():
            raise InputError(f"{brief(self.names[numeric[0]])} cannot read the typed clue that is in play")

    def record(self) -> GameRecord:
        return GameRecord.of(self.game, self.seed, [played.said for played in self.history], self.names)


def dice(seed: int, move: int) -> np.random.Generator:
    """An agent's random numbers for one move, so that one seed and history give one answer."""
    return np.random.default_rng([seed, move])


def decide(player: Player, name: str, scene: Scene, seed: int, move: int) -> Said:
    """A player's legal move. A failure of the player's own is reported under its name."""
    with blaming(f"at move {move + 1}, the player {brief(name)}"):
        return propose(player, scene.conversation, dice(seed, move))


def unplayed(game: Game, seed: int | None) -> GameRecord:
    return GameRecord(game, int(seed_bits(seed)), [])


def narrated(record: GameRecord) -> list[Played]:
    """Each move of a record, with what the table saw of it."""
    scene = next(record.scenes())
    scene.names = seat_names(record)
    return [play_and_note(scene, said) for said in record.moves]


def seat_names(record: GameRecord) -> list[str]:
    return [name[:100] for name in record.players] or [f"Seat {seat}" for seat in range(record.game.num_players)]
