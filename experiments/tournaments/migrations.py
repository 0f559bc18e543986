"""Bringing a stored tournament into today's form as it is opened. No other module knows an earlier one."""

import contextlib
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from agents.players import shipped
from agents.players.build import build, weights_hash
from agents.players.spec import Champion
from experiments.tournaments.growth import games_in_a_deal, round_up
from experiments.tournaments.identity import ARGUMENTS, MANNER, MAX_TOKENS, PARAMETERS, SOURCE, WEIGHTS
from experiments.tournaments.plan import TOURNAMENT_FORMAT, UNRECORDED, Kind, Plan, Stage
from tabletop.core.game import Game
from tabletop.errors import InputError
from tabletop.storage import schema

_MODEL_SETTINGS = ("model", "base_url", "system", "request", MAX_TOKENS)
_NOT_IN_VERSION_1 = (MANNER, SOURCE, ARGUMENTS, PARAMETERS, *_MODEL_SETTINGS)  # of the parts of an identity


class _FirstEntry(Struct):
    weights: str = ""


class _FirstPlan(Struct):
    """What version 1 had, and `Plan` does not read."""

    players: list[_FirstEntry]


def load_plan(data: dict[str, Any], path: Path) -> Plan:
    plan = schema.load(data, Plan, path, TOURNAMENT_FORMAT)
    if schema.check_version(path, data, TOURNAMENT_FORMAT) == TOURNAMENT_FORMAT:
        return plan
    unrecorded = dict.fromkeys(_NOT_IN_VERSION_1, UNRECORDED)
    first = schema.load(data, _FirstPlan, path)
    players = tuple(
        replace(entry, number=number, identity=unrecorded | {WEIGHTS: first.players[number].weights})
        for number, entry in enumerate(plan.players)
    )
    try:
        return replace(plan, format_version=TOURNAMENT_FORMAT, players=players, stages=_first_stages(plan))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def _first_stages(plan: Plan) -> tuple[Stage, ...]:
    """Version 1 had one stage of each kind, gave copies no fresh deals, and gave a large field large chunks."""
    field = len(plan.players)
    everyone = tuple(range(field))
    stages = []
    for kind in Kind:
        deal = games_in_a_deal(plan, kind, field)
        games = (plan.games, plan.cross_play * deal, plan.alone * deal)[kind]
        if games > 0:
            size = min(max(games // 16, 64), 2048)
            size = round_up(max(size, 60 * (field - 3)), deal)
            stage = Stage(
                kind=kind,
                players=everyone,
                originals=everyone,
                drawn=games,
                games=games,
                smallest_chunk=size,
                largest_chunk=size,
            )
            stages.append(stage)
    return tuple(stages)


def with_editions(plan: Plan, game: Game) -> Plan:
    """Version 1 did not say which edition a `champion` was, but its weights do."""
    unsure = [entry for entry in plan.players if entry.identity.get(MANNER) == UNRECORDED]
    if not any(entry.identity.get(WEIGHTS) for entry in unsure):
        return plan
    editions = {}
    for edition in reversed(shipped.editions(game)):
        with contextlib.suppress(InputError):  # it may have no champion for this table
            editions[weights_hash(build(Champion(edition), game))] = edition
    players = list(plan.players)
    for entry in unsure:
        players[players.index(entry)] = replace(entry, edition=editions.get(entry.identity.get(WEIGHTS, "")))
    return replace(plan, players=tuple(players))
