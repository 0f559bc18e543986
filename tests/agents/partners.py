"""How well a Wavelength player gets on with `heuristic`: python -m tests.agents.partners [PLAYER] [GAMES]"""

import sys

import numpy as np

import agents
import wavelength_env
from tabletop import Batch
from tabletop.core.matches import one_against_many
from wavelength_env import habits
from wavelength_env.rules import actions, words

WILD = 15  # dial units outside the span from the dial before to the seat's own reading
TABLES = [("teams", size) for size in range(4, 13)] + [("coop", size) for size in range(2, 13)]
PARTS = {  # the moves that the player makes. The script makes the others
    "none": lambda states: np.zeros(len(states), bool),
    "psychic": lambda states: states["to_move"] == states["psychic"],
    "guessers": lambda states: states["to_move"] != states["psychic"],
    "half the seats": lambda states: states["to_move"] % 4 % 3 == 0,
    "all": lambda states: np.ones(len(states), bool),
}


def play(game, name, part, games, seed):
    """Points a turn, and the share of all dials that were wild."""
    batch, rng = Batch(game, games, seed=seed, restart=False, observations=False), np.random.default_rng(seed)
    players = agents.load(name, game), agents.load("heuristic", game)
    counts, gaps = np.zeros((games, game.num_teams, len(habits.COUNTS)), np.int64), []
    while len(rows := np.flatnonzero(batch.records["to_move"] >= 0)):
        states, moves = batch.records[rows], np.empty(len(rows), np.int64)
        is_own = PARTS[part](states)
        for player, has_move in zip(players, (is_own, ~is_own), strict=True):
            if has_move.any():
                moves[has_move] = player.act(batch.view(rows[has_move], rng))
        span = states["dial"], states["seats"]["reading"][np.arange(len(rows)), states["to_move"]] / words.TENTHS
        dials = moves - actions.DIAL
        gaps.append(np.abs(dials - dials.clip(*np.sort(span, axis=0)))[(dials >= 0) & (moves < actions.HECKLE)])
        batch.step(moves, rows)
        habits.count(counts, batch.records, rows, states["to_move"], moves)
    turns, _, points = counts.sum(axis=(0, 1))
    return points / turns, np.mean(np.concatenate(gaps) > WILD)


def main(name="champion", games=4000, seed=777):
    print("table", *(f"points as {part}" for part in PARTS), "wild dials", "wins", sep=", ")
    for mode, size in TABLES:
        game = wavelength_env.game(mode=mode, num_players=size)
        points, wild = zip(*(play(game, name, part, int(games), seed) for part in PARTS), strict=True)
        outcomes = one_against_many(game, agents.load(name, game), agents.load("heuristic", game), int(games), seed)
        figures = *(f"{one:.3f}" for one in points), f"{wild[-1]:.2%}", f"{outcomes.win_shares.mean():.1%}"
        print(f"{mode} {size}", *figures, sep=", ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
