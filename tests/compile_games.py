"""Compile both games side by side, as the tests will need them, so that no two test workers do the same work."""

from concurrent.futures import ProcessPoolExecutor

import tests.conftest  # noqa: F401 (its settings must come before numba)


def compile_game(name):
    import numpy as np

    from agents import load
    from agents.networks.dense import Network
    from agents.search.mcts import SearchPlayer
    from agents.search.value import Planner
    from experiments.games import built_in_game
    from tabletop import Batch
    from tabletop.core.players import HeuristicPlayer

    game = built_in_game(name)
    batch, state = Batch(game, 2, seed=0), game.from_dict(game.new(0).to_dict())
    batch.step(batch.random_actions())
    batch.observe(0)
    state.apply(state.legal_actions()[0])
    state.returns()
    state.scores()
    network = Network.untrained([game.observation_size, 2, game.num_actions + 1], np.random.default_rng(0))
    for player in (HeuristicPlayer(game), SearchPlayer(game, 2), SearchPlayer(game, 2, network)):
        player.act(state.view(0))
    if name == "noria":
        master = load("master", game)
        master.act(state.view(0))
        planner = Planner(game, master.network.tensors)
        planner.judge(game, batch.states, planner.aims(np.zeros(2, np.int64), 0, 1.0))
    game.engine.kernels.play_out(state.data, game.engine.board_bytes, batch.seeds)


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(compile_game, ["noria", "wavelength"]))
