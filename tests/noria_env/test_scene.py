import pytest

import noria_env
from tests.noria_env.positions import game_with, position
from tests.playing import edited, play, walk
from tests.records import spots_in, words_in


def moves(state):
    return {move.action: move for move in state.game.scene(state).moves()}


@pytest.mark.parametrize("num_players", [2, 3, 4])
def test_every_legal_move_has_words_of_its_own_and_its_place_in_the_picture(num_players):
    game, drawn = noria_env.game(num_players=num_players), set()
    for state in walk(game.new(num_players), seed=1, heuristic_share=0.8):
        offered = moves(state)
        assert sorted(map(game.action_id, offered)) == state.legal_actions()
        assert state.is_over or game.scene(state).advice()
        if (verbs := frozenset(action.split()[0] for action in offered)) not in drawn:
            drawn.add(verbs)
            for pictures in ([state.to_svg(state.to_move)], game.scene(state).panels(state.to_move)):
                spots = [spot for picture in pictures for spot in spots_in(picture)]
                assert all(spots.count(spot) == 1 for move in offered.values() for spot in move.spots)
            assert {action for action, move in offered.items() if not move.spots} <= {"end turn", "done"}


def test_a_level_costs_its_price_and_a_resource_for_each_rival_ahead():
    ahead = {"levels": {"settlement": 5}}
    own = {"levels": {"settlement": 3}, "resources": {"mycelium": 5, "energy": 1}}
    move = moves(play(position("s0=city", rivals=[ahead, ahead], **own), "use s0"))["invest settlement"]
    assert str(move) == "Climb settlement to level 4, for 2 mycelium + 1 energy + 2 resources of your choice"


def test_the_costs_in_knowledge_double_as_the_rules_say():
    state = play(position("s0=city", knowledge=20), "rotate large")
    assert [moves(state)[action].cost for action in ("rotate middle", "swap s0 s1")] == ["2 knowledge", "4 knowledge"]
    assert moves(play(state, "seat research", "dismiss division"))["seat research"].cost == "2 knowledge"


def test_a_move_that_skips_discs_says_so():
    state = position("s0=energy", knowledge=1)
    assert "skips" in moves(state)["end turn"].effect and "skips" in moves(state)["seat division"].effect
    assert "skips" not in moves(play(state, "use s0"))["end turn"].effect


def test_a_seats_picture_does_not_depend_on_the_stack():
    one = position()
    other = edited(one, island_stack=[8, 7, 6, 5, 4, 3, 2])
    assert one.to_svg(0) == other.to_svg(0) and one.game.scene(one).panels(0) == one.game.scene(other).panels(0)
    assert "Next to explore: tile 8" in words_in(other.to_svg())


def test_the_breakdown_is_level_times_value():
    chambers = {"research": {"seated": 2, "waiting": 0}, "specialization": {"seated": 1, "waiting": 0}}
    state = position(num_players=2, levels={"research": 3, "refinement": 5}, table={"chambers": chambers})
    own = {row[0]: row[1] for row in state.game.scene(state).breakdown()}
    assert (own["Research"], own["Specialization"], own["Total"]) == ("3 \xd7 8 = 24", "5 \xd7 3 = 15", "39")


def test_unusual_components_can_be_drawn():
    tiles = [{"ships": dict.fromkeys(("obsidian", "mycelium", "energy"), 0), "spaces": [[], ["sail"] * 9, [], []]}] * 9
    for in_play in (0, 9):
        game = game_with(game={"rounds": [100] * 3}, islands={"in_play": [in_play] * 3, "tiles": tiles})
        state = position("s0=journey", game=game)
        assert "Round 1 of 100" in words_in(play(state, *["use s0", "explore"] * bool(in_play)).to_svg())


@pytest.mark.parametrize(
    ("seated", "levels", "effect"),
    [
        ({"specialization": 1}, {}, "+3 points now, 3 of them for your highest or lowest level"),
        ({"specialization": 1}, {"research": 1}, "+0 points now"),
        ({"refinement": 2}, {}, "+4 points now"),
        ({"refinement": 1, "division": 2}, {"research": 1, "settlement": 1, "exploration": 1}, "+8 points now, 6 of"),
    ],
)
def test_a_climb_says_by_how_much_the_score_will_change(seated, levels, effect):
    chambers = {name: {"seated": count, "waiting": 0} for name, count in seated.items()}
    state = play(position("s0=city", levels=levels, resources={"obsidian": 1}, table={"chambers": chambers}), "use s0")
    before = state.to_dict()
    assert moves(state)["invest refinement"].effect.startswith(effect) and state.to_dict() == before
    assert play(state.clone(), "invest refinement").scores()[0] - state.scores()[0] == int(effect.split()[0])


def test_an_intrigue_says_what_it_gives_to_each_seat():
    state = position(num_players=3, knowledge=1, levels={"research": 1}, rivals=[{"levels": {"research": 3}}])
    assert "+4 points for you, and +12, +0 for the others" in moves(state)["seat research"].effect


@pytest.mark.parametrize(
    ("wheel", "played", "slot", "warning"),
    [
        ("s0=energy l1=energy", [], "s0", "no other disc can follow, with m0 and m1 empty"),
        ("m1=energy l0=energy", [], "l0", "no other disc can follow, with m0 empty"),
        ("s0=energy m1=energy l0=energy", [], "s0", "l0 cannot follow, with m0 empty"),
        ("s0=energy m1=energy l1=energy", [], "s0", ""),
        ("s0=energy m1=energy l1=energy", ["use s0"], "l1", ""),
        ("s0=energy m0=energy m1=energy l0=energy", [], "l0", ""),
        ("m0=energy l2=energy", [], "m0", ""),
        ("s0=energy", [], "s0", ""),
    ],
)
def test_a_disc_warns_when_an_empty_middle_slot_will_break_the_chain(wheel, played, slot, warning):
    offered = moves(play(position(wheel), *played))
    for move in (offered[f"use {slot}"], offered[f"inspect {slot}"]):
        assert warning in move.effect and move.warns == bool(warning)


def test_terms_prices_and_dismissals_are_told_as_the_components_have_them():
    research = {"complex": [0] * 9, "same_simple": [2] * 9, "mix": [3] * 9, "mix_of": ["mycelium", "energy"]}
    game = game_with(game={"shuffle_prices": True, "dismiss_any_chamber": True}, paths={"research": research})
    held = {"knowledge": 1, "goods": {"sail": 2}, "resources": {"energy": 4}}
    swapped = {"prices": {"city": 4, "journey": 3, "tool": 2, "bonus": 1}}
    state = play(position("s0=city", game=game, table=swapped, **held), "use s0")
    costs = {action: move.cost for action, move in moves(state).items()}
    assert costs["buy city"] == "4 resources of your choice" and "city 4, journey 3" in str(state)
    assert costs["invest research"] == "3 mycelium or energy in any mix + 2 simple goods of one kind"
    assert costs["invest research"] in game.scene(state).picture(0)
    scene = game.scene(play(state, "invest research"))
    assert costs["invest research"] in scene.advice() and [move.label for move in scene.moves()] == ["Pay 2 sail"]
    assert "any chamber" in game.scene(play(state, "pay sail", *["pay energy"] * 3, "seat research")).advice()
