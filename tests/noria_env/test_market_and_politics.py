import pytest

from noria_env.rules.words import CHAMBERS
from tests.noria_env.positions import game_with, knowledge, own, position
from tests.playing import legal, play

INTRIGUE = ("seat research", "dismiss division")


def waiting(**counts):
    return {"chambers": {name: {"waiting": counts.get(name, 0)} for name in CHAMBERS}}


@pytest.mark.parametrize(("good", "price"), [("propeller", 2), ("sail", 2), ("compass", 2), ("lamp", 3), ("piston", 3)])
def test_a_simple_good_sells_for_two_knowledge_and_a_complex_one_for_three(good, price):
    state = position(goods={good: 1})
    assert legal(state, "sell") == {good}
    play(state, f"sell {good}")
    assert (knowledge(state), own(state, "goods"), own(state, "empty_warehouses")) == (price, {}, {good: 1})


def test_a_resource_costs_three_knowledge():
    state = play(position(knowledge=8), "trade energy", "trade mycelium")
    assert (knowledge(state), own(state, "resources")) == (2, {"mycelium": 1, "energy": 1})
    assert not legal(state, "trade")


@pytest.mark.parametrize(
    "moves",
    [
        ("use m0", "buy city", "pay energy"),
        ("use m1", "explore", "done"),
        ("use l0", "produce sail", "done"),
        ("use l2", "repeat energy"),
    ],
)
def test_the_black_market_is_shut_while_an_action_is_half_done(moves):
    stock = {"knowledge": 9, "goods": {"lamp": 1}, "resources": {"mycelium": 1}, "empty_warehouses": {"sail": 1}}
    state = play(position("s0=energy m0=city m1=journey l0=tool l2=bonus", **stock), "use s0")
    for move in moves:
        play(state, move)
        assert bool(legal(state, "sell")) == bool(legal(state, "trade")) == (move == moves[-1])


def test_an_intrigue_seats_one_politician_and_must_dismiss_one_of_another_chamber():
    state = play(position(knowledge=9, table=waiting(research=4, division=1, settlement=2)), "seat research")
    assert legal(state) == {"dismiss division", "dismiss settlement"}
    chambers = play(state, "dismiss division").to_dict()["chambers"]
    assert (chambers["research"], chambers["division"]) == ({"waiting": 3, "seated": 1}, {"waiting": 0, "seated": 0})
    assert legal(state, "seat") == {"research", "settlement"}


def test_the_dismissal_is_skipped_only_when_no_other_chamber_has_anyone_waiting():
    state = play(position(knowledge=3, table=waiting(research=2)), "seat research")
    assert legal(state) == {"seat research", "end turn"}


def test_the_third_intrigue_of_a_turn_costs_four():
    state = play(position(knowledge=7), *INTRIGUE, *INTRIGUE)
    assert knowledge(state) == 4
    assert knowledge(play(state, "seat research")) == 0


def test_an_intrigue_needs_its_knowledge_and_the_cost_starts_afresh_each_turn():
    state = play(position(knowledge=2, num_players=2), *INTRIGUE)
    assert legal(state) == {"end turn"}
    assert knowledge(play(state, "end turn", "end turn", "seat research")) == 0


def test_influence_does_not_raise_the_cost_of_an_intrigue():
    assert knowledge(play(position(knowledge=4), "rotate large", "rotate large", "seat research")) == 0


@pytest.mark.parametrize(("number", "base"), [(1, 1), (2, 3), (3, 5), (14, 5)])
def test_the_intrigue_base_goes_by_round_and_its_last_entry_repeats(number, base):
    state = position(game=game_with(game={"intrigue_base": [1, 3, 5]}), knowledge=20, table={"round": number})
    assert knowledge(play(state, *INTRIGUE, *INTRIGUE)) == 20 - 3 * base


def test_politics_closes_the_discs_and_the_black_market():
    state = play(position("s0=energy", knowledge=9, goods={"sail": 1}), *INTRIGUE)
    assert {move.split()[0] for move in legal(state)} == {"seat", "end"}


def test_this_turns_income_comes_too_late_for_politics():
    assert legal(position(factories_built=7)) == {"end turn"}
