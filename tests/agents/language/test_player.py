import pickle
import threading

import numpy as np
import pytest

import agents
import noria_env
import wavelength_env
from tabletop import InputError, InputWarning
from tests.language_models import KEY, Recorder, obliging, serving
from tests.playing import play


@pytest.fixture
def game():
    return wavelength_env.game()


def move(player, state, seed=0):
    return state.game.action_name(player.act(state.view(seed))[0])


def test_a_refused_reply_goes_back_with_its_reason(game):
    model = Recorder(lambda prompt: "Side 1." if "Refused" in prompt else "side 2")
    assert move(agents.from_text(model, game), game.new(0)) == "side 1"
    assert model.prompts[1] == f"{model.prompts[0]}\nRefused: 'side 2' is illegal now; legal: 'side 0', 'side 1'"


@pytest.mark.filterwarnings("ignore:.*a random one")
@pytest.mark.parametrize("retries", [0, 3])
def test_after_the_retries_the_move_is_random_and_follows_the_seed(game, retries):
    model, state = Recorder(lambda prompt: None), play(game.new(0), "side 0", "clue 0", "heckle stay")
    moves = [move(agents.from_text(model, game, retries=retries), state, seed) for seed in (1, 1, 2, 3)]
    assert moves[0] == moves[1] and len(set(moves)) > 1 and len(model.prompts) == 4 * (1 + retries)


def test_the_clue_that_a_model_picks_is_the_one_listed_and_the_first_is_not_the_nearest(game):
    places = []
    for seed in range(40):
        model, state = Recorder(lambda prompt: "clue 0"), play(game.new(seed), "side 0")
        state.apply(action := move(agents.from_text(model, game), state))
        assert f"\nclue 0 = {state.to_dict()['clue']}\nclue 1 = " in model.prompts[0]
        places.append(int(action.split()[1]))
    assert 5.3 < np.mean(places) < 9.7  # 7.5, within three standard errors


def test_rows_are_asked_at_once_up_to_the_limit():
    batch, together, inside, most = wavelength_env.batch(9, seed=0), threading.Barrier(3), [], []

    def ask(prompt):
        inside.append(prompt)
        together.wait(30)
        most.append(len(inside))
        inside.remove(prompt)
        return "side 1"

    assert agents.from_text(ask, batch.game, concurrency=3).act(batch.view()).tolist() == [1] * 9
    assert max(most) == 3


def test_a_model_is_asked_only_where_noria_leaves_a_choice():
    game, model, choices = noria_env.game(num_players=2), Recorder(), 0
    player, state = agents.from_text(model, game), game.new(0)
    for _ in range(60):
        choices += len(state.legal_actions()) > 1
        state.apply(move(player, state))
    assert len(model.prompts) == choices < 60


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda game: agents.from_text("gpt", game), "ask must be a function"),
        (lambda game: agents.from_text(obliging, "wavelength"), "game must be a game"),
        (lambda game: agents.from_text(obliging, game, retries=-1), "retries must be"),
        (lambda game: agents.from_text(obliging, game, concurrency=0), "concurrency must be"),
        (lambda game: move(agents.from_text(lambda prompt: 3, game), game.new(0)), "ask must return the text"),
        (lambda game: agents.load("llm:", game), "llm:MODEL"),
    ],
)
def test_a_mistake_is_named(game, make, cause):
    with pytest.raises(InputError, match=cause):
        make(game)


@pytest.mark.parametrize(
    ("url", "key", "cause"),
    [
        ("", KEY, "OPENAI_BASE_URL"),
        ("127.0.0.1:9/v1", KEY, "OPENAI_BASE_URL"),
        ("http://127.0.0.1:port/v1", KEY, "OPENAI_BASE_URL"),
        ("http://127.0.0.1:9/v1", " ", "OPENAI_API_KEY"),
        ("http://127.0.0.1:9/v1", f"{KEY}\u200b", "OPENAI_API_KEY"),
    ],
)
def test_a_missing_endpoint_or_key_is_refused_when_the_player_is_made(game, monkeypatch, url, key, cause):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(InputError, match=cause) as refusal:
        agents.load("llm:small", game)
    assert KEY not in str(refusal.value)


def test_a_model_is_asked_by_its_whole_name_and_a_copy_holds_no_key(game, monkeypatch):
    with serving(monkeypatch, lambda prompt: "side 1") as requests:
        copy = pickle.dumps(agents.load("llm:org/small-1.5:8b", game))
        assert move(pickle.loads(copy), game.new(0)) == "side 1"
    (request,) = requests
    assert (request["model"], request["key"]) == ("org/small-1.5:8b", f"Bearer {KEY}") and KEY.encode() not in copy


def test_a_lone_guesser_is_asked_once_and_one_of_two_is_asked_again():
    for seats, asked in ((4, 1), (6, 3)):
        game = wavelength_env.game(num_players=seats, heckling=False)
        model = Recorder()
        player = agents.from_text(model, game)
        state = play(game.new(0), "side 0", "clue 0")
        while state.to_dict()["stage"] != "vote":
            state.apply(move(player, state))
        assert (len(model.prompts), state.to_dict()["dial"]) == (asked, 60)


def test_a_random_move_away_from_any_table_gets_a_warning(game):
    with pytest.warns(InputWarning, match="a random one was played"):
        move(agents.from_text(lambda prompt: "pass", game), game.new(0))


def test_a_text_env_lists_what_stood_in_for_its_seated_models_and_its_reader(game, monkeypatch):
    with serving(monkeypatch, lambda prompt: "pass"):
        env = wavelength_env.text_env(players={1: "llm:small"}, reader="llm:small")
        env.reset(seed=0)
        env.step("side 0")
        assert env.last()[4] == {"illegal": False}
        env.step("say Zeppelin")
    expected = [{"seat": 0, "fallback": "default_place"}, {"seat": 1, "fallback": "random_move"}]
    assert env.last()[4]["fallbacks"] == expected
