import pytest

from tests.noria_env.positions import game_with, islands, own, position
from tests.playing import legal, play

FREE = [None, None, None]
RECIPES = {
    "propeller": {"obsidian": 1, "energy": 1},
    "sail": {"mycelium": 1, "energy": 1},
    "compass": {"obsidian": 1, "mycelium": 1},
    "lamp": {"energy": 2, "mycelium": 1},
    "piston": {"obsidian": 2, "mycelium": 1},
}
PLENTY = {"obsidian": 9, "mycelium": 9, "energy": 9}


def on_journey(**changes):
    return play(position("s0=journey", **changes), "use s0")


def island(state, index=0):
    return state.to_dict()["islands"][index]


def test_exploring_reveals_the_top_island_and_moves_there():
    state = play(on_journey(table={"island_stack": [7, 0]}), "explore")
    assert (island(state)["id"], state.to_dict()["island_stack"], own(state, "island")) == (7, [0], 0)


@pytest.mark.parametrize(("num_players", "ships"), [(2, [3, 1, 0]), (3, [4, 2, 1]), (4, [5, 3, 2])])
def test_a_new_island_gets_as_many_ships_as_players_plus_its_modifiers(num_players, ships):
    assert list(island(play(on_journey(num_players=num_players), "explore"))["ships"].values()) == ships


def test_a_new_island_never_gets_fewer_than_no_ships():
    game = game_with(islands={"tiles": {0: {"ships": {"energy": -7}}}})
    assert island(play(on_journey(game=game), "explore"))["ships"]["energy"] == 0


def test_a_new_island_gets_only_the_ships_that_are_neither_held_nor_on_islands():
    state = on_journey(ships={"obsidian": 10}, table=islands(FREE, ships=4) | {"island_stack": [1]})
    assert island(play(state, "explore"), 1)["ships"]["obsidian"] == 19 - 10 - 3 - 4


def test_travel_goes_to_any_revealed_island_but_ones_own_even_an_exhausted_one():
    state = on_journey(island=1, table=islands([1, 2, 3], FREE, FREE, ships=0))
    assert legal(state) == {"travel 0", "travel 2"}
    assert legal(play(state, "travel 0")) == {"done"}


def test_travel_costs_a_resource_for_each_rival_there():
    changes = {"rivals": [{"island": 0}, {"island": 0}, {"island": 1}], "table": islands(FREE, FREE)}
    assert legal(on_journey(resources={"energy": 1}, **changes)) == {"travel 1"}
    state = play(on_journey(resources={"energy": 1, "obsidian": 2}, **changes), "travel 0")
    assert (own(state, "island"), legal(state)) == (0, {"pay energy", "pay obsidian"})
    assert "take energy" in legal(play(state, "pay energy", "pay obsidian"))


def test_a_journey_disc_needs_somewhere_to_go():
    assert not legal(position("s0=journey", island=0, rivals=[{"island": 1}], table=islands(FREE, FREE)), "use")


def test_an_island_offers_its_ships_its_free_spaces_and_nothing_at_all():
    state = play(on_journey(num_players=2), "explore")
    assert legal(state) == {"take obsidian", "take mycelium", "build 0", "build 1", "build 2", "done"}
    assert legal(play(on_journey(table=islands([None, 2, None])), "travel 0"), "build") == {"0", "2"}


def test_taking_a_ship_ends_the_journey():
    state = play(on_journey(table=islands(FREE, ships=2)), "travel 0", "take energy")
    assert (own(state, "ships")["energy"], island(state)["ships"]["energy"], legal(state)) == (2, 1, {"end turn"})


@pytest.mark.parametrize(("space", "warehouses"), [(0, {"propeller": 2}), (2, {"compass": 1, "piston": 1})])
def test_a_factory_takes_its_space_and_brings_its_empty_warehouses(space, warehouses):
    state = play(on_journey(), "explore", f"build {space}")
    assert (own(state, "empty_warehouses"), own(state, "factories_built")) == (warehouses, 1)
    assert island(state)["factories"] == [0 if other == space else None for other in range(3)]
    assert legal(state) == {"end turn"}


def test_a_player_has_seven_factories():
    assert legal(play(on_journey(factories_built=6), "explore"), "build")
    assert not legal(play(on_journey(factories_built=7), "explore"), "build")


def test_a_tool_upgrades_one_plain_disc_in_the_inactive_half():
    state = play(position("s0=tool s1=bonus m0=city m2=tool m3=city+ l5=energy"), "use s0")
    assert legal(state) == {"upgrade s1", "upgrade m2", "upgrade l5"}
    assert own(play(state, "upgrade m2"), "wheel")["m2"] == "tool+"
    assert not legal(state, "upgrade")


def test_a_tool_upgrades_a_disc_used_earlier_but_not_one_inspected_nor_itself():
    state = play(position("s0=energy m0=obsidian l0=tool"), "use s0", "inspect m0", "use l0")
    assert legal(state) == {"upgrade s0"}


def test_a_tool_repeated_by_a_bonus_disc_may_upgrade_the_tool_but_not_the_bonus_disc():
    state = play(position("s0=tool s1=city m0=bonus"), "use s0", "upgrade s1", "use m0", "repeat tool")
    assert legal(state) == {"upgrade s0"}


def test_a_tool_needs_something_to_upgrade_or_to_produce():
    assert legal(position("s0=tool m0=energy s1=city+", resources=PLENTY), "use") == {"m0"}


@pytest.mark.parametrize("good", RECIPES)
def test_producing_pays_the_recipe_and_fills_a_warehouse(good):
    state = play(position("s0=tool", resources=RECIPES[good], empty_warehouses={good: 2}), "use s0", f"produce {good}")
    assert (own(state, "resources"), own(state, "goods"), own(state, "empty_warehouses")) == ({}, {good: 1}, {good: 1})
    assert legal(state) == {"done"}


def test_producing_needs_the_whole_recipe_and_an_empty_warehouse():
    stock = {"resources": {"mycelium": 1, "energy": 1, "obsidian": 1}, "goods": {"compass": 1}}
    state = play(position("s0=tool", **stock, empty_warehouses={"sail": 1, "lamp": 1}), "use s0")
    assert legal(state) == {"produce sail"}


def test_one_tool_action_makes_one_good_of_each_kind_and_upgrades_nothing():
    state = position("s0=tool+ s1=city", resources=PLENTY, empty_warehouses={"sail": 2, "lamp": 1})
    assert legal(play(state, "use s0", "produce sail")) == {"produce lamp", "done"}
    assert legal(play(state, "done", "again")) == {"produce sail", "produce lamp", "upgrade s1"}


@pytest.mark.parametrize(("cap", "made"), [(2, 2), (0, 5)])
def test_goods_per_kind_caps_each_kind_and_zero_is_no_limit(cap, made):
    game = game_with(game={"goods_per_kind": cap})
    state = position("s0=tool", game=game, resources=PLENTY, empty_warehouses={"sail": 5})
    assert legal(play(state, "use s0", *["produce sail"] * made)) == {"done"}
