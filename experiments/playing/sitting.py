"""People and agents at one game, in a terminal or a browser."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from tabletop.core.asking import blaming, choose
from tabletop.core.game import Game
from tabletop.core.players import Player
from tabletop.core.seeds import seed_bits
from tabletop.core.state import State
from tabletop.display.replays import GameRecord
from tabletop.errors import brief

HUMAN = "human"


class Played(NamedTuple):
    """The action and its words may be secret. What was `told`, and the `news` that followed, are public."""

    seat: int
    action: str
    words: str
    told: str
    news: str


class Sitting:
    """A seat with no agent is a person's."""

    def __init__(self, game: Game, seed: int | None, names: Sequence[str], agents: Mapping[int, Player]) -> None:
        self.game, self.seed, self.names, self._agents = game, int(seed_bits(seed)), list(names), agents
        self.people = frozenset(range(game.num_players)) - set(agents)
        self.history: list[Played] = []
        self.rewind(0)

    @classmethod
    def after(cls, record: GameRecord, names: Sequence[str], agents: Mapping[int, Player]) -> Self:
        sitting = cls(record.game, record.seed, names, agents)
        for move, action in enumerate(record.actions, 1):
            sitting.play(action, record.words.get(move, ""))
        return sitting

    @property
    def state(self) -> State:
        return self.scene.state

    def play(self, action: str, words: str = "") -> None:
        seat = self.state.seat
        told = self.scene.narrate(action, words)
        self.history.append(Played(seat, action, words, told, self.scene.news()))

    def agents_move(self) -> str:
        """What the agent to move chooses. This changes nothing, and one seed and history give one answer."""
        seat = self.state.seat
        return decide(self._agents[seat], self.names[seat], self.state, self.seed, len(self.history))

    def rewind(self, moves: int) -> None:
        """Keep only the first moves."""
        del self.history[moves:]
        self.scene = self.record().scene_after(moves)
        self.scene.names, self.scene.people = self.names, self.people

    def record(self) -> GameRecord:
        words = {move: played.words for move, played in enumerate(self.history, 1) if played.words}
        return GameRecord(self.game, self.seed, [played.action for played in self.history], self.names, words)


def dice(seed: int, move: int) -> np.random.Generator:
    """An agent's random numbers for one move."""
    return np.random.default_rng([seed, move])


def decide(player: Player, name: str, state: State, seed: int, move: int) -> str:
    """A player's legal action. A failure of the player's own is reported under its name."""
    with blaming(f"at move {move + 1}, the player {brief(name)}"):
        return state.game.action_names[choose(player, state, dice(seed, move), strict=True)]


def narrated(record: GameRecord) -> list[Played]:
    """Each move of a record, with what the table saw of it."""
    return Sitting.after(record, seat_names(record), {}).history


def seat_names(record: GameRecord) -> list[str]:
    return [name[:100] for name in record.players] or [f"Seat {seat}" for seat in range(record.game.num_players)]
