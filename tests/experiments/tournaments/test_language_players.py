import json
import threading
import time

import pandas as pd
import pytest

import wavelength_env
from agents import from_text
from experiments import cli, report, tournament
from experiments.games import built_in_game
from tabletop import InputError, InputWarning
from tabletop.display.replays import read_record
from tests.experiments.entrants import files_in
from tests.language_models import KEY, Recorder, completion, obliging, serving

SHORT = {"max_turns": 2}


def logged(folder):
    return [json.loads(line) for line in (folder / "replies.jsonl").read_text().splitlines()]


def test_a_failing_server_stops_it_clearly_and_no_reply_is_paid_for_twice(tmp_path, monkeypatch, capsys):
    def play(folder):
        flags = (
            f"--set max_turns=2 --games 4 --cross-play 1 --concurrency 1 --workers 2 --json --out {tmp_path / folder}"
        )
        return cli.main(["tournament", "wavelength", "llm:small", "heuristic", *flags.split()]), *capsys.readouterr()

    with serving(monkeypatch) as whole:
        status, unbroken, _ = play("whole")
    assert status == 0 and len(logged(tmp_path / "whole")) == len(whole)
    with serving(monkeypatch, lambda prompt: obliging(prompt) if len(asked) <= 20 else (503, f"no: {KEY}")) as asked:
        status, _, error = play("cut")
    kept = len(pd.read_csv(tmp_path / "cut/games.csv"))
    assert status == 2 and error.count("\n") == 1 and "'llm:small'" in error and "status 503" in error
    assert 0 < kept < 4 and f"{kept} finished games and every reply are kept, and the same command carries on" in error
    with serving(monkeypatch) as rest:
        status, resumed, _ = play("cut")
    assert status == 0 and json.loads(resumed) == json.loads(unbroken) | {"played": 4 - kept, "reused": kept}
    assert len(rest) == len(whole) - 20 and files_in(tmp_path / "cut") == files_in(tmp_path / "whole")
    assert not any(KEY in text for text in (error, *(path.read_text() for path in (tmp_path / "cut").iterdir())))
    model, script = json.loads(unbroken)["players"]
    assert (model["invalid_rate"], model["prompt_tokens"], script["invalid_rate"]) == (0, 11 * len(whole), None)


@pytest.mark.parametrize("missing", ["OPENAI_BASE_URL", "OPENAI_API_KEY"])
@pytest.mark.parametrize(
    "field", ["llm:small random", "tests.experiments.entrants:talker random --set reader=llm:small"]
)
def test_a_missing_endpoint_or_key_is_refused_before_a_folder_is_made(missing, field, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv(missing)
    assert cli.main(["tournament", "wavelength", *field.split(), "--out", str(tmp_path / "out")]) == 2
    assert missing in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_refused_replies_are_retried_and_counted_and_then_a_random_move_is_played(tmp_path):
    game, ask = (
        wavelength_env.game(**SHORT),
        Recorder(lambda prompt: "Hmm." if "Heckle." in prompt else obliging(prompt)),
    )
    field = {"mumbler": from_text(ask, game), "script": "heuristic"}
    result = tournament(game, field, games=2, cross_play=0, retries=3, out=tmp_path)
    row, refused = result.players[0], sum("Heckle." in prompt for prompt in ask.prompts)
    assert refused == 4 * row["random_moves"] > 0 and row["invalid_rate"] == refused / len(ask.prompts)
    assert f"{row['invalid_rate']:.1%}" in str(result)
    with pytest.raises(InputError, match="whose retries is 3, not 2"):
        tournament(game, field, games=2, cross_play=0, out=tmp_path)


def test_games_ask_side_by_side_up_to_the_limit():
    game, waiting, most = wavelength_env.game(max_turns=1), set(), []

    def ask(prompt):
        waiting.add(threading.get_ident())
        time.sleep(0.02)
        most.append(len(waiting))
        waiting.remove(threading.get_ident())
        return obliging(prompt)

    tournament(game, [from_text(ask, game), "random"], games=6, cross_play=0, concurrency=3)
    assert max(most) == 3


def test_a_reader_places_typed_clues_for_scripts_and_the_records_replay_without_it(tmp_path):
    def play():
        game = wavelength_env.game(reader=lambda left, right, clue: 80, **SHORT)
        return tournament(game, [from_text(obliging, game), "heuristic"], games=2, out=tmp_path, records=True)

    assert play().players == play().players
    record = read_record(tmp_path / "records/game-0.json", built_in_game)
    (move,) = (move for move, words in record.words.items() if words == "Zeppelin")
    text = (tmp_path / "records/game-0.json").read_text()
    assert json.loads(text)["places"] == {str(move): 80} and "PRIVATE" not in text


def test_the_report_has_a_models_distance_in_each_role_beside_peoples(tmp_path, quick):
    game = wavelength_env.game(**SHORT)
    tournament(game, {"model": from_text(obliging, game), "script": "heuristic"}, games=2, out=tmp_path)
    page, games = report(tmp_path, labels={"model": "Mine"}), pd.read_csv(tmp_path / "cross_play_games.csv")
    sheet = pd.read_csv(page.with_name("1-distance-from-the-target-by-role.csv"))
    means = sheet.set_index(["role", "player", "partner"])["mean"]
    for role, other in (("psychic", "guessers"), ("guessers", "psychic")):
        for partner, own in [("(all players)", games), ("script", games[games[other] == "script"])]:
            distance, turns = (own[own[role] == "model"].filter(like=name).sum().sum() for name in ("dist", "turns"))
            assert means[role, "Mine", partner] == pytest.approx(distance / 10 / turns)
    assert means.iloc[-3:].tolist() == [14.3, 10.3, 7.2] and "<th>invalid</th>" in page.read_text()


def test_a_mended_function_is_not_answered_with_the_replies_of_the_broken_one(tmp_path):
    def play(ask, version):
        player = from_text(ask, game)
        player.identity = {"version": version}
        return tournament(game, {"model": player, "script": "heuristic"}, games=2, cross_play=0, out=tmp_path)

    game = wavelength_env.game(**SHORT)
    broken = Recorder(lambda prompt: obliging(prompt) if len(broken.prompts) < 5 else 1 / 0)
    with pytest.raises(InputError, match="ZeroDivisionError"):
        play(broken, "1")
    mended = Recorder()
    with pytest.warns(InputWarning, match="since it failed"):
        assert play(mended, "2").players[0]["replies"] == len(mended.prompts) == len(logged(tmp_path))


def test_every_fallback_is_counted_in_the_results_and_marked_in_the_records(tmp_path, monkeypatch, quick):
    def answer(prompt):
        return "pass" if "Heckle." in prompt or "Where on it" in prompt else obliging(prompt)

    with serving(monkeypatch, answer):
        options = {"max_turns": 1, "reader": "llm:reader"}
        settings = {"games": 2, "cross_play": 0, "retries": 0, "out": tmp_path, "records": True}
        result = tournament("wavelength", ["llm:small", "heuristic"], options=options, **settings)
    # The model is the psychic in one game, and the two hecklers in the other.
    assert [result.players[0][name] for name in ("random_moves", "missing_clues", "default_places")] == [2, 0, 1]
    marks = [json.loads(path.read_text())["fallbacks"] for path in sorted((tmp_path / "records").iterdir())]
    assert sorted(marks, key=len) == [{"2": "default_place"}, {"3": "random_move", "5": "random_move"}]
    told = "Random moves: 2. Clues that the reader could not place, and so put at 50: 1."
    assert told in str(result) and told in report(tmp_path).read_text()


def test_an_outage_inside_a_status_200_stops_it_and_leaves_nothing_in_the_log(tmp_path, monkeypatch):
    def play():
        return tournament("wavelength", ["llm:small", "random"], options=SHORT, games=2, cross_play=0, out=tmp_path)

    with serving(monkeypatch, lambda prompt: completion("", "error")), pytest.raises(InputError, match="broke off"):
        play()
    assert not (tmp_path / "replies.jsonl").exists()
    with serving(monkeypatch, lambda prompt: completion(obliging(prompt), model="small-0613")):
        row = play().players[0]
    assert (row["invalid_rate"], row["random_moves"], row["prompt_tokens"]) == (0, 0, None)
    assert {line["model"] for line in logged(tmp_path)} == {"small-0613"}


def test_a_models_settings_its_limit_and_its_reader_are_part_of_the_tournament(tmp_path, monkeypatch):
    def play(temperature=0, reader="", max_tokens=8):
        text = f'[mine]\nrequest = {{ temperature = {temperature} }}\n[judge]\nsystem = "{reader}"'
        (tmp_path / "models.toml").write_text(text)
        options = {"max_turns": 1, "reader": "llm:judge"}
        settings = {"models": tmp_path / "models.toml", "max_tokens": max_tokens, "out": tmp_path / "out"}
        return tournament("wavelength", ["llm:mine", "random"], options=options, games=2, cross_play=0, **settings)

    with serving(monkeypatch):
        assert (play().played, play().reused) == (2, 2)
        for changes, cause in [
            ({"temperature": 1}, "changed its request"),
            ({"max_tokens": 99}, "--max-tokens"),
            ({"reader": "Be strict."}, "whose reader's system is"),
        ]:
            with pytest.raises(InputError, match=cause):
                play(**changes)


def test_two_entrants_that_one_model_answers_get_a_warning(monkeypatch):
    with (
        serving(monkeypatch, lambda prompt: completion(obliging(prompt), model="loaded")),
        pytest.warns(InputWarning, match="'llm:a' and 'llm:b' were both answered by the same model, 'loaded'"),
    ):
        tournament("wavelength", ["llm:a", "llm:b"], options={"max_turns": 1}, games=2, cross_play=0)
