"""Whether a command carries on a stored tournament. It goes by content, and not by how a path was spelt."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from agents.players.spec import Spec, parse
from experiments.tournaments.plan import Plan
from tabletop.core.game import Game
from tabletop.errors import InputError, brief

_SETTINGS = ("fingerprint", "seed", "games", "cross_play", "records", "retries", "counts")


def carried_on(stored: Plan, plan: Plan, game: Game, folder: Path) -> Plan:
    """The plan, with the labels under which its games are stored. A different tournament is refused."""
    for what, before, now in _compared(stored, plan, game):
        if before != now:
            difference = f"whose {what} is {brief(before)}, not {brief(now)}"
            raise InputError(f"{folder}: holds a different tournament, {difference}: choose another --out")
    players = (replace(before, name=now.name) for before, now in zip(stored.players, plan.players, strict=True))
    return replace(plan, players=tuple(players))


def _compared(stored: Plan, plan: Plan, game: Game) -> Iterator[tuple[str, Any, Any]]:
    yield "game", stored.env_id, plan.env_id
    yield "number of players", len(stored.players), len(plan.players)
    defaults = {name: one.default for name, one in inspect.signature(type(game)).parameters.items()}
    for name in plan.options | stored.options:  # an option that a release adds is at its default in older folders
        if not (name in game.file_options and game.fingerprint):
            default = defaults.get(name)
            yield f"option {name}", stored.options.get(name, default), plan.options.get(name, default)
    for number, (before, now) in enumerate(zip(stored.players, plan.players, strict=True), 1):
        is_same_network = now.weights and now.weights == before.weights
        if not is_same_network or _manner(before.name) != _manner(now.name):
            yield f"player {number}", before.name, now.name
        yield f"hash of the weights of {brief(now.name)}", before.weights, now.weights
    for name in _SETTINGS:
        yield name, getattr(stored, name), getattr(plan, name)


def _manner(name: str) -> Spec:
    """The part of a name that says how weights are played, and not where they are."""
    return parse(name).manner
