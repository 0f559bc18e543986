"""How master's chances of winning bear out at tables of several players: python -m tests.agents.calibration"""

from typing import NamedTuple

import numpy as np

import agents
import noria_env
from tabletop.core.matches import Matches

TABLES = [
    ["master", "champion"],
    ["champion", "master:1"],
    ["champion", "champion"],
    ["master", "master"],
    ["champion", "master:1", "champion"],
    ["champion", "master:1", "champion:1", "champion"],
]


class Judged(NamedTuple):
    chances: np.ndarray  # by turn and seat
    win_shares: np.ndarray


def chances_by_turn(names, games, seed, judge="master"):
    """The players take the seats in turn. Each game is judged at the start of every turn."""
    game = noria_env.game(num_players=len(names))
    rng = np.random.default_rng(seed)
    seeds = rng.integers(1 << 63, size=games)
    line_ups = (np.arange(games)[:, None] + np.arange(len(names))) % len(names)
    matches = Matches(game, [agents.load(name, game) for name in names], seeds, line_ups)
    matches.play(rng)
    judge = agents.load(judge, game)
    return [
        Judged(judge.chances(starts_of_turns(game.new(seed), matches.actions(row))), matches.outcomes.win_shares[row])
        for row, seed in enumerate(seeds.tolist())
    ]


def starts_of_turns(state, actions):
    starts = []
    for action in actions:
        if not starts or state.seat != starts[-1].seat:
            starts.append(state.clone())
        state.apply(action)
    return starts


def foretelling(games):
    """The correlation between one turn's change in a chance and the next turn's. For true chances it is 0."""
    changes = [np.diff(game.chances, axis=0) for game in games]
    earlier = np.concatenate([change[:-1].ravel() for change in changes])
    later = np.concatenate([change[1:].ravel() for change in changes])
    return np.corrcoef(earlier, later)[0, 1]


if __name__ == "__main__":
    judged = []
    for names in TABLES:
        games = chances_by_turn(names, games=96, seed=780)
        judged += games
        print(", ".join(names), f"correlation {foretelling(games):.2f}", flush=True)
    chances = np.concatenate([game.chances.ravel() for game in judged])
    shares = np.concatenate([np.tile(game.win_shares, len(game.chances)) for game in judged])
    for fifth in range(5):
        within = np.minimum(chances // 0.2, 4) == fifth
        print(f"given {chances[within].mean():.0%}, won {shares[within].mean():.0%}")
