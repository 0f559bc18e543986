import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import agents
import experiments
import noria_env
import wavelength_env
from agents.networks.checkpoints import save_checkpoint
from agents.networks.modules import ModuleNetwork
from agents.players.shipped import MASTERS
from agents.search.master import MasterPlayer, ValueNetwork
from agents.search.value import shapes
from noria_env.rules.words import SLOTS
from tabletop import Batch, InputError
from tabletop.core.matches import one_against_many
from tabletop.errors import InputWarning
from tests.agents import own
from tests.noria_env.positions import game_with, position

_WITHOUT_TORCH_OR_COMPILER = """
import sys
import numpy as np
from agents.search.master import MasterPlayer, ValueNetwork
from agents.search.value import shapes
from tests.agents.pebbles import Pebbles
game = Pebbles(num_players=2)
rng = np.random.default_rng(0)
player = MasterPlayer(ValueNetwork({name: rng.normal(0, 0.001, shape) for name, shape in shapes(game).items()}), 1)
state = game.new(0)
while not state.is_over:
    state.apply(player.act(state.view(0))[0])
print(*map(int, state.scores()), "torch" in sys.modules)
"""


def greedy(game, width=1):
    """With weights of zero, every score is forecast to stay as it is."""
    return MasterPlayer(ValueNetwork({name: np.zeros(shape) for name, shape in shapes(game).items()}), width)


def random_positions(game, seed):
    state, rng = game.new(seed), np.random.default_rng(seed)
    while not state.is_over:
        yield state.clone()
        verbs = {}  # a verb is drawn first, or most actions would be swaps
        for action in state.legal_actions():
            verbs.setdefault(game.action_name(action).split()[0], []).append(action)
        state.apply(rng.choice(verbs[rng.choice(list(verbs))]))


def last_turn(wheel, **own):
    chambers = {"refinement": {"waiting": 0, "seated": 4}}
    return position(wheel, num_players=2, table={"round": 16, "chambers": chambers}, **own)


def test_it_finds_a_swap_a_harvest_and_two_levels_in_one_turn():
    """Refinement is worth 8 a level. Two levels take 1 + 2 obsidian, and a late swap takes 3 knowledge."""
    state = last_turn("s0=obsidian l4=city+", knowledge=3, ships={"obsidian": 3})
    for action in greedy(state.game, 150).best_turn(state).actions:  # zeros cannot rank the swaps, so try them all
        state.apply(action)
    assert (state.to_move, state.scores()[0]) == (1, 16)


def test_it_trades_for_what_a_level_lacks():
    state = last_turn("s0=city", knowledge=6, levels={"refinement": 1})
    names = [state.game.action_name(action) for action in greedy(state.game).best_turn(state).actions]
    assert names == ["trade obsidian", "trade obsidian", "use s0", "invest refinement", "end turn"]


@pytest.mark.parametrize("term", [{"same_resource": [2] * 9}, {"mix": [2] * 9, "mix_of": ["energy"]}])
def test_it_trades_for_what_the_terms_of_a_level_lack(term):
    """Two resources are held, as the level asks, but only a second energy meets its terms."""
    game = game_with(2, paths={"refinement": {"obsidian": [0] * 9} | term})
    state = last_turn("s0=city", game=game, knowledge=3, resources={"energy": 1, "mycelium": 1})
    for action in greedy(game).best_turn(state).actions:
        state.apply(action)
    assert state.scores()[0] == 8


def test_the_search_plays_another_game_without_torch_or_the_compiler(monkeypatch):
    """Each takes three pebbles, and of the last two the first seat takes one, since a pair scores nothing."""
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    command = [sys.executable, "-c", _WITHOUT_TORCH_OR_COMPILER]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.stdout.split() == ["4", "4", "False"], done.stderr


@pytest.mark.parametrize(("players", "name"), [(2, "master:1"), (3, "master:4"), (4, "master:2")])
def test_it_finishes_the_turn_from_any_position(players, name):
    game = noria_env.game(num_players=players)
    player = agents.load(name, game)
    for state in random_positions(game, players):
        seat, turn = state.seat, player.best_turn(state)
        for action in turn.actions:
            assert state.seat == seat
            state.apply(action)
        assert turn.is_whole == (state.to_move != seat) == (turn.actions[-1] != game.action_id("explore"))


def test_it_cannot_see_the_island_stack():
    game = noria_env.game()
    player = agents.load("master:2", game)
    for state in list(random_positions(game, 0))[:150:3]:
        other = state.resample(state.seat, 1)
        np.testing.assert_equal(player.best_turn(state), player.best_turn(other))
        np.testing.assert_equal(*player.chances([state, other]))


def test_a_row_is_judged_alike_in_any_company():
    game = noria_env.game(num_players=3)
    batch, player = Batch(game, 12, seed=0), agents.load("master:4", game)
    for _ in range(90):
        batch.step(batch.random_actions())
    weights, chances = player.analyse(batch.view(seed=0))
    np.testing.assert_equal(player.act(batch.view(seed=1)), weights.argmax(axis=1))
    for row in range(len(batch)):
        np.testing.assert_equal(player.analyse(batch.view([row], seed=row)), (weights[[row]], chances[[row]]))


def test_a_plan_is_followed_repeated_after_an_undo_and_dropped_after_a_surprise():
    state = last_turn("s0=obsidian m0=city+", ships={"obsidian": 3})
    player = greedy(state.game)
    plan, before = player.best_turn(state).actions, []
    for action in plan:
        before.append(state.clone())
        assert player.act(state.view(0))[0] == action
        state.apply(action)
    assert [player.act(earlier.view(1))[0] for earlier in reversed(before)] == plan[::-1]
    before[0].apply("inspect s0")
    assert player.act(before[0].view(0))[0] == player.best_turn(before[0]).actions[0]


def test_chances_sum_to_one_and_end_as_the_result():
    game = noria_env.game(num_players=3)
    player, states = agents.load("master", game), list(random_positions(game, 1))
    end = states[-1].clone()
    while not end.is_over:
        end.apply(end.legal_actions()[-1])
    chances, is_best = player.chances([*states, end]), np.array(end.scores()) == max(end.scores())
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances[-1] == pytest.approx(is_best / is_best.sum())


@pytest.mark.parametrize("leader", range(3))
def test_a_seat_far_ahead_in_the_last_round_is_nearly_sure_to_win(leader):
    seats = [{"levels": {"research": 8 if seat == leader else 2}} for seat in range(3)]
    table = {"round": 15, "chambers": {"research": {"waiting": 0, "seated": 4}}}
    state = position(num_players=3, rivals=seats[1:], table=table, **seats[0])
    player = agents.load("master", state.game)
    error = 0.08  # of its chances, as the manual gives it
    assert player.chances([state])[0, leader] > 1 - error
    assert player.analyse(state.view(0))[1] == pytest.approx([float(leader == 0)], abs=error)


def test_it_sits_at_other_components_with_one_warning():
    options = {"rounds": [19, 19, 19], "goods_per_kind": 0, "replace_discs": True, "start_resources": 3}
    game = game_with(2, game=options, chambers={"settlement": [0, 10, 20, 30, 40]})
    with pytest.warns(InputWarning, match="other components") as warned:
        player = agents.load("master:1", game)
    assert len(warned) == 1
    assert one_against_many(game, player, agents.load("random", game), 8, 0).win_shares.all()


def test_a_turn_longer_than_a_line_remembers_is_played_in_parts():
    game = game_with(2, paths={"refinement": {"obsidian": [0] * 9, "resources": [90] * 9}})
    table = {"round": 16, "chambers": {"refinement": {"waiting": 0, "seated": 4}}}
    state, player = position("s0=city", game=game, resources={"energy": 90}, table=table), greedy(game)
    assert not player.best_turn(state).is_whole
    while state.seat == 0:
        state.apply(player.act(state.view(0))[0])
    assert state.scores()[0] == 8


def test_a_checkpoint_plays_by_name_and_survives_pickling(tmp_path):
    game = noria_env.game(num_players=2)
    path = shutil.copy(MASTERS / "noria.safetensors", tmp_path)
    players = [agents.load(name, game) for name in ("master:3", f"master:3:{path}")]
    players.append(pickle.loads(pickle.dumps(players[0])))
    view = game.new(0).view(0)
    assert len({float(player.analyse(view)[1][0]) for player in players}) == 1
    assert agents.load(path, game).width == agents.load("master", game).width


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("master:0", "width must be a whole number from 1 to 1000"),
        ("master:wide", "width must be"),
        ("master:", "width must be"),
        ("master:2:", "is not a network"),
        ("master:2:nowhere", "no run folder or checkpoint 'nowhere'"),
    ],
)
def test_a_bad_name_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        agents.load(name, noria_env.game())


def test_a_network_plays_only_at_the_sizes_that_it_was_trained_at(tmp_path):
    game, path = noria_env.game(num_players=2), tmp_path / "small.safetensors"
    save_checkpoint(path, agents.load("master", game).network, game, 0, table_sizes=[2, 3])
    assert agents.load(f"master:7:{path}", noria_env.game(num_players=3)).width == 7
    with pytest.raises(InputError, match="for 2, 3 players, not 4"):
        agents.load(f"master:7:{path}", noria_env.game())


def test_a_network_of_another_shape_is_refused(tmp_path):
    game = noria_env.game()
    save_checkpoint(tmp_path / "odd.safetensors", ValueNetwork({"0.weight": np.zeros((3, 3))}), game, 0)
    with pytest.raises(InputError, match="does not fit the features"):
        agents.load(f"master:1:{tmp_path / 'odd.safetensors'}", game)


def test_a_game_without_hooks_is_refused():
    with pytest.raises(InputError, match="master cannot play wavelength"):
        agents.load("master", wavelength_env.game())
    with pytest.raises(InputError, match="master cannot play wavelength"):
        agents.load("master", noria_env.game()).act(wavelength_env.game().new(0).view(0))


@pytest.mark.parametrize("name", ["master:1", "master"])
def test_every_way_of_asking_gives_one_chance_for_one_position(name):
    game = noria_env.game(num_players=3)
    player = agents.load(name, game)
    states = list(random_positions(game, 4))[::40]
    for state, chances in zip(states, player.chances(states), strict=True):
        np.testing.assert_equal(player.best_turn(state).chances, chances)
        assert player.analyse(state.view(0))[1] == chances[state.seat]


def test_a_last_turn_that_can_win_is_sure_to():
    """The second seat is 8 points behind. Two levels, at 8 points each, take 1 + 2 obsidian and a surcharge of 1."""
    rival = {"wheel": dict.fromkeys(SLOTS) | {"s0": "city+"}, "resources": {"obsidian": 4}}
    state = last_turn("s0=city", levels={"refinement": 1}, rivals=[rival])
    state.apply("end turn")
    assert agents.load("master", state.game).chances([state]).tolist() == [[0, 1]]


@pytest.mark.parametrize("name", ["master:1", "master"])
def test_the_weights_are_soft_and_only_on_legal_actions(name):
    game = noria_env.game()
    batch = Batch(game, 16, seed=0)
    for _ in range(30):
        batch.step(batch.random_actions())
    view = batch.view(seed=0)
    weights, _ = agents.load(name, game).analyse(view)
    assert weights.sum(axis=1) == pytest.approx(1)
    assert not weights[view.action_mask == 0].any()
    assert ((weights > 0.05).sum(axis=1) > 1).sum() >= 4


def test_a_users_policy_takes_the_champions_place_and_width_one_refuses_it(tmp_path):
    game = noria_env.game(num_players=2)
    first = agents.load("champion:1", game).network
    path = tmp_path / "mine.safetensors"
    save_checkpoint(path, first, game, 0)
    player = agents.load(f"master:2:{path}", game)
    np.testing.assert_equal(dict(player.policy.tensors), dict(first.tensors))
    np.testing.assert_equal(player.network.tensors, agents.load("master", game).network.tensors)
    assert one_against_many(game, player, agents.load(path, game), 12, 0).win_shares.sum() >= 10
    with pytest.raises(InputError, match="name a width of 2 or more"):
        agents.load(f"master:1:{path}", game)


def test_a_users_own_module_guides_the_search(tmp_path):
    run = experiments.train("noria", network=own.Net, steps=1, tune={"evaluation.games": 4}, out=tmp_path)
    game = noria_env.game()
    player = agents.load(f"master:2:tests.agents.own:Net:{run}", game)
    state = game.new(0)
    for action in player.best_turn(state).actions:
        state.apply(action)
    assert isinstance(player.policy, ModuleNetwork)
    assert state.seat == 1 or game.action_name(action) == "explore"
