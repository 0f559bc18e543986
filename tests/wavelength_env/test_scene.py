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
    assert one.panels(seat) == other.panels(seat)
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
    assert "The target was 61.3, which gives 3 points for team 0, 1 point for team 1" in words_in(
        scene.picture(ONLOOKER)
    )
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
    mixed = scene_after("side 0", people=[0, 2])
    mixed.conversation.seat([1, 3])
    with pytest.raises(InputError, match="numeric player"):
        mixed.play("clue 0", "Teapot")
    scene = scene_after("side 0", people=range(4))
    with pytest.raises(InputError, match="breaks rule"):
        scene.play(*scene.parse("say seventy percent"))
    scene.play(*scene.parse("Say  Teapot"))
    assert "“Teapot”" in words_in(scene.picture(1)) and not scene.suits_agents()


@pytest.mark.filterwarnings("ignore")
def test_a_decks_words_stay_words(tmp_path):
    words = words_in(scene_after("side 0", deck=deck_of_markup(tmp_path)).picture(0))
    assert MARKUP in words and "<b>Lowa</b>" in words


def test_the_last_voter_is_told_that_it_breaks_a_tie_and_the_table_that_it_did():
    scene = scene_after("side 0", "clue 0", "heckle stay", "dial 10", "heckle stay", "dial 10")
    assert scene.advice().endswith("the last vote breaks a tie.")
    scene.play("left")
    assert scene.advice().endswith("yours is the last.")
    scene.play("right")
    assert "voted for the right side, by the last vote of a tie" in scene.news()


@pytest.mark.parametrize(("dial", "is_bonus"), [(60, True), (65, False)])
def test_co_op_says_when_it_earns_a_bonus_card(dial, is_bonus):
    state = edited(scene_after("side 0", "clue 0", mode="coop", talk_rounds=0).state, target=60.0)
    scene = state.game.scene(state)
    assert "bonus card" in scene.advice()
    scene.play(f"dial {dial}")
    assert "scores 3" in scene.news() and ("bonus card" in scene.news()) == is_bonus


def test_only_a_lone_guesser_is_not_asked_twice():
    assert scene_after("side 0", "clue 0", heckling=False).repeated() == ""
    assert scene_after("side 0", "clue 0", "dial 0", heckling=False).repeated() == "dial 0"
    assert scene_after("side 0", "clue 0", "dial 7", "dial 9", heckling=False, num_players=5).repeated() == ""


def test_a_long_clue_is_whole_in_every_picture():
    clue = " ".join(["a long and winding road"] * 20)
    scene = scene_after("side 0", mode="coop", talk_rounds=0)
    for move in (("clue 0", clue), ("dial 5",), ("side 0",)):
        scene.play(*move)
        for pictures in ([scene.picture(2)], scene.panels(2)):
            assert clue in "".join(words for picture in pictures for words in words_in(picture))


def turn_played(scene, dial, vote):
    """With the target at 60, at a table with no talk."""
    scene.play("side 0")
    scene.play("clue 0")
    scene = scene.state.game.scene(edited(scene.state, target=60.0))
    for move in (f"dial {dial}", vote, vote):
        scene.play(move)
    return scene


@pytest.mark.parametrize(
    ("dial", "vote", "told"),
    [
        (5, "right", "no points. The rivals voted for the right side: the target was there, so they score 1 point."),
        (95, "right", "for the right side: the target was on the other, so they score no points."),
        (59, "right", "4 points. The rivals voted for the right side, but no vote scores against the centre."),
    ],
)
def test_the_table_is_told_why_a_vote_scored_or_did_not(dial, vote, told):
    assert turn_played(scene_after(talk_rounds=0), dial, vote).news().endswith(told)


def test_a_tie_break_is_announced_from_its_start_to_its_end():
    state = edited(scene_after(talk_rounds=0).state, scores=[8, 9])
    scene = turn_played(state.game.scene(state), 50, "right")  # 2 points, and 1 for the rivals
    assert "level at 10, so a tie-break begins" in scene.news()
    scene = turn_played(scene, 60, "left")
    assert scene.news().endswith("Team 0 has the last turn of the tie-break.")
    scene = turn_played(scene, 5, "left")
    assert scene.result() == "Team 1 wins by 14 to 10. The tie-break decided it." and "begins" not in scene.news()
