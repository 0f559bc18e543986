import json
import random
import warnings

import pytest

import wavelength_env
from tabletop import InputError
from tests.playing import accepts, check_it_plays_to_the_end, edited, fuzz_from_dict, play
from tests.playthroughs import DECK, TESTS
from tests.wavelength_env.positions import after_clue, at_scores, field, scoring
from wavelength_env.deck.spectra import MAX_SPECTRA


def test_a_version_one_state_opens_in_the_middle_of_a_vote():
    data = json.loads((TESTS / "samples" / "wavelength-state-v1.json").read_text(encoding="utf-8"))
    state = wavelength_env.game(deck=DECK).from_dict(data)
    assert (field(state, "target"), field(state, "dial"), field(state, "scores")) == (75.2, 58, [4, 1])
    assert field(play(state, "right"), "scores") == [5, 1]


def test_the_scores_the_target_the_dial_and_the_readings_can_be_edited():
    changes = {"scores": [7, 3], "target": 2.5, "dial": 0, "readings": [0.0, 100.0, 33.3, 50.0]}
    assert changes.items() <= edited(after_clue(), **changes).to_dict().items()


def test_scores_edited_to_ten_all_start_a_tie_break():
    assert not (state := scoring(at_scores(10, 10), 4)).is_over
    assert scoring(state, 0).is_over


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scores": [0]}, "scores must be a list of 2"),
        ({"scores": [-1, 0]}, r"scores\[0\] must be"),
        ({"scores": [10, 3]}, "a team has won"),
        ({"tie_break": 1}, "in a tie-break"),
        ({"cards_left": 3}, "must be null in teams mode"),
        *(({"target": bad}, "target must be a number from 2.5 to 97.5") for bad in (2.4, 97.6, float("nan"))),
        ({"target": None}, "target cannot be None"),
        ({"target": 50.05}, "whole tenths"),
        *(({"dial": bad}, "dial must be a whole number from 0 to 100") for bad in (101, -1)),
        *(({"dial": bad}, f"dial cannot be {bad!r}") for bad in (50.5, "50", True)),
        ({"readings": [0, 0, 0]}, "a list of 4"),
        ({"readings": [0, 0, 0, 100.1]}, r"readings\[3\] must be"),
        ({"clue": "Zeppelin jam"}, "not a clue of its spectrum"),
        ({"spectrum": ["Up", "Sideways"]}, "is not in the deck"),
        ({"turn": 201}, "from 1 to 200"),
        ({"to_move": 0}, "cannot be 0 at the stage 'vote'"),
        ({"to_move": None, "truncated": True}, "cannot be true before turn 200"),
        ({"votes": [None, "left", None, "left"]}, "cannot have voted"),
        ({"votes": [None] * 4}, r"votes\[1\] cannot be None"),
        ({"heckles": [None, "stay", None, None]}, "cannot have heckled"),
        ({"dials": [50, None, 50, None]}, "cannot have dialled"),
        ({"used_cards": [0]}, "must include this turn's card"),
        ({"targte": 50}, "did you mean 'target'"),
    ],
)
def test_a_position_that_the_rules_cannot_hold_is_refused_with_its_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        edited(play(after_clue(talk_rounds=0), "dial 50", "left"), **changes)


def test_a_coop_game_in_progress_has_a_card_left():
    with pytest.raises(InputError, match="cards_left must be a whole number from 1"):
        edited(after_clue(mode="coop"), cards_left=0)


def test_a_state_of_another_deck_is_refused():
    with pytest.raises(InputError, match="another game, deck"):
        wavelength_env.game(deck=DECK).from_dict(after_clue().to_dict())


@pytest.mark.parametrize("options", [{"num_players": 5, "hand_size": 3}, {"mode": "coop", "deck": DECK}], ids=str)
def test_a_damaged_state_is_refused_or_read_exactly_and_plays_to_the_end(options):
    game, may_differ = wavelength_env.game(**options, max_turns=9), {".random_stream", ".used_cards", ".tie_break"}
    assert 30 < fuzz_from_dict(game, 300, numbers=(0, 2, 9, 10, 100, 10**8), may_differ=may_differ) < 240


def test_a_damaged_deck_is_refused_or_plays_to_the_end(tmp_path):
    rng, path, accepted = random.Random(0), tmp_path / "mine.csv", 0
    header, *rows = DECK.read_text(encoding="utf-8").splitlines()
    for seed in range(60):
        kept = [row.rsplit(",", 2) for row in rng.sample(rows, rng.randint(1, len(rows)))]
        for row in kept:
            row[rng.randint(1, 2)] = rng.choices(["0", "100", "0.04", "1e2", "50", "-0", "101"], [4] * 6 + [2])[0]
        path.write_text("\n".join([header, *map(",".join, kept)]), encoding="utf-8")
        if game := accepts(wavelength_env.game, deck=path, hand_size=1 + seed % 4, max_turns=6):
            check_it_plays_to_the_end(game.new(seed), seed)
            accepted += 1
    assert 20 < accepted < 60


def test_the_largest_deck_is_reshuffled_after_its_last_card(tmp_path):
    rows = "".join(f"Up,Down {number},Kite,50\n" for number in range(MAX_SPECTRA))
    (tmp_path / "large.csv").write_text("left,right,clue,position\n" + rows)
    with warnings.catch_warnings(action="error"):
        state = wavelength_env.game(deck=tmp_path / "large.csv").new(0)
    state = edited(state, used_cards=list(range(MAX_SPECTRA // 2)))
    assert len(field(state.resample(1, 0), "used_cards")) == MAX_SPECTRA // 2
    assert len(field(scoring(state, 0), "used_cards")) == 1
