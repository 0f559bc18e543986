"""A server's faults, and the models file."""

import json
import os
import re
import signal
import socket
import threading
import traceback

import pytest

import agents
import wavelength_env
from agents.language import Limits, endpoint, models
from agents.language.limits import concurrently, pause
from agents.language.models import Model
from tabletop import InputError, InputWarning
from tests.language_models import KEY, Recorder, completion, serving
from tests.playing import play


@pytest.fixture
def waits(monkeypatch):
    """The pauses between tries, which take no time here."""
    monkeypatch.setattr(endpoint, "pause", (waits := []).append)
    return waits


def ask(prompt="Hello", **limits):
    return endpoint.Endpoint(Model("small"))(prompt, Limits(**limits))


def error(status, **fields):
    return status, json.dumps({"error": fields})


FAULTS = [
    (503, "busy"),
    (200, "<html>"),
    (200, '{"choices": []}'),
    (200, '{"choices": null}'),
    (200, '{"choices": [{"finish_reason": "stop"}]}'),
    error(200, code=502, message="The provider is down"),
    (200, '{"error": "overloaded", "choices": [{"message": {"content": "dial 5"}}]}'),
    (200, '{"choices": [{"error": {"code": 500}, "message": {"content": ""}}]}'),
    completion("dial 5", "error"),
]


def test_a_servers_fault_is_asked_again_and_is_never_a_reply(monkeypatch, waits):
    answers = iter([answer for fault in FAULTS for answer in (fault, "dial 60")])
    with serving(monkeypatch, lambda prompt: next(answers)):
        assert [ask().text for _ in FAULTS] == ["dial 60"] * len(FAULTS)


@pytest.mark.parametrize("limited", [(429, "slow down"), error(200, code=429), error(200, message="Rate limit hit")])
def test_retries_outlast_a_quota_by_the_minute_and_then_end(monkeypatch, waits, limited):
    with serving(monkeypatch, lambda prompt: limited if sum(waits) < 61 else "dial 60"):
        assert ask().text == "dial 60"
    with serving(monkeypatch, lambda prompt: limited), pytest.raises(InputError, match=r"still, after \d+ s"):
        ask()


@pytest.mark.parametrize(
    ("answer", "tries", "cause"),
    [
        ((500, "broken\n\x1b[2J"), 6, r"status 500: broken \\x1b"),
        ((401, f"{KEY} is wrong"), 1, r"status 401: \[key\] is wrong"),
        ((200, "<html>"), 6, "other than a chat completion: <html>"),
        ((400, "no such model"), 2, "status 400: no such model"),  # it rejects a harmless prompt too
    ],
)
def test_a_server_that_keeps_failing_ends_in_one_line_without_the_key(monkeypatch, waits, answer, tries, cause):
    game = wavelength_env.game()
    with serving(monkeypatch, lambda prompt: answer) as requests, pytest.raises(InputError) as stop:
        agents.load("llm:small", game).act(game.new(0).view())
    assert re.search(rf"got no reply: the server at 127.0.0.1:\d+ .*answered .*{cause}", str(stop.value))
    assert len(requests) == tries and KEY not in "".join(traceback.format_exception(stop.value))


@pytest.mark.parametrize(
    "rejection",
    [error(400, code="content_filter"), (400, "too long"), error(200, code=403), completion(None, "content_filter")],
)
def test_a_prompt_that_is_always_rejected_is_a_refused_reply(monkeypatch, rejection):
    with serving(monkeypatch, lambda prompt: rejection if "Wavelength" in prompt else "yes"):
        game = wavelength_env.game()
        assert agents.load("llm:small", game).answer("Wavelength", str) is None


def test_the_timeout_bounds_a_request_that_trickles_for_ever(monkeypatch):
    def trickle(listener):
        with listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not done.wait(0.01):
                connection.sendall(b"a")

    done = threading.Event()
    monkeypatch.setattr(endpoint, "SERVER_RETRIES", 0)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{listener.getsockname()[1]}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        with pytest.raises(InputError, match=r"took over 0\.2 s"):
            ask(timeout=0.2)
        done.set()


def test_content_may_be_in_parts_and_a_count_that_is_not_given_is_none(monkeypatch):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "dial 1"}]}, {"type": "text", "text": "dial 7"}]
    with serving(monkeypatch, lambda prompt: completion(parts, model="small-0613")):
        assert ask() == ("dial 7", None, None, False, "small-0613", None)


def test_no_part_of_a_reply_that_was_cut_short_is_played(monkeypatch):
    game = wavelength_env.game()
    state = play(game.new(0), "side 0", "clue 0", "heckle stay")
    cut = completion("dial 20\nOr is it much lou", "length")
    with serving(monkeypatch, lambda prompt: "dial 60" if "was cut" in prompt else cut):
        assert game.action_name(agents.load("llm:small", game).act(state.view())[0]) == "dial 60"


def test_the_limit_is_sent_as_max_tokens_until_a_server_refuses_that(monkeypatch):
    refusal = error(400, message="'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
    answers = iter(["a", refusal, "b", "c", completion("d", usage={"completion_tokens": 900})])
    with serving(monkeypatch, lambda prompt: next(answers)) as requests:
        model = endpoint.Endpoint(Model("small"))
        assert [model("Hello", Limits(max_tokens=9)).text for _ in range(3)] == ["a", "b", "c"]
        with pytest.warns(InputWarning, match="more tokens than --max-tokens"):
            model("Hello", Limits(max_tokens=9))
    lengths = [(request.get("max_tokens"), request.get("max_completion_tokens")) for request in requests]
    assert lengths == [(9, None)] * 2 + [(None, 9)] * 3


def test_an_interruption_waits_for_the_reply_under_way_and_makes_no_new_request(capsys):
    stop = threading.Event()
    done = []

    def work(row):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        stop.wait(30)
        threading.Event().wait(0.1)
        done.append("the reply")
        pause(0)
        done.append("another request")

    with pytest.raises(KeyboardInterrupt):
        concurrently(work, 3, 1, stop)
    assert done == ["the reply"]


def test_the_models_file_gives_a_model_its_own_server_key_prompt_and_sampling(monkeypatch, tmp_path):
    game = wavelength_env.game()
    with serving(monkeypatch, Recorder()) as own:
        address = os.environ["OPENAI_BASE_URL"]
        monkeypatch.setenv("LOCAL_KEY", "another-key")
        (tmp_path / "models.toml").write_text(
            f'''[cold]
            model = "org/big"
            base_url = "{address}"
            api_key_env = "LOCAL_KEY"
            system = "Play well."
            request = {{ temperature = 0, top_k = 5 }}'''
        )
        with serving(monkeypatch, Recorder()) as common:
            for name in ("llm:cold", "llm:other"):
                agents.load(name, game, models=tmp_path / "models.toml").act(game.new(0).view())
    [request] = own
    assert (request["model"], request["key"]) == ("org/big", "Bearer another-key")
    assert (request["temperature"], request["top_k"]) == (0, 5)
    assert request["messages"][0] == {"role": "system", "content": "Play well."}
    assert [(one["model"], one["key"], len(one["messages"])) for one in common] == [("other", f"Bearer {KEY}", 1)]
    assert models.VARIABLE not in os.environ


def test_a_models_identity_has_no_password():
    identity = Model("big", "https://me:secret@127.0.0.1:9/v1/?key=secret", request={"seed": 1}).identity
    assert identity == {"model": "big", "base_url": "127.0.0.1:9/v1", "request": '{"seed": 1}'}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('model = "big"', "'model' must be a table"),
        ('[a]\nsytem = "x"', "did you mean 'system'"),
        (f'[a]\napi_key = "{KEY}"', "did you mean 'api_key_env'"),
        (f'[a]\napi_key_env = "{KEY}"', "the name of the variable"),
        ('[a]\nbase_url = "localhost:8000"', "base_url must be"),
        ('[qwen-2.5]\nmodel = "x"', "a name with a dot needs quotes"),
        ("[a]\nrequest = { stream = true }", "request cannot set 'stream'"),
        ("[a]\nrequest = { seed = 2024-01-01 }", "a date"),
        ("format_version = 2", "format version 2 is unknown"),
    ],
)
def test_a_mistake_in_the_models_file_is_named_and_no_key_is_quoted(tmp_path, text, cause):
    (tmp_path / "models.toml").write_text(text)
    with pytest.raises(InputError, match=f"models.toml.*{cause}") as refusal:
        models.read_models(tmp_path / "models.toml")
    assert KEY not in str(refusal.value)
