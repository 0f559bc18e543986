"""Whole games in headless Chromium, against the real command. Screenshots are left in pytest's temporary folder."""

import json
import math
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from experiments.games import built_in_game
from tabletop.display.replays import read_record
from tests.records import MARKUP, deck_of_markup

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
WAITS_FOR_A_PERSON = '#game:not([aria-busy="true"]):is(:not([data-phase="agent"]), :has(#next))'
SEED = 2**64 - 1

pytestmark = [
    pytest.mark.skipif(CHROMIUM is None, reason="no Chromium or Chrome is on the PATH"),
    pytest.mark.filterwarnings("ignore:.*markup.csv"),
]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    deck = deck_of_markup(tmp_path_factory.mktemp("deck"))
    command = [sys.executable, "-m", "experiments", "serve", "--port", "0", "--set", f"deck={deck}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[4]) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--no-sandbox", "--disable-gpu", "--disable-software-rasterizer"]
        )


@pytest.fixture
def page(browser, address, tmp_path):
    page, faults = browser.new_page(viewport={"width": 1100, "height": 640}), []
    page.set_default_timeout(180_000)  # the server may have to compile
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    page.add_init_script("localStorage.pace = 'instant'")
    page.goto(address)
    yield page
    page.screenshot(path=tmp_path / "last.png")
    assert address.startswith("http://127.0.0.1:") and not faults
    assert not page.evaluate("window.hacked || document.querySelector('img')")
    page.close()


def start(page, mode, players):
    page.check(f'[value="{mode}"]', force=True)
    page.select_option("#count", str(len(players)))
    page.wait_for_selector(f"#seats:not([inert]) .seat:nth-child({len(players)}):last-child")
    for seat, player in enumerate(players):
        page.get_by_label(f"Seat {seat}", exact=True).select_option(player)
    page.fill("#seed", str(SEED))
    page.click("#start")


def phase(page):
    """Waits until there is something for a person to do."""
    script = "selector => document.querySelector(selector)?.dataset.phase"
    return page.wait_for_function(script, arg=WAITS_FOR_A_PERSON, polling=10).json_value()


def click_one(page, selector, rng):
    """A real click, at the middle of one of the matches. Returns the place that it stands for, if any."""
    script = """(all, draw) => {
        const one = all[Math.floor(draw * all.length)], box = one?.getBoundingClientRect();
        return one && [box.x + box.width / 2, box.y + box.height / 2, one.dataset.spot ?? "button"];
    }"""
    if found := page.eval_on_selector_all(selector, script, rng.random()):
        page.mouse.click(*found[:2])
    return found and found[2]


def drag_dial(page, position):
    box = page.eval_on_selector('[data-spot="dial"]', "dial => dial.getBoundingClientRect().toJSON()")
    left, width, hub = box["x"], box["width"], box["y"] + box["height"]
    reach = 0.6 * width / 2
    page.mouse.move(left + width / 2, hub - reach)
    page.mouse.down()
    angle = math.pi * position / 100
    page.mouse.move(left + width / 2 - reach * math.cos(angle), hub - reach * math.sin(angle), steps=2)
    page.mouse.up()
    assert page.inner_text("#set-dial") == f"Set the dial at {position}"


def saved_record(page, tmp_path):
    """The downloaded record, which must agree with the scores on the screen."""
    totals = page.locator("#breakdown tr:last-child td").all_inner_texts()
    with page.expect_download() as download:
        page.click("dialog a")
    download.value.save_as(tmp_path / "game.json")
    record = read_record(tmp_path / "game.json", built_in_game)
    assert record.seed == SEED
    assert [int(total) for total in totals if total] == record.final_scores()[: record.game.num_teams]
    return record


def test_noria_is_played_to_the_end_by_clicks_on_the_board(page, tmp_path):
    start(page, "noria", ["human", "heuristic"])
    rng, clicked = random.Random(0), set()
    while phase(page) != "over":
        discs = '.lit[data-spot^="slot"]'
        others = '.lit:not([data-spot^="rotate"], [data-spot="swap"])'
        spot = click_one(page, discs, rng) or click_one(page, others, rng)
        if not spot:
            page.click('#moves :is([data-action="end turn"], [data-action="done"])')
        click_one(page, "#menu:not([hidden]) button:first-child", rng)
        clicked.add(spot and spot.split()[0])
    assert {"slot", "path", "chamber", "market", "island", "stock"} <= clicked
    saved_record(page, tmp_path)


def test_costs_swaps_undo_and_a_reload(page):
    start(page, "noria", ["human", "human"])
    for action in ["start energy", "start research"] * 2 + ["inspect m0", "end turn", "end turn"]:
        page.click(f'#game:not([aria-busy="true"]) #moves [data-action="{action}"]')
    phase(page)
    page.hover('.lit[data-spot="swap"]')
    expect(page.locator("#tip .cost")).to_have_text("2 knowledge")
    before = page.text_content("#board")
    for spot in ("swap", "slot l4", "slot s0"):
        page.click(f'.lit[data-spot="{spot}"]')
    page.wait_for_selector("#undo")
    page.reload()
    assert phase(page) == "person" and "Swap the city disc (s0) and the tool disc (l4)" in page.inner_text("#log")
    page.click("#undo")
    assert phase(page) == "person" and page.text_content("#board") == before


def test_wavelength_is_played_to_the_end_by_dragging_the_dial(page, tmp_path):
    start(page, "wavelength", ["human", "heuristic", "heuristic", "heuristic"])
    rng, dialled = random.Random(0), []
    while phase(page) != "over":
        if page.query_selector("#set-dial"):
            dialled.append(rng.randrange(101))
            drag_dial(page, dialled[-1])
        assert click_one(page, "#set-dial, #next", rng) or click_one(page, ".lit", rng) or click_one(page, ".move", rng)
    record = saved_record(page, tmp_path)
    movers = [scene.state.to_move for scene in record.scenes()]
    own = [action for seat, action in zip(movers, record.actions, strict=False) if seat == 0 and "dial" in action]
    assert dialled and own == [f"dial {position}" for position in dialled]
    assert MARKUP in page.inner_text("#breakdown") and MARKUP in page.text_content("#board")


def test_twelve_people_hand_the_screen_to_the_psychic(page, tmp_path):
    start(page, "wavelength", ["human"] * 12)
    assert phase(page) == "handover" and "Low" not in page.content()
    page.screenshot(path=tmp_path / "handover.png")
    page.click("#take-screen")
    page.click('.lit[data-spot="side 1"]')
    page.wait_for_selector("#clue")
    assert "Lowb" in page.text_content("#board") and page.locator('.lit[data-spot^="clue"]').count() == 6


def test_people_at_one_screen_type_their_clues_and_review_the_game(page, address, tmp_path):
    start(page, "coop", ["human", "human"])
    rng = random.Random(0)
    while (now := phase(page)) != "over":
        assert now == "person" or "psychic alone" not in page.text_content("#board").lower()
        if page.query_selector("#clue"):
            page.fill("#clue", "<i>Teapot</i>")
            page.keyboard.press("Enter")
        else:
            if page.query_selector("#remark"):
                page.fill("#remark", MARKUP)
            assert click_one(page, "#take-screen, #set-dial", rng) or click_one(page, ".lit", rng)
    record = saved_record(page, tmp_path)
    assert (record.words[2], record.words[3]) == ("<i>Teapot</i>", MARKUP)

    page.goto(address)
    (tmp_path / "bad.json").write_text(json.dumps(record.to_dict() | {"actions": ["left"], "words": {}}))
    page.set_input_files("#record", tmp_path / "bad.json")
    assert "move 1: 'left'" in page.wait_for_selector("#toast").inner_text()
    page.set_input_files("#record", tmp_path / "game.json")
    page.fill("#scrub", "1")
    page.wait_for_selector('#game[data-move="1"] #analysis[aria-busy="false"] #value')
    assert page.locator(".chance").count() > 1 and page.locator(".chance .cost").inner_text() == "played"
    page.click(".steps >> text=Next")
    page.wait_for_selector('#game[data-move="2"]')
    page.reload()
    assert "<i>Teapot</i>" in page.wait_for_selector('#game[data-move="2"] #board').text_content()
