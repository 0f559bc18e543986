import gc
import types

import numpy as np
import pytest

import noria_env
import wavelength_env
from tabletop import InputError, Player, State
from tabletop.core.names import as_player
from tests.tabletop.tables import FirstLegal, advance, both_games, mid_game


def _reachable(root):
    """Every object that `root` leads to, short of classes, modules and functions."""
    seen, waiting = {}, [root]
    while waiting:
        item = waiting.pop()
        if id(item) not in seen and not isinstance(item, type | types.ModuleType | types.FunctionType):
            seen[id(item)] = item
            waiting += [item.base] if isinstance(item, np.ndarray) else gc.get_referents(item)
    return list(seen.values())


@both_games
def test_nothing_in_a_view_leads_to_the_true_state(package):
    batch = package.batch(3, seed=0)
    advance(batch, 11)
    state = batch.state(1)
    stream = int(state.to_dict()["random_stream"], 16).to_bytes(8, "little")

    def holds_the_stream(root):
        return any(stream in item.tobytes() for item in _reachable(root) if isinstance(item, np.ndarray))

    assert holds_the_stream(state)
    assert not holds_the_stream(state.view(seed=0))
    assert not holds_the_stream(batch.view(seed=0))


def test_a_view_and_the_players_that_read_it_do_not_depend_on_the_secret():
    game = wavelength_env.game()
    data = mid_game(game, steps=3).to_dict()
    low, high = (game.from_dict(data | {"target": target}).view(seed=0) for target in (11.1, 88.8))
    assert low.states.tobytes() == high.states.tobytes()
    assert low.resample(0).to_dict() == high.resample(0).to_dict()


@both_games
def test_a_view_shows_each_movers_decision_and_outlives_the_step(package):
    batch = package.batch(4, seed=0)
    advance(batch, 13)
    view, states = batch.view([3, 1], seed=0), [batch.state(3), batch.state(1)]
    advance(batch, 1)
    assert (len(view), view.seat.tolist()) == (2, [state.to_move for state in states])
    for row, state in enumerate(states):
        sample = view.resample(row)
        assert isinstance(sample, State)
        assert np.array_equal(view.observation[row], state.observe(state.to_move))
        assert np.array_equal(view.observation[row], sample.observe(state.to_move))
        assert view.action_mask[row].nonzero()[0].tolist() == sample.legal_actions() == state.legal_actions()


def test_an_id_lasts_for_one_game_and_no_other_game_has_it():
    batch, other = (wavelength_env.batch(3, seed=0, max_turns=1) for _ in range(2))
    first = batch.view().game_id.tolist()
    advance(batch, 7)
    assert batch.view().game_id.tolist() == first
    assert batch.state(2).clone().view().game_id.tolist() == first[2:]
    assert advance(batch, 1).truncated.all()
    second = batch.view().game_id.tolist()
    batch.reset()
    singles = [batch.game.new(0).view().game_id[0] for _ in range(3)]
    assert len({*first, *second, *batch.view().game_id, *other.view().game_id, *singles}) == 5 * 3


@both_games
@pytest.mark.parametrize("name", ["random", "heuristic"])
def test_a_built_in_player_gives_a_legal_action_for_each_row_and_repeats_with_the_seed(package, name):
    batch = package.batch(8, seed=0)
    player = as_player("player", name, batch.game)
    for seed in range(40):
        view = batch.view(seed=seed)
        actions = player.act(view)
        assert view.action_mask[np.arange(8), actions].all()
        assert np.array_equal(actions, player.act(batch.view(seed=seed)))
        batch.step(actions)


def test_the_random_player_is_uniform():
    batch = wavelength_env.batch(4000, seed=0)
    counts = np.bincount(as_player("player", "random", batch.game).act(batch.view(seed=0)))
    assert abs(counts - 2000).max() < 4 * 1000**0.5  # between `side 0` and `side 1`


def test_any_object_with_act_is_a_player_and_nothing_else_is():
    assert isinstance(FirstLegal(), Player)
    for junk in (3, FirstLegal, None, len):
        with pytest.raises(InputError, match="opponent must be a name, a path or an object with a method act"):
            noria_env.gym_env(junk)


def test_one_games_heuristic_refuses_anothers_view():
    with pytest.raises(InputError, match="a player of tabletop/noria-v0 cannot play tabletop/wavelength-v0"):
        as_player("player", "heuristic", noria_env.game()).act(wavelength_env.game().new(0).view())
