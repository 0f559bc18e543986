"""What holds throughout any game, of either kind."""

import pytest

from tests.playing import check_a_restored_state_plays_on_alike, check_only_legal_actions_apply, walk
from tests.playthroughs import TABLES, table
from tests.soak.inspection import Inspection
from tests.soak.run import GAMES, games_of


@pytest.mark.parametrize(("name", "steps"), [("noria", 300), ("wavelength", 130)])
def test_random_play_keeps_every_invariant_at_every_table(name, steps, tmp_path):
    finished = 0
    for seed, game in enumerate(games_of(GAMES[name], tmp_path)):
        inspection = Inspection(game, GAMES[name].invariants, 16, seed)
        inspection.play(steps, heuristic_every=20)
        finished += inspection.games_finished
    assert finished > 100


@pytest.mark.parametrize("name", TABLES)
def test_skilled_play_keeps_every_invariant_and_every_game_ends(name):
    game = table(name)
    inspection = Inspection(game, GAMES[game.name].invariants, 8, seed=0)
    inspection.play(800 if game.name == "noria" else 400, heuristic_every=2)
    assert inspection.games_finished >= 8


def some_states(name):
    """Of one game: the first two states with each set of legal verbs, which covers every stage."""
    game, times_seen = table(name), {}
    for state in walk(game.new(3), 3, heuristic_share=0.7):
        verbs = frozenset(game.action_name(action).split()[0] for action in state.legal_actions())
        times_seen[verbs] = times_seen.get(verbs, 0) + 1
        if times_seen[verbs] <= 2:
            yield state.clone()


@pytest.mark.parametrize("name", TABLES)
def test_every_legal_action_applies_and_every_other_is_refused_and_changes_nothing(name):
    for state in some_states(name):
        check_only_legal_actions_apply(state)


@pytest.mark.parametrize("name", TABLES)
def test_a_state_restored_in_mid_turn_plays_on_alike(name):
    for seed, state in enumerate(some_states(name)):
        check_a_restored_state_plays_on_alike(state, seed)
