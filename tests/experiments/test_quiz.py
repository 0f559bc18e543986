import csv
import itertools
import json
import shutil
from pathlib import Path

import pytest

import agents
import experiments
import wavelength_env
from experiments.cli import main
from tabletop import InputError, InputWarning
from tests.language_models import KEY, Recorder, completion, serving

SAMPLES = Path(__file__).parents[1] / "samples"
TARGETS = {"Tea": 80, "Mole": 0, "Snow": 10, "Kite": 100, "Rock": 90, "Jelly": 20, "Mouse": 5, "Whale": 95}
ENDS = ["Cold,Hot", "Low,High"] * 2 + ["Soft,Hard"] * 2 + ["Small,Big"] * 2


@pytest.fixture
def deck(tmp_path):
    rows = (
        f'{ends},{clue},{target},"[1, 2]",1.5\n' for ends, (clue, target) in zip(ENDS, TARGETS.items(), strict=True)
    )
    (tmp_path / "deck.csv").write_text("left,right,clue,target,guess_list,guess_mean\n" + "".join(rows))
    return tmp_path / "deck.csv"


def player(ask, **options):
    return agents.from_text(ask, wavelength_env.game(), **options)


def oracle(prompt):
    return next(f"dial {target}" for clue, target in TARGETS.items() if f"Clue: {clue}\n" in prompt)


def test_each_item_is_asked_once_and_scored_by_its_distance_and_the_wedges(deck):
    exact = Recorder(oracle)
    results = experiments.quiz({"low": player(lambda prompt: "15"), "exact": player(exact)}, options={"deck": deck})
    low, best = results.players
    assert sorted(exact.prompts) == sorted(row["prompt"][0]["content"] for row in wavelength_env.tasks(deck=deck).rows)
    assert (best["distance"], best["points"], best["invalid_rate"], best["prompt_tokens"]) == (0, 4, 0, None)
    # From 15 the distances are 65, 15, 5, 85, 75, 5, 10 and 80: by spectrum they average 35, 50, 40 and 45.
    assert (low["distance"], low["points"]) == (42.5, (3 + 3 + 2) / 8)
    margin = 3.1824 * (125 / 3 / 4) ** 0.5
    assert (low["distance_low"], low["distance_high"]) == pytest.approx((42.5 - margin, 42.5 + margin), abs=0.01)
    [difference] = results.differences
    assert (difference["player"], difference["distance"], difference["points"]) == ("low", 42.5, -3)
    assert "low less exact, item by item: distance +42.5 (+32.2 to +52.8)" in str(results)


def test_a_paired_difference_is_exact_where_both_intervals_are_wide(deck):
    def missing_by(more):
        def ask(prompt):
            target = int(oracle(prompt).split()[1])
            miss = more + 40 * ("Cold" in prompt)
            return str(target + miss if target < 50 else target - miss)

        return ask

    results = experiments.quiz([player(missing_by(1)), player(missing_by(0))], options={"deck": deck})
    assert all(row["distance_high"] - row["distance_low"] > 40 for row in results.players)
    assert [results.differences[0][key] for key in ("distance_low", "distance_high")] == [1, 1]


def test_as_psychic_the_reader_places_the_clue_and_every_fallback_is_counted(deck, monkeypatch):
    def psychic(prompt):
        return "say 80" if "Target: 80" in prompt else "say Lava" if "Target: 100" in prompt else "say Zeppelin"

    with serving(monkeypatch, lambda prompt: "Who knows" if "Lava" in prompt else "20") as requests:
        options = {"deck": deck, "reader": "llm:reader"}
        results = experiments.quiz({"mine": player(psychic)}, role="psychic", options=options, retries=0)
    [row] = results.players
    assert (row["missing_clues"], row["default_places"], row["invalid_rate"]) == (1, 1, 1 / 8)
    assert [answer["fallback"] for answer in results.answers[:4]] == ["missing_clue", "", "", "default_place"]
    assert [answer["distance"] for answer in results.answers[1:4]] == [20, 10, 50]
    assert len(requests) == 7 and "Target" not in str(requests)


def test_a_stopped_quiz_resumes_pays_for_no_reply_twice_and_takes_a_new_player(deck, monkeypatch, tmp_path, capsys):
    calls = itertools.count()
    out = tmp_path / "quiz"
    flags = ["--set", f"deck={deck}", "--out", str(out), "--concurrency", "1", "--json"]
    with serving(monkeypatch, lambda prompt: (402, "no credit") if next(calls) == 5 else oracle(prompt)) as requests:
        assert main(["quiz", "llm:small", *flags]) == 2
        assert "at item 6, the player 'llm:small' got no reply" in capsys.readouterr().err
        assert main(["quiz", "llm:big", "llm:small", *flags]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (len(requests), printed["asked"], printed["reused"]) == (17, 11, 5)
    assert [(row["distance"], row["prompt_tokens"]) for row in printed["players"]] == [(0, 88)] * 2
    assert len(list(csv.DictReader((out / "answers.csv").read_text().splitlines()))) == 16
    assert not any(KEY in path.read_text() for path in out.iterdir())


def test_other_settings_are_another_player_and_other_questions_another_quiz(deck, monkeypatch, tmp_path):
    def run(system="", **changes):
        (tmp_path / "models.toml").write_text(f'[mine]\nsystem = "{system}"')
        settings = {"options": {"deck": deck}, "models": tmp_path / "models.toml", "max_tokens": 8} | changes
        return experiments.quiz(["llm:mine"], out=tmp_path / "quiz", **settings)

    with serving(monkeypatch, oracle):
        assert (run().asked, run().asked) == (8, 0)
        for changes, cause in [
            ({"system": "Be brief."}, "another player called 'llm:mine', whose system"),
            ({"max_tokens": 99}, "whose --max-tokens is '8', not '99'"),
            ({"options": {}}, "with another deck"),
        ]:
            with pytest.raises(InputError, match=cause):
                run(**changes)


def test_two_players_that_one_model_answers_get_a_warning(deck, monkeypatch):
    with (
        serving(monkeypatch, lambda prompt: completion("50", model="loaded")),
        pytest.warns(InputWarning, match="'llm:a' and 'llm:b' were both answered by the same model, 'loaded'"),
    ):
        experiments.quiz(["llm:a", "llm:b"], options={"deck": deck})


def test_the_sample_folder_opens_and_asks_nothing(monkeypatch, tmp_path):
    folder = shutil.copytree(SAMPLES / "quiz-v1", tmp_path / "quiz")
    with serving(monkeypatch) as requests:
        results = experiments.quiz(["llm:small"], options={"deck": SAMPLES / "deck-v1.csv"}, out=folder)
    # It always dialled 60, and the targets are 1, 42.5, 70, 100, 0, 61.3, 55 and 48.
    assert not requests and results.players[0]["distance"] == pytest.approx(204.8 / 8)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("heuristic", "reads no words"),
        ("llm:small --role psychic", "need a reader"),
        ("llm:small --set dekc=a.csv", "did you mean 'deck'"),
        (f"llm:small --out {SAMPLES / 'tournament-v1'}", "something other than a quiz"),
    ],
)
def test_a_mistake_gets_one_line(monkeypatch, capsys, arguments, cause):
    with serving(monkeypatch):
        assert main(["quiz", *arguments.split()]) == 2
    assert cause in capsys.readouterr().err
