"""Influence, chains, inspection, second actions and the bonus disc."""

import itertools

import pytest

from tests.noria_env.positions import knowledge, own, position
from tests.playing import legal, play

ACTIVE = ("s0", "m0", "m1", "l0", "l1", "l2")
CHAINS = ({"s0", "m0", "l0"}, {"s0", "m0", "l1"}, {"s0", "m1", "l1"}, {"s0", "m1", "l2"})
FULL = " ".join(f"{slot}=energy" for slot in ACTIVE)


def test_rotating_moves_the_discs_of_one_ring_one_step_on():
    state = position("s0=city m0=tool m3=bonus l2=energy l5=journey", knowledge=3)
    play(state, "rotate middle")
    assert own(state, "wheel") == {"s0": "city", "m1": "tool", "m0": "bonus", "l2": "energy", "l5": "journey"}
    play(state, "rotate large")
    assert own(state, "wheel") == {"s0": "city", "m1": "tool", "m0": "bonus", "l3": "energy", "l0": "journey"}


def test_a_swap_exchanges_two_discs_or_moves_one_to_an_empty_slot():
    state = play(position("s1=city l3=tool+", knowledge=6), "swap s1 l3", "swap m0 l3")
    assert own(state, "wheel") == {"s1": "tool+", "m0": "city"}


def test_only_slots_that_differ_can_be_swapped():
    swaps = legal(position("s0=tool s1=tool m0=tool+", knowledge=2), "swap")
    assert "s0 m0" in swaps and not {"s0 s1", "l0 l1"} & swaps
    assert len(swaps) == 2 + 3 * 9


def test_each_influence_action_doubles_the_cost_of_the_next_of_either_kind():
    state = position("s0=city", knowledge=30)
    for move, left in (("rotate large", 29), ("swap s0 s1", 25), ("rotate middle", 21), ("swap s0 s1", 5)):
        assert knowledge(play(state, move)) == left
    assert not legal(state, "rotate") and not legal(state, "swap")


@pytest.mark.parametrize(("num_players", "late_round"), [(2, 11), (3, 10), (4, 9)])
def test_influence_costs_one_more_from_the_late_round_on(num_players, late_round):
    for number, rotation, swap in ((late_round - 1, 1, 2), (late_round, 2, 3), (late_round + 1, 2, 3)):
        state = position("s0=city", knowledge=20, num_players=num_players, table={"round": number})
        assert knowledge(play(state.clone(), "rotate large", "swap s0 s1")) == 20 - rotation - 2 * swap
        assert knowledge(play(state, "swap s0 s1")) == 20 - swap


@pytest.mark.parametrize(("held", "verbs"), [(0, set()), (1, {"rotate"}), (2, {"rotate", "swap"})])
def test_influence_needs_its_knowledge(held, verbs):
    assert {verb for verb in ("rotate", "swap") if legal(position("s0=city", knowledge=held), verb)} == verbs


def test_the_cost_of_influence_starts_afresh_each_turn():
    state = play(position(knowledge=4, num_players=2), "rotate large", "rotate large", "end turn", "end turn")
    assert knowledge(play(state, "rotate large")) == 0


@pytest.mark.parametrize("move", ["use s0", "inspect s0", "sell sail", "trade energy", "seat research"])
def test_an_action_of_a_later_phase_closes_influence(move):
    state = play(position("s0=energy", knowledge=20, goods={"sail": 1}), move)
    assert not legal(state, "rotate") and not legal(state, "swap")


def test_only_discs_in_the_active_half_can_be_used_or_inspected():
    state = position("s1=energy m0=energy m2=energy m3=energy l2=energy l3=energy l4=energy l5=energy")
    assert legal(state, "use") == legal(state, "inspect") == {"m0", "l2"}


@pytest.mark.parametrize("verb", ["use", "inspect"])
def test_the_slots_spent_lie_on_one_chain_in_any_order(verb):
    for chain in CHAINS:
        for order in itertools.permutations(sorted(chain)):
            state, spent = position(FULL), set()
            for slot in order:
                spent.add(slot)
                still_open = set().union(*(other for other in CHAINS if spent <= other)) - spent
                assert legal(play(state, f"{verb} {slot}"), "use") == legal(state, "inspect") == still_open


@pytest.mark.parametrize(
    ("wheel", "joined"),
    [("", set()), ("m0=city", {"l0", "l1"}), ("m1=city", {"l1", "l2"}), ("m0=city m1=city", {"l0", "l1", "l2"})],
)
def test_small_and_large_join_only_through_a_disc_in_the_middle(wheel, joined):
    state = position(f"s0=energy l0=energy l1=energy l2=energy {wheel}")
    assert legal(play(state.clone(), "use s0"), "use") - {"m0", "m1"} == joined
    for large in ("l0", "l1", "l2"):
        assert ("s0" in legal(play(state.clone(), f"use {large}"), "use")) == (large in joined)


def test_a_turn_cannot_go_on_while_only_small_and_large_are_spent():
    state = play(position(FULL, knowledge=3), "use s0", "inspect l0")
    assert {move for move in legal(state) if not move.startswith("trade")} == {"use m0", "inspect m0"}
    assert {"end turn", "seat research"} <= legal(play(state, "inspect m0"))


def test_a_resource_disc_gives_one_for_each_ship_of_its_kind():
    state = position("m0=mycelium", ships={"mycelium": 3, "energy": 5}, resources={"mycelium": 126})
    assert own(play(state, "use m0"), "resources") == {"mycelium": 129}


def test_inspecting_gives_one_knowledge_even_for_a_disc_that_could_not_be_used():
    state = position("s0=bonus+")
    assert legal(state) == {"inspect s0", "end turn"}
    assert (knowledge(play(state, "inspect s0")), legal(state, "again")) == (1, set())


def test_the_engine_asks_even_when_only_one_action_is_legal():
    state = position()
    assert (legal(state), state.to_move) == ({"end turn"}, 0)


def test_only_an_upgraded_disc_acts_again():
    assert "again" not in legal(play(position("s0=energy"), "use s0"))
    state = play(position("s0=energy+"), "use s0", "again")
    assert own(state, "resources") == {"energy": 2} and "again" not in legal(state)


def test_there_is_one_second_action_a_turn_in_all():
    state = play(position("s0=energy+ m0=obsidian+ l0=bonus+"), "use s0", "again", "use m0")
    assert "again" not in legal(state)
    assert "again" not in legal(play(state, "use l0", "repeat energy"))


def test_a_second_action_that_was_not_taken_is_open_to_a_later_disc():
    state = play(position("s0=energy+ m0=obsidian+"), "use s0", "use m0", "again")
    assert own(state, "resources") == {"energy": 1, "obsidian": 2}


@pytest.mark.parametrize(
    ("moves", "is_kept"),
    [
        (["use m0"], False),
        (["inspect m0"], False),
        (["seat research", "dismiss division"], False),
        (["sell sail"], True),
        (["trade obsidian"], True),
    ],
)
def test_only_the_black_market_keeps_a_second_action_open(moves, is_kept):
    state = play(position("s0=energy+ m0=obsidian", knowledge=3, goods={"sail": 1}), "use s0", *moves)
    assert ("again" in legal(state)) == is_kept


def test_a_second_action_must_be_one_that_can_be_completed():
    state = play(position("s0=tool+ s1=city"), "use s0", "upgrade s1")
    assert "again" not in legal(state)


def test_a_disc_upgraded_after_its_use_has_no_second_action():
    state = play(position("s0=energy m0=tool"), "use s0", "use m0", "upgrade s0")
    assert own(state, "wheel")["s0"] == "energy+" and "again" not in legal(state)


def test_a_bonus_disc_repeats_a_kind_that_was_used_and_not_one_inspected():
    state = play(position("s0=energy m0=obsidian l0=bonus"), "use s0", "inspect m0", "use l0")
    assert legal(state) == {"repeat energy"}
    assert own(play(state, "repeat energy"), "resources") == {"energy": 2}


def test_a_bonus_disc_does_not_repeat_a_bonus_disc():
    state = play(position("s0=energy m0=bonus l0=bonus"), "use s0", "use m0", "repeat energy", "use l0")
    assert legal(state) == {"repeat energy"}


def test_a_bonus_disc_repeats_one_action_of_an_upgraded_disc():
    state = play(position("s0=energy+ m0=bonus"), "use s0", "use m0", "repeat energy")
    assert own(state, "resources") == {"energy": 2} and "again" not in legal(state)


def test_an_upgraded_bonus_disc_repeats_twice_with_fresh_choices():
    state = play(position("s0=energy m0=city l0=bonus+"), "use s0", "use m0", "buy obsidian", "use l0")
    play(state, "repeat energy", "again")
    assert legal(state) == {"repeat energy", "repeat city"}
    assert "buy journey" in legal(play(state, "repeat city"))


def test_a_bonus_disc_repeats_only_what_can_be_completed():
    table = {"island_stack": [0]}
    state = play(position("s0=journey m0=energy l0=bonus", table=table), "use s0", "explore", "done")
    assert "use l0" not in legal(play(state.clone(), "inspect m0"))
    assert legal(play(state, "use m0", "use l0")) == {"repeat energy"}
