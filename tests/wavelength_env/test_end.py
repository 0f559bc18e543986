import pytest

import wavelength_env
from tests.playing import edited, legal, play
from tests.wavelength_env.positions import after_clue, at_scores, field, scoring, talk


def standing(state):
    """The scores, and the psychic whose turn it is."""
    return field(state, "scores"), state.to_move


def coop(score, cards_left, **options):
    return edited(at_scores(score, mode="coop", **options), cards_left=cards_left)


def test_the_first_team_to_ten_wins():
    assert not scoring(at_scores(7, 9), 2).is_over
    state = scoring(at_scores(8, 9, num_players=5), 2)
    assert (standing(state), state.returns().tolist()) == (([10, 9], None), [1, -1, 1, -1, 1])
    assert (field(state, "turn"), field(state, "psychic"), legal(state)) == (1, 0, set())
    assert "Team 0 wins by 10 to 9" in str(state)


def test_the_rivals_can_win_by_their_call():
    assert scoring(at_scores(5, 9), 3, rival_point=True).returns().tolist() == [-1, 1, -1, 1]


def test_when_both_teams_reach_ten_the_higher_score_wins():
    assert standing(scoring(at_scores(8, 9), 3, rival_point=True)) == ([11, 10], None)


def test_a_team_comes_back_from_nought_to_nine_in_three_turns_with_three_psychics():
    state = scoring(at_scores(0, 9, num_players=6), 4)
    assert standing(state) == ([4, 9], 2)
    assert standing(state := scoring(state, 4)) == ([8, 9], 4)
    assert standing(scoring(state, 4)) == ([12, 9], None)


@pytest.mark.parametrize(("rivals", "points", "psychic"), [(5, 4, 2), (4, 4, 1), (3, 4, 1), (9, 3, 1)])
def test_catch_up_needs_four_points_and_a_team_that_is_still_strictly_behind(rivals, points, psychic):
    assert scoring(at_scores(0, rivals), points).to_move == psychic


def test_catch_up_does_not_skip_a_psychic_of_the_other_team():
    assert scoring(scoring(at_scores(0, 9), 4), 0).to_move == 1


@pytest.fixture
def ten_all():
    return scoring(at_scores(8, 9), 2, rival_point=True)


def test_at_ten_all_each_team_plays_once_more_and_the_one_that_did_not_just_play_first(ten_all):
    assert standing(ten_all) == ([10, 10], 1)
    assert standing(state := scoring(ten_all, 3)) == ([10, 13], 2)
    assert standing(scoring(state, 4)) == ([14, 13], None)


def test_a_tie_break_counts_the_left_and_right_points(ten_all):
    assert standing(scoring(scoring(ten_all, 2), 2, rival_point=True)) == ([12, 13], None)


def test_a_tie_break_has_no_catch_up(ten_all):
    assert standing(scoring(edited(scoring(ten_all, 4), scores=[10, 15]), 4)) == ([14, 15], None)


def test_a_tie_break_repeats_while_the_teams_are_tied(ten_all):
    assert standing(state := scoring(scoring(ten_all, 3), 3)) == ([13, 13], 3)
    assert standing(state := scoring(state, 2)) == ([13, 15], 0)
    assert standing(scoring(state, 0)) == ([13, 15], None)


def test_the_score_reward_leaves_out_the_starting_point():
    state = wavelength_env.game(reward="score").new(0)
    assert not state.returns().any()
    assert scoring(state, 3, rival_point=True).returns().tolist() == [2, -2, 2, -2]


@pytest.mark.parametrize("mode", ["teams", "coop"])
def test_a_game_is_truncated_with_no_winner_once_its_last_allowed_turn_is_scored(mode):
    state = scoring(edited(wavelength_env.game(mode=mode).new(0), turn=199), 3)
    assert not state.is_over
    state = scoring(state, 0)
    assert (state.is_over, state.is_truncated, field(state, "turn")) == (True, True, 200)
    assert not state.returns().any() and "no winner" in str(state)


def test_a_win_on_the_last_allowed_turn_is_no_truncation():
    state = scoring(at_scores(9, 1, max_turns=1), 2)
    assert (state.is_truncated, state.returns()[0]) == (False, 1)


def test_coop_has_seven_cards_and_no_starting_point():
    state = wavelength_env.game(mode="coop").new(0)
    for played in range(7):
        assert (field(state, "cards_left"), field(state, "scores")) == (7 - played, [2 * played])
        state = scoring(state, 2)
    assert (state.is_over, field(state, "cards_left")) == (True, 0)


def test_in_coop_everyone_dials_and_nobody_votes():
    state = after_clue(mode="coop")
    assert talk(state) == [(1, "dial"), (2, "dial"), (3, "dial")]
    assert field(play(state, "dial 50"), "turn") == 2


@pytest.mark.parametrize(("wedge", "points", "cards"), [(4, 3, 7), (3, 3, 6), (2, 2, 6), (0, 0, 6)])
def test_in_coop_the_centre_scores_three_and_adds_a_card(wedge, points, cards):
    state = scoring(coop(0, 7, reward="score"), wedge)
    assert (field(state, "scores"), field(state, "cards_left"), state.returns()[0]) == ([points], cards, points)


def test_a_bonus_card_on_the_last_card_gives_one_more_turn():
    state = scoring(coop(10, 1), 4)
    assert (state.is_over, field(state, "cards_left")) == (False, 1)
    assert standing(scoring(state, 3)) == ([16], None)


def test_coop_goes_on_past_sixteen_until_the_last_card():
    assert not scoring(coop(16, 2), 3).is_over


@pytest.mark.parametrize(("score", "reward"), [(15, -1), (16, 1)])
def test_coop_is_won_with_sixteen(score, reward):
    assert scoring(coop(score, 1), 0).returns().tolist() == [reward] * 4


def test_the_coop_result_names_its_band():
    bands = [(0, 3), *((low, low + 2) for low in range(4, 25, 3)), (25, 99)]
    names = set()
    for low, high in bands:
        for score in (low, high):
            result = str(scoring(coop(score, 1), 0)).splitlines()[0]
            name, band = result.split(": ")[1].split(" (")
            assert band == ("25+)." if low == 25 else f"{low}-{high}).")
            names.add(name)
    assert len(names) == len(bands) == 9
