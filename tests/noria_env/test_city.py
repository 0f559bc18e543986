import pytest

from noria_env.rules.words import KINDS, RESOURCES, SLOTS
from tests.noria_env.positions import game_with, own, position
from tests.playing import legal, play

SOLD_OUT = {"market": dict.fromkeys(KINDS, 0)}
ONE_SLOT_FREE = " ".join(f"{slot}=city+" for slot in SLOTS[:-1])


def in_city(**changes):
    return play(position("s0=city", **changes), "use s0")


def on_level(path, *levels):
    return [{"levels": {path: level}} for level in levels]


@pytest.mark.parametrize("level", range(1, 10))
def test_a_level_of_refinement_costs_as_much_obsidian_as_its_number(level):
    start = {"levels": {"refinement": level - 1}}
    assert "refinement" not in legal(in_city(**start, resources={"obsidian": level - 1, "energy": 9}), "invest")
    state = play(in_city(**start, resources={"obsidian": level}), "invest refinement")
    assert (own(state, "levels"), own(state, "resources")) == ({"refinement": level}, {})
    assert "end turn" in legal(state)


def test_settlement_takes_mycelium_and_energy_at_once():
    state = in_city(levels={"settlement": 3}, resources={"mycelium": 5, "energy": 5})
    assert own(play(state, "invest settlement"), "resources") == {"mycelium": 3, "energy": 4}


def test_exploration_takes_any_simple_goods_and_leaves_their_warehouses_empty():
    state = in_city(levels={"exploration": 6}, goods={"sail": 1, "compass": 2, "lamp": 1})
    assert legal(play(state, "invest exploration")) == {"pay sail", "pay compass"}
    assert own(state, "levels") == {"exploration": 7}
    assert legal(play(state, "pay sail")) == {"pay compass"}
    play(state, "pay compass")
    assert own(state, "goods") == {"compass": 1, "lamp": 1}
    assert own(state, "empty_warehouses") == {"sail": 1, "compass": 1}


def test_research_takes_any_complex_goods():
    assert "research" not in legal(in_city(goods={"sail": 3}), "invest")
    state = play(in_city(goods={"sail": 3, "lamp": 1, "piston": 1}), "invest research")
    assert legal(state) == {"pay lamp", "pay piston"}


def test_a_path_ends_at_level_nine():
    assert not legal(in_city(levels={"refinement": 9}, resources={"obsidian": 99}), "invest")


def test_each_rival_strictly_ahead_before_the_move_adds_a_resource_of_choice():
    rivals = on_level("refinement", 1, 2, 9)
    state = in_city(levels={"refinement": 1}, resources={"obsidian": 3, "energy": 4}, rivals=rivals)
    assert legal(play(state, "invest refinement")) == {"pay obsidian", "pay energy"}
    assert legal(play(state, "pay obsidian")) == {"pay energy"}
    assert own(play(state, "pay energy"), "resources") == {"energy": 3}
    assert "end turn" in legal(state)


def test_the_surcharge_must_come_from_what_the_fixed_cost_leaves():
    rivals = on_level("refinement", 5)
    assert not legal(in_city(resources={"obsidian": 1}, rivals=rivals), "invest")
    assert legal(in_city(resources={"obsidian": 2}, rivals=rivals), "invest") == {"refinement"}


def test_goods_are_paid_before_resources():
    state = in_city(goods={"lamp": 2}, resources={"energy": 1}, knowledge=9, rivals=on_level("research", 1))
    assert legal(play(state, "invest research")) == {"pay lamp"}
    assert legal(play(state, "pay lamp")) == {"pay energy"}


@pytest.mark.parametrize(("kind", "price"), list(zip(KINDS, (0, 0, 0, 1, 2, 3, 4), strict=True)))
def test_a_disc_leaves_the_market_at_once_and_costs_its_price_in_any_resources(kind, price):
    state = play(in_city(resources={"energy": 5}), f"buy {kind}")
    assert state.to_dict()["market"][kind] == 5
    play(state, *["pay energy"] * price)
    assert "end turn" in legal(state)
    assert (own(state, "resources"), own(state, "wheel")) == ({"energy": 5 - price}, {"s0": "city"})


def test_a_disc_needs_its_whole_price_and_some_stock():
    state = in_city(resources={"energy": 1, "mycelium": 1}, table={"market": {"city": 0}})
    assert legal(state, "buy") == {*RESOURCES, "journey"}


def test_a_disc_needs_more_empty_slots_than_waiting_discs():
    state = play(position(ONE_SLOT_FREE, resources={"obsidian": 1}), "use s0", "buy energy", "again")
    assert legal(state) == {"invest refinement"}


def test_with_replace_discs_a_bought_disc_may_push_another_out_of_the_game():
    game = game_with(game={"replace_discs": True})
    state = play(position(ONE_SLOT_FREE + " l5=tool", game=game), "use s0", "buy energy", "end turn")
    assert legal(state, "place") == set(SLOTS)
    assert own(play(state, "place l0"), "wheel")["l0"] == "energy"
    assert state.to_dict()["market"]["tool"] == 6


def test_a_city_disc_cannot_be_used_on_the_promise_of_a_trade():
    state = position("s0=city", knowledge=3, table=SOLD_OUT)
    assert not legal(state, "use")
    assert legal(play(state, "trade obsidian", "use s0")) == {"invest refinement"}


def test_one_city_action_invests_or_buys_but_not_both():
    state = play(in_city(resources={"obsidian": 9}), "invest refinement")
    assert legal(state) == {"end turn"}
