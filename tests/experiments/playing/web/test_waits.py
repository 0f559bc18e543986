"""Agents and readers that are slow, or fail."""

import sys
import threading
from types import SimpleNamespace

import pytest

from experiments.playing.web import app
from tests.experiments.playing.web.screens import Screen, client_of
from tests.language_models import serving


@pytest.fixture
def released(monkeypatch):
    monkeypatch.setattr(app, "PATIENCE", 0.01)
    event = threading.Event()
    yield event
    event.set()


def test_more_hanging_agents_than_the_pool_has_threads_hold_up_no_other_game(monkeypatch, released):
    calls = []

    def act(view):
        calls.append(view)
        released.wait(120)
        return view.action_mask.argmax(axis=1)

    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(make=lambda game: SimpleNamespace(act=act)))
    monkeypatch.setattr(app, "MAX_KEPT", 50)
    with client_of("mine:make") as client:
        for _ in range(41):
            stuck = Screen(client, "coop", "mine:make", "human")
            assert stuck.post("advance").json()["waited"] is not None
        assert stuck.post("advance").status_code == 409  # as after a reload
        assert Screen(client, "coop", "random", "human").send("advance").json()["version"] == 1
    assert len(calls) <= 41


@pytest.mark.parametrize("late_reply", ["side 0", "Lovely weather."])
def test_a_model_that_was_given_up_is_asked_no_more_and_plays_nothing(monkeypatch, released, late_reply):
    asked = threading.Event()

    def reply(prompt):
        asked.set()
        released.wait(120)
        return late_reply

    with serving(monkeypatch, reply) as requests:
        screen = Screen(client_of("llm:small"), "coop", "llm:small", "human")
        before = set(threading.enumerate())
        screen.post("advance")
        assert asked.wait(120)
        [waiting] = [thread for thread in set(threading.enumerate()) - before if thread.name == "wait"]
        assert screen.post("cancel").json()["failure"] == "you stopped waiting for llm:small"
        released.set()
        waiting.join(120)
    assert len(requests) == 1 and screen.post("wait").json()["log"] == []


def test_a_random_move_stands_in_only_after_a_failure(monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(make=lambda game: SimpleNamespace(act=lambda view: 1 / 0)))
    screen = Screen(client_of("mine:make"), "coop", "mine:make", "human")
    assert screen.send("stand-in").status_code == 400
    assert "ZeroDivisionError" in screen.send("advance").json()["failure"]
    view = screen.send("stand-in").json()
    assert "played at random" in view["log"][0]["fallback"] and not view["failure"]


def test_a_reader_can_be_given_up_and_the_psychic_keeps_the_turn(released):
    screen = Screen(client_of(reader=lambda *_: released.wait(120)), "coop", "human", "heuristic")
    screen.play("side 0")
    assert screen.post("move", move="say Teapot").json()["waited"] is not None
    assert screen.post("move", move="clue 0").status_code == 409
    assert screen.post("cancel").json()["failure"] == "you stopped waiting for the reader"
    screen.play("clue 1")


def test_a_readers_server_that_fails_is_told_in_plain_words(monkeypatch):
    with serving(monkeypatch, lambda prompt: (401, "no such key")):
        screen = Screen(client_of(reader="llm:small"), "coop", "human", "heuristic")
        screen.play("side 0", "say Teapot")
    assert screen.view["failure"].startswith("the reader got no reply: the server at 127.0.0.1")
