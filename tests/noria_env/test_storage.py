import json

import pytest

import noria_env
from tabletop import InputError
from tests.noria_env.positions import game_with, islands, own, position
from tests.playing import edited, fuzz_from_dict, legal, play
from tests.playthroughs import COMPONENTS, TESTS

FREE = [None, None, None]
FIXED_KEYS = {"round", "to_move", "players", "chambers", "market", "islands", "island_stack"}
PLAYER_KEYS = {"knowledge", "resources", "ships", "goods", "empty_warehouses", "factories_built", "island", "levels"}


def test_a_version_one_state_opens_in_the_middle_of_a_payment():
    data = json.loads((TESTS / "samples" / "noria-state-v1.json").read_text(encoding="utf-8"))
    state = noria_env.game(num_players=2).from_dict(data)
    assert legal(state) == {"pay obsidian", "pay energy"}
    assert own(play(state, "pay energy", "end turn", "place m1"), "wheel")["m1"] == "journey"


def test_the_fixed_keys_are_enough_and_start_a_turn():
    data = position("s0=energy").to_dict()
    assert set(data["players"][0]) == PLAYER_KEYS | {"wheel", "score"}
    state = noria_env.game().from_dict({key: data[key] for key in FIXED_KEYS})
    assert legal(state) == {"use s0", "inspect s0", "end turn"}


def test_a_stored_score_is_ignored():
    assert own(position(score=500), "score") == 0


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"round": 15}, "round must be a whole number from 1 to 14"),
        ({"to_move": 4}, "to_move must be a whole number from 0 to 3"),
        ({"to_move": None}, "must be null when, and only when"),
        ({"players": []}, "players must be a list of 4 items"),
        ({"players": {1: {"knowledge": -1}}}, r"players\[1\].knowledge must be"),
        ({"players": {1: {"knowledge": 2**32}}}, "from 0 to 100000000"),
        ({"players": {0: {"levels": {"research": 10}}}}, "levels.research must be"),
        ({"players": {0: {"factories_built": 8}}}, "from 0 to 7"),
        ({"players": {0: {"island": 1}}}, "island must be"),
        ({"players": {0: {"wheel": {"s0": "tool++"}}}}, r"did you mean 'tool\+'"),
        ({"players": {0: {"resources": {"enrgy": 1}}}}, "did you mean 'energy'"),
        ({"players": {0: {"ships": {"energy": 16}}}}, "20 energy ships, and the supply is 19"),
        ({"chambers": {"research": {"seated": 1}}}, "more than 4 politicians"),
        ({"market": {"city": 7}}, "market.city must be"),
        ({"island_stack": [0]}, "repeats island 0"),
        ({"island_stack": [9]}, "from 0 to 8"),
        ({"island_stack": list(range(1, 8))}, "only 7 are in play"),
        ({"islands": {0: {"factories": [4, None, None]}}}, r"factories\[0\] must be"),
        ({"islands": {0: {"factories": [None]}}}, "a list of 3 items"),
        ({"stage": "actions", "this_turn": {"spent": ["m0", "l2"]}}, "not discs on one chain"),
        ({"stage": "actions", "this_turn": {"spent": ["s0", "l2"]}}, "cannot be joined"),
        ({"stage": "actions", "this_turn": {"waiting_discs": ["city"]}}, "could have bought"),
        ({"stage": "island", "this_turn": {"spent": ["s0"], "used": ["s0"], "in_use": "s0"}}, "on no island"),
        ({"this_turn": {"owed": {"resources": 1}}}, "cannot have owed"),
        ({"format_version": 2}, "format version 2 is unknown"),
        ({"rond": 2}, "did you mean 'round'"),
    ],
)
def test_a_position_that_the_rules_cannot_hold_is_refused_with_its_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        edited(position("s0=journey m0=city l2=tool", table=islands(FREE)), **changes)


def test_a_debt_that_cannot_be_paid_is_refused():
    state = play(position("s0=city", resources={"energy": 2}), "use s0", "buy journey")
    with pytest.raises(InputError, match="more is owed than is held"):
        edited(state, players={0: {"resources": {"energy": 1}}})


def test_a_state_of_other_components_is_refused():
    with pytest.raises(InputError, match="another game, deck or set of components"):
        game_with(game={"start_knowledge": 2}).from_dict(position().to_dict())


def test_a_damaged_state_is_refused_or_read_exactly_and_plays_to_the_end():
    game = noria_env.game(num_players=3, components=COMPONENTS)
    may_differ = {".players.score", ".random_stream", ".this_turn.spent", ".this_turn.used"}
    assert 40 < fuzz_from_dict(game, 300, numbers=(0, 1, 3, 4, 9, 28, 1000), may_differ=may_differ) < 240
