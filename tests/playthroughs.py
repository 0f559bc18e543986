"""Checked-in games, which turn any change in the rules, the observations or the heuristics into a readable diff.

After a change that is meant, `python -m tests.playthroughs` writes them again.
"""

import hashlib
import random
import re
from pathlib import Path

import numpy as np

import noria_env
import wavelength_env
from tabletop import Batch
from tabletop.core.players import HeuristicPlayer

TESTS = Path(__file__).parent
COMPONENTS, DECK = TESTS / "samples" / "components-v1.toml", TESTS / "samples" / "deck-v1.csv"

TABLES = {
    "noria-2": (noria_env, {"num_players": 2}),
    "noria-3-every-option": (noria_env, {"num_players": 3, "components": COMPONENTS, "reward": "score"}),
    "noria-4": (noria_env, {"num_players": 4}),
    "wavelength-4": (wavelength_env, {}),
    "wavelength-7-two-talks": (wavelength_env, {"num_players": 7, "talk_rounds": 2, "hand_size": 5, "reward": "score"}),
    "wavelength-12-truncated": (wavelength_env, {"num_players": 12, "heckling": False, "max_turns": 3}),
    "wavelength-2-coop": (wavelength_env, {"num_players": 2, "mode": "coop", "hand_size": 32}),
    "wavelength-5-coop-own-deck": (wavelength_env, {"num_players": 5, "mode": "coop", "deck": DECK, "talk_rounds": 0}),
}

_SEED = 2024
_STEPS_BETWEEN_POSITIONS = 100
_LEGEND = "# seat: action | number of legal actions | digest of the mask, and of every seat's observation and return"


def table(name):
    package, options = TABLES[name]
    return package.game(**options)


def path_of(name):
    return TESTS / TABLES[name][0].__name__ / "playthroughs" / f"{name}.txt"


def _digest(arrays):
    """Little-endian float32, with no negative zero, is the same on any machine."""
    return hashlib.sha256(b"".join((np.asarray(one, "<f4") + 0).tobytes() for one in arrays)).hexdigest()[:12]


def _seen(state):
    mask = np.isin(np.arange(state.game.num_actions), state.legal_actions())
    return _digest([mask, state.returns(), *map(state.observe, range(state.game.num_players))])


def transcript(name, moves):
    """One game as text. It goes through `State` alone, so it is quick enough with the compiler off."""
    state, lines = table(name).new(_SEED), [_LEGEND]
    for step, move in enumerate(moves):
        if step % _STEPS_BETWEEN_POSITIONS == 0:
            lines += ["", str(state), ""]
        lines.append(f"{state.to_move}: {move} | {len(state.legal_actions())} | {_seen(state)}")
        state.apply(move)
    returns = " ".join(f"{value:.3f}" for value in state.returns())
    return "\n".join([*lines, "", str(state), "", f"Returns: {returns} | {_seen(state)}", ""])


def moves_in(text):
    return re.findall(r"^\d+: (.+?) \|", text, re.MULTILINE)


def choose_moves(name):
    """The heuristic's, which reach the deep rules, with one in five at random, which reach the odd ones."""
    game, rng, moves = table(name), random.Random(_SEED), []
    state, heuristic = game.new(_SEED), HeuristicPlayer(game)
    while not state.is_over:
        legal = state.legal_actions()
        at_random = legal[int(rng.random() * len(legal))]
        moves.append(game.action_name(at_random if rng.random() < 0.2 else heuristic.act(state.view(len(moves)))[0]))
        state.apply(moves[-1])
    return moves


def batch_digests(name):
    """Many more games than text could hold: a line for random play, and one for each style of the heuristic."""
    game = table(name)
    lines = [f"random, 48 games at a time: {_batch_digest(game, None, 48)}"]
    for style in game.styles:
        player = HeuristicPlayer(game, style)
        lines.append(f"heuristic{style and ':'}{style}, 3 games at a time: {_batch_digest(game, player, 3)}")
    return "\n".join(["", "# Digests of all that a batch gives in 500 steps", *lines, ""])


def _batch_digest(game, player, num_games):
    batch, rng, digests = Batch(game, num_games, seed=_SEED), np.random.default_rng(_SEED), hashlib.sha256()
    step = batch.reset()
    for _ in range(500):
        counts = step.action_mask.cumsum(axis=1, dtype=np.uint64)
        draws = rng.bit_generator.random_raw((num_games, 1))  # NumPy promises to keep only the raw stream
        step = batch.step(player.act(batch.view(seed=rng)) if player else (counts > draws % counts[:, -1:]).argmax(1))
        decisions = step.observation, step.action_mask, step.to_move
        digests.update(_digest([*decisions, step.rewards, step.terminated, step.truncated, step.final_scores]).encode())
    return digests.hexdigest()[:16]


def playthrough(name):
    return transcript(name, choose_moves(name)) + batch_digests(name)


if __name__ == "__main__":
    for name in TABLES:
        path_of(name).write_text(playthrough(name), encoding="utf-8", newline="\n")
        print(path_of(name))
