"""The same work on other libraries. Their games are not ours, so a ratio compares engines only roughly."""

import functools
import importlib
import random
from importlib.util import find_spec
from typing import Any

from benchmarks.engine import BATCH_SIZE, PYTHON_STEPS, aec_work
from benchmarks.timing import Case, Work
from tabletop.core.game import Game

PGX_CONNECT_FOUR, PGX_BACKGAMMON = "Pgx Connect Four batch", "Pgx backgammon batch"
PETTINGZOO, OPEN_SPIEL = "PettingZoo Connect Four AEC", "OpenSpiel backgammon"
DISTRIBUTIONS = ("pgx", "jax", "open_spiel", "pettingzoo", "sb3-contrib")
MASKABLE_HIDDEN, MASKABLE_EPOCHS = (256, 256), 2


def maskable_name(game: Game) -> str:
    return f"MaskablePPO on {game.name}"


def peer_cases(games: list[Game]) -> tuple[list[Case], list[str]]:
    """The cases whose library is installed, and the names of the others."""
    needs = [
        ("pgx", Case(PGX_CONNECT_FOUR, functools.partial(_pgx_work, "connect_four"))),
        ("pgx", Case(PGX_BACKGAMMON, functools.partial(_pgx_work, "backgammon"))),
        ("pygame", Case(PETTINGZOO, _pettingzoo_work)),
        ("pyspiel", Case(OPEN_SPIEL, _open_spiel_work)),
        *(("sb3_contrib", Case(maskable_name(game), functools.partial(_maskable_work, game))) for game in games),
    ]
    return [case for need, case in needs if find_spec(need)], [case.name for need, case in needs if not find_spec(need)]


def _pgx_work(name: str) -> Work:
    """Drawing the actions, stepping and restarting are compiled together, as one call on the CPU."""
    jax, pgx, extras = map(importlib.import_module, ("jax", "pgx", "pgx.experimental"))
    env = pgx.make(name)
    step_each = jax.vmap(extras.auto_reset(env.step, env.init))

    @functools.partial(jax.jit, donate_argnums=0)
    def step(carried: tuple[Any, Any]) -> tuple[Any, Any]:
        state, key = carried
        key, for_actions, for_steps = jax.random.split(key, 3)
        actions = extras.act_randomly(for_actions, state.legal_action_mask)
        return step_each(state, actions, jax.random.split(for_steps, BATCH_SIZE)), key

    key = jax.device_put(jax.random.PRNGKey(0), jax.devices("cpu")[0])
    carried = jax.jit(jax.vmap(env.init))(jax.random.split(key, BATCH_SIZE)), key

    def work() -> int:
        nonlocal carried
        for _ in range(10):
            carried = step(carried)
        jax.block_until_ready(carried)
        return 10 * BATCH_SIZE

    return work


def _pettingzoo_work() -> Work:
    return aec_work(importlib.import_module("pettingzoo.classic.connect_four.connect_four").env())


def _open_spiel_work() -> Work:
    """A roll of the dice is part of a step, as chance is in our games."""
    game, draw = importlib.import_module("pyspiel").load_game("backgammon"), random.Random(0).random

    def work() -> int:
        steps = 0
        while steps < PYTHON_STEPS:
            state = game.new_initial_state()
            while not state.is_terminal():
                if not state.is_chance_node():
                    state.observation_tensor()
                    steps += 1
                legal = state.legal_actions()
                state.apply_action(legal[int(draw() * len(legal))])
        return steps

    return work


def _maskable_work(game: Game) -> Work:
    """On our own `vec_env` against random players, which is the cheapest environment that it could have."""
    from sb3_contrib import MaskablePPO

    from tabletop.adapters.vec import VecEnv

    envs, steps = VecEnv(game, 256, "random", seed=0), 32
    network = {"net_arch": list(MASKABLE_HIDDEN)}
    model = MaskablePPO(
        "MlpPolicy", envs, n_steps=steps, batch_size=1024, n_epochs=MASKABLE_EPOCHS, policy_kwargs=network, device="cpu"
    )

    def work() -> int:
        model.learn(steps * envs.num_envs, reset_num_timesteps=False)
        return steps * envs.num_envs

    return work
