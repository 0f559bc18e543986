"""In headless Chromium: the table says only what is true, plays only what was meant, and keeps it in view."""

import re
import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import noria_env
import wavelength_env
from experiments.playing.web import app
from experiments.playing.web.lobby import Lobby
from tabletop.display.replays import GameRecord
from tests import language_models
from tests.experiments.playing.web.browsing import (
    IN_A_BROWSER,
    SEED,
    SIDEWAYS,
    UPRIGHT,
    saved_record,
    scripted,
    serving,
    until_round,
)
from tests.records import random_record

pytestmark = IN_A_BROWSER
NORIA = noria_env.game()
FOR_TWO = noria_env.game(num_players=2)
TEAMS = wavelength_env.game()
COOP = wavelength_env.game(mode="coop", num_players=2)
FOR_THREE = wavelength_env.game(mode="coop", num_players=3)
SET_UP = ["start energy", "start research"]
CLUE_IS_DUE = ["side 0"]
DIAL_IS_DUE = ["side 0", "clue 0"]
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
LOW_LAPTOP = {"viewport": {"width": 1366, "height": 657}}
MODEL = SimpleNamespace(answer=language_models.obliging, requests=[])
ALL_IN_VIEW = 0.99


def screens(*sizes):
    return pytest.mark.parametrize("you", sizes, ids=lambda size: str(size["viewport"]["width"]), indirect=True)


@pytest.fixture(scope="module")
def address():
    with (
        pytest.MonkeyPatch.context() as patch,
        language_models.serving(patch, lambda prompt: MODEL.answer(prompt)) as MODEL.requests,
    ):
        patch.setattr(app, "PATIENCE", 0.2)
        with serving(app.make_app(Lobby(["llm:small"], {}))) as address:
            yield address


@pytest.fixture
def hanging(monkeypatch):
    """The model answers nothing until this is set."""
    released = threading.Event()
    monkeypatch.setattr(MODEL, "answer", lambda prompt: released.wait(120) and language_models.obliging(prompt))
    yield released
    released.set()


def moves_played(you):
    you.phase()
    return len(you.view()["log"])


def offers(game, action):
    return lambda state: state.mask[game.action_id(action)]


# Advice


def test_a_disc_that_cannot_be_used_says_why_and_a_click_does_not_inspect_it(you):
    page = you.page
    records = (random_record(FOR_TWO, seed) for seed in range(20))
    record = next(one.until(move) for one in records for move, scene in enumerate(one.scenes()) if scene.blocked())
    blocked = record.last_scene().blocked()[0]
    you.sit(record, "human", "human")
    assert blocked.effect in page.inner_text("#moves .blocked")
    page.mouse.click(*you.middle(f'.lit[data-spot="{blocked.spots[0]}"]'))
    assert blocked.effect in page.inner_text("#menu") and moves_played(you) == len(record.actions)
    page.click("#help")
    assert all(topic in page.inner_text("dialog") for topic in ("full wheel", "surcharge", "black market"))


def test_the_buttons_warn_of_a_second_action_and_the_advice_names_it(you):
    you.sit(scripted(FOR_TWO, offers(FOR_TWO, "again")), "human", "human")
    assert "second action" in you.page.inner_text('[data-action="end turn"] .warns')
    assert "upgraded disc again" in you.page.inner_text(".advice")


# Models


def test_moves_that_stood_in_for_nonsense_are_marked_wherever_they_are_told(you, monkeypatch):
    page = you.page
    monkeypatch.setattr(MODEL, "answer", lambda prompt: "Lovely weather.")
    you.sit(GameRecord(FOR_THREE, SEED, []), "llm:small", "human", "human")
    you.phase()
    assert re.search(r"Give the clue “.+” \[played at random", page.inner_text("#status"))
    you.sit(GameRecord(COOP, SEED, DIAL_IS_DUE), "human", "llm:small")
    you.phase()
    dials = page.locator("#log .told", has_text="Move the dial").all_inner_texts()
    assert len(dials) == 2 and all("played at random" in told for told in dials)


def test_ask_shows_a_typed_clue_and_never_a_random_move(you, monkeypatch):
    page = you.page
    you.review(GameRecord(COOP, SEED, DIAL_IS_DUE), 1)
    page.select_option("#agent", "llm:small")
    expect(page.locator(".chance").first).to_have_text("Give the clue “Zeppelin”100.0%")
    monkeypatch.setattr(MODEL, "answer", lambda prompt: "Lovely weather.")
    page.click(".steps >> text=Next")
    expect(page.locator("#analysis")).to_contain_text("gave no legal move")
    assert not page.locator(".chance").count()


def test_a_hanging_model_shows_its_time_is_asked_once_and_can_be_given_up(you, hanging):
    page = you.page
    you.sit(GameRecord(FOR_THREE, SEED, []), "llm:small", "human", "human")
    expect(page.locator("#waited")).to_have_text(re.compile(r"[1-9]\d* s"))
    asked = len(MODEL.requests)
    page.reload()
    page.click("#stop")
    expect(page.locator("#status")).to_contain_text("You stopped waiting for llm:small")
    assert len(MODEL.requests) <= asked + 1 and moves_played(you) == 0
    page.press("#stand-in", "Enter")
    page.wait_for_selector("#stop")
    hanging.set()
    you.phase()
    assert [bool(move["fallback"]) for move in you.view()["log"]] == [True, False]


def test_a_hanging_model_holds_up_no_other_question_of_a_review(you, hanging):
    page = you.page
    you.review(GameRecord(COOP, SEED, DIAL_IS_DUE), 0)
    page.select_option("#agent", "llm:small")
    page.click("#stop")
    assert page.input_value("#agent") == "" and not page.inner_text("#analysis")
    page.select_option("#agent", "llm:small")
    page.wait_for_selector("#waited")
    page.select_option("#agent", "heuristic")
    expect(page.locator("#analysis")).to_contain_text("How much heuristic favours")


def test_a_models_teammate_is_told_why_there_is_no_box_for_a_clue(you):
    you.sit(GameRecord(TEAMS, SEED, CLUE_IS_DUE), "human", "heuristic", "llm:small", "random")
    assert "heuristic, random cannot read words" in you.page.inner_text(".blocked")
    you.page.keyboard.press("ArrowDown")
    you.page.keyboard.type("Hot tea")
    assert not you.page.query_selector("#clue") and moves_played(you) == 1


# Keys


@pytest.mark.parametrize("keys", [[], ["ArrowDown"]])
def test_letters_go_to_the_box_for_a_clue(you, keys):
    you.sit(GameRecord(COOP, SEED, CLUE_IS_DUE), "human", "llm:small")
    for key in keys:
        you.page.keyboard.press(key)
    you.page.keyboard.type("Hot tea")
    assert you.page.input_value("#clue") == "Hot tea" and moves_played(you) == 1


def test_a_second_enter_sets_no_dial_and_shows_no_secret(you):
    page = you.page
    you.sit(GameRecord(FOR_THREE, SEED, DIAL_IS_DUE), "human", "human", "human")
    for played in (3, 4, 5):
        page.keyboard.press("ArrowRight")
        for key in ("Enter", "Enter", "Space"):
            page.keyboard.press(key)
            assert moves_played(you) == played
    assert you.phase() == "handover"


def test_a_second_enter_does_not_replay_what_was_undone(you):
    page = you.page
    you.sit(GameRecord(FOR_TWO, SEED, SET_UP * 2), "human", "human")
    for key, played in (("ArrowDown", 4), ("Enter", 5), ("Enter", 5)):
        page.keyboard.press(key)
        assert moves_played(you) == played
    page.focus("#undo")
    for key in ("Enter", "Enter", "Space"):
        page.keyboard.press(key)
        assert moves_played(you) == 4


def test_the_arrows_do_not_scrub_behind_the_help(you):
    you.review(random_record(TEAMS, SEED, 9), 3)
    you.page.click("#help")
    you.page.keyboard.press("ArrowRight")
    assert you.page.input_value("#scrub") == "3"


# A shared screen


def test_a_reload_the_way_back_and_another_tab_all_ask_for_the_screen_again(you):
    page = you.page
    you.sit(GameRecord(COOP, SEED, CLUE_IS_DUE), "human", "human")

    def through_the_lobby():
        page.click("nav a")
        page.click("#begun a")

    for come_back in (page.reload, through_the_lobby):
        page.press("#take-screen", "Enter")
        assert you.phase() == "person" and "Target" in page.text_content("#board")
        assert "Target" not in you.view()["picture"]
        come_back()
        assert you.phase() == "handover" and "Target" not in page.text_content("#board")


# In view

IS_ON_TOP = """one => {
    const box = one.getBoundingClientRect();
    const isOnTop = (y) => one.contains(document.elementFromPoint(box.x + box.width / 2, y));
    return isOnTop(box.top + 2) && isOnTop(box.bottom - 2);
}"""


def is_in_sight(locator):
    return locator.evaluate(IS_ON_TOP)


@screens(LAPTOP, UPRIGHT, SIDEWAYS)
def test_the_list_counts_the_moves_out_of_sight_and_the_focused_one_is_never_among_them(you):
    page = you.page
    you.sit(GameRecord(NORIA, SEED, SET_UP * 4), *["human"] * 4)
    buttons = page.locator("#side [data-action]").all()
    hidden = sum(not is_in_sight(button) for button in buttons)
    assert len(buttons) == 13 and page.inner_text("#more") == f"↓ {hidden} more moves"
    assert is_in_sight(page.locator('[data-action="end turn"]'))
    for _ in buttons:
        page.keyboard.press("ArrowDown")
        assert is_in_sight(page.locator("button:focus"))


@screens(LOW_LAPTOP)
def test_the_review_keeps_its_controls_beside_a_better_turn_and_has_rounds_and_a_download(you, tmp_path):
    page = you.page
    opening = scripted(FOR_TWO, until_round(4), player="champion")
    wasted = [*opening.actions, "end turn"]
    record = scripted(FOR_TWO, until_round(5), opening=wasted, player="champion")
    you.review(record, 0)
    page.click("#mistakes button")
    page.click("#better summary")
    assert "In place of" in page.inner_text("#better")
    assert all(is_in_sight(page.locator(control)) for control in ("#agent", "#viewer", "#scrub", "#play-on"))
    assert page.locator("#graph .round").all_text_contents() == ["1", "2", "3", "4"]
    mover = record.scene_after(int(page.input_value("#scrub"))).state.seat
    reading = page.locator("#readings > span").nth(mover).text_content()[1:]
    expect(page.locator("#value b")).to_have_text(reading)
    assert saved_record(page, "#download", tmp_path).actions == record.actions


def test_the_log_of_a_watched_game_follows_it_to_the_end(you):
    you.sit(scripted(FOR_TWO, until_round(15)), "heuristic", "heuristic")
    assert you.phase() == "over"
    expect(you.page.locator("#log summary").last).to_be_in_viewport()


@screens(UPRIGHT)
def test_the_end_comes_into_view_on_a_phone_and_the_lobby_lists_it(you):
    page = you.page
    you.sit(scripted(FOR_TWO, until_round(16)), "human", "heuristic")
    page.evaluate("scrollTo(0, 1500)")
    assert you.choose("end turn") == "over"
    expect(page.locator("#status h2")).to_be_in_viewport(ratio=ALL_IN_VIEW)
    result = page.inner_text("#status h2")
    page.press("nav a", "Enter")
    page.press(f"#finished a:has-text('{result}')", "Enter")
    assert you.phase() == "over"


@screens(UPRIGHT)
def test_a_phone_shows_the_latest_remark_and_turning_it_keeps_the_dial_and_the_words(you):
    page = you.page
    record = GameRecord(TEAMS, SEED, [*DIAL_IS_DUE, "heckle left"], words={3: "Far too warm"})
    you.sit(record, *["human"] * 4)
    assert is_in_sight(page.locator("#status p", has_text="Far too warm"))
    page.fill("#slider", "0")
    page.fill("#remark", "Not at all")
    page.set_viewport_size({"width": 1180, "height": 820})
    try:
        expect(page.locator("#board > svg")).to_have_count(1)
        assert page.inner_text("#set-dial") == "Set the dial at 0" and page.input_value("#remark") == "Not at all"
    finally:
        page.set_viewport_size(UPRIGHT["viewport"])


def test_a_paused_game_stays_paused_after_a_reload(you):
    page = you.page
    page.evaluate("localStorage.pace = 'slow'")
    you.sit(GameRecord(FOR_TWO, SEED, []), "heuristic", "heuristic")
    page.click("#pause")
    page.reload()
    assert page.inner_text("#pause") == "Play" and "plays next" in page.inner_text("#status")


def test_a_failed_save_says_so(you):
    page = you.page
    page.route(re.compile("/(save|record)$"), lambda route: route.abort())
    try:
        you.sit(GameRecord(FOR_TWO, SEED, []), "human", "human")
        page.click("#save")
        page.click("#save-file")
        expect(page.locator("dialog")).to_contain_text("Nothing was saved: the server does not answer.")
        you.review(random_record(TEAMS, SEED, 3), 0)
        page.click("#download")
        expect(page.locator("#toast")).to_contain_text("Nothing was saved")
    finally:
        page.unroute_all()


# Words


def test_a_tie_break_is_announced(you):
    seeds = (random_record(TEAMS, seed) for seed in range(300))
    record = next(record for record in seeds if record.last_scene().state.record.tie_break)
    move = next(move for move, scene in enumerate(record.scenes()) if scene.state.record.tie_break)
    you.sit(record.until(move), *["human"] * 4)
    assert "so a tie-break begins" in you.page.inner_text("#status")


def test_people_stay_people_whatever_their_names(you, tmp_path):
    page = you.page
    seats = [{"player": "human", "name": "random"}, {"player": "human", "name": "master"}, {"player": "random"}]
    you.open(f"table/{you.post('tables', {'mode': 'noria', 'seats': seats})['key']}", "#save")
    page.click("#save")
    saved_record(page, "#save-file", tmp_path)
    you.open("", "#start:enabled")
    page.check('[value="coop"]', force=True)
    expect(page.locator("#missing")).to_contain_text("master cannot play wavelength")
    assert not re.search("hooks|bots", page.inner_text("#missing"))
    page.set_input_files("#saved", tmp_path / "game.json")
    page.wait_for_selector("#from")
    chosen = page.eval_on_selector_all("#seats select", "all => all.map((one) => one.value)")
    assert chosen == ["human", "human", "random"]


def test_a_refusal_can_be_waived_and_the_lobby_chooses_the_language(you, tmp_path):
    page = you.page

    def say(clue, language):
        you.open("", "#start:enabled")
        page.check('[value="coop"]', force=True)
        page.select_option("#language", language)
        you.start("coop", "human", "human")
        page.press("#take-screen", "Enter")
        you.choose("side 0")
        page.fill("#clue", clue)
        page.keyboard.press("Enter")

    say("settanta", "it")
    expect(page.locator("#refusal")).to_contain_text("breaks rule 5")
    page.click("#waive")
    page.wait_for_selector("#set-dial")
    page.click("#save")
    assert saved_record(page, "#save-file", tmp_path).words == {2: "settanta"}
    say(COOP.new(SEED).to_dict()["card"][0][0], "other")
    page.wait_for_selector("#set-dial")
