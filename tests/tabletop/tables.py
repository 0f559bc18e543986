"""The tables that the core's tests sit at, and ways to play them."""

import numpy as np
import pytest

import noria_env
import wavelength_env

_TABLES = {
    "noria": (noria_env, {}),
    "noria-2-score": (noria_env, {"num_players": 2, "reward": "score"}),
    "wavelength": (wavelength_env, {}),
    "wavelength-5-score": (wavelength_env, {"num_players": 5, "reward": "score"}),
    "coop-score": (wavelength_env, {"num_players": 3, "mode": "coop", "reward": "score"}),
    "truncated": (wavelength_env, {"max_turns": 2}),
}

both_games = pytest.mark.parametrize("package", [noria_env, wavelength_env], ids=["noria", "wavelength"])
every_table = pytest.mark.parametrize(("package", "options"), _TABLES.values(), ids=_TABLES)


def play_randomly(state, seed, steps=10**6):
    """Play to the end, or for some steps. Returns the actions."""
    rng, actions = np.random.default_rng(seed), []
    while not state.is_over and len(actions) < steps:
        actions.append(int(rng.choice(state.legal_actions())))
        state.apply(actions[-1])
    return actions


def mid_game(game, seed=0, steps=15):
    state = game.new(seed)
    play_randomly(state, seed, steps)
    return state


def an_illegal_action(state):
    return min(set(range(state.game.num_actions)) - set(state.legal_actions()))


def advance(batch, steps):
    for _ in range(steps):
        step = batch.step(batch.random_actions())
    return step


def contents(step):
    return {name: array.tolist() for name, array in vars(step).items()}


class FirstLegal:
    """A player that draws no random numbers, so that a test can work out its games."""

    def act(self, view):
        return view.action_mask.argmax(axis=1)
