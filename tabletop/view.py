"""What a player is shown when it must decide."""

from typing import TYPE_CHECKING

import numpy as np

from tabletop.errors import whole_number
from tabletop.state import State

if TYPE_CHECKING:
    from tabletop.game import Game


class View:
    """Decisions in many games at once, one to a row. `State.view` and `Batch.view` make one.

    A view keeps only states whose secrets have been redrawn, so nothing in it leads to the true ones.
    """

    def __init__(
        self,
        game: "Game",
        states: np.ndarray,
        *,
        observation: np.ndarray,
        action_mask: np.ndarray,
        seat: np.ndarray,
        game_id: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self.game = game
        self.observation = observation
        self.action_mask = action_mask
        self.seat = seat
        self.game_id = game_id  # the same throughout one game, for players with memory
        self.rng = rng
        game._kernels.resample(states, game._board, seat, rng.bit_generator.random_raw(len(seat)))
        self._states = states

    def __len__(self) -> int:
        return len(self._states)

    def resample(self, row: int, seed: int | None = None) -> State:
        """A state that the row's seat could not tell from the true one. With no seed, it is drawn from `rng`."""
        row = whole_number("row", row, 0, len(self) - 1)
        state = State(self.game, self._states[row], int(self.game_id[row]))
        return state.resample(state._seat, int(self.rng.integers(1 << 63)) if seed is None else seed)
