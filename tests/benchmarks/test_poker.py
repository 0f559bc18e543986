import itertools

import numpy as np
import pyspiel
import pytest

from agents.networks.dense import Network, NeuralPlayer
from benchmarks import poker
from benchmarks.poker.__main__ import main

DEALS = list(itertools.permutations(range(3), 2))


def dealt(cards):
    return poker.game().from_dict({"to_move": 0, "cards": list(cards), "bets": [0, 0]})


def walk(ours, theirs):
    yield ours, theirs
    for action in ours.legal_actions():
        child = ours.clone()
        child.apply(action)
        yield from walk(child, theirs.child(action))


def test_every_game_has_openspiels_turns_payoffs_and_secrets():
    root, known = pyspiel.load_game("kuhn_poker").new_initial_state(), set()
    for cards in DEALS:
        for ours, theirs in walk(dealt(cards), root.child(cards[0]).child(cards[1])):
            assert ours.returns().tolist() == theirs.returns()
            assert ours.to_move == (None if theirs.is_terminal() else theirs.current_player())
            if not ours.is_over:
                known.add((ours.observe(ours.to_move).tobytes(), theirs.information_state_string()))
    assert len(known) == len({seen for seen, _ in known}) == len({name for _, name in known}) == 12


def test_deals_are_even_and_a_seat_can_guess_only_at_the_other_card():
    deals, counts = np.unique(poker.batch(6000, seed=0).records["cards"], axis=0, return_counts=True)
    assert list(map(tuple, deals)) == DEALS and abs(counts - 1000).max() < 4 * (6000 * 5 / 36) ** 0.5
    guesses = [[tuple(dealt([1, rival]).resample(0, seed).record.cards) for seed in range(20)] for rival in (0, 2)]
    assert guesses[0] == guesses[1] and set(guesses[0]) == {(1, 0), (1, 2)}


class Equilibrium:
    """Kuhn's, with no bluff by the first seat. The chance of a bet, by seat, the rival's bet and the card."""

    BETS = np.array([[[0, 0, 0], [0, 1 / 3, 1]], [[1 / 3, 0, 1], [0, 1 / 3, 1]]])

    def act(self, view):
        seen = dict(zip(view.game.observation_names, view.observation.T.astype(int), strict=True))
        chances = self.BETS[view.seat, seen["rival_bet"], seen["card.queen"] + 2 * seen["card.king"]]
        return (view.rng.random(len(view)) < chances).astype(int)


def test_exploitability_is_what_arithmetic_gives():
    # Against the heuristic, a best response in either seat makes 1.5 chips with the king, 0 with the queen, and -1.
    assert poker.exploitability("heuristic", draws=5) == pytest.approx(1 / 6)
    assert poker.exploitability("random") == pytest.approx(11 / 24)
    assert poker.exploitability(Equilibrium()) < 0.005


def test_a_network_that_draws_is_measured_by_its_probabilities():
    network = Network({"0.weight": np.zeros((3, 7)), "0.bias": np.array([0, 1e-6, 0])})
    assert poker.exploitability(NeuralPlayer(network, sample=True), draws=1) == pytest.approx(11 / 24, abs=1e-5)
    assert poker.exploitability(NeuralPlayer(network), draws=1) == pytest.approx(1 / 3)  # it always bets


def test_the_command_prints_a_line_for_each_player_or_for_a_mistake(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["random", "heuristic", "nobody"])
    printed = capsys.readouterr()
    assert printed.out == "0.4583  random\n0.1667  heuristic\n"
    assert "'nobody'" in printed.err and printed.err.count("\n") == 1
