"""The pages in headless Chromium. All the tests share a browser and a server, and most start in mid-game."""

import json
import random
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

import noria_env
import wavelength_env
from experiments.playing.web.app import make_app
from experiments.playing.web.lobby import Lobby
from noria_env.rules import words
from tabletop.display.replays import GameRecord
from tests.experiments.playing.web.browsing import (
    DESKTOP,
    IN_A_BROWSER,
    SEED,
    SERVER,
    SIDEWAYS,
    UPRIGHT,
    saved_record,
    scripted,
    serving,
    until_round,
)
from tests.records import MARKUP, deck_of_markup, random_record

pytestmark = IN_A_BROWSER
NORIA, FOR_TWO, WAVELENGTH = noria_env.game(), noria_env.game(num_players=2), wavelength_env.game()
COOP = wavelength_env.game(mode="coop", num_players=2)
SET_UP = ["start energy", "start research"] * 2
AGENTS = ["heuristic"] * 3


class Slow:
    """Its value is the number of legal moves, so that a test knows which position it is of."""

    def act(self, view):
        return view.action_mask.argmax(axis=1)

    def analyse(self, view):
        assert SERVER.may_answer.wait(60)
        return view.action_mask / view.action_mask.sum(), np.array([view.action_mask.sum()])


@pytest.fixture(scope="module")
def deck(tmp_path_factory):
    return deck_of_markup(tmp_path_factory.mktemp("deck"))


@pytest.fixture(scope="module")
def address(deck, pig):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "mine", SimpleNamespace(slow=lambda game: Slow()))
        lobby = Lobby(["mine:slow"], {"deck": deck}, ["pig:game"])
        with serving(make_app(lobby, is_compiling=lambda: SERVER.is_compiling)) as address:
            yield address


on_a_phone = pytest.mark.parametrize("you", [UPRIGHT, SIDEWAYS], ids=["upright", "sideways"], indirect=True)


def final_record(page, tmp_path):
    """The downloaded record, which must agree with the scores on the screen."""
    totals = page.locator("#breakdown tr:last-child td").all_inner_texts()
    record = saved_record(page, "#download", tmp_path)
    assert record.seed == SEED
    assert [int(total) for total in totals if total] == record.final_scores()[: record.game.num_teams]
    return record


# Whole games


def test_noria_is_played_to_the_end_by_clicks_on_the_board(you, tmp_path):
    you.sit(scripted(FOR_TWO, until_round(16)), "human", "heuristic")
    rng = random.Random(0)
    while you.phase() != "over":
        others = '.lit:not([data-spot^="rotate"], [data-spot="swap"], [data-spot^="stock"])'
        if not (you.click_one('.lit[data-spot^="slot"]', rng) or you.click_one(others, rng)):
            assert you.click_one('#side :is([data-action="end turn"], [data-action="done"], [data-action^="pay"])', rng)
        you.click_one("#menu:not([hidden]) button:first-of-type", rng)
    final_record(you.page, tmp_path)


@pytest.mark.parametrize("verb", ["invest", "seat", "buy", "travel", "take", "produce", "pay"])
def test_each_kind_of_place_on_the_board_plays_its_move(you, verb):
    def offered(state):
        moves = (
            FOR_TWO.scene(state).moves()
            if any(FOR_TWO.action_name(one).startswith(verb) for one in state.legal_actions())
            else []
        )
        return [move for move in moves if move.action.startswith(verb)]

    record = scripted(FOR_TWO, offered)
    move = offered(record.last_scene().state)[0]
    you.sit(record, "human", "human")
    you.page.mouse.click(*you.middle(f'.lit[data-spot="{move.spots[0]}"]'))
    you.phase()
    assert you.view()["log"][len(record.actions)]["told"] == str(move)


def test_costs_swaps_undo_and_a_reload(you):
    page = you.page
    you.sit(GameRecord(FOR_TWO, SEED, [*SET_UP, "inspect m0", "end turn", "end turn"]), "human", "human")
    page.hover('.lit[data-spot="swap"]')
    expect(page.locator("#tip .cost")).to_have_text("2 knowledge")
    before = page.text_content("#board")
    for spot in ("swap", "slot l4", "slot s0"):
        page.mouse.click(*you.middle(f'.lit[data-spot="{spot}"]'))
    page.wait_for_selector("#undo")
    page.reload()
    assert you.phase() == "person" and "Swap the city disc (s0) and the tool disc (l4)" in page.inner_text("#log")
    page.click("#undo")
    assert you.phase() == "person" and page.text_content("#board") == before


def test_wavelength_is_played_to_the_end_and_a_lone_guesser_drags_the_dial_once(you, deck, tmp_path):
    page, opening = you.page, scripted(wavelength_env.game(deck=deck), lambda state: max(state.scores()) > 4)
    you.sit(opening, "human", "human", "human", "human")
    rng, dialled = random.Random(0), []
    while you.phase() != "over":
        if page.query_selector("#set-dial"):
            dialled += [rng.randrange(101)] * 2
            you.drag_dial(dialled[-1])
        assert you.click_one("#set-dial, #take-screen, .lit:not([data-spot=dial])", rng) or you.click_one(
            "button.move", rng
        )
    played = final_record(page, tmp_path).actions[len(opening.actions) :]
    assert dialled and [action for action in played if "dial" in action] == [f"dial {place}" for place in dialled]
    assert MARKUP in page.inner_text("#breakdown") and MARKUP in page.text_content("#board")
    covering = page.evaluate(
        "([x, y]) => document.elementFromPoint(x, y).closest('#board, dialog').id", you.on_dial(50)
    )
    assert covering == "board" and "The target was" in page.text_content("#board")


def test_twelve_people_hand_the_screen_to_the_psychic_whose_hand_is_shuffled(you):
    page = you.page
    you.start("wavelength", *["human"] * 12)
    assert you.phase() == "handover" and "Low" not in page.content()
    page.click("#take-screen")
    page.click('.lit[data-spot="side 1"]')
    page.wait_for_selector("#clue")
    listed = page.eval_on_selector_all("#moves button", "all => all.map((one) => one.dataset.action)")
    drawn = page.eval_on_selector_all('.lit[data-spot^="clue"]', "all => all.map((one) => one.dataset.spot)")
    assert "Lowb" in page.text_content("#board") and "first" not in page.inner_text("#status")
    assert listed == drawn != sorted(listed) == [f"clue {place}" for place in range(6)]


def test_people_type_a_long_clue_and_a_remark_and_review_them(you, address, tmp_path):
    page, clue = you.page, "<i>Teapot</i> " + " ".join(["and then some more"] * 24)
    you.sit(GameRecord(COOP, SEED, ["side 0"]), "human", "human")
    page.click("#take-screen")
    page.fill("#clue", clue)
    page.keyboard.press("Enter")
    page.fill("#remark", MARKUP)
    assert clue in page.text_content("#board") and "psychic alone" not in page.text_content("#board")
    page.press("#set-dial", "Enter")
    page.wait_for_selector("#take-screen")
    page.click("#save")
    record = saved_record(page, "#save-file", tmp_path)
    assert record.words == {2: clue, 3: MARKUP}

    page.goto(address)
    (tmp_path / "bad.json").write_text(json.dumps(record.to_dict() | {"actions": ["left"], "words": {}}))
    page.set_input_files("#record", tmp_path / "bad.json")
    assert "move 1: 'left'" in page.wait_for_selector("#toast").inner_text()
    page.set_input_files("#record", tmp_path / "game.json")
    page.fill("#scrub", "2")
    page.wait_for_selector('#game[data-move="2"]')
    page.reload()
    assert "<i>Teapot</i>" in page.wait_for_selector('#game[data-move="2"] #board').text_content()
    expect(page.locator("#analysis")).to_contain_text("cannot read a typed clue")
    expect(page.locator("#graph")).to_contain_text("There is no graph")


def test_a_users_game_is_played_to_the_end(you):
    you.start("pig", "human", "heuristic")
    while you.phase() != "over":
        you.choose("roll")
    assert "Winner: heuristic, with 50 points." in you.page.inner_text("#status")


# One gesture, one move


@pytest.mark.parametrize("you", [DESKTOP, UPRIGHT], ids=["click", "tap"], indirect=True)
@pytest.mark.parametrize(
    ("record", "button"),
    [
        (GameRecord(FOR_TWO, SEED, []), "start obsidian"),
        (GameRecord(WAVELENGTH, SEED, []), "side 0"),
        (GameRecord(WAVELENGTH, SEED, ["side 0", "clue 0", *["heckle stay", "dial 5"] * 2]), "left"),
    ],
    ids=["set-up", "clue", "vote"],
)
def test_the_second_half_of_a_double_click_plays_nothing(you, record, button):
    """The page's timers stand still, so that a slow machine cannot make two gestures of it."""
    page = you.page
    you.sit(record, "human", "human", *["heuristic", "human"] * (record.game is WAVELENGTH))
    if you.phase() == "handover":
        page.press("#take-screen", "Enter")
    page.wait_for_selector(selector := f'#moves [data-action="{button}"]')
    page.evaluate("() => { window.setTimeout = () => 0 }")
    press, place = page.touchscreen.tap if page.viewport_size["width"] < 500 else page.mouse.click, you.middle(selector)
    for _ in range(2):
        press(*place)
        page.wait_for_function("() => document.querySelector('#shield').checkVisibility()", polling="raf")
        assert you.phase() == "person"
    page.evaluate("document.querySelector('#shield').hidden = true")
    x, y = you.middle("#moves button")
    page.mouse.move(x, y)
    page.mouse.down(click_count=2)  # as a system reports it that allows a long time between the clicks
    page.mouse.up(click_count=2)
    assert you.phase() == "person" and len(you.view()["log"]) == len(record.actions) + 1


# The review


def test_the_review_graphs_the_chances_and_shows_a_better_turn(you):
    page, opening = you.page, scripted(FOR_TWO, until_round(15))
    record = scripted(FOR_TWO, opening=[*opening.actions, "end turn"])  # a turn thrown away
    you.review(record, 0)
    page.wait_for_selector("#graph svg")
    assert page.locator("#graph polyline").count() == 2
    assert page.locator("#graph .mistake").count() == page.locator("#mistakes button").count() > 0
    page.click("#mistakes button")
    expect(page.locator("#better")).to_contain_text("The better turn leaves a chance of")
    expect(page.locator("#value")).to_contain_text("% chance of winning")
    page.click(".steps >> text=End")
    shares = [f"{seat}{100 * share:.1f}%" for seat, share in enumerate(record.last_scene().state.win_shares())]
    expect(page.locator("#readings > span")).to_have_text(shares)
    assert not page.inner_text("#better")


def test_old_numbers_go_at_once_and_a_slow_answer_says_so(you):
    page = you.page
    you.review(random_record(WAVELENGTH, SEED, 4), 0)
    page.wait_for_selector("#value")
    assert "not a chance of winning" in page.inner_text("#analysis")
    for change, value in (
        (lambda: page.select_option("#agent", "mine:slow"), 2),
        (lambda: page.fill("#scrub", "1"), 16),
    ):
        SERVER.may_answer.clear()
        change()
        assert page.inner_text("#analysis") == "mine:slow is thinking"
        SERVER.may_answer.set()
        expect(page.locator("#value b")).to_have_text(f"+{value}.00")
    assert page.locator(".chance").count() > 1 and page.locator(".chance .cost").inner_text() == "played"


def test_the_arrow_keys_scrub_wherever_the_focus_is(you):
    page = you.page
    you.review(random_record(WAVELENGTH, SEED, 9), 0)
    for move, control in enumerate(("#agent", "#viewer", "#scrub", "#log", "#help"), 1):
        page.press(control, "ArrowRight")
        page.wait_for_selector(f'#game[data-move="{move}"]')
    assert [page.input_value(one) for one in ("#agent", "#viewer", "#scrub")] == ["champion", "", "5"]


# Following the others


def test_the_rivals_turns_are_summed_up_and_marked_and_the_log_keeps_its_place(you):
    page = you.page
    you.sit(scripted(NORIA, until_round(7, seat=1)), "human", *AGENTS)
    height = page.locator("#log").bounding_box()["height"]
    you.phase()
    log, view = page.locator("#log").bounding_box(), you.view()
    assert log["height"] == height and page.locator("#log .told").count() == len(view["log"]) > 200
    assert page.locator("#log h3").all_text_contents() == ["Set-up", *(f"Round {number}" for number in range(1, 8))]
    for summary, turn in zip(page.locator("#log summary").all()[-3:], view["turns"][-3:], strict=True):
        assert turn["summary"] in summary.inner_text() and summary.bounding_box()["y"] >= log["y"]
    marked = page.eval_on_selector_all("#board .changed", "all => all.map((one) => one.dataset.mark)")
    assert marked and sorted(marked) == view["changed"]

    page.eval_on_selector("#log", "log => log.scrollTop = 100")
    you.choose("end turn")
    assert (
        len(you.view()["log"]) > len(view["log"]) + 3 and page.eval_on_selector("#log", "log => log.scrollTop") == 100
    )
    page.click("#latest")
    expect(page.locator("#log summary").last).to_be_in_viewport()


def test_a_watched_game_is_paused_and_stepped(you):
    page = you.page
    page.evaluate("localStorage.pace = 'normal'")
    you.sit(scripted(FOR_TWO, until_round(2)), "heuristic", "heuristic")
    page.click("#pause")
    page.wait_for_selector('#game:not([aria-busy="true"])')
    version = you.view()["version"]
    page.select_option("#pace", "instant")
    page.click("#step")
    page.wait_for_selector(f'#game[data-version="{version + 1}"]')
    page.wait_for_timeout(400)
    assert you.view()["version"] == version + 1 and page.inner_text("#pause") == "Play"
    page.click("#pause")
    page.wait_for_function("version => document.querySelector('#game').dataset.version > version", arg=version + 2)
    you.open("", "#lobby")  # or the game would play on


# Labels


def test_the_buttons_warn_of_a_broken_chain_and_of_the_end_of_undo(you):
    page = you.page
    you.sit(GameRecord(FOR_TWO, SEED, [*SET_UP, "end turn", "end turn"]), "human", "human")
    assert "breaks the chain: no other disc can follow, with m0 empty" in page.inner_text(
        '[data-action="use l0"] .warns'
    )
    you.choose("end turn", "end turn", "use m0")
    assert "ends undo" in page.inner_text('[data-action="explore"] .warns')
    page.click("#help")
    assert "An intrigue seats one waiting politician" in page.inner_text("dialog")


# Phones

SIZES = """() => {
    const shown = (selector) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
    const least = (box) => Math.min(box.width, box.height);
    return {
        text: Math.min(...shown("#board text").map((one) => one.getAttribute("font-size") * one.getScreenCTM().a)),
        target: Math.min(...shown("[data-spot], button, select, a").map((one) => least(one.getBoundingClientRect()))),
        overflow: document.documentElement.scrollWidth - screen.width,
    };
}"""


@on_a_phone
def test_noria_is_readable_on_a_phone_and_a_tap_shows_the_cost_first(you):
    page = you.page
    record = scripted(
        NORIA, lambda state: state.record.stage == words.IN_CITY and state.mask[NORIA.action_id("invest research")]
    )
    you.sit(record, *["human"] * 4)
    sizes = page.evaluate(SIZES)
    assert sizes["text"] >= 11 and sizes["target"] >= 44 and sizes["overflow"] <= 0
    page.tap('.lit[data-spot="path research"]')
    expect(page.locator("#menu .cost")).to_contain_text("1 complex good")
    assert len(you.view()["log"]) == len(record.actions)
    page.tap("#menu button")
    you.phase()
    assert you.view()["log"][len(record.actions)]["told"].startswith("Climb research")


@on_a_phone
def test_wavelength_is_played_on_a_phone_and_its_scores_are_readable(you):
    page = you.page
    you.sit(GameRecord(COOP, SEED, ["side 0", "clue 0"]), "heuristic", "human")
    sizes = page.evaluate(SIZES)
    assert sizes["text"] >= 11 and sizes["target"] >= 44 and sizes["overflow"] <= 0
    expect(page.locator("#set-dial")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#board text", has_text="“").first).to_be_in_viewport(ratio=0.99)
    page.touchscreen.tap(*you.on_dial(20))
    page.tap("text=Set the dial at 20")
    expect(page.locator("#status")).to_contain_text("and the dial 20.")
    you.sit(scripted(WAVELENGTH), "human", *AGENTS)
    assert (
        page.locator("#breakdown .words").first.bounding_box()["width"] >= 120 and page.evaluate(SIZES)["overflow"] <= 0
    )


# The keyboard and the lobby


def test_the_focus_stays_in_the_moves_and_escape_cancels_a_swap(you):
    page = you.page
    you.sit(GameRecord(FOR_TWO, SEED, [*SET_UP, "inspect m0"]), "human", "heuristic")
    you.choose("end turn")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#moves :focus")).to_have_count(1)
    page.press("#moves button:has-text('Swap two discs')", "Enter")
    assert page.locator(".picked").count() == 1
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowDown")
    assert page.locator(".picked").count() == 0 and page.locator("#moves :focus").count() == 1
    moves = len(you.view()["log"])
    for _ in range(3):
        page.keyboard.down("Enter")  # held down, so that it repeats
        you.phase()
    page.keyboard.up("Enter")
    assert len(you.view()["log"]) == moves + 1


def test_the_arrows_and_enter_set_the_dial(you):
    you.sit(GameRecord(COOP, SEED, ["side 0", "clue 0"]), "heuristic", "human")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        you.page.keyboard.press(key)
    expect(you.page.locator("#status")).to_contain_text("and the dial 52.")


def test_the_lobby_remembers_leads_back_and_carries_on_a_saved_game(you, tmp_path):
    page = you.page
    you.start("noria", "human", "master", "random")
    you.choose("start energy")
    page.click("#save")
    assert saved_record(page, "#save-file", tmp_path).actions == ["start energy"]
    table = page.url.partition("#")[2]
    you.open("", "#start:enabled")
    chosen = page.eval_on_selector_all("#modes :checked, #seats select", "all => all.map((one) => one.value)")
    assert chosen == ["noria", "human", "master", "random"]
    page.click("#begun a")
    assert you.phase() == "person" and page.url.endswith(table)

    you.open("", "#start:enabled")
    page.check('[value="coop"]', force=True)
    expect(page.locator("#missing li").first).to_contain_text("master")
    assert "llm:MODEL" in page.inner_text("#missing")
    page.set_input_files("#saved", tmp_path / "game.json")
    page.click("#from ~ .row #start")
    assert you.phase() == "person" and not page.url.endswith(table)
    assert you.view()["names"] == ["You", "master", "random"] and len(you.view()["log"]) == 1


def test_the_page_says_so_while_the_server_compiles(you, monkeypatch):
    monkeypatch.setattr(SERVER, "is_compiling", True)
    you.open("", "#compiling")
    SERVER.is_compiling = False
    expect(you.page.locator("#compiling")).to_be_hidden()
