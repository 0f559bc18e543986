import collections
import itertools
import json
import threading
from pathlib import Path

import numpy as np
import pytest

import agents
import noria_env
import wavelength_env
from agents.language import Limits, Tally, Transcript, check_field, play_in_words
from agents.language.transcript import Occasion
from tabletop import InputError
from tabletop.core.asking import PlayerError
from tabletop.core.matches import Matches
from tabletop.language.conversation import Said
from tests.language_models import KEY, Recorder, obliging, serving

MODEL_AND_SCRIPT = np.array([[0, 1], [1, 0], [0, 0]] * 2)


def table(game, model):
    player = agents.load(model, game) if isinstance(model, str) else agents.from_text(model, game)
    seeds = np.arange(len(MODEL_AND_SCRIPT))
    return Matches(game, [player, agents.load("heuristic", game)], seeds, MODEL_AND_SCRIPT, ids=100 + seeds)


def speak(matches, path=None, **limits):
    occasion = Occasion(Transcript(path), Limits(**limits))
    streams = np.random.default_rng(0).spawn(len(matches.ids))
    play_in_words(matches, streams, occasion, labels=["model", "script"], numbers=range(len(streams)))
    return occasion.transcript


def played(game, model, path=None, **limits):
    matches = table(game, model)
    return matches, speak(matches, path, **limits)


def moves(matches):
    actions = [[matches.game.action_names[one] for one in matches.actions(row)] for row in range(len(matches.ids))]
    return list(zip(actions, matches.words, matches.places, strict=True))


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_clues_are_typed_only_where_every_seat_reads_and_reasoning_reaches_nobody():
    matches, _ = played(wavelength_env.game(max_turns=2), model := Recorder())
    assert ["Zeppelin" in matches.words[row].values() for row in range(3)] == [False, False, True]
    assert not any("PRIVATE" in prompt for prompt in model.prompts)
    heard = "Clue: Zeppelin\nplayer_1 (rival): heckle stay\nplayer_2 (teammate): dial 60: as I see it\n"
    assert any(heard in prompt for prompt in model.prompts)


def test_the_games_do_not_depend_on_how_many_are_played_at_once():
    game = wavelength_env.game(max_turns=2)
    one, many = (played(game, lambda prompt: "no idea", concurrency=count, retries=0)[0] for count in (1, 6))
    assert moves(one) == moves(many)


def test_games_ask_at_once_up_to_the_limit():
    calls, inside, most, together = itertools.count(), [], [], threading.Barrier(2)

    def ask(prompt):
        inside.append(prompt)
        if next(calls) < 2:
            together.wait(30)
        most.append(len(inside))
        inside.remove(prompt)
        return obliging(prompt)

    played(wavelength_env.game(max_turns=1), ask, concurrency=2)
    assert max(most) == 2


@pytest.mark.parametrize("make", [lambda: wavelength_env.game(max_turns=3), lambda: noria_env.game(num_players=2)])
def test_outcomes_and_habits_are_those_of_the_same_moves_in_a_batch(make):
    game = make()
    players = [agents.load("heuristic", game)]
    spoken, batched = (Matches(game, players, np.array([5]), np.zeros((1, 2), int), counting=True) for _ in range(2))
    speak(spoken)
    batched.replay([spoken.actions(0)], [])
    assert np.array_equal(spoken.counts, batched.counts) and spoken.counts.any()
    assert np.allclose(spoken.outcomes, batched.outcomes) and spoken.truncated == batched.truncated


def test_the_tally_counts_refused_replies_and_random_moves():
    def ask(prompt):  # it gets the side right at its second try, and never a heckle
        return (
            "pass"
            if "Heckle." in prompt or ("Choose a side" in prompt and "Refused" not in prompt)
            else obliging(prompt)
        )

    # In one turn the model is asked for 3 decisions on team 0, and 2 heckles and 2 votes on team 1.
    # It has each team 4 times.
    tally = played(wavelength_env.game(max_turns=1), ask, retries=1)[1].tally()["model"]
    assert (tally.replies, tally.invalid, tally.random_moves) == (4 * (4 + 6), 4 * (1 + 4), 4 * 2)
    assert tally.invalid_rate == 5 / 10


def test_a_failed_run_keeps_its_finished_games_and_the_next_pays_for_no_reply_twice(tmp_path, monkeypatch):
    path, calls = tmp_path / "replies.jsonl", itertools.count()
    with serving(monkeypatch, lambda prompt: (402, "no credit") if next(calls) == 12 else obliging(prompt)) as requests:
        game = wavelength_env.game(max_turns=1, reader="llm:reader")
        failed = table(game, "llm:small")
        with pytest.raises(PlayerError, match="no credit") as caught:
            speak(failed, path, concurrency=1)
        assert failed.finished.tolist() == [True, True, False, False, False, False]
        assert caught.value.row == 2 and failed.questions[2].player == 0
        path.write_bytes(path.read_bytes() + b'{"format_version": 1, "pla')
        resumed, transcript = played(game, "llm:small", path)
        paid = len(requests) - 1
        assert moves(played(game, "llm:small")[0]) == moves(resumed)
        assert paid == len(requests) - 1 - paid == len(lines(path)) == 4 * (3 + 4) + 4
    assert collections.Counter(line["player"] for line in lines(path)) == {"model": 28, "(reader)": 4}
    assert transcript.tally() == Transcript(path).tally() and transcript.tally()["model"].prompt_tokens == 28 * 11
    assert lines(path)[0]["prompt"] == requests[0]["messages"][0]["content"] and KEY not in path.read_text()


def test_a_reader_that_is_a_function_is_asked_once_and_its_games_replay_without_it(tmp_path):
    places = itertools.count(20)
    game = wavelength_env.game(max_turns=2, reader=lambda left, right, clue: next(places))
    first, second = (played(game, obliging, tmp_path / "replies.jsonl")[0] for _ in range(2))
    assert moves(first) == moves(second) and next(places) == 20 + 8
    for row, (actions, words, placed) in enumerate(moves(first)):
        plain = wavelength_env.game(**game.options)
        replay = plain.conversation(plain.new(row))
        for move, action in enumerate(actions, 1):
            replay.apply(Said(action, words.get(move, ""), placed.get(move)))
        assert placed and replay.state.scores() == first.outcomes.scores[row].tolist()


def test_a_reader_that_fails_stops_the_games_and_is_named():
    with pytest.raises(PlayerError, match="the reader failed: ZeroDivisionError"):
        played(wavelength_env.game(reader=lambda left, right, clue: 1 / 0), obliging)


@pytest.mark.parametrize(
    ("line", "cause"), [("{", "line 1 is damaged"), ("{}", "no key 'player'"), ('{"format_version": 3}', "version 3")]
)
def test_a_damaged_log_is_refused_with_its_line(tmp_path, line, cause):
    (tmp_path / "replies.jsonl").write_text(line + "\n")
    with pytest.raises(InputError, match=cause):
        Transcript(tmp_path / "replies.jsonl")


def test_a_field_is_checked_before_it_plays(monkeypatch):
    game = wavelength_env.game()
    model, script = agents.from_text(obliging, game), agents.load("heuristic", game)
    assert check_field(game, [model, script]) and not check_field(game, [script])
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(InputError, match="OPENAI_BASE_URL"):
        check_field(wavelength_env.game(reader="llm:small"), [model, script])


def test_the_sample_log_is_counted_and_answers_its_prompts():
    path = Path(__file__).parents[2] / "samples" / "replies-v1.jsonl"
    transcript, first = Transcript(path), lines(path)[0]
    assert transcript.tally() == {first["player"]: Tally(2, 1, 0, 377 + 690, 20 + 13)}
    assert transcript.recall(first["player"], first["game_id"], first["move"], first["prompt"]).text == first["reply"]


def test_an_empty_reply_in_a_log_of_version_1_may_be_an_outage_and_is_asked_for_again(tmp_path):
    first = lines(Path(__file__).parents[2] / "samples" / "replies-v1.jsonl")[0]
    written = [first | {"reply": "", "move": 1}, first | {"reply": "", "move": 2, "format_version": 2}]
    (tmp_path / "replies.jsonl").write_text("".join(json.dumps(line) + "\n" for line in written))
    transcript = Transcript(tmp_path / "replies.jsonl")
    recalled = [transcript.recall(first["player"], first["game_id"], move, first["prompt"]) for move in (1, 2)]
    assert [reply is None for reply in recalled] == [True, False]
