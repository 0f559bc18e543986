"""The player that searches. It starts from a view's states, whose secrets are already redrawn."""

from typing import Any

import numpy as np

from agents.networks.actions import FREE, forced_actions, masked_softmax
from agents.networks.dense import PolicyNetwork
from tabletop.core.game import Game
from tabletop.core.players import Player, check_same_rules, mind_with
from tabletop.core.state import View

DEFAULT_SIMULATIONS = 200
MAX_SIMULATIONS = 1_000_000
_TREE_BYTES = 64 << 20  # for the trees that are grown side by side, to share a network's calls
_MEANINGS = {
    "win reward": "The mean result of random play from here: 1 for a sure win, and 0 for an even chance.",
    "heuristic points": "The script's estimate of the mover's own prospects. It is neither a lead nor a chance.",
    "training reward": "The reward that the network expects still to come for the seat to move, as it was trained.",
}


class SearchPlayer(Player):
    """Judges positions by a `network`, or else by the game's own `evaluate`, or else by random play to the end."""

    def __init__(
        self, game: Game, simulations: int = DEFAULT_SIMULATIONS, network: PolicyNetwork | None = None
    ) -> None:
        self._rules = game.env_id
        self._simulations = simulations
        self._network = network
        self.reads_observation = network is not None
        self._mind = mind_with(game, game.styles[""])
        self.value_unit = "win reward"
        if network is not None:
            self.value_unit = "training reward"
        elif hasattr(game.engine.bots, "evaluate"):
            self.value_unit = "heuristic points"
        self.value_meaning = _MEANINGS[self.value_unit]

    def act(self, view: View) -> np.ndarray:
        """The action of highest value. A network's prior counts too, so with one it is among those tried most."""
        actions = forced_actions(view.action_mask)
        rows = np.flatnonzero(actions == FREE)
        visits, values = self._search(view, rows)
        enough = visits.max(axis=1, keepdims=True) if self._network else 1
        actions[rows] = np.where(visits >= enough, values, -np.inf).argmax(axis=1)
        return actions

    def analyse(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """For each row, each action's share of the simulations, and the mean value of those."""
        visits, values = self._search(view, np.arange(len(view)))
        shares = visits / self._simulations
        return shares, (shares * values).sum(axis=1)

    def _search(self, view: View, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        check_same_rules(self._rules, view)
        kernels = view.game.engine.with_bots("agents.search.mcts_kernels")
        searches = np.zeros((len(rows), kernels.SEARCH.itemsize), np.uint8)
        searches[:, : view.states.shape[1]] = view.states[rows]  # the field `root`
        searches.view(kernels.SEARCH)["seed"][:, 0] = view.rng.bit_generator.random_raw(len(rows))
        visits, values = np.zeros((2, len(rows), view.game.num_actions))
        tree_bytes = (self._simulations + 1) * kernels.NODE.itemsize
        if self._network is None:
            nodes = np.empty(tree_bytes, np.uint8)
            kernels.plain_search(searches, nodes, view.game.engine.board_bytes, self._mind.copy(), visits, values)
            return visits, values
        together = max(_TREE_BYTES // tree_bytes, 1)
        for first in range(0, max(len(rows), 1), together):
            part = slice(first, first + together)
            nodes = np.empty((len(rows[part]), tree_bytes), np.uint8)
            seen = view.observation[rows[part]], view.action_mask[rows[part]]
            _guide(self._network, kernels, view.game, searches[part], nodes, seen, (visits[part], values[part]))
        return visits, values


def _guide(
    network: PolicyNetwork,
    kernels: Any,
    game: Game,
    searches: np.ndarray,
    nodes: np.ndarray,
    seen: tuple[np.ndarray, np.ndarray],
    found: tuple[np.ndarray, np.ndarray],
) -> None:
    """Go back and forth between the network and the trees, until every search has reported."""
    (observations, masks) = seen
    (visits, _) = found
    kernels.plant_all(searches, nodes, game.engine.board_bytes)
    rows = np.arange(len(searches))
    while len(rows):
        outputs = network(observations[rows], masks[rows])
        judged = masked_softmax(outputs[:, :-1], masks[rows]), outputs[:, -1].copy(), *network.value_weights
        kernels.guided_step(rows, searches, nodes, game.engine.board_bytes, *judged, *seen, *found)
        rows = rows[~visits[rows].any(axis=1)]
