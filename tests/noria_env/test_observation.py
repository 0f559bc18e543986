import numpy as np
import pytest

import noria_env
from noria_env.rules.words import GOODS, KINDS, PATHS, RESOURCES, SLOTS
from tests.noria_env.positions import islands, position
from tests.playing import check_seat_cannot_tell, edited, play, seen, walk

FREE = [None, None, None]


def test_no_seat_can_tell_what_the_island_stack_holds():
    compared = 0
    for step, state in enumerate(walk(noria_env.game(num_players=3).new(1), 1)):
        data = state.to_dict() if step < 150 and step % 5 == 0 else {}
        if stack := data.get("island_stack"):
            unseen = sorted(set(range(9)) - {island["id"] for island in data["islands"]} - {stack[0]})
            other = edited(state, island_stack=unseen[: len(stack)], random_stream="abc")
            check_seat_cannot_tell(state, other, step % 3)
            assert state.describe(0) == other.describe(0) and str(state) != str(other)
            compared += 1
    assert compared > 10


def test_resampling_redraws_the_stack_from_the_unseen_islands_and_nothing_else():
    state = position(table=islands(FREE, FREE) | {"island_stack": [2, 3, 4]})
    samples = [state.resample(0, seed).to_dict() for seed in range(70)]
    assert {sample["island_stack"][0] for sample in samples} == set(range(2, 9))
    for sample in samples:
        assert len(set(sample["island_stack"]) - {0, 1}) == 3
        assert {key for key, value in state.to_dict().items() if sample[key] != value} <= {
            "island_stack",
            "random_stream",
        }


def test_seats_are_counted_on_from_the_observers_own():
    state = position(num_players=3, knowledge=3, rivals=[{"knowledge": 9}, {"knowledge": 1}])
    entries = seen(state, 1)
    places = ("self", "next", "second", "third")
    assert [entries[f"players.{place}.knowledge"] for place in places] == [9 / 12, 1 / 4, 3 / 6, 0]
    assert [entries[f"players.{place}.to_move"] for place in places] == [0, 0, 1, 0]
    assert [entries[f"seat.{seat}"] for seat in range(4)] == [0, 1, 0, 0]


def test_entries_mean_what_their_names_say():
    stock = {"resources": {"obsidian": 1}, "levels": {"refinement": 3}, "rivals": [{"levels": {"refinement": 9}}]}
    entries = seen(play(position("s0=city+ m3=tool", **stock, table={"round": 7}), "use s0", "buy city"), 0)
    flags = ("wheel.s0.city", "wheel.s0.upgraded", "wheel.m3.tool", "stage.pay", "turn.in_use.s0", "turn.may_go_again")
    expected = dict.fromkeys(flags, 1) | {
        "progress": 7 / 14,
        "turn.next_waiting.city": 1,
        "turn.owed.resources": 1 / 2,
        "wheel.m0.upgraded": 0,
        "discs.next_turn.tool": 1 / 2,
        "discs.active.tool": 0,
        "market.city": 5 / 8,
        "players.self.levels.refinement": 3 / 9,
        "shortfall.refinement": 4 / 5,  # 3 obsidian, and 1 for the rival ahead
        "surcharge.refinement": 1 / 3,
        "chambers.refinement.lead": -6 / 8,
        "islands_hidden": 7 / 9,
    }
    assert {name: entries[name] for name in expected} == pytest.approx(expected)


def public_changes():
    for seat in range(3):
        own = [{"knowledge": 200}, {"knowledge": 201}, {"factories_built": 1}, {"island": 0}, {"island": 1}]
        for key, names in (("resources", RESOURCES), ("ships", RESOURCES), ("levels", PATHS)):
            own += [{key: {name: 2}} for name in names]
        own += [{key: {good: 1}} for key in ("goods", "empty_warehouses") for good in GOODS]
        own += [{"wheel": {slot: "bonus"}} for slot in SLOTS] + [{"wheel": {"s0": f"{kind}+"}} for kind in KINDS]
        yield from ({"players": {seat: change}} for change in own)
        yield {"islands": {1: {"factories": {2: seat}}}}
    yield from ({"market": {kind: 0}} for kind in KINDS)
    yield from ({"chambers": {"division": {"waiting": 3, "seated": seated}}} for seated in (0, 1))
    yield from ({"islands": {0: change}} for change in ({"id": 8}, {"ships": {"energy": 0}}))
    yield from ({"round": 2}, {"to_move": 1}, {"island_stack": [5]}, {"stage": "actions"}, {})
    yield {"this_turn": {"influences": 1}}


def test_every_public_fact_shows_in_the_observation():
    start = position(num_players=3, table=islands(FREE, FREE))
    observations = [edited(start, **change).observe(1) for change in public_changes()]
    assert len(np.unique(observations, axis=0)) == len(observations)


def test_a_hoard_stays_within_the_bounds():
    hoard = 10**8
    state = position(knowledge=hoard, resources=dict.fromkeys(RESOURCES, hoard), goods=dict.fromkeys(GOODS, hoard))
    space = noria_env.env().observation_space("player_0")["observation"]
    assert all(space.contains(state.observe(seat)) for seat in range(4))
