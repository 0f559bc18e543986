"""A quiz's folder: what was asked of whom, the log of replies that it resumes from, and the results."""

from pathlib import Path

import msgspec
from msgspec import structs

from tabletop.errors import InputError, brief
from tabletop.storage import folders, schema
from tabletop.storage.files import read_json, write_json

QUIZ_FORMAT = 1
PLAN = "quiz.json"
REPLIES = "replies.jsonl"


class Plan(schema.Stored, frozen=True, kw_only=True):
    """It is only ever compared, so nothing in it names a server to call or code to run."""

    format_version: int = QUIZ_FORMAT
    role: str
    hold_out: float
    seed: int
    questions: str  # a hash of their prompts and targets
    reader: dict[str, str]
    players: dict[str, dict[str, str]]  # by label, the settings that make each the player that it is
    versions: dict[str, str]


def check_usable(folder: Path) -> None:
    if not (folder / PLAN).exists() and not folders.is_empty(folder):
        raise InputError(f"{folder}: holds something other than a quiz: choose another --out")


def carry_on(folder: Path, plan: Plan) -> None:
    """Store the plan. A stored quiz may gain players, and any other change is refused."""
    if (folder / PLAN).exists():
        stored = schema.load(read_json(folder / PLAN), Plan, folder / PLAN, QUIZ_FORMAT)
        _check_same(folder, stored, plan)
        plan = structs.replace(plan, players=stored.players | plan.players)
    write_json(folder / PLAN, msgspec.to_builtins(plan))


def _check_same(folder: Path, stored: Plan, plan: Plan) -> None:
    different = f"{folder}: holds a different quiz"
    for name in ("role", "hold_out", "seed"):
        before = getattr(stored, name)
        now = getattr(plan, name)
        if before != now:
            raise InputError(f"{different}, whose {name} is {brief(before)}, not {brief(now)}: choose another --out")
    if stored.questions != plan.questions:
        raise InputError(f"{different}, with another deck or other prompts: choose another --out")
    if change := _change(stored.reader, plan.reader):
        raise InputError(f"{different}, whose reader's {change}: choose another --out")
    for label, identity in plan.players.items():
        if change := _change(stored.players.get(label, identity), identity):
            advice = "enter it under another name, as --models allows, or choose another --out"
            raise InputError(f"{folder}: holds another player called {brief(label)}, whose {change}: {advice}")


def _change(before: dict[str, str], now: dict[str, str]) -> str:
    for name in before | now:
        if before.get(name) != now.get(name):
            return f"{name} is {brief(before.get(name))}, not {brief(now.get(name))}"
    return ""
