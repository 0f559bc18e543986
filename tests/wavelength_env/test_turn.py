import pytest

import wavelength_env
from tabletop import InputError
from tests.playing import edited, legal, play, seen
from tests.playthroughs import DECK
from tests.wavelength_env.positions import after_clue, at_scores, field, scoring, talk, turn
from wavelength_env.deck.spectra import load_deck

HECKLES = {"heckle far left", "heckle left", "heckle stay", "heckle right", "heckle far right"}
DIALS = {f"dial {position}" for position in range(101)}


def test_team_zero_starts_with_no_points_and_team_one_has_one():
    state = wavelength_env.game(num_players=5).new(0)
    assert (state.to_move, field(state, "psychic"), state.scores()) == (0, 0, [0, 1, 0, 1, 0])


@pytest.mark.parametrize(
    "options",
    [
        *({"num_players": count} for count in (3, 13, 4.5)),
        *({"mode": "coop", "num_players": count} for count in (1, 13)),
        *({"hand_size": size} for size in (0, 33)),
        *({"talk_rounds": count} for count in (-1, 5)),
        *({"mode": "solo"}, {"heckling": "no"}, {"max_turns": 0}, {"hand": 3}),
    ],
    ids=str,
)
def test_an_option_that_is_unknown_or_out_of_range_is_refused_by_name(options):
    with pytest.raises(InputError, match=list(options)[-1]):
        wavelength_env.game(**options)


@pytest.mark.parametrize("side", [0, 1])
def test_the_target_is_spun_only_after_a_side_is_chosen(side):
    state = wavelength_env.game().new(0)
    assert legal(state) == {"side 0", "side 1"}
    assert [field(state, key) for key in ("spectrum", "target", "clue", "readings")] == [None] * 4
    play(state, f"side {side}")
    assert field(state, "spectrum") == field(state, "card")[side] and 2.5 <= field(state, "target") <= 97.5
    assert (field(state, "clue"), field(state, "readings")) == (None, None)


def test_spectra_are_paired_into_cards_and_an_odd_last_one_is_on_both_sides():
    cards = {str(field(wavelength_env.game(deck=DECK).new(seed), "card")) for seed in range(12)}
    assert cards == {str([["Whisper", "Roar"], ["Crunch", "Squish"]]), str([["Pebble", "Boulder"]] * 2)}


def test_the_psychic_sees_the_mean_spread_of_each_side():
    game = wavelength_env.game(deck=DECK)
    state = next(state for state in map(game.new, range(12)) if field(state, "card")[0][0] == "Whisper")
    means = (12 + 20.5 + 22 + 11) / 4, (17 + 26 + 33) / 3
    for side, mean in enumerate(means):
        assert seen(state, 0)[f"side_spreads.{side}"] == pytest.approx(mean / (mean + 22), abs=1e-3)


def test_a_used_card_leaves_the_deck_and_an_empty_deck_is_reshuffled():
    state, cards = wavelength_env.game().new(0), []
    size = (len(load_deck().spectra) + 1) // 2
    for _ in range(2 * size):
        cards.append(str(field(state, "card")))
        state = scoring(state, 0)
    assert len(set(cards[:size])) == len(set(cards[size:])) == size and cards[:size] != cards[size:]


@pytest.mark.parametrize(("options", "held"), [({}, 16), ({"hand_size": 1}, 1), ({"hand_size": 32}, 24)])
def test_the_hand_holds_its_size_or_all_the_spectrums_clues_nearest_first(options, held):
    state = play(wavelength_env.game(**options).new(0), "side 1")
    data = state.to_dict()
    (spectrum,) = [one for one in load_deck().spectra if [one.left, one.right] == data["spectrum"]]
    assert legal(state) == {f"clue {place}" for place in range(held)}
    assert len({one["clue"] for one in data["hand"]} & {clue.text for clue in spectrum.clues}) == held
    distances = [round(abs(one["reading"] - data["target"]), 1) for one in data["hand"]]
    assert distances == sorted(distances)


def test_the_psychic_keeps_its_reading_of_the_clue_that_it_gives():
    data = play(wavelength_env.game().new(0), "side 0", "clue 5").to_dict()
    assert data["hand"][5] == {"clue": data["clue"], "reading": data["readings"][0]}
    assert len(set(data["readings"])) == 4


def test_talk_goes_round_from_the_psychic_with_teammates_dialling_and_rivals_heckling():
    state = play(scoring(wavelength_env.game(num_players=5).new(0), 0), "side 0", "clue 0")
    assert talk(state) == [(2, "heckle"), (3, "dial"), (4, "heckle"), (0, "heckle")]


def test_a_teammate_has_all_101_dials_and_a_heckle_changes_nothing():
    state = after_clue()
    assert legal(state) == HECKLES
    play(state, "heckle far right")
    assert (field(state, "dial"), legal(state)) == (50, DIALS)
    assert field(play(state, "dial 100"), "dial") == 100


@pytest.mark.parametrize("rounds", range(5))
def test_there_are_as_many_rounds_of_talk_as_the_option_says(rounds):
    assert talk(after_clue(talk_rounds=rounds)) == [(1, "heckle"), (2, "dial"), (3, "heckle")] * rounds


def test_without_heckling_the_rivals_only_vote():
    state = after_clue(num_players=6, heckling=False)
    assert talk(state) == [(2, "dial"), (4, "dial")]
    assert legal(play(state, "dial 50")) == {"left", "right"}


def test_the_first_teammate_sets_the_final_dial_and_then_every_rival_votes_in_order():
    state = play(scoring(scoring(wavelength_env.game(num_players=7).new(0), 0), 0), "side 0", "clue 0")
    talk(state)
    assert (field(state, "psychic"), state.to_move, legal(state)) == (2, 4, DIALS)
    assert [play(state, move).to_move for move in ("dial 9", "left", "left")] == [3, 5, 1]
    assert field(play(state, "left"), "turn") == 4


def test_the_dial_starts_each_turn_at_fifty():
    assert field(turn(at_scores(0, 1), target=10, dial=80), "dial") == 50


@pytest.mark.parametrize(
    ("distance", "points"), [(0, 4), (2.5, 4), (2.6, 3), (7.5, 3), (7.6, 2), (12.5, 2), (12.6, 0), (40, 0)]
)
@pytest.mark.parametrize("sign", [-1, 1])
def test_a_dial_on_a_border_scores_the_higher_wedge(distance, sign, points):
    assert field(turn(at_scores(0, 1), target=round(57 + sign * distance, 1), dial=57), "scores") == [points, 1]


@pytest.mark.parametrize(("target", "dial", "points"), [(2.5, 100, 0), (97.5, 0, 0), (2.5, 0, 4), (97.5, 100, 4)])
def test_the_wedges_do_not_wrap_around(target, dial, points):
    assert field(turn(at_scores(0, 1), target, dial), "scores")[0] == points


@pytest.mark.parametrize(
    ("target", "call", "scores"),
    [(45, "left", [3, 2]), (45, "right", [3, 1]), (90, "right", [0, 2]), (49, "left", [4, 1]), (50, "right", [4, 1])],
)
def test_the_rivals_score_one_for_the_targets_side_unless_the_team_scored_four(target, call, scores):
    assert field(turn(at_scores(0, 1), target, votes=[call, call]), "scores") == scores


@pytest.mark.parametrize(
    ("votes", "call"),
    [
        ("left left right", "left"),
        ("right right left", "right"),
        ("left right", "right"),
        ("right left", "left"),
        ("right right left left", "left"),
    ],
)
def test_the_majority_makes_the_call_and_on_a_tie_the_last_vote(votes, call):
    state = turn(at_scores(0, 1, num_players=2 * len(votes.split())), target=10, votes=votes.split())
    assert (field(state, "last_turn")["call"], field(state, "scores")[1]) == (call, 1 + (call == "left"))


def test_the_last_vote_is_the_last_in_order_and_not_that_of_the_highest_seat():
    state = turn(scoring(at_scores(0, 1), 0), target=10, votes=["right", "left"])  # seats 2 and 0
    assert field(state, "last_turn")["call"] == "left"


@pytest.mark.parametrize(
    ("options", "psychics"),
    [({"num_players": 5}, [0, 1, 2, 3, 4, 1, 0]), ({"num_players": 3, "mode": "coop"}, [0, 1, 2, 0, 1, 2, 0])],
)
def test_a_teams_psychic_steps_on_with_each_turn_that_it_plays(options, psychics):
    state = wavelength_env.game(**options).new(0)
    for psychic in psychics:
        assert field(state, "psychic") == state.to_move == psychic
        state = scoring(state, 0)


def test_an_edited_dial_is_the_one_that_is_scored():
    state = after_clue(talk_rounds=0)
    state = edited(play(state, "dial 0"), dial=70, target=70.1)
    assert field(play(state, "left", "left"), "scores") == [4, 1]
