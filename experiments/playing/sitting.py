"""People and agents at one game, in a terminal or a browser."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from tabletop.errors import InputError, brief
from tabletop.game import Game
from tabletop.game_records import GameRecord
from tabletop.players import Player, choose
from tabletop.seeds import seed_bits
from tabletop.state import State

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
        seat = self.state._seat
        told = self.scene.narrate(action, words)
        self.history.append(Played(seat, action, words, told, self.scene.news()))

    def agents_move(self) -> str:
        """What the agent to move chooses. This changes nothing, and one seed and history give one answer."""
        seat = self.state._seat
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
    try:
        action = choose(player, state, dice(seed, move))
        if action not in (legal := state.legal_actions()):
            raise InputError(state.game._illegal(action, legal))
    except Exception as error:
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"the player {brief(name)} failed at move {move + 1}: {cause}") from error
    return state.game.action_names[action]


def narrated(record: GameRecord) -> list[Played]:
    """Each move of a record, with what the table saw of it."""
    return Sitting.after(record, seat_names(record), {}).history


def seat_names(record: GameRecord) -> list[str]:
    return [name[:100] for name in record.players] or [f"Seat {seat}" for seat in range(record.game.num_players)]
