"""A user's game, at the same tables as ours."""

import io
import json

import pytest

import wavelength_env
from experiments.cli import main
from tabletop.display.scene import Scene
from tests.experiments.playing.web.screens import client_of
from tests.records import random_record


def test_it_is_played_and_replayed_in_the_terminal(pig, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("roll\nhold\n" * 200))
    assert main(["play", "pig:game", "--players", "2", "--seed", "1", "--save", str(tmp_path / "pig.json")]) == 0
    scores = json.loads((tmp_path / "pig.json").read_text())["scores"]
    result = f"Winner: {['human', 'heuristic'][scores.index(50)]}, with 50 points."
    assert result in capsys.readouterr().out
    assert main(["replay", str(tmp_path / "pig.json"), "--game", "pig:game"]) == 0 and result in capsys.readouterr().out


def test_it_is_served_only_when_the_command_names_it(pig):
    seats = [{"player": "heuristic"}, {"player": "random"}]
    for mode in ("pig", "pig:game"):
        assert "the game cannot be" in client_of().post("tables", json={"mode": mode, "seats": seats}).json()["error"]
    client = client_of(games=["pig:game"])
    assert client.get("modes").json()[0]["teams"] == {"2": 2, "3": 3, "4": 4}
    path = f"tables/{client.post('tables', json={'mode': 'pig', 'seats': seats}).json()['key']}"
    while (view := client.get(path).json())["phase"] != "over":
        client.post(
            f"{path}/{'advance' if view['waited'] is None else 'wait'}",
            json={"version": view["version"], "hurry": True},
        )
    record = client.get(f"{path}/record").json()
    assert view["result"].endswith("with 50 points.") and client.post("records", json=record).is_success
    assert "--game module:factory" in client_of().post("records", json=record).json()["error"]


@pytest.mark.parametrize("mode", ["teams", "coop"])
def test_a_truncated_game_has_no_winner(mode):
    record = random_record(wavelength_env.game(mode=mode, max_turns=1))
    scene = record.scene_after(len(record.actions))
    assert Scene(scene.state).result().endswith("with no winner.") and scene.result().endswith("with no winner.")
