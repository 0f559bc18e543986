"""Gymnasium's single-agent interface: one seat, with an opponent in all the others."""

from typing import Any

import gymnasium
import numpy as np

from tabletop.adapters.spaces import flat_space, idle_mask
from tabletop.core.asking import choose
from tabletop.core.game import Game
from tabletop.core.names import as_player
from tabletop.core.players import Player
from tabletop.core.seeds import seed_bits
from tabletop.core.state import State
from tabletop.display import rendering
from tabletop.errors import InputError
from tabletop.storage.files import PathLike


class GymEnv(gymnasium.Env):
    """Each game has a new seat, drawn at random. A seat that would have no decision is drawn again."""

    metadata = rendering.metadata()

    def __init__(self, game: Game, opponent: Player | PathLike = "heuristic", render_mode: str | None = None) -> None:
        game.check_numeric()
        self.game = game
        self.render_mode = rendering.checked_mode(render_mode)
        self.observation_space = flat_space(game)
        self.action_space = gymnasium.spaces.Discrete(game.num_actions)
        self.opponent = opponent
        self._state: State | None = None
        self._seat, self._paid = 0, 0.0
        self._unseeded_rng: np.random.Generator | None = None

    @property
    def opponent(self) -> Player:
        """Who plays the other seats. It may be set at any time, to a player or a name."""
        return self._opponent

    @opponent.setter
    def opponent(self, value: Player | PathLike) -> None:
        self._opponent = as_player("opponent", value, self.game)

    @property
    def game_state(self) -> State:
        """The game in progress, secrets included."""
        if self._state is None:
            raise InputError("no game has started: call reset() first")
        return self._state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=None if seed is None else int(seed_bits(seed)))
        if (
            self._np_random is self._unseeded_rng
        ):  # fresh for each game until seeded, so that copies play different ones
            self.np_random = self._unseeded_rng = np.random.default_rng()
        deal = int(self.np_random.integers(1 << 63)) if seed is None else seed
        while True:
            self._state = self.game.new(deal)
            self._seat, self._paid = int(self.np_random.integers(self.game.num_players)), 0.0
            self._let_others_move()
            if not self._state.is_over:
                return self._state.observe(self._seat), self._info(was_illegal=False)

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        state = self.game_state
        was_illegal = state.play(action)
        self._let_others_move()
        paid, self._paid = self._paid, float(state.returns()[self._seat])
        terminated = state.is_over and not state.is_truncated
        return state.observe(self._seat), self._paid - paid, terminated, state.is_truncated, self._info(was_illegal)

    def action_masks(self) -> np.ndarray:
        """The legal actions, as sb3-contrib asks for them."""
        return (idle_mask(self.game) if self.game_state.is_over else self.game_state.mask).astype(np.bool_)

    def render(self) -> Any:
        return rendering.render(self.game_state, self.render_mode)

    def _let_others_move(self) -> None:
        while self.game_state.to_move not in (None, self._seat):
            self.game_state.apply(choose(self._opponent, self.game_state, self.np_random, "the opponent"))
        if self.render_mode == "human":
            self.render()

    def _info(self, was_illegal: bool) -> dict[str, Any]:
        """NumPy's scalars, because TorchRL's reader fails on Python's."""
        mask = self.action_masks().view(np.int8)
        return {"seat": np.int64(self._seat), "illegal": np.bool_(was_illegal), "action_mask": mask}
