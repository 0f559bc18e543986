"""What each seat observes, and what it must not."""

import numpy as np
import pytest

import wavelength_env
from tests.playing import check_seat_cannot_tell, edited, play, seen, walk
from tests.playthroughs import DECK
from tests.wavelength_env.positions import after_clue, at_scores, field, turn

TABLES = [{"num_players": 5}, {"num_players": 3, "mode": "coop", "deck": DECK}]  # this deck's hands differ in size
SECRETS = ("card", "spectrum", "target", "hand", "clue", "readings", "random_stream")


def with_other_secrets(state, seat, seed):
    """The same public position, with the card, target, hand, clue and readings of an unrelated deal."""
    data, other = state.to_dict(), state.game.new(seed)
    play(other, *[f"side {seed % 2}"] * bool(data["spectrum"]))
    play(other, *[state.game.action_name(max(other.legal_actions()))] * bool(data["clue"]))
    secrets, card = {key: field(other, key) for key in SECRETS}, field(other, "used_cards")
    if data["readings"]:
        secrets["readings"][seat] = data["readings"][seat]
    used = (card + [one for one in range(state.game.board.num_cards) if one not in card])[: len(data["used_cards"])]
    last_turn = data["last_turn"] and data["last_turn"] | {"spectrum": None, "clue": None}
    return state.game.from_dict(data | secrets | {"used_cards": used, "last_turn": last_turn})


@pytest.mark.parametrize("options", TABLES, ids=["teams", "coop"])
def test_no_guesser_can_tell_the_card_the_target_the_hand_the_clue_or_anothers_reading(options):
    for step, state in zip(range(30), walk(wavelength_env.game(**options).new(0), 0), strict=False):
        for seat in set(range(state.game.num_players)) - {field(state, "psychic")}:
            check_seat_cannot_tell(state, with_other_secrets(state, seat, step + 1), seat)


def test_the_psychic_cannot_tell_the_others_readings_or_the_cards_to_come():
    start = at_scores(0, 1)
    state = play(turn(start, 10), "side 0", "clue 0")
    (card,) = set(field(state, "used_cards")) - set(field(start, "used_cards"))
    readings = [1, field(state, "readings")[1], 2, 3]
    other = edited(state, readings=readings, used_cards=[card, abs(card - 1)], random_stream="1")
    check_seat_cannot_tell(state, other, 1)


def test_which_clue_was_given_shows_only_in_a_guessers_own_reading():
    state = play(wavelength_env.game().new(0), "side 0")
    one, other = (edited(play(state.clone(), f"clue {place}"), readings=[5, 6, 7, 8]) for place in (0, 9))
    assert not np.array_equal(one.observe(0), other.observe(0))
    for seat in (1, 2, 3):
        check_seat_cannot_tell(one, other, seat)


@pytest.mark.parametrize("options", TABLES, ids=["teams", "coop"])
def test_resampling_keeps_all_that_the_seat_observes_and_gives_a_valid_state(options):
    for step, state in enumerate(walk(wavelength_env.game(**options).new(1), 1)):
        seat = step % state.game.num_players
        sample = state.resample(seat, step)
        assert np.array_equal(sample.observe(seat), state.observe(seat))
        assert state.game.from_dict(sample.to_dict()).data.tobytes() == sample.data.tobytes()


@pytest.mark.parametrize("reading", [0, 30, 85])
def test_a_guessers_resampled_target_lies_near_its_reading_and_not_near_the_true_one(reading):
    state = edited(after_clue(), target=58, readings=[58, 58, reading, 58])
    targets = np.array([state.resample(2, seed).record.target / 10 for seed in range(400)])
    assert abs(np.median(targets) - np.clip(reading, 12, 100)) < 8 and 8 < targets.std() < 25


def test_the_text_for_a_seat_hides_what_a_person_there_could_not_see():
    state = edited(after_clue(), target=61.3, readings=[11.1, 22.2, 33.3, 44.4])
    for seat, expected in ((None, "61.3 11.1 22.2 33.3 44.4"), (0, "61.3 11.1"), (2, "33.3")):
        shown = [number for number in ("61.3", "11.1", "22.2", "33.3", "44.4") if number in state.describe(seat)]
        assert shown == expected.split()


def test_the_psychic_observes_the_target_the_hand_and_its_choice():
    state = edited(play(wavelength_env.game().new(0), "side 0", "clue 3"), target=61.5)
    entries, held = seen(state, 0), field(state, "hand")[3]
    expected = {
        "target.at": 0.615,
        "hand_count": 16 / 32,
        "given_code": 4 / 32,
        "hand.3.reading": held["reading"] / 100,
    }
    assert {name: entries[name] for name in expected} == pytest.approx(expected)
    assert entries["hand.15.spread"] > 0 == entries["hand.16.spread"]
    for seat in (1, 2):
        assert not any(
            value for name, value in seen(state, seat).items() if name.startswith(("target", "hand", "given"))
        )


def test_a_reading_is_observed_as_a_number_and_in_soft_bins():
    entries = seen(edited(after_clue(), readings=[0, 0, 61, 0]), 2)
    shown = {name: value for name, value in entries.items() if name.startswith("reading.") and value}
    expected = {"reading.known": 1, "reading.at": 0.61, "reading.near.60": 0.8, "reading.near.65": 0.2}
    assert shown == pytest.approx(expected)


@pytest.mark.parametrize("seat", range(4))
def test_all_observe_the_scores_the_talk_and_the_last_turn(seat):
    state = turn(at_scores(0, 1), target=35, dial=40, votes=["left", "left"])
    entries = seen(
        play(state, "side 0", "clue 0", "heckle far left", "dial 70", "heckle right", "dial 75", "left"), seat
    )
    first, second, third, fourth = (f"seats.{(other - seat) % 4}" for other in range(4))
    sign = -1 if seat % 2 else 1
    expected = {
        "own_score": 2 / 12 if seat % 2 else 3 / 13,
        "lead": sign / 4,
        f"{first}.heckle": 0.5,
        f"{first}.to_move": 1,
        f"{second}.psychic": 1,
        f"{third}.heckle": -1,
        f"{third}.vote": -1,
        f"{fourth}.dial": 0.75,
        "dial.at": 0.75,
        "last_turn.team": sign,
        "last_turn.target": 0.35,
        "last_turn.dial": 0.4,
        "last_turn.call": -1,
        "last_turn.points": 3 / 4,
        "last_turn.rival_points": 1,
    }
    assert {name: entries[name] for name in expected} == pytest.approx(expected)
