"""Monte Carlo tree search over information sets, for any game. This is a template: see `jit.specialise`.

A node stands for a sequence of actions. Each simulation redraws all that the searching seat cannot see.
"""

import math
from typing import Any

import numpy as np

from tabletop.compiled.chance import derive, uniform
from tabletop.compiled.jit import kernel_for, rule, specialise
from tabletop.compiled.records import INT, MAX_PLAYERS, NOBODY, Record, record

Array = np.ndarray
rules: Any = globals()["rules"]
bots: Any = globals()["bots"]
core = specialise("tabletop.compiled.kernels", rules=rules)

STATE = rules.STATE
BOARD = rules.BOARD
MIND = bots.MIND
NUM_ACTIONS = len(rules.ACTION_NAMES)
CAN_EVALUATE = hasattr(bots, "evaluate")
ROOT = UNTRIED = 0  # the root is nobody's child
_PLAIN_EXPLORATION = 0.5 if CAN_EVALUATE else 1.0
_GUIDED_EXPLORATION = 2.0

# A node's `value` is to `team`, which chose its last action.
NODE = record(value=np.float64, visits=INT, has_untried=INT, parent=INT, team=INT, children=(INT, NUM_ACTIONS))
SEARCH = record(
    root=(STATE, 1),
    line=(STATE, 1),  # the simulation in hand
    seed=np.uint64,
    lowest=np.float64,  # of the results so far, which give the scale of all of them
    highest=np.float64,
    results=(np.float64, MAX_PLAYERS),  # of the simulation in hand, by team
    node=INT,
    num_nodes=INT,
)


# The tree


@rule
def add_node(search: Record, nodes: Array, team: int) -> int:
    node = nodes[search.num_nodes]
    node.value = 0.0
    node.visits = 0
    node.has_untried = True
    node.parent = search.node
    node.team = team
    for action in range(NUM_ACTIONS):
        node.children[action] = UNTRIED
    search.num_nodes += 1
    return search.num_nodes - 1


@rule
def plant(search: Record, nodes: Array, board: Record) -> None:
    search.node = ROOT
    search.num_nodes = 0
    search.lowest = np.inf
    search.highest = -np.inf
    add_node(search, nodes, search.root[0].to_move % board.num_teams)
    search.line[0] = search.root[0]


@rule
def normalised(search: Record, node: Record) -> float:
    """A node's value, from 0 for the lowest that the search has seen to 1 for the highest."""
    return (node.value - search.lowest) / max(search.highest - search.lowest, 1e-9)


@rule
def descend(search: Record, nodes: Array, board: Record, action: int) -> None:
    line = search.line[0]
    children = nodes[search.node].children
    if children[action] == UNTRIED:
        children[action] = add_node(search, nodes, line.to_move % board.num_teams)
    if search.node == ROOT:  # each first action meets the same series of deals, so that luck cancels between them
        core.hide_secrets(line, board, line.to_move, derive(search.seed, nodes[children[action]].visits))
    search.node = children[action]
    core.advance(line, board, action)


@rule
def best_value(node: Record, nodes: Array) -> float:
    best = -np.inf
    for child in node.children:
        if child != UNTRIED:
            best = max(best, nodes[child].value)
    return best


@rule
def back_up(search: Record, nodes: Array, by_best: bool) -> None:
    """Count the simulation's results in every node on its way, and go back to the root.

    A node's value is the mean of its results or, `by_best`, that of its best action.
    """
    leaf = search.node
    while True:
        node = nodes[search.node]
        result = search.results[node.team]
        node.visits += 1
        if by_best and search.node != leaf:
            node.value = max(node.value if node.has_untried else -np.inf, best_value(node, nodes))
        else:
            node.value += (result - node.value) / node.visits
        search.lowest = min(search.lowest, result)
        search.highest = max(search.highest, result)
        if search.node == ROOT:
            break
        search.node = node.parent
    search.line[0] = search.root[0]


@rule
def report(nodes: Array, visits: Array, action_values: Array) -> None:
    for action in range(NUM_ACTIONS):
        if nodes[ROOT].children[action] != UNTRIED:
            child = nodes[nodes[ROOT].children[action]]
            visits[action] = child.visits
            action_values[action] = child.value


# Without a network


@rule
def upper_bound_choice(search: Record, nodes: Array) -> int:
    """UCB1 (Auer et al., 2002). Untried actions come first, in random order."""
    node = nodes[search.node]
    line = search.line[0]
    exploration = _PLAIN_EXPLORATION * math.sqrt(math.log(node.visits + 1))
    choice = 0
    best = -np.inf
    for action in range(NUM_ACTIONS):
        if line.legal[action]:
            if node.children[action] == UNTRIED:
                bound = 1e6 + uniform(search.root[0].stream)
            else:
                child = nodes[node.children[action]]
                bound = normalised(search, child) + exploration / math.sqrt(child.visits)
            if bound > best:
                choice = action
                best = bound
    node.has_untried = node.children[choice] == UNTRIED
    return choice


if CAN_EVALUATE:
    # The game's own estimate is for one seat, so the tree covers that seat's run of decisions and stops there.
    prepare = bots.prepare

    @rule
    def is_in_tree(search: Record) -> bool:
        return search.line[0].to_move == search.root[0].to_move

    @rule
    def judge(search: Record, board: Record, mind: Record) -> None:
        search.results[search.root[0].to_move % board.num_teams] = bots.evaluate(search.line[0], board, mind)

else:

    @rule
    def prepare(state: Record, board: Record, mind: Record, seat: int) -> None:
        """Random play needs no preparation."""

    @rule
    def is_in_tree(search: Record) -> bool:
        return search.line[0].to_move != NOBODY

    @rule
    def judge(search: Record, board: Record, mind: Record) -> None:
        line = search.line[0]
        while line.to_move != NOBODY:
            core.advance(line, board, core.random_action(line, line.stream))
        for team in range(board.num_teams):
            search.results[team] = core.win_return(line, board, team)


@kernel_for("mcts")
def plain_search(
    searches_bytes: Array,
    nodes_bytes: Array,
    board_bytes: Array,
    mind_bytes: Array,
    visits: Array,
    action_values: Array,
) -> None:
    """Search each row in turn, in one tree, until that has had as many simulations as it has room for."""
    searches = searches_bytes.view(SEARCH)[:, 0]
    nodes = nodes_bytes.view(NODE)
    board = board_bytes.view(BOARD)[0]
    mind = mind_bytes.view(MIND)[0]
    for row in range(len(searches)):
        search = searches[row]
        plant(search, nodes, board)
        prepare(search.root[0], board, mind, search.root[0].to_move)
        for _ in range(len(nodes) - 1):
            while search.node == ROOT or (nodes[search.node].visits and is_in_tree(search)):
                descend(search, nodes, board, upper_bound_choice(search, nodes))
            judge(search, board, mind)
            back_up(search, nodes, CAN_EVALUATE)
        report(nodes, visits[row], action_values[row])


# With a network. It plays the other seats, so the tree holds the searching seat's decisions, turn after turn.


@rule
def prior_choice(search: Record, nodes: Array, priors: Array) -> int:
    """PUCT (Rosin, 2011; Silver et al., 2017). An untried action is taken to be as good as its parent."""
    node = nodes[search.node]
    exploration = _GUIDED_EXPLORATION * math.sqrt(node.visits)
    choice = 0
    best = -np.inf
    for action in range(NUM_ACTIONS):
        if search.line[0].legal[action]:
            child = node.children[action]
            visits = 0 if child == UNTRIED else nodes[child].visits
            bound = normalised(search, node if child == UNTRIED else nodes[child]) + exploration * priors[action] / (
                1 + visits
            )
            if bound > best:
                choice = action
                best = bound
    return choice


@rule
def drawn_choice(line: Record, priors: Array) -> int:
    choice = 0
    left = uniform(line.stream)
    for action in range(NUM_ACTIONS):
        if line.legal[action] and left > 0:
            choice = action
            left -= priors[action]
    return choice


@rule
def earned(state: Record, board: Record, team: int, score_weight: float, win_weight: float) -> float:
    """The rewards so far, in the units of the network's value, which is of those still to come."""
    lead = 0.0
    for other in range(board.num_teams):
        lead += rules.score(state, board, other) * (1 if other == team else -1 / (board.num_teams - 1))
    return score_weight * lead + win_weight * core.win_return(state, board, team)


@kernel_for("mcts with a network")
def plant_all(searches_bytes: Array, nodes_bytes: Array, board_bytes: Array) -> None:
    for row in range(len(searches_bytes)):
        plant(searches_bytes[row].view(SEARCH)[0], nodes_bytes[row].view(NODE), board_bytes.view(BOARD)[0])


@kernel_for("mcts with a network")
def guided_step(
    rows: Array,
    searches_bytes: Array,
    nodes_bytes: Array,
    board_bytes: Array,
    priors: Array,
    values: Array,
    score_weight: float,
    win_weight: float,
    observations: Array,
    masks: Array,
    visits: Array,
    action_values: Array,
) -> None:
    """Use what the network made of each row's position, and write the next position that it must look at."""
    board = board_bytes.view(BOARD)[0]
    for index in range(len(rows)):
        row = rows[index]
        search = searches_bytes[row].view(SEARCH)[0]
        nodes = nodes_bytes[row].view(NODE)
        line = search.line[0]
        team = nodes[ROOT].team
        is_leaf = line.to_move == search.root[0].to_move and nodes[search.node].visits == 0
        if line.to_move != search.root[0].to_move:
            core.advance(line, board, drawn_choice(line, priors[index]))
        elif not is_leaf:
            descend(search, nodes, board, prior_choice(search, nodes, priors[index]))
        if is_leaf or line.to_move == NOBODY:
            gain = earned(line, board, team, score_weight, win_weight)
            gain -= earned(search.root[0], board, team, score_weight, win_weight)
            search.results[team] = gain + (values[index] if is_leaf else 0.0)
            back_up(search, nodes, False)
        core.write_observation(line, board, line.to_move, observations[row])
        core.write_mask(line, masks[row])
        if nodes[ROOT].visits == len(nodes):
            report(nodes, visits[row], action_values[row])
