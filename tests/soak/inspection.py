"""Playing one table, and inspecting every step of it."""

from collections.abc import Callable

import numpy as np

from tabletop import Batch, Game, Step
from tabletop.compiled.records import Record
from tabletop.core.players import HeuristicPlayer
from tests.soak.columns import Columns, Invariants

SELDOM = 128  # steps between the checks that are slow
_STATES_AT_ONCE = 4096  # enough to make the cost of calling NumPy small
_LONGEST_GAME = 10_000  # steps: several times the longest that random play gives


class Breach(Exception):
    """An invariant does not hold."""


class Inspection:
    """A batch under random play. Now and then a heuristic moves, and a state is stored and restored."""

    def __init__(self, game: Game, invariants: Callable[[Columns, Record], Invariants], num_games: int, seed: int):
        self.games_finished = 0
        self._game, self._invariants = game, invariants
        self._batch, self._rng = Batch(game, num_games, seed=seed), np.random.default_rng(seed)
        self._heuristics = [HeuristicPlayer(game, style) for style in game.styles]
        self._lowest = np.array(game.rules.OBSERVATION.low, np.float32)
        self._lengths = np.zeros(num_games, np.int64)
        self._states = np.zeros((_STATES_AT_ONCE + 2 * num_games, game.rules.STATE.itemsize), np.uint8)
        self._num_states = 0

    def play(self, steps: int, heuristic_every: int = SELDOM) -> None:
        """Play this many steps of each game, or raise `Breach`."""
        for number in range(1, steps + 1):
            if number % heuristic_every:
                step = self._batch.step(self._random_actions(number))
            else:
                step = self._heuristic_step()
            self._check_step(step)
            if number % SELDOM == 0:
                self._check_a_stored_state()
            if self._num_states >= _STATES_AT_ONCE or number == steps:
                self._check_states()

    def _random_actions(self, number: int) -> np.ndarray:
        if self._game.options["illegal"] == "random" and number % 5 == 0:
            return self._rng.integers(self._game.num_actions, size=len(self._batch))
        return self._batch.random_actions()

    def _heuristic_step(self) -> Step:
        self._check_observations(self._batch.observe(self._rng.integers(self._game.num_players, size=len(self._batch))))
        view = self._batch.view(seed=self._rng)
        actions = self._heuristics[self._rng.integers(len(self._heuristics))].act(view)
        _require("the heuristic plays a legal action", view.action_mask[np.arange(len(view)), actions].all())
        return self._batch.step(actions)

    def _check_observations(self, observations: np.ndarray) -> None:
        _require(
            "observations are in bounds", (observations.min(axis=0) >= self._lowest).all() and observations.max() <= 1
        )

    def _check_step(self, step: Step) -> None:
        teams, ended = self._game.num_teams, step.terminated | step.truncated
        self._check_observations(step.observation)
        _require("a game in progress has a legal action", step.action_mask.view(np.bool_).any(axis=1).all())
        if teams > 1:
            _require("the teams' rewards cancel", np.abs(step.rewards[:, :teams].sum(axis=1)).max() < 1e-3)
            _require("there is one win to share", np.abs(step.win_shares[:, :teams].sum(axis=1) - ended).max() < 1e-3)
        self._lengths = np.where(ended, 0, self._lengths + 1)
        _require("every game ends", self._lengths.max() < _LONGEST_GAME)
        self.games_finished += int(ended.sum())
        for states in (self._batch.states, self._batch.final_states[ended]):
            self._states[self._num_states :][: len(states)] = states
            self._num_states += len(states)

    def _check_a_stored_state(self) -> None:
        state = self._batch.state(int(self._rng.integers(len(self._batch))))
        restored = self._game.from_dict(state.to_dict())
        _require("a stored state is restored exactly", np.array_equal(restored.data, state.data))

    def _check_states(self) -> None:
        records = self._states[: self._num_states].view(self._game.rules.STATE)[:, 0]
        self._num_states = 0
        for name, holds in self._invariants(Columns(records), self._game.board).items():
            if not holds.all():
                first = holds.reshape(-1, len(records)).all(axis=0).argmin()
                raise Breach(f"it is not true that {name}, in the record {records[first]}")


def _require(invariant: str, holds: bool | np.bool_) -> None:
    if not holds:
        raise Breach(f"it is not true that {invariant}")
