"""Language players, the reader and decks without clues, at a person's table."""

import io
import json
from pathlib import Path

import pytest

import experiments
import wavelength_env
from experiments.cli import main
from experiments.games import built_in_game
from tabletop import InputError
from tabletop.display.replays import read_record
from tests.experiments.playing.web.screens import Screen, client_of
from tests.language_models import serving
from tests.records import random_record


@pytest.fixture
def bare_deck(tmp_path):
    (tmp_path / "bare.csv").write_text("left,right\nHot,Cold\nSoft,Hard\n")
    return tmp_path / "bare.csv"


def test_a_model_reads_a_persons_clue_and_types_its_own(monkeypatch):
    with serving(monkeypatch) as requests:
        client = client_of("llm:small")
        assert (
            "llm:small" in client.post("seating", json={"mode": "noria", "seats": 2}).json()["opponents"]
            and not requests
        )
        screen = Screen(client, "coop", "human", "llm:small")
        screen.play("side 0", "say Teapot")
        while screen.view["phase"] == "agent":
            screen.send("advance")
    told = [entry["told"] for entry in screen.view["log"]]
    assert "Teapot" in requests[0]["messages"][-1]["content"] and "PRIVATE" not in json.dumps(screen.view)
    assert told[2] == "Move the dial to 60: “as I see it”" and told[-1] == "Give the clue “Zeppelin”"


def test_a_reader_lets_a_person_be_psychic_for_a_script_and_the_record_needs_none(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\nsay Teapot\nquit\n"))
    options = {"mode": "coop", "num_players": 2, "reader": lambda left, right, clue: 95}
    state = experiments.play("wavelength", options=options, seed=0, save=tmp_path / "game.json")
    record = json.loads((tmp_path / "game.json").read_text())
    assert record["places"] == {"2": 95} and "reader" not in record["options"]
    assert state.to_dict()["last_turn"]["dial"] > 60
    assert experiments.replay(tmp_path / "game.json").to_dict() == state.to_dict()


def test_the_servers_reader_is_asked_once_for_a_clue(monkeypatch):
    with serving(monkeypatch) as requests:
        client = client_of(reader="llm:small")
        screen = Screen(client, "coop", "human", "heuristic")
        screen.play("side 0", "say Teapot")
        record = client.get(f"{screen.path}/save").json()
        assert client.post("records", json=record).is_success and Screen(client, "noria", "human", "random").view
    assert record["places"] == {"2": 80} and len(requests) == 1


def test_a_reader_that_fails_loses_nothing_and_one_with_no_endpoint_is_refused_at_the_start(monkeypatch):
    screen = Screen(client_of(reader=lambda *_: 1 / 0), "coop", "human", "heuristic")
    screen.play("side 0")
    assert "the reader raised ZeroDivisionError" in screen.send("move", move="say Teapot").json()["failure"]
    screen.play("clue 0")
    for variable in ("OPENAI_BASE_URL", "OPENAI_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(InputError, match="OPENAI_"):
        client_of(reader="llm:small")


def test_a_record_cannot_name_a_reader(tmp_path, capsys):
    record = random_record(wavelength_env.game(), moves=1).to_dict()
    record["options"]["reader"] = "llm:theirs"
    assert "only a flag" in client_of().post("records", json=record).json()["error"]
    (tmp_path / "game.json").write_text(json.dumps(record))
    assert main(["replay", str(tmp_path / "game.json")]) == 2 and "only a flag" in capsys.readouterr().err


def test_a_deck_without_clues_is_for_those_who_type(bare_deck):
    client = client_of(deck=bare_deck)
    seating = client.post("seating", json={"mode": "coop", "seats": 2}).json()
    assert seating["opponents"] == [] and "clues are needed" in seating["missing"]["heuristic"]
    screen = Screen(client, "coop", "human", "human")
    screen.send("take-screen")
    screen.play("side 0")
    assert (screen.view["moves"], screen.view["typing"]) == ([], "clue")
    assert "type one" in screen.send("move", move="clue 0").json()["error"]
    screen.play("say Teapot", "dial 5", "dial 5")
    assert "Teapot" in screen.view["picture"] and "(no clue)" not in json.dumps(screen.view)


def test_it_plays_in_the_terminal_too(bare_deck, monkeypatch, capsys):
    arguments = ["--set", "mode=coop", "--set", f"deck={bare_deck}"]
    assert main(["play", "wavelength", *arguments]) == 2 and "clues are needed" in capsys.readouterr().err
    monkeypatch.setattr("sys.stdin", io.StringIO("\n1\n\n1\nsay Teapot\n60\n\n"))
    assert main(["play", "wavelength", "human", "human", *arguments]) == 0
    printed = capsys.readouterr().out
    assert printed.count("type one") == 2 and "and the dial 60." in printed


def test_a_random_move_and_a_default_place_are_marked_in_the_terminal_and_the_record(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\nsay Teapot\n"))
    with serving(monkeypatch, lambda prompt: "pass"):
        (tmp_path / "models.toml").write_text('[mute]\nmodel = "small"')
        flags = f"--set mode=coop --players 2 --set max_turns=1 --set reader=llm:mute --models {tmp_path}/models.toml"
        assert main(["play", "wavelength", "llm:mute", *flags.split(), "--save", f"{tmp_path}/game.json"]) == 0
    shown = capsys.readouterr().out
    assert "“Teapot” [the reader could not place this clue" in shown and "[played at random" in shown
    assert "llm:mute (seat 1) had 2 random moves." in shown
    fallbacks = json.loads((tmp_path / "game.json").read_text())["fallbacks"]
    assert fallbacks == {"2": "default_place", "3": "random_move", "4": "random_move"}  # a lone guesser dials twice
    experiments.replay(tmp_path / "game.json")
    assert "[played at random" in capsys.readouterr().out


def test_a_missing_clue_is_marked_in_the_browsers_log(monkeypatch, bare_deck):
    with serving(monkeypatch, lambda prompt: "side 0"):
        screen = Screen(client_of("llm:small", deck=bare_deck), "coop", "llm:small", "human")
        while screen.view["phase"] == "agent":
            screen.send("advance")
    assert [entry["fallback"] for entry in screen.view["log"]] == ["", "the player gave no usable clue"]


def test_the_sample_record_keeps_its_marks():
    record = read_record(Path(__file__).parents[2] / "samples" / "record-v3.json", built_in_game)
    assert [said.fallback for said in record.moves] == ["", "default_place", "random_move"]


def test_the_sample_record_keeps_its_people_and_a_clue_that_they_allowed():
    record = read_record(Path(__file__).parents[2] / "samples" / "record-v4.json", built_in_game)
    assert record.people == [0, 1] and record.players == ["random", "master"]
    assert record.last_scene().conversation.position(None)["clue"] == "1984"


@pytest.mark.parametrize(
    ("language", "typed", "refusals"),
    [
        ("en", "say Pomme de terre\nanyway", 1),
        ("other", "say Pomme de terre", 0),
        ("other", "say 70\nsay Pomme de terre", 1),
        ("it", "say settanta\nboard\nanyway\nsay Pomme de terre\nanyway", 2),
    ],
)
def test_the_terminal_takes_a_language_and_a_waiver(language, typed, refusals, monkeypatch, tmp_path, capsys):
    (tmp_path / "deck.csv").write_text("left,right\nPeu de sel,Trop de sel\nPeu de bruit,Trop de bruit\n")
    monkeypatch.setattr("sys.stdin", io.StringIO(f"\n1\n{typed}\n"))
    flags = f"--set mode=coop --set deck={tmp_path}/deck.csv --language {language} --save {tmp_path}/game.json"
    assert main(["play", "wavelength", "human", "human", *flags.split()]) == 0
    assert capsys.readouterr().out.count("breaks rule") == refusals
    assert read_record(tmp_path / "game.json", built_in_game).words == {2: "Pomme de terre"}


def test_an_unknown_language_is_refused_at_the_start(capsys):
    for command in (["play", "wavelength"], ["serve", "--port", "0"]):
        assert main([*command, "--language", "fr"]) == 2 and "en, it, other" in capsys.readouterr().err
