import json
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import httpx
import numpy as np
import pytest

import noria_env
import wavelength_env
from agents.networks.dense import Network, NeuralPlayer
from experiments.cli import main
from experiments.playing.web import app
from tests.experiments.playing.web.screens import SEED, Screen, answer, client_of
from tests.playing import play
from tests.records import random_record, words_in

SAMPLES = Path(__file__).parents[3] / "samples"
JSON = {"content-type": "application/json"}


@pytest.fixture(scope="module")
def client():
    return client_of()


def offered(monkeypatch, factory):
    """A client whose server was started with a user's own player, `mine:make`."""
    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(make=factory))
    return client_of("mine:make")


def test_a_guesser_is_sent_no_secret_and_the_record_only_at_the_end(client):
    screen, sent = Screen(client, "wavelength", "heuristic", "heuristic", "human", "heuristic"), []
    while screen.view["phase"] != "over":
        sent.append(screen.view)
        assert client.get(f"{screen.path}/record").status_code == screen.send("review").status_code == 400
        screen.play(screen.view["moves"][0]["action"]) if "moves" in screen.view else screen.send("advance")
    record = client.get(f"{screen.path}/record").json()
    state = wavelength_env.game().new(SEED)
    for view, action in zip(sent, record["actions"], strict=True):
        truth, everything = state.to_dict(), json.dumps(view, ensure_ascii=False)
        shown = words_in(view["picture"])
        assert str(SEED) not in everything and truth["random_stream"] not in everything
        assert ("psychic alone" in everything.lower()) == (truth["psychic"] == 2)
        if truth["psychic"] != 2:
            assert not {held["clue"] for held in truth["hand"]} & set(shown)
            assert '"clue ' not in everything and '"side ' not in everything
        state.apply(action)
    assert (screen.view["seed"], record["seed"], record["scores"]) == (str(SEED), SEED, state.scores())


def test_the_stack_is_shown_only_when_nobody_is_playing(client):
    for players, is_shown in ((["human", "random"], False), (["human", "human"], False), (["random", "random"], True)):
        assert ("tile" in Screen(client, "noria", *players).view["picture"]) == is_shown


def test_a_shared_screen_shows_the_psychics_secrets_only_while_the_psychic_has_it(client):
    screen = Screen(client, "coop", "human", "human")
    card = wavelength_env.game(mode="coop", num_players=2).new(SEED).to_dict()["card"]
    assert screen.view["phase"] == "handover" and card[0][0] not in json.dumps(screen.view)
    assert screen.send("move", move="side 0").status_code == 409
    screen.send("take-screen")
    screen.play("side 0")
    assert "Target" in screen.view["picture"]
    screen.play("say Teapot")
    assert screen.view["phase"] == "person" and "Target" not in screen.view["picture"]


def test_undo_stops_at_what_revealed_a_secret(client):
    screen = Screen(client, "noria", "human", "human")
    screen.play(*["start energy", "start research"] * 2, "end turn", "end turn", "end turn", "end turn")
    before = screen.view["picture"]
    screen.play("use m0")  # the journey disc, two turns on from m2
    assert screen.send("undo").json()["picture"] == before
    screen.play("use m0", "explore")
    assert not screen.view["can_undo"] and screen.send("undo").status_code == 400


def test_a_second_click_for_the_same_position_changes_nothing(client):
    screen = Screen(client, "noria", "human", "random")
    screen.play("start energy")
    assert screen.send("move", move="start research", version=0).status_code == 409
    assert client.get(screen.path).json() == screen.view


def test_a_request_cannot_name_a_module_or_a_path(client, tmp_path, monkeypatch):
    (tmp_path / "trap.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    review = client.post("records", content=(SAMPLES / "record-v1.json").read_bytes(), headers=JSON).json()["key"]
    for name in ("trap:make", str(tmp_path), f"mcts:1:{tmp_path}"):
        table = client.post("tables", json={"mode": "noria", "seats": [{"player": name}] * 2})
        analysis = answer(client, f"records/{review}/analysis", {"move": 0, "agent": name})
        assert "an opponent cannot be" in table.json()["error"] and table.json() == analysis
        assert "the game cannot be" in client.post("seating", json={"mode": name, "seats": 2}).json()["error"]


def test_an_uploaded_record_gets_the_servers_deck_and_never_the_one_it_names(client, tmp_path):
    data = random_record(wavelength_env.game(deck=SAMPLES / "deck-v1.csv"), moves=3).to_dict()
    assert "another deck" in client.post("records", json=data).json()["error"]  # though that file is there to open
    own = client_of(deck=shutil.copy(SAMPLES / "deck-v1.csv", tmp_path))
    assert own.post("records", json=data | {"options": {"deck": "gone.csv"}}).is_success
    assert own.post("records", json=random_record(wavelength_env.game(), moves=3).to_dict()).is_success


def test_a_review_gives_an_agents_probabilities_and_value(monkeypatch):
    game = noria_env.game()
    bias = np.zeros(game.num_actions + 1)
    bias[[game.action_id("start energy"), -1]] = np.log(2), 0.25
    network = Network({"0.weight": np.zeros((len(bias), game.observation_size)), "0.bias": bias})
    client, record = offered(monkeypatch, lambda _: NeuralPlayer(network)), random_record(game, SEED, 3)
    path = f"records/{client.post('records', json=record.to_dict()).json()['key']}"
    analysis = answer(client, f"{path}/analysis", {"move": 0, "agent": "mine:make"})
    assert [move["probability"] for move in analysis["moves"]] == pytest.approx([0.5, 0.25, 0.25])
    assert analysis["value"] == 0.25
    assert [move["action"] for move in analysis["moves"] if move["played"]] == record.actions[:1]
    scripted = answer(client, f"{path}/analysis", {"move": 0, "agent": "heuristic"})
    assert scripted["moves"][0]["probability"] == 1 and "value" not in scripted
    picture = client.post(f"{path}/position", json={"move": 2, "seat": 1}).json()["picture"]
    assert picture == play(game.new(SEED), *record.actions[:2]).to_svg(1)


def test_the_table_answers_while_an_agent_thinks(monkeypatch):
    started, may_finish = threading.Event(), threading.Event()

    def act(view):
        started.set()
        assert may_finish.wait(60)
        return view.action_mask.argmax(axis=1)

    with offered(monkeypatch, lambda _: SimpleNamespace(act=act)) as client, ThreadPoolExecutor() as pool:
        screen = Screen(client, "noria", "mine:make", "human")
        thinking = pool.submit(screen.send, "advance")
        assert started.wait(60) and client.get(screen.path).json()["version"] == 0
        may_finish.set()
        assert thinking.result().json()["version"] == 1


def test_only_opponents_that_can_play_a_table_are_offered(client, monkeypatch, tmp_path):
    monkeypatch.setattr("agents.players.shipped.CHAMPIONS", tmp_path)
    assert client.post("seating", json={"mode": "coop", "seats": 5}).json()["opponents"] == [
        "heuristic",
        "random",
        "mcts",
        "mcts:2000",
    ]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8000", "origin": "http://localhost:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "other.example:8000"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:9000"}, 403),
        ({"origin": "null"}, 403),
        ({"content-type": "text/plain"}, 403),
    ],
)
def test_other_sites_are_refused(client, headers, status):
    response = client.post("seating", content='{"mode": "noria", "seats": 2}', headers=JSON | headers)
    assert response.status_code == status and "default-src 'self'" in response.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"[" * 100_000, 400),
        (b"\xff\xfe\xfd", 400),
        (b"[]", 400),
        (b'{"mode": "noria", "seats": [{"player": "human"}]}', 400),
        (b'{"mode": "noria", "seats": [1, 2], "\\ud800": 1}', 400),
        (b'{"mode": "noria", "seats": [{"player": "human"}, {"player": "human"}], "seed": "-1"}', 400),
        (b" " * (app.MAX_BODY + 1), 413),
    ],
    ids=range(8),
)
def test_a_bad_request_gets_its_cause(client, body, status):
    for path in ("tables", "records"):
        response = client.post(path, content=body, headers=JSON)
        assert response.status_code == status and response.json()["error"]


def test_the_table_unused_for_longest_makes_room(monkeypatch):
    monkeypatch.setattr(app, "MAX_KEPT", 2)
    client = client_of()
    first, second = (Screen(client, "noria", "human", "human") for _ in range(2))
    client.get(first.path)
    Screen(client, "noria", "human", "human")
    assert (client.get(first.path).status_code, client.get(second.path).status_code) == (200, 404)


def test_a_bad_argument_gets_one_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        mistakes = {
            "cannot listen on": ["--port", str(taken.getsockname()[1])],
            "did you mean 'deck'": ["--set", "dek=x"],
            "did you mean 'champion'": ["champoin"],
        }
        for cause, arguments in mistakes.items():
            assert main(["serve", *arguments]) == 2 and cause in capsys.readouterr().err


def test_the_command_says_that_it_compiles_and_when_it_has():
    command = [sys.executable, "-m", "experiments", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[4]) as server:
        try:
            opening, compiling, compiled = (server.stdout.readline() for _ in range(3))
            assert opening.startswith("Open http://127.0.0.1:") and compiling.startswith("Compiling the search")
            assert compiled.endswith("every player is ready.\n")
            assert httpx.get(f"{opening.split()[1]}api/status", trust_env=False, timeout=60).json() == {
                "compiling": False
            }
        finally:
            server.terminate()


def test_no_request_reads_the_deck_again(tmp_path):
    deck = Path(shutil.copy(SAMPLES / "deck-v1.csv", tmp_path))
    client = client_of(deck=deck)
    deck.unlink()
    for mode, seats in (("coop", 3), ("wavelength", 9)):
        assert "heuristic" in client.post("seating", json={"mode": mode, "seats": seats}).json()["opponents"]
        screen = Screen(client, mode, *["heuristic"] * seats)
        assert client.post("records", json=client.get(f"{screen.path}/save").json()).is_success


def test_the_log_has_an_entry_for_every_move_of_a_game(client):
    record = random_record(noria_env.game(num_players=2))
    path = f"records/{client.post('records', json=record.to_dict()).json()['key']}"
    view = client.post(f"{path}/position", json={"move": len(record.actions)}).json()
    assert [entry["seat"] for entry in view["log"]] == [scene.state.seat for scene in record.scenes()][:-1]
    assert len(view["turns"]) == 2 * (1 + 16) and view["log"][-1]["period"] == "Round 16"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"move": 4}, "from 0 to 3"),
        ({"seats": [{"player": "human"}]}, "has 4 seats"),
        ({"seats": [{"player": "os:exit"}] * 4}, "cannot be"),
    ],
)
def test_playing_on_is_checked_like_a_new_game(client, changes, cause):
    key = client.post("records", json=random_record(noria_env.game(), moves=3).to_dict()).json()["key"]
    request = {"move": 3, "seats": [{"player": "human"}] * 4} | changes
    assert cause in client.post(f"records/{key}/play-on", json=request).json()["error"]
