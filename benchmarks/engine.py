"""The work that is timed on our engine: uniformly random legal play, through each way in."""

import itertools
import math
import random
from typing import Any

import numpy as np

from benchmarks.timing import Work
from tabletop.compiled.records import blank
from tabletop.core.batch import Batch
from tabletop.core.game import Game

BATCH_SIZE = 1024
PYTHON_STEPS = 200  # in one call of a loop in Python


def batch_work(game: Game, games: int = BATCH_SIZE, threads: int = 1, *, observations: bool = True) -> Work:
    """Every step draws an action, checks it, plays it, and builds the mask and, if asked, the observation."""
    batch, actions = Batch(game, games, seed=0, threads=threads, observations=observations), np.zeros(games, np.int64)
    stops = np.random.default_rng(0).integers(2 * typical_length(game), size=games)
    for played in range(stops.max()):  # so that the games are at all stages, as in a long run
        rows = np.flatnonzero(stops > played)
        batch.step(batch.random_actions()[rows], rows)

    def work() -> int:
        batch.step(batch.random_actions(actions))
        return games

    return work


def typical_length(game: Game) -> int:
    engine, seeds = game.engine, np.arange(20, dtype=np.uint64)
    return math.ceil(engine.kernels.play_out(blank(engine.state_type), engine.board_bytes, seeds) / len(seeds))


def rollout_work(game: Game) -> Work:
    """Whole games inside compiled code, with no observations, as a search plays them."""
    state, rng = blank(game.rules.STATE), np.random.default_rng(0)
    return lambda: game.engine.kernels.play_out(state, game.engine.board_bytes, rng.bit_generator.random_raw(20))


def aec_work(env: Any) -> Work:
    """PettingZoo's usual loop, for our environments and for its own."""
    draw, seeds = random.Random(0).random, itertools.count()

    def work() -> int:
        steps = 0
        while steps < PYTHON_STEPS:
            env.reset(seed=next(seeds))
            for _ in env.agent_iter():
                observation, _, terminated, truncated, _ = env.last()
                if terminated or truncated:
                    env.step(None)
                else:
                    legal = observation["action_mask"].nonzero()[0]
                    env.step(int(legal[int(draw() * len(legal))]))
                    steps += 1
        return steps

    return work


def state_work(game: Game) -> Work:
    draw, seeds = random.Random(0).random, itertools.count()

    def work() -> int:
        steps = 0
        while steps < PYTHON_STEPS:
            state = game.new(next(seeds))
            while (seat := state.to_move) is not None:
                state.observe(seat)
                legal = state.legal_actions()
                state.apply(legal[int(draw() * len(legal))])
                steps += 1
        return steps

    return work
