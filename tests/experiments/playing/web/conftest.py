"""A person at a browser. Each file of tests has an `address` of its own for them to visit."""

import json

import pytest
from playwright.sync_api import expect

from tests.experiments.playing.web.browsing import DESKTOP, Person, chromium

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def people(address):
    """One for each screen, since a new page costs more than most tests do."""
    faults, made = [], {}

    def person(screen):
        if (key := json.dumps(screen)) not in made:
            page = browser.new_page(**screen, reduced_motion="reduce")
            page.set_default_timeout(180_000)  # the server may have to compile
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
            page.on("request", lambda request: address in request.url or faults.append(request.url))
            page.goto(address)
            made[key] = Person(page, address)
        made[key].page.evaluate("localStorage.clear(); localStorage.pace = 'instant'")
        return made[key]

    with chromium() as browser:
        yield person, faults


@pytest.fixture
def you(request, people):
    person, faults = people
    faults.clear()
    you = person(getattr(request, "param", DESKTOP))
    yield you
    assert not faults and not you.page.evaluate("window.hacked || document.querySelector('img')")
