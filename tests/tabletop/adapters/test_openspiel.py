import pickle

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import cfr, exploitability, external_sampling_mccfr, ismcts, mcts

import noria_env
import wavelength_env
from benchmarks.poker.kuhn import KuhnPoker
from experiments import tournament
from tabletop import InputError, to_openspiel
from tests.manual import saved_file

GAMES = {
    "noria": lambda: noria_env.game(num_players=2),
    "uneven teams": lambda: wavelength_env.game(num_players=5, reward="score", max_turns=4),
    "coop": lambda: wavelength_env.game(mode="coop"),
    "kuhn": KuhnPoker,
}


@pytest.mark.parametrize("name", GAMES)
def test_it_passes_openspiels_own_check_and_its_search_plays(name):
    game = GAMES[name]()
    spiel_game = pickle.loads(pickle.dumps(to_openspiel(game)))
    pyspiel.random_sim_test(spiel_game, num_sims=1, serialize=True, verbose=False)
    bot = ismcts.ISMCTSBot(spiel_game, mcts.RandomRolloutEvaluator(), 2, max_simulations=3)
    state = game.new(0)
    assert bot.step(spiel_game.wrap(state)) in state.legal_actions()


def test_each_episode_gets_a_fresh_deal_and_our_observations_and_returns():
    env = rl_environment.Environment(to_openspiel(KuhnPoker()), seed=0)
    deals = set()
    for _ in range(200):
        moment = env.reset()
        ours = env.get_state.unwrap()
        deals.add(tuple(ours.to_dict()["cards"]))
        while not moment.last():
            assert moment.observations["info_state"][1] == ours.observe(1).tolist()
            moment = env.step([1])
            ours.apply(1)
        assert moment.rewards == ours.returns().tolist()
    assert len(deals) == 3 * 2


def test_a_solver_that_samples_finds_the_twelve_information_states_of_kuhn_poker():
    solver = external_sampling_mccfr.ExternalSamplingSolver(to_openspiel(KuhnPoker()))
    for _ in range(100):
        solver.iteration()
    assert len(solver._infostates) == 3 * 4


@pytest.mark.parametrize("name", ["kuhn", "noria"])
@pytest.mark.parametrize(
    "solve",
    [cfr.CFRSolver, pyspiel.CFRSolver, lambda game: exploitability.nash_conv(game, policy.UniformRandomPolicy(game))],
)
def test_an_exact_solver_fails_clearly(solve, name):
    with pytest.raises(InputError, match="sampled, and not listed"):
        solve(to_openspiel(GAMES[name]()))


def test_resampling_keeps_what_the_seat_knows_and_draws_the_rest_again():
    game = KuhnPoker()
    state = to_openspiel(game).wrap(game.from_dict({"to_move": 0, "cards": [0, 1], "bets": [0, 0]}))
    rng = np.random.default_rng(0)
    others = [state.resample_from_infostate(0, rng.random) for _ in range(30)]
    assert {other.information_state_string(0) for other in others} == {state.information_state_string(0)}
    assert {tuple(other.unwrap().to_dict()["cards"]) for other in others} == {(0, 1), (0, 2)}


def test_the_manuals_bot_beats_random_play_and_repeats_its_games(tmp_path, monkeypatch):
    (tmp_path / "spiel_bot.py").write_text(saved_file("recipes.md", "spiel_bot.py"))
    monkeypatch.syspath_prepend(tmp_path)
    field = ["spiel_bot:Ismcts", "random"]
    assert tournament(KuhnPoker(), field, games=400).players[0]["mean_return_low"] > 0
    assert tournament(KuhnPoker(), field, games=20).players == tournament(KuhnPoker(), field, games=20).players
