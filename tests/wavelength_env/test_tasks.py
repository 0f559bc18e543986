import pickle

import pytest

import wavelength_env
from tabletop import InputError, InputWarning
from tests.language_models import serving

DECK = "left,right,clue,target\nCold,Hot,Tea,80\nLow,High,Mole,0\nCold,Hot,Snow,12.5\n"


@pytest.fixture
def deck(tmp_path):
    (tmp_path / "deck.csv").write_text(DECK)
    return tmp_path / "deck.csv"


def paid(tasks, row, replies):
    """As TRL calls it: with every column, and with keywords of its own."""
    columns = {name: [value] * len(replies) for name, value in tasks.rows[row].items()}
    completions = [[{"role": "assistant", "content": reply}] for reply in replies]
    return tasks.reward(prompts=columns.pop("prompt"), completions=completions, trainer_state=None, **columns)


def test_rows_are_in_the_files_order_and_a_guessers_prompt_has_no_target(deck):
    rows = wavelength_env.tasks(deck=deck).rows
    assert [(row["clue"], row["target"]) for row in rows] == [("Tea", 80), ("Mole", 0), ("Snow", 12.5)]
    [message] = rows[0]["prompt"]
    assert message["role"] == "user" and "Cold (0) to Hot (100)\nClue: Tea" in message["content"]
    assert "80" not in message["content"]


def test_nearer_is_always_paid_more_and_a_refused_reply_least(deck):
    tasks = pickle.loads(pickle.dumps(wavelength_env.tasks(deck=deck)))
    assert paid(tasks, 1, [f"dial {place}" for place in range(101)]) == [1 - place / 100 for place in range(101)]
    assert paid(tasks, 1, ["", "dial 0 or 1", "dial 101", "<think>dial 0", "0\n100", None]) == [-0.25] * 6
    assert tasks.reward(["<think>dial 5</think>70"], **{k: [v] for k, v in tasks.rows[0].items()}) == [0.9]


def test_a_psychic_is_paid_for_where_the_reader_puts_a_legal_clue(deck):
    tasks = wavelength_env.tasks("psychic", deck=deck, reader=lambda left, right, clue: {"Soup": 70, "Ice": 0}[clue])
    prompt = tasks.rows[0]["prompt"][0]["content"]
    assert "Target: 80" in prompt and "Tea" not in prompt
    replies = ["say Soup", "Clue: Ice</s>", "say 80", "say Hot dog", "dial 80", "say Soup\nsay Ice"]
    assert paid(tasks, 0, replies) == pytest.approx([0.9, 0.2, -0.25, -0.25, -0.25, -0.25])


def test_a_clue_that_the_reader_cannot_place_earns_nothing(deck, monkeypatch):
    with serving(monkeypatch, lambda prompt: "Who knows"), pytest.warns(InputWarning, match="could not place"):
        assert paid(wavelength_env.tasks("psychic", deck=deck, reader="llm:small"), 0, ["say Soup"]) == [-0.25]


def test_whole_spectra_are_held_out_and_by_default_none():
    def ends(tasks):
        return {(row["left"], row["right"]) for row in tasks.rows}

    everything = wavelength_env.tasks()
    assert (len(everything.rows), everything.held_out.rows) == (62 * 24, [])
    tasks = wavelength_env.tasks(hold_out=0.1)
    assert (len(tasks.rows), len(tasks.held_out.rows)) == (56 * 24, 6 * 24)
    assert not ends(tasks) & ends(tasks.held_out)
    assert ends(tasks) != ends(wavelength_env.tasks(hold_out=0.1, seed=1))


def test_points_follow_the_wedges_and_a_border_scores_the_higher_value(deck):
    snow = wavelength_env.tasks(deck=deck).items[2]
    assert [snow.points(place) for place in (15, 15.1, 20, 21, 25, 25.1, 0)] == [4, 3, 3, 2, 2, 0, 2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"role": "gueser"}, "did you mean 'guesser'"),
        ({"role": "psychic"}, "need a reader"),
        ({"reader": min}, "nothing to do"),
        ({"hold_out": 1}, "below 1"),
        ({"hold_out": 0.1}, "one part empty"),
    ],
)
def test_a_mistake_is_named(deck, arguments, cause):
    with pytest.raises(InputError, match=cause):
        wavelength_env.tasks(deck=deck, **arguments)
