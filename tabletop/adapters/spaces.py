"""The spaces of a game's observations."""

import numpy as np
from gymnasium import spaces

from tabletop.core.game import Game


def flat_space(game: Game, seats: int = 1) -> spaces.Box:
    """The observations of some seats, one after another."""
    low = np.tile(np.array(game.rules.OBSERVATION.low, np.float32), seats)
    return spaces.Box(low, np.ones_like(low), dtype=np.float32)


def observation_space(game: Game, flat: bool) -> spaces.Space:
    if flat:
        return flat_space(game)
    return spaces.Dict(observation=flat_space(game), action_mask=spaces.Box(0, 1, (game.num_actions,), np.int8))


def idle_mask(game: Game) -> np.ndarray:
    """For a seat with nothing to decide. It allows action 0, because some trainers fail on a mask of zeros."""
    mask = np.zeros(game.num_actions, np.int8)
    mask[0] = 1
    return mask
