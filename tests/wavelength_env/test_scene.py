import pytest

import wavelength_env
from tabletop import InputError
from tabletop.display.scene import ONLOOKER
from tests.playing import edited, play
from tests.records import MARKUP, deck_of_markup, spots_in, words_in


def scene_after(*moves, people=(), **options):
    state = play(wavelength_env.game(**options).new(0), *moves)
    scene = state.game.scene(state)
    scene.people = frozenset(people)
    return scene


@pytest.mark.parametrize("seat", [1, 2, ONLOOKER])
@pytest.mark.parametrize("moves", [(), ("side 0",), ("side 0", "clue 3", "heckle left")])
def test_a_seats_picture_and_text_do_not_depend_on_the_secrets(moves, seat):
    one = scene_after(*moves)
    known, changes = one.state.to_dict(), {}
    if known["target"] is None:
        changes = {key: one.state.game.new(1).to_dict()[key] for key in ("card", "used_cards")}
    else:
        changes = {"target": 2.5, "hand": known["hand"][::-1]}
    if known["readings"]:
        changes["readings"] = {0: 1.0, 3: 2.0}
    other = one.state.game.scene(edited(one.state, **changes))
    assert (one.picture(seat), one.text(seat)) == (other.picture(seat), other.text(seat))
    assert one.picture(0) != other.picture(0)


def test_the_table_is_not_told_which_side_or_which_place_in_the_hand():
    scene = scene_after()
    left, right = scene.state.to_dict()["card"][1]
    assert scene.narrate("side 1") == f"Choose {left} (0) to {right} (100)"
    assert scene.narrate("clue 5") == f"Give the clue “{scene.state.to_dict()['hand'][5]['clue']}”"


def test_the_wedges_are_revealed_to_all_once_the_turn_is_scored():
    scene = scene_after("side 0", "clue 0")
    scene = scene.state.game.scene(edited(scene.state, target=61.3))
    for move in ("heckle stay", "dial 10", "heckle left", "dial 55", "right"):
        scene.play(move)
        assert not scene.news() and not any("61.3" in words for words in words_in(scene.picture(ONLOOKER)))
    scene.play("right")
    assert "The target was 61.3. Team 0 +3; rivals called right, +1" in words_in(scene.picture(ONLOOKER))
    assert [row[-2:] for row in scene.breakdown()[1:]] == [["0", "1"], ["3", "1"], ["3", "2"]]


def test_a_bare_state_shows_the_talk_so_far():
    assert "Seat 2: Move the dial to 10" in words_in(
        scene_after("side 0", "clue 0", "heckle stay", "dial 10").picture(1)
    )


def test_people_are_shown_words_and_no_readings():
    assert any("reads" in words for words in words_in(scene_after("side 0", "clue 0").picture(2)))
    assert not any("reads" in words for words in words_in(scene_after("side 0", "clue 0", people=[2]).picture(2)))


def test_each_side_and_clue_has_its_place_in_the_psychics_picture():
    assert {"side 0", "side 1"} <= set(spots_in(scene_after().picture(0)))
    scene = scene_after("side 0", hand_size=32, num_players=12)
    assert {move.spots[0] for move in scene.moves()} == set(spots_in(scene.picture(0))) - {"dial"}


def test_a_typed_clue_needs_people_in_every_seat_and_obeys_the_rules():
    with pytest.raises(InputError, match="people in every seat"):
        scene_after("side 0", people=[0, 2]).play("clue 0", "Teapot")
    scene = scene_after("side 0", people=range(4))
    with pytest.raises(InputError, match="breaks rule"):
        scene.play(*scene.parse("say seventy percent"))
    scene.play(*scene.parse("Say  Teapot"))
    assert "“Teapot”" in words_in(scene.picture(1)) and not scene.suits_agents()


@pytest.mark.filterwarnings("ignore")
def test_a_decks_words_stay_words(tmp_path):
    words = words_in(scene_after("side 0", deck=deck_of_markup(tmp_path)).picture(0))
    assert MARKUP in words and "<b>Lowa</b>" in words
