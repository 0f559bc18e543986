"""The options of a components file for costs with terms, production, prices and dismissals."""

import collections
import functools
import itertools
import random

import pytest

import noria_env
from agents import load
from noria_env.rules import words
from tabletop import InputError
from tests.noria_env.positions import game_with, own, position
from tests.playing import check_a_restored_state_plays_on_alike, edited, fuzz_from_dict, legal, play, seen, walk
from tests.playthroughs import COMPONENTS

SWITCHES = ("several_of_one_good", "shuffle_prices", "dismiss_any_chamber")
GREEN = ["mycelium", "energy"]


def costing(**first_level):
    """A game whose first level of research costs only this."""
    path = {key: cost if key == "mix_of" else [cost] + [0] * 8 for key, cost in ({"complex": 0} | first_level).items()}
    return game_with(paths={"research": path})


def in_city(game, **held):
    return play(position("s0=city", game=game, **held), "use s0")


@functools.cache
def everything():
    paths = {
        "settlement": {"mycelium": [0] * 9, "energy": [0] * 9, "mix": [2] * 9, "mix_of": GREEN},
        "exploration": {"simple": [0] * 9, "same_simple": [1, 2] * 4 + [3]},
        "research": {"complex": [0] * 9, "same_resource": [2] * 9, "mix": [1] * 9, "mix_of": ["energy"]},
    }
    return game_with(2, game=dict.fromkeys(SWITCHES, True) | {"rounds": [8] * 3, "start_resources": 9}, paths=paths)


def test_files_of_the_first_release_keep_their_fingerprints():
    assert noria_env.game().fingerprint == "8b7cf892c22afe52"
    assert noria_env.game(num_players=3, components=COMPONENTS).fingerprint == "1d981c305a84fb9e"


def test_each_option_changes_the_fingerprint():
    games = [game_with(game={key: True}) for key in SWITCHES] + [noria_env.game()]
    games += [costing(**{key: 2}) for key in ("resources", "same_resource", "simple", "same_simple")]
    games += [costing(mix=2, mix_of=kinds) for kinds in (GREEN, ["energy"])]
    assert len({game.fingerprint for game in games}) == len(games)


@pytest.mark.parametrize(
    ("key", "stock", "one", "other"),
    [
        ("same_resource", "resources", "energy", "obsidian"),
        ("same_simple", "goods", "sail", "compass"),
        ("same_complex", "goods", "lamp", "piston"),
    ],
)
def test_several_of_one_kind_are_paid_at_once_and_cannot_be_mixed(key, stock, one, other):
    game = costing(**{key: 3})
    state = in_city(game, **{stock: {one: 2, other: 2}})
    assert "research" not in legal(state, "invest")
    assert seen(state, 0)["shortfall.research"] == 1 / 2  # one item short
    state = play(in_city(game, **{stock: {one: 4, other: 2}}), "invest research")
    assert legal(state) == {f"pay {one}"}
    play(state, f"pay {one}")
    assert (own(state, stock), own(state, "levels")) == ({one: 1, other: 2}, {"research": 1})
    assert own(state, "empty_warehouses") == ({one: 3} if stock == "goods" else {})
    assert "end turn" in legal(state)


def test_a_mix_takes_only_its_resources_and_the_surcharge_takes_any():
    game, ahead = costing(mix=2, mix_of=GREEN), [{"levels": {"research": 1}}]
    assert "research" not in legal(in_city(game, resources={"obsidian": 9, "energy": 1}), "invest")
    state = play(in_city(game, resources=dict.fromkeys(words.RESOURCES, 2), rivals=ahead), "invest research")
    assert legal(state, "pay") == set(GREEN)
    assert legal(play(state, "pay energy"), "pay") == set(GREEN)
    assert legal(play(state, "pay mycelium"), "pay") == set(words.RESOURCES)
    assert own(play(state, "pay obsidian"), "resources") == dict.fromkeys(words.RESOURCES, 1)


def endings(state):
    """The resources left by every way of paying."""
    if not legal(state, "pay"):
        assert "end turn" in legal(state)
        return {tuple(state.to_dict()["players"][0]["resources"].values())}
    return set().union(*(endings(play(state.clone(), move)) for move in legal(state)))


def test_every_way_to_meet_several_terms_is_offered_and_no_other():
    game = costing(energy=1, same_resource=2, mix=1, mix_of=GREEN, resources=1)
    ways = [[2, same, same, mixed, free] for same in range(3) for mixed in (1, 2) for free in range(3)]
    for held in random.Random(0).sample(list(itertools.product(range(5), repeat=3)), 40):
        left = {tuple(count - way.count(kind) for kind, count in enumerate(held)) for way in ways}
        state = in_city(game, resources=dict(zip(words.RESOURCES, held, strict=True)))
        offered = endings(play(state, "invest research")) if "research" in legal(state, "invest") else set()
        assert offered == {counts for counts in left if min(counts) >= 0}, held


@pytest.mark.parametrize("half", [{"mix": 2}, {"mix_of": GREEN}])
def test_a_mix_needs_its_counts_and_its_resources(half):
    with pytest.raises(InputError, match=r"paths\.research needs both mix, .* and mix_of"):
        costing(**half)


def test_a_tool_action_makes_several_of_one_good_or_else_one_of_each():
    held = {"resources": dict.fromkeys(words.RESOURCES, 9), "empty_warehouses": {"sail": 4, "lamp": 2, "piston": 1}}
    state = position("s0=tool", game=game_with(game={"several_of_one_good": True}), **held)
    assert legal(play(state, "use s0", "produce sail"), "produce") == {"sail", "lamp", "piston"}
    assert legal(play(state.clone(), "produce lamp"), "produce") == {"piston"}
    assert legal(play(state, "produce sail", "produce sail"), "produce") == {"sail"}
    assert own(play(state, "done"), "goods") == {"sail": 3}


def test_the_paid_discs_take_their_prices_in_every_order_alike():
    game = game_with(game={"shuffle_prices": True})
    orders = collections.Counter(tuple(game.new(seed).record.prices.tolist()) for seed in range(2400))
    assert set(orders) == {(0, 0, 0, *order) for order in itertools.permutations((1, 2, 3, 4))}
    assert 60 < min(orders.values()) <= max(orders.values()) < 140  # 100, within four standard deviations


def test_a_shuffled_price_is_paid_observed_and_stored():
    printed = position("s0=city", game=game_with(game={"shuffle_prices": True}), resources={"energy": 1})
    state = edited(printed, prices={"city": 4, "journey": 3, "tool": 2, "bonus": 1})
    assert seen(state, 1)["market.city"] == pytest.approx(6.8 / 9.8)  # six in stock, and 4 / (4 + 1)
    assert state.resample(1, 0).to_dict()["prices"] == state.to_dict()["prices"]
    assert legal(play(state, "use s0"), "buy") == {*words.RESOURCES, "bonus"}
    assert own(play(state, "buy bonus", "pay energy"), "resources") == {}
    for wrong in ({"city": 2, "tool": 2}, {"energy": state.to_dict()["prices"]["city"], "city": 0}):
        with pytest.raises(InputError, match="prices must be those of the components"):
            edited(state, prices=wrong)


def test_a_politician_of_the_chamber_just_seated_may_be_dismissed():
    game = game_with(game={"dismiss_any_chamber": True})
    assert legal(play(position(game=game, knowledge=1), "seat research"), "dismiss") == set(words.CHAMBERS)
    chambers = {name: {"waiting": 3 * (name == "research")} for name in words.CHAMBERS}
    state = play(position(game=game, knowledge=3, table={"chambers": chambers}), "seat research")
    assert legal(state) == {"dismiss research"}
    assert legal(play(state, "dismiss research", "seat research")) == {"end turn"}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"this_turn": {"owed_as_mix": 2}}, "than it owes in all"),
        ({"this_turn": {"mix_of": []}}, "mix_of must be a list of 1 to 3"),
        ({"this_turn": {"mix_of": ["mycelium"]}}, "than is held"),
    ],
)
def test_stored_terms_that_cannot_be_met_are_refused(changes, cause):
    state = play(in_city(everything(), resources={"energy": 1, "obsidian": 5}), "invest research")
    with pytest.raises(InputError, match=cause):
        edited(state, **changes)


def test_states_with_every_option_are_stored_whole():
    paying = [state.clone() for state in walk(everything().new(0), 0, 0.9) if any(state.record.turn.terms.tobytes())]
    assert paying
    for state in paying:
        check_a_restored_state_plays_on_alike(state, 0)
    may_differ = {".players.score", ".random_stream", ".this_turn.spent", ".this_turn.used", ".this_turn.mix_of"}
    assert fuzz_from_dict(everything(), 60, numbers=(0, 1, 2, 3), may_differ=may_differ)


@pytest.mark.parametrize("name", ["heuristic", "mcts:8"])
def test_the_bots_beat_random_play_with_every_option(name):
    players, state = [load(one, everything()) for one in (name, "random")], everything().new(1)
    for step in itertools.takewhile(lambda _: not state.is_over, itertools.count()):
        state.apply(players[state.to_move].act(state.view(step))[0])
    assert state.scores()[0] > state.scores()[1]
