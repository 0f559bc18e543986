"""A server on loopback, and a person at a browser."""

import contextlib
import itertools
import math
import shutil
import socket
import threading
from types import SimpleNamespace

import pytest
import uvicorn
from playwright.sync_api import sync_playwright

import agents
from experiments.games import built_in_game
from tabletop.display.replays import GameRecord, read_record

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
SEED = 2**64 - 1
DESKTOP = {"viewport": {"width": 1280, "height": 720}}
UPRIGHT = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
SIDEWAYS = UPRIGHT | {"viewport": {"width": 844, "height": 390}}
IN_A_BROWSER = [
    pytest.mark.skipif(CHROMIUM is None, reason="no Chromium or Chrome is on the PATH"),
    pytest.mark.filterwarnings("ignore::tabletop.errors.InputWarning"),
]
SERVER = SimpleNamespace(is_compiling=False, may_answer=threading.Event())
_VISITS = itertools.count()
_WAITS_FOR_A_PERSON = (
    '#game:not([aria-busy="true"]):is(:not([data-phase="agent"], [data-phase="waiting"]), :has(#next, #retry))'
)


@contextlib.contextmanager
def serving(app):
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, log_level="warning", ws="none", timeout_graceful_shutdown=1)
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join()


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--no-sandbox", "--disable-gpu", "--disable-software-rasterizer"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


def scripted(game, until=lambda state: False, opening=(), player="heuristic"):
    """A record of one player in every seat, after an opening, to the end or until a position suits."""
    state, player, actions = game.new(SEED), agents.load(player, game), list(opening)
    for action in opening:
        state.apply(action)
    while not (state.is_over or until(state)):
        actions.append(game.action_name(player.act(state.view(len(actions)))[0]))
        state.apply(actions[-1])
    return GameRecord(game, SEED, actions)


def until_round(number, seat=0):
    return lambda state: (state.record.round_number, state.seat) == (number, seat)


def saved_record(page, button, tmp_path, make_game=built_in_game):
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(tmp_path / "game.json")
    return read_record(tmp_path / "game.json", make_game)


class Person:
    def __init__(self, page, address):
        self.page, self.address = page, address

    def post(self, path, body):
        reply = self.page.request.post(f"{self.address}api/{path}", data=body)
        assert reply.ok, reply.text()
        return reply.json()

    def view(self):
        """What the server holds for the table on the screen."""
        return self.page.request.get(f"{self.address}api/tables/{self.page.url.rpartition('/')[2]}").json()

    def open(self, place, shown):
        self.page.goto(f"{self.address}?{next(_VISITS)}#{place}")  # a new query, so that the page loads afresh
        self.page.wait_for_selector(shown)

    def start(self, mode, *players):
        """Through the lobby."""
        page = self.page
        self.open("", "#start:enabled")
        page.check(f'[value="{mode}"]', force=True)
        page.select_option("#count", str(len(players)))
        page.wait_for_selector(f"#seats:not([inert]) .seat:nth-child({len(players)}):last-child")
        for seat, player in enumerate(players):
            page.get_by_label(f"Seat {seat}", exact=True).select_option(player)
        page.fill("#seed", str(SEED))
        page.click("#start")
        page.wait_for_selector("#game")

    def sit(self, record, *players):
        """At the end of an unfinished record."""
        request = {"seats": [{"player": player} for player in players], "move": len(record.actions)}
        key = self.post(f"records/{self.post('records', record.to_dict())['key']}/play-on", request)["key"]
        self.open(f"table/{key}", "#board svg")

    def review(self, record, move):
        self.open(f"record/{self.post('records', record.to_dict())['key']}/{move}", f'#game[data-move="{move}"]')

    def phase(self):
        """Waits until there is something for a person to do."""
        script = "selector => document.querySelector(selector)?.dataset.phase"
        return self.page.wait_for_function(script, arg=_WAITS_FOR_A_PERSON, polling=10).json_value()

    def choose(self, *actions):
        """By keyboard, which need not wait out a double click."""
        for action in actions:
            self.phase()
            self.page.press(f'#side [data-action="{action}"]', "Enter")
        return self.phase()

    def middle(self, selector):
        box = self.page.eval_on_selector(selector, "one => one.getBoundingClientRect().toJSON()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click_one(self, selector, rng):
        """A real click, at the middle of one of the matches. Returns the place that it stands for, if any."""
        script = """(all, draw) => {
            const one = all[Math.floor(draw * all.length)];
            one?.scrollIntoView({ block: "nearest" });
            const box = one?.getBoundingClientRect();
            return one && [box.x + box.width / 2, box.y + box.height / 2, one.dataset.spot ?? "button"];
        }"""
        if found := self.page.eval_on_selector_all(selector, script, rng.random()):
            self.page.mouse.click(*found[:2])
            self.page.mouse.move(0, 0)  # so that the next click is a gesture of its own
        return found and found[2]

    def on_dial(self, position):
        box = self.page.eval_on_selector('[data-spot="dial"]', "dial => dial.getBoundingClientRect().toJSON()")
        reach, angle = 0.3 * box["width"], math.pi * position / 100
        return box["x"] + box["width"] / 2 - reach * math.cos(angle), box["bottom"] - reach * math.sin(angle)

    def drag_dial(self, position):
        mouse = self.page.mouse
        mouse.move(*self.on_dial(50))
        mouse.down()
        mouse.move(*self.on_dial(position), steps=2)
        mouse.up()
        assert self.page.inner_text("#set-dial") == f"Set the dial at {position}"
