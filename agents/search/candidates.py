"""The turns that a search chooses among: the best of the beam, and some that a policy plays."""

import zlib
from dataclasses import dataclass

import numpy as np

from agents.networks.dense import PolicyNetwork
from agents.search.playouts import Playouts
from agents.search.value import Planner
from tabletop.core.game import Game

_HOTTEST = 1.5  # the temperature of the last turn that a policy draws


@dataclass
class Candidates:
    """Whole turns, played under one guess at the secrets. Each array is by position, and then by turn.

    Attributes:
        actions: Up to its length. A turn that is too long to remember is cut short.
        ends: The state after it.
        worth: In points. It is -inf for a place that holds no turn.
    """

    actions: np.ndarray
    lengths: np.ndarray
    ends: np.ndarray
    worth: np.ndarray

    @property
    def best(self) -> tuple[np.ndarray, np.ndarray]:
        """An index of each position's best turn, for any of the arrays."""
        return np.arange(len(self.worth)), self.worth.argmax(axis=1)


def from_beam(planner: Planner, game: Game, states: np.ndarray, aims: np.ndarray, width: int, count: int) -> Candidates:
    turns = planner.plan(game, states, aims, width, count)
    lines = turns["line"]
    return Candidates(lines["actions"], lines["length"], ends_of(game, turns).copy(), turns["value"].copy())


def from_policy(
    planner: Planner, policy: PolicyNetwork, game: Game, states: np.ndarray, aims: np.ndarray, count: int
) -> Candidates:
    """Its likeliest turn, and then ever wilder ones. They meet the same guess as the beam does."""
    guessed = states.copy()
    game.engine.kernels.resample(guessed, game.engine.board_bytes, aims["seat"].astype(np.int64), aims["seed"].copy())
    temperatures = np.tile(_HOTTEST * np.linspace(0, 1, count) ** 0.5, len(states))
    seeds = child_seeds(aims["seed"], np.arange(count))
    playouts = Playouts(game, policy, np.repeat(guessed, count, axis=0), temperatures, seeds.ravel())
    playouts.play_turn(np.arange(seeds.size))
    worth = planner.judge(game, playouts.states, np.repeat(aims, count))
    lines = playouts.lines.reshape(seeds.shape)
    ends = playouts.states.reshape(*seeds.shape, -1)
    return Candidates(lines["actions"], lines["length"], ends, worth.reshape(seeds.shape))


def joined(game: Game, first: Candidates, second: Candidates) -> Candidates:
    """Of turns that end alike, only the first is kept."""
    both = Candidates(
        *(np.concatenate(pair, axis=1) for pair in zip(vars(first).values(), vars(second).values(), strict=True))
    )
    both.ends[..., game.engine.legal_bytes] = 0  # which the beam leaves out of date
    keys = np.array([[zlib.crc32(end) for end in ends] for ends in both.ends])
    is_repeat = np.tril(keys[:, :, None] == keys[:, None, :], -1).any(axis=2)
    both.worth[is_repeat] = -np.inf
    return both


def child_seeds(seeds: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """[seeds, numbers], from seeds of 32 bits. Their streams lie far apart."""
    return seeds[:, None] + ((numbers.astype(np.uint64) + np.uint64(1)) << np.uint64(32))


def ends_of(game: Game, turns: np.ndarray) -> np.ndarray:
    """A turn's record begins with the state that it ends in. NumPy copies bytes far faster than nested records."""
    return turns[..., None].view(np.uint8)[..., : game.engine.state_type.itemsize]
