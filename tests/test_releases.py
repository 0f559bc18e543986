"""A program written against a release keeps working: nothing that a release offered is lost."""

import json
from pathlib import Path

import pytest

from tests import surface

RELEASES = {path.stem: json.loads(path.read_text()) for path in Path(__file__).with_name("releases").glob("*.json")}
each_release = pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)


def breaks(old, new):
    """The ways in which a call that suited the old parameters could fail, or mean something else, with the new."""
    if new is None:
        return ["is no longer a function"]
    found, now = [], {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if kind.startswith("VAR_"):
            found += [] if kind in [one[1] for one in new] else [f"lost *{name}"]
        elif name not in now:
            found.append(f"lost {name}")
        elif now[name][1] not in (kind, "POSITIONAL_OR_KEYWORD") or (kind != "KEYWORD_ONLY" and now[name][0] != place):
            found.append(f"moved {name}")
        elif default not in (None, now[name][2]):
            found.append(f"changed the default of {name}")
    added = [one for one in new if one[0] not in [name for name, *_ in old] and not one[1].startswith("VAR_")]
    return found + [f"requires {name}" for name, _, default in added if default is None]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (lambda game, seed=0, more=1, *, out=None, extra=2: 0, []),
        (lambda game, *, out=None: 0, ["lost seed"]),
        (lambda game, more=1, seed=0, *, out=None: 0, ["moved seed"]),
        (lambda game, *, seed=0, out=None: 0, ["moved seed"]),
        (lambda game, seed=1, *, out=None: 0, ["changed the default of seed"]),
        (lambda game, seed=0, *, out=None, extra: 0, ["requires extra"]),
    ],
)
def test_each_kind_of_break_is_noticed(new, expected):
    def old(game, seed=0, *, out=None): ...

    old.__module__ = new.__module__ = "tabletop"
    assert breaks(surface.parameters(old), surface.parameters(new)) == expected


@each_release
def test_every_name_and_parameter_is_kept(release):
    today = surface.names()
    assert release["names"].keys() - today.keys() == set()
    broken = {name: breaks(old, today[name]) for name, old in release["names"].items() if old is not None}
    assert {name: ways for name, ways in broken.items() if ways} == {}


@each_release
def test_every_flag_is_kept_and_no_new_one_is_required(release):
    today = surface.flags()
    assert {flag: today.get(flag) for flag in release["flags"]} == release["flags"]
    commands = {flag.split()[0] for flag in release["flags"]}
    required = {flag for flag, (_, is_required) in today.items() if is_required and flag.split()[0] in commands}
    assert required <= release["flags"].keys()


def test_the_first_release_is_among_those_held():
    assert len(RELEASES["first"]["names"]) > 200
