"""Resuming: what the user gives is laid over the stored spec, and must leave it as it is."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from agents.players.spec import parse
from experiments.games import find_game
from experiments.training import run_folder
from experiments.training.config import Config, Settings, overlay, section
from experiments.training.inputs import Inputs, is_gone
from experiments.training.keys import as_list
from experiments.training.request import CODE_KEYS, Request
from experiments.training.resolve import Plan, draft_job, make_plan, unread_keys
from tabletop.core.game import Game
from tabletop.errors import InputError, brief

_MAY_CHANGE = ("minutes", "steps", "device", "threads")


def resumed_plan(request: Request, stored: Config, folder: Path) -> Plan:
    """The stored spec keeps its spelling of every path. What the user gives again must only have the same content."""
    before = request.keys.checked(stored).settings
    runs = run_folder.runs_in(folder)
    inputs = Inputs(runs)
    game = find_game(request.game, _found_options(section("options", before), section("options", request.own), inputs))
    if game.name != request.name:
        raise InputError(f"{stored.source} is a config for {request.name!r}, not {game.name!r}")
    fingerprint = run_folder.fingerprint_of(runs)
    comparison = _Comparison(request, before, game, inputs, has_fingerprint=bool(fingerprint))
    for key in request.own:
        if not comparison.is_same(key):
            raise InputError(f"{folder}: {comparison.difference(key)}")
    as_it_was = game.stored_as(fingerprint) if fingerprint else game
    if as_it_was is None:
        raise InputError(f"{folder}: the game's components or its deck are not those that this run began with")

    changes = {key: value for key, value in request.own.items() if key in (*_MAY_CHANGE, *CODE_KEYS)}
    now = overlay(before, changes)
    have_begun = sum((run / run_folder.RESUME).exists() for run in runs) == len(request.keys.spec(now).seeds)
    start = parse(now.get("init", "")).path
    needs_start = not (have_begun and start and not inputs.has_copy(start))  # the oldest runs kept no copies
    plan = make_plan(request, as_it_was, {}, now, inputs, needs_start=needs_start)
    return replace(plan, is_stored=now == before)


class _Comparison:
    """The stored settings, beside the same with the user's laid over them."""

    def __init__(
        self, request: Request, before: Settings, game: Game, inputs: Inputs, *, has_fingerprint: bool
    ) -> None:
        keys = request.keys
        self._spec = keys.spec(before)
        self._old = keys.settings(self._spec)
        self._new = keys.settings(keys.spec(overlay(before, request.own)))
        self._inputs = inputs
        self._players = keys.players
        self._files = [f"options.{name}" for name in game.file_options]
        self._free = {*_MAY_CHANGE, *unread_keys(draft_job(request, game, self._spec), keys)}
        if has_fingerprint:  # which tells whether the game's files say the same
            self._free.update(self._files)

    def is_same(self, key: str) -> bool:
        old = self._old.get(key)
        new = self._new.get(key)
        if key in self._free:
            return True
        if key in self._files:
            return bool(old) and self._inputs.is_same(str(old), str(new))
        if key in CODE_KEYS:
            return is_same_code(str(old), str(new))
        if key == "init" and old == new:  # it may have trained on since, and the run has its own copy
            return True
        if key in self._players:
            return self._are_same_players(as_list(old), as_list(new))
        return old == new

    def _are_same_players(self, olds: list[Any], news: list[Any]) -> bool:
        if len(olds) != len(news):
            return False
        pairs = zip(olds, news, strict=True)
        return all(self._inputs.is_same_player(old or "", new or "", self._spec.champion) for old, new in pairs)

    def difference(self, key: str) -> str:
        old = self._old.get(key)
        new = self._new.get(key)
        if old == new:
            return f"{key} = {brief(old)} has changed since this run began: leave it out, and the run uses its own copy"
        return f"this run has {key} = {brief(old)}, not {brief(new)}"


def is_same_code(old: str, new: str) -> bool:
    """What a notebook defined has no module, so it may have moved to any."""
    module, _, function = old.partition(":")
    return old == new or (module == "__main__" and function == new.partition(":")[2])


def _found_options(stored: Settings, given: Settings, inputs: Inputs) -> Settings:
    """The game's options, with each file where it can be read now."""
    options = stored | given
    for name, path in stored.items():
        if isinstance(path, str) and (name not in given or is_gone(path, str(given[name]))):
            options[name] = inputs.find(path)
    return options
