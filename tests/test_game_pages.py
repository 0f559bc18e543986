"""The tables on the games' pages agree with the code."""

import inspect
import re

import pytest

import noria_env
import wavelength_env
from tests.manual import ROOT, prose


@pytest.fixture(params=[noria_env, wavelength_env], ids=["noria", "wavelength"])
def game(request):
    return request.param.game()


def section(game, heading):
    return prose(ROOT / "docs" / f"{game.name}.md").split(f"\n## {heading}\n")[1].split("\n## ")[0]


def rows(text):
    lines = [line for line in text.splitlines() if line.startswith("|")][2:]
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]


def numbers(span):
    first, _, last = span.partition("-")
    return range(int(first), int(last or first) + 1)


def test_the_table_of_actions_is_the_codes(game):
    text, names = section(game, "Actions"), game.action_names
    assert f"There are {len(names)} actions" in text
    assert [number for span, *_ in rows(text) for number in numbers(span)] == list(range(len(names)))
    for span, first, last, _ in rows(text):
        listed = [names[number] for number in numbers(span)]
        assert (listed[0], listed[-1]) == (first, last)
        assert {name.split()[0] for name in listed} == {first.split()[0], last.split()[0]}


def test_the_table_of_observations_is_the_codes(game):
    text, groups = section(game, "Observations"), [name.split(".")[0] for name in game.observation_names]
    assert f"has {len(groups)} entries" in text
    assert [(number, name) for span, name, _ in rows(text) for number in numbers(span)] == list(enumerate(groups))


def test_the_table_of_options_is_the_codes(game):
    parameters = inspect.signature(type(game)).parameters
    defaults = {name: repr(parameter.default).replace("'", '"') for name, parameter in parameters.items()}
    assert {name: default for name, default, _ in rows(section(game, "Options"))} == defaults


def test_every_style_of_the_heuristic_is_listed(game):
    assert set(re.findall(r"`heuristic:?(\w*)`", section(game, "The heuristic"))) == set(game.styles)
