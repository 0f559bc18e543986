"""How much a perfect opponent takes from a player of Kuhn poker, by OpenSpiel's best response."""

import numpy as np

from benchmarks.poker.kuhn import CARDS, KuhnPoker
from tabletop.core.asking import ask
from tabletop.core.names import as_player
from tabletop.core.players import Player, RandomPlayer
from tabletop.core.state import State, View
from tabletop.errors import require, whole_number
from tabletop.storage.files import PathLike

DRAWS = 10_000
_HISTORIES = {"": [], "p": ["pass"], "b": ["bet"], "pb": ["pass", "bet"]}  # by OpenSpiel's name


def exploitability(player: Player | PathLike, *, draws: int = DRAWS) -> float:
    """Measure a player of Kuhn poker against the best response to it.

    Args:
        player: A player, or any name that a command takes.
        draws: How often a player is asked for each decision. The result is exact for `random`, for a network, and for
            any player that leaves nothing to chance. For others it rests on the frequencies of these draws.

    Returns:
        The chips that it loses in a game, as a mean over both seats: 0 at an equilibrium, and 11/24 at random.

    Raises:
        InputError: There is no such player, it plays illegally, or OpenSpiel is not installed.
    """
    spiel_game = require("pyspiel", "poker").load_game("kuhn_poker")
    policy = require("open_spiel.python.policy", "poker").TabularPolicy(spiel_game)
    game = KuhnPoker()
    draws = whole_number("draws", draws, 1, 10_000_000)
    player = as_player("player", player, game)
    rng = np.random.default_rng(0)
    for card in range(len(CARDS)):
        for history, actions in _HISTORIES.items():
            cards = np.roll([card, (card + 1) % len(CARDS)], len(actions))  # a view redraws the rival's
            state = game.from_dict({"to_move": 0, "cards": cards.tolist(), "bets": [0, 0]})
            for action in actions:
                state.apply(action)
            policy.policy_for_key(f"{card}{history}")[:] = _probabilities(player, state, draws, rng)
    return float(require("open_spiel.python.algorithms.exploitability", "poker").exploitability(spiel_game, policy))


def _probabilities(player: Player, state: State, draws: int, rng: np.random.Generator) -> np.ndarray:
    if type(player) is RandomPlayer:
        return state.mask / state.mask.sum()
    if getattr(player, "sample", False) is True and hasattr(player, "analyse"):
        weights = player.analyse(state.view(0))[0][0].astype(np.float64)
    else:
        states, masks, seats = (np.repeat([one], draws, axis=0) for one in (state.data, state.mask, state.seat))
        ids = rng.integers(1 << 62, size=draws)  # each is another game, for a player with memory
        view = View(state.game, states, observation=None, action_mask=masks, seat=seats, game_id=ids, rng=rng)
        weights = np.bincount(ask(player, view), minlength=len(state.mask))
    return weights / weights.sum()
