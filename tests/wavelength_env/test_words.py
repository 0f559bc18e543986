"""Prompts, the reader, and decks without clues."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import agents
import wavelength_env
from tabletop import InputError
from tabletop.display.replays import read_record
from tabletop.kit import Said
from tabletop.language.speaking import speak
from tests.language_models import Recorder, obliging, serving
from tests.playing import edited, play, walk

ASKS = {"side": "Choose a side", "clue": "Give a clue", "dial": "Reply 'dial P'", "heckle": "Heckle."}


def table(*moves, seed=0, **options):
    env = wavelength_env.text_env(**options)
    env.reset(seed=seed)
    for move in moves:
        env.step(move)
    return env


def finish(env):
    for _ in env.agent_iter():
        prompt, _, terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else obliging(prompt))
    return env


def hand_in(prompt):
    return dict(re.findall(r"^(clue \d+) = (.*)$", prompt, re.MULTILINE))


@pytest.mark.parametrize("options", [{"num_players": 6, "talk_rounds": 2}, {"mode": "coop"}], ids=["teams", "coop"])
def test_a_views_prompt_has_the_true_words_whatever_was_resampled_and_asks_for_one_kind_of_move(options):
    for step, state in zip(range(40), walk(wavelength_env.game(**options).new(0), 0), strict=False):
        prompt, true = state.view(step).prompt(0), state.to_dict()
        assert prompt == state.view(step + 1).prompt(0)
        assert not true["spectrum"] or "Spectrum: {} (0) to {} (100)".format(*true["spectrum"]) in prompt
        assert not true["clue"] or f"Clue: {true['clue']}\n" in prompt
        assert not true["last_turn"] or f'"{true["last_turn"]["clue"]}" on {true["last_turn"]["spectrum"][0]}' in prompt
        assert ("Target" in prompt) == (true["stage"] == "clue") and "say" not in prompt and "remark" not in prompt
        verb = state.game.action_name(state.legal_actions()[0]).split()[0]
        assert [kind for kind, phrase in ASKS.items() if phrase in prompt] == [verb] * (verb in ASKS)


def test_a_guessers_prompt_does_not_depend_on_the_secrets():
    state = play(wavelength_env.game().new(0), "side 0", "clue 0", "heckle left")
    other = edited(state, target=3.3, readings=[1, 2, 3, 4], hand=state.to_dict()["hand"][::-1])
    assert state.view(0).prompt(0) == other.view(0).prompt(0) and "(rival): heckle left" in state.view(0).prompt(0)


def test_a_batchs_view_gives_each_row_its_own_prompt():
    batch = wavelength_env.batch(3, seed=0)
    for _ in range(11):
        batch.step(batch.random_actions())
    view = batch.view([2, 0], seed=0)
    assert [view.prompt(0), view.prompt(1)] == [batch.state(row).view(1).prompt(0) for row in (2, 0)]
    with pytest.raises(InputError, match="row must be"):
        view.prompt(2)


def test_a_view_at_a_table_has_the_typed_clue_and_does_not_lead_to_the_true_state():
    game, views = wavelength_env.game(), []
    conversation = game.conversation(game.new(0))
    for said in (Said("side 0"), Said("clue 0", "Zeppelin"), Said("heckle left", "brr")):
        conversation.apply(said)
    keeper = type("Keeper", (), {"act": lambda _, view: views.append(view) or ["dial 1"]})()
    speak(keeper, conversation, np.random.default_rng(0))
    assert "Clue: Zeppelin\nplayer_1 (rival): heckle left: brr" in views[0].prompt(0)
    stream = conversation.state.record.stream.counter.tobytes()
    assert stream in pickle.dumps(conversation) and stream not in pickle.dumps(views[0])


def test_a_prompt_has_the_goal_and_the_scoring_and_the_psychics_all_eight_rules():
    env = table("side 0")
    assert re.findall(r"^(\d)\. ", env.observe("player_0"), re.MULTILINE) == list("12345678")
    assert all(part in env.observe("player_1") for part in ("10 points", "within 2.5 of the target scores 4"))
    assert all(part in table(mode="coop").observe("player_1") for part in ("16 points", "scores 3 points and adds"))


def test_the_hand_is_shuffled_only_on_request_and_a_listed_clue_is_the_one_given():
    plain, shuffled = table("side 0"), table("side 0", shuffle=True)
    ranked = {f"clue {place}": held["clue"] for place, held in enumerate(plain.game_state.to_dict()["hand"])}
    assert list(hand_in(plain.observe("player_0")).items()) == list(ranked.items())
    in_view = hand_in(plain.game_state.view(0).prompt(0))
    assert in_view == ranked and list(in_view) != list(ranked)  # its numbers stay those of the actions
    listed = hand_in(shuffled.observe("player_0"))
    assert list(listed) == list(ranked) and list(listed.values()) == list(in_view.values())
    shuffled.step("clue 3")
    assert shuffled.game_state.to_dict()["clue"] == listed["clue 3"]


@pytest.mark.parametrize(
    "words",
    ["\U0001fae8 \U0001fadf", "\u0645\u06cc\u200c\u0631\u0648\u0645", "\u200f\u05e9\u05dc\u05d5\u05dd\u200e ok"],
)
def test_new_emoji_joiners_and_direction_marks_are_words_like_any_other(words):
    env = table("side 0", f"say {words}", f"heckle stay: \u202b{words}\u202c")
    assert f"Clue: {words}\nplayer_1 (rival): heckle stay: {words}\n" in env.observe("player_2")


def test_numeric_seats_read_a_typed_clue_about_where_the_reader_puts_it():
    asked, dials = [], []
    env = wavelength_env.text_env(players={2: "heuristic"}, reader=lambda *words: asked.append(words) or 70)
    for seed in range(60):
        env.reset(seed=seed)
        for move in ("side 0", "say Zeppelin", "heckle stay"):
            env.step(move)
        position = env.game_state.to_dict()
        assert (
            asked[-1] == (*position["spectrum"], "Zeppelin") and abs(position["dial"] - position["readings"][2]) <= 0.5
        )
        dials.append(position["dial"])
    assert abs(np.median(dials) - 70) < 7 and 8 < np.std(dials) < 28 and len(asked) == 60  # the spread is 22


def test_a_reader_changes_nothing_for_a_clue_of_the_hand_and_is_kept_out_of_the_options():
    env = table("side 0", "clue 1", reader=lambda *words: 1 / 0)
    assert env.game_state.to_dict() == play(wavelength_env.game().new(0), "side 0", "clue 1").to_dict()
    assert env.game.options == wavelength_env.game().options


@pytest.mark.parametrize("place", [101, -1, float("nan"), "70", None, True])
def test_a_reader_that_gives_no_place_is_refused_even_where_illegal_moves_are_forgiven(place):
    env = table("side 0", reader=lambda *words: place, illegal="random")
    with pytest.raises(InputError, match="the reader must return a number from 0 to 100"):
        env.step("say Zeppelin")
    assert env.game_state.to_dict()["stage"] == "clue"


@pytest.mark.parametrize(
    ("reply", "place"),
    [("72", 72), ("Between 0 and 100, near 60.\n**72.5**", 72.5), ("I put it at 72/100", 72), ("70 or 80", 50)],
)
def test_a_model_reads_a_clue_without_the_target_or_else_it_lies_in_the_middle(monkeypatch, reply, place):
    with serving(monkeypatch, lambda prompt: reply) as requests:
        assert wavelength_env.game(reader="llm:small").reader("Cold", "Hot", "Soup") == place
    assert "Cold (0) to Hot (100)" in requests[0]["messages"][0]["content"]


def test_a_reader_is_refused_at_the_start_if_it_is_none_or_has_no_endpoint(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    for reader, cause in (("os:system", "reader must be a function"), ("llm:small", "OPENAI_BASE_URL")):
        with pytest.raises(InputError, match=cause):
            wavelength_env.text_env(reader=reader)


def test_a_seated_language_player_hears_typed_words_and_a_champion_plays_by_a_reader():
    model = Recorder()
    players = dict.fromkeys((1, 2, 3), agents.from_text(model, wavelength_env.game()))
    env = table("side 0", "say Soup", players=players)
    assert "Clue: Soup" in model.prompts[1] and "Clue: Zeppelin" in env.observe("player_0")
    assert finish(table(players={1: "champion", 2: "champion"}, reader=lambda *words: 80)).game_state.is_over


def test_the_sample_record_of_a_placed_clue_replays_with_readings_and_no_reader():
    path = Path(__file__).parents[1] / "samples" / "record-v2.json"
    record = read_record(path, lambda name, options: wavelength_env.game(**options))
    position = record.last_scene().conversation.position(None)
    assert position["clue"] == "Zeppelin" and len(position["readings"]) == 4 and record.game.reader is None


@pytest.fixture
def pairs(tmp_path):
    (tmp_path / "pairs.csv").write_text("Damp,Parched\nFlimsy,Sturdy\nCramped,Roomy\n")
    return tmp_path / "pairs.csv"


def test_a_deck_without_clues_plays_where_they_are_typed(pairs):
    env = table("side 0", deck=pairs, render_mode="ansi")
    assert "Reply 'say TEXT'" in env.observe("player_0") and "no clue)" not in env.observe("player_0") + env.render()
    with pytest.raises(InputError, match="no hand; legal: 'say TEXT'"):
        env.step("clue 0")
    state = finish(env).game_state
    assert max(state.scores()) >= 10 and env.game.from_dict(state.to_dict()).to_dict() == state.to_dict()


@pytest.mark.parametrize(
    "use",
    [
        wavelength_env.env,
        wavelength_env.parallel_env,
        wavelength_env.gym_env,
        lambda deck: wavelength_env.batch(2, deck=deck),
        lambda deck: wavelength_env.game(deck=deck).new(0).apply("side 0"),
        lambda deck: wavelength_env.text_env(deck=deck, players={3: "heuristic"}, reader=lambda *words: 50),
    ],
)
def test_elsewhere_it_is_refused_with_the_reason(pairs, use):
    with pytest.raises(InputError, match="clues are needed here: a numeric player can give only the deck's"):
        use(deck=pairs)
